#nullable enable

using System;
using static Truecast.Native;

namespace Truecast
{
    // Single queries. One that fills a span writes the nearest results first, and returns their total number, which may be more
    // than fit.
    public sealed partial class TcScene
    {
        /// <summary>Raycast: finds the closest hit along a ray. A ray that only touches a surface hits it.</summary>
        public bool Cast(in TcRay ray, out Hit hit, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_cast(this, ray, call.Filter, out hit), !hit.Object.IsNone);
        }

        /// <summary>Occlusion test: finds whether a ray hits anything. This is faster than <see cref="Cast"/>.</summary>
        public bool CastAny(in TcRay ray, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_cast_any(this, ray, call.Filter, out var isHit), isHit);
        }

        /// <summary>Lists every hit along a ray, or only each object's first. Returns the number of hits, even if fewer fit.</summary>
        public int CastAll(in TcRay ray, Span<Hit> hits, in Filter filter = default, bool firstPerObject = false)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_cast_all(this, ray, call.Filter, firstPerObject, ref First(hits), hits.Length, out var count), (int)count);
        }

        /// <summary>
        /// Finds the first hit that blocks a channel, and lists the overlapping hits before it. Returns the number of overlaps.
        /// </summary>
        public int Trace(in TcRay ray, int channel, out Hit hit, Span<Hit> overlaps, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_trace(this, ray, channel, call.Filter, out hit, ref First(overlaps), overlaps.Length, out var count), (int)count);
        }

        /// <summary>Gets the smooth normal, the UV and the position on a panel at a hit.</summary>
        public Surface SurfaceAt(in Hit hit) => Checked(tc_hit_surface(this, hit, out var surface), surface);

        /// <summary>
        /// Shape cast: finds the first hit of a sweep. A surface that the mover only touches while moving away or sideways is not
        /// hit.
        /// </summary>
        public bool Sweep(in Sweep sweep, out SweepHit hit, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_sweep_first(this, sweep, call.Filter, out hit), !hit.Object.IsNone);
        }

        /// <summary>Finds whether anything stops a sweep.</summary>
        public bool SweepAny(in Sweep sweep, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_sweep_any(this, sweep, call.Filter, out var isHit), isHit);
        }

        /// <summary>Lists each place where a mover would run into an object. Returns how many there are, even if fewer fit.</summary>
        public int SweepAll(in Sweep sweep, Span<SweepHit> hits, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_sweep_all(this, sweep, call.Filter, ref First(hits), hits.Length, out var count), (int)count);
        }

        /// <summary>
        /// Finds the first hit of a sweep that blocks a channel, and lists the overlaps before it, as <see cref="Trace"/> does
        /// for a ray.
        /// </summary>
        public int SweepTrace(in Sweep sweep, int channel, out SweepHit hit, Span<SweepHit> overlaps, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_sweep_trace(this, sweep, channel, call.Filter, out hit, ref First(overlaps), overlaps.Length, out var count), (int)count);
        }

        /// <summary>Finds whether a mover overlaps or touches anything.</summary>
        public bool OverlapAny(in Mover mover, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_overlap_any(this, mover, call.Filter, out var isHit), isHit);
        }

        /// <summary>Lists the objects that a mover overlaps or touches. Returns how many there are, even if fewer fit.</summary>
        public int OverlapAll(in Mover mover, Span<ObjectId> ids, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_overlap_all(this, mover, call.Filter, ref First(ids), ids.Length, out var count), (int)count);
        }

        /// <summary>Lists a mover's contacts within a margin, deepest first. Returns how many there are, even if fewer fit.</summary>
        public int Contacts(in Mover mover, double margin, Span<Contact> contacts, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_contacts(this, mover, margin, call.Filter, ref First(contacts), contacts.Length, out var count), (int)count);
        }

        /// <summary>Finds the time of impact of a flight, while the objects go through their declared motions.</summary>
        public bool Impact(in Flight flight, out Impact impact, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_first_impact(this, flight, call.Filter, out impact), !impact.Object.IsNone);
        }

        /// <summary>Finds the closest point on any surface within a distance.</summary>
        public bool Nearest(Vec3 point, out NearestPoint nearest, in Filter filter = default, double max = double.PositiveInfinity)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_nearest(this, point, max, call.Filter, out nearest), !nearest.Object.IsNone);
        }

        /// <summary>Finds the closed surfaces among the objects that a filter admits. It takes no predicate.</summary>
        public Solids FindSolids(in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return new(call.Checked(tc_solids_create(this, call.Filter, out var id), id));
        }

        /// <summary>Explains why a ray hits what it does, and misses what it does not.</summary>
        public Explanation Explain(in TcRay ray, in Filter filter = default, Question? question = null)
        {
            using var pinned = new PinnedMemory();
            using var call = new FilteredCall(filter);
            var status = tc_explain_ray(this, ray, call.Filter, (question ?? new()).ToNative(pinned), out var id);
            return call.Checked(status, new Explanation(status == Status.Ok ? id : 0));
        }

        /// <summary>Explains why a sweep hits what it does, and misses what it does not.</summary>
        public Explanation Explain(in Sweep sweep, in Filter filter = default, Question? question = null)
        {
            using var pinned = new PinnedMemory();
            using var call = new FilteredCall(filter);
            var status = tc_explain_sweep(this, sweep, call.Filter, (question ?? new()).ToNative(pinned), out var id);
            return call.Checked(status, new Explanation(status == Status.Ok ? id : 0));
        }

        /// <summary>
        /// Starts recording each closest-hit and any-hit query. The oldest queries are discarded to stay within about this many
        /// bytes. Any earlier recording is dropped, and a budget of 0 stops recording.
        /// </summary>
        public void Record(long budget) => Check(tc_scene_record(this, budget >= 0 ? budget : throw new ArgumentOutOfRangeException(nameof(budget))));

        /// <summary>Makes a capture of what has been recorded so far. Recording continues.</summary>
        public Capture Capture() => new(Checked(tc_scene_capture(this, out var id), id));
    }
}
