//! A meeting with all that is needed to order it exactly and to report it.

use super::meeting::{Facing, Meeting};
use super::parameter::{Locus, Parameter, Witness};
use super::triangle::reals;
use super::{Line, RayInterval, coplanar};
use crate::math::{Pose, Real, Reals, Vec3};

/// Where a ray hits one shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// From the ray's origin, in world units.
    pub distance: f64,
    /// The point hit, in the world.
    pub point: Vec3,
    /// The surface's outward normal there, of unit length, whichever side was hit.
    pub normal: Vec3,
    /// Whether the ray came from the side that the normal points to. Edge-on counts as front.
    pub front: bool,
    /// The triangle's number, on a mesh.
    pub triangle: Option<u32>,
    /// The weights of the triangle's second and third corners; zero on other shapes.
    pub barycentrics: [f64; 2],
}

/// A meeting with all that is needed to order it exactly and to report it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encounter<'a> {
    pub(crate) meeting: Meeting,
    /// The ray in the shape's space.
    pub(crate) line: Line<'a>,
    /// The points that the meeting's loci refer to.
    pub(crate) points: [Vec3; 3],
    pub(crate) triangle: Option<u32>,
}

impl<'a> Encounter<'a> {
    #[inline(always)]
    pub(crate) fn witness(&self, parameter: Parameter) -> Witness<'a> {
        Witness { line: self.line, points: self.points, parameter }
    }

    /// The hit and its exact place, if any of the meeting is in range.
    #[inline(always)]
    pub(crate) fn report(&self, interval: &RayInterval, pose: &Pose) -> Option<(ShapeHit, Parameter)> {
        let Meeting { mut normal, mut barycentrics, facing, .. } = self.meeting;
        let (at, distance) = interval.admit(&self.meeting, |parameter| self.witness(parameter))?;
        let mut point = interval.line.at(at.t);
        if self.triangle.is_some() && at.locus == Locus::Given {
            barycentrics = coplanar::barycentrics_at(&self.line, &self.points, normal, at.t);
        }
        if !pose.is_identity() {
            normal = pose.world_normal(normal);
        } else if self.triangle.is_some() {
            point = confine(point.into(), reals(&self.points)).0.into();
        }
        let (point, normal) = (without_minus_zero(point), without_minus_zero(normal));
        Some((
            ShapeHit {
                distance,
                point,
                normal,
                front: facing != Facing::Back,
                triangle: self.triangle,
                barycentrics,
            },
            at,
        ))
    }
}

/// Keeps a point within its triangle's box, so that a hit on a level floor has exactly the floor's height.
#[inline(always)]
pub(super) fn confine<R: Real>(point: Reals<R>, [a, b, c]: [Reals<R>; 3]) -> Reals<R> {
    point.greater(a.lesser(b).lesser(c)).lesser(a.greater(b).greater(c))
}

#[inline(always)]
pub(crate) fn without_minus_zero(vector: Vec3) -> Vec3 {
    vector + Vec3::ZERO
}
