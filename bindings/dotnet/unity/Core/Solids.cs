#nullable enable

using System;
using static Truecast.Native;

namespace Truecast
{
    /// <summary>
    /// A snapshot of the closed surfaces of a scene, for inside and outside tests. Make it once, and use it for many points.
    /// </summary>
    public sealed class Solids : TcHandle
    {
        internal Solids(ulong id) : base(id) { }

        /// <summary>Lists the meshes that are not closed, and so have no inside.</summary>
        public ObjectId[] OpenObjects() => ReadList((ref ObjectId ids, long capacity, out long count) => tc_solids_open_objects(this, ref ids, capacity, out count));

        /// <summary>Decides exactly whether a point is in or on a solid.</summary>
        public bool Contains(Vec3 point) => Checked(tc_contains(this, point, out var isInside), isInside);

        /// <summary>
        /// Computes the generalised winding number at a point. For a mesh with holes, a magnitude above a half means inside.
        /// </summary>
        public double WindingNumber(Vec3 point) => Checked(tc_winding_number(this, point, out var winding), winding);

        /// <summary>Finds the closest point within a distance, the signed distance to it, and the side that the point is on.</summary>
        public SignedPoint SignedDistance(Vec3 point, double max = double.PositiveInfinity) =>
            Checked(tc_signed_distance(this, point, max, out var answer), answer);

        /// <summary>Runs <see cref="SignedDistance"/> for many points.</summary>
        public unsafe void SignedDistanceBatch(Points points, Span<SignedPoint> answers, double max = double.PositiveInfinity)
        {
            CheckLength(answers.Length, points.Count, nameof(answers));
            using var lease = new Lease(this);
            fixed (void* from = &points.Start, into = &First(answers))
            {
                Check(tc_signed_distance_batch(lease.Id, from, points.Count, points.Scalar, max, (SignedPoint*)into));
            }
        }

        private protected override Status Destroy(ulong id) => tc_solids_destroy(id);
    }
}
