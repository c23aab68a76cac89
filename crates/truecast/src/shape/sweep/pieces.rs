//! The convex pieces of a placed shape, and which of them a mover may touch.

use crate::accel::{Bvh, Envelope, TriangleRef};
use crate::math::{Bounds, Pose, ROUNDING, Vec3, greater};
use crate::shape::Shape;
use crate::shape::convex::{Convex, Core, Pair};

/// Covers the slack of a gap to a curved piece, as a share of the mover's size.
const CULLING_MARGIN: f64 = 1.0 / (1u64 << 24) as f64;

/// A whole convex shape or one triangle, relative to a query's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) convex: Convex<'a>,
    pub(crate) triangle: Option<u32>,
    /// How far rounding the world's coordinates may have moved it, or the mover.
    pub(crate) grain: f64,
}

impl<'a> Piece<'a> {
    /// `None` unless the shape is convex.
    pub(crate) fn whole(shape: &'a Shape, pose: &Pose, origin: Vec3) -> Option<Self> {
        let convex = Convex::of(shape, pose.transform(), origin)?;
        Some(Self { convex, triangle: None, grain: grain(pose, origin) })
    }

    /// `corners` are in the shape's own space. `None` if the triangle has no area.
    #[inline]
    pub(crate) fn triangle(number: u32, corners: [Vec3; 3], pose: &Pose, origin: Vec3) -> Option<Self> {
        let [a, b, c] = corners;
        // Placing the corners rounds them, which can give a sliver of area to a triangle that had none.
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
        Some(Self { convex, triangle: Some(number), grain: grain(pose, origin) })
    }

    /// The normal of its front, if it is a sheet with two sides.
    #[inline]
    pub(crate) fn front(&self) -> Option<Vec3> {
        match self.convex.core {
            Core::Triangle(front) => Some(front),
            Core::Box(front) => front,
            _ => None,
        }
    }

    /// The piece against `mover`, and the largest gap between them that counts as touching.
    #[inline]
    pub(crate) fn against<'b>(&'b self, mover: &'b Convex<'b>) -> (Pair<'b>, f64) {
        let pair = Pair { mover, target: &self.convex };
        (pair, pair.slack(self.grain))
    }
}

#[inline]
fn grain(pose: &Pose, origin: Vec3) -> f64 {
    8.0 * ROUNDING * greater(origin.max_abs(), pose.transform().translation().max_abs())
}

/// All that comes within `margin` of a convex shape as it moves along a line, or stands still.
#[derive(Clone, Copy)]
pub(crate) struct Trail<'a> {
    /// Relative to `origin`, as the pieces found are.
    pub(crate) convex: &'a Convex<'a>,
    pub(crate) origin: Vec3,
    /// Perhaps zero.
    pub(crate) direction: Vec3,
    /// Below zero, it takes away from the shape's radius.
    pub(crate) margin: f64,
}

impl Trail<'_> {
    /// Gives `visit` at least the pieces that are reached by `far` times the direction, some perhaps twice.
    /// It returns how far still matters, or minus infinity to stop.
    pub(crate) fn pieces(
        &self,
        shape: &Shape,
        pose: &Pose,
        mut far: f64,
        visit: &mut dyn FnMut(&Piece<'_>) -> f64,
    ) {
        if pose.is_collapsed() {
            return;
        }
        if let Some(piece) = Piece::whole(shape, pose, self.origin) {
            visit(&piece);
        } else if let Some(mesh) = shape.as_mesh() {
            let bvh = mesh.bvh();
            self.through(bvh, pose, mesh.bounds(), far, &mut |slot| {
                if let Some(piece) =
                    Piece::triangle(bvh.id(slot), mesh.corners_at(bvh, slot), pose, self.origin)
                {
                    far = visit(&piece);
                }
                far
            });
        }
    }

    /// The same for the slots of a tree that is placed by `pose`, and has `bounds` in its own space.
    #[inline]
    pub(crate) fn through(
        &self,
        bvh: &Bvh,
        pose: &Pose,
        bounds: Bounds,
        far: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        if !bounds.is_empty() {
            bvh.sweep(&self.envelope(pose, bounds), pose.local_vector(self.direction), far, visit);
        }
    }

    /// Bounds the shape and its margin at the start, in the world.
    #[inline]
    pub(crate) fn world_envelope(&self) -> Envelope {
        let (offset, axes @ [x, y, z]) = self.convex.core_box();
        let (center, radius) =
            (self.origin + (self.convex.center + offset), self.convex.radius + self.margin);
        let magnitude = self.origin.max_abs() + self.convex.center.max_abs() + self.margin.abs();
        let blur = 64.0 * ROUNDING * magnitude + CULLING_MARGIN * self.convex.reach;
        Envelope { center, axes, radius, half: x.abs() + y.abs() + z.abs() + Vec3::splat(radius), blur }
    }

    /// Bounds them in the space of a shape with these local `bounds`.
    #[inline]
    pub(super) fn envelope(&self, pose: &Pose, bounds: Bounds) -> Envelope {
        let world = self.world_envelope();
        if pose.is_identity() {
            return world;
        }
        let axes @ [x, y, z] = world.axes.map(|axis| pose.local_vector(axis));
        let distance = (world.center - pose.transform().translation()).max_abs() + world.half.max_abs();
        Envelope {
            center: pose.local_point(world.center),
            axes,
            radius: world.radius * local_stretch(pose),
            half: x.abs()
                + y.abs()
                + z.abs()
                + Vec3::from(inverse_rows(pose).map(Vec3::length)) * world.radius,
            blur: pose.local_length(world.blur + 4.0 * (pose.displacement(bounds) + pose.drift() * distance)),
        }
    }
}

fn inverse_rows(pose: &Pose) -> [Vec3; 3] {
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| pose.local_vector(axis));
    [0, 1, 2].map(|row| Vec3::new(x[row], y[row], z[row]))
}

/// No world length grows by more than this in the pose's own space, by Gershgorin's bound on the inverse's
/// Gram matrix. That is tight for any scale along the object's own axes.
pub(super) fn local_stretch(pose: &Pose) -> f64 {
    let rows = inverse_rows(pose);
    let sums = rows.map(|row| rows.iter().map(|other| row.dot(*other).abs()).sum::<f64>());
    Vec3::from(sums).max_abs().sqrt()
}
