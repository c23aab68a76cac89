//! The nearest point of a triangle, to a few roundings of its size and distance however thin it is.
//!
//! The usual test by Voronoi regions divides by a determinant that cancels on slivers, and loses half the digits
//! or all. Here the triangle is measured along and across its longest edge, which no thinness upsets.

use crate::math::{ROUNDING, Vec3};
use crate::shape::plane_side;
use crate::shape::triangle::unit_normal;

/// Below this share of a triangle's size, a length may be all rounding.
const NOISE: f64 = 64.0 * ROUNDING;

/// The nearest point of a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriangleFoot {
    /// From the given point to the nearest.
    pub(crate) offset: Vec3,
    pub(crate) distance: f64,
    /// Of each corner. On an edge one is exactly zero.
    pub(crate) weights: [f64; 3],
}

impl TriangleFoot {
    /// Triangles that share the nearest edge or corner give the same bits, so ties are ties.
    #[inline]
    pub(crate) fn new(corners: &[Vec3; 3], point: Vec3) -> Self {
        let [a, b, c] = *corners;
        // A corner is often nearest, and then to each of the triangles around it.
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
        let (apex_share, point_share) = (side.dot(base) / base_squared, toward.dot(base) / base_squared);
        let across = side - base * apex_share;
        let normal = base.cross(across);
        if squared(across) > base_squared * (NOISE * NOISE) && squared(normal).is_normal() {
            weights[apex] = (toward - base * point_share).dot(across) / squared(across);
            weights[end] = point_share - weights[apex] * apex_share;
            weights[start] = 1.0 - weights[end] - weights[apex];
        }
        if weights.iter().all(|&weight| weight > 0.0) {
            let offset = normal * (-toward.dot(normal) / squared(normal));
            let offset = confine(offset, from);
            let is_on =
                squared(offset) < base_squared * (NOISE * NOISE) && plane_side(corners, point).is_eq();
            return Self::at(if is_on { Vec3::ZERO } else { offset }, weights);
        }
        // The nearest point is on an edge that the point is beyond.
        let mut best = Self { offset: Vec3::ZERO, distance: f64::INFINITY, weights };
        for corner in (0..3).filter(|&corner| weights[corner] <= 0.0) {
            let foot = Self::on_edge(corners, (corner + 1) % 3, (corner + 2) % 3, point);
            if foot.distance < best.distance {
                best = foot;
            }
        }
        best
    }

    #[inline(always)]
    fn on_edge(corners: &[Vec3; 3], one: usize, other: usize, point: Vec3) -> Self {
        let (p, q) = (corners[one], corners[other]);
        let precedes = (p.x < q.x) | (p.x == q.x) & ((p.y < q.y) | (p.y == q.y) & (p.z < q.z));
        let (start, end) = std::hint::select_unpredictable(precedes, (one, other), (other, one));
        let (edge, from, to) = (corners[end] - corners[start], corners[start] - point, corners[end] - point);
        let (ahead, behind) = (-from.dot(edge), to.dot(edge));
        let (share, offset) = if ahead <= 0.0 {
            (0.0, from)
        } else if behind <= 0.0 {
            (1.0, to)
        } else {
            let share = ahead / (ahead + behind);
            let offset = confine(from + edge * share, [from, to, to]);
            let is_on = squared(offset) < squared(edge) * (NOISE * NOISE)
                && unit_normal(&[corners[start], corners[end], point]).is_none();
            (share, if is_on { Vec3::ZERO } else { offset })
        };
        let mut weights = [0.0; 3];
        (weights[start], weights[end]) = (1.0 - share, share);
        Self::at(offset, weights)
    }

    #[inline(always)]
    fn at(offset: Vec3, weights: [f64; 3]) -> Self {
        Self { offset, distance: offset.length(), weights }
    }

    /// The nearest point itself: exactly a corner if it is one, and exactly at the height of a level floor.
    #[inline]
    pub(crate) fn place(&self, corners: &[Vec3; 3], point: Vec3) -> Vec3 {
        match self.weights.iter().position(|&weight| weight == 1.0) {
            Some(corner) if self.distance > 0.0 => corners[corner],
            _ => confine(point + self.offset, *corners),
        }
    }
}

#[inline(always)]
fn confine(point: Vec3, corners: [Vec3; 3]) -> Vec3 {
    crate::shape::encounter::confine::<f64>(point.into(), corners.map(Into::into)).0.into()
}

#[inline(always)]
fn squared(vector: Vec3) -> f64 {
    vector.dot(vector)
}

/// A vector along the triangle's normal, right to some twelve digits, or `None` if it has exactly no area.
#[inline]
pub(crate) fn face_normal(corners @ &[a, b, c]: &[Vec3; 3]) -> Option<Vec3> {
    let normal = (b - a).cross(c - a);
    let least = (b - a).max_abs() * (c - a).max_abs() / 1024.0;
    // Below the floor the products could underflow. Either way, doubt only sends it to exact arithmetic.
    if normal.max_abs() > least && least > 1e-100 { Some(normal) } else { unit_normal(corners) }
}
