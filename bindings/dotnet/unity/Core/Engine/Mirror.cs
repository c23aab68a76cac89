#nullable enable

using System;
using System.Collections.Generic;

namespace Truecast.Engine
{
    /// <summary>A scene that follows an engine's colliders and UI. Each is known by a key: its component.</summary>
    internal sealed class Mirror : IDisposable
    {
        private readonly Dictionary<object, Entry> byKey = new();
        private readonly Dictionary<ObjectId, Entry> byId = new();
        private readonly List<Entry> queue = new();
        private long frame = long.MinValue;
        private ObjectId standIn;

        internal Mirror() => IsShown = (in Candidate it) => At(it.Object) is not { IsUi: true } entry || entry.Source.Shows(it.Point);

        internal TcScene Scene { get; } = new();

        internal ShapeCache Shapes { get; } = new();

        /// <summary>Passes through the parts of UI that a mask hides.</summary>
        internal HitPredicate IsShown { get; }

        /// <summary>A billboard moves an object as it is placed. Followers give it this one, which nothing hits.</summary>
        internal ObjectId StandIn
        {
            get
            {
                if (standIn.IsNone)
                {
                    using var shape = Shape.Sphere(1);
                    standIn = Scene.Add(new("", shape) { Enabled = false });
                }
                return standIn;
            }
        }

        internal bool IsStandIn(ObjectId id) => id == standIn;

        internal Entry? Find(object? key) => key != null && byKey.TryGetValue(key, out var entry) ? entry : null;

        internal Entry? At(ObjectId id) => byId.TryGetValue(id, out var entry) ? entry : null;

        /// <summary>Nothing is read until the next sync, so the order in which an engine starts its objects cannot matter.</summary>
        internal void Add(object key, ISource source)
        {
            if (!byKey.TryGetValue(key, out var entry))
            {
                entry = new(Scene, Shapes, key, source);
                byKey[key] = byId[entry.Id] = entry;
            }
            entry.Source = source;
            Touch(entry);
        }

        internal void Remove(Entry entry)
        {
            RemoveTrees(entry);
            byKey.Remove(entry.Key);
            byId.Remove(entry.Id);
            entry.Remove();
        }

        /// <summary>Has the next sync read it, even if it is static.</summary>
        internal void Touch(Entry entry)
        {
            if (!entry.IsQueued)
            {
                entry.IsQueued = true;
                queue.Add(entry);
            }
        }

        /// <summary>Has the next sync read a terrain's trees again, and optionally its heights and holes.</summary>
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
                    Touch(entry);
                }
            }
        }

        /// <summary>Reads all that is not static, and all that has been touched.</summary>
        internal void Sync()
        {
            // From the end, so that an entry can give its place to the last.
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
                Touch(entry);
            }
            Sync();
        }

        /// <summary>Syncs, and states the platforms' motions. Each mover calls it, and the first of a frame does the work.</summary>
        internal void BeginFrame(long number, double seconds)
        {
            if (number != frame)
            {
                frame = number;
                Sync();
                foreach (var entry in queue)
                {
                    entry.StateMotion(number, seconds);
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

        /// <summary>Returns whether to read it next time too.</summary>
        private bool Read(Entry entry)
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
            if (now.Geometry.Form == Form.Terrain || entry.Trees != null)
            {
                SyncTrees(entry, now);
            }
            entry.Apply(now);
            if (now.IsStatic)
            {
                entry.StateMotion(frame, 0);
            }
            return !now.IsStatic;
        }

        /// <summary>
        /// Keeps a terrain's trees in step with it. Trees are never in the queue, and are visited only when their terrain has
        /// changed, so their number does not add to the cost of a sync. They share the terrain's key, because Unity reports a
        /// hit on a tree as a hit on the TerrainCollider.
        /// </summary>
        private void SyncTrees(Entry terrain, in Snapshot now)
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
                    var tree = new Entry(Scene, Shapes, terrain.Key, terrain.Source);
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

        private void RemoveTrees(Entry terrain)
        {
            terrain.Trees?.ForEach(tree =>
            {
                byId.Remove(tree.Entry.Id);
                tree.Entry.Remove();
            });
            terrain.Trees = null;
        }
    }

    /// <summary>A list that a filter can take without a copy.</summary>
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
