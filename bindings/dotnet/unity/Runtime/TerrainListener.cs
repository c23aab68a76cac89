#nullable enable

#if TRUECAST_TERRAIN
using UnityEngine;

namespace Truecast
{
    /// <summary>
    /// A hidden component that passes edits of a terrain's heights, holes and trees on to the mirror. Unity reports all
    /// three only through the message OnTerrainChanged, which it sends to the terrain's own object.
    /// </summary>
    [AddComponentMenu("")]
    internal sealed class TerrainListener : MonoBehaviour
    {
        private const TerrainChangedFlags GroundFlags = TerrainChangedFlags.Heightmap | TerrainChangedFlags.DelayedHeightmapUpdate
            | TerrainChangedFlags.HeightmapResolution | TerrainChangedFlags.Holes | TerrainChangedFlags.DelayedHolesUpdate;

        private const TerrainChangedFlags TreeFlags = TerrainChangedFlags.TreeInstances | TerrainChangedFlags.FlushEverythingImmediately;

        private bool wasDisabled;

        /// <summary>Adds a listener only in play mode, so that none is ever saved with a scene.</summary>
        internal static void Attach(TerrainCollider terrain)
        {
            if (Application.isPlaying && !terrain.TryGetComponent(out TerrainListener _))
            {
                terrain.gameObject.AddComponent<TerrainListener>().hideFlags = HideFlags.HideInInspector;
            }
        }

        // An inactive object gets no messages, so its terrain may have been edited unnoticed.
        private void OnEnable() => OnTerrainChanged(wasDisabled ? GroundFlags : 0);

        private void OnDisable() => wasDisabled = true;

        private void OnTerrainChanged(TerrainChangedFlags flags)
        {
            if ((flags & (GroundFlags | TreeFlags)) != 0 && TryGetComponent(out TerrainCollider terrain) && terrain.terrainData != null)
            {
                MirrorHost.Existing?.ReloadTerrain(terrain.terrainData, includingGround: (flags & GroundFlags) != 0);
            }
        }
    }
}
#endif
