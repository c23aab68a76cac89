//! Lines, rays and segments, and the intersection of two of them.
//!
//! Whether and how they intersect is decided by the signs of cross products (orientation predicates). Each is
//! evaluated in `f64` with an error bound, and in higher precision only if that bound leaves it in doubt.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::intersection::{Intersection, Kind};
use crate::Vec2;
use crate::math::ROUNDING;
use crate::math::exact::{ACCURACY, ExtendedF64, Number, accurate};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    Segment,
    Ray,
    Line,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Straight {
    pub(super) from: Vec2,
    /// The end of a segment, or the direction of a ray or a line. It is stored as the user gave it, so that nothing
    /// is rounded.
    pub(super) tip: Vec2,
    pub(super) extent: Extent,
}

/// A direction, stored as the two points whose difference it is so that it has no rounding error: the tail, and then
/// the head.
pub(super) type ExactDirection = [Vec2; 2];

fn cross_of<N: Number>(u: ExactDirection, v: ExactDirection) -> N {
    let step = |from: f64, to: f64| N::from(to) - N::from(from);
    step(u[0].x, u[1].x) * step(v[0].y, v[1].y) - step(u[0].y, u[1].y) * step(v[0].x, v[1].x)
}

/// The cross product of two directions. Its sign is exact.
#[inline]
pub(super) fn exact_cross(u: ExactDirection, v: ExactDirection) -> ExtendedF64 {
    // Each product has three roundings, and their difference adds a fourth. A factor of five also covers the rounding
    // of the bound itself.
    let (ours, theirs) = (u[1] - u[0], v[1] - v[0]);
    let (plus, minus) = (ours.x * theirs.y, ours.y * theirs.x);
    let error = 5.0 * ROUNDING * (plus.abs() + minus.abs()) + f64::MIN_POSITIVE;
    if error < ACCURACY * (plus - minus).abs() { (plus - minus).into() } else { precise_cross(u, v) }
}

#[inline(never)]
fn precise_cross(u: ExactDirection, v: ExactDirection) -> ExtendedF64 {
    accurate!(cross_of(u, v))
}

impl Straight {
    pub(super) fn exact_direction(&self) -> ExactDirection {
        [if self.extent == Extent::Segment { self.from } else { Vec2::ZERO }, self.tip]
    }

    /// The vector that one unit of the parameter adds.
    pub(super) fn step(&self) -> Vec2 {
        let [tail, head] = self.exact_direction();
        head - tail
    }

    pub(super) fn range(&self) -> [f64; 2] {
        match self.extent {
            Extent::Segment => [0.0, 1.0],
            Extent::Ray => [0.0, f64::INFINITY],
            Extent::Line => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }

    pub(super) fn at(&self, along: f64) -> Vec2 {
        if self.extent == Extent::Segment && along > 0.5 {
            self.tip - self.step() * (1.0 - along)
        } else {
            self.from + self.step() * along
        }
    }

    /// The parameter of the closest point to `point` on the full line.
    pub(super) fn project(&self, point: Vec2) -> f64 {
        let step = self.step();
        (point - self.from).dot(step) / step.dot(step)
    }

    /// The orientation of this curve's start relative to `other`, and the sign of that of its end if it has one. It
    /// is `None` if this is a segment that lies strictly on one side of `other`.
    fn orientations(&self, other: &Self) -> Option<(ExtendedF64, Option<Ordering>)> {
        // At each joint of a chain, a point is the end of the other segment. Without this shortcut, it would take
        // exact arithmetic to show that the cross product is zero there.
        let is_end = |point| other.extent == Extent::Segment && point == other.tip;
        let side = |point| {
            if is_end(point) {
                ExtendedF64::ZERO
            } else {
                exact_cross(other.exact_direction(), [other.from, point])
            }
        };
        let (start, end) = (side(self.from), (self.extent == Extent::Segment).then(|| side(self.tip).sign()));
        (start.is_zero() || end != Some(start.sign())).then_some((start, end))
    }

    /// The parameter at which this curve reaches the other's line, and whether that is at an end. It takes the result
    /// of `orientations`, and the cross product of the two directions.
    fn parameter_at_crossing(
        &self,
        (start, end): (ExtendedF64, Option<Ordering>),
        denominator: ExtendedF64,
    ) -> Option<(f64, bool)> {
        let along = start.over(denominator) + 0.0;
        match self.extent {
            Extent::Line => Some((along, false)),
            _ if start.is_zero() => Some((0.0, true)),
            _ if end == Some(Equal) => Some((1.0, true)),
            Extent::Ray => (along > 0.0).then_some((along, false)),
            Extent::Segment => Some((along.min(1.0 - ROUNDING), false)),
        }
    }

    /// The intersection of the two curves, with closed ends and no tolerance.
    pub(super) fn intersect(&self, other: &Self) -> Option<Intersection> {
        let (ours, theirs) = (self.orientations(other)?, other.orientations(self)?);
        let denominator = exact_cross(self.exact_direction(), other.exact_direction());
        if denominator.is_zero() {
            return if ours.0.is_zero() { self.collinear_overlap(other) } else { None };
        }
        let (along, is_our_end) = self.parameter_at_crossing(ours, denominator)?;
        let (their_along, is_their_end) =
            other.parameter_at_crossing(theirs, denominator.times((-1.0).into()))?;
        let point = match (is_our_end, is_their_end) {
            (true, _) => self.at(along),
            (_, true) => other.at(their_along),
            _ => {
                // The error of a computed point grows with its distance from the curve's start, so the curve with the
                // nearer start is used.
                let way = |straight: &Self, along: f64| straight.step().max_abs() * along.abs();
                let is_nearer = way(self, along) <= way(other, their_along);
                self.clamp_to_bounds(other.clamp_to_bounds(if is_nearer {
                    self.at(along)
                } else {
                    other.at(their_along)
                }))
            }
        };
        let kind = if is_our_end || is_their_end { Kind::Touch } else { Kind::Crossing };
        Some(Intersection::at(kind, point, [along, their_along]))
    }

    /// Clamps a rounded point to the bounding box of this curve, so that it lies exactly on a curve that is parallel
    /// to an axis.
    fn clamp_to_bounds(&self, point: Vec2) -> Vec2 {
        if self.extent == Extent::Segment {
            return point.max(self.from.min(self.tip)).min(self.from.max(self.tip));
        }
        [0, 1].map(|axis| if self.tip[axis] == 0.0 { self.from[axis] } else { point[axis] }).into()
    }

    /// The overlap or the touch of two collinear curves.
    pub(super) fn collinear_overlap(&self, other: &Self) -> Option<Intersection> {
        // Points on one line can be ordered by a single coordinate, which needs no arithmetic.
        let axis = usize::from(self.step().y.abs() > self.step().x.abs());
        let forward = self.step()[axis].signum();
        let stops = |straight: &Self| {
            let sense = straight.step()[axis].signum() * forward;
            let mut stops = straight.range().map(|along| match along.is_finite() {
                true => (straight.at(along)[axis] * forward, Some(straight.at(along))),
                false => (along * sense, None),
            });
            if sense < 0.0 {
                stops.reverse();
            }
            stops
        };
        let (ours, theirs) = (stops(self), stops(other));
        let first = if theirs[0].0 > ours[0].0 { theirs[0] } else { ours[0] };
        let last = if theirs[1].0 < ours[1].0 { theirs[1] } else { ours[1] };
        let kind = match first.0.partial_cmp(&last.0)? {
            Less => Kind::Overlap,
            Equal => Kind::Touch,
            Greater => return None,
        };
        let parameter =
            |straight: &Self, key: f64| (key * forward - straight.from[axis]) / straight.step()[axis] + 0.0;
        let point = first.1.or(last.1).unwrap_or(self.from);
        Some(Intersection {
            kind,
            point,
            along: [self, other].map(|straight| parameter(straight, point[axis] * forward)),
            spans: [self, other].map(|straight| [first, last].map(|stop| parameter(straight, stop.0))),
        })
    }
}
