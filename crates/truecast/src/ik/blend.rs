//! Blends two moving poses from frame to frame without a jump.
//!
//! Spherical linear interpolation (slerp) takes the shorter arc, which changes sides when the two rotations
//! pass 180° apart. No function of the two rotations alone can avoid that jump, so the arc of the last frame
//! is remembered and kept. If that arc becomes much longer than the other, the result swings over to the
//! shorter one at a limited rate.

use std::f64::consts::TAU;

use super::pose::LimbPose;
use crate::math::{Quat, Vec3};

/// An arc is kept until it is 240° long. This is the quaternion's scalar part then, the cosine of half that
/// angle.
const LONGEST_ARC_COSINE: f64 = -0.5;

/// The result of one frame's blend, and what the next frame needs to continue from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Blend {
    /// The quaternion that takes the animated upper bone to the solved one. Its sign selects one of the two
    /// arcs.
    arc: [f64; 4],
    weight: f64,
    animated_bone: Vec3,
    pub(super) pose: LimbPose,
}

impl Blend {
    /// The blend of the frame after `last`. The upper bone turns by at most `max_turn`, in addition to what
    /// the animation and the change of weight account for.
    pub(super) fn after(
        last: Option<Self>,
        [animated, solved]: [&LimbPose; 2],
        weight: f64,
        max_turn: f64,
    ) -> Self {
        let (weight, animated_bone) =
            (if weight > 0.0 { weight.min(1.0) } else { 0.0 }, animated.upper * Vec3::X);
        let turn = (solved.upper * animated.upper.inverse()).to_xyzw();
        let signed = |sign: f64| turn.map(|component| component * sign.signum());
        let (mut arc, mut pose) = (signed(turn[3]), animated.interpolate(solved, weight));
        // At a weight of 0 or 1 both arcs give the same pose, so switching to the shorter one is invisible.
        if let Some(last) = last.filter(|_| weight > 0.0 && weight < 1.0) {
            let kept = signed(turn.iter().zip(last.arc).map(|(now, before)| now * before).sum());
            if kept[3] > LONGEST_ARC_COSINE {
                arc = kept;
            }
            let axis = Vec3::new(arc[0], arc[1], arc[2]);
            let wanted =
                Quat::about(axis, 2.0 * libm::atan2(axis.length(), arc[3]) * weight) * animated.upper;
            let driven = animated_bone.angle_between(last.animated_bone) + TAU * (weight - last.weight).abs();
            // The poses on the two arcs are this far apart. Lagging by no more than that keeps the result
            // exact at the weights 0 and 1.
            let greatest_lag = TAU * weight.min(1.0 - weight);
            pose.upper = wanted.toward(last.pose.upper.toward(wanted, max_turn + driven), greatest_lag);
        }
        Self { arc, weight, animated_bone, pose }
    }
}
