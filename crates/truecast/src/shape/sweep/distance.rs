//! The distance between two shapes.

use super::pieces::local_stretch;
use super::{Piece, Trail};
use crate::Error;
use crate::math::{Pose, Transform, Vec3};
use crate::shape::convex::{Convex, Core, Gap};
use crate::shape::{Geometry, Shape, without_minus_zero};

/// How two shapes lie to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The distance between them. If they overlap it is negative, and its size is the depth.
    pub distance: f64,
    /// The way in which the first shape leaves the second soonest, of unit length.
    pub normal: Vec3,
    /// The nearest or deepest point of each shape, in the world.
    pub points: [Vec3; 2],
    /// If not, the search was cut short, and the true distance may be greater.
    pub converged: bool,
}

impl Shape {
    /// The distance from this shape to another, each placed by a transform. `None` if either is empty or
    /// scaled to nothing.
    ///
    /// A mesh is a surface here, and an overlap with one has the depth of its deepest triangle.
    ///
    /// ```
    /// # use truecast::{Shape, Transform};
    /// let (ball, floor) = (Shape::sphere(0.5)?, Shape::plane());
    /// let above = Transform::from_translation([0.0, 2.0, 0.0]);
    /// let apart = ball.separation(&above, &floor, &Transform::IDENTITY)?;
    /// assert_eq!(apart.map(|apart| apart.distance), Some(1.5));
    /// # Ok::<(), truecast::Error>(())
    /// ```
    pub fn separation(
        &self,
        transform: &Transform,
        other: &Shape,
        other_transform: &Transform,
    ) -> Result<Option<Separation>, Error> {
        let (first, second) = ((self, Pose::new(*transform)?), (other, Pose::new(*other_transform)?));
        if [self, other].iter().all(|shape| matches!(shape.geometry(), Geometry::Plane)) {
            return Err(Error::TwoPlanes);
        }
        if first.1.is_collapsed() || second.1.is_collapsed() {
            return Ok(None);
        }
        let is_swapped = bulk(other, &second.1) < bulk(self, &first.1);
        let ((probe, probe_pose), (target, pose)) =
            if is_swapped { (second, first) } else { (first, second) };
        let origin = probe_pose.transform().translation();

        let mut best: Option<Gap> = None;
        let mut measure = |convex: &Convex<'_>| {
            let reach = best.map_or(f64::INFINITY, |best| best.distance);
            best = nearest_piece(convex, origin, target, &pose, reach).map(|found| found.0).or(best);
        };
        if let Some(piece) = Piece::whole(probe, &probe_pose, origin) {
            measure(&piece.convex);
        } else if let Some(mesh) = probe.as_mesh() {
            (0..mesh.triangles().len())
                .filter_map(|number| {
                    Piece::triangle(number as u32, mesh.corners(number), &probe_pose, origin)
                })
                .for_each(|piece| measure(&piece.convex));
        }
        Ok(best.map(|Gap { distance, normal, point, converged }| {
            let points = [origin + (point + normal * distance), origin + point];
            let (normal, points) =
                if is_swapped { (-normal, [points[1], points[0]]) } else { (normal, points) };
            Separation {
                distance,
                normal: without_minus_zero(normal),
                points: points.map(without_minus_zero),
                converged,
            }
        }))
    }
}

/// The lesser shape's pieces are tried one by one. A plane cannot be, and the smaller of two convex shapes
/// sets the precision.
fn bulk(shape: &Shape, pose: &Pose) -> (usize, f64) {
    match Convex::of(shape, pose.transform(), Vec3::ZERO) {
        Some(Convex { core: Core::HalfSpace, .. }) => (usize::MAX, 0.0),
        Some(convex) => (0, convex.reach),
        None => (shape.as_mesh().map_or(0, |mesh| mesh.triangles().len()), 0.0),
    }
}

/// The least gap below `reach` from `convex`, which is relative to `origin`, to a piece of a shape, with the
/// piece. Of equal gaps it is the lowest triangle's.
pub(crate) fn nearest_piece<'a>(
    convex: &Convex<'_>,
    origin: Vec3,
    shape: &'a Shape,
    pose: &Pose,
    reach: f64,
) -> Option<(Gap, Piece<'a>)> {
    let mut best: Option<(Gap, Piece<'a>)> = None;
    let mut offer = |piece: Option<Piece<'a>>| {
        if let Some(piece) = piece {
            let gap = piece.against(convex).0.gap();
            let rival = best.map_or((reach, None), |best| (best.0.distance, best.1.triangle));
            if (gap.distance, piece.triangle) < rival {
                best = Some((gap, piece));
            }
        }
        best.map_or(reach, |best| best.0.distance)
    };
    if let Some(piece) = Piece::whole(shape, pose, origin) {
        offer(Some(piece));
    } else if let Some(mesh) = shape.as_mesh().filter(|mesh| !mesh.bounds().is_empty()) {
        let core =
            Trail { convex: &Convex { radius: 0.0, ..*convex }, origin, direction: Vec3::ZERO, margin: 0.0 };
        let (bvh, stretch) = (mesh.bvh(), local_stretch(pose));
        let local_reach = |gap: f64| (gap + convex.radius) * stretch;
        bvh.around(&core.envelope(pose, mesh.bounds()), local_reach(reach), &mut |slot| {
            local_reach(offer(Piece::triangle(bvh.id(slot), mesh.corners_at(bvh, slot), pose, origin)))
        });
    }
    best
}
