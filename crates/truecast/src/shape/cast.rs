//! A ray against one shape, with no scene.

use super::{Encounter, Line, Mesh, Parameter, RayInterval, Shape, ShapeHit, Witness, triangle};
use crate::Error;
use crate::accel::{Bvh, Faces, TraversalRay, TriangleRef};
use crate::math::{Pose, Ray, Transform, Vec3};

impl Shape {
    /// The first hit of a ray on this shape, placed by `transform`. It equals what a scene of one object gives.
    ///
    /// Only a scene knows which contact a spawned ray has left; here that is an ordinary ray.
    /// A mesh builds its tree on first use.
    ///
    /// ```
    /// # use truecast::{Ray, Shape, Transform};
    /// let ray = Ray::new([0.0, 0.0, 0.0], [0.0, 0.0, 2.0])?;
    /// let hit = Shape::sphere(1.0)?.cast(&ray, &Transform::from_translation([0.0, 0.0, 5.0]))?;
    /// assert_eq!(hit.map(|hit| hit.distance), Some(4.0));
    /// # Ok::<(), truecast::Error>(())
    /// ```
    pub fn cast(&self, ray: &Ray, transform: &Transform) -> Result<Option<ShapeHit>, Error> {
        let (pose, interval) = (Pose::new(*transform)?, RayInterval::of(ray));
        let line = interval.line.local(&pose);
        if pose.is_collapsed() || line.is_point() {
            return Ok(None);
        }
        let mut best: Option<(ShapeHit, Witness<'_>)> = None;
        let mut offer = |encounter: Option<Encounter<'static>>| {
            if let Some(encounter) = encounter
                && let Some((hit, at)) = encounter.report(&interval, &pose)
                && (hit.front || !self.is_one_sided())
            {
                let witness = encounter.witness(at);
                let precedes = |(other, rival): &(ShapeHit, Witness<'static>)| {
                    Parameter::compare(at, rival.parameter, || [witness, *rival])
                        .then(hit.triangle.cmp(&other.triangle))
                        .is_lt()
                };
                if best.as_ref().is_none_or(precedes) {
                    best = Some((hit, witness));
                }
            }
            best.map_or(interval.far(), |best| best.1.parameter.t)
        };
        if let Some(mesh) = self.as_mesh() {
            let bvh = mesh.bvh();
            let mut intersect = |triangle| {
                offer(Encounter::with_triangle(line, bvh.id(triangle), mesh.corners_at(bvh, triangle)))
            };
            let faces = if self.is_one_sided() { Faces::FRONT } else { Faces::BOTH };
            let ray = TraversalRay { line: line.for_traversal(), ..interval.for_traversal() };
            bvh.traverse(&ray, faces, &mut intersect).map(intersect);
        }
        for encounter in self.primitive_encounters(line) {
            offer(Some(encounter));
        }
        Ok(best.map(|best| best.0))
    }
}

impl<'a> Encounter<'a> {
    #[inline(always)]
    pub(crate) fn with_triangle(line: Line<'a>, number: u32, corners: [Vec3; 3]) -> Option<Self> {
        let meeting = triangle::meet(&line, &corners)?;
        Some(Self { meeting, line, points: corners, triangle: Some(number) })
    }
}

impl Mesh {
    /// A triangle found in this mesh's own BVH. The leaf is in the cache already, so it is asked first.
    #[inline(always)]
    pub(crate) fn corners_at(&self, bvh: &Bvh, triangle: TriangleRef) -> [Vec3; 3] {
        if bvh.is_verbatim() { bvh.corners(triangle) } else { self.corners(bvh.id(triangle) as usize) }
    }
}
