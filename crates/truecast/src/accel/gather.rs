//! Fetches a tile's held triangles from the leaves into rows, for deciding them in vectors.

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::dispatch;
use super::rows::store;
use super::simd::level;
use super::tile::{TILE, Tile};
use super::tree::Tree;
use super::wide::Wide;
use crate::math::Reals;

/// With fewer repeats than this, a tile is fetched faster a lane at a time.
const WORTH_SHARING: u32 = 24;

/// The held triangles of a tile. Lanes that hold none mean nothing.
#[repr(C, align(64))]
pub(crate) struct Gathered {
    /// In the frame, by axis and then by corner.
    coordinates: [[[f32; TILE]; 3]; 3],
    pub(crate) ids: [u32; TILE],
}

impl Gathered {
    pub(crate) const NEW: Self = Self { coordinates: [[[0.0; TILE]; 3]; 3], ids: [0; TILE] };

    /// `lanes` is [`Tile::holding`].
    #[inline]
    pub(crate) fn fetch(&mut self, tree: &Tree, tile: &Tile, lanes: u64) {
        dispatch!(level(), simd => {
            if repeats(tile) >= WORTH_SHARING { self.fetch_shared(simd, tree, tile, lanes) } else { self.fetch_each(tree, tile, lanes) }
        });
    }

    #[inline(always)]
    fn fetch_each(&mut self, tree: &Tree, tile: &Tile, mut lanes: u64) {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % TILE;
            lanes &= lanes - 1;
            let held = tile.held(lane);
            let leaf = tree.leaf(held.leaf);
            for (axis, [a, b, c]) in self.coordinates.iter_mut().enumerate() {
                [a[lane], b[lane], c[lane]] = leaf.coordinates_of(axis, held.lane as usize);
            }
            self.ids[lane] = leaf.id(held.lane as usize);
        }
    }

    /// Fetches each triangle once for all the lanes of a vector that hold it.
    #[inline(always)]
    fn fetch_shared<S: Simd>(&mut self, simd: S, tree: &Tree, tile: &Tile, lanes: u64) {
        for start in (0..TILE).step_by(S::f32s::LEN) {
            let leaves = S::u32s::from_slice(simd, &tile.held_leaf[start..][..S::u32s::LEN]);
            let places = S::u32s::from_slice(simd, &tile.held_lane[start..][..S::u32s::LEN]);
            let (mut coordinates, mut ids) = ([[S::f32s::splat(simd, 0.0); 3]; 3], places);
            let mut remaining = lanes >> start & ((1 << S::f32s::LEN) - 1);
            while remaining != 0 {
                let held = tile.held(start + remaining.trailing_zeros() as usize);
                let (leaf, sharing) =
                    (tree.leaf(held.leaf), leaves.simd_eq(held.leaf.0) & places.simd_eq(held.lane));
                remaining &= !sharing.to_bitmask();
                for (axis, corners) in coordinates.iter_mut().enumerate() {
                    for (corner, value) in
                        corners.iter_mut().zip(leaf.coordinates_of(axis, held.lane as usize))
                    {
                        *corner = sharing.select(S::f32s::splat(simd, value), *corner);
                    }
                }
                ids = sharing.select(S::u32s::splat(simd, leaf.id(held.lane as usize)), ids);
            }
            for (row, values) in
                self.coordinates.as_flattened_mut().iter_mut().zip(coordinates.as_flattened())
            {
                store(row, start, *values);
            }
            store(&mut self.ids, start, ids);
        }
    }

    /// One corner of a vector of the triangles, as [`Tree::corners`] gives it.
    #[inline(always)]
    pub(crate) fn corner<W: Wide>(&self, zero: W, tree: &Tree, corner: usize, start: usize) -> Reals<W> {
        let (frame, [x, y, z]) = (&tree.frame, &self.coordinates);
        Reals([
            zero.load_f32(&x[corner], start).times(frame.unit).plus(frame.center.x),
            zero.load_f32(&y[corner], start).times(frame.unit).plus(frame.center.y),
            zero.load_f32(&z[corner], start).times(frame.unit).plus(frame.center.z),
        ])
    }
}

/// How many beams hold the same triangle as the one before.
#[inline(always)]
fn repeats(tile: &Tile) -> u32 {
    let repeat = |lane: usize| {
        tile.held(lane).is_some()
            & (tile.held_leaf[lane] == tile.held_leaf[lane - 1])
            & (tile.held_lane[lane] == tile.held_lane[lane - 1])
    };
    (1..TILE).map(|lane| u32::from(repeat(lane))).sum()
}
