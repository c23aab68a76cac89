//! The ray parameter `t` of an intersection, and the exact ordering of two of them.
//!
//! A [`Parameter`] holds a rounded `t`, which decides nearly every comparison. When two values are too close for
//! that, each is expressed as a fraction of polynomials in the input coordinates, and the fractions are compared
//! with exact arithmetic.
//!
//! Ties are common, because every triangle around an edge or a corner is hit at the same point. Most are settled by
//! comparing coordinates: a point that has a known coordinate is described as the crossing of that axis plane.

use std::cmp::Ordering;

use super::RayLine;
use crate::accel::PARAMETER_ERROR;
use crate::math::exact::{ExactVec3, Number, accurate, exact_sign, two_sum};
use crate::math::{Vec3, greater};
use crate::shape::predicates::{exact_normal, perpendicular_axis};

/// A position along a line: a rounded `t`, and which formula gives its exact value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    /// Its relative error is at most half of [`PARAMETER_ERROR`], and its sign is exact.
    pub(crate) t: f64,
    pub(crate) formula: ExactFormula,
}

/// How the exact `t` is computed from the line and, for `Face` and `Edge`, a triangle's corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ExactFormula {
    /// The stored `t` counts as exact. This is used for the limits of a range, and for curved surfaces, whose true
    /// `t` is irrational.
    Given,
    /// Where the line crosses the triangle's plane.
    Face,
    /// Where a line in the triangle's plane crosses the edge from `corner` to the next, projected along `axis`.
    Edge { corner: u8, axis: u8 },
    /// Where the line crosses the plane of the points that have this `coordinate` on `axis`.
    AxisPlane { axis: u8, coordinate: f64 },
}

impl Parameter {
    #[inline(always)]
    pub(crate) fn given(t: f64) -> Self {
        Self { t, formula: ExactFormula::Given }
    }

    /// Where the line crosses the face or the edge that `formula` names, to which it must not be parallel.
    /// `has_weight` marks the corners whose barycentric weights at that point are not zero.
    #[inline(always)]
    pub(super) fn on_triangle(
        line: &RayLine<'_>,
        corners @ &[a, b, c]: &[Vec3; 3],
        formula: ExactFormula,
        has_weight: [bool; 3],
    ) -> Self {
        // The numerator and the denominator are the same linear function, of an offset and of the direction.
        let (from, to) = match formula {
            ExactFormula::Edge { corner, .. } => {
                (corners[usize::from(corner)], corners[usize::from(corner + 1) % 3])
            }
            _ => (a, b),
        };
        let quick = |vector| match formula {
            ExactFormula::Edge { axis, .. } => line.cross_component(vector, to - from, axis.into()),
            _ => line.triple_product(vector, b - a, c - a),
        };
        let exact = || ExactParameter { line: *line, points: *corners, parameter: Self { t: 0.0, formula } };
        let numerator = quick(from - line.origin).unwrap_or_else(|| accurate!(exact().numerator()));
        let denominator = quick(line.direction).unwrap_or_else(|| accurate!(exact().denominator()));
        // If the corners with weight share a coordinate, the point has it too.
        let corner = if has_weight[0] { 0 } else { 2 - usize::from(has_weight[1]) };
        let (point, other) = (corners[corner], |n: usize| corners[if has_weight[n] { n } else { corner }]);
        let (second, third) = (other(1), other(2));
        let is_known = |&axis: &usize| {
            (line.direction[axis] != 0.0) & (point[axis] == second[axis]) & (point[axis] == third[axis])
        };
        let plane = |axis| ExactFormula::AxisPlane { axis: axis as u8, coordinate: point[axis] };
        Self { t: numerator.over(denominator), formula: (0..3).find(is_known).map_or(formula, plane) }
    }

    /// Whether both are crossings of the same axis plane. On one line, they are then exactly equal.
    #[inline(always)]
    pub(crate) fn is_on_same_plane(self, other: Self) -> bool {
        matches!(self.formula, ExactFormula::AxisPlane { .. }) && self.formula == other.formula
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

impl ExactParameter<'_> {
    /// The exact `t` is this divided by [`denominator`](Self::denominator).
    pub(super) fn numerator<N: Number>(&self) -> N {
        match self.parameter.formula {
            ExactFormula::Given => self.parameter.t.into(),
            ExactFormula::Face => self.line.exact_offset(self.points[0]).dot(&exact_normal(&self.points)),
            ExactFormula::Edge { corner, axis } => self
                .line
                .exact_offset(self.points[usize::from(corner)])
                .cross_at(&self.edge(corner), axis.into()),
            ExactFormula::AxisPlane { axis, coordinate } => {
                N::from(coordinate) - self.line.exact_origin().0[usize::from(axis)]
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

    #[inline(never)]
    fn compare(&self, other: &Self) -> Ordering {
        if let Some(order) = self.compare_axis_planes(other) {
            order
        } else if self.is_known_tie(other) {
            Ordering::Equal
        } else {
            self.compare_fractions(other)
        }
    }

    /// The general comparison, by cross-multiplication.
    #[cold]
    pub(super) fn compare_fractions(&self, other: &Self) -> Ordering {
        fn difference<N: Number>(a: &ExactParameter<'_>, b: &ExactParameter<'_>) -> N {
            a.numerator::<N>() * b.denominator() - b.numerator::<N>() * a.denominator()
        }
        let order = exact_sign!(difference(self, other));
        if order.is_eq() || exact_sign!(self.denominator()) == exact_sign!(other.denominator()) {
            order
        } else {
            order.reverse()
        }
    }

    /// The axis and the coordinate of an axis plane that the line crosses at this parameter, if one is known.
    #[inline(always)]
    fn axis_plane(&self) -> Option<(usize, f64)> {
        match self.parameter.formula {
            ExactFormula::AxisPlane { axis, coordinate } => Some((axis.into(), coordinate)),
            ExactFormula::Face => perpendicular_axis(&self.points).map(|axis| (axis, self.points[0][axis])),
            _ => None,
        }
    }

    /// Orders the crossings of two axis planes that are approached at the same rate, as they are along a lattice.
    /// The denominators are then equal, and the numerators are differences of two coordinates.
    #[inline(always)]
    fn compare_axis_planes(&self, other: &Self) -> Option<Ordering> {
        let (first, second) = (self.axis_plane()?, other.axis_plane()?);
        if self.line.triangle_origin.is_some() || other.line.triangle_origin.is_some() {
            return (first == second && self.line == other.line).then_some(Ordering::Equal);
        }
        // Rounding is monotonic, so pairs of a rounded difference and its remainder are in lexicographic order.
        let fraction = |line: &RayLine<'_>, (axis, plane): (usize, f64)| {
            let sense = line.direction[axis].signum();
            let ahead = |coordinate: f64| two_sum(coordinate * sense, -line.origin[axis] * sense);
            (ahead(plane), line.end.map_or((line.direction[axis].abs(), 0.0), |end| ahead(end[axis])))
        };
        let (first, second) = (fraction(&self.line, first), fraction(&other.line, second));
        if first.1 == second.1 { first.0.partial_cmp(&second.0) } else { None }
    }

    /// Detects the other ties that are common in real models with little or no arithmetic: doubled faces, and a line
    /// through a corner or an edge that two faces share. `false` means "not known".
    fn is_known_tie(&self, other: &Self) -> bool {
        let ends = |points: &[Vec3; 3], corner: u8| {
            (points[usize::from(corner)], points[usize::from(corner + 1) % 3])
        };
        match (self.parameter.formula, other.parameter.formula) {
            _ if self.line != other.line => false,
            (ExactFormula::Face, ExactFormula::Face) => self.is_on_shared_part(other),
            (ExactFormula::Edge { corner: first, .. }, ExactFormula::Edge { corner: second, .. }) => {
                let (edge, (from, to)) = (ends(&self.points, first), ends(&other.points, second));
                edge == (from, to) || edge == (to, from)
            }
            _ => false,
        }
    }

    /// Whether the line passes through a corner, an edge or a face that two triangles share.
    fn is_on_shared_part(&self, other: &Self) -> bool {
        // The line crosses each plane only once. If it passes through a point of both triangles, both crossings are
        // there.
        let mut shared = self.points.into_iter().filter(|point| other.points.contains(point));
        match (shared.next(), shared.next(), shared.next()) {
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
