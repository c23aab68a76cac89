//! A straight sweep against one convex piece.
//!
//! The gap is a convex function of the travel, and its normal gives the slope. Newton's method therefore
//! never passes the first contact: it takes one step to a face, and a few to an edge or a corner.

use super::{Piece, Sweep};
use crate::math::{Vec3, greater, lesser};
use crate::shape::convex::{Feature, Gap, Pair, Touch};

/// A tangent is the slowest case: each step there quarters the gap.
const MOST_STEPS: usize = 96;

/// An approach at less than this angle is the rounding of a sideways move.
const PARALLEL: f64 = 1.0 / (1u64 << 47) as f64;

/// Below this angle a move that sinks by no more than rounding is sideways too. Above it, one that ends
/// just in touch is a hit.
const SHALLOW: f64 = 1.0 / (1u64 << 20) as f64;

/// Where a piece stops a mover.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop {
    /// A distance in a sweep, and a fraction in a flight.
    pub(crate) travel: f64,
    /// Its point is relative to the mover's origin there.
    pub(crate) touch: Touch,
    pub(crate) overlap: bool,
    pub(crate) depth: f64,
    /// Stops are ordered by this. It is the travel, put off by up to the slack where the face does not agree
    /// with the normal, so that of contacts at one instant the face's wins. At the start it is the gap, so
    /// that the deepest wins.
    pub(crate) rank: f64,
}

impl Stop {
    /// `closing` is the gap lost per unit of travel.
    pub(crate) fn new(travel: f64, touch: Touch, closing: f64, slack: f64, tolerance: f64) -> Self {
        let (gap, handicap) = (touch.gap.distance, touch.slant * slack);
        let at_start = travel == 0.0;
        Self {
            travel,
            touch,
            overlap: at_start && gap < -(tolerance + slack),
            depth: if at_start && gap < -slack { -gap } else { 0.0 },
            rank: if at_start { lesser(gap, 0.0) + handicap } else { travel + handicap / closing },
        }
    }

    /// No stop with more travel than this can rank before this one.
    #[inline]
    pub(crate) fn horizon(&self) -> f64 {
        greater(self.rank, 0.0)
    }
}

impl Sweep<'_> {
    /// Where `piece` blocks the mover, if it does within `far`. A smaller `far` never changes a stop.
    pub(crate) fn stop_at(&self, piece: &Piece<'_>, far: f64) -> Option<Stop> {
        let (pair, slack) = piece.against(&self.mover.convex);
        let start = pair.gap();
        if start.distance < -(self.tolerance + slack) {
            return Some(Stop::new(0.0, pair.touch(start, slack / 2.0), 1.0, slack, self.tolerance));
        }
        let (travel, gap) = advance(&pair, start, self.direction, lesser(far, self.length))?;
        let pair = Pair { target: &piece.convex.shifted(self.direction * -travel), ..pair };
        let mut touch = pair.touch(gap, slack / 2.0);
        // Where corner meets corner, rounding picks among many normals. The one from the start is then one of them.
        if pair.room_along(start.normal) >= -slack {
            touch.slant = greater(touch.slant, lesser(4.0 * (1.0 - start.normal.dot(touch.gap.normal)), 1.0));
        }
        let closing = -self.direction.dot(touch.gap.normal);
        let passes = self.is_sideways(closing, self.length - travel, gap.distance, slack)
            || pair.brushes(self.direction, gap.normal, slack / 2.0);
        (!passes).then(|| Stop::new(travel, touch, closing, slack, self.tolerance))
    }

    /// The contact with `piece`, if the mover starts at rest on it and slides along it or leaves.
    pub(crate) fn rest_on(&self, piece: &Piece<'_>) -> Option<Touch> {
        let (pair, slack) = piece.against(&self.mover.convex);
        let gap = Some(pair.gap()).filter(|gap| gap.distance.abs() <= self.tolerance + slack)?;
        let touch = pair.touch(gap, slack / 2.0);
        let closing = -self.direction.dot(touch.gap.normal);
        // An edge that is being left behind leans over what lies ahead, and is no ground to slide on.
        let is_ground = touch.feature == Feature::Face || closing >= -SHALLOW;
        (is_ground && self.is_sideways(closing, self.length, gap.distance, slack)).then_some(touch)
    }

    /// Whether `piece` rises no further into the mover than the tolerance, from a rest with this normal.
    pub(crate) fn rides_over(&self, piece: &Piece<'_>, rest: Vec3) -> bool {
        let (pair, slack) = piece.against(&self.mover.convex);
        pair.room_along(rest) >= -(self.tolerance + slack)
    }

    #[inline]
    fn is_sideways(&self, closing: f64, remaining: f64, gap: f64, slack: f64) -> bool {
        let allowed = slack / 2.0 + lesser(gap + self.tolerance, 0.0);
        closing <= PARALLEL || (closing <= SHALLOW && closing * remaining <= allowed)
    }
}

/// The travel along a unit `direction` at which the gap first closes, from `start`, if that is within `far`.
pub(super) fn advance(pair: &Pair<'_>, start: Gap, direction: Vec3, far: f64) -> Option<(f64, Gap)> {
    let (mut travel, mut gap, mut precision) = (0.0, start, pair.precision());
    for _ in 0..MOST_STEPS {
        if gap.distance <= precision {
            return Some((travel, gap));
        }
        let closing = -direction.dot(gap.normal);
        travel += gap.distance / closing;
        if closing <= PARALLEL || travel > far {
            return None;
        }
        let pair = Pair { target: &pair.target.shifted(direction * -travel), ..*pair };
        precision = pair.precision().max(4.0 * f64::EPSILON * travel);
        // Cores that touch have no direction between them, so the plane that was reached keeps its say.
        let reached = |point| Gap { distance: 0.0, point, ..gap };
        gap = match pair.gap_if_apart() {
            Ok(next) if next.distance + pair.mover.radius + pair.target.radius <= precision => {
                reached(next.point)
            }
            Ok(next) => next,
            Err(shared) => reached(shared),
        };
    }
    Some((travel, Gap { converged: false, ..gap }))
}
