//! The search state of many rays in one BVH, as a structure of arrays. Packets and streams both use it.

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::frame_ray::{DepthRange, DepthScale};
use super::instance::InstanceKey;
use super::leaf::TriangleRef;
use super::node::Child;
use super::simd_real::{F64Vector, SimdReal};
use super::soa::{load, load_words, store, vectors_with};
use super::tile::Tile;
use crate::math::Real;

/// An array for each field of a `DepthRange`, a deferred `TriangleRef` and a `DepthScale`. A ray's index in
/// the arrays is its *slot*.
#[repr(C, align(64))]
pub(super) struct SearchStates<const N: usize> {
    pub(super) near: [f32; N],
    pub(super) limit: [f32; N],
    pub(super) defer_after: [f32; N],
    pub(super) defer_before: [f32; N],
    /// `Child::END` if no hit in this BVH has been deferred.
    pub(super) deferred_leaf: [u32; N],
    pub(super) deferred_lane: [u32; N],
    origin_depth: [f64; N],
    depth_per_t: [f64; N],
    margin: [f64; N],
}

impl<const N: usize> SearchStates<N> {
    pub(super) const EMPTY: Self = Self {
        near: [0.0; N],
        limit: [0.0; N],
        defer_after: [0.0; N],
        defer_before: [0.0; N],
        deferred_leaf: [0; N],
        deferred_lane: [0; N],
        origin_depth: [0.0; N],
        depth_per_t: [0.0; N],
        margin: [0.0; N],
    };

    /// Initialises the slots of one `f32` vector of rays, starting at `first`. The rays come as two `f64`
    /// vectors, each with its depth scale and its `near`, `far` and `defer_before`.
    #[inline(always)]
    pub(super) fn start<S: Simd>(
        &mut self,
        first: usize,
        [a, b]: [&DepthScale<F64Vector<S>>; 2],
        ends: [[F64Vector<S>; 3]; 2],
    ) {
        for (start, scale) in [(first, a), (first + S::f64s::LEN, b)] {
            store(&mut self.origin_depth, start, scale.origin_depth.0);
            store(&mut self.depth_per_t, start, scale.depth_per_t.0);
            store(&mut self.margin, start, scale.margin.0);
        }
        let (simd, a, b) = (a.margin.0.token(), a.depths(ends[0]), b.depths(ends[1]));
        store(&mut self.near, first, a[0].narrow(b[0]));
        store(&mut self.defer_after, first, a[1].narrow(b[1]));
        store(&mut self.defer_before, first, a[2].narrow(b[2]));
        store(&mut self.limit, first, a[3].narrow(b[3]));
        store(&mut self.deferred_leaf, first, S::u32s::splat(simd, Child::END.0));
    }

    #[inline(always)]
    pub(super) fn range(&self, slot: usize) -> DepthRange {
        let (defer_after, defer_before) = (self.defer_after[slot], self.defer_before[slot]);
        DepthRange { near: self.near[slot], defer_after, defer_before, limit: self.limit[slot] }
    }

    #[inline(always)]
    pub(super) fn deferred(&self, slot: usize) -> TriangleRef {
        TriangleRef { leaf: Child(self.deferred_leaf[slot]), lane: self.deferred_lane[slot] }
    }

    /// Stores a ray's state after a leaf test.
    #[inline(always)]
    pub(super) fn set(&mut self, slot: usize, [defer_before, limit]: [f32; 2], deferred: TriangleRef) {
        (self.defer_before[slot], self.limit[slot]) = (defer_before, limit);
        (self.deferred_leaf[slot], self.deferred_lane[slot]) = (deferred.leaf.0, deferred.lane);
    }

    #[inline(always)]
    pub(super) fn scale(&self, slot: usize) -> DepthScale<f64> {
        let (origin_depth, depth_per_t) = (self.origin_depth[slot], self.depth_per_t[slot]);
        DepthScale { origin_depth, depth_per_t, margin: self.margin[slot] }
    }

    #[inline(always)]
    pub(super) fn scales<S: Simd>(&self, simd: S, start: usize) -> DepthScale<F64Vector<S>> {
        DepthScale {
            origin_depth: F64Vector(S::f64s::from_slice(simd, &self.origin_depth[start..][..S::f64s::LEN])),
            depth_per_t: F64Vector(S::f64s::from_slice(simd, &self.depth_per_t[start..][..S::f64s::LEN])),
            margin: F64Vector(S::f64s::from_slice(simd, &self.margin[start..][..S::f64s::LEN])),
        }
    }

    /// Copies the hits that were deferred in the BLAS of instance `key` to the tile, for the vectors that
    /// contain one of `rays`. The tile's rays have the slots from `first` on.
    ///
    /// It also shortens the tile's rays to those hits, unless `is_last` says that no other instance will be
    /// visited.
    #[inline(always)]
    pub(super) fn defer_in_tile<S: Simd>(
        &self,
        simd: S,
        first: usize,
        (tile, rays): (&mut Tile, u64),
        key: InstanceKey,
        is_last: bool,
    ) {
        let zero = F64Vector::zero(simd);
        for start in vectors_with(rays, S::f32s::LEN) {
            let leaves = load_words(simd, &self.deferred_leaf, first + start);
            let is_hit = leaves.simd_ne(Child::END.0);
            for (row, values) in [
                (&mut tile.deferred_instance, S::u32s::splat(simd, key.0)),
                (&mut tile.deferred_leaf, leaves),
                (&mut tile.deferred_lane, load_words(simd, &self.deferred_lane, first + start)),
            ] {
                let before = load_words(simd, row, start);
                store(row, start, is_hit.select(values, before));
            }
            if is_last {
                continue;
            }
            let lows = F64Vector::<S>::widen(load(simd, &self.defer_before, first + start));
            let highs = F64Vector::<S>::widen(load(simd, &self.limit, first + start));
            for half in 0..2 {
                let (offset, at) = (half * F64Vector::<S>::LANES, start + half * F64Vector::<S>::LANES);
                let is_hit = zero.mask(is_hit.to_bitmask() >> offset);
                let [low, high] = self.scales(simd, first + at).parameters(lows[half], highs[half]);
                let (far, defer_before) = (zero.load(&tile.far, at), zero.load(&tile.defer_before, at));
                Real::select(is_hit, low, defer_before).store(&mut tile.defer_before, at);
                Real::select(is_hit, far.lesser(high), far).store(&mut tile.far, at);
            }
        }
    }
}
