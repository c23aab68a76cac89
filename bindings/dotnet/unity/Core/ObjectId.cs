#nullable enable

using System;

namespace Truecast
{
    /// <summary>Identifies an object in one scene and in its copies. An id is never reused, and the default means no object.</summary>
    public readonly struct ObjectId : IEquatable<ObjectId>
    {
        private readonly ulong bits;

        /// <summary>Wraps the number that the C API uses.</summary>
        public ObjectId(ulong bits) => this.bits = bits;

        /// <summary>The number that the C API uses.</summary>
        public ulong Bits => bits;

        /// <summary>Whether this identifies no object, as in a miss.</summary>
        public bool IsNone => bits == 0;

        /// <summary>Tests whether two ids identify the same object.</summary>
        public static bool operator ==(ObjectId a, ObjectId b) => a.bits == b.bits;

        /// <summary>Tests whether two ids identify different objects.</summary>
        public static bool operator !=(ObjectId a, ObjectId b) => a.bits != b.bits;

        /// <inheritdoc/>
        public bool Equals(ObjectId other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is ObjectId other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => bits.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => IsNone ? "none" : $"#{bits:x}";
    }
}
