#nullable enable

using System;
using System.Collections.Generic;

namespace Truecast.Engine
{
    /// <summary>
    /// A Truecast scene that is kept in step with an engine's colliders and UI. Each source is identified by a key, which is its
    /// component.
    /// </summary>
    internal sealed class Mirror : IDisposable
    {
        private readonly Dictionary<object, MirroredObject> byKey = new();
        private readonly Dictionary<ObjectId, MirroredObject> byId = new();
        private readonly List<MirroredObject> queue = new();
        private long frame = long.MinValue;
        private ObjectId placeholder;

        internal Mirror() => IsVisible = (in Candidate it) => At(it.Object) is not { IsUi: true } entry || entry.Source.IsVisibleAt(it.Point);

        internal TcScene Scene { get; } = new();

        internal ShapeCache Shapes { get; } = new();

        /// <summary>A predicate that rejects hits on the parts of UI that a mask hides.</summary>
        internal HitPredicate IsVisible { get; }

        /// <summary>A disabled object for followers to pass to Billboard.Place, which needs an object to move.</summary>
        internal ObjectId Placeholder
        {
            get
            {
                if (placeholder.IsNone)
                {
                    using var shape = Shape.Sphere(1);
                    placeholder = Scene.Add(new("", shape) { Enabled = false });
                }
                return placeholder;
            }
        }

        internal bool IsPlaceholder(ObjectId id) => id == placeholder;

        internal MirroredObject? Find(object? key) => key != null && byKey.TryGetValue(key, out var entry) ? entry : null;

        internal MirroredObject? At(ObjectId id) => byId.TryGetValue(id, out var entry) ? entry : null;

        /// <summary>
        /// Adds a source. It is not read until the next sync, so the order in which an engine starts its objects does not matter.
        /// </summary>
        internal void Add(object key, ISource source)
        {
            if (!byKey.TryGetValue(key, out var entry))
            {
                entry = new(Scene, Shapes, key, source);
                byKey[key] = byId[entry.Id] = entry;
            }
            entry.Source = source;
            MarkDirty(entry);
        }

        internal void Remove(MirroredObject entry)
        {
            RemoveTrees(entry);
            byKey.Remove(entry.Key);
            byId.Remove(entry.Id);
            entry.Remove();
        }

        /// <summary>Makes the next sync read an object, even if it is static.</summary>
        internal void MarkDirty(MirroredObject entry)
        {
            if (!entry.IsQueued)
            {
                entry.IsQueued = true;
                queue.Add(entry);
            }
        }

        /// <summary>Makes the next sync read a terrain's trees again, and optionally its heights and holes.</summary>
        internal void ReloadTerrain(object asset, bool includingGround)
        {
            foreach (var entry in byKey.Values)
            {
                if (ReferenceEquals(entry.Last.Asset, asset))
                {
                    if (includingGround)
                    {
                        entry.DropShape();
                    }
                    entry.AreTreesStale = true;
                    MarkDirty(entry);
                }
            }
        }

        /// <summary>Reads every source that is not static, and every one that is marked dirty.</summary>
        internal void Sync()
        {
            // The loop runs backwards, so that an entry can be removed by moving the last one into its place.
            for (var n = queue.Count - 1; n >= 0; n--)
            {
                if (!Read(queue[n]))
                {
                    queue[n].IsQueued = false;
                    queue[n] = queue[queue.Count - 1];
                    queue.RemoveAt(queue.Count - 1);
                }
            }
        }

        internal void SyncAll()
        {
            foreach (var entry in byKey.Values)
            {
                MarkDirty(entry);
            }
            Sync();
        }

        /// <summary>
        /// Syncs, and declares the motions of platforms. Every walker and body calls it, and only the first call of a frame does
        /// the work.
        /// </summary>
        internal void BeginFrame(long number, double seconds)
        {
            if (number != frame)
            {
                frame = number;
                Sync();
                foreach (var entry in queue)
                {
                    entry.UpdateMotion(number, seconds);
                }
            }
        }

        public void Dispose()
        {
            foreach (var entry in byKey.Values)
            {
                entry.DropShape();
            }
            Scene.Dispose();
        }

        /// <summary>Reads one source, and returns whether it stays in the queue for the next sync.</summary>
        private bool Read(MirroredObject entry)
        {
            if (entry.IsRemoved)
            {
                return false;
            }
            if (!entry.Source.Read(out var now))
            {
                Remove(entry);
                return false;
            }
            if (now.Geometry.ColliderShape == ColliderShape.Terrain || entry.Trees != null)
            {
                SyncTrees(entry, now);
            }
            entry.Apply(now);
            if (now.IsStatic)
            {
                entry.UpdateMotion(frame, 0);
            }
            return !now.IsStatic;
        }

        /// <summary>
        /// Keeps a terrain's trees in step with it. Trees are never in the queue, and are visited only when their terrain has
        /// changed, so their number does not add to the cost of a sync. They share the terrain's key, because Unity reports a
        /// hit on a tree as a hit on the TerrainCollider.
        /// </summary>
        private void SyncTrees(MirroredObject terrain, in Snapshot now)
        {
            ref readonly var last = ref terrain.Last;
            var mustRead = terrain.AreTreesStale || !ReferenceEquals(now.Asset, last.Asset) || now.Enabled != last.Enabled
                || !now.Geometry.Size.Equals(last.Geometry.Size);
            if (mustRead)
            {
                RemoveTrees(terrain);
                terrain.AreTreesStale = false;
                foreach (var local in now.Enabled ? terrain.Source.ReadTrees() : Array.Empty<Geometry>())
                {
                    var tree = new MirroredObject(Scene, Shapes, terrain.Key, terrain.Source);
                    (terrain.Trees ??= new()).Add((byId[tree.Id] = tree, local));
                }
            }
            if (terrain.Trees != null && (mustRead || now.Layer != last.Layer || now.IsTrigger != last.IsTrigger
                || !now.Geometry.Matrix.Translation.Equals(last.Geometry.Matrix.Translation)
                || !Bits.Same(now.Material.GetValueOrDefault(), last.Material.GetValueOrDefault())))
            {
                foreach (var (tree, local) in terrain.Trees)
                {
                    var snapshot = now;
                    (snapshot.Geometry, snapshot.Asset) = (local, null);
                    snapshot.Geometry.Matrix.Translation += now.Geometry.Matrix.Translation;
                    tree.Apply(snapshot);
                }
            }
        }

        private void RemoveTrees(MirroredObject terrain)
        {
            terrain.Trees?.ForEach(tree =>
            {
                byId.Remove(tree.Object.Id);
                tree.Object.Remove();
            });
            terrain.Trees = null;
        }
    }

    /// <summary>A reusable list of ids that a filter can take without a copy.</summary>
    internal sealed class IdList
    {
        private ObjectId[] ids = new ObjectId[8];
        private int count;

        internal ReadOnlyMemory<ObjectId> Ids => ids.AsMemory(0, count);

        internal void Clear() => count = 0;

        internal void Add(ObjectId id)
        {
            if (count == ids.Length)
            {
                Array.Resize(ref ids, 2 * count);
            }
            ids[count++] = id;
        }
    }
}
