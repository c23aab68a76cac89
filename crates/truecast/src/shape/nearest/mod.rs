//! The point of a shape's surface nearest to a given point, under any affine map.
//!
//! A map that stretches changes which point is nearest, so lengths are always measured in the world.

mod ellipsoid;
mod flat;
mod round;
mod triangle;

use super::round::Round;
use super::{Geometry, Shape};
use crate::math::{Pose, Vec3};
pub(crate) use triangle::{TriangleFoot, face_normal};

/// The nearest point of a primitive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foot {
    /// From the origin of the primitive to its nearest point, in the world.
    pub(crate) place: Vec3,
    /// The outward normal there in the primitive's own space, of about unit length.
    pub(crate) normal: Vec3,
    pub(crate) distance: f64,
}

/// Keeps the nearest of some points of one primitive's surface; the first, on a tie.
struct Feet<'a> {
    pose: &'a Pose,
    /// From the origin of the primitive to the given point, in the world.
    point: Vec3,
    best: Option<Foot>,
}

impl Feet<'_> {
    fn offer(&mut self, place: Vec3, normal: Vec3, distance: f64) {
        if distance < self.best.map_or(f64::INFINITY, |best| best.distance) {
            self.best = Some(Foot { place, normal, distance });
        }
    }

    fn offer_local(&mut self, local: Vec3, normal: Vec3) {
        let place = self.pose.transform().vector(local);
        self.offer(place, normal, (place - self.point).length());
    }
}

impl Shape {
    /// The nearest point of a primitive under a pose that is not collapsed. A mesh gives nothing.
    pub(crate) fn primitive_foot(&self, pose: &Pose, point: Vec3) -> Option<Foot> {
        let mut feet = Feet { pose, point: point - pose.transform().translation(), best: None };
        match self.geometry() {
            Geometry::Plane => feet.on_plane(),
            Geometry::Rectangle { size } => feet.on_face(Vec3::new(size.x, size.y, 0.0) * 0.5, 2, 1.0),
            Geometry::Cuboid { size } => feet.on_box(size * 0.5),
            Geometry::Sphere { radius } => feet.on_round(Round { radius, half: 0.0, flat_ends: false }),
            Geometry::Capsule { radius, height } => {
                feet.on_round(Round { radius, half: height / 2.0 - radius, flat_ends: false });
            }
            Geometry::Cylinder { radius, height } => {
                feet.on_round(Round { radius, half: height / 2.0, flat_ends: true });
            }
            Geometry::Mesh(_) | Geometry::Hull(_) | Geometry::HeightField { .. } => {}
        }
        feet.best
    }
}
