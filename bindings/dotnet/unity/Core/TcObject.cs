#nullable enable

using System;

namespace Truecast
{
    /// <summary>The description of an object to add to a scene, which copies it.</summary>
    public sealed class TcObject
    {
        /// <summary>An enabled object at the origin, on layer 0.</summary>
        public TcObject(string name, Shape shape) => (Name, Shape) = (name, shape ?? throw new ArgumentNullException(nameof(shape)));

        /// <summary>The name that explanations use.</summary>
        public string Name { get; }

        /// <summary>The shape that queries test.</summary>
        public Shape Shape { get; }

        /// <summary>A simplified shape for the queries whose filter sets <see cref="Filter.Simple"/>.</summary>
        public Shape? SimpleShape { get; set; }

        /// <summary>From the object's local space to the world. An object with a scale of zero is never hit.</summary>
        public TcTransform Transform { get; set; } = TcTransform.Identity;

        /// <summary>Whether queries see the object.</summary>
        public bool Enabled { get; set; } = true;

        /// <summary>A bit for each layer that it is on.</summary>
        public uint Layers { get; set; } = 1;

        /// <summary>Of hits at the same distance, the higher priority wins.</summary>
        public int Priority { get; set; }

        /// <summary>The physical material, which affects sliding bodies and balls.</summary>
        public TcMaterial? Material { get; set; }

        /// <summary>A bit for each channel that it overlaps.</summary>
        public uint OverlappedChannels { get; set; }

        /// <summary>A bit for each channel that it ignores. It blocks the channels that are in neither mask.</summary>
        public uint IgnoredChannels { get; set; }

        internal unsafe tc_object ToNative(PinnedMemory pinned) => new()
        {
            StructSize = sizeof(tc_object),
            Name = pinned.Text(Name),
            Shape = Shape.Id,
            SimpleShape = SimpleShape?.Id ?? 0,
            Transform = Transform,
            Enabled = Enabled,
            Layers = Layers,
            Priority = Priority,
            Material = Material is { } material ? pinned.Pin(new[] { material }) : null,
            OverlappedChannels = OverlappedChannels,
            IgnoredChannels = IgnoredChannels,
        };
    }
}
