//! The analytic two-bone solver.
//!
//! The target's distance fixes the bend. What is left is one frame: its X aims at the target, and its Y is the side
//! to which the elbow points.

use std::f64::consts::{PI, TAU};

use super::blend::Blend;
use super::{LEAST_SINE, LimbPose};
use crate::Error;
use crate::math::{
    Quat, Vec3, allowance, check_angle, check_direction, check_not_negative, check_point, check_size,
};

/// Halvings in the search for how far a limb can get in one frame.
const HALVINGS: u32 = 48;

/// A slight turn about no special axis, so that a limb that moves in a plane finds a side to pass its cone's back by.
const BOW: Vec3 = Vec3::new(0.01, 0.02, 0.03);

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

/// Two bones and their limits. It remembers its last pose, so that the elbow never flips or snaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    lengths: [f64; 2],
    bends: [f64; 2],
    /// The unit axis of the cone that holds the upper bone, and its half angle.
    cone: Option<(Vec3, f64)>,
    softness: f64,
    turn_rate: f64,
    last: Option<Stance>,
    last_blend: Option<Blend>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Stance {
    frame: Quat,
    bend: f64,
}

impl Limb {
    /// A limb with bones of these lengths, and no joint limits.
    pub fn new(upper: f64, lower: f64) -> Result<Self, Error> {
        let lengths = [check_size("a bone's length", upper)?, check_size("a bone's length", lower)?];
        Ok(Self {
            lengths,
            bends: [0.0, PI],
            cone: None,
            softness: 0.0,
            turn_rate: 2.0 * TAU,
            last: None,
            last_blend: None,
        })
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

    /// Sets how fast each bone, the elbow's hinge and the limb's plane may turn, in radians a second. It is two
    /// full turns by default.
    ///
    /// Reaching comes first, and the elbow swivels with what is left, so the hand lags only behind a faster target.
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
        let distance = way.length();
        let bend = self.bend_for(self.softened(distance)).clamp(self.bends[0], self.bends[1]);

        let aimed = self.last.unwrap_or_default().frame.aimed(Vec3::X, way, f64::INFINITY);
        let aim = way.try_normalize().unwrap_or(aimed * Vec3::X);
        let side = to_pole.across(aim, LEAST_SINE);
        let frame = side.map_or(aimed, |side| Quat::from_axes(aim, side));
        let wanted = self.confined(Stance { frame: self.swivelled(frame, self.lift(bend)), bend });
        let most = allowance(self.turn_rate, seconds);
        let stance = self.last.map_or(wanted, |last| self.approach(last, wanted, most));
        self.last = Some(stance);

        let pose = self.pose(root, stance);
        let out_of_reach = distance > self.span(self.bends[0]) || distance < self.span(self.bends[1]);
        Ok(Solution {
            pose,
            shortfall: (target - pose.hand()).length(),
            out_of_reach,
            kept_bend: side.is_none(),
        })
    }

    /// The pose that is `weight` of the way from an animated pose to a solved one, `seconds` after the last blend.
    ///
    /// It is [`LimbPose::blend`] for successive frames. Where the poses pass half a turn apart it keeps to the way
    /// round that it had, and it changes over no faster than the turn rate. The weights 0 and 1 are exact. The first
    /// call, and one with infinite `seconds`, takes the shorter way.
    pub fn blend(&mut self, animated: &LimbPose, solved: &LimbPose, weight: f64, seconds: f64) -> LimbPose {
        // With no limit on the rate, the way round is still kept.
        let last = self.last_blend.filter(|_| seconds != f64::INFINITY);
        let most = allowance(self.turn_rate, seconds);
        self.last_blend.insert(Blend::after(last, [animated, solved], weight, most)).pose
    }

    fn pose(&self, root: Vec3, Stance { frame, bend }: Stance) -> LimbPose {
        LimbPose { root, upper: frame * Quat::about(Vec3::Z, self.lift(bend)), bend, lengths: self.lengths }
    }

    /// As near to `wanted` as it gets with nothing turning by more than `most`.
    fn approach(&self, last: Stance, wanted: Stance, most: f64) -> Stance {
        let rotations = |stance: Stance| {
            let pose = self.pose(Vec3::ZERO, stance);
            [stance.frame, pose.upper_rotation(), pose.lower_rotation()]
        };
        let before = rotations(last);
        let fits = |stance: Stance| {
            (stance.bend - last.bend).abs() <= most
                && before.iter().zip(rotations(stance)).all(|(from, to)| from.angle_to(to) <= most)
        };
        if fits(wanted) {
            return wanted;
        }
        let bend =
            |share: f64| (last.bend + (wanted.bend - last.bend) * share).clamp(self.bends[0], self.bends[1]);
        let aimed = last.frame.aimed(Vec3::X, wanted.frame * Vec3::X, f64::INFINITY);
        let free = furthest(fits, |share| match 2.0 * share {
            reach @ ..=1.0 => Stance { frame: last.frame.slerp(aimed, reach), bend: bend(reach) },
            swivel => Stance { frame: aimed.slerp(wanted.frame, swivel - 1.0), ..wanted },
        });
        if self.excess(free) == 0.0 {
            return free;
        }
        // Against the cone, aiming and swivelling in turn can undo each other for ever, and the shortest turn cannot.
        furthest(fits, |share| {
            let bow = Quat::about(BOW, BOW.length() * share * (1.0 - share));
            self.confined(Stance { frame: last.frame.slerp(wanted.frame, share) * bow, bend: bend(share) })
        })
    }

    /// From the line to the hand, round to the upper bone.
    fn lift(&self, bend: f64) -> f64 {
        let ([upper, lower], (sine, cosine)) = (self.lengths, libm::sincos(bend));
        libm::atan2(lower * sine, upper + lower * cosine)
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

    /// The angle by which the upper bone is outside the cone.
    fn excess(&self, stance: Stance) -> f64 {
        let bone = || self.pose(Vec3::ZERO, stance).elbow();
        self.cone.map_or(0.0, |(axis, angle)| (bone().angle_between(axis) - angle).max(0.0))
    }

    /// Turned by the least that brings the upper bone into the cone.
    fn confined(&self, stance: Stance) -> Stance {
        let Some((axis, _)) = self.cone else { return stance };
        let bone = Quat::about(Vec3::Z, self.lift(stance.bend)) * Vec3::X;
        Stance { frame: stance.frame.aimed(bone, axis, self.excess(stance)), ..stance }
    }
}

/// The place at which a path from 0 to 1 ceases to fit.
fn furthest(fits: impl Fn(Stance) -> bool, path: impl Fn(f64) -> Stance) -> Stance {
    let (mut share, mut step) = (0.0, 1.0);
    for _ in 0..HALVINGS {
        step /= 2.0;
        share += if fits(path(share + step)) { step } else { 0.0 };
    }
    // Just past it, as folded bones of all but equal lengths can turn far within one rounding of the bend.
    path(share + step)
}
