//! What the rays of a packet have in common.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Packet;
use super::frustum::{Frustum, Section};
use crate::accel::frame::ROUNDING_F32;
use crate::accel::rows::extent;
use crate::accel::shear::coordinate_error;
use crate::accel::tile::TILE;

/// A tile that is wider than this, relative to its length, is faster as a stream.
const WIDEST: f32 = 0.75;

pub(super) struct Course {
    pub(super) axes: [usize; 3],
    pub(super) sign: f32,
    pub(super) delta: f32,
    pub(super) steepest: f32,
    frustum: Frustum,
    near: f32,
    pub(super) octant: u32,
}

impl Course {
    /// `None` if the rays spread too widely to gain from going together.
    #[inline(always)]
    pub(super) fn of<S: Simd>(
        simd: S,
        packet: &Packet,
        axes: [usize; 3],
        sign: f32,
        fuzz: f32,
    ) -> Option<Self> {
        let slopes = [extent(simd, &packet.back_slope[0]), extent(simd, &packet.back_slope[1])];
        let steepest = slopes.iter().fold(0.0, |steepest: f32, slope| steepest.max(-slope.0).max(slope.1));
        let delta = coordinate_error(steepest, fuzz);
        // The slack keeps the sections apart, and outside the boxes at the frame's faces.
        let slack = 1.0 / 1024.0 + delta;
        let near = extent(simd, &packet.near).0.max(-1.0) - slack;
        let far = extent(simd, &packet.limit).1.min(1.0).max(near + slack) + slack;
        let (start, end) = (packet.section(simd, near, sign), packet.section(simd, far, sign));
        let width = start.width().max(end.width());
        if fuzz > 1.0 || width > WIDEST * (far - near) {
            return None;
        }
        let size =
            [start, end].iter().flat_map(|at| at.extent).fold(0.0, |size: f32, at| size.max(-at.0).max(at.1));
        let frustum = Frustum::between(&start, &end, 2.0 * delta + 16.0 * ROUNDING_F32 * (size + steepest));
        let downward =
            [(slopes[0].0 + slopes[0].1) * sign > 0.0, (slopes[1].0 + slopes[1].1) * sign > 0.0, sign < 0.0];
        let octant = (0..3).map(|at| u32::from(downward[at]) << axes[at]).sum();
        Some(Self { axes, sign, delta, steepest, frustum, near, octant })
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

impl Packet {
    #[inline(always)]
    fn section<S: Simd>(&self, simd: S, depth: f32, sign: f32) -> Section {
        let mut at = [[0.0; TILE]; 2];
        for (axis, at) in at.iter_mut().enumerate() {
            for (lane, at) in at.iter_mut().enumerate() {
                *at = self.base[axis][lane] - self.back_slope[axis][lane] * (depth * sign);
            }
        }
        Section { depth, extent: [extent(simd, &at[0]), extent(simd, &at[1])] }
    }
}
