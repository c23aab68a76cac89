//! The result of intersecting an infinite line with a surface, before the ray's range and the filter are applied.

use super::parameter::Parameter;
use crate::math::Vec3;

/// A point or a segment that an infinite line shares with a triangle or with a primitive's surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineIntersection {
    pub(crate) start: Parameter,
    /// Where the shared segment ends, if the line runs along the surface.
    pub(crate) end: Option<Parameter>,
    /// The outward unit normal, in the shape's local space.
    pub(crate) normal: Vec3,
    /// The barycentric coordinates at `start`. They are rounded, but they lie in the interior, on an edge or on a
    /// corner exactly when the true point does.
    pub(crate) barycentrics: [f64; 2],
    pub(crate) facing: FaceSide,
    /// The contribution to the winding number: -1 if the line enters here, 1 if it leaves, and 0 if it only
    /// touches. On a triangle's edge, this is decided for the symbolically perturbed line (see `triangle.rs`), so
    /// that the crossing counts for only one of the triangles there.
    pub(crate) winding: i8,
}

/// Which side of a surface a line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FaceSide {
    Front,
    Back,
    EdgeOn,
}

impl LineIntersection {
    pub(super) fn entering(start: Parameter, normal: Vec3) -> Self {
        Self { start, end: None, normal, barycentrics: [0.0; 2], facing: FaceSide::Front, winding: -1 }
    }

    pub(super) fn leaving(start: Parameter, normal: Vec3) -> Self {
        Self { facing: FaceSide::Back, winding: 1, ..Self::entering(start, normal) }
    }

    pub(super) fn grazing(start: Parameter, end: Option<Parameter>, normal: Vec3) -> Self {
        Self { end, facing: FaceSide::EdgeOn, winding: 0, ..Self::entering(start, normal) }
    }

    #[inline(always)]
    pub(crate) fn last(&self) -> Parameter {
        self.end.unwrap_or(self.start)
    }
}

/// The intersections of a line with a convex surface, of which there are at most two.
pub(crate) type LineIntersections = [Option<LineIntersection>; 2];
