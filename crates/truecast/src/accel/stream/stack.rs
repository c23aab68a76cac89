//! The traversal stacks of a stream's lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, mask32x8, u32x8, u32x16};

use super::LANES;
use crate::accel::node::{Child, WIDTH};
use crate::accel::shuffle::{compact_lanes, has_compress_instruction};
use crate::accel::stack::CAPACITY;

/// An index into [`Stacks`].
pub(super) type StackIndex = u32;

/// The distance between the stacks of two lanes. Each has room for both levels, and takes an odd number of
/// cache lines so that neighbouring stacks start in different cache sets.
const STRIDE: usize = (2 * CAPACITY).next_multiple_of(32) + 16;

/// Indices are taken modulo this power of two, so that none needs a bounds check.
const TOTAL_CAPACITY: usize = (STRIDE * LANES).next_power_of_two();

/// The offset of the entry depths, which follow the children. The gap leaves room for a whole vector at any
/// position.
const ENTRIES: usize = TOTAL_CAPACITY + 32;
pub(super) const WORDS: usize = 2 * ENTRIES;

/// The stacks of all lanes. They hold children, each with the depth at which the ray enters its box. A stack
/// has the TLAS's children at the bottom and the current BLAS's on top, each above its own end mark. The
/// caller keeps track of where each stack ends.
///
/// Unlike a single ray's stack, these are fully initialised, so they can be compacted with whole-vector loads
/// and stores.
pub(super) struct Stacks<'a>(pub(super) &'a mut [u32; WORDS]);

impl Stacks<'_> {
    /// A copy of the reference, which a loop can keep in a register.
    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> Stacks<'_> {
        Stacks(self.0)
    }

    /// Where a lane's stack starts.
    #[inline(always)]
    pub(super) fn bottom(lane: usize) -> StackIndex {
        (lane * STRIDE) as StackIndex
    }

    #[inline(always)]
    pub(super) fn child(&self, position: StackIndex) -> Child {
        Child(self.0[index(position)])
    }

    #[inline(always)]
    fn set(&mut self, position: StackIndex, child: Child, entry: f32) {
        (self.0[index(position)], self.0[ENTRIES + index(position)]) = (child.0, entry.to_bits());
    }

    /// Writes an end mark. Its depth of minus infinity is never beyond a limit, so it is never dropped.
    #[inline(always)]
    pub(super) fn set_end_mark(&mut self, position: StackIndex) {
        self.set(position, Child::END, f32::NEG_INFINITY);
    }

    /// Pushes the children selected by `keep` onto the stack that ends at `end`, and returns its new end.
    #[inline(always)]
    pub(super) fn push<S: Simd>(
        &mut self,
        end: StackIndex,
        (children, entries, keep): (u32x8<S>, f32x8<S>, mask32x8<S>),
    ) -> StackIndex {
        let (children, entries) = compact_lanes(children, entries, keep);
        children.store_slice(&mut self.0[index(end)..][..WIDTH]);
        entries.to_bits().store_slice(&mut self.0[ENTRIES + index(end)..][..WIDTH]);
        end + keep.to_bitmask().count_ones()
    }

    /// Drops the children from `floor` up to `end` that are beyond `limit`, so that popping needs no test. Returns the
    /// new end. A limit of NaN drops nothing.
    #[inline(always)]
    pub(super) fn drop_beyond<S: Simd>(
        &mut self,
        simd: S,
        floor: StackIndex,
        end: StackIndex,
        limit: f32,
    ) -> StackIndex {
        let (mut kept, mut start) = (floor, floor);
        // Sixteen at a time nearly always cover the stack, so the loop is predictable.
        loop {
            let children = u32x16::from_slice(simd, &self.0[index(start)..][..16]);
            let entries = u32x16::from_slice(simd, &self.0[ENTRIES + index(start)..][..16]);
            let lanes = u32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
            let keep = lanes.simd_lt(end - start) & !f32x16::from_bits(entries).simd_gt(limit);
            if has_compress_instruction(simd) {
                children.compress(keep).store_slice(&mut self.0[index(kept)..][..16]);
                entries.compress(keep).store_slice(&mut self.0[ENTRIES + index(kept)..][..16]);
                kept += keep.to_bitmask().count_ones();
            } else {
                let (children, entries) = (children.split(), f32x16::from_bits(entries).split());
                let keep = simd.split_mask32x16(keep);
                kept = self.push(kept, (children.0, entries.0, keep.0));
                kept = self.push(kept, (children.1, entries.1, keep.1));
            }
            start += 16;
            if start >= end {
                return kept;
            }
        }
    }
}

#[inline(always)]
fn index(position: StackIndex) -> usize {
    position as usize % TOTAL_CAPACITY
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::accel::dispatch;

    #[test]
    fn no_limit_drops_the_end_mark() {
        for (limit, expected) in [(f32::NAN, 3), (f32::NEG_INFINITY, 1), (0.5, 2)] {
            let mut words = super::super::boxed();
            let mut stacks = Stacks(&mut words);
            stacks.set_end_mark(0);
            stacks.set(1, Child(7), 1.0);
            stacks.set(2, Child(8), 0.0);
            assert_eq!(dispatch!(Level::new(), simd => stacks.drop_beyond(simd, 0, 3, limit)), expected);
            assert_eq!(stacks.child(0), Child::END);
        }
    }
}
