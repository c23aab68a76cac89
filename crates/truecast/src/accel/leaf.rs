//! Leaves: up to eight triangles as raw vertices, a coordinate to a row.
//!
//! A leaf of `n` triangles is ten rows of `n` floats, with no padding: x of the three corners, then y,
//! then z, then the ids. A vector load of a short row runs on into the next, and those lanes are masked.

use super::frame::Frame;
use super::node::{Child, WIDTH};
use crate::math::Vec3;

pub(super) const ROWS: usize = 10;
const ID_ROW: usize = 9;

/// Floats after the last leaf, so that any row can be loaded whole, even in an empty tree.
pub(super) const TAIL: usize = ROWS + WIDTH;

/// Small ids would read as subnormal floats in masked lanes, which some CPUs multiply very slowly.
const ID_DISGUISE: u32 = 1 << 30;

/// One triangle of one leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(super) leaf: Child,
    pub(super) lane: u32,
}

impl Slot {
    pub(crate) const NONE: Self = Self { leaf: Child::END, lane: 0 };

    #[inline(always)]
    pub(crate) fn is_some(self) -> bool {
        self.leaf != Child::END
    }
}

#[inline(always)]
pub(super) fn decode_id(stored: f32) -> u32 {
    stored.to_bits() ^ ID_DISGUISE
}

/// The ids in a leaf, given exactly its floats.
pub(super) fn ids(leaf: &[f32]) -> [u32; WIDTH] {
    let row = &leaf[leaf.len() / ROWS * ID_ROW..];
    std::array::from_fn(|lane| row.get(lane).map_or(0, |&stored| decode_id(stored)))
}

/// Writes one triangle into a leaf, given exactly its floats. Returns whether it can be read back exactly.
#[inline(always)]
pub(super) fn write(leaf: &mut [f32], lane: usize, frame: &Frame, id: u32, corners: [Vec3; 3]) -> bool {
    let count = leaf.len() / ROWS;
    let mut exact = true;
    for (corner, position) in corners.into_iter().enumerate() {
        let rounded = frame.round(position);
        let back = frame.leave(rounded);
        exact &= (back.x == position.x) & (back.y == position.y) & (back.z == position.z);
        for axis in 0..3 {
            leaf[(3 * axis + corner) * count + lane] = rounded[axis];
        }
    }
    leaf[ID_ROW * count + lane] = f32::from_bits(id ^ ID_DISGUISE);
    exact
}
