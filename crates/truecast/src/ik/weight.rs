//! Chooses how much of an IK pose to blend into an animation, from how near the target is to the animated
//! limb.

use super::pose::COLLINEAR_SINE;
use crate::Error;
use crate::math::{Vec3, check_length, check_not_negative, check_point, smooth};

/// The result of [`IkWeight::update`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weighting {
    /// The smoothed weight, for [`Limb::blend`](super::Limb::blend). 0 is the animation, and 1 is IK.
    pub weight: f64,
    /// The weight before smoothing.
    pub wanted: f64,
    /// The distance from the target to the limb's plane, or to the limb's line if it has never had a plane.
    pub plane_distance: f64,
    /// The target is further from the root than the limb is long.
    pub out_of_reach: bool,
}

/// An IK weight that is 1 for a target near the animated limb's plane and within its reach, and fades to 0
/// further away.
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
    /// The weight is 1 within `near` of the plane, and 0 beyond `far`. It is [smoothed](crate::smooth) at
    /// `rate` per second.
    pub fn new(near: f64, far: f64, rate: f64) -> Result<Self, Error> {
        let what = "the distance of no weight";
        if check_length(what, far)? < check_length("the distance of full weight", near)? {
            return Err(Error::Invalid { what, rule: "no less than that of full weight", value: far });
        }
        let rate = check_not_negative("the weight's rate", rate)?;
        Ok(Self { near, far, reach_fade: far - near, rate, normal: None, weight: None })
    }

    /// Sets how far beyond the limb's reach the weight becomes 0. The default is `far - near`.
    pub fn with_reach_fade(self, length: f64) -> Result<Self, Error> {
        Ok(Self { reach_fade: check_not_negative("the reach's fade", length)?, ..self })
    }

    /// Computes the weight for a target, given the animated root, elbow and hand. `seconds` is the time since
    /// the last call.
    ///
    /// A straight limb has no plane of its own, so the pole defines it. Without a pole, the previous plane is
    /// kept. The first call is not smoothed.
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
        let (upper, lower, to_target) =
            (elbow - root, hand - elbow, check_point("the target", target.into())? - root);
        let normal_with =
            |other: Vec3| upper.cross(other.perpendicular_direction(upper, COLLINEAR_SINE)?).try_normalize();
        let last = self.normal.and_then(|normal| normal.perpendicular_direction(upper, COLLINEAR_SINE));
        self.normal = normal_with(lower).or_else(|| normal_with(pole? - root)).or(last);
        let plane_distance = self
            .normal
            .map_or_else(|| to_target.project_on_plane(upper).length(), |normal| to_target.dot(normal).abs());
        // The animated hand must count as within reach, however the bone lengths are rounded.
        let beyond = to_target.length() - (upper.length() + lower.length()).max((hand - root).length());
        let wanted = fade(plane_distance - self.near, self.far - self.near) * fade(beyond, self.reach_fade);
        let weight = self.weight.map_or(wanted, |last| smooth(last, wanted, self.rate, seconds));
        self.weight = Some(weight);
        Ok(Weighting { weight, wanted, plane_distance, out_of_reach: beyond > 0.0 })
    }
}

/// A smoothstep that falls from 1, with no excess, to 0 at an excess of `length`.
fn fade(excess: f64, length: f64) -> f64 {
    let fraction = if excess > 0.0 { (excess / length).min(1.0) } else { 0.0 };
    1.0 - fraction * fraction * (3.0 - 2.0 * fraction)
}
