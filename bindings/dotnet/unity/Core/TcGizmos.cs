#nullable enable

using System;
using static Truecast.Native;

namespace Truecast
{
    /// <summary>Converts shapes and results to lines and points, for any engine's debug drawing. Colours are 0xRRGGBB.</summary>
    public sealed class TcGizmos : TcHandle
    {
        private readonly ListCall<GizmoLine> listLines;
        private readonly ListCall<GizmoPoint> listPoints;
        private GizmoLine[] lines = Array.Empty<GizmoLine>();
        private GizmoPoint[] points = Array.Empty<GizmoPoint>();

        /// <summary>Makes an empty list of lines and points.</summary>
        public TcGizmos() : base(Checked(tc_gizmos_create(out var id), id))
        {
            listLines = (ref GizmoLine items, long capacity, out long count) => tc_gizmos_lines(this, ref items, capacity, out count);
            listPoints = (ref GizmoPoint items, long capacity, out long count) => tc_gizmos_points(this, ref items, capacity, out count);
        }

        /// <summary>Returns the lines that have been added. The span is valid until the next call.</summary>
        public Span<GizmoLine> Lines() => ReadList(listLines, ref lines);

        /// <summary>Returns the points that have been added. The span is valid until the next call.</summary>
        public Span<GizmoPoint> Points() => ReadList(listPoints, ref points);

        /// <summary>Removes all lines and points, and keeps their memory.</summary>
        public void Clear() => Check(tc_gizmos_clear(this));

        /// <summary>Adds an arrow.</summary>
        public void Arrow(Vec3 from, Vec3 to, uint color) => Check(tc_draw_arrow(this, from, to, color));

        /// <summary>Adds a vector and its projection on each axis.</summary>
        public void Vector(Vec3 from, Vec3 vector, uint color) => Check(tc_draw_vector(this, from, vector, color));

        /// <summary>Adds the three axes of a transform.</summary>
        public void Axes(in TcTransform space, double size) => Check(tc_draw_axes(this, space, size));

        /// <summary>Adds the part of a ray that can hit, as far as this from its origin.</summary>
        public void Ray(in TcRay ray, double reach, uint color) => Check(tc_draw_ray(this, ray, reach, color));

        /// <summary>Adds a sweep's mover at its start and after some travel, and the path between them.</summary>
        public void Sweep(in Sweep sweep, double travel, uint color) => Check(tc_draw_sweep(this, sweep, travel, color));

        /// <summary>Adds a cross on a surface, and its normal.</summary>
        public void Hit(Vec3 point, Vec3 normal, double size) => Check(tc_draw_hit(this, point, normal, size));

        /// <summary>Adds a shape's wireframe, or a panel's outline and widgets.</summary>
        public void Shape(Shape shape, in TcTransform transform, uint color) => Check(tc_draw_shape(this, shape, transform, color));

        /// <summary>Adds an object's wireframe or panel outline, at the transform that queries use.</summary>
        public void Shape(TcScene scene, ObjectId id, uint color) => Check(tc_draw_object(this, scene, id, color));

        /// <summary>Adds the bounding boxes of the nodes at one depth of a mesh's BVH.</summary>
        public void Tree(Shape shape, in TcTransform transform, int depth, uint color) => Check(tc_draw_tree(this, shape, transform, depth, color));

        /// <summary>Adds a camera's frustum, as far as a depth.</summary>
        public void Camera(in TcCamera camera, double depth, uint color) => Check(tc_draw_camera(this, camera, depth, color));

        /// <summary>Adds a drawing of an explanation's first object, with the query and each measured length.</summary>
        public void Explanation(Explanation explanation) => Check(tc_draw_explanation(this, explanation));

        /// <summary>Adds a walker: green on the ground, cyan in the air and red when crushed.</summary>
        public void Walker(in Walker walker, in WalkerState state, ReadOnlySpan<Contact> contacts = default) =>
            Check(tc_draw_walker(this, walker, state, First(contacts), contacts.Length));

        /// <summary>Adds a slider or a ball, with its velocity and its contacts.</summary>
        public void Body(in Body body, in BodyState state, ReadOnlySpan<Contact> contacts = default) =>
            Check(tc_draw_body(this, body, state, First(contacts), contacts.Length));

        /// <summary>Adds a pointer's last ray and the target that it is on. The ray has this length if it hit nothing.</summary>
        public void Pointer(TcPointer pointer, TcScene scene, double length) => Check(tc_draw_pointer(this, pointer, scene, length));

        /// <summary>Adds a drag's axis or plane, and its position.</summary>
        public void Drag(Drag drag, double size) => Check(tc_draw_drag(this, drag, size));

        /// <summary>Adds a billboard's last pose, if it has had one.</summary>
        public void Billboard(Billboard billboard, uint color) => Check(tc_draw_billboard(this, billboard, color));

        /// <summary>Adds a limb's bones, and its target.</summary>
        public void Limb(in Joints joints, Vec3 target, uint color) => Check(tc_draw_limb(this, joints, target, color));

        private protected override Status Destroy(ulong id) => tc_gizmos_destroy(id);
    }
}
