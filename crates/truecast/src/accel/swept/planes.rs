//! Culling by a shape's own face planes. A frustum or a turned box fills little of its AABB, and these planes reject
//! the subtrees that lie in the rest of it.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use smallvec::SmallVec;

use super::FrameSweep;
use super::separating_axes::TimeIntervals;
use crate::accel::node::Node;
use crate::accel::slab_test::LEAST_SLOPE;
use crate::accel::vec3x8::{Vec3x8, narrow};
use crate::math::Vec3;

/// A shape's planes in the BVH's frame, relative to the sweep's origin.
pub(super) struct FramePlanes(SmallVec<[FramePlane; 32]>);

/// At `time`, the shape has `normal . x <= offset + time / inverse_speed`.
struct FramePlane {
    normal: [f32; 3],
    offset: f32,
    inverse_speed: f32,
}

impl FramePlanes {
    /// Converts the planes that [`Bvh::sweep`](crate::accel::Bvh::sweep) is given. `scale` is the frame's.
    ///
    /// A plane is one side of a separating axis, so the sweep's padding covers it as it does the other axes. Rounding
    /// the normal takes the place of the roundings in the shape's extent.
    #[inline(never)]
    pub(super) fn new(planes: &[(Vec3, f64)], scale: f64, sweep: &FrameSweep<'_>) -> Self {
        let step = Vec3::from(sweep.step.map(f64::from));
        let convert = |&(normal, offset): &(Vec3, f64)| {
            let length = normal.length();
            let (normal, offset) = (normal / length, (offset / length * scale + sweep.pad) as f32);
            let speed = normal.dot(step) as f32;
            // A plane across a coordinate axis rejects nothing that the AABB does not.
            let is_oblique = normal.max_abs() < 1.0;
            (is_oblique && offset.is_finite()).then(|| FramePlane {
                normal: narrow(normal),
                offset,
                inverse_speed: 1.0 / speed.abs().max(LEAST_SLOPE).copysign(speed),
            })
        };
        Self(planes.iter().filter_map(convert).collect())
    }

    /// Intersects the intervals with the times at which each of a node's boxes is partly behind every plane.
    #[inline(always)]
    pub(super) fn clip_boxes<S: Simd>(
        &self,
        simd: S,
        node: &Node,
        origin: [f32; 3],
        intervals: &mut TimeIntervals<S>,
    ) {
        let ([low, high], origin) = (Vec3x8::boxes(simd, node), Vec3x8::splat(simd, origin));
        let (low, high) = (low.minus(origin), high.minus(origin));
        for plane in &self.0 {
            let [x, y, z] = plane.normal;
            let lowest = Vec3x8(
                if x < 0.0 { high.0 } else { low.0 },
                if y < 0.0 { high.1 } else { low.1 },
                if z < 0.0 { high.2 } else { low.2 },
            );
            plane.clip(lowest.dot(Vec3x8::splat(simd, plane.normal)), intervals);
        }
    }

    /// The same for triangles, whose corners are relative to the sweep's origin.
    #[inline(always)]
    pub(super) fn clip_triangles<S: Simd>(
        &self,
        simd: S,
        [a, b, c]: &[Vec3x8<S>; 3],
        intervals: &mut TimeIntervals<S>,
    ) {
        for plane in &self.0 {
            let normal = Vec3x8::splat(simd, plane.normal);
            plane.clip(normal.dot(*a).min(normal.dot(*b)).min(normal.dot(*c)), intervals);
        }
    }
}

impl FramePlane {
    /// `lowest` is the least projection of each box or triangle onto the normal.
    #[inline(always)]
    fn clip<S: Simd>(&self, lowest: f32x8<S>, intervals: &mut TimeIntervals<S>) {
        let time = (lowest - self.offset) * self.inverse_speed;
        if self.inverse_speed > 0.0 {
            intervals.entry = intervals.entry.max(time);
        } else {
            intervals.exit = intervals.exit.min(time);
        }
    }
}
