using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    /// <summary>What tests use in place of the editor: it plays frames, and sends scripts their messages.</summary>
    public static class StandIn
    {
        internal static readonly List<GameObject> Objects = new();
        internal static readonly List<Object> DestroyedAfterFrame = new();

        public static List<string> Log { get; } = new();
        public static int LinesDrawn { get; set; }
        public static int VerticesRead { get; set; }
        public static int PhysicsSyncs { get; set; }

        // The setting Enable Tree Colliders, and whether the engine rotates a tree's colliders. Scripts can read neither.
        public static bool HasTreeColliders { get; set; }
        public static bool RotatesTreeColliders { get; set; }
        public static bool IsPlaying { get; set; }
        public static bool IsLoaded { get; set; }
        public static bool HasDrawn { get; set; }
        public static Collider PhysicsHits { get; set; }
        public static Camera MainCamera { get; set; }

        private static IEnumerable<MonoBehaviour> Scripts => Objects.SelectMany(it => it.Parts).OfType<MonoBehaviour>()
            .OrderBy(it => it.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0);

        /// <summary>An empty scene, with the settings of a new project.</summary>
        public static void Reset()
        {
            Objects.Clear();
            DestroyedAfterFrame.Clear();
            Log.Clear();
            (HasTreeColliders, RotatesTreeColliders) = (true, false);
            (IsPlaying, IsLoaded, HasDrawn, PhysicsHits, MainCamera) = (true, true, true, null, null);
            (Physics.gravity, Physics.queriesHitTriggers, Physics.queriesHitBackfaces) = (new(0, -9.81f, 0), true, false);
        }

        public static void Play(int frames, float seconds = 0.02f)
        {
            for (var n = 0; n < frames; n++)
            {
                Advance(seconds);
                foreach (var message in new[] { "Update", "LateUpdate" })
                {
                    foreach (var script in Scripts.Where(it => it.IsRunning))
                    {
                        Message(script, message)?.Invoke();
                    }
                }
            }
        }

        public static void Advance(float seconds)
        {
            DestroyedAfterFrame.ForEach(it => Destroy(it));
            DestroyedAfterFrame.Clear();
            (Time.frameCount, Time.deltaTime) = (Time.frameCount + 1, seconds);
        }

        public static GameObject MakePrefab(Component root)
        {
            root.gameObject.Home = SceneManagement.Home.Prefab;
            return root.gameObject;
        }

        public static Action Message(MonoBehaviour script, string name)
        {
            for (var type = script.GetType(); type != null; type = type.BaseType)
            {
                if (type.GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic) is { } method)
                {
                    return (Action)method.CreateDelegate(typeof(Action), script);
                }
            }
            return null;
        }

        internal static void NotifyTerrains(TerrainData data, TerrainChangedFlags flags)
        {
            foreach (var script in Scripts.Where(it => it.gameObject.activeInHierarchy && it.GetComponent<TerrainCollider>()?.terrainData == data))
            {
                script.GetType().GetMethod("OnTerrainChanged", BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(script, new object[] { flags });
            }
        }

        internal static void Notify()
        {
            foreach (var script in Scripts)
            {
                SetRunning(script, IsPlaying && script.enabled && script.gameObject.activeInHierarchy);
            }
        }

        internal static void Destroy(Object target)
        {
            var parts = target is GameObject root ? root.GetComponentsInChildren<Component>(true) : new[] { (Component)target };
            foreach (var script in parts.OfType<MonoBehaviour>())
            {
                SetRunning(script, false);
                Message(script, "OnDestroy")?.Invoke();
            }
            foreach (var part in parts)
            {
                part.IsDestroyed = part.Owner.Parts.Remove(part);
                part.Owner.IsDestroyed |= part is Transform && Objects.Remove(part.Owner);
            }
        }

        private static void SetRunning(MonoBehaviour script, bool runs)
        {
            if (script.IsRunning != runs)
            {
                script.IsRunning = runs;
                Message(script, runs ? "OnEnable" : "OnDisable")?.Invoke();
            }
        }
    }
}
