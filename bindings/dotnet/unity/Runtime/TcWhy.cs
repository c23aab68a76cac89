#nullable enable

using System;
using System.Collections.Generic;
using Truecast.Engine;
using UnityEngine;

namespace Truecast
{
    /// <summary>Why a cast hits what it does, and misses what it does not. Log it, or draw it.</summary>
    public sealed class TcWhy
    {
        private readonly Diagnosis diagnosis;

        internal TcWhy(in Cast cast, GameObject? expected, Component? asker = null)
        {
            MirrorHost.SyncAll();
            static ObjectId[] Ids(Component? root) => root != null ? MirrorHost.IdsUnder(root).ToArray() : Array.Empty<ObjectId>();
            var ids = Ids(expected != null ? expected.transform : null);
            diagnosis = new(MirrorHost.Mirror, cast, ids, Ids(asker));
            if (expected != null && ids.Length == 0)
            {
                diagnosis.NoteUnmirrored(expected.name, cast.HitsUi || expected.GetComponentsInChildren<Collider>(true).Length > 0);
            }
        }

        /// <summary>The library's findings, the main cause first. <see cref="TcPhysics.ComponentOf"/> gives their colliders.</summary>
        public IReadOnlyList<Finding> findings => diagnosis.Findings;

        /// <summary>Draws the cast, the object and the gap in the Scene view.</summary>
        public void Draw(float seconds = 0)
        {
            foreach (var line in diagnosis.Lines)
            {
                Debug.DrawLine(line.From.ToUnity(), line.To.ToUnity(), UnityConversions.ToColor(line.Color), seconds);
            }
        }

        /// <summary>Returns the explanation, with one sentence to a line.</summary>
        public override string ToString() => diagnosis.ToString();

        /// <summary>Explains a cast, and compares it with Unity's own physics, whose copy of the colliders can be out of date.</summary>
        internal static TcWhy Compared(in Cast cast, GameObject? expected)
        {
            var why = new TcWhy(cast, expected);
            var (start, end, way, radius, max) = (cast.Start.ToUnity(), cast.OtherEnd.ToUnity(), cast.Direction.ToUnity(), (float)cast.Radius, (float)cast.Max);
            var triggers = cast.HitsTriggers ? QueryTriggerInteraction.Collide : QueryTriggerInteraction.Ignore;
            var isHit = cast.IsRay ? Physics.Raycast(start, way, out var hit, max, cast.Layers, triggers)
                : cast.HasOneEnd ? Physics.SphereCast(start, radius, way, out hit, max, cast.Layers, triggers)
                : Physics.CapsuleCast(start, end, radius, way, out hit, max, cast.Layers, triggers);
            why.diagnosis.Compare(isHit ? hit.collider : null, isHit ? hit.collider.name : null);
            return why;
        }
    }
}
