//! Small operations on 2D vectors, and the bound on their rounding errors that the whole module uses.

use crate::math::{ROUNDING, check_point};
use crate::{Error, Vec2, Vec3};

/// A bound on the rounding error of a distance between two curves, relative to the sum of their sizes and their
/// separation. Moving a point into an arc's frame and taking its distance rounds about a dozen times, and
/// constructing the arc rounds about as often again.
pub(super) const RELATIVE_ERROR: f64 = 32.0 * ROUNDING;

pub(super) fn cross(a: Vec2, b: Vec2) -> f64 {
    a.x * b.y - a.y * b.x
}

/// The vector rotated a quarter turn anticlockwise, so that it points to the left.
pub(super) fn perp(vector: Vec2) -> Vec2 {
    Vec2::new(-vector.y, vector.x)
}

/// The unit vector at an angle from +X.
pub(super) fn unit_vector(angle: f64) -> Vec2 {
    let (sin, cos) = libm::sincos(angle);
    Vec2::new(cos, sin)
}

/// The angle from one direction to another, from -π to π and positive for anticlockwise.
pub(super) fn signed_angle(from: Vec2, to: Vec2) -> f64 {
    libm::atan2(cross(from, to), from.dot(to))
}

/// Refuses a point that is not finite or is beyond the greatest coordinate.
pub(super) fn check_point2(what: &'static str, point: Vec2) -> Result<Vec2, Error> {
    check_point(what, Vec3::new(point.x, point.y, 0.0)).map(|_| point)
}
