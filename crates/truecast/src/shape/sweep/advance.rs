//! A straight sweep against one convex piece.
//!
//! The gap is a convex function of the travel, and its normal gives the slope. Newton's method therefore
//! never passes the first contact: it takes one step to a face, and with a parabola's help two to an edge or a corner.

use super::{Piece, Sweep};
use crate::math::{Vec3, greater, lesser};
use crate::shape::convex::{Feature, Gap, Pair, Side, Touch};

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
        // Where corner meets corner, rounding picks among many normals, so a plain contact should come first. The
        // normal from the start, or that of another side, is then one of them. A round mover has only one.
        if self.mover.convex.radius == 0.0 {
            let mut doubt = |normal: Vec3, room: f64| {
                if room >= -slack {
                    touch.slant =
                        greater(touch.slant, lesser(4.0 * (1.0 - normal.dot(touch.gap.normal)), 1.0));
                }
            };
            doubt(start.normal, pair.room_along(start.normal));
            pair.for_each_side(&mut |side| doubt(side.normal, side.room));
        }
        let closing = -self.direction.dot(touch.gap.normal);
        let passes = self.is_sideways(closing, self.length - travel, gap.distance, slack)
            || pair.brushes(self.direction, gap.normal, slack / 2.0);
        (!passes).then(|| Stop::new(travel, touch, closing, slack, self.tolerance))
    }

    /// The travel beyond which the mover is surely clear of a bounded `piece` that it touches at `travel`.
    pub(crate) fn clear_of(&self, piece: &Piece<'_>, travel: f64) -> f64 {
        let (pair, slack) = piece.against(&self.mover.convex);
        let exit = (self.direction != Vec3::ZERO).then(|| entry(&pair, -self.direction)).flatten();
        exit.map_or(travel, |exit| greater(-exit, travel)) + slack
    }

    /// The contact with `piece`, if the mover starts at rest on it and slides along it or leaves.
    pub(crate) fn rest_on(&self, piece: &Piece<'_>) -> Option<Touch> {
        let (pair, slack) = piece.against(&self.mover.convex);
        let gap = Some(pair.gap()).filter(|gap| gap.distance.abs() <= self.tolerance + slack)?;
        let touch = pair.touch(gap, slack / 2.0);
        let closing = -self.direction.dot(touch.gap.normal);
        // An edge that is being left behind leans over what lies ahead, and is no ground to slide on.
        let is_ground = touch.feature == Feature::Face || closing >= -SHALLOW;
        if is_ground && self.is_sideways(closing, self.length, gap.distance, slack) {
            return Some(touch);
        }
        // A corner that is sunk beside a seam leaves soonest across that, yet it rests on the face.
        let mut rest: Option<Gap> = None;
        pair.for_each_side(&mut |Side { normal, room: distance, is_rim }| {
            if !is_rim
                && gap.distance < 0.0
                && distance >= rest.map_or(-(self.tolerance + slack), |rest| rest.distance)
                && pair.mover.extent(normal) + pair.mover.extent(-normal) > 2.0 * self.tolerance
                && self.is_sideways(-self.direction.dot(normal), self.length, distance, slack)
            {
                rest = Some(Gap { distance, normal, ..gap });
            }
        });
        rest.map(|rest| pair.touch(rest, slack / 2.0))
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

/// The first travel, ahead or behind, at which a mover on a whole line along a unit `direction` touches a
/// bounded target.
pub(super) fn entry(pair: &Pair<'_>, direction: Vec3) -> Option<f64> {
    let clear = pair.room_along(-direction) - pair.mover.reach;
    let pair = Pair { target: &pair.target.shifted(direction * -clear), ..*pair };
    advance(&pair, pair.gap(), direction, f64::INFINITY).map(|(travel, _)| clear + travel)
}

/// The travel along a unit `direction` at which the gap first closes, from `start`, if that is within `far`.
fn advance(pair: &Pair<'_>, start: Gap, direction: Vec3, far: f64) -> Option<(f64, Gap)> {
    let radius = pair.mover.radius + pair.target.radius;
    let gap_at = |travel: f64| {
        let pair = Pair { target: &pair.target.shifted(direction * -travel), ..*pair };
        (pair.gap_if_apart(), greater(pair.precision(), 4.0 * f64::EPSILON * travel))
    };
    let (mut travel, mut gap, mut precision) = (0.0, start, pair.precision());
    let mut last: Option<(f64, f64)> = None;
    for _ in 0..MOST_STEPS {
        if gap.distance <= precision {
            return Some((travel, gap));
        }
        let closing = -direction.dot(gap.normal);
        let mut safe = travel + gap.distance / closing;
        if closing <= PARALLEL || safe > far {
            return None;
        }
        // While the same corner or edge is nearest, the square of the cores' distance is a parabola in the
        // travel. Its root is only a guess, but the gap is convex: if it is still closing there, it was wider
        // all the way, and if it has closed too far, the tangent leads back to a safe place.
        let fall = (gap.distance + radius) * closing;
        if let Some((last_travel, last_fall)) = last.replace((travel, fall)).filter(|_| radius > 0.0) {
            let (bend, excess) =
                ((last_fall - fall) / (travel - last_travel), gap.distance * (gap.distance + 2.0 * radius));
            let guess = travel + excess / (fall + (fall * fall - bend * excess).sqrt());
            if guess > safe
                && let (Ok(there), precision_there) = gap_at(guess)
                && let closing = -direction.dot(there.normal)
                && closing > SHALLOW
                && there.distance + radius > precision_there
            {
                if there.distance >= -precision_there / 16.0 {
                    (travel, gap, precision) = (guess, there, precision_there);
                    if travel > far {
                        return None;
                    }
                    continue;
                }
                safe = greater(safe, guess + there.distance / closing);
                if safe > far {
                    return None;
                }
            }
        }
        let (next, next_precision) = gap_at(safe);
        // Cores that touch have no direction between them, so the plane that was reached keeps its say.
        let reached = |point| Gap { distance: 0.0, point, ..gap };
        gap = match next {
            Ok(next) if next.distance + radius <= next_precision => reached(next.point),
            Ok(next) => next,
            Err(shared) => reached(shared),
        };
        (travel, precision) = (safe, next_precision);
    }
    Some((travel, Gap { converged: false, ..gap }))
}
