#nullable enable

using System;
using System.Runtime.InteropServices;

namespace Truecast
{
    /// <summary>
    /// A view of an array of points or vectors, as <see cref="Vec3"/>s or as three floats each. Arrays and spans convert to it
    /// without a copy. For an engine's own vectors, use <c>MemoryMarshal.Cast&lt;Vector3, float&gt;</c>.
    /// </summary>
    public readonly ref struct Points
    {
        private Points(ReadOnlySpan<float> numbers, tc_scalar scalar, int floatsEach)
        {
            if (numbers.Length % floatsEach != 0)
            {
                throw new ArgumentException($"each point takes three numbers, and there are {numbers.Length}");
            }
            Numbers = numbers;
            Scalar = scalar;
            Count = numbers.Length / floatsEach;
        }

        /// <summary>The number of points.</summary>
        public int Count { get; }

        internal tc_scalar Scalar { get; }

        internal ref byte Start => ref Native.First(MemoryMarshal.AsBytes(Numbers.Slice(0, Math.Min(Count, 1))));

        private ReadOnlySpan<float> Numbers { get; }

        /// <summary>Views floats as points, three to a point.</summary>
        public static implicit operator Points(ReadOnlySpan<float> numbers) => new(numbers, tc_scalar.Float, 3);

        /// <summary>Views floats as points, three to a point.</summary>
        public static implicit operator Points(Span<float> numbers) => (ReadOnlySpan<float>)numbers;

        /// <summary>Views floats as points, three to a point.</summary>
        public static implicit operator Points(float[] numbers) => numbers.AsSpan();

        /// <summary>Views points in double precision.</summary>
        public static implicit operator Points(ReadOnlySpan<Vec3> points) => new(MemoryMarshal.Cast<Vec3, float>(points), tc_scalar.Double, 6);

        /// <summary>Views points in double precision.</summary>
        public static implicit operator Points(Span<Vec3> points) => (ReadOnlySpan<Vec3>)points;

        /// <summary>Views points in double precision.</summary>
        public static implicit operator Points(Vec3[] points) => points.AsSpan();
    }

    /// <summary>The rays of a batch. Any order gives correct results, but a batch is fastest if each run of 64 rays is coherent.</summary>
    public readonly ref struct Rays
    {
        internal readonly Points Origins, Aims;
        internal readonly ReadOnlySpan<TcRay> Whole;
        internal readonly bool AreSegments;

        /// <summary>Makes a batch of rays of unlimited length.</summary>
        public Rays(Points origins, Points directions) : this(origins, directions, false) { }

        private Rays(Points origins, Points aims, bool areSegments) : this()
        {
            Native.CheckLength(aims.Count, origins.Count, areSegments ? "to" : "directions");
            if (origins.Scalar != aims.Scalar)
            {
                throw new ArgumentException("both arrays of a batch of rays must be of float, or both of Vec3");
            }
            Origins = origins;
            Aims = aims;
            AreSegments = areSegments;
        }

        private Rays(ReadOnlySpan<TcRay> rays) : this() => Whole = rays;

        /// <summary>The number of rays.</summary>
        public int Count => Origins.Count + Whole.Length;

        /// <summary>Makes a batch of segments, which include their ends.</summary>
        public static Rays Segments(Points from, Points to) => new(from, to, true);

        /// <summary>Makes a batch of rays that each have their own range.</summary>
        public static implicit operator Rays(ReadOnlySpan<TcRay> rays) => new(rays);

        /// <summary>Makes a batch of rays that each have their own range.</summary>
        public static implicit operator Rays(Span<TcRay> rays) => new(rays);

        /// <summary>Makes a batch of rays that each have their own range.</summary>
        public static implicit operator Rays(TcRay[] rays) => new(rays);

        /// <summary>Fills in the C struct from the addresses of the three spans, which the caller has pinned.</summary>
        internal unsafe tc_rays ToNative(byte* origins, byte* aims, TcRay* whole) => Whole.IsEmpty
            ? new() { StructSize = sizeof(tc_rays), Count = Count, Scalar = Origins.Scalar, Origins = origins, Aims = aims, AreSegments = AreSegments }
            : new() { StructSize = sizeof(tc_rays), Count = Count, Rays = whole };
    }
}
