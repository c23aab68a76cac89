//! The rays of a packet in one BVH's frame, and how their progress there gets back to the tile.

use fearless_simd::Select;
use fearless_simd::prelude::*;

use crate::accel::frame::Frame;
use crate::accel::frame_ray::{DepthScale, FrameRays};
use crate::accel::instance::InstanceKey;
use crate::accel::node::{Axis, Child};
use crate::accel::rows::{load, load_words, store, vectors_with};
use crate::accel::slab_test::Slab;
use crate::accel::tile::{TILE, Tile};
use crate::accel::transform::{InstanceTransform, LocalRay};
use crate::accel::wide::{Lanes, Wide};
use crate::math::{Real, Reals, Vec3};

/// All rays are sheared along the first one's longest axis, which may be this much shorter for the others.
const STEEPEST: f64 = 2.0;

type Row = [f32; TILE];

/// A row for each field of a `TriangleIntersector`, a `Slab` and a `DepthScale`, and a lane for each ray.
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
    pub(super) near: Row,
    pub(super) limit: Row,
    pub(super) defer_after: Row,
    pub(super) defer_before: Row,
    pub(super) deferred_leaf: [u32; TILE],
    pub(super) deferred_lane: [u32; TILE],
    origin_depth: [f64; TILE],
    depth_per_t: [f64; TILE],
    margin: [f64; TILE],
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
    center: Reals<W>,
    /// The line that inactive lanes get.
    filler: LocalRay<W>,
    axes: [Axis; 3],
    sign: f64,
}

impl<W: Wide> Loader<'_, W> {
    /// The rays, and a bit for each that is too steep for the shear.
    #[inline(always)]
    fn load(&self, zero: W, frame: &Frame, start: usize) -> (FrameRays<W>, u64) {
        let (tile, is_active) = (self.tile, zero.mask(self.active >> start));
        let (lines, local);
        if self.transform.is_identity {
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
        (FrameRays::new(frame, self.center, &local, origin_error, self.sign), W::bits(is_too_steep))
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
        near: [0.0; TILE],
        limit: [0.0; TILE],
        defer_after: [0.0; TILE],
        defer_before: [0.0; TILE],
        deferred_leaf: [0; TILE],
        deferred_lane: [0; TILE],
        origin_depth: [0.0; TILE],
        depth_per_t: [0.0; TILE],
        margin: [0.0; TILE],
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
        let (transform, center) =
            (transform.with_rows_in_order(axes), in_order(zero, frame.center.to_array(), axes));
        let loader = Loader { tile, active, transform, center, filler, axes, sign };

        (self.active, self.limit, self.deferred_leaf) =
            (active, [f32::NEG_INFINITY; TILE], [Child::END.0; TILE]);
        let mut greatest_padding = S::f32s::splat(simd, 0.0);
        for start in vectors_with(active, S::f32s::LEN) {
            let next = start + Lanes::<S>::LANES;
            let ((a, a_too_steep), (b, b_too_steep)) =
                (loader.load(zero, frame, start), loader.load(zero, frame, next));
            if a_too_steep | b_too_steep != 0 {
                return None;
            }
            let padding = a.padding.narrow(b.padding);
            for axis in 0..2 {
                let (base, slope) = (a.base[axis].narrow(b.base[axis]), a.slope[axis].narrow(b.slope[axis]));
                let slab = Slab::new(base, slope * sign as f32, padding);
                store(&mut self.base[axis], start, base);
                store(&mut self.back_slope[axis], start, -slope);
                store(&mut self.inverse[axis], start, slab.inverse);
                store(&mut self.low_offset[axis], start, slab.low_offset);
                store(&mut self.high_offset[axis], start, slab.high_offset);
            }
            let ([a_near, a_after, a_before, a_limit], [b_near, b_after, b_before, b_limit]) =
                (self.measure(tile, &a.scale, start), self.measure(tile, &b.scale, next));
            store(&mut self.near, start, a_near.narrow(b_near));
            store(&mut self.defer_after, start, a_after.narrow(b_after));
            store(&mut self.defer_before, start, a_before.narrow(b_before));
            store(&mut self.limit, start, a_limit.narrow(b_limit));
            greatest_padding = greatest_padding.max(padding);
        }
        Some(Shear { axes, sign: sign as f32, padding: greatest_padding.reduce_max() })
    }

    /// Keeps a vector's scale, and returns the four depths of its `DepthRange`.
    #[inline(always)]
    fn measure<W: Wide>(&mut self, tile: &Tile, scale: &DepthScale<W>, start: usize) -> [W; 4] {
        let like = scale.margin;
        scale.origin_depth.store(&mut self.origin_depth, start);
        scale.depth_per_t.store(&mut self.depth_per_t, start);
        scale.margin.store(&mut self.margin, start);
        let ([near, after], is_active) =
            (scale.bracket(like.load(&tile.near, start)), like.mask(self.active >> start));
        [
            W::select(is_active, near, like.constant(2.0)),
            after,
            scale.bracket(like.load(&tile.defer_before, start))[0],
            self.limits(tile, scale, start),
        ]
    }

    #[inline(always)]
    fn limits<W: Wide>(&self, tile: &Tile, scale: &DepthScale<W>, start: usize) -> W {
        let like = scale.margin;
        W::select(
            like.mask(self.active >> start),
            scale.limit(like.load(&tile.far, start)),
            like.constant(f64::NEG_INFINITY),
        )
    }

    #[inline(always)]
    fn scales<W: Wide>(&self, zero: W, start: usize) -> DepthScale<W> {
        DepthScale {
            origin_depth: zero.load(&self.origin_depth, start),
            depth_per_t: zero.load(&self.depth_per_t, start),
            margin: zero.load(&self.margin, start),
        }
    }

    /// The limit that the parameter `t` gives one ray.
    #[inline(always)]
    pub(super) fn limit_at(&self, lane: usize, t: f64) -> f32 {
        let (origin_depth, depth_per_t) = (self.origin_depth[lane], self.depth_per_t[lane]);
        DepthScale { origin_depth, depth_per_t, margin: self.margin[lane] }.limit(t) as f32
    }

    /// Takes over the limits that some `rays` have reached in the tile.
    #[inline(always)]
    pub(super) fn follow_tile<S: Simd>(&mut self, simd: S, tile: &Tile, rays: u64) {
        let zero = Lanes::zero(simd);
        for start in vectors_with(rays, S::f32s::LEN) {
            let next = start + Lanes::<S>::LANES;
            let (a, b) = (
                self.limits(tile, &self.scales(zero, start), start),
                self.limits(tile, &self.scales(zero, next), next),
            );
            store(&mut self.limit, start, a.narrow(b));
        }
    }

    /// Gives the tile the hits that were deferred in the BLAS of instance `key`.
    #[inline(always)]
    pub(super) fn defer_in_tile<S: Simd>(&self, simd: S, tile: &mut Tile, key: InstanceKey) {
        let zero = Lanes::zero(simd);
        for start in vectors_with(self.active, S::f32s::LEN) {
            let leaves = load_words(simd, &self.deferred_leaf, start);
            let is_hit = leaves.simd_ne(Child::END.0);
            for (row, values) in [
                (&mut tile.deferred_instance, S::u32s::splat(simd, key.0)),
                (&mut tile.deferred_leaf, leaves),
                (&mut tile.deferred_lane, load_words(simd, &self.deferred_lane, start)),
            ] {
                let before = load_words(simd, row, start);
                store(row, start, is_hit.select(values, before));
            }
            let lows = Lanes::<S>::widen(load(simd, &self.defer_before, start));
            let highs = Lanes::<S>::widen(load(simd, &self.limit, start));
            for half in 0..2 {
                let (offset, at) = (half * Lanes::<S>::LANES, start + half * Lanes::<S>::LANES);
                let is_hit = zero.mask(is_hit.to_bitmask() >> offset);
                let [low, high] = self.scales(zero, at).parameters(lows[half], highs[half]);
                let (far, defer_before) = (zero.load(&tile.far, at), zero.load(&tile.defer_before, at));
                Real::select(is_hit, low, defer_before).store(&mut tile.defer_before, at);
                Real::select(is_hit, far.lesser(high), far).store(&mut tile.far, at);
            }
        }
    }
}
