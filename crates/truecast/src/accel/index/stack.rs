//! The stack of index traversal. It sorts each node's children as they are pushed, so that the nearest is
//! popped first.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x8};

use super::link::{MAX_HEIGHT, NodeOrProxy, WIDTH};

/// The memory of a [`SortedStack`]. Each element is a sort key and a packed [`NodeOrProxy`]. It is left
/// uninitialised, because clearing it would cost as much as a short traversal.
pub(super) struct StackMemory([MaybeUninit<(i32, u32)>; MAX_HEIGHT * WIDTH]);

impl StackMemory {
    #[inline(always)]
    pub(super) fn new() -> Self {
        const { Self([MaybeUninit::uninit(); MAX_HEIGHT * WIDTH]) }
    }
}

/// The children that a traversal has yet to visit. The first `len` elements of `memory` are initialised.
pub(super) struct SortedStack<'a> {
    memory: &'a mut StackMemory,
    len: usize,
}

/// The low bits of a sort key. They hold the child's lane, so that no two siblings have the same key.
const LANE_BITS: i32 = WIDTH as i32 - 1;

impl<'a> SortedStack<'a> {
    #[inline(always)]
    pub(super) fn new(memory: &'a mut StackMemory, root: NodeOrProxy) -> Self {
        memory.0[0].write((i32::MIN, root.pack()));
        Self { memory, len: 1 }
    }

    /// Pops and discards children until it finds one whose lower bound may be within `limit`, and returns
    /// that one.
    #[inline(always)]
    pub(super) fn pop_within(&mut self, limit: f64) -> Option<NodeOrProxy> {
        // Adding zero turns -0.0 into 0.0. Otherwise that limit would sort below a lower bound of 0.0.
        let high = ((limit + 0.0).to_bits() >> 32) as i32;
        let limit = (high ^ (high >> 31 & i32::MAX)) | LANE_BITS;
        loop {
            self.len = self.len.checked_sub(1)?;
            // SAFETY: this element was below `len`, so it is initialised.
            let (key, child) = unsafe { self.memory.0[self.len].assume_init() };
            if key <= limit {
                return Some(NodeOrProxy::unpack(child));
            }
        }
    }

    /// Pushes the children whose bits are set in `keep`, farthest first, without a branch.
    ///
    /// A child's sort key is the high 32 bits of its lower bound, converted to an integer that orders like
    /// the float. Its position above the old top is the number of siblings with a greater key. Children that
    /// are not kept get the least keys, so they end up beyond the new top.
    #[inline(always)]
    pub(super) fn push_sorted<S: Simd>(&mut self, children: &[u32; WIDTH], lower_bounds: f64x8<S>, keep: u8) {
        let simd = lower_bounds.simd;
        let (first, second) = simd.split_f64x8(lower_bounds);
        let high = first.bitcast::<i32x8<S>>().unzip_high(second.bitcast::<i32x8<S>>());
        let lanes = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let keys = (high ^ (high >> 31 & i32::MAX)) & !LANE_BITS | lanes;
        let bits = i32x8::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128]);
        let keys = (bits & i32::from(keep)).simd_eq(bits).select(keys, lanes | i32::MIN);

        let (each, mut positions) = (keys.to_array(), i32x8::splat(simd, 0));
        for other in each {
            positions -= keys.simd_lt(other).to_vector();
        }
        let (top, positions) = (&mut self.memory.0[self.len..self.len + WIDTH], positions.to_array());
        // The keys are distinct, so `positions` is a permutation and all eight elements are written.
        for lane in 0..WIDTH {
            top[positions[lane] as usize % WIDTH].write((each[lane], children[lane]));
        }
        self.len += keep.count_ones() as usize;
    }
}
