#nullable enable

using System;
using System.Runtime.InteropServices;
using static Truecast.Native;

namespace Truecast
{
    /// <summary>An immutable shape. Objects hold their own reference to it, so it may be disposed of once they are added.</summary>
    public sealed class Shape : TcHandle
    {
        internal static readonly Shape None = new(0);

        internal Shape(ulong id) : base(id) { }

        /// <summary>Gets the shape's type and dimensions.</summary>
        public ShapeInfo Describe() => Checked(tc_shape_describe(this, out var info), info);

        /// <summary>Makes a sphere centred on the origin.</summary>
        public static Shape Sphere(double radius) => new(Checked(tc_shape_sphere(radius, out var id), id));

        /// <summary>Makes the infinite plane y = 0, facing +Y. The half-space below it is its inside.</summary>
        public static Shape Plane() => new(Checked(tc_shape_plane(out var id), id));

        /// <summary>Makes a rectangle in the XY plane, centred on the origin and facing +Z.</summary>
        public static Shape Rectangle(double width, double height) => new(Checked(tc_shape_rectangle(width, height, out var id), id));

        /// <summary>Makes a box centred on the origin, with this full length along each axis.</summary>
        public static Shape Box(Vec3 size) => new(Checked(tc_shape_box(size, out var id), id));

        /// <summary>Makes a capsule along Y, centred on the origin. The height is from tip to tip.</summary>
        public static Shape Capsule(double radius, double height) => new(Checked(tc_shape_capsule(radius, height, out var id), id));

        /// <summary>Makes a cylinder along Y, centred on the origin.</summary>
        public static Shape Cylinder(double radius, double height) => new(Checked(tc_shape_cylinder(radius, height, out var id), id));

        /// <summary>Makes the convex hull of some points.</summary>
        public static Shape Hull(Points points) => new(Checked(tc_shape_hull(points.Start, points.Count, points.Scalar, out var id), id));

        /// <summary>
        /// Makes a height field centred on the origin, with Y up and this size along X and Z. A row of heights runs from -X to
        /// +X, and the first row is at -Z.
        /// </summary>
        public static Shape HeightField(ReadOnlySpan<float> heights, int columns, Vec2 size)
        {
            ref var start = ref First(MemoryMarshal.AsBytes(heights));
            return new(Checked(tc_shape_height_field(start, heights.Length, tc_scalar.Float, Math.Max(columns, 0), size, out var id), id));
        }

        /// <summary>Makes a triangle mesh. The arrays are copied.</summary>
        /// <param name="vertices">The vertex positions, which are kept exactly.</param>
        /// <param name="indices">Three for each triangle. Its front is the side to which (b - a) × (c - a) points.</param>
        /// <param name="normals">None, or three numbers for each vertex, for <see cref="TcScene.SurfaceAt"/>.</param>
        /// <param name="uvs">None, or two for each vertex.</param>
        /// <param name="weld">The welding distance: cracks up to this wide are closed.</param>
        /// <param name="quality">The trade-off between the build time of the BVH and the speed of queries.</param>
        public static unsafe Shape Mesh(
            Points vertices,
            ReadOnlySpan<int> indices,
            ReadOnlySpan<float> normals = default,
            ReadOnlySpan<float> uvs = default,
            double weld = 0,
            Quality quality = Quality.Default)
        {
            if (indices.Length % 3 != 0)
            {
                throw new ArgumentException($"each triangle takes three indices, and there are {indices.Length}", nameof(indices));
            }
            CheckLength(normals.Length, normals.IsEmpty ? 0 : 3 * vertices.Count, nameof(normals));
            CheckLength(uvs.Length, uvs.IsEmpty ? 0 : 2 * vertices.Count, nameof(uvs));
            var mesh = tc_mesh.Default;
            (mesh.Scalar, mesh.VertexCount, mesh.TriangleCount) = (vertices.Scalar, vertices.Count, indices.Length / 3);
            (mesh.Weld, mesh.Quality) = (weld, quality);
            fixed (void* v = &vertices.Start, i = &First(indices), n = &First(normals), uv = &First(uvs))
            {
                mesh.Vertices = v;
                mesh.Indices = (int*)i;
                mesh.Normals = normals.IsEmpty ? null : (float*)n;
                mesh.Uvs = uvs.IsEmpty ? null : (float*)uv;
                return new(Checked(tc_shape_mesh(mesh, out var id), id));
            }
        }

        /// <summary>Makes a rectangle of UI, centred in the XY plane and facing +Z. In a left-handed world, scale Z by -1.</summary>
        /// <param name="size">The width and height in local units.</param>
        /// <param name="pixels">The width and height in pixels.</param>
        /// <param name="widgets">The widgets, which are numbered from 0.</param>
        /// <param name="radius">The radius to which it curves around the viewer, or away if negative. 0 is flat.</param>
        /// <param name="oneSided">Whether pointers pass through it from behind.</param>
        public static unsafe Shape Panel(Vec2 size, Vec2 pixels, ReadOnlySpan<Widget> widgets = default, double radius = 0, bool oneSided = false)
        {
            using var pinned = new PinnedMemory();
            var list = Array.ConvertAll(
                widgets.ToArray(), it => new tc_widget { Name = pinned.Text(it.Name), Corner = it.Corner, Size = it.Size, Priority = it.Priority });
            var panel = tc_panel.Default;
            (panel.Size, panel.Pixels, panel.Radius, panel.OneSided, panel.WidgetCount) = (size, pixels, radius, oneSided, list.Length);
            fixed (tc_widget* start = list)
            {
                panel.Widgets = start;
                return new(Checked(tc_shape_panel(panel, out var id), id));
            }
        }

        /// <summary>Copies the vertices of a mesh, a hull or a height field.</summary>
        public Vec3[] Vertices() => ReadList((ref Vec3 items, long capacity, out long count) => tc_shape_vertices(this, ref items, capacity, out count));

        /// <summary>Copies the vertex indices of a mesh, a hull or a height field, three for each triangle.</summary>
        public int[] Indices() => ReadList((ref int items, long capacity, out long count) => tc_shape_indices(this, ref items, capacity, out count));

        /// <summary>Counts the defects of a mesh, such as open edges through which rays can leak.</summary>
        public MeshCheck CheckMesh() => Checked(tc_shape_check(this, out var check), check);

        /// <summary>Finds the distance to another transformed shape, and their closest points.</summary>
        public Separation SeparationFrom(in TcTransform transform, Shape other, in TcTransform otherTransform) =>
            Checked(tc_shape_separation(this, transform, other, otherTransform, out var gap), gap);

        /// <summary>
        /// Lists the intervals of time, each from X to Y, in which this shape breaks a light barrier between two points as it
        /// moves. Returns the number of intervals.
        /// </summary>
        public int Passage(in TcTransform transform, Vec3 velocity, Vec3 emitter, Vec3 receiver, double radius, Span<Vec2> spans) =>
            (int)Checked(tc_shape_passage(this, transform, velocity, emitter, receiver, radius, ref First(spans), spans.Length, out var count), count);

        /// <summary>The name of a panel's widget.</summary>
        public string WidgetName(int widget) =>
            ReadText((ref byte text, long capacity, out long length) => tc_panel_widget_name(this, widget, ref text, capacity, out length));

        /// <summary>Finds where a pixel is in a panel's local space.</summary>
        public Vec3 LocalPoint(Vec2 pixel) => Checked(tc_panel_local_point(this, pixel, out var point), point);

        /// <summary>The transform that lays a flat panel over a screen, pixel for pixel, with its top left at a corner.</summary>
        public TcTransform Overlay(in TcCamera camera, Vec2 corner, double depth) =>
            Checked(tc_panel_overlay(this, camera, corner, depth, out var transform), transform);

        private protected override Status Destroy(ulong id) => tc_shape_destroy(id);
    }

    /// <summary>A named rectangle on a panel, in pixels from the panel's top left.</summary>
    public readonly struct Widget
    {
        /// <summary>Where widgets overlap the higher priority wins, and then the later one.</summary>
        public Widget(string name, Vec2 corner, Vec2 size, int priority = 0) => (Name, Corner, Size, Priority) = (name, corner, size, priority);

        /// <summary>The name that explanations use.</summary>
        public string Name { get; }

        /// <summary>Its top left.</summary>
        public Vec2 Corner { get; }

        /// <summary>Its width and height.</summary>
        public Vec2 Size { get; }

        /// <summary>The higher wins where widgets overlap.</summary>
        public int Priority { get; }
    }
}
