#nullable enable

using System;
using System.Collections.Generic;

namespace Truecast.Engine
{
    /// <summary>A raycast, a sphere cast or a capsule cast, with Unity's settings for what it may hit.</summary>
    internal struct Cast
    {
        // Scripts pass float.MaxValue for "no limit", which is beyond the library's greatest length.
        private const double MaxFiniteDistance = 1e30;

        internal Vec3 Start, OtherEnd, Direction;
        internal double Radius, Max;
        internal int Layers;
        internal bool HitsTriggers, HitsBackFaces, HitsUi;

        /// <summary>Why the cast is degenerate, or null. Unity treats such a cast as a miss rather than as an error.</summary>
        internal readonly string? InvalidReason => !(Direction.Length > 0) ? $"the direction is {Direction}; give it a length"
            : !(Max > 0) ? "maxDistance is not above 0" : null;

        // Equals treats NaN as equal to itself, so that a NaN origin is reported as a bad origin rather than as a bad capsule.
        internal readonly bool HasOneEnd => Start.Equals(OtherEnd);

        internal readonly bool IsRay => Radius == 0 && HasOneEnd;

        internal readonly TcRay Ray => new(Start, Direction, MaxDistance);

        internal readonly Sweep Sweep =>
            Sweep.Along(HasOneEnd ? Mover.Sphere(Start, Radius) : Mover.Capsule(Start, OtherEnd, Radius), Direction, MaxDistance);

        private readonly double MaxDistance => Max < MaxFiniteDistance ? Max : double.PositiveInfinity;
    }

    internal struct CastHit
    {
        internal ObjectId Object;
        internal Vec3 Point, Normal;
        internal Vec2 Barycentrics;
        internal double Distance;
        internal int Triangle;
    }

    /// <summary>Runs queries on the mirror with the rules of Unity's Physics class.</summary>
    internal sealed class Caster
    {
        // UI hits within this distance are coplanar. The rectangles of one canvas differ only by float rounding. The value is the
        // default of a pointer.
        private const double CoplanarTolerance = 1e-4;

        private readonly Mirror mirror;
        private readonly IdList startedIn = new();
        private readonly List<CastHit> found = new();
        private Hit[] crossings = new Hit[16];

        internal Caster(Mirror mirror) => this.mirror = mirror;

        /// <summary>
        /// Finds the closest hit. Unity ignores every collider that a cast starts in, so the cast is repeated, ignoring one more
        /// such collider each time. The filter that is returned ignores them too, and is valid until the next cast.
        /// </summary>
        internal bool First(in Cast cast, out CastHit first, out Filter filter, ObjectId[]? ignored = null)
        {
            (first, filter) = (default, FilterFor(cast));
            startedIn.Clear();
            foreach (var id in ignored ?? Array.Empty<ObjectId>())
            {
                startedIn.Add(id);
            }
            while (cast.InvalidReason == null)
            {
                filter.Ignore = startedIn.Ids;
                if (!FindClosest(cast, filter, out var hit, out var isFromInside))
                {
                    break;
                }
                if (!isFromInside)
                {
                    first = hit;
                    return true;
                }
                startedIn.Add(hit.Object);
            }
            return false;
        }

        /// <summary>Lists a ray's first hit on each collider, nearest first. The list is valid until the next cast.</summary>
        internal List<CastHit> All(in Cast cast)
        {
            found.Clear();
            var count = 0;
            while (cast.InvalidReason == null && (count = mirror.Scene.CastAll(cast.Ray, crossings, FilterFor(cast), true)) > crossings.Length)
            {
                crossings = new Hit[2 * count];
            }
            for (var n = 0; n < count; n++)
            {
                if (!IsFromInside(crossings[n]))
                {
                    found.Add(ToCastHit(crossings[n]));
                }
            }
            if (cast.HitsUi)
            {
                SortCoplanarUi();
            }
            return found;
        }

        private Filter FilterFor(in Cast cast) => new()
        {
            Layers = (uint)cast.Layers,
            Cull = cast.HitsBackFaces ? Cull.None : Cull.Back,
            Predicate = cast.HitsUi ? mirror.IsVisible : null,
            Channel = (cast.HitsUi, cast.HitsTriggers) switch
            {
                (false, false) => Channels.Solids,
                (false, true) => Channels.Colliders,
                (true, false) => Channels.SolidsAndUi,
                (true, true) => null,
            },
        };

        private bool FindClosest(in Cast cast, in Filter filter, out CastHit next, out bool isFromInside)
        {
            if (cast.IsRay)
            {
                mirror.Scene.Cast(cast.Ray, out var hit, filter);
                (next, isFromInside) = (ToCastHit(hit), IsFromInside(hit));
            }
            else
            {
                mirror.Scene.Sweep(cast.Sweep, out var hit, filter);
                next = new() { Object = hit.Object, Point = hit.Point, Normal = hit.Normal, Distance = hit.Distance };
                (next.Triangle, isFromInside) = (Triangle(hit.Object, hit.Triangle), hit.Overlap);
            }
            return !next.Object.IsNone;
        }

        private bool IsFromInside(in Hit hit) => !hit.Front && mirror.At(hit.Object) is { IsSolid: true };

        private CastHit ToCastHit(in Hit hit) => new()
        {
            Object = hit.Object,
            Point = hit.Point,
            Normal = hit.Normal,
            Distance = hit.Distance,
            Barycentrics = hit.Barycentrics,
            Triangle = Triangle(hit.Object, hit.Triangle),
        };

        // Returns -1 for a hull or a terrain. Their triangles are made by Truecast, so an index would mean nothing to a script.
        private int Triangle(ObjectId id, int triangle) =>
            triangle < 0 || mirror.At(id) is not { } entry || entry.Last.Geometry.ColliderShape == ColliderShape.Mesh ? triangle : -1;

        /// <summary>
        /// Sorts coplanar hits so that the one drawn on top comes first. They all get the same distance, so that the
        /// EventSystem's own sort keeps that order.
        /// </summary>
        private void SortCoplanarUi()
        {
            for (int start = 0, n = 1; n < found.Count; n++)
            {
                var hit = found[n];
                if (hit.Distance - found[start].Distance > CoplanarTolerance)
                {
                    start = n;
                    continue;
                }
                hit.Distance = found[start].Distance;
                var place = n;
                for (; place > start && Priority(found[place - 1]) < Priority(hit); place--)
                {
                    found[place] = found[place - 1];
                }
                found[place] = hit;
            }
        }

        private int Priority(in CastHit hit) => mirror.At(hit.Object)?.Last.Priority ?? 0;
    }
}
