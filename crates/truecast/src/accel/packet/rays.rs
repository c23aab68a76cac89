//! The rays of a packet in one BVH's frame.

use fearless_simd::prelude::*;

use crate::accel::frame::Frame;
use crate::accel::frame_ray::{FrameParameters, FrameRays, RoundedRays};
use crate::accel::node::Axis;
use crate::accel::progress::Progress;
use crate::accel::rows::{store, vectors_with};
use crate::accel::tile::{TILE, Tile};
use crate::accel::transform::{InstanceTransform, LocalRay};
use crate::accel::wide::{Lanes, Wide};
use crate::math::{Reals, Vec3};

/// All rays are sheared along the first one's longest axis, which may be this much shorter for the others.
const STEEPEST: f64 = 2.0;

type Row = [f32; TILE];

/// A row for each field of a `TriangleIntersector` and a `Slab`, and a lane for each ray.
///
/// Only the vectors that have an active ray are filled. An inactive lane has a `limit` of minus infinity, and in a
/// filled vector the line of an active ray, so that it does not widen the frustum.
#[repr(C, align(64))]
pub(super) struct PacketRays {
    pub(super) base: [Row; 2],
    pub(super) back_slope: [Row; 2],
    pub(super) inverse: [Row; 2],
    pub(super) low_offset: [Row; 2],
    pub(super) high_offset: [Row; 2],
    pub(super) progress: Progress<TILE>,
    /// A bit for each ray that takes part.
    pub(super) active: u64,
}

/// How the rays of a packet are sheared.
#[derive(Clone, Copy)]
pub(super) struct Shear {
    /// The two axes across the rays, then the one along them.
    pub(super) axes: [Axis; 3],
    /// 1 if they run up that axis, and -1 if down.
    pub(super) sign: f32,
    /// The greatest of the rays' paddings.
    pub(super) padding: f32,
}

/// Takes vectors of a tile's rays into a frame.
struct Loader<'a, W> {
    tile: &'a Tile,
    active: u64,
    /// With its rows in the order of the shear's axes, as are the two below.
    transform: InstanceTransform,
    frame: FrameParameters<W>,
    /// The line that inactive lanes get.
    filler: LocalRay<W>,
    axes: [Axis; 3],
    sign: f64,
}

impl<W: Wide> Loader<'_, W> {
    /// The rays, and a bit for each that is too steep for the shear.
    #[inline(always)]
    fn load(&self, zero: W, start: usize) -> (FrameRays<W>, u64) {
        let (tile, is_active) = (self.tile, zero.mask(self.active >> start));
        let (lines, local);
        if self.transform.is_identity() {
            lines = tile.lines_in_order(zero, self.axes, start);
            local = LocalRay { origin: lines.origin, direction: lines.direction() };
        } else {
            lines = tile.lines(zero, start);
            local = self.transform.ray(&lines);
        }
        let local = LocalRay {
            origin: Reals::select(is_active, local.origin, self.filler.origin),
            direction: Reals::select(is_active, local.direction, self.filler.direction),
        };
        let [x, y, z] = local.direction.0;
        let is_too_steep = !x.abs().greater(y.abs()).is_below(z.times(self.sign * STEEPEST));
        let origin_error = self.transform.origin_error(lines.origin, tile.origin_error);
        let (origin, sign) = (self.frame.enter(local.origin), zero.constant(self.sign));
        (FrameRays::new(&self.frame, origin, local.direction, origin_error, sign), W::bits(is_too_steep))
    }
}

#[inline(always)]
fn in_order<W: Wide>(zero: W, vector: [f64; 3], [x, y, z]: [Axis; 3]) -> Reals<W> {
    Reals::constant(zero, Vec3::new(vector[x as usize], vector[y as usize], vector[z as usize]))
}

impl PacketRays {
    pub(super) const EMPTY: Self = Self {
        base: [[0.0; TILE]; 2],
        back_slope: [[0.0; TILE]; 2],
        inverse: [[0.0; TILE]; 2],
        low_offset: [[0.0; TILE]; 2],
        high_offset: [[0.0; TILE]; 2],
        progress: Progress::EMPTY,
        active: 0,
    };

    /// Takes in the `active` rays of a tile, at least one. `None` if they have no axis in common.
    #[inline(always)]
    pub(super) fn load<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        active: u64,
        transform: &InstanceTransform,
        frame: &Frame,
    ) -> Option<Shear> {
        let (zero, first) = (Lanes::zero(simd), transform.ray(&tile.line(active.trailing_zeros() as usize)));
        let axes = Axis::ending_with(Vec3::from(first.direction.0).longest_axis());
        let sign = 1f64.copysign(first.direction.0[axes[2] as usize]);
        let filler = LocalRay {
            origin: in_order(zero, first.origin.0, axes),
            direction: in_order(zero, first.direction.0, axes),
        };
        let (transform, center) = (transform.with_rows_in_order(axes), frame.center.to_array());
        let mut frame = FrameParameters::splat(zero, frame);
        frame.center = in_order(zero, center, axes);
        let loader = Loader { tile, active, transform, frame, filler, axes, sign };

        (self.active, self.progress.limit) = (active, [f32::NEG_INFINITY; TILE]);
        let mut greatest_padding = S::f32s::splat(simd, 0.0);
        for start in vectors_with(active, S::f32s::LEN) {
            let next = start + Lanes::<S>::LANES;
            let ((a, a_too_steep), (b, b_too_steep)) = (loader.load(zero, start), loader.load(zero, next));
            if a_too_steep | b_too_steep != 0 {
                return None;
            }
            self.progress.start(
                start,
                [&a.scale, &b.scale],
                [self.ends(zero, tile, start), self.ends(zero, tile, next)],
            );
            let rays = RoundedRays::<S>::new([&a, &b], S::f32s::splat(simd, sign as f32));
            for (axis, slab) in rays.slabs.iter().enumerate() {
                store(&mut self.base[axis], start, rays.base[axis]);
                store(&mut self.back_slope[axis], start, rays.back_slope[axis]);
                store(&mut self.inverse[axis], start, slab.inverse);
                store(&mut self.low_offset[axis], start, slab.low_offset);
                store(&mut self.high_offset[axis], start, slab.high_offset);
            }
            greatest_padding = greatest_padding.max(rays.padding);
        }
        Some(Shear { axes, sign: sign as f32, padding: greatest_padding.reduce_max() })
    }

    /// The `near`, `far` and `defer_before` of a vector of rays. The range of an inactive one is empty.
    #[inline(always)]
    fn ends<W: Wide>(&self, zero: W, tile: &Tile, start: usize) -> [W; 3] {
        let (is_active, endless) = (zero.mask(self.active >> start), zero.constant(f64::INFINITY));
        let [near, far, defer_before] = tile.ends(zero, start);
        [W::select(is_active, near, endless), W::select(is_active, far, -endless), defer_before]
    }

    /// Takes over the limits that some `rays` have reached in the tile.
    #[inline(always)]
    pub(super) fn follow_tile<S: Simd>(&mut self, simd: S, tile: &Tile, rays: u64) {
        let zero = Lanes::zero(simd);
        for start in vectors_with(rays, S::f32s::LEN) {
            let next = start + Lanes::<S>::LANES;
            let a = self.progress.scales(simd, start).limit(self.ends(zero, tile, start)[1]);
            let b = self.progress.scales(simd, next).limit(self.ends(zero, tile, next)[1]);
            store(&mut self.progress.limit, start, a.narrow(b));
        }
    }
}
