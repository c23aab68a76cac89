#nullable enable

using UnityEngine;

namespace Truecast
{
    /// <summary>
    /// The physical material of the mirrored colliders on its object and its children, which affects particles and balls.
    /// </summary>
    [AddComponentMenu("Truecast/Surface Material"), DisallowMultipleComponent]
    public sealed class TcSurfaceMaterial : MonoBehaviour
    {
        /// <summary>The coefficient of Coulomb friction.</summary>
        [Min(0)] public float friction = 0.5f;

        /// <summary>The fraction of its speed into the surface with which a body rebounds.</summary>
        [Range(0, 1)] public float restitution;

        /// <summary>The rate per second at which speed along the surface decays.</summary>
        [Min(0)] public float drag;

        /// <summary>The steepest gradient on which a ball stays at rest.</summary>
        [Min(0)] public float rollingResistance;

        internal TcMaterial Settings
        {
            get
            {
                var it = TcMaterial.Default;
                (it.Friction, it.Restitution, it.Drag, it.RollingResistance) = (friction, restitution, drag, rollingResistance);
                return it;
            }
        }

        private void OnEnable() => MarkCollidersDirty();

        private void OnDisable() => MarkCollidersDirty();

        private void MarkCollidersDirty() => MirrorHost.MirroredUnder(this).ForEach(entry =>
        {
            ((Source)entry.Source).ForgetSurface();
            MirrorHost.Existing!.MarkDirty(entry);
        });

        // The colour runs from blue for no friction to red for a friction of 1 or more.
        private void OnDrawGizmosSelected() => MirrorHost.Draw(gizmos =>
        {
            var (scene, grip) = (MirrorHost.Synced().Scene, (uint)(255 * Mathf.Clamp01(friction)));
            MirrorHost.MirroredUnder(this).ForEach(entry => gizmos.Shape(scene, entry.Id, grip << 16 | 0x6000 | 255 - grip));
        });
    }
}
