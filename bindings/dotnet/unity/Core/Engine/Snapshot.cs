#nullable enable

using System;
using System.Collections.Generic;

namespace Truecast.Engine
{
    /// <summary>A collider or a rectangle of UI in the engine.</summary>
    internal interface ISource
    {
        string Name { get; }

        /// <summary>The engine's own casts can hit it.</summary>
        bool IsCollider { get; }

        /// <summary>Says what it is now, or returns false once it is destroyed.</summary>
        bool Read(out Snapshot snapshot);

        /// <summary>Reads the vertices or the heights of its asset. It throws an ArgumentException if it cannot.</summary>
        Shape Build(Form form);

        /// <summary>Reads the tree colliders of a terrain, relative to its corner. Other sources have none.</summary>
        IReadOnlyList<Geometry> ReadTrees();

        /// <summary>No mask hides this point of it.</summary>
        bool Shows(Vec3 point);

        void Warn(string message);
    }

    /// <summary>Empty has no mesh, and Unknown is a type of collider that is not mirrored.</summary>
    internal enum Form { Empty, Unknown, Box, Sphere, Capsule, Mesh, Hull, Terrain, Rect }

    internal struct Snapshot
    {
        internal Geometry Geometry;

        /// <summary>The mesh or the terrain. Colliders that have the same one share a shape.</summary>
        internal object? Asset;
        internal TcMaterial? Material;
        internal int Layer, Priority;
        internal bool Enabled, IsTrigger, IsStatic, IsPlatform;
    }

    /// <summary>A collider's settings and its transform, and Unity's rules for putting the two together.</summary>
    internal struct Geometry
    {
        // A scale that is read from a matrix of floats wobbles as the object turns. Less than this share is no change.
        private const double ScaleWobble = 1e-6;

        // A box with no depth is a common collider for a sign or a button, and Unity hits it.
        private const double LeastDepth = 1e-5;

        internal TcTransform Matrix;
        internal Quat Rotation;
        internal Vec3 Center, Size;
        internal double Radius, Height;
        internal Form Form;

        /// <summary>A capsule's: 0 for X, 1 for Y, 2 for Z.</summary>
        internal int Axis;

        // As wide as a double, so that the struct has no padding and compares by its bits.
        private long upright;

        /// <summary>A CharacterController's capsule does not turn with its transform.</summary>
        internal bool IsUpright { readonly get => upright != 0; set => upright = value ? 1 : 0; }

        /// <summary>The size of Unity's lossyScale: how far the matrix reaches along each turned axis.</summary>
        internal readonly Vec3 Scale(Vec3 last)
        {
            var turn = TcTransform.FromParts(default, Rotation);
            static double Steady(Vec3 axis, Vec3 column, double last) =>
                Math.Abs(Vec3.Dot(axis, column)) is var now && Math.Abs(now - last) <= ScaleWobble * last ? last : now;
            return new(Steady(turn.X, Matrix.X, last.X), Steady(turn.Y, Matrix.Y, last.Y), Steady(turn.Z, Matrix.Z, last.Z));
        }

        /// <summary>The shape's form, its sizes and its place. Primitives are never sheared, and round ones stay round.</summary>
        internal readonly (Form Form, Vec3 Size, TcTransform Place) Fit(Vec3 scale)
        {
            var middle = Matrix.Point(Center);
            switch (Form)
            {
                case Form.Box when Filled(Size.X * scale.X) + Filled(Size.Y * scale.Y) + Filled(Size.Z * scale.Z) >= 2:
                    var (x, y, z) = (Side(Size.X, scale.X), Side(Size.Y, scale.Y), Side(Size.Z, scale.Z));
                    return (Form, new(x.Size, y.Size, z.Size), TcTransform.FromParts(middle, Rotation, new(x.Scale, y.Scale, z.Scale)));
                case Form.Sphere when Radius != 0:
                    var most = Math.Max(scale.X, Math.Max(scale.Y, scale.Z));
                    return (Form, new(Math.Abs(Radius), 0, 0), TcTransform.FromParts(middle, Rotation, new(most, most, most)));
                case Form.Capsule:
                    return FitCapsule(middle, scale);
                case Form.Mesh or Form.Hull:
                    return (Form, default, Matrix);
                case Form.Terrain:
                    // Unity neither turns nor scales terrain, and puts its corner at the position.
                    return (Form, default, TcTransform.FromParts(Matrix.Translation + new Vec3(Size.X, 0, Size.Z) * 0.5, null, Size));
                case Form.Rect when Size.X > 0 && Size.Y > 0:
                    // UI faces -Z, and a canvas is often scaled to 0 along it.
                    var front = TcTransform.FromParts(default, Rotation).Z * -scale.X;
                    return (Form, Size, new(Matrix.X, Matrix.Y, front, middle));
                case Form.Unknown:
                    throw new ArgumentException("Truecast has no shape for this type of collider");
                default:
                    return Nothing;
            }
        }

        private readonly (Form, Vec3, TcTransform) Nothing => (Form.Empty, default, new(default, default, default, Matrix.Translation));

        private static int Filled(double length) => length == 0 ? 0 : 1;

        private static (double Size, double Scale) Side(double size, double scale) =>
            size * scale == 0 ? (LeastDepth, 1) : (Math.Abs(size), scale);

        private readonly (Form, Vec3, TcTransform) FitCapsule(Vec3 middle, Vec3 scale)
        {
            var (along, across, fromY) = Axis switch
            {
                0 => (scale.X, Math.Max(scale.Y, scale.Z), new Quat(0, 0, -1, 1)),
                1 => (scale.Y, Math.Max(scale.X, scale.Z), Quat.Identity),
                _ => (scale.Z, Math.Max(scale.X, scale.Y), new Quat(1, 0, 0, 1)),
            };
            var (radius, height) = (Math.Abs(Radius), Math.Abs(Height) * along / across);
            var place = TcTransform.FromParts(middle, IsUpright ? fromY : Rotation * fromY, new(across, across, across));
            return radius * across == 0 ? Nothing : (Form, new(radius, Math.Max(height, 2 * radius), 0), place);
        }
    }

    internal static class Bits
    {
        /// <summary>For structs without padding. Unlike Equals, it boxes nothing.</summary>
        internal static unsafe bool Same<T>(in T a, in T b) where T : unmanaged
        {
            fixed (T* first = &a, second = &b)
            {
                return new ReadOnlySpan<byte>(first, sizeof(T)).SequenceEqual(new ReadOnlySpan<byte>(second, sizeof(T)));
            }
        }
    }
}
