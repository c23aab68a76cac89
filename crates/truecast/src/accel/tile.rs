//! Batches of beams, a tile at a time.

use fearless_simd::prelude::*;

use super::beam::{Beam, Goal};
use super::dispatch;
use super::leaf::Slot;
use super::node::Child;
use super::simd::level;
use super::stream::Stream;
use super::tree::Tree;
use super::{packet, rows};
use crate::math::{Vec3, greater};

/// Beams in a tile: eight by eight pixels.
pub(crate) const TILE: usize = 64;

/// Tiles in one stream, at most: enough to keep it full, and few enough to stay in the cache.
pub(crate) const TILES: usize = 16;

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % TILE)?;
            bits &= bits - 1;
            Some(lane)
        },
    )
}

/// Decides a triangle for the beam with the given number, as the judge of [`Tree::trace`] does.
pub(crate) type Judge<'a> = &'a mut dyn FnMut(usize, Slot) -> f64;

/// Up to [`TILE`] beams, a coordinate to a row, and the sure hit that a trace held back for each.
///
/// Lanes from `len` on, and beams to be skipped, are valid beams with `far` at minus infinity.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Tile {
    pub(crate) origin: [[f64; TILE]; 3],
    pub(crate) direction: [[f64; TILE]; 3],
    pub(crate) near: [f64; TILE],
    pub(crate) far: [f64; TILE],
    pub(super) held_leaf: [u32; TILE],
    pub(super) held_lane: [u32; TILE],
    pub(crate) len: usize,
    /// The greatest of the beams' blurs.
    pub(crate) blur: f64,
}

impl Tile {
    pub(crate) const EMPTY: Self = Self {
        origin: [[0.0; TILE]; 3],
        direction: [[0.0; TILE]; 3],
        near: [0.0; TILE],
        far: [0.0; TILE],
        held_leaf: [Child::END.0; TILE],
        held_lane: [0; TILE],
        len: 0,
        blur: 0.0,
    };

    #[inline(always)]
    pub(crate) fn beam(&self, lane: usize) -> Beam {
        let gather = |rows: &[[f64; TILE]; 3]| Vec3::new(rows[0][lane], rows[1][lane], rows[2][lane]);
        Beam {
            origin: gather(&self.origin),
            direction: gather(&self.direction),
            near: self.near[lane],
            far: self.far[lane],
            blur: self.blur,
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, beam: &Beam) {
        for axis in 0..3 {
            self.origin[axis][lane] = beam.origin[axis];
            self.direction[axis][lane] = beam.direction[axis];
        }
        (self.near[lane], self.far[lane]) = (beam.near, beam.far);
        self.blur = greater(self.blur, beam.blur);
    }

    #[inline(always)]
    pub(crate) fn held(&self, lane: usize) -> Slot {
        Slot { leaf: Child(self.held_leaf[lane % TILE]), lane: self.held_lane[lane % TILE] }
    }

    /// A bit for each beam that has a held hit.
    #[inline(always)]
    pub(crate) fn holding(&self) -> u64 {
        dispatch!(level(), simd => rows::lanes_where(simd, &self.held_leaf, #[inline(always)] |leaves| leaves.simd_ne(Child::END.0)))
    }

    /// Ends the tile after `len` beams, at least one.
    #[inline]
    pub(crate) fn close(&mut self, len: usize) {
        self.len = len;
        let filler = Beam { far: f64::NEG_INFINITY, ..self.beam(len - 1) };
        for lane in len..TILE {
            self.set(lane, &filler);
        }
    }
}

impl Tree {
    /// Traces a tile as one packet if its beams run together, as [`trace`](Self::trace) would one by one.
    /// If they do not, it returns `false` and judges nothing.
    pub(crate) fn trace_packet(
        &self,
        packet: &mut packet::Packet,
        tile: &mut Tile,
        goal: Goal,
        judge: Judge<'_>,
    ) -> bool {
        dispatch!(level(), simd => packet::trace(simd, self, packet, tile, goal, judge))
    }

    /// Traces beams that have nothing in common, as [`trace`](Self::trace) would one by one.
    /// Beam `i` of tile `k` has the number `k * TILE + i`.
    pub(crate) fn trace_stream(&self, stream: &mut Stream, tiles: &mut [Tile], goal: Goal, judge: Judge<'_>) {
        dispatch!(level(), simd => stream.trace(simd, self, tiles, goal, judge));
    }
}
