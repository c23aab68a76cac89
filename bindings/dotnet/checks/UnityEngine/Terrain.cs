using System;
using System.Linq;
using N = System.Numerics;

namespace UnityEngine
{
    [Flags]
    public enum TerrainChangedFlags
    {
        Heightmap = 1, TreeInstances = 2, DelayedHeightmapUpdate = 4, FlushEverythingImmediately = 8, HeightmapResolution = 32, Holes = 64, DelayedHolesUpdate = 128,
    }

    public sealed class TreePrototype { public GameObject prefab { get; set; } }

    public struct TreeInstance
    {
        public Vector3 position;
        public float widthScale, heightScale, rotation;
        public int prototypeIndex;
    }

    public class TerrainCollider : Collider
    {
        public TerrainData terrainData { get; set; }

        // Handles boxes and upright capsules on the prefab's root, each tested as its bounding box.
        internal bool HasTreeAt(Vector3 point) => StandIn.HasTreeColliders && terrainData.treeInstances.Any(tree =>
        {
            var offset = point.It - transform.position.It - tree.position.It * terrainData.size.It;
            var unrotate = N.Quaternion.CreateFromAxisAngle(N.Vector3.UnitY, StandIn.RotatesTreeColliders ? -tree.rotation : 0);
            var local = N.Vector3.Transform(offset, unrotate) / new N.Vector3(tree.widthScale, tree.heightScale, tree.widthScale);
            bool IsWithin(Vector3 center, N.Vector3 size) => N.Vector3.Max(N.Vector3.Abs(local - center.It) * 2, size) == size;
            return terrainData.treePrototypes[tree.prototypeIndex].prefab.Parts.Any(part => part switch
            {
                BoxCollider box => IsWithin(box.center, box.size.It),
                CapsuleCollider capsule => IsWithin(capsule.center, new(2 * capsule.radius, capsule.height, 2 * capsule.radius)),
                _ => false,
            });
        });
    }

    /// <summary>Its setters replace a whole array, whatever the base. Each notifies the terrains that use it, as Unity does.</summary>
    public sealed class TerrainData : Object
    {
        private float[,] heights;
        private bool[,] ground;
        private TreeInstance[] trees = { };
        public Vector3 size { get; set; }
        public int heightmapResolution => heights.GetLength(0);
        public TreePrototype[] treePrototypes { get; set; } = { };
        public TreeInstance[] treeInstances { get => trees; set => Set(ref trees, value, TerrainChangedFlags.TreeInstances); }
        public float[,] GetHeights(int xBase, int yBase, int width, int height) => heights;
        public void SetHeights(int xBase, int yBase, float[,] heights) => Set(ref this.heights, heights, TerrainChangedFlags.Heightmap);
        public void SetHoles(int xBase, int yBase, bool[,] holes) => Set(ref ground, holes, TerrainChangedFlags.Holes);

        // True is ground and false is a hole.
        public bool[,] GetHoles(int xBase, int yBase, int width, int height)
        {
            var holes = width < heightmapResolution ? new bool[height, width] : throw new ArgumentException("out-of-bounds terrain holes");
            for (var n = 0; n < holes.Length; n++)
            {
                holes[n / width, n % width] = ground?[n / width, n % width] ?? true;
            }
            return holes;
        }

        private void Set<T>(ref T field, T value, TerrainChangedFlags flags)
        {
            field = value;
            StandIn.NotifyTerrains(this, flags);
        }
    }
}
