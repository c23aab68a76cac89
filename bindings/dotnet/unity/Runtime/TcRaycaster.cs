#nullable enable

using System;
using System.Collections.Generic;
using Truecast.Engine;
using UnityEngine;
using UnityEngine.EventSystems;

namespace Truecast
{
    /// <summary>Gives the EventSystem the mirrored colliders and UI under a screen point, as a PhysicsRaycaster does.</summary>
    [AddComponentMenu("Truecast/Raycaster"), RequireComponent(typeof(Camera))]
    public sealed class TcRaycaster : BaseRaycaster
    {
        /// <summary>The layers that get events, of those that the camera draws.</summary>
        public LayerMask eventMask = -1;

        private Cast last;

        /// <inheritdoc/>
        public override Camera eventCamera => GetComponent<Camera>();

        /// <inheritdoc/>
        public override void Raycast(PointerEventData eventData, List<RaycastResult> resultAppendList)
        {
            var view = eventCamera;
            if (!view.pixelRect.Contains(eventData.position))
            {
                return;
            }
            var ray = view.ScreenPointToRay(eventData.position);
            var reach = (view.farClipPlane - view.nearClipPlane) / Math.Abs(Vector3.Dot(ray.direction, transform.forward));
            last = TcPhysics.Describe(ray.origin, ray.origin, 0, ray.direction, reach, view.cullingMask & eventMask, default);
            last.HitsUi = true;
            MirrorHost.Synced();
            foreach (var hit in MirrorHost.Caster.All(last))
            {
                if (TcPhysics.ComponentOf(hit.Object) is var part && part != null)
                {
                    resultAppendList.Add(new()
                    {
                        gameObject = part.gameObject,
                        module = this,
                        index = resultAppendList.Count,
                        distance = (float)hit.Distance,
                        worldPosition = hit.Point.ToUnity(),
                        worldNormal = hit.Normal.ToUnity(),
                        screenPosition = eventData.position,
                        displayIndex = view.targetDisplay,
                    });
                }
            }
        }

        /// <summary>Explains why the last ray missed an object.</summary>
        public TcWhy Why(GameObject? expected = null) => new(last, expected);

        private void OnDrawGizmosSelected() => MirrorHost.Draw(gizmos =>
        {
            if (last.InvalidReason == null)
            {
                gizmos.Ray(last.Ray, last.Max, MirrorHost.Yellow);
                MirrorHost.Caster.All(last).ForEach(hit => gizmos.Hit(hit.Point, hit.Normal, 0.1));
            }
        });
    }
}
