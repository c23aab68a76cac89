//! The traversal stack of one lane of a stream.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use crate::accel::node::{Child, WIDTH};
use crate::accel::shuffle::pack;
use crate::accel::stack::CAPACITY;

/// Room for both levels. It is a power of two, so that masking stands in for bounds checks.
const PLACES: usize = (2 * CAPACITY).next_power_of_two();

/// Children, with the depths at which the ray enters their boxes. The TLAS's come first and then a BLAS's, each above
/// an end mark. Its length is kept elsewhere.
///
/// Unlike a single ray's stack it is wholly initialised, so that it can be thinned in whole vectors. The spare places
/// also start neighbouring stacks in different cache sets.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct LaneStack {
    children: [u32; PLACES + 48],
    entries: [f32; PLACES + 32],
}

impl Default for LaneStack {
    fn default() -> Self {
        Self { children: [0; PLACES + 48], entries: [0.0; PLACES + 32] }
    }
}

impl LaneStack {
    #[inline(always)]
    pub(super) fn child(&self, place: u32) -> u32 {
        self.children[place as usize % PLACES]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, place: u32, child: Child, entry: f32) {
        (self.children[place as usize % PLACES], self.entries[place as usize % PLACES]) = (child.0, entry);
    }

    /// Its entry of minus infinity is beyond no limit, so it is never dropped.
    #[inline(always)]
    pub(super) fn set_end_mark(&mut self, place: u32) {
        self.set(place, Child::END, f32::NEG_INFINITY);
    }

    /// Puts the kept lanes on a stack of `len`, and returns the new length.
    #[inline(always)]
    pub(super) fn push<S: Simd>(
        &mut self,
        len: u32,
        (children, entries, keep): (u32x8<S>, f32x8<S>, mask32x8<S>),
    ) -> u32 {
        let (children, entries) = pack(children, entries, keep);
        children.store_slice(&mut self.children[len as usize % PLACES..][..WIDTH]);
        entries.store_slice(&mut self.entries[len as usize % PLACES..][..WIDTH]);
        len + keep.to_bitmask().count_ones()
    }

    /// Drops the children from `floor` up to `end` that are beyond `limit`, so that popping needs no test. Returns the
    /// new length. A limit of NaN drops nothing.
    #[inline(always)]
    pub(super) fn drop_beyond<S: Simd>(&mut self, simd: S, floor: u32, end: u32, limit: f32) -> u32 {
        let (mut len, mut start) = (floor, floor);
        // Two vectors at a time nearly always cover the stack, so the loop is predictable.
        while start < end {
            let (first, second) =
                (self.within(simd, start, end, limit), self.within(simd, start + 8, end, limit));
            len = self.push(len, first);
            len = self.push(len, second);
            start += 16;
        }
        len
    }

    #[inline(always)]
    fn within<S: Simd>(
        &self,
        simd: S,
        start: u32,
        end: u32,
        limit: f32,
    ) -> (u32x8<S>, f32x8<S>, mask32x8<S>) {
        let places = start as usize % PLACES..start as usize % PLACES + WIDTH;
        let entries = f32x8::from_slice(simd, &self.entries[places.clone()]);
        let is_used = (u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + start).simd_lt(end);
        (u32x8::from_slice(simd, &self.children[places]), entries, is_used & !entries.simd_gt(limit))
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::accel::dispatch;

    #[test]
    fn no_limit_drops_the_end_mark() {
        for (limit, expected) in [(f32::NAN, 3), (f32::NEG_INFINITY, 1), (0.5, 2)] {
            let mut stack = LaneStack::default();
            stack.set_end_mark(0);
            stack.set(1, Child(7), 1.0);
            stack.set(2, Child(8), 0.0);
            assert_eq!(dispatch!(Level::new(), simd => stack.drop_beyond(simd, 0, 3, limit)), expected);
            assert_eq!(stack.child(0), Child::END.0);
        }
    }
}
