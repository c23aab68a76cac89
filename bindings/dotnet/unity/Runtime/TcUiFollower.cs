#nullable enable

using System;
using Truecast.Engine;
using UnityEngine;

namespace Truecast
{
    /// <summary>Keeps a world-space canvas, or a unit quad, at a target and facing the viewer.</summary>
    [AddComponentMenu("Truecast/UI Follower"), DisallowMultipleComponent, DefaultExecutionOrder(1000)]
    public sealed class TcUiFollower : MonoBehaviour
    {
        /// <summary>What it follows.</summary>
        public Transform? target;

        /// <summary>The camera to face, or none for the main one.</summary>
        public Camera? viewer;

        /// <summary>How it turns to face the viewer.</summary>
        public Facing facing = Facing.Eye;

        /// <summary>The offset of its centre from the target, in world space.</summary>
        public Vector3 offset;

        /// <summary>If not 0, it is scaled to be this many pixels high.</summary>
        [Min(0)] public float screenHeight;

        /// <summary>How far toward the viewer it may come to stay out of mirrored colliders.</summary>
        [Min(0)] public float maxPull;

        /// <summary>The distance that it keeps from mirrored colliders.</summary>
        [Min(0)] public float clearance = 0.02f;

        /// <summary>The layers that it stays out of.</summary>
        public LayerMask layerMask = Physics.DefaultRaycastLayers;

        private readonly FollowerDriver driver = new();
        private Vector3 localScale, worldScale;
        private Vec3? writtenScale;

        private void OnDisable()
        {
            driver.Dispose();
            if (transform.localScale.ToTruecast() == writtenScale)
            {
                transform.localScale = localScale;
            }
            writtenScale = null;
        }

        // The execution order puts this after the scripts that move cameras.
        private void LateUpdate()
        {
            if (transform.localScale.ToTruecast() != writtenScale)
            {
                (localScale, worldScale) = (transform.localScale, transform.lossyScale);
            }
            var (view, rect) = (viewer != null ? viewer : Camera.main, transform is RectTransform ui ? ui.rect : new(-0.5f, -0.5f, 1, 1));
            var size = new Vec2(Math.Abs(rect.width * worldScale.x), Math.Abs(rect.height * worldScale.y));
            if (target == null || view == null || size.X * size.Y == 0)
            {
                return;
            }
            var settings = new BillboardSettings(facing) { Size = size, ScreenHeight = screenHeight, MaxPull = maxPull, Clearance = clearance };
            var middle = new Vec2((rect.x + rect.width / 2) * worldScale.x, (rect.y + rect.height / 2) * worldScale.y);
            var (position, rotation, scale) = driver.Step(
                maxPull > 0 ? MirrorHost.Synced() : MirrorHost.Mirror, settings, middle, Describe(view), target.position.ToTruecast() + offset.ToTruecast(),
                Time.unscaledDeltaTime, MoverDriver.Solids(layerMask, maxPull > 0 ? MirrorHost.IdsUnder(this) : default));
            transform.SetPositionAndRotation(position.ToUnity(), rotation.ToUnity());
            transform.localScale = (localScale.ToTruecast() * scale).ToUnity();
            writtenScale = transform.localScale.ToTruecast();
        }

        private static TcCamera Describe(Camera view) => new(view.pixelWidth, view.pixelHeight)
        {
            Projection = view.orthographic ? Projection.Orthographic : Projection.Perspective,
            LeftHanded = true,
            Eye = view.transform.position.ToTruecast(),
            Target = view.transform.position.ToTruecast() + view.transform.forward.ToTruecast(),
            Up = view.transform.up.ToTruecast(),
            VerticalAngle = view.fieldOfView * Mathf.Deg2Rad,
            Height = 2 * view.orthographicSize,
        };

        private void OnDrawGizmosSelected() => MirrorHost.Draw(gizmos =>
        {
            if (driver.Billboard != null)
            {
                gizmos.Billboard(driver.Billboard, MirrorHost.Yellow);
            }
            else if (target != null)
            {
                gizmos.Vector(target.position.ToTruecast(), offset.ToTruecast(), MirrorHost.Yellow);
            }
        });
    }
}
