//! Where a line meets a surface, before range and filters have their say.

use super::parameter::Parameter;
use crate::math::Vec3;

/// One point, or one run, that a whole line shares with a triangle or a primitive's surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    pub(crate) start: Parameter,
    /// Where a run along the surface ends.
    pub(crate) end: Option<Parameter>,
    /// Outward, of unit length, in the shape's space.
    pub(crate) normal: Vec3,
    /// At `start`. They name a point of the same face, edge or corner as the true one.
    pub(crate) barycentrics: [f64; 2],
    pub(crate) facing: Facing,
    /// -1 on the way in and 1 on the way out, for the line as the tie rule moves it; 0 if that misses.
    pub(crate) winding: i8,
}

/// Which side of a surface a line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Facing {
    Front,
    Back,
    EdgeOn,
}

impl Meeting {
    pub(super) fn entering(start: Parameter, normal: Vec3) -> Self {
        Self { start, end: None, normal, barycentrics: [0.0; 2], facing: Facing::Front, winding: -1 }
    }

    pub(super) fn leaving(start: Parameter, normal: Vec3) -> Self {
        Self { facing: Facing::Back, winding: 1, ..Self::entering(start, normal) }
    }

    pub(super) fn grazing(start: Parameter, end: Option<Parameter>, normal: Vec3) -> Self {
        Self { end, facing: Facing::EdgeOn, winding: 0, ..Self::entering(start, normal) }
    }

    #[inline(always)]
    pub(crate) fn last(&self) -> Parameter {
        self.end.unwrap_or(self.start)
    }
}

/// A line meets a convex surface at most twice.
pub(crate) type Meetings = [Option<Meeting>; 2];
