//! Places along a line: an `f64` for speed, and a recipe for the exact value to settle near ties with.

use std::cmp::Ordering;

use super::Line;
use crate::accel::PARAMETER_ERROR;
use crate::math::exact::{Number, Triple, accurate, exact_sign};
use crate::math::{Vec3, greater};

/// A place along a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    /// Within half of [`PARAMETER_ERROR`] of the exact value, and with exactly its sign.
    pub(crate) t: f64,
    pub(crate) locus: Locus,
}

/// How the exact value follows from a line and three points: a triangle's corners, or a box's low and high one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Locus {
    /// `t` itself counts as exact. Curved surfaces have no rational value to offer.
    Given,
    /// Where the line crosses the triangle's plane.
    Face,
    /// Where a line in the triangle's plane crosses the edge from `corner` to the next, seen along `axis`.
    Edge { corner: u8, axis: u8 },
    /// Where the line crosses the plane across `axis` through `corner`.
    Wall { corner: u8, axis: u8 },
}

impl Parameter {
    #[inline(always)]
    pub(crate) fn given(t: f64) -> Self {
        Self { t, locus: Locus::Given }
    }

    /// Whether it is beyond every place that has the value `t`.
    #[inline(always)]
    pub(crate) fn is_surely_beyond(self, t: f64) -> bool {
        self.t > t && !could_be_equal(self.t, t)
    }

    /// Orders two places exactly. `witnesses` is only called if the `f64` values leave doubt.
    #[inline(always)]
    pub(crate) fn compare<'a>(self, other: Self, witnesses: impl FnOnce() -> [Witness<'a>; 2]) -> Ordering {
        let both_exact = self.locus == Locus::Given && other.locus == Locus::Given;
        if both_exact || !could_be_equal(self.t, other.t) {
            return self.t.partial_cmp(&other.t).unwrap_or(Ordering::Equal);
        }
        let [first, second] = witnesses();
        first.compare(&second)
    }
}

/// Whether the errors of two parameters, or of two distances, could hide their order.
#[inline(always)]
pub(super) fn could_be_equal(a: f64, b: f64) -> bool {
    let size = greater(a.abs(), b.abs());
    (a - b).abs() <= size * PARAMETER_ERROR + f64::MIN_POSITIVE && size < f64::INFINITY && size > 0.0
}

/// All that the exact value of a [`Parameter`] depends on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Witness<'a> {
    pub(crate) line: Line<'a>,
    pub(crate) points: [Vec3; 3],
    pub(crate) parameter: Parameter,
}

impl<'a> Witness<'a> {
    /// The witness of `locus`, with `t` worked out. The line must not be parallel to what it crosses.
    pub(super) fn locate(line: &Line<'a>, points: [Vec3; 3], locus: Locus) -> Self {
        let mut witness = Self { line: *line, points, parameter: Parameter { t: 0.0, locus } };
        witness.parameter.t = accurate!(witness.numerator()).over(accurate!(witness.denominator()));
        witness
    }

    /// The exact value is this over [`denominator`](Self::denominator).
    pub(super) fn numerator<N: Number>(&self) -> N {
        match self.parameter.locus {
            Locus::Given => self.parameter.t.into(),
            Locus::Face => self.line.exact_offset(self.points[0]).dot(&exact_normal(&self.points)),
            Locus::Edge { corner, axis } => self
                .line
                .exact_offset(self.points[usize::from(corner)])
                .cross_at(&self.edge(corner), axis.into()),
            Locus::Wall { corner, axis } => {
                let axis = usize::from(axis);
                N::from(self.points[usize::from(corner)][axis]) - self.line.exact_origin().0[axis]
            }
        }
    }

    pub(super) fn denominator<N: Number>(&self) -> N {
        let direction = self.line.exact_direction();
        match self.parameter.locus {
            Locus::Given => 1.0.into(),
            Locus::Face => direction.dot(&exact_normal(&self.points)),
            Locus::Edge { corner, axis } => direction.cross_at(&self.edge(corner), axis.into()),
            Locus::Wall { axis, .. } => direction.0[usize::from(axis)],
        }
    }

    fn edge<N: Number>(&self, corner: u8) -> Triple<N> {
        Triple::between(self.points[usize::from(corner)], self.points[usize::from(corner + 1) % 3])
    }

    #[cold]
    fn compare(&self, other: &Self) -> Ordering {
        fn difference<N: Number>(a: &Witness<'_>, b: &Witness<'_>) -> N {
            a.numerator::<N>() * b.denominator() - b.numerator::<N>() * a.denominator()
        }
        if self.is_plainly_at(other) {
            return Ordering::Equal;
        }
        let order = exact_sign!(difference(self, other));
        if order.is_eq() || exact_sign!(self.denominator()) == exact_sign!(other.denominator()) {
            order
        } else {
            order.reverse()
        }
    }

    /// The ties that are common in real models, which need little arithmetic or none: doubled faces, overlapping
    /// walls, and a line through a corner or an edge that two faces share.
    fn is_plainly_at(&self, other: &Self) -> bool {
        if (self.parameter.locus, other.parameter.locus) != (Locus::Face, Locus::Face)
            || self.line != other.line
        {
            return false;
        }
        let level = |axis: usize| {
            self.points.iter().chain(&other.points).all(|point| point[axis] == self.points[0][axis])
        };
        // The line crosses each plane once, so a point that it shares with both is where.
        let mut shared = self.points.into_iter().filter(|point| other.points.contains(point));
        (0..3).any(level)
            || match (shared.next(), shared.next(), shared.next()) {
                (None, ..) => false,
                (Some(corner), None, _) => self.line.passes_through(corner),
                (Some(from), Some(to), None) => {
                    self.line.passes_through(from)
                        || self.line.passes_through(to)
                        || self.line.edge_function((from, to)).is_zero()
                }
                (Some(_), Some(_), Some(_)) => true,
            }
    }
}

/// Twice a triangle's area, along its normal.
pub(crate) fn exact_normal<N: Number>(&[a, b, c]: &[Vec3; 3]) -> Triple<N> {
    Triple::between(a, b).cross(&Triple::between(a, c))
}
