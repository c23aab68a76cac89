//! The first contact of two convex pieces that turn, by conservative advancement (Mirtich 1996).
//!
//! Each step finds the gap, and goes on for as long as the room along its normal is sure to last. The usual
//! bound on that is of first order, and crawls where a fast spin hardly closes the gap. This one is of second.

use super::motion::rotation_by;
use super::{Piece, Stop};
use crate::math::{Vec3, greater, lesser};
use crate::shape::convex::{Convex, Core, Gap, Pair};

/// Enough for a near miss on each of some hundred turns.
const MOST_STEPS: usize = 2048;

/// Halvings in the search for a step's end. Stopping early only shortens the step.
const MOST_HALVINGS: usize = 64;

/// The motions of a mover and a target over one unit of time, as seen from the mover's origin.
#[derive(Clone, Copy)]
pub(super) struct Spin {
    pub(super) mover_turn: Vec3,
    pub(super) target_turn: Vec3,
    /// Where the target's origin starts, and how far it goes.
    pub(super) pivot: Vec3,
    pub(super) shift: Vec3,
}

impl Spin {
    /// Where `piece` stops `mover`, if it does by the time `far`. A smaller `far` never changes a stop.
    pub(super) fn stop_at(
        &self,
        mover: &Convex<'_>,
        piece: &Piece<'_>,
        tolerance: f64,
        far: f64,
    ) -> Option<Stop> {
        let about_pivot = piece.convex.shifted(-self.pivot);
        let (mut time, mut steps) = (0.0, 0);
        while time <= far {
            let pivot = self.pivot + self.shift * time;
            let mover = mover.turned(&rotation_by(self.mover_turn * time));
            let target = about_pivot.turned(&rotation_by(self.target_turn * time)).shifted(pivot);
            let pair = Pair { mover: &mover, target: &target };
            let (gap, slack) = (pair.gap(), pair.slack(piece.grain));
            let touch = pair.touch(gap, slack / 2.0);
            let outlook = Outlook::new(self, &pair, pivot, gap);
            let stop = |converged: bool| {
                let mut stop =
                    Stop::new(time, touch, greater(outlook.closing, mover.reach), slack, tolerance);
                stop.touch.gap.converged &= converged;
                Some(stop)
            };
            if gap.distance < -(tolerance + slack) {
                return stop(true);
            }

            // Sliding over a face clears all of the piece, edges and all. So does turning flat on top of it.
            let axes = [self.target_turn, self.mover_turn].into_iter().filter_map(Vec3::try_normalize);
            let is_sliding = axes.flat_map(|axis| [axis, -axis]).chain([touch.face_normal]).any(|normal| {
                let over = Outlook::new(self, &pair, pivot, Gap { normal, ..gap });
                let now = over.room_at(0.0);
                now >= -(tolerance + slack) && over.room_at(1.0 - time) >= lesser(now, 0.0) - slack / 2.0
            });
            let is_touching = gap.distance <= slack / 4.0;
            if !is_sliding && is_touching && outlook.closing > slack {
                return stop(true);
            }
            let floor = if is_touching { -(tolerance + slack / 2.0) } else { 0.0 };
            if is_sliding || outlook.room_at(1.0 - time) >= floor {
                return None;
            }
            let next = time + outlook.lasts_for(floor, 1.0 - time);
            if next == time || steps == MOST_STEPS {
                return stop(steps < MOST_STEPS);
            }
            (time, steps) = (next, steps + 1);
        }
        None
    }
}

/// A lower bound on the room along one normal as time goes on. It is concave, so if it is high enough at two
/// times, it is between them.
///
/// The normal turns with the target, which then keeps its extent along it. Each point of the mover has a
/// height along the normal, which is no less than its tangent in time less a term in the square. The least of
/// the tangents is one call of the support function.
struct Outlook<'a> {
    mover: &'a Convex<'a>,
    normal: Vec3,
    /// How fast the normal changes as the mover sees it.
    normal_rate: Vec3,
    /// The room at the mover's origin, and its rate of change.
    base: f64,
    base_rate: f64,
    /// Half the most that any height's second derivative can be.
    bend: f64,
    /// How fast the gap closes at its point.
    closing: f64,
}

impl<'a> Outlook<'a> {
    fn new(spin: &Spin, pair: &Pair<'a>, pivot: Vec3, gap: Gap) -> Self {
        let (normal, mover) = (gap.normal, pair.mover);
        let target_turn = visible_turn(&pair.target.shifted(-pivot), spin.target_turn);
        let mover_turn = visible_turn(mover, spin.mover_turn);
        let (swing, normal_rate) = (target_turn.cross(normal), (target_turn - mover_turn).cross(normal));
        let base_rate = -spin.shift.dot(normal) - pivot.dot(swing);

        // A point x of the mover has the height n.x - n.pivot. These bound the second derivative of each term.
        let (sway, distance) = (swing.length(), greater(pivot.length(), (pivot + spin.shift).length()));
        let of_pivot = sway * (target_turn.length() * distance + 2.0 * spin.shift.length());
        let tilt =
            lesser(mover_turn.length(), mover_turn.cross(normal).length() + mover_turn.length() * sway);
        let of_mover = sway * (target_turn.length() + 2.0 * mover_turn.length()) + mover_turn.length() * tilt;
        let on_core = gap.point + normal * (gap.distance + mover.radius);
        Self {
            mover,
            normal,
            normal_rate,
            base: -pair.target.extent(normal) - mover.radius,
            base_rate,
            bend: (of_pivot + of_mover * mover.core_radius()) / 2.0,
            closing: -base_rate - normal_rate.dot(on_core),
        }
    }

    fn room_at(&self, time: f64) -> f64 {
        let normal = self.normal + self.normal_rate * time;
        self.base + (self.base_rate - self.bend * time) * time + self.mover.support(-normal).dot(normal)
    }

    /// A time for which the room stays at least `floor`, given one by which it may not.
    fn lasts_for(&self, floor: f64, too_long: f64) -> f64 {
        let (mut safe, mut unsure) = (0.0, too_long);
        for _ in 0..MOST_HALVINGS {
            let middle = (safe + unsure) / 2.0;
            *(if self.room_at(middle) >= floor { &mut safe } else { &mut unsure }) = middle;
        }
        safe
    }
}

/// `turn`, or zero if `piece` is round about that axis and so stays as it is: a roller, a top or a wheel.
fn visible_turn(piece: &Convex<'_>, turn: Vec3) -> Vec3 {
    let [x, y, z] = piece.axes;
    let rounding = 16.0 * f64::EPSILON * piece.reach;
    let is_on_axis = |point: Vec3| point.cross(turn).length() <= rounding * turn.length();
    let is_round = match piece.core {
        Core::Point | Core::Segment => true,
        Core::Cylinder => [x.dot(x) - z.dot(z), x.dot(z), x.dot(y), z.dot(y)]
            .iter()
            .all(|fault| fault.abs() <= rounding * piece.reach),
        _ => false,
    };
    if is_round && is_on_axis(piece.center) && is_on_axis(y) { Vec3::ZERO } else { turn }
}
