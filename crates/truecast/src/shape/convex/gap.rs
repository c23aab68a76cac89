//! The gap between two convex pieces, and how precisely it is known.

use super::{Convex, Core, epa, gjk, thin};
use crate::math::{ROUNDING, Vec3, lesser};

/// Surfaces nearer than this share of the mover's size count as touching. It covers the rounding of a stop
/// after a travel of 10,000 times that size, so that a mover put where a sweep ended does not overlap.
const TOUCHING: f64 = 1.0 / (1u64 << 36) as f64;

/// The same for cylinders and stretched round shapes, which are found as the limit of flat faces.
const TOUCHING_CURVED: f64 = 1.0 / (1u64 << 26) as f64;

/// How two pieces lie to each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// The room between them along `normal`; negative if they overlap. It is never more than the truth.
    pub(crate) distance: f64,
    /// Of unit length, from the target to the mover.
    pub(crate) normal: Vec3,
    /// On the target.
    pub(crate) point: Vec3,
    /// Whether `distance` is also no less than the truth, but for the [slack](Pair::slack).
    pub(crate) converged: bool,
}

/// Two pieces relative to one point. The mover is not a half-space.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(crate) mover: &'a Convex<'a>,
    pub(crate) target: &'a Convex<'a>,
}

impl Pair<'_> {
    /// The distance between the pieces, or the least move that parts them.
    #[inline]
    pub(crate) fn gap(&self) -> Gap {
        self.gap_if_apart().unwrap_or_else(|_| self.around_cores(epa::overlap(self)))
    }

    /// As [`gap`](Self::gap), but where that would take EPA, the error is a point that the cores share.
    #[inline]
    pub(crate) fn gap_if_apart(&self) -> Result<Gap, Vec3> {
        let of_cores = match (self.mover.core, self.target.core) {
            (Core::Point | Core::Segment, Core::Triangle(front)) => thin::gap(self, front),
            (_, Core::HalfSpace) => {
                let normal = self.target.axes[1];
                let lowest = self.mover.support(-normal);
                let distance = (lowest - self.target.center).dot(normal);
                Gap { distance, normal, point: lowest - normal * distance, converged: true }
            }
            _ => gjk::gap(self)?,
        };
        Ok(self.around_cores(of_cores))
    }

    #[inline]
    fn around_cores(&self, gap: Gap) -> Gap {
        let distance = gap.distance - (self.mover.radius + self.target.radius);
        Gap { distance, point: gap.point + gap.normal * self.target.radius, ..gap }
    }

    /// The room between the pieces along a unit `normal` that points from the target to the mover.
    #[inline]
    pub(crate) fn room_along(&self, normal: Vec3) -> f64 {
        -self.mover.extent(-normal) - self.target.extent(normal)
    }

    /// What rounding can do to a length along a unit vector: three products and two sums, on points that are
    /// themselves rounded sums.
    #[inline]
    pub(crate) fn noise(&self) -> f64 {
        let magnitude = |piece: &Convex<'_>| piece.center.max_abs() + piece.reach;
        8.0 * ROUNDING * (magnitude(self.mover) + magnitude(self.target))
    }

    /// Where a search for the gap may stop.
    #[inline]
    pub(crate) fn precision(&self) -> f64 {
        self.noise() + if self.is_curved() { self.mover.reach * (TOUCHING / 4.0) } else { 0.0 }
    }

    /// The largest gap or depth that counts as touching. `grain` is the rounding of the world's coordinates there.
    #[inline]
    pub(crate) fn slack(&self, grain: f64) -> f64 {
        let share = if self.is_curved() { TOUCHING_CURVED } else { TOUCHING };
        // The cap keeps a speck of a mover from counting as only touching what it is half-way through.
        lesser(2.0 * self.noise() + share * self.mover.reach + grain, self.mover.reach / 4.0)
    }

    #[inline]
    fn is_curved(&self) -> bool {
        self.mover.is_curved() || self.target.is_curved()
    }
}
