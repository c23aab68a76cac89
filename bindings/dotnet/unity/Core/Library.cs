#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Truecast
{
    /// <summary>The version, the threads and the errors of the native library.</summary>
    public static class Library
    {
        /// <summary>The library's version, such as "1.2.3".</summary>
        public static string Version => Marshal.PtrToStringUTF8(Native.tc_version_string());

        /// <summary>
        /// Sets how many threads run batches, loading and BVH builds. The default, 0, means one for each core. It fails once the
        /// threads have started, so call it first.
        /// </summary>
        public static void SetThreads(int count) =>
            Native.Check(Native.tc_set_threads(count >= 0 ? count : throw new ArgumentOutOfRangeException(nameof(count))));

        /// <summary>Throws the exception for a status that is an error, with the message of this thread's last failed call.</summary>
        public static void ThrowIfFailed(Status status)
        {
            if (status != Status.Ok)
            {
                throw Failure(status, Marshal.PtrToStringUTF8(Native.tc_last_error()));
            }
        }

        private static Exception Failure(Status status, string message) => status switch
        {
            Status.Null => new ArgumentNullException(null, message),
            Status.Value => new ArgumentException(message),
            Status.Size => new ArgumentException($"start settings from their constructor or Default, not from zeros: {message}"),
            Status.Handle => new ObjectDisposedException(null, message),
            Status.Busy => new InvalidOperationException(message),
            Status.NotFound => new KeyNotFoundException(message),
            Status.File => new IOException(message),
            _ => new TruecastException(message),
        };
    }

    /// <summary>A bug in Truecast itself. Dispose of the handle that the call was changing, and report the message.</summary>
    public sealed class TruecastException : Exception
    {
        internal TruecastException(string message) : base(message) { }
    }
}
