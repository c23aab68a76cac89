//! Lower bounds, in `f32`, on when a moving shape first touches eight boxes or eight triangles.
//!
//! Along any axis a moving shape overlaps a triangle for one span of time, and they can touch only when all
//! such spans agree. That holds for any vector as the axis, so rounding in the axes costs nothing, and only
//! the projections need an error bound.
//!
//! Thirteen fixed axes settle a box. No fixed set settles a round shape, so its axes run to what is nearest at
//! the earliest time left. Each of those is a step of Newton's method on the gap.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Path;
use crate::accel::leaf::Leaf;
use crate::accel::node::Node;
use crate::accel::ranked::Ranking;
use crate::accel::slab_test::LEAST_SLOPE;
use crate::accel::vectors::{TINY, Vectors};
use crate::math::greater;

/// Axes that a leaf's triangles get, at most, against a round shape.
const NEWTON_STEPS: usize = 3;

/// After a step of this share of the radius, the next would gain about its square, which is not worth having.
const LEAST_GAIN: f32 = 1.0 / 128.0;

impl Ranking for Path {
    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> f32x8<S> {
        let mut spans = Spans::until(simd, limit);
        for axis in 0..3 {
            let side = (self.octant >> axis & 1) as usize;
            let (half, inverse) = (self.half[axis].copysign(self.inverse[axis]), self.inverse[axis]);
            let entry =
                f32x8::load_array_ref(simd, &node.planes[2 * axis + side]) - (self.origin[axis] + half);
            let exit =
                f32x8::load_array_ref(simd, &node.planes[2 * axis + (side ^ 1)]) - (self.origin[axis] - half);
            spans = Spans { entry: spans.entry.max(entry * inverse), exit: spans.exit.min(exit * inverse) };
        }
        if self.is_round && spans.open() != 0 {
            spans.entry = self.approach_boxes(simd, node, spans.entry.min(limit)).max(spans.entry);
        }
        spans.ranks()
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, limit: f32) -> f32x8<S> {
        let mut spans = Spans::until(simd, limit);
        let corners @ [a, b, c] = Vectors::corners(simd, leaf, self.origin);
        let (half, inverse) = (Vectors::splat(simd, self.half), Vectors::splat(simd, self.inverse));
        spans.narrow([a.0, b.0, c.0], half.0, inverse.0);
        spans.narrow([a.1, b.1, c.1], half.1, inverse.1);
        spans.narrow([a.2, b.2, c.2], half.2, inverse.2);
        if spans.open() & leaf.lanes() == 0 {
            return spans.ranks();
        }
        let edges = [b.minus(a), c.minus(b), a.minus(c)];
        self.narrow_along(&mut spans, &corners, edges[0].cross(edges[1]));
        for turn in 0..if self.is_round { NEWTON_STEPS } else { 3 } {
            if spans.open() & leaf.lanes() == 0 {
                break;
            }
            if self.is_round {
                let time = spans.entry.min(limit);
                self.narrow_along(&mut spans, &corners, self.to_outline(&corners, &edges, time));
                let has_gained = spans.entry.simd_gt(time + self.radius * LEAST_GAIN).to_bitmask() as u32;
                if has_gained & spans.open() & leaf.lanes() == 0 {
                    break;
                }
            } else {
                let side = Vectors::splat(simd, self.axes[turn]);
                for other in [Vectors::splat(simd, self.axes[(turn + 1) % 3]), edges[0], edges[1], edges[2]] {
                    self.narrow_along(&mut spans, &corners, side.cross(other));
                }
            }
        }
        spans.ranks()
    }

    #[inline(always)]
    fn limit(&self, t: f64) -> f32 {
        let time = greater(t - self.start, 0.0) * self.rate;
        if time < f64::from(self.end) { time as f32 } else { self.end }
    }
}

impl Path {
    /// A step of Newton's method from `time`, on the gap between each box and the core's upright box.
    ///
    /// # Error bound
    /// In units of `u` times the path's magnitude: the step is exact for a box that is off by 7, the length
    /// is off by 5, the speed costs 5 over the whole path, and the new time is off by 6. The radius has 32.
    #[inline(always)]
    fn approach_boxes<S: Simd>(&self, simd: S, node: &Node, time: f32x8<S>) -> f32x8<S> {
        let ([low, high], step) = (Vectors::boxes(simd, node), Vectors::splat(simd, self.step));
        let center = Vectors::splat(simd, self.origin).plus_scaled(step, time);
        let core = Vectors::splat(simd, self.core);
        let back = Vectors(-core.0, -core.1, -core.2);
        let axis = Vectors::least_within(low.minus(center).minus(core), high.minus(center).minus(back));
        let length = axis.length();
        time + length * (length - self.radius).max(0.0) / axis.dot(step).max(length * LEAST_SLOPE)
    }

    /// Roughly the shortest vector from the core at `time` to each triangle's outline.
    #[inline(always)]
    fn to_outline<S: Simd>(
        &self,
        [a, b, c]: &[Vectors<S>; 3],
        &[ab, bc, ca]: &[Vectors<S>; 3],
        time: f32x8<S>,
    ) -> Vectors<S> {
        let (step, half) = (Vectors::splat(time.simd, self.step), Vectors::splat(time.simd, self.axes[1]));
        let (a, b, c) = (a.plus_scaled(step, -time), b.plus_scaled(step, -time), c.plus_scaled(step, -time));
        if self.axes[1] == [0.0; 3] {
            a.least_along(ab).shorter(b.least_along(bc)).shorter(c.least_along(ca))
        } else {
            from_segment(half, a, ab).shorter(from_segment(half, b, bc)).shorter(from_segment(half, c, ca))
        }
    }

    #[inline(always)]
    fn narrow_along<S: Simd>(&self, spans: &mut Spans<S>, [a, b, c]: &[Vectors<S>; 3], axis: Vectors<S>) {
        // The length is never zero. That keeps an axis whose square underflows, or a path along the face, from
        // culling wrongly.
        let (simd, length, [x, y, z]) = (axis.0.simd, axis.length(), self.axes);
        let mut extent = length * self.radius + axis.dot(Vectors::splat(simd, y)).abs();
        if !self.is_round {
            extent += axis.dot(Vectors::splat(simd, x)).abs() + axis.dot(Vectors::splat(simd, z)).abs();
        }
        let speed = axis.dot(Vectors::splat(simd, self.step));
        let inverse = speed.abs().max(length * LEAST_SLOPE).copysign(speed).recip();
        spans.narrow([axis.dot(*a), axis.dot(*b), axis.dot(*c)], extent, inverse);
    }
}

/// Roughly the shortest vector from the segment between `-half` and `half` to an edge.
#[inline(always)]
fn from_segment<S: Simd>(half: Vectors<S>, start: Vectors<S>, edge: Vectors<S>) -> Vectors<S> {
    // The edge's nearest point to the segment's line, the segment's to that, and the edge's to that.
    let inverse = (half.dot(half) + TINY).recip();
    let (height, rise) = (start.dot(half) * inverse, edge.dot(half) * inverse);
    let slant = edge.plus_scaled(half, -rise);
    let share = (-start.dot(slant) / (slant.dot(slant) + TINY)).max(0.0).min(1.0);
    start.plus_scaled(half, -rise.mul_add(share, height).max(-1.0).min(1.0)).least_along(edge)
}

struct Spans<S: Simd> {
    entry: f32x8<S>,
    exit: f32x8<S>,
}

impl<S: Simd> Spans<S> {
    #[inline(always)]
    fn until(simd: S, limit: f32) -> Self {
        Self { entry: f32x8::splat(simd, 0.0), exit: f32x8::splat(simd, limit) }
    }

    /// Keeps the times at which a shape of half-width `extent` overlaps the corners along one axis.
    #[inline(always)]
    fn narrow(&mut self, [a, b, c]: [f32x8<S>; 3], extent: f32x8<S>, inverse_speed: f32x8<S>) {
        let (low, high) =
            ((a.min(b).min(c) - extent) * inverse_speed, (a.max(b).max(c) + extent) * inverse_speed);
        (self.entry, self.exit) = (self.entry.max(low.min(high)), self.exit.min(low.max(high)));
    }

    #[inline(always)]
    fn open(&self) -> u32 {
        self.entry.simd_le(self.exit).to_bitmask() as u32
    }

    /// When each span starts, or never.
    #[inline(always)]
    fn ranks(&self) -> f32x8<S> {
        self.entry.simd_le(self.exit).select(self.entry, f32x8::splat(self.entry.simd, f32::INFINITY))
    }
}
