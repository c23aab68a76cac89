#nullable enable

using Truecast.Engine;
using UnityEngine;

namespace Truecast
{
    /// <summary>
    /// Two-bone IK for an animated arm or leg. It reaches for a target that is near the limb's plane and within reach, and
    /// otherwise fades back to the animation.
    /// </summary>
    [AddComponentMenu("Truecast/Adaptive IK"), DefaultExecutionOrder(-900)]
    public sealed class TcAdaptiveIk : MonoBehaviour
    {
        /// <summary>The three joints, from the shoulder or the hip outward.</summary>
        public Transform? upper, lower, end;

        /// <summary>What to reach for.</summary>
        public Transform? target;

        /// <summary>The point that the elbow bends toward. Without one, it bends toward its animated position.</summary>
        public Transform? pole;

        /// <summary>The weight is 1 for a target within this distance of the limb's plane.</summary>
        [Min(0)] public float nearDistance = 0.1f;

        /// <summary>The further distance over which the weight falls to 0.</summary>
        [Min(0.001f)] public float fadeDistance = 0.2f;

        /// <summary>The rate per second at which the weight is smoothed.</summary>
        [Min(0)] public float rate = 8;

        /// <summary>Scales the weight.</summary>
        [Range(0, 1)] public float strength = 1;

        private readonly IkDriver driver = new();
        private (Quaternion Upper, Quaternion Lower)? animated;

        /// <summary>The adaptive weight in the last frame, before it is multiplied by the strength.</summary>
        public float weight => (float)driver.Weighting.Weight;

        private bool IsSetUp => upper != null && lower != null && end != null && target != null;

        private Joints Joints => new()
        {
            Root = upper!.position.ToTruecast(),
            Elbow = lower!.position.ToTruecast(),
            Hand = end!.position.ToTruecast(),
            Pole = (pole != null ? pole : lower).position.ToTruecast(),
        };

        // Restores the animated pose. An Animator that is culled or absent does not write the bones, so the rotations from IK
        // would otherwise accumulate from frame to frame.
        private void Update()
        {
            if (animated is { } rest && upper != null && lower != null)
            {
                (upper.localRotation, lower.localRotation) = rest;
            }
            animated = null;
        }

        private void LateUpdate()
        {
            if (IsSetUp)
            {
                var fade = new IkWeightSettings(nearDistance, nearDistance + fadeDistance, rate);
                var turns = driver.Step(Joints, target!.position.ToTruecast(), fade, strength, Time.deltaTime);
                animated = (upper!.localRotation, lower!.localRotation);
                (upper.rotation, lower.rotation) = (turns.Upper.ToUnity() * upper.rotation, turns.Lower.ToUnity() * lower.rotation);
            }
        }

        private void OnDisable()
        {
            Update();
            driver.Dispose();
        }

        private void OnDrawGizmosSelected()
        {
            if (IsSetUp)
            {
                MirrorHost.Draw(gizmos => gizmos.Limb(Joints, target!.position.ToTruecast(), MirrorHost.Green));
            }
        }
    }
}
