#nullable enable

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Truecast
{
    /// <summary>Pins the arrays and strings that a settings struct points to, until the native call has returned.</summary>
    internal sealed unsafe class PinnedMemory : IDisposable
    {
        private readonly List<GCHandle> pins = new();

        internal T* Pin<T>(T[]? items) where T : unmanaged
        {
            pins.Add(GCHandle.Alloc(items, GCHandleType.Pinned));
            return items == null ? null : (T*)pins[pins.Count - 1].AddrOfPinnedObject();
        }

        internal byte* Text(string? text) => Pin(Native.Utf8(text));

        public void Dispose() => pins.ForEach(pin => pin.Free());
    }
}
