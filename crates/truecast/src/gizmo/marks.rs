//! Draws rays, sweeps, hits, gaps, vectors and axes.

use super::list::{Color, Gizmos};
use crate::explain::Query;
use crate::math::{Ray, Transform, Vec3};
use crate::shape::sweep::Sweep;

const AXES: [(Vec3, Color); 3] = [(Vec3::X, Color::X), (Vec3::Y, Color::Y), (Vec3::Z, Color::Z)];

impl Gizmos {
    /// Adds an arrow. Its head has four barbs, so that it is recognisable from any side.
    pub fn arrow(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, color: Color) -> &mut Self {
        let (from, to) = (from.into(), to.into());
        self.line(from, to, color).arrowhead(to, (to - from) * 0.15, color)
    }

    /// Adds the part of a ray that is within its range, up to `reach` from its origin, and a point at the
    /// origin.
    #[doc(alias = "DrawRay")]
    pub fn ray(&mut self, ray: &Ray, reach: f64, color: Color) -> &mut Self {
        let (min, max) = Query::Ray(*ray).range();
        let (near, far) = (min.max(-reach.abs()), max.min(reach));
        if near < far {
            let (from, to) = (ray.point_at(near), ray.point_at(far));
            self.line(from, to, color).arrowhead(to, (to - from) * 0.03, color);
        }
        self.point(ray.origin(), color)
    }

    /// Adds a sweep's shape at its start and after `travel`, with a line between the two. `travel` is limited
    /// to the sweep's length.
    pub fn sweep(&mut self, sweep: &Sweep<'_>, travel: f64, color: Color) -> &mut Self {
        let mover = sweep.mover();
        let [from, to] = [0.0, travel.min(sweep.length())].map(|distance| sweep.position_at(distance));
        for position in [from, to] {
            let place = Transform::from_parts(position, mover.rotation(), Vec3::splat(1.0));
            self.wireframe(mover.shape(), &place, color);
        }
        self.line(from, to, color).arrowhead(to, (to - from) * 0.03, color).point(from, color)
    }

    /// Adds a cross that is `size` wide on the surface at `point`, and the normal as an arrow of the same
    /// length.
    pub fn hit(&mut self, point: impl Into<Vec3>, normal: impl Into<Vec3>, size: f64) -> &mut Self {
        let (point, normal) = (point.into(), normal.into().try_normalize().unwrap_or(Vec3::ZERO));
        for side in perpendiculars(normal) {
            self.line(point - side * (size / 2.0), point + side * (size / 2.0), Color::HIT);
        }
        self.arrow(point, point + normal * size, Color::HIT).point(point, Color::HIT)
    }

    /// Adds a measured length: a line between two points, with a small cross at each.
    pub fn gap(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> &mut Self {
        let (from, to) = (from.into(), to.into());
        for end in [from, to] {
            for side in perpendiculars(to - from).map(|side| side * (0.08 * (to - from).length())) {
                self.line(end - side, end + side, Color::GAP);
            }
        }
        self.line(from, to, Color::GAP).point(from, Color::GAP).point(to, Color::GAP)
    }

    /// Adds a vector as an arrow, with its projection on each axis in that axis's colour, and guide lines
    /// down to the XZ plane.
    pub fn vector(&mut self, from: impl Into<Vec3>, vector: impl Into<Vec3>, color: Color) -> &mut Self {
        let (from, vector) = (from.into(), vector.into());
        let [x, y, z] = AXES.map(|(axis, _)| axis * axis.dot(vector));
        self.path([x, x + z, z].map(|offset| from + offset), Color::GUIDE);
        self.path([x + z, vector, y].map(|offset| from + offset), Color::GUIDE);
        for (projection, (_, color)) in [x, y, z].into_iter().zip(AXES) {
            self.line(from, from + projection, color);
        }
        self.arrow(from, from + vector, color)
    }

    /// Adds the axes of a transform as arrows of length `size`. X is red, Y is green and Z is blue.
    pub fn axes(&mut self, space: &Transform, size: f64) -> &mut Self {
        for (axis, color) in AXES {
            if let Some(direction) = space.vector(axis).try_normalize() {
                self.arrow(space.translation(), space.translation() + direction * size, color);
            }
        }
        self
    }

    fn arrowhead(&mut self, tip: Vec3, shaft: Vec3, color: Color) -> &mut Self {
        for side in perpendiculars(shaft).map(|side| side * (0.3 * shaft.length())) {
            self.path([tip - shaft - side, tip, tip - shaft + side], color);
        }
        self
    }
}

/// Two unit vectors that are perpendicular to `direction` and to each other.
fn perpendiculars(direction: Vec3) -> [Vec3; 2] {
    let along = direction.try_normalize().unwrap_or(Vec3::Y);
    let first = along.cross(if along.y.abs() < 0.9 { Vec3::Y } else { Vec3::X });
    let first = first / first.length();
    [first, along.cross(first)]
}
