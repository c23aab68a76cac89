//! The watertight ray-triangle test, which gives the exact answer.
//!
//! For a line with origin `o` and direction `d`, the *edge function* of the edge from `a` to `b` is
//! `d . ((a - o) x (b - o))`. Its sign says on which side the line passes that edge. The line meets the triangle,
//! edges included, if no two of the three edge functions have opposite signs. Two triangles that share an edge get
//! the same exact value for it, up to sign, so no ray can pass between them.
//!
//! [`intersect`] first runs the test in `f64` with an error bound, which is derived in `triangle_error_bound.rs`.
//! That decides nearly every case. If it does not, the signs are computed with exact arithmetic. A line that lies
//! in the triangle's plane goes to `triangle_coplanar.rs`. A triangle with zero area is never hit.

use std::cmp::Ordering;

use super::intersection::{FaceSide, LineIntersection};
use super::parameter::{ExactFormula, ExactParameter, Parameter};
use super::triangle_error_bound::{F64TriangleTest, TRIPLE_ERROR, UNDERFLOW};
use super::triangle_point::barycentrics;
use super::{RayLine, triangle_coplanar};
use crate::math::exact::{ExactVec3, ExtendedF64, exact_sign};
use crate::math::{Reals, Vec3};
use crate::shape::predicates::{exact_normal, unit_normal};

#[inline(always)]
pub(crate) fn reals(&[a, b, c]: &[Vec3; 3]) -> [Reals<f64>; 3] {
    [a.into(), b.into(), c.into()]
}

/// Whether the `f64` test proves that the line can meet the triangle only behind its origin.
///
/// For a ray that starts just off a surface, `t` is too small to be accurate, but its sign is usually still
/// certain. Checking this first avoids exact arithmetic.
#[inline(always)]
pub(crate) fn is_behind(line: &RayLine<'_>, corners: &[Vec3; 3]) -> bool {
    F64TriangleTest::new(line.origin.into(), line.direction.into(), line.origin_error(), reals(corners))
        .is_behind
}

/// Intersects an infinite line with a triangle.
#[inline(always)]
pub(crate) fn intersect(line: &RayLine<'_>, corners: &[Vec3; 3]) -> Option<LineIntersection> {
    let test =
        F64TriangleTest::new(line.origin.into(), line.direction.into(), line.origin_error(), reals(corners));
    if test.is_hit {
        let (facing, winding) = if test.is_front { (FaceSide::Front, -1) } else { (FaceSide::Back, 1) };
        let start = Parameter { t: test.t, formula: ExactFormula::Face };
        Some(LineIntersection {
            start,
            end: None,
            normal: test.normal.0.into(),
            barycentrics: test.barycentrics,
            facing,
            winding,
        })
    } else if test.is_miss {
        None
    } else {
        intersect_exactly(line, corners)
    }
}

/// The fallback for cases that `f64` cannot decide.
#[cold]
#[inline(never)]
fn intersect_exactly(line: &RayLine<'_>, corners: &[Vec3; 3]) -> Option<LineIntersection> {
    // Proving that an edge function is zero is the expensive case. If the line passes through a corner, the two
    // edges at that corner are known to give zero and can be skipped.
    let corner_on_line = corners.iter().position(|&corner| line.passes_through(corner));
    let opposite_edge = |corner: usize| (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
    let (mut weights, mut side) = ([ExtendedF64::ZERO; 3], Ordering::Equal);
    for (corner, weight) in weights.iter_mut().enumerate() {
        if corner_on_line.is_none_or(|corner_on_line| corner_on_line == corner) {
            *weight = line.edge_function(opposite_edge(corner));
        }
        side = side.then(weight.sign());
        if weight.sign() == side.reverse() && side.is_ne() {
            return None;
        }
    }
    let normal = unit_normal(corners)?;
    if side.is_eq() {
        return triangle_coplanar::intersect(line, corners, normal);
    }
    // On an edge the hit stands, but it only adds to the winding number if the perturbed line is inside too.
    let passes = (0..3)
        .all(|corner| !weights[corner].is_zero() || perturbed_side(line, opposite_edge(corner)) == side);
    Some(LineIntersection {
        start: ExactParameter::evaluate(line, *corners, ExactFormula::Face).parameter,
        end: None,
        normal,
        barycentrics: barycentrics(ExtendedF64::proportions(weights)),
        facing: if side.is_lt() { FaceSide::Front } else { FaceSide::Back },
        winding: if passes { side as i8 } else { 0 },
    })
}

/// Breaks a tie by symbolic perturbation: returns the sign that a zero edge function takes when the origin moves by
/// `(e, e², e³)` for an infinitesimal `e`.
///
/// The move adds `(e, e², e³) . ((from - to) x d)`, so the first non-zero component of that cross product gives the
/// sign. It depends only on the edge and the direction, so the triangles on both sides agree without any adjacency
/// data.
fn perturbed_side(line: &RayLine<'_>, (from, to): (Vec3, Vec3)) -> Ordering {
    let component = |axis| exact_sign!(ExactVec3::between(to, from).cross_at(&line.exact_direction(), axis));
    (0..3).map(component).find(|sign| sign.is_ne()).unwrap_or(Ordering::Equal)
}

/// Whether a line is exactly parallel to a triangle's plane.
#[inline(always)]
pub(crate) fn is_edge_on(line: &RayLine<'_>, corners: &[Vec3; 3]) -> bool {
    // This is the `determinant` of `triangle_error_bound.rs`, with the same error bound.
    let (ab, ac) = (corners[1] - corners[0], corners[2] - corners[0]);
    let error = line.direction.max_abs() * TRIPLE_ERROR * (ab.max_abs() * ac.max_abs()) + UNDERFLOW;
    line.direction.dot(ab.cross(ac)).abs() <= error && is_exactly_edge_on(line, corners)
}

#[cold]
fn is_exactly_edge_on(line: &RayLine<'_>, corners: &[Vec3; 3]) -> bool {
    exact_sign!(line.exact_direction().dot(&exact_normal(corners))).is_eq()
}
