#nullable enable

using static Truecast.Native;

namespace Truecast
{
    /// <summary>A two-bone IK solver with its joint limits. It keeps its last solution, so that the elbow never flips.</summary>
    public sealed class Limb : TcHandle
    {
        /// <summary>Makes a limb.</summary>
        public Limb(in LimbSettings settings) : base(Checked(tc_limb_create(settings, out var id), id)) { }

        /// <summary>
        /// Keeps the upper bone within an angle of an axis. The axis is in the same space as the targets, so set it again as the
        /// character turns.
        /// </summary>
        public void SetCone(Vec3 axis, double radians) => Check(tc_limb_set_cone(this, axis, radians));

        /// <summary>
        /// Solves for a target, with the elbow toward the point <paramref name="pole"/>, some seconds after the last call. The
        /// first call, and a call with infinite seconds, is not limited by the turn rate.
        /// </summary>
        public Solution Solve(Vec3 root, Vec3 target, Vec3 pole, double seconds) =>
            Checked(tc_limb_solve(this, root, target, pole, seconds, out var solution), solution);

        /// <summary>Blends from animated joints to the last solution by a weight. The bones keep their lengths.</summary>
        public LimbPose Blend(in Joints joints, double weight) => Checked(tc_limb_blend(this, joints, weight, out var pose), pose);

        private protected override Status Destroy(ulong id) => tc_limb_destroy(id);
    }

    public readonly partial struct LimbPose
    {
        /// <summary>Computes the pose of animated joints. Its rotations relate the bones of a rig to those of a solution.</summary>
        public static LimbPose FromJoints(in Joints joints) => Checked(tc_limb_pose_from_joints(joints, out var pose), pose);
    }

    /// <summary>A weight that is 1 for a target near an animated limb's plane and within its reach, and fades to 0 beyond.</summary>
    public sealed class IkWeight : TcHandle
    {
        /// <summary>Makes a weight.</summary>
        public IkWeight(in IkWeightSettings settings) : base(Checked(tc_ik_weight_create(settings, out var id), id)) { }

        /// <summary>Computes the weight of a target, some seconds after the last call. The first call is not smoothed.</summary>
        public Weighting Update(in Joints joints, Vec3 target, double seconds) =>
            Checked(tc_ik_weight_update(this, joints, target, seconds, out var weighting), weighting);

        private protected override Status Destroy(ulong id) => tc_ik_weight_destroy(id);
    }
}
