#nullable enable

using System;
using System.Runtime.InteropServices;

namespace Truecast
{
    /// <summary>
    /// Owns a handle of the native library. If it is disposed of during a call that uses it, it is freed when that call ends.
    /// <see cref="SafeHandle.DangerousGetHandle"/> gives the handle for the C API.
    /// </summary>
    public abstract class TcHandle : SafeHandle
    {
        private protected TcHandle(ulong id) : base(IntPtr.Zero, true) => SetHandle((IntPtr)(long)id);

        /// <inheritdoc/>
        public sealed override bool IsInvalid => handle == IntPtr.Zero;

        internal ulong Id => IsClosed ? throw new ObjectDisposedException(GetType().Name) : (ulong)(long)handle;

        private protected abstract Status Destroy(ulong id);

        /// <inheritdoc/>
        protected sealed override bool ReleaseHandle() => Destroy((ulong)(long)handle) == Status.Ok;

        /// <summary>
        /// Holds a reference to a handle during a call that takes it as a plain number, so that it is not freed meanwhile.
        /// </summary>
        internal readonly ref struct Lease
        {
            private readonly TcHandle owner;

            internal Lease(TcHandle owner)
            {
                var added = false;
                this.owner = owner ?? throw new ArgumentNullException(nameof(owner));
                owner.DangerousAddRef(ref added);
            }

            internal ulong Id => (ulong)(long)owner.handle;

            internal void Dispose() => owner.DangerousRelease();
        }
    }
}
