//! Builds a binary tree from the top down.

use fearless_simd::prelude::*;

use super::binning::Split;
use super::collapse::{Branch, Subtree};
use super::extent::{Reference, Spread};
use super::spatial::{Corners, Cut};
use crate::accel::node::{MAX_DEPTH, WIDTH};
use crate::threads;

/// Smaller subtrees are not worth handing to another thread.
pub(super) const SERIAL_SUBTREE: usize = 256;

/// Cuts are tried where the two sides of a split overlap by this share of the whole tree's area.
const OVERLAP_WORTH_CUTTING: f32 = 1e-5;

/// A cut has to cost less than this share of the split's. The heuristic overrates cuts: it does not see that a ray
/// meets each part of the same triangle again.
const CUT_GAIN: f32 = 0.9;

/// Triangles that fit one leaf are still split if the halves have at most this share of its area.
const LEAF_SPLIT_GAIN: f32 = 0.7;

/// That is tried on leaves with this many times the whole tree's area per triangle. Few rays meet smaller ones.
pub(super) const LARGE_LEAF: f32 = 32.0;

pub(super) struct Builder<'a, S> {
    pub(super) simd: S,
    pub(super) large_leaf_area: f32,
    pub(super) root_area: f32,
    pub(super) corners: Corners<'a>,
}

/// A set of references, now in two runs.
struct Halves {
    axis: usize,
    counts: [usize; 2],
    spreads: [Spread; 2],
}

impl<S: Simd> Builder<'_, S> {
    /// Builds over the first `len` references of `room`, at least one. Cuts may use the rest.
    pub(super) fn build<'r>(
        &self,
        room: &'r mut [Reference],
        len: usize,
        spread: &Spread,
        depth: usize,
    ) -> Subtree<'r> {
        let halves = self.simd.vectorize(
            #[inline(always)]
            || self.halve(room, len, spread, depth),
        );
        let Some(Halves { axis, counts: [below, above], spreads }) = halves else {
            return Subtree::leaf(spread.bounds, &room[..len]);
        };
        let gap = ((room.len() - below - above) as u64 * below as u64 / (below + above) as u64) as usize;
        if gap > 0 {
            room.copy_within(below..below + above, below + gap);
        }
        let (first, second) = room.split_at_mut(below + gap);
        let side = |room, len, side: usize| self.build(room, len, &spreads[side], depth + 1);
        let sides = if len > SERIAL_SUBTREE {
            threads::join(|| side(first, below, 0), || side(second, above, 1))
        } else {
            (side(first, below, 0), side(second, above, 1))
        };
        Branch::join(sides.into(), axis)
    }

    /// `None` makes a leaf.
    #[inline(always)]
    fn halve(&self, room: &mut [Reference], len: usize, spread: &Spread, depth: usize) -> Option<Halves> {
        let simd = self.simd;
        // Halving from here on still ends within the cap, whatever the heuristic has done so far.
        let must_halve = depth + len.next_power_of_two().ilog2() as usize >= MAX_DEPTH;
        if len <= WIDTH && (len == 1 || must_halve || spread.bounds.area() <= self.large_leaf_area) {
            return None;
        }
        let (references, middles) = (&room[..len], &spread.middles);
        let split = if must_halve {
            None
        } else if len <= 16 {
            Split::find::<S, 8>(simd, references, middles)
        } else if len <= 128 {
            Split::find::<S, 16>(simd, references, middles)
        } else {
            Split::find::<S, 32>(simd, references, middles)
        };
        if len <= WIDTH && split.is_none_or(|split| split.cost > spread.bounds.area() * LEAF_SPLIT_GAIN) {
            return None;
        }
        let Some(split) = split else { return Some(self.halve_at_median(&mut room[..len], spread)) };
        if len > WIDTH
            && room.len() > len
            && let Some(halves) = self.try_cut(room, len, spread, &split)
        {
            return Some(halves);
        }
        let (below, spreads) = split.apply(simd, &mut room[..len]);
        Some(Halves { axis: split.axis, counts: [below, len - below], spreads })
    }

    #[inline(never)]
    fn try_cut(&self, room: &mut [Reference], len: usize, spread: &Spread, split: &Split) -> Option<Halves> {
        let overlap = split.bounds[0].intersection(split.bounds[1]);
        if overlap.is_empty() || overlap.area() <= OVERLAP_WORTH_CUTTING * self.root_area {
            return None;
        }
        let (references, spare) = (&room[..len], room.len() - len);
        let cut = self.simd.vectorize(
            #[inline(always)]
            || Cut::find(self.simd, references, &spread.bounds, spare, self.corners),
        );
        let cut = cut.filter(|cut| cut.cost < split.cost * CUT_GAIN)?;
        let counts = self.simd.vectorize(
            #[inline(always)]
            || cut.apply(self.simd, room, len, self.corners),
        )?;
        Some(self.measured(room, cut.axis, counts))
    }

    #[cold]
    fn halve_at_median(&self, references: &mut [Reference], spread: &Spread) -> Halves {
        let size = spread.middles.size();
        let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap_or(0);
        let below = references.len().div_ceil(WIDTH) / 2 * WIDTH;
        references.select_nth_unstable_by(below, |a, b| a.0.middle(axis).total_cmp(&b.0.middle(axis)));
        self.measured(references, axis, [below, references.len() - below])
    }

    fn measured(&self, references: &[Reference], axis: usize, counts: [usize; 2]) -> Halves {
        let runs = references[..counts[0] + counts[1]].split_at(counts[0]);
        let spreads = self.simd.vectorize(
            #[inline(always)]
            || [Spread::of(self.simd, runs.0), Spread::of(self.simd, runs.1)],
        );
        Halves { axis, counts, spreads }
    }
}
