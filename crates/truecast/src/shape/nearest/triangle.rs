//! The closest point on a triangle. The error is a few roundings of the triangle's size and distance, however thin
//! it is.
//!
//! The usual test by Voronoi regions divides by a determinant that suffers cancellation on slivers, and loses half
//! of the digits or all of them. This version works in coordinates along and across the longest edge, which stay
//! accurate.

use crate::math::{ROUNDING, Vec3};
use crate::shape::predicates::{plane_side, unit_normal};
use crate::shape::raycast::clamp_to_triangle_bounds;

/// A length below this fraction of a triangle's size may be nothing but rounding error.
const ROUNDING_THRESHOLD: f64 = 64.0 * ROUNDING;

/// The closest point on a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriangleClosestPoint {
    /// The vector from the query point to the closest point.
    pub(crate) offset: Vec3,
    pub(crate) distance: f64,
    /// The barycentric weights of the three corners. On an edge, one of them is exactly zero.
    pub(crate) weights: [f64; 3],
}

impl TriangleClosestPoint {
    /// Finds the closest point. Triangles that share the closest edge or corner give the same bits, so the tie rule
    /// decides between them, and not rounding.
    #[inline]
    pub(crate) fn new(corners: &[Vec3; 3], point: Vec3) -> Self {
        let [a, b, c] = *corners;
        // Test the corners first. That case is common, because a closest corner is closest in every triangle around
        // it.
        let (from, edges) = ([a - point, b - point, c - point], [b - a, c - b, a - c]);
        let is_nearest = |corner: usize| {
            u32::from(
                (from[corner].dot(edges[corner]) >= 0.0) & (from[corner].dot(edges[(corner + 2) % 3]) <= 0.0),
            )
        };
        let corner = (is_nearest(0) | is_nearest(1) << 1 | is_nearest(2) << 2).trailing_zeros() as usize;
        if let Some(&offset) = from.get(corner) {
            return Self::at(offset, [0, 1, 2].map(|other| f64::from(u8::from(other == corner))));
        }
        let apex = Vec3::new(squared(c - b), squared(a - c), squared(b - a)).longest_axis();
        let (start, end) = ((apex + 1) % 3, (apex + 2) % 3);
        let (base, side, toward) =
            (corners[end] - corners[start], corners[apex] - corners[start], point - corners[start]);
        let (base_squared, mut weights) = (squared(base), [0.0; 3]);
        let (apex_fraction, point_fraction) =
            (side.dot(base) / base_squared, toward.dot(base) / base_squared);
        let across = side - base * apex_fraction;
        let normal = base.cross(across);
        if squared(across) > base_squared * (ROUNDING_THRESHOLD * ROUNDING_THRESHOLD)
            && squared(normal).is_normal()
        {
            weights[apex] = (toward - base * point_fraction).dot(across) / squared(across);
            weights[end] = point_fraction - weights[apex] * apex_fraction;
            weights[start] = 1.0 - weights[end] - weights[apex];
        }
        if weights.iter().all(|&weight| weight > 0.0) {
            let offset = normal * (-toward.dot(normal) / squared(normal));
            let offset = clamp_to_bounds(offset, from);
            let is_on = squared(offset) < base_squared * (ROUNDING_THRESHOLD * ROUNDING_THRESHOLD)
                && plane_side(corners, point).is_eq();
            return Self::at(if is_on { Vec3::ZERO } else { offset }, weights);
        }
        // The closest point is on an edge that the query point lies outside of.
        let mut best = Self { offset: Vec3::ZERO, distance: f64::INFINITY, weights };
        for corner in (0..3).filter(|&corner| weights[corner] <= 0.0) {
            let closest = Self::on_edge(corners, (corner + 1) % 3, (corner + 2) % 3, point);
            if closest.distance < best.distance {
                best = closest;
            }
        }
        best
    }

    #[inline(always)]
    fn on_edge(corners: &[Vec3; 3], one: usize, other: usize, point: Vec3) -> Self {
        let (p, q) = (corners[one], corners[other]);
        // Order the ends by their coordinates, so that both triangles of an edge do the same arithmetic.
        let precedes = (p.x < q.x) | (p.x == q.x) & ((p.y < q.y) | (p.y == q.y) & (p.z < q.z));
        let (start, end) = std::hint::select_unpredictable(precedes, (one, other), (other, one));
        let (edge, from, to) = (corners[end] - corners[start], corners[start] - point, corners[end] - point);
        let (ahead, behind) = (-from.dot(edge), to.dot(edge));
        let (fraction, offset) = if ahead <= 0.0 {
            (0.0, from)
        } else if behind <= 0.0 {
            (1.0, to)
        } else {
            let fraction = ahead / (ahead + behind);
            let offset = clamp_to_bounds(from + edge * fraction, [from, to, to]);
            let is_on = squared(offset) < squared(edge) * (ROUNDING_THRESHOLD * ROUNDING_THRESHOLD)
                && unit_normal(&[corners[start], corners[end], point]).is_none();
            (fraction, if is_on { Vec3::ZERO } else { offset })
        };
        let mut weights = [0.0; 3];
        (weights[start], weights[end]) = (1.0 - fraction, fraction);
        Self::at(offset, weights)
    }

    #[inline(always)]
    fn at(offset: Vec3, weights: [f64; 3]) -> Self {
        Self { offset, distance: offset.length(), weights }
    }

    /// The closest point itself. It is exactly a corner if a corner is closest, and has exactly the height of a
    /// level floor.
    #[inline]
    pub(crate) fn position(&self, corners: &[Vec3; 3], point: Vec3) -> Vec3 {
        match self.weights.iter().position(|&weight| weight == 1.0) {
            Some(corner) if self.distance > 0.0 => corners[corner],
            _ => clamp_to_bounds(point + self.offset, *corners),
        }
    }
}

#[inline(always)]
fn clamp_to_bounds(point: Vec3, corners: [Vec3; 3]) -> Vec3 {
    clamp_to_triangle_bounds::<f64>(point.into(), corners.map(Into::into)).0.into()
}

#[inline(always)]
fn squared(vector: Vec3) -> f64 {
    vector.dot(vector)
}

/// A vector along the triangle's normal, accurate to about twelve digits, or `None` if its area is exactly zero.
#[inline]
pub(crate) fn face_normal(corners @ &[a, b, c]: &[Vec3; 3]) -> Option<Vec3> {
    let normal = (b - a).cross(c - a);
    let least = (b - a).max_abs() * (c - a).max_abs() / 1024.0;
    // Use exact arithmetic if the cross product has cancelled too much, or is so small that it may have
    // underflowed.
    if normal.max_abs() > least && least > 1e-100 { Some(normal) } else { unit_normal(corners) }
}
