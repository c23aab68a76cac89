#nullable enable

#if TRUECAST_TERRAIN
using System;
using System.Collections.Generic;
using Truecast.Engine;
using UnityEngine;

namespace Truecast
{
    /// <summary>Reads the ground and the tree colliders of a TerrainCollider.</summary>
    internal static class TerrainReader
    {
        private const float OverlapRadius = 1e-3f;

        private static readonly Collider[] Overlaps = new Collider[64];

        /// <summary>Builds the ground as a mesh over a unit square about the origin, with two triangles for each cell that is not a hole.</summary>
        internal static Shape BuildGround(TerrainData data)
        {
            var (side, cells) = (data.heightmapResolution, data.heightmapResolution - 1);
            // Both arrays are indexed by Z and then X. Despite its name, GetHoles gives true where there is ground.
            var (heights, isGround) = (data.GetHeights(0, 0, side, side), data.GetHoles(0, 0, cells, cells));
            var (vertices, indices, count) = (new float[3 * side * side], new int[6 * cells * cells], 0);
            for (var n = 0; n < side * side; n++)
            {
                var (x, z) = (n % side, n / side);
                (vertices[3 * n], vertices[3 * n + 1], vertices[3 * n + 2]) = ((float)x / cells - 0.5f, heights[z, x], (float)z / cells - 0.5f);
                if (x < cells && z < cells && isGround[z, x])
                {
                    // Unity splits a cell along the diagonal on which X and Z rise together.
                    (indices[count], indices[count + 1], indices[count + 2]) = (n, n + side, n + side + 1);
                    (indices[count + 3], indices[count + 4], indices[count + 5]) = (n, n + side + 1, n + 1);
                    count += 6;
                }
            }
            return Shape.Mesh(vertices, indices.AsSpan(0, count));
        }

        /// <summary>
        /// Lists the colliders of the trees, relative to the terrain's corner. A script cannot read the setting Enable Tree
        /// Colliders, nor whether Unity rotates a collider with its tree, so each collider is looked for in Unity's physics.
        /// </summary>
        internal static List<Geometry> ReadTrees(TerrainCollider terrain)
        {
            var (data, trees) = (terrain.terrainData, new List<Geometry>());
            var (instances, size) = (data.treeInstances, data.size.ToTruecast());
            if (instances.Length == 0)
            {
                return trees;
            }
            // The terrain may have moved since the last physics step.
            Physics.SyncTransforms();
            var prototypes = Array.ConvertAll(data.treePrototypes, it => ReadPrototype(it.prefab));
            foreach (var tree in instances)
            {
                var position = new Vec3(tree.position.x * size.X, tree.position.y * size.Y, tree.position.z * size.Z);
                var (scale, rotation) = (new Vec3(tree.widthScale, tree.heightScale, tree.widthScale), Quat.FromAxisAngle(new(0, 1, 0), tree.rotation));
                foreach (var collider in prototypes[tree.prototypeIndex])
                {
                    var (rotated, unrotated) = (Place(collider, position, rotation, scale), Place(collider, position, Quat.Identity, scale));
                    if (IsInPhysics(rotated, terrain))
                    {
                        trees.Add(rotated);
                    }
                    else if (IsInPhysics(unrotated, terrain))
                    {
                        trees.Add(unrotated);
                    }
                }
            }
            return trees;
        }

        /// <summary>Lists the colliders of a tree's prefab, relative to the position of its root. Unity gives trees no mesh colliders.</summary>
        private static List<Geometry> ReadPrototype(GameObject prefab)
        {
            var colliders = new List<Geometry>();
            foreach (var collider in prefab != null ? prefab.GetComponentsInChildren<Collider>(true) : Array.Empty<Collider>())
            {
                if (collider is (BoxCollider or SphereCollider or CapsuleCollider) && new Source(collider, null).Read(out var snapshot))
                {
                    snapshot.Geometry.Matrix.Translation -= prefab!.transform.position.ToTruecast();
                    colliders.Add(snapshot.Geometry);
                }
            }
            return colliders;
        }

        private static Geometry Place(Geometry collider, Vec3 position, Quat rotation, Vec3 scale)
        {
            var (linear, local) = (TcTransform.FromParts(default, rotation, scale), collider.Matrix);
            collider.Matrix = new(linear.Point(local.X), linear.Point(local.Y), linear.Point(local.Z), linear.Point(local.Translation) + position);
            collider.Rotation = rotation * collider.Rotation;
            return collider;
        }

        /// <summary>
        /// Tests whether Unity's terrain collider fills some points of a tree's collider. The points are in its upper half, so
        /// that they do not touch the ground, and as far apart as its shape allows, so that they show its rotation.
        /// </summary>
        private static bool IsInPhysics(in Geometry tree, TerrainCollider terrain)
        {
            var halfSegment = Math.Max(tree.Height / 2 - tree.Radius, 0);
            var offset = tree.ColliderShape == ColliderShape.Box ? new Vec3(0.45 * tree.Size.X, 0.25 * tree.Size.Y, 0.45 * tree.Size.Z)
                : new Vec3(tree.Axis == 0 ? halfSegment : 0, tree.Radius / 2 + (tree.Axis == 1 ? halfSegment : 0), tree.Axis == 2 ? halfSegment : 0);
            var (physics, corner) = (terrain.gameObject.scene.GetPhysicsScene(), terrain.transform.position.ToTruecast());
            for (var n = 0; n < (offset.X == 0 && offset.Z == 0 ? 1 : 4); n++)
            {
                var point = corner + tree.Matrix.Point(tree.Center + new Vec3(n % 2 == 0 ? offset.X : -offset.X, offset.Y, n < 2 ? offset.Z : -offset.Z));
                var count = physics.OverlapSphere(point.ToUnity(), OverlapRadius, Overlaps, 1 << terrain.gameObject.layer, QueryTriggerInteraction.Collide);
                if (Array.IndexOf(Overlaps, terrain, 0, count) < 0)
                {
                    return false;
                }
            }
            return true;
        }
    }
}
#endif
