#nullable enable

using System;
using Truecast.Engine;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Truecast
{
    /// <summary>Unity's casts, on the colliders that are mirrored, and why they miss. It is for the main thread.</summary>
    public static partial class TcPhysics
    {
        /// <summary>Each cast first reads every mirrored collider that is not static. Turn it off around many casts.</summary>
        public static bool autoSyncTransforms { get; set; } = true;

        /// <summary>
        /// The mirror, for the library's other queries. Channel 0 leaves out triggers and UI, and 1 only UI. It is shared, so
        /// do not dispose of it or change its mirrored objects.
        /// </summary>
        public static TcScene scene => Host.Synced().Scene;

        /// <summary>Reads every mirrored collider now, static ones too.</summary>
        public static void SyncTransforms() => Host.SyncAll();

        /// <summary>Makes the very next cast see an edited Mesh or TerrainData, even if Unity has not rebuilt its colliders.</summary>
        public static void Reload(UnityEngine.Object asset)
        {
            if (asset is not Mesh mesh)
            {
                Host.Existing?.ReloadTerrain(asset, includingGround: true);
            }
            else if (Host.Existing != null)
            {
                Host.Meshes.Reload(mesh);
            }
        }

        /// <summary>The Collider or the Graphic that an object of the scene stands for, or null.</summary>
        public static Component? ComponentOf(ObjectId id) => (Component?)Host.Existing?.At(id)?.Key;

        /// <summary>Mirrors the Colliders and the world's UI on an object and its children, until they are destroyed.</summary>
        public static void Mirror(GameObject root)
        {
            foreach (var part in root.GetComponentsInChildren<Component>(true))
            {
                Host.Add(part, null);
            }
        }

        /// <summary>Mirrors all that is in the loaded scenes now, including DontDestroyOnLoad objects.</summary>
        public static void MirrorAll()
        {
            for (var n = 0; n < SceneManager.sceneCount; n++)
            {
                // A scene does not count as loaded until its Awakes have run. Unity refuses to list it only outside play.
                if (SceneManager.GetSceneAt(n) is var open && (open.isLoaded || Application.isPlaying))
                {
                    Array.ForEach(open.GetRootGameObjects(), Mirror);
                }
            }
            if (Application.isPlaying)
            {
                // SceneManager does not list the DontDestroyOnLoad scene, so it is reached through an object that is put in it.
                var marker = new GameObject(nameof(MirrorAll));
                UnityEngine.Object.DontDestroyOnLoad(marker);
                Array.ForEach(marker.scene.GetRootGameObjects(), Mirror);
                UnityEngine.Object.Destroy(marker);
            }
        }

        internal static Cast Describe(
            Vector3 start, Vector3 otherEnd, float radius, Vector3 direction, float max, int layers, QueryTriggerInteraction triggers) => new()
            {
                Start = start.ToTruecast(),
                OtherEnd = otherEnd.ToTruecast(),
                Radius = radius,
                Direction = direction.ToTruecast(),
                Max = max,
                Layers = layers,
                HitsTriggers = triggers == QueryTriggerInteraction.UseGlobal ? Physics.queriesHitTriggers : triggers == QueryTriggerInteraction.Collide,
                HitsBackFaces = Physics.queriesHitBackfaces,
            };

        private static bool First(in Cast cast, out TcRaycastHit hitInfo)
        {
            Host.Synced();
            var isHit = Host.Caster.First(cast, out var hit, out _);
            hitInfo = new(hit);
            return isHit;
        }

        private static TcRaycastHit[] All(in Cast cast)
        {
            Host.Synced();
            return Host.Caster.All(cast).ConvertAll(hit => new TcRaycastHit(hit)).ToArray();
        }

        private static int Fill(in Cast cast, TcRaycastHit[] results)
        {
            Host.Synced();
            var hits = Host.Caster.All(cast);
            var count = Math.Min(hits.Count, results.Length);
            for (var n = 0; n < count; n++)
            {
                results[n] = new(hits[n]);
            }
            return count;
        }
    }
}
