//! The analytic two-bone solver.
//!
//! The target's distance fixes the bend. What is left is one frame: its X aims at the target, and its Y is the side
//! to which the elbow points.

use std::f64::consts::{PI, TAU};

use super::{LEAST_SINE, LimbPose};
use crate::Error;
use crate::math::{
    Quat, Vec3, allowance, check_angle, check_direction, check_not_negative, check_point, check_size,
};

/// What a [`Limb`] did about a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The pose.
    pub pose: LimbPose,
    /// How far the hand is from the target, for any reason.
    pub shortfall: f64,
    /// The target is too far or too near for the bones and the bend limits.
    pub out_of_reach: bool,
    /// The pole lies on the line to the target, so the elbow has kept its last side.
    pub kept_bend: bool,
}

/// Two bones and their limits. It remembers its last frame, so that the elbow never flips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    lengths: [f64; 2],
    bends: [f64; 2],
    /// The unit axis of the cone that holds the upper bone, and its half angle.
    cone: Option<(Vec3, f64)>,
    softness: f64,
    turn_rate: f64,
    frame: Option<Quat>,
}

impl Limb {
    /// A limb with bones of these lengths, and no joint limits.
    pub fn new(upper: f64, lower: f64) -> Result<Self, Error> {
        let lengths = [check_size("a bone's length", upper)?, check_size("a bone's length", lower)?];
        Ok(Self { lengths, bends: [0.0, PI], cone: None, softness: 0.0, turn_rate: 2.0 * TAU, frame: None })
    }

    /// Limits the elbow's angle, which is 0 when straight and pi when folded.
    pub fn with_bend_limits(self, least: f64, most: f64) -> Result<Self, Error> {
        let what = "the greatest bend";
        if check_angle(what, most)? < check_angle("the least bend", least)? {
            return Err(Error::Invalid { what, rule: "no less than the least", value: most });
        }
        Ok(Self { bends: [least, most], ..self })
    }

    /// Keeps the upper bone within `radians` of `axis`. The elbow leaves the pole before the hand leaves the target.
    ///
    /// The axis is in the space of the targets, so solve in the body's space, or set it anew as the body turns.
    pub fn with_cone(self, axis: impl Into<Vec3>, radians: f64) -> Result<Self, Error> {
        let axis = check_direction("the cone's axis", axis.into())?;
        Ok(Self { cone: Some((axis, check_angle("the cone's angle", radians)?)), ..self })
    }

    /// Eases the last `length` of the reach, so that the elbow does not snap straight. The hand falls short there.
    pub fn with_soft_reach(self, length: f64) -> Result<Self, Error> {
        let what = "the soft reach";
        if check_not_negative(what, length)? > self.lengths[0] + self.lengths[1] {
            return Err(Error::Invalid { what, rule: "no longer than the limb", value: length });
        }
        Ok(Self { softness: length, ..self })
    }

    /// Sets how fast the limb's plane may turn, in radians a second. It is two full turns by default.
    ///
    /// Aiming comes first, and the elbow swivels with what is left, so the hand lags only behind a faster target.
    pub fn with_turn_rate(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { turn_rate: check_not_negative("the turn rate", rate)?, ..self })
    }

    /// Reaches from `root` for `target`, with the elbow toward the point `pole`, `seconds` after the last call.
    ///
    /// The first call, and one with infinite `seconds`, arrives at once. The only error is an unsupported point.
    pub fn solve(
        &mut self,
        root: impl Into<Vec3>,
        target: impl Into<Vec3>,
        pole: impl Into<Vec3>,
        seconds: f64,
    ) -> Result<Solution, Error> {
        let (root, target) =
            (check_point("the root", root.into())?, check_point("the target", target.into())?);
        let (way, to_pole) = (target - root, check_point("the pole", pole.into())? - root);
        let ([upper, lower], distance) = (self.lengths, way.length());
        let bend = self.bend_for(self.softened(distance)).clamp(self.bends[0], self.bends[1]);
        let (sine, cosine) = libm::sincos(bend);
        // From the line to the hand, round to the upper bone.
        let lift = libm::atan2(lower * sine, upper + lower * cosine);

        let aimed = self.frame.unwrap_or_default().aimed(Vec3::X, way, f64::INFINITY);
        let aim = way.try_normalize().unwrap_or(aimed * Vec3::X);
        let side = to_pole.across(aim, LEAST_SINE);
        let wanted = side.map_or(aimed, |side| Quat::from_axes(aim, side));
        let wanted = self.confined(self.swivelled(wanted, lift), lift);
        let most = allowance(self.turn_rate, seconds);
        let frame =
            self.frame.map_or(wanted, |last| self.confined(last.aimed_toward(wanted, Vec3::X, most), lift));
        self.frame = Some(frame);

        let pose = LimbPose { root, upper: frame * Quat::about(Vec3::Z, lift), bend, lengths: self.lengths };
        let out_of_reach = distance > self.span(self.bends[0]) || distance < self.span(self.bends[1]);
        Ok(Solution {
            pose,
            shortfall: (target - pose.hand()).length(),
            out_of_reach,
            kept_bend: side.is_none(),
        })
    }

    /// From root to hand.
    fn span(&self, bend: f64) -> f64 {
        let ([upper, lower], (sine, cosine)) = (self.lengths, libm::sincos(bend));
        libm::hypot(upper + lower * cosine, if bend == PI { 0.0 } else { lower * sine })
    }

    /// It leaves the true distance with the same slope, and nears the full reach without arriving.
    fn softened(&self, distance: f64) -> f64 {
        let full = self.span(self.bends[0]);
        let softness = self.softness.min(full);
        let beyond = distance - (full - softness);
        if softness > 0.0 && beyond > 0.0 {
            full - softness * libm::exp(-beyond / softness)
        } else {
            distance
        }
    }

    /// The law of cosines in its half-angle form, which has no cosine to stray past 1 when straight or folded.
    fn bend_for(&self, distance: f64) -> f64 {
        let (longest, shortest) =
            (self.lengths[0] + self.lengths[1], (self.lengths[0] - self.lengths[1]).abs());
        let leg = |long: f64, short: f64| ((long - short).max(0.0) * (long + short)).sqrt();
        2.0 * libm::atan2(leg(longest, distance), leg(distance, shortest))
    }

    /// Turned about its aim by the least that brings the upper bone into the cone, or else nearest to it.
    fn swivelled(&self, frame: Quat, lift: f64) -> Quat {
        let Some((axis, angle)) = self.cone else { return frame };
        let (axis, (sine, cosine)) = (frame.inverse() * axis, libm::sincos(lift));
        // At a swivel of s from the axis, the bone's cosine to it is `cosine * axis.x + sway * cos s`.
        let sway = sine * libm::hypot(axis.y, axis.z);
        if sway < LEAST_SINE {
            return frame;
        }
        let allowed = libm::acos(((libm::cos(angle) - cosine * axis.x) / sway).clamp(-1.0, 1.0));
        let away = libm::atan2(axis.z, axis.y);
        frame * Quat::about(Vec3::X, away - away.clamp(-allowed, allowed))
    }

    /// Turned by the least that brings the upper bone into the cone.
    fn confined(&self, frame: Quat, lift: f64) -> Quat {
        let Some((axis, angle)) = self.cone else { return frame };
        let bone = Quat::about(Vec3::Z, lift) * Vec3::X;
        frame.aimed(bone, axis, ((frame * bone).angle_between(axis) - angle).max(0.0))
    }
}
