//! The analytic two-bone IK solver, with joint limits and a limit on the rate of turning.
//!
//! The distance to the target fixes the elbow's bend, by the law of cosines. What remains is one orientation,
//! called the frame: its X axis points at the target, and its Y axis is the side to which the elbow points.
//! Rotating the frame about X swivels the elbow without moving the hand.

use std::f64::consts::{PI, TAU};

use super::blend::Blend;
use super::pose::{COLLINEAR_SINE, LimbPose};
use crate::Error;
use crate::math::{
    Quat, Vec3, check_angle, check_direction, check_not_negative, check_point, check_size, max_turn_angle,
};

/// The bisection steps in the search for how far a limb can move in one frame.
const BISECTIONS: u32 = 48;

/// A small rotation about an arbitrary axis, added in the middle of a constrained move. It breaks the
/// symmetry when a limb would pass exactly through the back of its cone, so that the limb goes round one
/// side.
const TIE_BREAK: Vec3 = Vec3::new(0.01, 0.02, 0.03);

/// The result of [`Limb::solve`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The solved pose.
    pub pose: LimbPose,
    /// The distance from the hand to the target, whatever the cause.
    pub shortfall: f64,
    /// The target is too far or too near for the bones and the bend limits.
    pub out_of_reach: bool,
    /// The pole lies on the line from the root to the target, so the elbow has stayed on its previous side.
    pub kept_bend: bool,
}

/// A two-bone IK solver, with its bone lengths and joint limits. It remembers its last pose, so that the
/// elbow never flips or snaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias("TwoBoneIK", "TwoBoneIKConstraint", "inverse kinematics"))]
pub struct Limb {
    lengths: [f64; 2],
    /// The least and the greatest bend of the elbow.
    bends: [f64; 2],
    /// The unit axis and the half angle of the cone that contains the upper bone.
    cone: Option<(Vec3, f64)>,
    softness: f64,
    turn_rate: f64,
    last: Option<Configuration>,
    last_blend: Option<Blend>,
}

/// A pose in the solver's own terms: the frame that points at the hand, and the elbow's bend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Configuration {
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

    /// Limits the elbow's angle, which is 0 when the limb is straight and pi when it is folded.
    pub fn with_bend_limits(self, least: f64, most: f64) -> Result<Self, Error> {
        let what = "the greatest bend";
        if check_angle(what, most)? < check_angle("the least bend", least)? {
            return Err(Error::Invalid { what, rule: "no less than the least", value: most });
        }
        Ok(Self { bends: [least, most], ..self })
    }

    /// Keeps the upper bone within `radians` of `axis`. The elbow swivels away from the pole first, and the
    /// hand leaves the target only if that is not enough.
    ///
    /// The axis is in the same space as the targets. Either solve in the body's space, or set the axis again
    /// whenever the body turns.
    pub fn with_cone(self, axis: impl Into<Vec3>, radians: f64) -> Result<Self, Error> {
        let axis = check_direction("the cone's axis", axis.into())?;
        Ok(Self { cone: Some((axis, check_angle("the cone's angle", radians)?)), ..self })
    }

    /// Eases out the last `length` of the reach, so that the elbow does not snap straight. The hand falls
    /// short of a target in that range.
    #[doc(alias = "soft IK")]
    pub fn with_soft_reach(self, length: f64) -> Result<Self, Error> {
        let what = "the soft reach";
        if check_not_negative(what, length)? > self.lengths[0] + self.lengths[1] {
            return Err(Error::Invalid { what, rule: "no longer than the limb", value: length });
        }
        Ok(Self { softness: length, ..self })
    }

    /// Sets how fast each bone, the elbow's hinge and the limb's plane may turn, in radians per second. The
    /// default is two full turns per second.
    ///
    /// Reaching has priority, and the elbow swivels with whatever rate is left. So the hand lags only behind
    /// a target that needs more than this rate.
    pub fn with_turn_rate(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { turn_rate: check_not_negative("the turn rate", rate)?, ..self })
    }

    /// Reaches from `root` for `target`, with the elbow pointing towards the point `pole`. `seconds` is the
    /// time since the last call.
    ///
    /// The first call, and any call with infinite `seconds`, reaches the pose at once. The only error is a
    /// point outside the supported range of coordinates.
    pub fn solve(
        &mut self,
        root: impl Into<Vec3>,
        target: impl Into<Vec3>,
        pole: impl Into<Vec3>,
        seconds: f64,
    ) -> Result<Solution, Error> {
        let (root, target) =
            (check_point("the root", root.into())?, check_point("the target", target.into())?);
        let (to_target, to_pole) = (target - root, check_point("the pole", pole.into())? - root);
        let distance = to_target.length();
        let bend = self.bend_for(self.softened(distance)).clamp(self.bends[0], self.bends[1]);

        let aimed = self.last.unwrap_or_default().frame.aimed(Vec3::X, to_target, f64::INFINITY);
        let aim = to_target.try_normalize().unwrap_or(aimed * Vec3::X);
        let side = to_pole.perpendicular_direction(aim, COLLINEAR_SINE);
        let frame = side.map_or(aimed, |side| Quat::from_axes(aim, side));
        let wanted =
            self.confined(Configuration { frame: self.swivelled(frame, self.root_angle(bend)), bend });
        let max_turn = max_turn_angle(self.turn_rate, seconds);
        let configuration = self.last.map_or(wanted, |last| self.rate_limited(last, wanted, max_turn));
        self.last = Some(configuration);

        let pose = self.pose(root, configuration);
        let out_of_reach = distance > self.span(self.bends[0]) || distance < self.span(self.bends[1]);
        Ok(Solution {
            pose,
            shortfall: (target - pose.hand()).length(),
            out_of_reach,
            kept_bend: side.is_none(),
        })
    }

    /// Blends from an animated pose, at a `weight` of 0, to a solved pose, at 1. `seconds` is the time since
    /// the last blend. It blends angles and not positions, so the bones do not shrink.
    ///
    /// The result is continuous from frame to frame. When the poses pass 180° apart, the blend stays on the
    /// arc that it was on, and it changes arcs no faster than the turn rate. The weights 0 and 1 give the two
    /// poses exactly. The first call, and any call with infinite `seconds`, takes the shorter arc.
    #[doc(alias("slerp", "lerp"))]
    pub fn blend(&mut self, animated: &LimbPose, solved: &LimbPose, weight: f64, seconds: f64) -> LimbPose {
        // An infinite turn rate still keeps the arc. Only infinite time forgets it.
        let last = self.last_blend.filter(|_| seconds != f64::INFINITY);
        let max_turn = max_turn_angle(self.turn_rate, seconds);
        self.last_blend.insert(Blend::after(last, [animated, solved], weight, max_turn)).pose
    }

    fn pose(&self, root: Vec3, Configuration { frame, bend }: Configuration) -> LimbPose {
        LimbPose {
            root,
            upper: frame * Quat::about(Vec3::Z, self.root_angle(bend)),
            bend,
            lengths: self.lengths,
        }
    }

    /// Moves from `last` as far towards `wanted` as is possible with nothing turning by more than `max_turn`.
    /// It aims first, and then swivels.
    fn rate_limited(&self, last: Configuration, wanted: Configuration, max_turn: f64) -> Configuration {
        let rotations = |configuration: Configuration| {
            let pose = self.pose(Vec3::ZERO, configuration);
            [configuration.frame, pose.upper_rotation(), pose.lower_rotation()]
        };
        let before = rotations(last);
        let fits = |configuration: Configuration| {
            (configuration.bend - last.bend).abs() <= max_turn
                && before.iter().zip(rotations(configuration)).all(|(from, to)| from.angle_to(to) <= max_turn)
        };
        if fits(wanted) {
            return wanted;
        }
        let bend = |fraction: f64| {
            (last.bend + (wanted.bend - last.bend) * fraction).clamp(self.bends[0], self.bends[1])
        };
        let aimed = last.frame.aimed(Vec3::X, wanted.frame * Vec3::X, f64::INFINITY);
        let free = bisect_limit(fits, |fraction| match 2.0 * fraction {
            reach @ ..=1.0 => Configuration { frame: last.frame.slerp(aimed, reach), bend: bend(reach) },
            swivel => Configuration { frame: aimed.slerp(wanted.frame, swivel - 1.0), ..wanted },
        });
        if self.angle_outside_cone(free) == 0.0 {
            return free;
        }
        // At the edge of the cone, aiming and swivelling can undo each other from frame to frame. A direct
        // rotation towards `wanted` always makes progress.
        bisect_limit(fits, |fraction| {
            let tie_break = Quat::about(TIE_BREAK, TIE_BREAK.length() * fraction * (1.0 - fraction));
            self.confined(Configuration {
                frame: last.frame.slerp(wanted.frame, fraction) * tie_break,
                bend: bend(fraction),
            })
        })
    }

    /// The angle at the root, between the line to the hand and the upper bone.
    fn root_angle(&self, bend: f64) -> f64 {
        let ([upper, lower], (sine, cosine)) = (self.lengths, libm::sincos(bend));
        libm::atan2(lower * sine, upper + lower * cosine)
    }

    /// The distance from the root to the hand.
    fn span(&self, bend: f64) -> f64 {
        let ([upper, lower], (sine, cosine)) = (self.lengths, libm::sincos(bend));
        libm::hypot(upper + lower * cosine, if bend == PI { 0.0 } else { lower * sine })
    }

    /// The distance to reach for, after soft reach. It departs from the true distance with the same slope,
    /// and approaches the full reach exponentially.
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

    /// The bend that puts the hand at `distance`. This is the half-angle form of the law of cosines, which
    /// needs no arccosine, and so stays accurate when the limb is straight or folded.
    fn bend_for(&self, distance: f64) -> f64 {
        let (longest, shortest) =
            (self.lengths[0] + self.lengths[1], (self.lengths[0] - self.lengths[1]).abs());
        let leg = |long: f64, short: f64| ((long - short).max(0.0) * (long + short)).sqrt();
        2.0 * libm::atan2(leg(longest, distance), leg(distance, shortest))
    }

    /// Swivels the frame about its X axis by the smallest angle that brings the upper bone into the cone, or
    /// else as near to the cone as it can get.
    fn swivelled(&self, frame: Quat, root_angle: f64) -> Quat {
        let Some((axis, angle)) = self.cone else { return frame };
        let (axis, (sine, cosine)) = (frame.inverse() * axis, libm::sincos(root_angle));
        // At a swivel angle `s` from the axis, the cosine between the bone and the axis is
        // `cosine * axis.x + sway * cos(s)`.
        let sway = sine * libm::hypot(axis.y, axis.z);
        if sway < COLLINEAR_SINE {
            return frame;
        }
        let allowed = libm::acos(((libm::cos(angle) - cosine * axis.x) / sway).clamp(-1.0, 1.0));
        let away = libm::atan2(axis.z, axis.y);
        frame * Quat::about(Vec3::X, away - away.clamp(-allowed, allowed))
    }

    /// The angle by which the upper bone is outside the cone.
    fn angle_outside_cone(&self, configuration: Configuration) -> f64 {
        let bone = || self.pose(Vec3::ZERO, configuration).elbow();
        self.cone.map_or(0.0, |(axis, angle)| (bone().angle_between(axis) - angle).max(0.0))
    }

    /// Rotates the whole limb by the smallest angle that brings the upper bone into the cone.
    fn confined(&self, configuration: Configuration) -> Configuration {
        let Some((axis, _)) = self.cone else { return configuration };
        let bone = Quat::about(Vec3::Z, self.root_angle(configuration.bend)) * Vec3::X;
        Configuration {
            frame: configuration.frame.aimed(bone, axis, self.angle_outside_cone(configuration)),
            ..configuration
        }
    }
}

/// Bisects a path, whose parameter runs from 0 to 1, for the point at which it stops satisfying `fits`.
fn bisect_limit(fits: impl Fn(Configuration) -> bool, path: impl Fn(f64) -> Configuration) -> Configuration {
    let (mut fraction, mut step) = (0.0, 1.0);
    for _ in 0..BISECTIONS {
        step /= 2.0;
        fraction += if fits(path(fraction + step)) { step } else { 0.0 };
    }
    // Return the point just past the limit. Folded bones of nearly equal length can turn a long way within
    // one rounding of the bend, and the limb would otherwise never unfold.
    path(fraction + step)
}
