#nullable enable

using System;
using static Truecast.Native;

namespace Truecast
{
    /// <summary>A recording of queries in order. Each has its filter, its result and the scene as it was at the time.</summary>
    public sealed class Capture : TcHandle
    {
        internal Capture(ulong id) : base(id) { }

        /// <summary>Reads a capture from a file.</summary>
        public static Capture Load(string path) => new(Checked(tc_capture_load(Utf8(path), out var id), id));

        /// <summary>Reads a capture from the bytes of its file. A capture that is damaged or too new is refused as a whole.</summary>
        public static Capture FromBytes(ReadOnlySpan<byte> bytes) => new(Checked(tc_capture_from_bytes(First(bytes), bytes.Length, out var id), id));

        /// <summary>Writes a file that <c>truecast why</c> reads. Give it the extension <c>.tcap</c>.</summary>
        public void Save(string path) => Check(tc_capture_save(this, Utf8(path)));

        /// <summary>Serialises the capture to the bytes that its file would hold.</summary>
        public byte[] ToBytes() => ReadList((ref byte bytes, long capacity, out long count) => tc_capture_to_bytes(this, ref bytes, capacity, out count));

        /// <summary>Replays the recorded queries, in order.</summary>
        public RecordedCall[] Replay() => ReadList((ref RecordedCall calls, long capacity, out long count) => tc_capture_replay(this, ref calls, capacity, out count));

        /// <summary>Rebuilds the scene as it was at the query with this number. Objects keep their original ids.</summary>
        public TcScene SceneAt(long number) => new(Checked(tc_capture_scene(this, number, out var id), id));

        /// <summary>Explains the query with this number.</summary>
        public Explanation Explain(long number, Question? question = null)
        {
            using var pinned = new PinnedMemory();
            return new(Checked(tc_capture_explain(this, number, (question ?? new()).ToNative(pinned), out var id), id));
        }

        /// <summary>Makes a capture of one query, with only the objects and triangles that its explanation depends on.</summary>
        public Capture Shrink(long number, Question? question = null)
        {
            using var pinned = new PinnedMemory();
            return new(Checked(tc_capture_shrink(this, number, (question ?? new()).ToNative(pinned), out var id), id));
        }

        private protected override Status Destroy(ulong id) => tc_capture_destroy(id);
    }
}
