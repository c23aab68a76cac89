//! How much of IK to blend into an animation.

use super::LEAST_SINE;
use crate::Error;
use crate::math::{Vec3, check_not_negative, check_point, smooth};
use crate::shape::sweep::check_length;

/// What an [`IkWeight`] makes of a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weighting {
    /// The smoothed weight, for [`Limb::blend`](super::Limb::blend): 0 is the animation, and 1 is IK.
    pub weight: f64,
    /// The weight that it is heading for.
    pub wanted: f64,
    /// From the target to the limb's plane, or to its line if it has never had a plane.
    pub plane_distance: f64,
    /// The target is further from the root than the limb is long.
    pub out_of_reach: bool,
}

/// A weight that is 1 for a target near the animated limb's plane and within its reach, and fades to 0 beyond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IkWeight {
    near: f64,
    far: f64,
    reach_fade: f64,
    rate: f64,
    normal: Option<Vec3>,
    weight: Option<f64>,
}

impl IkWeight {
    /// Full within `near` of the plane and none beyond `far`, [smoothed](crate::smooth) at `rate` per second.
    pub fn new(near: f64, far: f64, rate: f64) -> Result<Self, Error> {
        let what = "the distance of no weight";
        if check_length(what, far)? < check_length("the distance of full weight", near)? {
            return Err(Error::Invalid { what, rule: "no less than that of full weight", value: far });
        }
        let rate = check_not_negative("the weight's rate", rate)?;
        Ok(Self { near, far, reach_fade: far - near, rate, normal: None, weight: None })
    }

    /// Sets how far out of reach the weight falls to 0. By default it fades over the same length as from the plane.
    pub fn with_reach_fade(self, length: f64) -> Result<Self, Error> {
        Ok(Self { reach_fade: check_not_negative("the reach's fade", length)?, ..self })
    }

    /// Weighs a target against the animated root, elbow and hand, `seconds` after the last call.
    ///
    /// A straight limb has no plane, so the pole gives it, or else the last one holds. The first call is not smoothed.
    pub fn update(
        &mut self,
        joints: [Vec3; 3],
        target: impl Into<Vec3>,
        pole: Option<Vec3>,
        seconds: f64,
    ) -> Result<Weighting, Error> {
        for point in joints.into_iter().chain(pole) {
            check_point("each joint, and the pole", point)?;
        }
        let [root, elbow, hand] = joints;
        let (upper, lower, way) =
            (elbow - root, hand - elbow, check_point("the target", target.into())? - root);
        let normal_with = |other: Vec3| upper.cross(other.across(upper, LEAST_SINE)?).try_normalize();
        let last = self.normal.and_then(|normal| normal.across(upper, LEAST_SINE));
        self.normal = normal_with(lower).or_else(|| normal_with(pole? - root)).or(last);
        let plane_distance =
            self.normal.map_or_else(|| way.project_on_plane(upper).length(), |normal| way.dot(normal).abs());
        // The hand itself is in reach, however the lengths round.
        let beyond = way.length() - (upper.length() + lower.length()).max((hand - root).length());
        let wanted = fade(plane_distance - self.near, self.far - self.near) * fade(beyond, self.reach_fade);
        let weight = self.weight.map_or(wanted, |last| smooth(last, wanted, self.rate, seconds));
        self.weight = Some(weight);
        Ok(Weighting { weight, wanted, plane_distance, out_of_reach: beyond > 0.0 })
    }
}

/// From 1 with no excess to 0 at `length`, level at both ends.
fn fade(excess: f64, length: f64) -> f64 {
    let share = if excess > 0.0 { (excess / length).min(1.0) } else { 0.0 };
    1.0 - share * share * (3.0 - 2.0 * share)
}
