//! Blending two poses from frame to frame, with no jump.
//!
//! Spherical interpolation takes the shorter arc, which changes sides as two rotations pass half a turn apart. No
//! function of the two rotations alone avoids that, so the arc of the last frame is remembered and kept. Where it has
//! become much the longer, the result swings over to the shorter at a limited rate.

use std::f64::consts::TAU;

use super::LimbPose;
use crate::math::{Quat, Vec3};

/// The cosine of half of the longest arc that is kept, which is 240°.
const LONGEST_ARC: f64 = -0.5;

/// What one frame's blend leaves for the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Blend {
    /// The quaternion from the animated upper bone to the solved one. Its sign says which way round the arc goes.
    arc: [f64; 4],
    weight: f64,
    animated_bone: Vec3,
    pub(super) pose: LimbPose,
}

impl Blend {
    /// The blend that follows `last`. The upper bone turns by at most `most`, beyond what the animation and the change
    /// of weight account for.
    pub(super) fn after(
        last: Option<Self>,
        [animated, solved]: [&LimbPose; 2],
        weight: f64,
        most: f64,
    ) -> Self {
        let (weight, animated_bone) =
            (if weight > 0.0 { weight.min(1.0) } else { 0.0 }, animated.upper * Vec3::X);
        let turn = (solved.upper * animated.upper.inverse()).to_xyzw();
        let signed = |sign: f64| turn.map(|component| component * sign.signum());
        let (mut arc, mut pose) = (signed(turn[3]), animated.blend(solved, weight));
        // At either end both arcs give the same pose, so the shorter is taken up at no cost.
        if let Some(last) = last.filter(|_| weight > 0.0 && weight < 1.0) {
            let kept = signed(turn.iter().zip(last.arc).map(|(now, before)| now * before).sum());
            if kept[3] > LONGEST_ARC {
                arc = kept;
            }
            let axis = Vec3::new(arc[0], arc[1], arc[2]);
            let wanted =
                Quat::about(axis, 2.0 * libm::atan2(axis.length(), arc[3]) * weight) * animated.upper;
            let driven = animated_bone.angle_between(last.animated_bone) + TAU * (weight - last.weight).abs();
            // The two arcs' results are this far apart. Lagging by no more keeps the weights 0 and 1 exact.
            let greatest_lag = TAU * weight.min(1.0 - weight);
            pose.upper = wanted.toward(last.pose.upper.toward(wanted, most + driven), greatest_lag);
        }
        Self { arc, weight, animated_bone, pose }
    }
}
