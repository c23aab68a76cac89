#nullable enable

using UnityEngine;

namespace Truecast
{
    /// <summary>Converts between Unity's floats and the library's doubles. No axis is flipped, as the library has no handedness.</summary>
    public static class UnityConversions
    {
        /// <summary>Converts a vector exactly.</summary>
        public static Vec3 ToTruecast(this Vector3 it) => new(it.x, it.y, it.z);

        /// <summary>Converts a quaternion exactly.</summary>
        public static Quat ToTruecast(this Quaternion it) => new(it.x, it.y, it.z, it.w);

        /// <summary>Converts the upper three rows of a matrix exactly.</summary>
        public static TcTransform ToTruecast(this Matrix4x4 it) =>
            new(new(it.m00, it.m10, it.m20), new(it.m01, it.m11, it.m21), new(it.m02, it.m12, it.m22), new(it.m03, it.m13, it.m23));

        /// <summary>Rounds a vector to floats.</summary>
        public static Vector3 ToUnity(this Vec3 it) => new((float)it.X, (float)it.Y, (float)it.Z);

        /// <summary>Rounds a quaternion to floats.</summary>
        public static Quaternion ToUnity(this Quat it) => new((float)it.X, (float)it.Y, (float)it.Z, (float)it.W);

        internal static Color ToColor(uint rgb) => new((rgb >> 16 & 255) / 255f, (rgb >> 8 & 255) / 255f, (rgb & 255) / 255f);
    }
}
