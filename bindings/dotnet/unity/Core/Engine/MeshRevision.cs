#nullable enable

using System;

namespace Truecast.Engine
{
    /// <summary>A copy of a mesh's triangles at one moment. Colliders that hold the same revision share one shape.</summary>
    internal sealed class MeshRevision
    {
        // How many of the changed triangles are tested against the engine's collider.
        private const int MaxSamples = 8;

        // A test segment reaches this fraction of its triangle's size to each side of the triangle.
        private const double SegmentReach = 1e-3;

        internal MeshRevision(float[] coordinates, int[] indices) => (Coordinates, Indices) = (coordinates, indices);

        /// <summary>Three numbers for each vertex.</summary>
        internal float[] Coordinates { get; }

        /// <summary>Three vertex indices for each triangle.</summary>
        internal int[] Indices { get; }

        private int TriangleCount => Indices.Length / 3;

        /// <summary>
        /// Tests whether an engine's collider still has this revision's surface, rather than that of a newer one, by casting
        /// short segments through a sample of the triangles that differ. A doubtful case gives false, so that the caller
        /// follows the mesh: for example, a collider that is disabled, or whose pose the physics engine has yet to update.
        /// </summary>
        /// <param name="newer">The mesh as it is now.</param>
        /// <param name="hitsSegment">Returns whether the collider is hit between two points in the mesh's own space.</param>
        internal bool IsStillUsed(MeshRevision newer, Func<Vec3, Vec3, bool> hitsSegment)
        {
            var (count, changed) = (Math.Max(TriangleCount, newer.TriangleCount), 0);
            for (var n = 0; n < count; n++)
            {
                changed += Triangle(n) != newer.Triangle(n) ? 1 : 0;
            }
            var (stride, seen, hasOld, lacksNew) = ((changed + MaxSamples - 1) / MaxSamples, 0, false, false);
            for (var n = 0; n < count; n++)
            {
                if (Triangle(n) == newer.Triangle(n) || seen++ % stride != 0)
                {
                    continue;
                }
                // For an appended triangle, the last old one shows that the collider can be hit where it is expected.
                var hitsOld = HitsTriangle(Math.Min(n, TriangleCount - 1), hitsSegment);
                if (hitsOld == false)
                {
                    return false;
                }
                hasOld |= hitsOld == true;
                lacksNew |= n >= newer.TriangleCount || newer.HitsTriangle(n, hitsSegment) == false;
            }
            return (hasOld || TriangleCount == 0) && lacksNew;
        }

        private (Vec3 A, Vec3 B, Vec3 C) Triangle(int n) =>
            n >= 0 && n < TriangleCount ? (Vertex(Indices[3 * n]), Vertex(Indices[3 * n + 1]), Vertex(Indices[3 * n + 2])) : default;

        private Vec3 Vertex(int n) => new(Coordinates[3 * n], Coordinates[3 * n + 1], Coordinates[3 * n + 2]);

        /// <summary>Casts a segment through the centroid from the front. Returns null if the triangle is absent or has no area.</summary>
        private bool? HitsTriangle(int n, Func<Vec3, Vec3, bool> hitsSegment)
        {
            var (a, b, c) = Triangle(n);
            var normal = Vec3.Cross(b - a, c - a);
            if (!(normal.Length > 0))
            {
                return null;
            }
            var (centroid, offset) = ((a + b + c) * (1.0 / 3), normal * (SegmentReach / Math.Sqrt(normal.Length)));
            return hitsSegment(centroid + offset, centroid - offset);
        }
    }
}
