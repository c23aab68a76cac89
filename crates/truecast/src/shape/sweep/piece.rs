//! A convex piece of an object: the whole shape if it is convex, and otherwise one of its triangles.

use crate::math::{Pose, ROUNDING, Vec3, greater};
use crate::shape::Shape;
use crate::shape::convex::{Convex, ConvexPair, Core};

/// A whole convex shape or one triangle, relative to a query's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvexPiece<'a> {
    pub(crate) convex: Convex<'a>,
    pub(crate) triangle: Option<u32>,
    /// A bound on how far the rounding of world coordinates may have moved the piece or the mover.
    pub(crate) position_error: f64,
}

impl<'a> ConvexPiece<'a> {
    /// The whole shape as one piece, or `None` if it is not convex.
    pub(crate) fn whole(shape: &'a Shape, pose: &Pose, origin: Vec3) -> Option<Self> {
        let convex = Convex::of(shape, pose.transform(), origin)?;
        Some(Self { convex, triangle: None, position_error: position_error(pose, origin) })
    }

    /// One triangle, whose `corners` are in the shape's local space. Returns `None` if it has no area.
    #[inline]
    pub(crate) fn triangle(number: u32, corners: [Vec3; 3], pose: &Pose, origin: Vec3) -> Option<Self> {
        let [a, b, c] = corners;
        // Test before transforming, because rounding the corners can give a degenerate triangle a tiny area.
        if (b - a).cross(c - a) == Vec3::ZERO {
            return None;
        }
        let convex = if pose.is_identity() {
            Convex::triangle([a - origin, b - origin, c - origin], false)
        } else {
            let transform = pose.transform();
            let shift = transform.translation() - origin;
            Convex::triangle(
                corners.map(|corner| transform.vector(corner) + shift),
                transform.determinant() < 0.0,
            )
        };
        Some(Self { convex, triangle: Some(number), position_error: position_error(pose, origin) })
    }

    /// The normal of the front face, if the piece is a triangle or a rectangle. Solid pieces have none.
    #[inline]
    pub(crate) fn front(&self) -> Option<Vec3> {
        match self.convex.core {
            Core::Triangle(front) => Some(front),
            Core::Box(front) => front,
            _ => None,
        }
    }

    /// Pairs the piece with `mover`, and returns the largest gap between them that counts as touching.
    #[inline]
    pub(crate) fn against<'b>(&'b self, mover: &'b Convex<'b>) -> (ConvexPair<'b>, f64) {
        let pair = ConvexPair { mover, target: &self.convex };
        (pair, pair.touch_tolerance(self.position_error))
    }
}

#[inline]
fn position_error(pose: &Pose, origin: Vec3) -> f64 {
    8.0 * ROUNDING * greater(origin.max_abs(), pose.transform().translation().max_abs())
}
