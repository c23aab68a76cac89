#nullable enable

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Truecast
{
    /// <summary>Helpers for calling the C library. The class has no static state, so that Burst can compile its imports.</summary>
    internal static unsafe partial class Native
    {
        internal delegate Status TextCall(ref byte text, long capacity, out long length);

        internal delegate Status ListCall<T>(ref T items, long capacity, out long count);

        internal static void Check(Status status) => Library.ThrowIfFailed(status);

        /// <summary>Throws if the status is an error, and otherwise returns the result, which is an output of the same call.</summary>
        internal static T Checked<T>(Status status, T result)
        {
            Check(status);
            return result;
        }

        // Returns a reference to the start of a span, to pin. Mono cannot pin a span itself, and an empty span cannot be indexed.
        internal static ref T First<T>(Span<T> items) => ref MemoryMarshal.GetReference(items);

        internal static ref T First<T>(ReadOnlySpan<T> items) => ref MemoryMarshal.GetReference(items);

        internal static byte[]? Utf8(string? text)
        {
            if (text != null && text.Contains('\0', StringComparison.Ordinal))
            {
                throw new ArgumentException($"\"{text.Replace('\0', '?')}\" holds a NUL character");
            }
            return text == null ? null : Encoding.UTF8.GetBytes(text + '\0');
        }

        internal static string ReadText(TextCall call)
        {
            Check(call(ref First(Span<byte>.Empty), 0, out var length));
            var bytes = new byte[length + 1];
            Check(call(ref bytes[0], bytes.Length, out _));
            return Encoding.UTF8.GetString(bytes, 0, (int)length);
        }

        internal static string[] ReadLines(TextCall call) => ReadText(call).Split('\n', StringSplitOptions.RemoveEmptyEntries);

        internal static T[] ReadList<T>(ListCall<T> call)
        {
            var items = Array.Empty<T>();
            var count = ReadList(call, ref items).Length;
            return count == items.Length ? items : items.AsSpan(0, count).ToArray();
        }

        /// <summary>
        /// Reads into a buffer that is kept between calls, and grows it when it is too short. The span is not read-only,
        /// because Mono cannot index one of those from code built for .NET Standard.
        /// </summary>
        internal static Span<T> ReadList<T>(ListCall<T> call, ref T[] buffer)
        {
            while (true)
            {
                Check(call(ref First(buffer.AsSpan()), buffer.Length, out var count));
                if (count <= buffer.Length)
                {
                    return buffer.AsSpan(0, (int)count);
                }
                buffer = new T[Math.Max(count, 2L * buffer.Length)];
            }
        }

        /// <summary>The C library cannot see how long a buffer is, so lengths that must agree are checked here.</summary>
        internal static void CheckLength(int length, int needed, string name)
        {
            if (length != needed)
            {
                throw new ArgumentException($"{name} must have {needed} items, and has {length}", name);
            }
        }
    }
}
