//! Exact geometric predicates on a triangle: its normal, the side that a point is on, and whether it is degenerate.

use std::cmp::Ordering;

use crate::math::Vec3;
use crate::math::exact::{ExactVec3, ExtendedF64, Number, accurate, exact_sign};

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

/// The triangle's unit normal, accurate even for a sliver, or `None` if its area is exactly zero.
pub(crate) fn unit_normal(&[a, b, c]: &[Vec3; 3]) -> Option<Vec3> {
    let component = |axis| accurate!(ExactVec3::between(a, b).cross_at(&ExactVec3::between(a, c), axis));
    ExtendedF64::proportions([0, 1, 2].map(component)).try_normalize()
}
