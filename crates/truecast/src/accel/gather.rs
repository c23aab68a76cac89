//! Gathers a tile's deferred triangles from the leaves of a BLAS into a structure of arrays, so that their
//! hits can be computed in SIMD vectors.

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::bvh::Bvh;
use super::dispatch;
use super::node::{Axis, Child};
use super::simd::level;
use super::simd_real::SimdReal;
use super::soa::{lanes, load_words, store, vectors_with};
use super::tile::{TILE, Tile};
use crate::math::Reals;

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

/// The deferred triangle of each ray of a tile. Lanes that were not fetched hold stale values.
#[repr(C, align(64))]
pub(crate) struct GatheredTriangles {
    /// Frame coordinates, indexed by axis, then by corner, then by ray.
    coordinates: [[[f32; TILE]; 3]; 3],
    pub(crate) ids: [u32; TILE],
}

impl GatheredTriangles {
    pub(crate) const NEW: Self = Self { coordinates: [[[0.0; TILE]; 3]; 3], ids: [0; TILE] };

    /// Fetches the triangles of the rays in the bit mask `rays`, whose deferred hits must be in `bvh`.
    #[inline]
    pub(crate) fn fetch(&mut self, bvh: &Bvh, tile: &Tile, rays: u64) {
        dispatch!(level(), simd => {
            // Broadcasting is faster once over a third of the rays hit the same triangle as their neighbour.
            if 8 * (repeats(simd, tile) & rays).count_ones() >= 3 * rays.count_ones() {
                self.fetch_shared(simd, bvh, tile, rays);
            } else {
                self.fetch_each(bvh, tile, rays);
            }
        });
    }

    #[inline(always)]
    fn fetch_each(&mut self, bvh: &Bvh, tile: &Tile, rays: u64) {
        for ray in lanes(rays) {
            let (leaf, lane) = (bvh.leaf(Child(tile.deferred_leaf[ray])), tile.deferred_lane[ray] as usize);
            for (axis, [a, b, c]) in AXES.into_iter().zip(&mut self.coordinates) {
                [a[ray], b[ray], c[ray]] = leaf.coordinates_of(axis, lane);
            }
            self.ids[ray] = leaf.id(lane);
        }
    }

    /// Fetches each distinct triangle once, and broadcasts it to all the lanes of a vector that hit it.
    #[inline(always)]
    fn fetch_shared<S: Simd>(&mut self, simd: S, bvh: &Bvh, tile: &Tile, rays: u64) {
        for start in vectors_with(rays, S::f32s::LEN) {
            let (leaves, places) =
                (load_words(simd, &tile.deferred_leaf, start), load_words(simd, &tile.deferred_lane, start));
            let (mut coordinates, mut ids) = ([[S::f32s::splat(simd, 0.0); 3]; 3], places);
            let mut remaining = rays >> start & ((1 << S::f32s::LEN) - 1);
            while remaining != 0 {
                let ray = (start + remaining.trailing_zeros() as usize) % TILE;
                let (child, lane) = (tile.deferred_leaf[ray], tile.deferred_lane[ray]);
                let (leaf, sharing) = (bvh.leaf(Child(child)), leaves.simd_eq(child) & places.simd_eq(lane));
                remaining &= !sharing.to_bitmask();
                for (axis, corners) in AXES.into_iter().zip(&mut coordinates) {
                    for (corner, value) in corners.iter_mut().zip(leaf.coordinates_of(axis, lane as usize)) {
                        *corner = sharing.select(S::f32s::splat(simd, value), *corner);
                    }
                }
                ids = sharing.select(S::u32s::splat(simd, leaf.id(lane as usize)), ids);
            }
            for (row, values) in
                self.coordinates.as_flattened_mut().iter_mut().zip(coordinates.as_flattened())
            {
                store(row, start, *values);
            }
            store(&mut self.ids, start, ids);
        }
    }

    /// One corner of each triangle in the vector at `start`, with the same bits as [`Bvh::corners`] gives.
    #[inline(always)]
    pub(crate) fn corner<W: SimdReal>(&self, zero: W, bvh: &Bvh, corner: usize, start: usize) -> Reals<W> {
        let (frame, [x, y, z]) = (&bvh.frame, &self.coordinates);
        Reals([
            zero.load_f32(&x[corner], start).times(frame.unit).plus(frame.center.x),
            zero.load_f32(&y[corner], start).times(frame.unit).plus(frame.center.y),
            zero.load_f32(&z[corner], start).times(frame.unit).plus(frame.center.z),
        ])
    }
}

/// A bit mask of the rays that probably have the same deferred triangle as the next ray in their vector.
#[inline(always)]
fn repeats<S: Simd>(simd: S, tile: &Tile) -> u64 {
    let mut bits = 0;
    for start in (0..TILE).step_by(S::u32s::LEN) {
        let triangles =
            load_words(simd, &tile.deferred_leaf, start) ^ load_words(simd, &tile.deferred_lane, start) << 28;
        bits |= triangles.simd_eq(triangles.rotate_elements_left::<1>()).to_bitmask() << start;
    }
    bits
}
