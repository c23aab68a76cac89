//! 2D geometry: intersections, distances and splitting of lines, circular arcs and polylines.
//!
//! ```
//! use truecast::planar::{Curve, Kind, Rules};
//!
//! let circle = Curve::circle([0.0, 0.1], 0.3)?;
//! let line = Curve::line([0.0, 0.4], [1.0, 0.0])?;
//! let found = circle.intersections(&line, Rules::within(1e-9)?);
//! assert!(found.len() == 1 && found[0].kind == Kind::Tangent);
//! # Ok::<(), truecast::Error>(())
//! ```
//!
//! Start from [`Curve`], [`Polyline`] and [`CurveSet`]. Angles are in radians, anticlockwise from +X. The modules
//! [`measure`] and [`wiring`] are built on these types. All of this needs the Cargo feature `planar`, which is on by
//! default.

mod arc;
mod curve;
mod distance;
mod index;
mod intersection;
mod joints;
pub mod measure;
mod meeting;
mod polyline;
mod set;
mod straight;
mod stroke;
pub mod wiring;

pub use curve::Curve;
pub use distance::{Foot, Gap};
pub use intersection::{Ends, Intersection, Kind, Rules};
pub use polyline::Polyline;
pub use set::{CurveSet, Pair};

use crate::math::{ROUNDING, check_point};
use crate::{Error, Vec2, Vec3};

/// A bound on the rounding error of a distance between two curves, relative to the sum of their sizes and their
/// separation. Moving a point into an arc's frame and taking its distance rounds about a dozen times, and
/// constructing the arc rounds about as often again.
const RESOLUTION: f64 = 32.0 * ROUNDING;

fn cross(a: Vec2, b: Vec2) -> f64 {
    a.x * b.y - a.y * b.x
}

/// The vector rotated a quarter turn anticlockwise, so that it points to the left.
fn left(vector: Vec2) -> Vec2 {
    Vec2::new(-vector.y, vector.x)
}

/// The unit vector at an angle from +X.
fn heading(angle: f64) -> Vec2 {
    let (sin, cos) = libm::sincos(angle);
    Vec2::new(cos, sin)
}

/// The angle from one direction to another, from -π to π and positive for anticlockwise.
fn turn(from: Vec2, to: Vec2) -> f64 {
    libm::atan2(cross(from, to), from.dot(to))
}

/// Refuses a point that is not finite or is beyond the greatest coordinate.
fn checked(what: &'static str, point: Vec2) -> Result<Vec2, Error> {
    check_point(what, Vec3::new(point.x, point.y, 0.0)).map(|_| point)
}

/// A union-find structure over the numbers from 0, with path halving. The lowest member of a set is its
/// representative.
struct Groups(Vec<usize>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn of(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.of(a), self.of(b));
        self.0[a.max(b)] = a.min(b);
    }
}
