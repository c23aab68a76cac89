#nullable enable

using UnityEngine;

namespace Truecast
{
    /// <summary>A body that skids, rolls and bounces.</summary>
    [AddComponentMenu("Truecast/Rolling Ball"), DefaultExecutionOrder(-1000)]
    public sealed class TcRollingBall : TcBody
    {
        /// <summary>
        /// The moment of inertia, divided by the mass and the radius squared. It is 2/5 for a solid ball, and 2/3 for a hollow
        /// one.
        /// </summary>
        [Range(0.01f, 1)] public float inertia = 0.4f;

        private protected override Body Settings
        {
            get
            {
                var it = base.Settings;
                it.Inertia = inertia;
                return it;
            }
        }
    }
}
