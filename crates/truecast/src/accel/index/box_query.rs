//! The two questions that a walk asks of a box, each for one box and for eight.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use super::INDEX_SLACK;
use crate::math::{Bounds, Vec3, greater, lesser};

/// The share of its distance by which a box is grown.
///
/// The contract asks for 2^-28 of the Euclidean distance, which is under 2^-27 of the distance in the maximum
/// norm. The other 2^-27 covers the few roundings of 2^-53 in each test, all relative to the same distance since
/// the origin is subtracted first, and the tilt that [`LEAST_SLOPE`] gives a ray.
pub(super) const GROWTH: f64 = 4.0 * INDEX_SLACK;

/// No component of a direction is smaller than this share of the largest, so no inverse is infinite.
const LEAST_SLOPE: f64 = 1.0 / (1u64 << 60) as f64;

/// The lowest and the highest corners of eight boxes in the world, by axis.
pub(super) type EightBoxes<S> = [[f64x8<S>; 3]; 2];

/// A query's test. The reach of a box is the least limit at which the box must be visited.
pub(super) trait BoxQuery {
    /// Whether the query meets the box within `limit`.
    fn meets(&self, bounds: Bounds, limit: f64) -> bool;

    /// The same for eight boxes, with the reach of each. Empty boxes give nonsense.
    fn meets_eight<S: Simd>(&self, simd: S, boxes: &EightBoxes<S>, limit: f64) -> (mask64x8<S>, f64x8<S>);
}

/// A ray, or a box that moves along one.
pub(super) struct SweptBoxQuery {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
    pub(super) half: Vec3,
    inverse: Vec3,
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

    /// How much a box is grown. Its farthest corner counts, so a box is never grown less than one inside it.
    #[inline]
    pub(super) fn growth(&self, bounds: Bounds) -> f64 {
        GROWTH * (bounds.max - self.origin).max(self.origin - bounds.min).max_abs()
    }

    /// The parameters at which the query enters and leaves a box.
    #[inline]
    pub(super) fn passage(&self, bounds: Bounds, limit: f64) -> (f64, f64) {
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

/// One axis of eight boxes, measured from `origin`.
#[inline(always)]
fn offsets<S: Simd>([min, max]: &EightBoxes<S>, origin: Vec3, axis: usize) -> (f64x8<S>, f64x8<S>) {
    (min[axis] - origin[axis], max[axis] - origin[axis])
}

impl BoxQuery for SweptBoxQuery {
    #[inline]
    fn meets(&self, bounds: Bounds, limit: f64) -> bool {
        let (enter, leave) = self.passage(bounds, limit);
        enter <= leave
    }

    #[inline(always)]
    fn meets_eight<S: Simd>(&self, simd: S, boxes: &EightBoxes<S>, limit: f64) -> (mask64x8<S>, f64x8<S>) {
        let origin = self.origin;
        let [x, y, z] = [offsets(boxes, origin, 0), offsets(boxes, origin, 1), offsets(boxes, origin, 2)];
        let distance = x.1.max(y.1).max(z.1).max(-x.0.min(y.0).min(z.0));
        let (mut enter, mut leave) = (f64x8::splat(simd, self.start), f64x8::splat(simd, limit));
        for (axis, (low, high)) in [x, y, z].into_iter().enumerate() {
            let (low, high) = (low * self.inverse[axis], high * self.inverse[axis]);
            let pace = self.inverse[axis].abs();
            let margin = distance.mul_add(GROWTH * pace, self.half[axis] * pace);
            enter = enter.max(low.min(high) - margin);
            leave = leave.min(low.max(high) + margin);
        }
        (enter.simd_le(leave), enter)
    }
}

/// A point. The reach of a box is a little under its distance.
pub(super) struct DistanceQuery(pub(super) Vec3);

impl DistanceQuery {
    #[inline]
    pub(super) fn reach(&self, bounds: Bounds) -> f64 {
        (bounds.min - self.0).max(self.0 - bounds.max).max(Vec3::ZERO).length() * (1.0 - GROWTH)
    }
}

impl BoxQuery for DistanceQuery {
    #[inline]
    fn meets(&self, bounds: Bounds, limit: f64) -> bool {
        self.reach(bounds) <= limit
    }

    #[inline(always)]
    fn meets_eight<S: Simd>(&self, simd: S, boxes: &EightBoxes<S>, limit: f64) -> (mask64x8<S>, f64x8<S>) {
        let mut square = f64x8::splat(simd, 0.0);
        for axis in 0..3 {
            let (low, high) = offsets(boxes, self.0, axis);
            let gap = low.max(-high).max(0.0);
            square = gap.mul_add(gap, square);
        }
        let reach = square.sqrt() * (1.0 - GROWTH);
        (reach.simd_le(limit), reach)
    }
}
