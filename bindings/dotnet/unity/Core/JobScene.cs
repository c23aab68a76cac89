#nullable enable

using static Truecast.Native;

namespace Truecast
{
    /// <summary>
    /// A scene and a filter as unmanaged data, from <see cref="TcScene.ForJobs"/>. Its methods use nothing managed and never
    /// throw, so a Burst job can hold and call it. It does not keep the scene alive, and a disposed scene gives <see
    /// cref="Status.Handle"/>. Each pointer must have <c>count</c> items. A batch of up to 1024 rays, or 64 other queries, runs
    /// on the calling thread.
    /// </summary>
    public readonly unsafe struct JobScene
    {
        // The filter is stored field by field, because a tc_filter has pointers, which Unity's job system refuses in a job.
        private readonly ulong scene;
        private readonly Cull cull;
        private readonly uint layers;
        private readonly int channel;
        private readonly byte simple, solid;

        internal JobScene(ulong scene, in tc_filter filter)
        {
            (this.scene, cull, layers, channel) = (scene, filter.Cull, filter.Layers, filter.Channel);
            (simple, solid) = ((byte)(filter.Simple ? 1 : 0), (byte)(filter.Solid ? 1 : 0));
        }

        private tc_filter Filter =>
            new() { StructSize = sizeof(tc_filter), Cull = cull, Layers = layers, Channel = channel, Simple = simple != 0, Solid = solid != 0 };

        /// <summary>Finds the closest hit of each ray.</summary>
        public Status CastBatch(TcRay* rays, int count, Hit* hits) =>
            Cast(new() { StructSize = sizeof(tc_rays), Count = count, Rays = rays }, hits);

        /// <summary>
        /// Finds the closest hit of each ray, whose origin and direction are three floats each. <paramref name="maxima"/> may be
        /// null.
        /// </summary>
        public Status CastBatch(float* origins, float* directions, float* maxima, int count, Hit* hits) =>
            Cast(new() { StructSize = sizeof(tc_rays), Count = count, Origins = origins, Aims = directions, Maxima = maxima }, hits);

        /// <summary>Writes 1 for each ray that hits anything, and 0 for the others.</summary>
        public Status CastAnyBatch(TcRay* rays, int count, uint* areHits)
        {
            var filter = Filter;
            var all = new tc_rays { StructSize = sizeof(tc_rays), Count = count, Rays = rays };
            return count < 0 ? Status.Value : tc_cast_any_batch(scene, &all, &filter, areHits);
        }

        /// <summary>Finds the first hit of each sweep.</summary>
        public Status SweepBatch(Sweep* sweeps, int count, SweepHit* hits)
        {
            var filter = Filter;
            return count < 0 ? Status.Value : tc_sweep_batch(scene, sweeps, count, &filter, hits);
        }

        /// <summary>Finds the closest surface point to each point, which is three floats.</summary>
        public Status NearestBatch(float* points, int count, NearestPoint* answers, double max = double.PositiveInfinity)
        {
            var filter = Filter;
            return count < 0 ? Status.Value : tc_nearest_batch(scene, points, count, tc_scalar.Float, max, &filter, answers);
        }

        /// <summary>Advances sliding bodies or balls.</summary>
        public Status StepBatch(Body* body, BodyState* states, int count, double seconds)
        {
            var filter = Filter;
            return count < 0 ? Status.Value : tc_body_step_batch(scene, body, &filter, states, count, seconds);
        }

        private Status Cast(tc_rays rays, Hit* hits)
        {
            var filter = Filter;
            return rays.Count < 0 ? Status.Value : tc_cast_batch(scene, &rays, &filter, hits);
        }
    }
}
