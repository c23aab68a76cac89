#nullable enable

using System;
using static Truecast.Native;

namespace Truecast
{
    public partial struct Walker
    {
        /// <summary>The state at rest with its lowest point here: a start, or a teleport.</summary>
        public readonly WalkerState StateAt(Vec3 feet) => Checked(tc_walker_state_at(this, feet, out var state), state);

        /// <summary>Advances a state, and lists what the walker then touches. Returns how many there are, even if fewer fit.</summary>
        public readonly int Step(
            TcScene scene, ref WalkerState state, in WalkInput input, double seconds, Span<Contact> contacts = default, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            // The state is replaced last, as a predicate that throws spoils the step.
            var next = state;
            var status = tc_walker_step(scene, this, call.Filter, ref next, input, seconds, ref First(contacts), contacts.Length, out var count);
            state = call.Checked(status, next);
            return (int)count;
        }
    }

    public partial struct Body
    {
        /// <summary>Advances a state, and lists what the body then touches. Returns how many there are, even if fewer fit.</summary>
        public readonly int Step(TcScene scene, ref BodyState state, double seconds, Span<Contact> contacts = default, in Filter filter = default)
        {
            using var call = new FilteredCall(filter);
            var next = state;
            state = call.Checked(tc_body_step(scene, this, call.Filter, ref next, seconds, ref First(contacts), contacts.Length, out var count), next);
            return (int)count;
        }

        /// <summary>Advances many states. A bad one stays as it was, and the exception names the first.</summary>
        public readonly unsafe void StepBatch(TcScene scene, Span<BodyState> states, double seconds, in Filter filter = default)
        {
            using var batch = new BatchCall(scene, filter, out var native);
            var body = this;
            fixed (BodyState* all = &First(states))
            {
                Check(tc_body_step_batch(batch.Scene, &body, &native, all, states.Length, seconds));
            }
        }
    }

    public partial struct WalkerState
    {
        /// <summary>The last step needed too many legs, and ended before its time was up.</summary>
        public readonly bool CutShort => History < 0;
    }

    public partial struct BodyState
    {
        /// <summary>A body that starts here, unturned.</summary>
        public BodyState(Vec3 position, Vec3 velocity) : this() => (Position, Velocity, Rotation) = (position, velocity, Quat.Identity);

        /// <summary>The last step needed too many legs, and ended before its time was up.</summary>
        public readonly bool CutShort => History < 0;
    }
}
