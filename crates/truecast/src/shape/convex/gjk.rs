//! GJK: the distance between two convex shapes (Gilbert, Johnson and Keerthi, 1988).
//!
//! # The idea
//! Call the two shapes the mover and the target. Their *Minkowski difference* is the set of all points `m - t`, with
//! `m` in the mover and `t` in the target. It is convex. The distance between the shapes equals its distance from
//! the origin, and it contains the origin exactly when they overlap. The set is never built. GJK only asks for its
//! *support point* in a direction, which is the point of the set that is farthest that way. That is the mover's
//! farthest point in that direction, minus the target's farthest point in the opposite direction.
//!
//! GJK runs on the shapes' cores. A sphere's core is a point and a capsule's is a segment (see `support.rs`). The
//! caller subtracts the radii afterwards.
//!
//! # The loop
//! The search keeps a *simplex*: a point, an edge or a triangle whose vertices are support points. Each step does
//! this:
//!
//! 1. The simplex lies within the difference, so its distance from the origin is an **upper bound** on the answer.
//!    If that distance is zero, to within rounding, the cores overlap and the search ends.
//! 2. Take the direction from the simplex toward the origin, and get the support point in that direction. No point
//!    of the difference lies beyond the plane through it, so that plane's signed distance is a **lower bound**.
//! 3. Stop if the two bounds agree, or if the support point is already in the simplex, so that no progress is
//!    possible.
//! 4. Otherwise add the point, and reduce the simplex to its vertex, edge or face that is nearest to the origin
//!    (`simplex.rs`).
//!
//! # The result
//! Textbook GJK returns the upper bound. This one returns the best **lower** bound and its normal, which define a
//! separating plane. A sweep never advances past that plane, so it cannot tunnel even if the search ends before the
//! bounds agree. In that case [`ConvexGap::converged`] is false. GJK does not measure the depth of an overlap: `epa.rs` does.

use super::simplex::{Simplex, SupportPoint};
use super::{ConvexGap, ConvexPair};
use crate::math::Vec3;

/// The iteration limit. Polyhedral cores need about ten steps, and curved ones about forty.
const MAX_STEPS: usize = 128;

impl ConvexPair<'_> {
    /// The support point of the Minkowski difference of the cores, `mover - target`: its farthest point along
    /// `direction`.
    #[inline]
    pub(super) fn support(&self, direction: Vec3) -> SupportPoint {
        SupportPoint { mover: self.mover.support(direction), target: self.target.support(-direction) }
    }
}

/// Returns the gap between the cores. If they touch or overlap, it returns `Err` with a point that they share.
pub(super) fn gap(pair: &ConvexPair<'_>) -> Result<ConvexGap, Vec3> {
    let (rounding_error, precision) = (pair.rounding_error(), pair.precision());
    // Any support point will do as a start. One that faces the target is usually close to the answer.
    let mut simplex = Simplex::vertex(pair.support(pair.target.support(Vec3::Y) - pair.mover.center));
    // `best` holds the greatest lower bound so far with its normal, and the target's point for the least upper
    // bound.
    let mut best =
        ConvexGap { distance: f64::NEG_INFINITY, normal: Vec3::Y, point: simplex.point, converged: true };
    let mut upper = f64::INFINITY;
    for _ in 0..MAX_STEPS {
        // Step 1: the upper bound.
        if simplex.distance <= rounding_error {
            // On a curved surface the last simplex can be a sliver, whose point is inaccurate. The previous point
            // is better if the cores were already touching there.
            return Err(if upper <= pair.touch_tolerance(0.0) { best.point } else { simplex.point });
        }
        // Rounding can make a step worse than the one before. Its point is not kept then.
        if simplex.distance <= upper + rounding_error {
            (upper, best.point) = (upper.min(simplex.distance), simplex.point);
        }
        // Step 2: the lower bound. The simplex's normal points away from the origin.
        let support_point = pair.support(-simplex.normal);
        let lower = support_point.position().dot(simplex.normal);
        if lower > best.distance {
            (best.distance, best.normal) = (lower, simplex.normal);
        }
        // Steps 3 and 4.
        if upper - best.distance <= precision || simplex.contains(&support_point) {
            break;
        }
        simplex = simplex.including(support_point, rounding_error);
    }
    let converged = upper - best.distance <= pair.touch_tolerance(0.0);
    // Without a positive lower bound, no separating plane was found, so the cores count as touching.
    if best.distance > 0.0 { Ok(ConvexGap { converged, ..best }) } else { Err(best.point) }
}
