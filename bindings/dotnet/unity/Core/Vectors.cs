#nullable enable

using System;
using static System.FormattableString;

namespace Truecast
{
    public partial struct Vec2 : IEquatable<Vec2>
    {
        /// <summary>Makes a vector from its coordinates.</summary>
        public Vec2(double x, double y) => (X, Y) = (x, y);

        /// <summary>Compares exactly.</summary>
        public static bool operator ==(Vec2 a, Vec2 b) => a.X == b.X && a.Y == b.Y;

        /// <summary>Compares exactly.</summary>
        public static bool operator !=(Vec2 a, Vec2 b) => !(a == b);

        /// <inheritdoc/>
        public readonly bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec2 other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override readonly string ToString() => Invariant($"({X:R}, {Y:R})");
    }

    public partial struct Vec3 : IEquatable<Vec3>
    {
        /// <summary>Makes a vector from its coordinates.</summary>
        public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        /// <summary>The Euclidean length.</summary>
        public readonly double Length => Math.Sqrt(Dot(this, this));

        /// <summary>The dot product.</summary>
        public static double Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

        /// <summary>The cross product.</summary>
        public static Vec3 Cross(Vec3 a, Vec3 b) => new(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

        /// <summary>The sum.</summary>
        public static Vec3 operator +(Vec3 a, Vec3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        /// <summary>The difference.</summary>
        public static Vec3 operator -(Vec3 a, Vec3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        /// <summary>The negated vector.</summary>
        public static Vec3 operator -(Vec3 a) => a * -1;

        /// <summary>The vector multiplied by a number.</summary>
        public static Vec3 operator *(Vec3 a, double factor) => new(a.X * factor, a.Y * factor, a.Z * factor);

        /// <summary>Compares exactly.</summary>
        public static bool operator ==(Vec3 a, Vec3 b) => a.X == b.X && a.Y == b.Y && a.Z == b.Z;

        /// <summary>Compares exactly.</summary>
        public static bool operator !=(Vec3 a, Vec3 b) => !(a == b);

        /// <inheritdoc/>
        public readonly bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec3 other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override readonly string ToString() => Invariant($"({X:R}, {Y:R}, {Z:R})");
    }

    public partial struct Quat
    {
        /// <summary>Makes a quaternion from its components, in Unity's order.</summary>
        public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

        /// <summary>The identity rotation.</summary>
        public static Quat Identity => new(0, 0, 0, 1);

        /// <summary>The inverse rotation.</summary>
        public readonly Quat Inverse => new(-X, -Y, -Z, W);

        /// <summary>Makes a rotation about an axis of any length. A positive angle about Z takes X towards Y.</summary>
        public static Quat FromAxisAngle(Vec3 axis, double radians) =>
            Native.Checked(Native.tc_quat_from_axis_angle(axis, radians, out var turn), turn);

        /// <summary>The rotation <paramref name="b"/> followed by <paramref name="a"/>.</summary>
        public static Quat operator *(Quat a, Quat b)
        {
            Vec3 u = new(a.X, a.Y, a.Z), v = new(b.X, b.Y, b.Z), axis = v * a.W + u * b.W + Vec3.Cross(u, v);
            return new(axis.X, axis.Y, axis.Z, a.W * b.W - Vec3.Dot(u, v));
        }

        /// <inheritdoc/>
        public override readonly string ToString() => Invariant($"({X:R}, {Y:R}, {Z:R}, {W:R})");
    }

    public partial struct TcTransform
    {
        /// <summary>Makes a transform from the columns of its matrix: the images of the three axes, and the translation.</summary>
        public TcTransform(Vec3 x, Vec3 y, Vec3 z, Vec3 translation) => (X, Y, Z, Translation) = (x, y, z, translation);

        /// <summary>The identity transform.</summary>
        public static TcTransform Identity => new(new(1, 0, 0), new(0, 1, 0), new(0, 0, 1), default);

        /// <summary>Makes the transform that scales, then rotates, then translates.</summary>
        public static TcTransform FromParts(Vec3 translation, Quat? rotation = null, Vec3? scale = null) =>
            Native.Checked(Native.tc_transform_from_parts(translation, rotation ?? Quat.Identity, scale ?? new(1, 1, 1), out var it), it);

        /// <summary>Transforms a point.</summary>
        public readonly Vec3 Point(Vec3 point) => X * point.X + Y * point.Y + Z * point.Z + Translation;
    }
}
