//! The gap between two convex pieces. It uses a closed form where there is one, GJK otherwise, and EPA if GJK finds
//! that the cores overlap.

use super::{ConvexGap, ConvexPair, Core, epa, gjk, segment_triangle};
use crate::math::Vec3;

impl ConvexPair<'_> {
    /// The distance between the pieces, or the penetration depth if they overlap.
    #[inline]
    pub(crate) fn gap(&self) -> ConvexGap {
        self.gap_if_apart().unwrap_or_else(|_| self.with_radii(epa::overlap(self)))
    }

    /// Like [`gap`](Self::gap), but never runs EPA. Where that would be needed, the error is a point that the two
    /// cores share.
    #[inline]
    pub(crate) fn gap_if_apart(&self) -> Result<ConvexGap, Vec3> {
        let of_cores = match (self.mover.core, self.target.core) {
            (Core::Point | Core::Segment, Core::Triangle(front)) => segment_triangle::gap(self, front),
            (_, Core::HalfSpace) => {
                let normal = self.target.axes[1];
                let lowest = self.mover.support(-normal);
                let distance = (lowest - self.target.center).dot(normal);
                ConvexGap { distance, normal, point: lowest - normal * distance, converged: true }
            }
            _ => gjk::gap(self)?,
        };
        Ok(self.with_radii(of_cores))
    }

    /// Turns the gap between the cores into the gap between the pieces, by subtracting their radii.
    #[inline]
    fn with_radii(&self, gap: ConvexGap) -> ConvexGap {
        let distance = gap.distance - (self.mover.radius + self.target.radius);
        ConvexGap { distance, point: gap.point + gap.normal * self.target.radius, ..gap }
    }
}
