//! The conservative bounds that all the rays of a packet share in one BVH: a frustum, the error bound of the
//! triangle test, and a traversal order. Building them is also the test of whether the rays are coherent.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::frustum::{CrossSection, Frustum};
use super::rays::{PacketRays, Shear};
use crate::accel::frame::ROUNDING_F32;
use crate::accel::index::Tlas;
use crate::accel::node::Axis;
use crate::accel::soa::{extent, load, vectors_with};
use crate::accel::triangle_test::coordinate_error;

/// The rays count as coherent if the frustum's width is at most this fraction of its length within the BVH.
const MAX_WIDTH_RATIO: f32 = 0.75;

/// The range of depths that a BVH occupies.
#[derive(Clone, Copy)]
pub(super) struct DepthExtent {
    depths: [f32; 2],
}

impl DepthExtent {
    /// The whole frame. This is tight enough for a BLAS, whose frame is fitted to it.
    pub(super) const FRAME: Self = Self { depths: [-1.0, 1.0] };

    /// The TLAS's frame leaves room for objects to move, so the boxes of its root are measured instead.
    #[inline(always)]
    pub(super) fn of_tlas(tlas: &Tlas, shear: &Shear) -> Self {
        let [low, high] = tlas.extent_along(shear.axes[2]);
        Self { depths: if shear.sign > 0.0 { [low, high] } else { [-high, -low] } }
    }
}

/// What the rays of a packet have in common in one BVH's frame.
pub(super) struct PacketBounds {
    /// The two axes across the rays, followed by the depth axis.
    pub(super) axes: [Axis; 3],
    /// The sign of the rays' directions on the depth axis.
    pub(super) sign: f32,
    /// The error bound of a sheared coordinate, which `triangle_test.rs` calls `δ`.
    pub(super) delta: f32,
    /// The largest magnitude of any ray's slope.
    pub(super) steepest: f32,
    frustum: Frustum,
    /// The depth at which the frustum starts.
    near: f32,
    /// Three times the octant of the rays' central direction, which selects their order in `Node::order`.
    pub(super) order_shift: u32,
}

impl PacketBounds {
    /// Returns `None` if the rays diverge too much to gain from being traced as a packet.
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, rays: &PacketRays, shear: Shear, bvh: DepthExtent) -> Option<Self> {
        let (Shear { axes, sign, padding }, [first, last]) = (shear, bvh.depths);
        let mut ranges = [MinMax::new(simd); 3];
        for start in vectors_with(rays.active, S::f32s::LEN) {
            ranges[0].include(load(simd, &rays.back_slope[0], start));
            ranges[1].include(load(simd, &rays.back_slope[1], start));
            ranges[2].include(load(simd, &rays.progress.near, start));
        }
        let slopes = [ranges[0].ends(), ranges[1].ends()];
        let steepest = slopes.iter().fold(0.0, |steepest: f32, slope| steepest.max(-slope.0).max(slope.1));
        let delta = coordinate_error(steepest, padding);
        // The slack keeps the two cross-sections distinct, and beyond the boxes that touch the ends of the
        // BVH's extent.
        let slack = (last - first) / 2048.0 + delta;
        let near = ranges[2].least.reduce_min().max(first) - slack;
        let far = extent(simd, &rays.progress.limit).1.min(last).max(near + slack) + slack;

        let mut ranges = [[MinMax::new(simd); 2]; 2];
        for start in vectors_with(rays.active, S::f32s::LEN) {
            for (axis, [at_near, at_far]) in ranges.iter_mut().enumerate() {
                let (base, back_slope) =
                    (load(simd, &rays.base[axis], start), load(simd, &rays.back_slope[axis], start));
                at_near.include(back_slope.mul_add(-near * sign, base));
                at_far.include(back_slope.mul_add(-far * sign, base));
            }
        }
        let start = CrossSection { depth: near, extent: [ranges[0][0].ends(), ranges[1][0].ends()] };
        let end = CrossSection { depth: far, extent: [ranges[0][1].ends(), ranges[1][1].ends()] };
        if padding > 1.0 || start.width().max(end.width()) > MAX_WIDTH_RATIO * (far - near) {
            return None;
        }
        let size =
            [start, end].iter().flat_map(|at| at.extent).fold(0.0, |size: f32, at| size.max(-at.0).max(at.1));
        let frustum = Frustum::between(&start, &end, 2.0 * delta + 16.0 * ROUNDING_F32 * (size + steepest));
        let downward =
            [(slopes[0].0 + slopes[0].1) * sign > 0.0, (slopes[1].0 + slopes[1].1) * sign > 0.0, sign < 0.0];
        let octant: u32 = (0..3).map(|at| u32::from(downward[at]) << axes[at] as u32).sum();
        Some(Self { axes, sign, delta, steepest, frustum, near, order_shift: 3 * octant })
    }

    /// The depths at which the frustum enters and leaves eight boxes, up to `far`. The boxes are given as
    /// their min and max planes, in the order of `axes`.
    #[inline(always)]
    pub(super) fn spans<S: Simd>(&self, [x, y, z]: [[f32x8<S>; 2]; 3], far: f32) -> (f32x8<S>, f32x8<S>) {
        let (first, last) = if self.sign > 0.0 { (z[0], z[1]) } else { (-z[1], -z[0]) };
        let (mut entry, mut exit) = ((first - self.delta).max(self.near), (last + self.delta).min(far));
        self.frustum.clip([x, y], &mut entry, &mut exit);
        (entry, exit)
    }
}

/// A running minimum and maximum in each lane.
#[derive(Clone, Copy)]
struct MinMax<S: Simd> {
    least: S::f32s,
    greatest: S::f32s,
}

impl<S: Simd> MinMax<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { least: S::f32s::splat(simd, f32::INFINITY), greatest: S::f32s::splat(simd, f32::NEG_INFINITY) }
    }

    #[inline(always)]
    fn include(&mut self, values: S::f32s) {
        (self.least, self.greatest) = (self.least.min(values), self.greatest.max(values));
    }

    #[inline(always)]
    fn ends(&self) -> (f32, f32) {
        (self.least.reduce_min(), self.greatest.reduce_max())
    }
}
