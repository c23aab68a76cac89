//! Lower bounds, in `f32`, on the time of impact of a moving convex shape with eight boxes or eight
//! triangles, by the swept separating axis test (SAT).
//!
//! Projected onto any axis, the shape overlaps a triangle during one interval of time. They can touch only at
//! a time that is in the intervals of all axes. Any vector is a valid axis, so rounding errors in the axes do
//! no harm, and only the projections need an error bound.
//!
//! For a box against a triangle, thirteen axes are enough: the triangle's normal, the box's three face
//! normals and nine cross products of edges. No fixed set is enough for a sphere or a capsule. Its axes point
//! to the closest feature at the earliest time that is still possible, so each is one step of Newton's method
//! on the distance, as in conservative advancement.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::FrameSweep;
use crate::accel::leaf::Leaf;
use crate::accel::node::Node;
use crate::accel::ordered_traversal::LowerBounds;
use crate::accel::slab_test::LEAST_SLOPE;
use crate::accel::vec3x8::{TINY, Vec3x8};
use crate::math::greater;

/// The most Newton steps for a sphere or a capsule against the triangles of one leaf.
const NEWTON_STEPS: usize = 3;

/// The iteration stops once a step advances by no more than this share of the radius. The next step would
/// gain about the square of that share, which is too little to pay for it.
const MIN_ADVANCE: f32 = 1.0 / 128.0;

impl LowerBounds for FrameSweep<'_> {
    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> f32x8<S> {
        let mut intervals = TimeIntervals::until(simd, limit);
        // This is a slab test against the boxes grown by the shape's AABB.
        for axis in 0..3 {
            let side = (self.octant >> axis & 1) as usize;
            let (half, inverse) = (self.half[axis].copysign(self.inverse[axis]), self.inverse[axis]);
            let entry =
                f32x8::load_array_ref(simd, &node.planes[2 * axis + side]) - (self.origin[axis] + half);
            let exit =
                f32x8::load_array_ref(simd, &node.planes[2 * axis + (side ^ 1)]) - (self.origin[axis] - half);
            intervals = TimeIntervals {
                entry: intervals.entry.max(entry * inverse),
                exit: intervals.exit.min(exit * inverse),
            };
        }
        if self.is_round && intervals.non_empty() != 0 {
            intervals.entry =
                self.advance_to_boxes(simd, node, intervals.entry.min(limit)).max(intervals.entry);
        }
        if let Some(planes) = self.planes {
            planes.clip_boxes(simd, node, self.origin, &mut intervals);
        }
        intervals.lower_bounds()
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, limit: f32) -> f32x8<S> {
        let mut intervals = TimeIntervals::until(simd, limit);
        let corners @ [a, b, c] = Vec3x8::corners(simd, leaf, self.origin);
        let (half, inverse) = (Vec3x8::splat(simd, self.half), Vec3x8::splat(simd, self.inverse));
        intervals.clip([a.0, b.0, c.0], half.0, inverse.0);
        intervals.clip([a.1, b.1, c.1], half.1, inverse.1);
        intervals.clip([a.2, b.2, c.2], half.2, inverse.2);
        if let Some(planes) = self.planes {
            planes.clip_triangles(simd, &corners, &mut intervals);
        }
        if intervals.non_empty() & leaf.lanes() == 0 {
            return intervals.lower_bounds();
        }
        let edges = [b.minus(a), c.minus(b), a.minus(c)];
        self.clip_along(&mut intervals, &corners, edges[0].cross(edges[1]));
        for iteration in 0..if self.is_round { NEWTON_STEPS } else { 3 } {
            if intervals.non_empty() & leaf.lanes() == 0 {
                break;
            }
            if self.is_round {
                let time = intervals.entry.min(limit);
                self.clip_along(&mut intervals, &corners, self.to_edges(&corners, &edges, time));
                let has_advanced =
                    intervals.entry.simd_gt(time + self.radius * MIN_ADVANCE).to_bitmask() as u32;
                if has_advanced & intervals.non_empty() & leaf.lanes() == 0 {
                    break;
                }
            } else {
                let side = Vec3x8::splat(simd, self.axes[iteration]);
                for other in
                    [Vec3x8::splat(simd, self.axes[(iteration + 1) % 3]), edges[0], edges[1], edges[2]]
                {
                    self.clip_along(&mut intervals, &corners, side.cross(other));
                }
            }
        }
        intervals.lower_bounds()
    }

    #[inline(always)]
    fn limit(&self, t: f64) -> f32 {
        let time = greater(t - self.start, 0.0) * self.rate;
        if time < f64::from(self.end) { time as f32 } else { self.end }
    }
}

impl FrameSweep<'_> {
    /// Takes one Newton step from `time` on the distance between each of a node's boxes and the AABB of the
    /// shape's OBB, less the radius. Returns the new times.
    ///
    /// # Error bound
    /// The unit is the roundoff of `f32` times the `magnitude` of [`FrameSweep::new`]. The step is exact for
    /// a box that is off by 7, the length is off by 5, the speed costs 5 over the whole sweep, and the new
    /// time is off by 6. The radius is padded by 32.
    #[inline(always)]
    fn advance_to_boxes<S: Simd>(&self, simd: S, node: &Node, time: f32x8<S>) -> f32x8<S> {
        let ([low, high], step) = (Vec3x8::boxes(simd, node), Vec3x8::splat(simd, self.step));
        let center = Vec3x8::splat(simd, self.origin).plus_scaled(step, time);
        let obb_half = Vec3x8::splat(simd, self.obb_half);
        let back = Vec3x8(-obb_half.0, -obb_half.1, -obb_half.2);
        let axis = Vec3x8::closest_in_box(low.minus(center).minus(obb_half), high.minus(center).minus(back));
        let length = axis.length();
        time + length * (length - self.radius).max(0.0) / axis.dot(step).max(length * LEAST_SLOPE)
    }

    /// Approximates the shortest vector from the shape's centre point or axis segment at `time` to the edges
    /// of each triangle.
    #[inline(always)]
    fn to_edges<S: Simd>(
        &self,
        [a, b, c]: &[Vec3x8<S>; 3],
        &[ab, bc, ca]: &[Vec3x8<S>; 3],
        time: f32x8<S>,
    ) -> Vec3x8<S> {
        let (step, half) = (Vec3x8::splat(time.simd, self.step), Vec3x8::splat(time.simd, self.axes[1]));
        let (a, b, c) = (a.plus_scaled(step, -time), b.plus_scaled(step, -time), c.plus_scaled(step, -time));
        if self.axes[1] == [0.0; 3] {
            a.closest_on_segment(ab).shorter(b.closest_on_segment(bc)).shorter(c.closest_on_segment(ca))
        } else {
            from_segment(half, a, ab).shorter(from_segment(half, b, bc)).shorter(from_segment(half, c, ca))
        }
    }

    /// Intersects the intervals with the times at which the shape and each triangle overlap along `axis`.
    #[inline(always)]
    fn clip_along<S: Simd>(
        &self,
        intervals: &mut TimeIntervals<S>,
        [a, b, c]: &[Vec3x8<S>; 3],
        axis: Vec3x8<S>,
    ) {
        // `length` is never zero. That prevents wrong culling when the square of the axis underflows, or when
        // the motion is perpendicular to the axis.
        let (simd, length, [x, y, z]) = (axis.0.simd, axis.length(), self.axes);
        let mut extent = length * self.radius + axis.dot(Vec3x8::splat(simd, y)).abs();
        if !self.is_round {
            extent += axis.dot(Vec3x8::splat(simd, x)).abs() + axis.dot(Vec3x8::splat(simd, z)).abs();
        }
        let speed = axis.dot(Vec3x8::splat(simd, self.step));
        let inverse = speed.abs().max(length * LEAST_SLOPE).copysign(speed).recip();
        intervals.clip([axis.dot(*a), axis.dot(*b), axis.dot(*c)], extent, inverse);
    }
}

/// Approximates the shortest vector from the segment between `-half` and `half` to the edge from `start` to
/// `start + edge`.
#[inline(always)]
fn from_segment<S: Simd>(half: Vec3x8<S>, start: Vec3x8<S>, edge: Vec3x8<S>) -> Vec3x8<S> {
    // Find the point of the edge closest to the segment's line, then the point of the segment closest to
    // that, and then the point of the edge closest to that.
    let inverse = (half.dot(half) + TINY).recip();
    let (height, rise) = (start.dot(half) * inverse, edge.dot(half) * inverse);
    let perpendicular = edge.plus_scaled(half, -rise);
    let fraction = (-start.dot(perpendicular) / (perpendicular.dot(perpendicular) + TINY)).max(0.0).min(1.0);
    start.plus_scaled(half, -rise.mul_add(fraction, height).max(-1.0).min(1.0)).closest_on_segment(edge)
}

/// For each lane, the interval of time in which contact is still possible. It is empty if `entry > exit`.
pub(super) struct TimeIntervals<S: Simd> {
    pub(super) entry: f32x8<S>,
    pub(super) exit: f32x8<S>,
}

impl<S: Simd> TimeIntervals<S> {
    #[inline(always)]
    fn until(simd: S, limit: f32) -> Self {
        Self { entry: f32x8::splat(simd, 0.0), exit: f32x8::splat(simd, limit) }
    }

    /// Intersects the intervals with the times at which a shape of half-width `extent` overlaps a triangle
    /// along one axis. `a`, `b` and `c` are the projections of the vertices.
    #[inline(always)]
    fn clip(&mut self, [a, b, c]: [f32x8<S>; 3], extent: f32x8<S>, inverse_speed: f32x8<S>) {
        let (low, high) =
            ((a.min(b).min(c) - extent) * inverse_speed, (a.max(b).max(c) + extent) * inverse_speed);
        (self.entry, self.exit) = (self.entry.max(low.min(high)), self.exit.min(low.max(high)));
    }

    /// A bit for each lane whose interval is not empty.
    #[inline(always)]
    fn non_empty(&self) -> u32 {
        self.entry.simd_le(self.exit).to_bitmask() as u32
    }

    /// The start of each interval, or infinity if it is empty.
    #[inline(always)]
    fn lower_bounds(&self) -> f32x8<S> {
        self.entry.simd_le(self.exit).select(self.entry, f32x8::splat(self.entry.simd, f32::INFINITY))
    }
}
