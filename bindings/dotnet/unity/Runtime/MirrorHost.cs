#nullable enable

using System;
using System.Collections.Generic;
using Truecast.Engine;
using UnityEngine;
using UnityEngine.UI;

namespace Truecast
{
    /// <summary>Owns the one mirror that all components share. The mirror is made on first use, so no script has to run first.</summary>
    internal static class MirrorHost
    {
        internal const uint Green = 0x40E070, Yellow = 0xFFD040;

        private static readonly List<Component> Parts = new();
        private static readonly List<MirroredObject> Listed = new();
        private static readonly IdList OwnIds = new();
        private static Mirror? mirror;
        private static Caster? caster;
        private static MeshTracker? meshes;
        private static TcGizmos? gizmos;

        /// <summary>
        /// The TcColliders enabled since the mirror was last used. They are registered late, so that a script can configure one
        /// that it has just added.
        /// </summary>
        internal static HashSet<TcCollider> Pending { get; } = new();

        internal static Mirror Mirror
        {
            get
            {
                mirror ??= Start();
                if (Pending.Count > 0)
                {
                    var enabled = new List<TcCollider>(Pending);
                    Pending.Clear();
                    enabled.ForEach(collider => collider.Register());
                }
                return mirror;
            }
        }

        /// <summary>
        /// The mirror, or null if there is none yet. Code that runs as objects are disabled or destroyed uses this, as it must
        /// not create one.
        /// </summary>
        internal static Mirror? Existing => mirror;

        internal static Caster Caster => caster ??= new(Mirror);

        // A source asks for this during a sync, so it must not register pending colliders as the property Mirror does.
        internal static MeshTracker Meshes => meshes ??= new(mirror ??= Start());

        /// <summary>Compares every mesh and reads every collider, static ones included.</summary>
        internal static void SyncAll()
        {
            Meshes.Check(all: true);
            Mirror.SyncAll();
        }

        internal static Mirror Synced()
        {
            if (TcPhysics.autoSyncTransforms)
            {
                Meshes.Poll();
                Mirror.Sync();
            }
            return Mirror;
        }

        internal static TcScene SceneForMovers()
        {
            Meshes.Poll();
            Mirror.BeginFrame(Time.frameCount, Time.deltaTime);
            return Mirror.Scene;
        }

        /// <summary>
        /// Mirrors a component if it is a Collider or a world-space Graphic. A TcCollider on its own object takes precedence as
        /// its owner.
        /// </summary>
        internal static void Add(Component part, TcCollider? owner)
        {
            if (part is Collider || (part is Graphic graphic && !Source.IsOverlay(graphic)))
            {
                owner = part.TryGetComponent(out TcCollider own) ? own : owner;
                var known = Mirror.Find(part);
                // An existing source is kept if it can be, because it knows which revision of its mesh Unity's collider has.
                if (known?.Source is Source source && owner != null && ReferenceEquals(source.Owner, owner))
                {
                    source.ForgetSurface();
                    Mirror.MarkDirty(known);
                }
                else if (owner != null || known == null)
                {
                    Mirror.Add(part, new Source(part, owner));
                }
            }
#if TRUECAST_TERRAIN
            if (part is TerrainCollider terrain)
            {
                TerrainListener.Attach(terrain);
            }
#endif
        }

        /// <summary>Lists the mirrored parts of an object and its children. The list is valid until the next call.</summary>
        internal static List<MirroredObject> MirroredUnder(Component root)
        {
            Listed.Clear();
            root.GetComponentsInChildren(true, Parts);
            foreach (var part in Parts)
            {
                if (mirror?.Find(part) is { } entry)
                {
                    Listed.Add(entry);
                }
            }
            return Listed;
        }

        internal static ReadOnlyMemory<ObjectId> IdsUnder(Component root)
        {
            OwnIds.Clear();
            foreach (var entry in MirroredUnder(root))
            {
                OwnIds.Add(entry.Id);
                entry.Trees?.ForEach(tree => OwnIds.Add(tree.Object.Id));
            }
            return OwnIds.Ids;
        }

        internal static void Draw(Action<TcGizmos> add)
        {
            _ = Mirror;
            (gizmos ??= new()).Clear();
            add(gizmos);
            foreach (var line in gizmos.Lines())
            {
                Gizmos.color = UnityConversions.ToColor(line.Color);
                Gizmos.DrawLine(line.From.ToUnity(), line.To.ToUnity());
            }
        }

        /// <summary>
        /// Resets the statics as play mode starts, because they outlive it when domain reload is off. When it is on, finalizers
        /// free the handles, and the library's threads do not delay the reload, as they never enter managed code.
        /// </summary>
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        internal static void Reset()
        {
            mirror?.Dispose();
            Pending.Clear();
            (mirror, caster, meshes, TcPhysics.autoSyncTransforms) = (null, null, null, true);
        }

        private static Mirror Start()
        {
            try
            {
                return new();
            }
            catch (DllNotFoundException error)
            {
                throw new DllNotFoundException("The Truecast package has no native library for this platform: run build-native.sh", error);
            }
        }
    }
}
