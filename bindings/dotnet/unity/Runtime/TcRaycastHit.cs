#nullable enable

using Truecast.Engine;
using UnityEngine;

namespace Truecast
{
    /// <summary>A hit, with the names of Unity's RaycastHit. A miss has zeros and nulls.</summary>
    public readonly struct TcRaycastHit
    {
        private readonly CastHit hit;
        private readonly Component? part;

        internal TcRaycastHit(in CastHit hit) => (this.hit, part) = (hit, TcPhysics.ComponentOf(hit.Object));

        /// <summary>The contact point.</summary>
        public Vector3 point => hit.Point.ToUnity();

        /// <summary>
        /// For a ray, the outward normal of the surface. For a sphere or a capsule, the direction from the contact toward the
        /// cast shape.
        /// </summary>
        public Vector3 normal => hit.Normal.ToUnity();

        /// <summary>How far the cast went.</summary>
        public float distance => (float)hit.Distance;

        /// <summary>The index of the triangle on a mesh that is not convex, or -1.</summary>
        public int triangleIndex => hit.Triangle;

        /// <summary>For a ray, the barycentric weights of that triangle's vertices.</summary>
        public Vector3 barycentricCoordinate =>
            new Vec3(1 - hit.Barycentrics.X - hit.Barycentrics.Y, hit.Barycentrics.X, hit.Barycentrics.Y).ToUnity();

        /// <summary>The collider that was hit. It is null for a TcCollider's own mesh.</summary>
        public Collider collider => (part as Collider)!;

        /// <summary>The collider's Rigidbody, or null.</summary>
        public Rigidbody rigidbody => (collider != null ? collider.attachedRigidbody : null)!;

        /// <summary>The transform of the Rigidbody if there is one, and otherwise that of the object that was hit.</summary>
        public Transform transform => (rigidbody != null ? rigidbody.transform : part != null ? part.transform : null)!;
    }
}
