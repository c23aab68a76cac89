//! The box tests of index traversal, in `f64`: a slab test for a ray or a moving AABB, and a distance test
//! for a point. Each has a scalar form and a SIMD form for eight boxes, and is conservative.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use crate::math::{Bounds, Vec3, greater, lesser};

/// Traversals treat a box as at least this much larger, relative to its distance from the query's origin. That
/// covers the rounding of a query on its way into an instance's space.
pub(crate) const INDEX_SLACK: f64 = 1.0 / (1u64 << 28) as f64;

/// The tests grow each box by this share of its distance from the query's origin.
///
/// [`INDEX_SLACK`] is 2^-28 of the Euclidean distance, which is under 2^-27 of the distance in the maximum
/// norm. The other 2^-27 covers the change of direction that [`LEAST_SLOPE`] causes, and the few roundings of
/// 2^-53 in each test. Those are all relative to the same distance, because the origin is subtracted first.
pub(super) const GROWTH: f64 = 4.0 * INDEX_SLACK;

/// Each component of a direction is raised to at least this share of the largest, so that no reciprocal is
/// infinite.
const LEAST_SLOPE: f64 = 1.0 / (1u64 << 60) as f64;

/// The minimum and then the maximum corners of eight boxes in world space, each by axis.
pub(super) type EightBoxes<S> = [[f64x8<S>; 3]; 2];

/// A query's test against boxes. A limit is a ray parameter or a distance, depending on the query.
pub(super) trait BoxQuery {
    /// Whether the query reaches the box within `limit`.
    fn intersects(&self, bounds: Bounds, limit: f64) -> bool;

    /// Tests eight boxes. It also returns a lower bound for each, which is the least limit at which the box
    /// must be visited. The results for empty boxes are unspecified.
    fn intersects_eight<S: Simd>(
        &self,
        simd: S,
        boxes: &EightBoxes<S>,
        limit: f64,
    ) -> (mask64x8<S>, f64x8<S>);
}

/// An AABB of half-size `half` that moves along a ray. A plain ray has a half-size of zero.
pub(super) struct SweptBoxQuery {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
    pub(super) half: Vec3,
    inverse: Vec3,
    /// The least ray parameter that matters.
    start: f64,
}

impl SweptBoxQuery {
    #[inline]
    pub(super) fn new(origin: Vec3, mut direction: Vec3, half: Vec3, start: f64) -> Self {
        let least = LEAST_SLOPE * direction.max_abs();
        let mut inverse = Vec3::ZERO;
        for axis in 0..3 {
            direction[axis] = greater(direction[axis].abs(), least).copysign(direction[axis]);
            inverse[axis] = 1.0 / direction[axis];
        }
        Self { origin, direction, half: half + Vec3::splat(GROWTH * half.max_abs()), inverse, start }
    }

    /// The margin by which a box is grown. It depends on the box's farthest corner, so a parent is never
    /// grown less than its children.
    #[inline]
    pub(super) fn growth(&self, bounds: Bounds) -> f64 {
        GROWTH * (bounds.max - self.origin).max(self.origin - bounds.min).max_abs()
    }

    /// The ray parameters at which the query enters and leaves a box, clipped to its range. It misses the box
    /// if the first is greater.
    #[inline]
    pub(super) fn clip(&self, bounds: Bounds, limit: f64) -> (f64, f64) {
        let growth = self.growth(bounds);
        let (mut enter, mut leave) = (self.start, limit);
        for axis in 0..3 {
            let margin = growth + self.half[axis];
            let low = (bounds.min[axis] - self.origin[axis] - margin) * self.inverse[axis];
            let high = (bounds.max[axis] - self.origin[axis] + margin) * self.inverse[axis];
            enter = greater(enter, lesser(low, high));
            leave = lesser(leave, greater(low, high));
        }
        (enter, leave)
    }
}

/// The minimum and maximum coordinates of eight boxes along one axis, relative to `origin`.
#[inline(always)]
fn offsets<S: Simd>([min, max]: &EightBoxes<S>, origin: Vec3, axis: usize) -> (f64x8<S>, f64x8<S>) {
    (min[axis] - origin[axis], max[axis] - origin[axis])
}

impl BoxQuery for SweptBoxQuery {
    #[inline]
    fn intersects(&self, bounds: Bounds, limit: f64) -> bool {
        let (enter, leave) = self.clip(bounds, limit);
        enter <= leave
    }

    #[inline(always)]
    fn intersects_eight<S: Simd>(
        &self,
        simd: S,
        boxes: &EightBoxes<S>,
        limit: f64,
    ) -> (mask64x8<S>, f64x8<S>) {
        let origin = self.origin;
        let [x, y, z] = [offsets(boxes, origin, 0), offsets(boxes, origin, 1), offsets(boxes, origin, 2)];
        let distance = x.1.max(y.1).max(z.1).max(-x.0.min(y.0).min(z.0));
        let (mut enter, mut leave) = (f64x8::splat(simd, self.start), f64x8::splat(simd, limit));
        for (axis, (low, high)) in [x, y, z].into_iter().enumerate() {
            let (low, high) = (low * self.inverse[axis], high * self.inverse[axis]);
            let time_per_unit = self.inverse[axis].abs();
            let margin = distance.mul_add(GROWTH * time_per_unit, self.half[axis] * time_per_unit);
            enter = enter.max(low.min(high) - margin);
            leave = leave.min(low.max(high) + margin);
        }
        (enter.simd_le(leave), enter)
    }
}

/// A query for the boxes near a point.
pub(super) struct DistanceQuery(pub(super) Vec3);

impl DistanceQuery {
    /// A lower bound on the distance to a box, which is slightly less than the true distance.
    #[inline]
    pub(super) fn lower_bound(&self, bounds: Bounds) -> f64 {
        (bounds.min - self.0).max(self.0 - bounds.max).max(Vec3::ZERO).length() * (1.0 - GROWTH)
    }
}

impl BoxQuery for DistanceQuery {
    #[inline]
    fn intersects(&self, bounds: Bounds, limit: f64) -> bool {
        self.lower_bound(bounds) <= limit
    }

    #[inline(always)]
    fn intersects_eight<S: Simd>(
        &self,
        simd: S,
        boxes: &EightBoxes<S>,
        limit: f64,
    ) -> (mask64x8<S>, f64x8<S>) {
        let mut square = f64x8::splat(simd, 0.0);
        for axis in 0..3 {
            let (low, high) = offsets(boxes, self.0, axis);
            let gap = low.max(-high).max(0.0);
            square = gap.mul_add(gap, square);
        }
        let lower_bound = square.sqrt() * (1.0 - GROWTH);
        (lower_bound.simd_le(limit), lower_bound)
    }
}
