#nullable enable

using System;
using static Truecast.Native;

namespace Truecast
{
    public partial struct TcCamera
    {
        /// <summary>An engine's camera, from its view transform and the 16 numbers of its projection, column by column.</summary>
        public static unsafe TcCamera FromMatrices(in TcTransform view, ReadOnlySpan<double> matrix, Projection projection, int pixelWidth, int pixelHeight)
        {
            CheckLength(matrix.Length, 16, nameof(matrix));
            if (projection is Projection.Perspective or Projection.Orthographic)
            {
                throw new ArgumentException("name the matrix's clip space: OpenGL, Direct3D or Vulkan", nameof(projection));
            }
            var camera = new TcCamera(pixelWidth, pixelHeight) { Projection = projection, View = view };
            matrix.CopyTo(new Span<double>(camera.Matrix, 16));
            return camera;
        }

        /// <summary>The ray through a point of the screen. If clipped, it hits only between a matrix's near and far planes.</summary>
        public readonly TcRay Ray(Vec2 screen, bool clipped = false) => Checked(tc_camera_ray(this, screen, clipped, out var ray), ray);

        /// <summary>Where a point is on the screen, or NaN if it is behind the camera, and how far it lies ahead.</summary>
        public readonly Vec2 ToScreen(Vec3 point, out double depth) => Checked(tc_camera_to_screen(this, point, out var screen, out depth), screen);

        /// <summary>The point of the world at this place on the screen, and this depth.</summary>
        public readonly Vec3 ToWorld(Vec2 screen, double depth) => Checked(tc_camera_to_world(this, screen, depth, out var point), point);
    }

    /// <summary>A mouse, a hand or a gaze. Any number can work in one scene.</summary>
    public sealed class TcPointer : TcHandle
    {
        private readonly ListCall<TcEvent> listEvents;
        private TcEvent[] events = new TcEvent[8];

        /// <summary>A pointer that is on nothing, with its button up.</summary>
        public TcPointer(in PointerSettings settings) : base(Checked(tc_pointer_create(settings, out var id), id)) =>
            listEvents = (ref TcEvent items, long room, out long count) => tc_pointer_events(this, ref items, room, out count);

        /// <summary>Where it is since the last update.</summary>
        public PointerState State { get; private set; }

        /// <summary>
        /// Takes one frame's ray, or null when tracking is lost, and its button. Returns what happened, which is valid until
        /// the next update. All that the filter lets through and is no panel blocks the ray.
        /// </summary>
        public unsafe Span<TcEvent> Update(TcScene scene, TcRay? ray, bool isDown, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            var value = ray.GetValueOrDefault();
            State = call.Checked(tc_pointer_update(this, scene, ray.HasValue ? &value : null, isDown, call.Filter, out var state), state);
            return ReadList(listEvents, ref events);
        }

        private protected override Status Destroy(ulong id) => tc_pointer_destroy(id);
    }

    /// <summary>A place that follows a ray along an axis or over a plane, and never runs away.</summary>
    public sealed class Drag : TcHandle
    {
        /// <summary>Starts a drag.</summary>
        public Drag(in DragSettings settings) : base(Checked(tc_drag_create(settings, out var id), id)) { }

        /// <summary>Follows one frame's ray.</summary>
        public DragPlace Update(in TcRay ray) => Checked(tc_drag_update(this, ray, out var place), place);

        private protected override Status Destroy(ulong id) => tc_drag_destroy(id);
    }

    /// <summary>A rectangle that follows a target and faces the viewer. It remembers its last turn and pull.</summary>
    public sealed class Billboard : TcHandle
    {
        /// <summary>Makes a billboard.</summary>
        public Billboard(in BillboardSettings settings) : base(Checked(tc_billboard_create(settings, out var id), id)) { }

        /// <summary>Its pose some seconds after the last one, with nothing in the way. After a cut, pass infinity.</summary>
        public BillboardPose Update(in TcCamera camera, Vec3 target, double seconds) =>
            Checked(tc_billboard_update(this, camera, target, seconds, out var pose), pose);

        /// <summary>As <see cref="Update"/>, but it avoids what the filter lets through, and moves an object to the pose.</summary>
        public BillboardPose Place(TcScene scene, ObjectId id, in TcCamera camera, Vec3 target, double seconds, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            return call.Checked(tc_billboard_place(this, scene, id, camera, target, call.Filter, seconds, out var pose), pose);
        }

        /// <summary>Whether the last <see cref="Place"/> left geometry running through it, as when it found no room.</summary>
        public bool IsCut() => Checked(tc_billboard_is_cut(this, out var isCut), isCut);

        private protected override Status Destroy(ulong id) => tc_billboard_destroy(id);
    }
}
