#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using static Truecast.Native;

namespace Truecast
{
    /// <summary>
    /// Objects to query. A change is seen by the next query. Any number of threads may query it at once; a change
    /// meanwhile throws <see cref="InvalidOperationException"/>, as does a query during a change.
    /// </summary>
    public sealed unsafe partial class TcScene : TcHandle
    {
        /// <summary>An empty scene.</summary>
        public TcScene(TcIndex index = TcIndex.Tree) : base(Checked(tc_scene_create(index, out var id), id)) { }

        internal TcScene(ulong id) : base(id) { }

        /// <summary>Loads an OBJ, STL, PLY, glTF, GLB or TOML scene file.</summary>
        public static TcScene Load(string path, LoadOptions? options = null)
        {
            using var arena = new Arena();
            return new(Checked(tc_scene_load(Utf8(path), (options ?? new()).ToNative(arena), out var id), id));
        }

        /// <summary>What was skipped or looked wrong when it was loaded.</summary>
        public string[] Warnings() => ReadLines((ref byte text, long room, out long length) => tc_scene_warnings(this, ref text, room, out length));

        /// <summary>Writes a TOML scene file, which the command line reads.</summary>
        public void Save(string path) => Check(tc_scene_save(this, Utf8(path)));

        /// <summary>A copy with the same ids, which shares the meshes. Other threads can query it while this one changes.</summary>
        public TcScene Clone() => new(Checked(tc_scene_clone(this, out var id), id));

        /// <summary>Measures it, looking at every triangle.</summary>
        public Summary Summarize() => Checked(tc_scene_summary(this, out var summary), summary);

        /// <summary>Adds an object.</summary>
        public ObjectId Add(TcObject item)
        {
            using var arena = new Arena();
            Check(tc_scene_add(this, (item ?? throw new ArgumentNullException(nameof(item))).ToNative(arena), out var id));
            GC.KeepAlive(item);
            return id;
        }

        /// <summary>Adds objects, or on an error none. Their meshes share one tree, so they are as fast as one mesh.</summary>
        public ObjectId[] AddAll(IEnumerable<TcObject> items)
        {
            using var arena = new Arena();
            var kept = items.ToArray();
            var objects = Array.ConvertAll(kept, item => (item ?? throw new ArgumentNullException(nameof(items))).ToNative(arena));
            var ids = new ObjectId[objects.Length];
            Check(tc_scene_add_all(this, First(objects.AsSpan()), objects.Length, ref First(ids.AsSpan())));
            GC.KeepAlive(kept);
            return ids;
        }

        /// <summary>Removes an object.</summary>
        public void Remove(ObjectId id) => Check(tc_scene_remove(this, id));

        /// <summary>The first object added that has this name, or none. It looks at every object.</summary>
        public ObjectId Find(string name) => Checked(tc_scene_find(this, Utf8(name), out var id), id);

        /// <summary>The objects, in the order added.</summary>
        public ObjectId[] Objects() => ReadList((ref ObjectId ids, long room, out long count) => tc_scene_objects(this, ref ids, room, out count));

        /// <summary>What an object is now.</summary>
        public ObjectInfo Describe(ObjectId id) => Checked(tc_object_describe(this, id, out var info), info);

        /// <summary>An object's name.</summary>
        public string NameOf(ObjectId id) => ReadText((ref byte text, long room, out long length) => tc_object_name(this, id, ref text, room, out length));

        /// <summary>A new handle to an object's shape.</summary>
        public Shape ShapeOf(ObjectId id) => new(Checked(tc_object_shape(this, id, false, out var shape), shape));

        /// <summary>A new handle to an object's simple shape, if it has one.</summary>
        public Shape? SimpleShapeOf(ObjectId id) => Checked(tc_object_shape(this, id, true, out var shape), shape) == 0 ? null : new(shape);

        /// <summary>An object's material, or the default one if it has none.</summary>
        public TcMaterial MaterialOf(ObjectId id) => Checked(tc_object_material(this, id, out var material, sizeof(TcMaterial)), material);

        /// <summary>Puts an object somewhere else, at once. Explanations remember where it was.</summary>
        public void SetTransform(ObjectId id, in TcTransform transform) => Check(tc_object_set_transform(this, id, transform));

        /// <summary>Moves many objects, in order. It stops at the first error.</summary>
        public void SetTransforms(ReadOnlySpan<ObjectId> ids, ReadOnlySpan<TcTransform> transforms)
        {
            CheckLength(transforms.Length, ids.Length, nameof(transforms));
            Check(tc_object_set_transforms(this, First(ids), First(transforms), ids.Length));
        }

        /// <summary>States where an object is drawn, so that explanations can report a collider that lags behind.</summary>
        public void SetDrawnTransform(ObjectId id, TcTransform? transform)
        {
            var value = transform.GetValueOrDefault();
            Check(tc_object_set_drawn_transform(this, id, transform.HasValue ? &value : null));
        }

        /// <summary>Gives an object another shape.</summary>
        public void SetShape(ObjectId id, Shape shape) => Check(tc_object_set_shape(this, id, shape));

        /// <summary>Gives an object another simple shape, or none.</summary>
        public void SetSimpleShape(ObjectId id, Shape? shape) => Check(tc_object_set_simple_shape(this, id, shape ?? Shape.None));

        /// <summary>Moves all the vertices of an object's mesh, and refits its tree.</summary>
        public void SetVertices(ObjectId id, Points vertices) => Check(tc_object_set_vertices(this, id, vertices.Start, vertices.Count, vertices.Scalar));

        /// <summary>Shows an object to queries, or hides it.</summary>
        public void SetEnabled(ObjectId id, bool enabled) => Check(tc_object_set_enabled(this, id, enabled));

        /// <summary>Sets the layers that an object is on, a bit for each.</summary>
        public void SetLayers(ObjectId id, uint layers) => Check(tc_object_set_layers(this, id, layers));

        /// <summary>Sets an object's priority.</summary>
        public void SetPriority(ObjectId id, int priority) => Check(tc_object_set_priority(this, id, priority));

        /// <summary>Gives an object another material, or none.</summary>
        public void SetMaterial(ObjectId id, TcMaterial? material)
        {
            var value = material.GetValueOrDefault();
            Check(tc_object_set_material(this, id, material.HasValue ? &value : null));
        }

        /// <summary>Sets what an object does to queries on one channel, from 0 to 31.</summary>
        public void SetResponse(ObjectId id, int channel, Response response) => Check(tc_object_set_response(this, id, channel, response));

        /// <summary>Moves a platform, which carries or pushes each mover once and is then still. Call it in each frame that it moves.</summary>
        public void MoveTo(ObjectId id, in TcTransform to, double duration) => Check(tc_object_move_to(this, id, to, duration));

        /// <summary>States how an object is moving, until that is replaced. It does not move the object.</summary>
        public void SetMotion(ObjectId id, in TcTransform from, in TcTransform to, double duration)
        {
            var (start, end) = (from, to);
            Check(tc_object_set_motion(this, id, &start, &end, duration));
        }

        /// <summary>States the motion that starts where an object is, with these velocities.</summary>
        public void SetVelocity(ObjectId id, Vec3 velocity, Vec3 angularVelocity, double duration) =>
            Check(tc_object_set_velocity(this, id, velocity, angularVelocity, duration));

        /// <summary>States that an object is still.</summary>
        public void ClearMotion(ObjectId id) => Check(tc_object_set_motion(this, id, null, null, 0));

        private protected override Status Destroy(ulong id) => tc_scene_destroy(id);
    }
}
