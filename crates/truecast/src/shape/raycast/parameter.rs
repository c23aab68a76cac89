//! The ray parameter `t` of an intersection, and the exact ordering of two of them.
//!
//! A [`Parameter`] holds a rounded `t`, which decides nearly every comparison. When two values are too close for
//! that, each is expressed as a fraction of polynomials in the input coordinates, and the fractions are compared
//! with exact arithmetic.

use std::cmp::Ordering;

use super::RayLine;
use crate::accel::PARAMETER_ERROR;
use crate::math::exact::{ExactVec3, Number, accurate, exact_sign};
use crate::math::{Vec3, greater};
use crate::shape::predicates::exact_normal;

/// A position along a line: a rounded `t`, and which formula gives its exact value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    /// Its relative error is at most half of [`PARAMETER_ERROR`], and its sign is exact.
    pub(crate) t: f64,
    pub(crate) formula: ExactFormula,
}

/// How the exact `t` is computed from the line and three points. The points are a triangle's corners, or the low
/// and the high corner of a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExactFormula {
    /// The stored `t` counts as exact. This is used for the limits of a range, and for curved surfaces, whose true
    /// `t` is irrational.
    Given,
    /// Where the line crosses the triangle's plane.
    Face,
    /// Where a line in the triangle's plane crosses the edge from `corner` to the next, projected along `axis`.
    Edge { corner: u8, axis: u8 },
    /// Where the line crosses the plane that is perpendicular to `axis` and passes through `corner`.
    AxisPlane { corner: u8, axis: u8 },
}

impl Parameter {
    #[inline(always)]
    pub(crate) fn given(t: f64) -> Self {
        Self { t, formula: ExactFormula::Given }
    }

    /// Whether the exact value is certainly greater than that of any parameter whose rounded value is `t`.
    #[inline(always)]
    pub(crate) fn is_surely_beyond(self, t: f64) -> bool {
        self.t > t && !could_be_equal(self.t, t)
    }

    /// Orders two parameters exactly. `exact_forms` is only called if the rounded values are too close to decide.
    #[inline(always)]
    pub(crate) fn compare<'a>(
        self,
        other: Self,
        exact_forms: impl FnOnce() -> [ExactParameter<'a>; 2],
    ) -> Ordering {
        let both_exact = self.formula == ExactFormula::Given && other.formula == ExactFormula::Given;
        if both_exact || !could_be_equal(self.t, other.t) {
            return self.t.partial_cmp(&other.t).unwrap_or(Ordering::Equal);
        }
        let [first, second] = exact_forms();
        first.compare(&second)
    }
}

/// Whether two rounded parameters, or two distances, are so close that their errors could change their order.
#[inline(always)]
pub(super) fn could_be_equal(a: f64, b: f64) -> bool {
    let size = greater(a.abs(), b.abs());
    (a - b).abs() <= size * PARAMETER_ERROR + f64::MIN_POSITIVE && size < f64::INFINITY && size > 0.0
}

/// A [`Parameter`] together with the line and the points that its exact value is computed from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExactParameter<'a> {
    pub(crate) line: RayLine<'a>,
    pub(crate) points: [Vec3; 3],
    pub(crate) parameter: Parameter,
}

impl<'a> ExactParameter<'a> {
    /// Evaluates `formula` to get the rounded `t`. The line must not be parallel to the plane or edge that it
    /// crosses.
    pub(super) fn evaluate(line: &RayLine<'a>, points: [Vec3; 3], formula: ExactFormula) -> Self {
        let mut exact_parameter = Self { line: *line, points, parameter: Parameter { t: 0.0, formula } };
        exact_parameter.parameter.t =
            accurate!(exact_parameter.numerator()).over(accurate!(exact_parameter.denominator()));
        exact_parameter
    }

    /// The exact `t` is this divided by [`denominator`](Self::denominator).
    pub(super) fn numerator<N: Number>(&self) -> N {
        match self.parameter.formula {
            ExactFormula::Given => self.parameter.t.into(),
            ExactFormula::Face => self.line.exact_offset(self.points[0]).dot(&exact_normal(&self.points)),
            ExactFormula::Edge { corner, axis } => self
                .line
                .exact_offset(self.points[usize::from(corner)])
                .cross_at(&self.edge(corner), axis.into()),
            ExactFormula::AxisPlane { corner, axis } => {
                let axis = usize::from(axis);
                N::from(self.points[usize::from(corner)][axis]) - self.line.exact_origin().0[axis]
            }
        }
    }

    pub(super) fn denominator<N: Number>(&self) -> N {
        let direction = self.line.exact_direction();
        match self.parameter.formula {
            ExactFormula::Given => 1.0.into(),
            ExactFormula::Face => direction.dot(&exact_normal(&self.points)),
            ExactFormula::Edge { corner, axis } => direction.cross_at(&self.edge(corner), axis.into()),
            ExactFormula::AxisPlane { axis, .. } => direction.0[usize::from(axis)],
        }
    }

    fn edge<N: Number>(&self, corner: u8) -> ExactVec3<N> {
        ExactVec3::between(self.points[usize::from(corner)], self.points[usize::from(corner + 1) % 3])
    }

    #[cold]
    fn compare(&self, other: &Self) -> Ordering {
        fn difference<N: Number>(a: &ExactParameter<'_>, b: &ExactParameter<'_>) -> N {
            a.numerator::<N>() * b.denominator() - b.numerator::<N>() * a.denominator()
        }
        if self.is_known_tie(other) {
            return Ordering::Equal;
        }
        let order = exact_sign!(difference(self, other));
        if order.is_eq() || exact_sign!(self.denominator()) == exact_sign!(other.denominator()) {
            order
        } else {
            order.reverse()
        }
    }

    /// Detects the ties that are common in real models with little or no arithmetic: doubled faces, overlapping
    /// axis-aligned walls, and a line through a corner or an edge that two faces share. `false` means "not known".
    fn is_known_tie(&self, other: &Self) -> bool {
        if (self.parameter.formula, other.parameter.formula) != (ExactFormula::Face, ExactFormula::Face)
            || self.line != other.line
        {
            return false;
        }
        let level = |axis: usize| {
            self.points.iter().chain(&other.points).all(|point| point[axis] == self.points[0][axis])
        };
        // The line crosses each plane only once. If it passes through a point of both triangles, both crossings are
        // there.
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
