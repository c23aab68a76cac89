//! What the rays of a packet have in common in one frame: their frustum, their error bound and their order of visits.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::frustum::{Frustum, Section};
use super::rays::{PacketRays, Shear};
use crate::accel::frame::ROUNDING_F32;
use crate::accel::index::Tlas;
use crate::accel::node::Axis;
use crate::accel::rows::{extent, load, vectors_with};
use crate::accel::shear::coordinate_error;

/// How wide a packet may be within a BVH, relative to its length there.
const WIDEST: f32 = 0.75;

/// The depths within which a BVH lies.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    depths: [f32; 2],
}

impl Extent {
    /// A BLAS fills a good part of its frame.
    pub(super) const FRAME: Self = Self { depths: [-1.0, 1.0] };

    /// The TLAS's frame has room to spare, so its root is measured.
    #[inline(always)]
    pub(super) fn of_tlas(tlas: &Tlas, shear: &Shear) -> Self {
        let [low, high] = tlas.extent_along(shear.axes[2]);
        Self { depths: if shear.sign > 0.0 { [low, high] } else { [-high, -low] } }
    }
}

pub(super) struct Course {
    pub(super) axes: [Axis; 3],
    pub(super) sign: f32,
    /// The error of a sheared coordinate, which `shear.rs` calls `δ`.
    pub(super) delta: f32,
    pub(super) steepest: f32,
    frustum: Frustum,
    near: f32,
    /// Three times the octant of the rays' middle direction.
    pub(super) order_shift: u32,
}

impl Course {
    /// `None` if the rays spread too widely to gain from going together.
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, rays: &PacketRays, shear: Shear, bvh: Extent) -> Option<Self> {
        let (Shear { axes, sign, padding }, [first, last]) = (shear, bvh.depths);
        let mut ranges = [Range::new(simd); 3];
        for start in vectors_with(rays.active, S::f32s::LEN) {
            ranges[0].include(load(simd, &rays.back_slope[0], start));
            ranges[1].include(load(simd, &rays.back_slope[1], start));
            ranges[2].include(load(simd, &rays.progress.near, start));
        }
        let slopes = [ranges[0].ends(), ranges[1].ends()];
        let steepest = slopes.iter().fold(0.0, |steepest: f32, slope| steepest.max(-slope.0).max(slope.1));
        let delta = coordinate_error(steepest, padding);
        // The slack keeps the sections apart, and outside the boxes at the BVH's faces.
        let slack = (last - first) / 2048.0 + delta;
        let near = ranges[2].least.reduce_min().max(first) - slack;
        let far = extent(simd, &rays.progress.limit).1.min(last).max(near + slack) + slack;

        let mut ranges = [[Range::new(simd); 2]; 2];
        for start in vectors_with(rays.active, S::f32s::LEN) {
            for (axis, [at_near, at_far]) in ranges.iter_mut().enumerate() {
                let (base, back_slope) =
                    (load(simd, &rays.base[axis], start), load(simd, &rays.back_slope[axis], start));
                at_near.include(back_slope.mul_add(-near * sign, base));
                at_far.include(back_slope.mul_add(-far * sign, base));
            }
        }
        let start = Section { depth: near, extent: [ranges[0][0].ends(), ranges[1][0].ends()] };
        let end = Section { depth: far, extent: [ranges[0][1].ends(), ranges[1][1].ends()] };
        if padding > 1.0 || start.width().max(end.width()) > WIDEST * (far - near) {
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

    /// The depths at which the frustum enters and leaves eight boxes, given by their planes in `axes` order.
    #[inline(always)]
    pub(super) fn spans<S: Simd>(&self, [x, y, z]: [[f32x8<S>; 2]; 3], far: f32) -> (f32x8<S>, f32x8<S>) {
        let (first, last) = if self.sign > 0.0 { (z[0], z[1]) } else { (-z[1], -z[0]) };
        let (mut entry, mut exit) = ((first - self.delta).max(self.near), (last + self.delta).min(far));
        self.frustum.clip([x, y], &mut entry, &mut exit);
        (entry, exit)
    }
}

/// The least and the greatest value so far, in each lane.
#[derive(Clone, Copy)]
struct Range<S: Simd> {
    least: S::f32s,
    greatest: S::f32s,
}

impl<S: Simd> Range<S> {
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
