//! Fetches a tile's held triangles from the leaves into rows, for deciding them in vectors.

use super::tile::{TILE, Tile};
use super::tree::Tree;
use super::wide::Wide;
use crate::math::Reals;

/// The held triangles of a tile. Lanes that hold none keep old values.
#[repr(C, align(64))]
pub(crate) struct Gathered {
    /// In the frame, by axis and then by corner.
    coordinates: [[[f32; TILE]; 3]; 3],
    pub(crate) ids: [u32; TILE],
}

impl Gathered {
    pub(crate) const NEW: Self = Self { coordinates: [[[0.0; TILE]; 3]; 3], ids: [0; TILE] };

    /// `lanes` is some or all of [`Tile::holding`].
    #[inline(always)]
    pub(crate) fn fetch(&mut self, tree: &Tree, tile: &Tile, mut lanes: u64) {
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
