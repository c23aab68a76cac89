//! The distance between two cores, after Gilbert, Johnson and Keerthi (1988).
//!
//! Each step has an upper bound, the simplex, and a lower bound, the room along its normal. The answer is
//! the best lower bound, so that a sweep that relies on it is safe even if the search is cut short.

use super::simplex::{Corner, Simplex};
use super::{Gap, Pair};
use crate::math::Vec3;

/// Flat-faced cores need about ten steps, and curved ones about forty.
const MOST_STEPS: usize = 128;

impl Pair<'_> {
    /// The point of the mover's core less the target's that is farthest along `direction`.
    #[inline]
    pub(super) fn corner(&self, direction: Vec3) -> Corner {
        Corner { mover: self.mover.support(direction), target: self.target.support(-direction) }
    }
}

/// The gap between the cores, or a point that they share.
pub(super) fn gap(pair: &Pair<'_>) -> Result<Gap, Vec3> {
    let (noise, precision) = (pair.noise(), pair.precision());
    let mut simplex = Simplex::corner(pair.corner(pair.target.support(Vec3::Y) - pair.mover.center));
    let mut best =
        Gap { distance: f64::NEG_INFINITY, normal: Vec3::Y, point: simplex.point, converged: true };
    let mut upper = f64::INFINITY;
    for _ in 0..MOST_STEPS {
        if simplex.distance <= noise {
            // The last step to a curved surface can be a sliver, whose weights are all rounding.
            return Err(if upper <= pair.slack(0.0) { best.point } else { simplex.point });
        }
        if simplex.distance <= upper + noise {
            (upper, best.point) = (upper.min(simplex.distance), simplex.point);
        }
        let corner = pair.corner(-simplex.normal);
        let lower = corner.at().dot(simplex.normal);
        if lower > best.distance {
            (best.distance, best.normal) = (lower, simplex.normal);
        }
        if upper - best.distance <= precision || simplex.holds(&corner) {
            break;
        }
        simplex = simplex.including(corner, noise);
    }
    let converged = upper - best.distance <= pair.slack(0.0);
    if best.distance > 0.0 { Ok(Gap { converged, ..best }) } else { Err(best.point) }
}
