//! Exact geometric predicates on a triangle: its normal, the side that a point is on, and whether it is degenerate.

use std::cmp::Ordering;

use crate::math::exact::{ExactVec3, ExtendedF64, Number, accurate, exact_sign};
use crate::math::{ROUNDING, Vec3};

/// The triangle's normal, whose length is twice its area.
pub(crate) fn exact_normal<N: Number>(&[a, b, c]: &[Vec3; 3]) -> ExactVec3<N> {
    ExactVec3::between(a, b).cross(&ExactVec3::between(a, c))
}

/// The exact orientation test (orient3d). Returns `Greater` if `point` is on the front side of the triangle.
pub(crate) fn plane_side(triangle: &[Vec3; 3], point: Vec3) -> Ordering {
    exact_sign!(ExactVec3::between(triangle[0], point).dot(&exact_normal(triangle)))
}

/// Whether the three corners are exactly collinear.
pub(crate) fn has_zero_area([a, b, c]: [Vec3; 3]) -> bool {
    (0..3).all(|axis| exact_sign!(ExactVec3::between(a, b).cross_at(&ExactVec3::between(a, c), axis)).is_eq())
}

/// An axis on which all three corners have the same coordinate, so that the triangle is perpendicular to it.
#[inline]
pub(crate) fn perpendicular_axis([a, b, c]: &[Vec3; 3]) -> Option<usize> {
    let is_flat = |a: f64, b: f64, c: f64| u8::from((a == b) & (a == c));
    let axes = is_flat(a.x, b.x, c.x) | is_flat(a.y, b.y, c.y) << 1 | is_flat(a.z, b.z, c.z) << 2;
    (axes != 0).then_some(axes.trailing_zeros() as usize)
}

/// The triangle's unit normal, accurate even for a sliver, or `None` if its area is exactly zero.
pub(crate) fn unit_normal(corners @ &[a, b, c]: &[Vec3; 3]) -> Option<Vec3> {
    if perpendicular_axis(corners).is_some() {
        // Two components are exactly zero, so only the sign of the third matters. That has two terms, and each is
        // rounded four times.
        let (ab, ac) = (b - a, c - a);
        let normal = ab.cross(ac);
        if normal.max_abs() > 9.0 * ROUNDING * (ab.max_abs() * ac.max_abs()) + f64::MIN_POSITIVE {
            return Some(normal / normal.max_abs());
        }
    }
    let component = |axis| accurate!(ExactVec3::between(a, b).cross_at(&ExactVec3::between(a, c), axis));
    ExtendedF64::proportions([0, 1, 2].map(component)).try_normalize()
}
