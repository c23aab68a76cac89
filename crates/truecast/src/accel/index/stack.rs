//! The children that a walk has yet to open, nearest on top.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x8};

use super::node::{MAX_HEIGHT, Target, WIDTH};

/// Room for a [`SortedStack`]: a grade and a packed child in each place. Clearing it would cost as much as a short walk.
pub(super) struct Space([MaybeUninit<(i32, u32)>; MAX_HEIGHT * WIDTH]);

impl Space {
    #[inline(always)]
    pub(super) fn new() -> Self {
        const { Self([MaybeUninit::uninit(); MAX_HEIGHT * WIDTH]) }
    }
}

/// The first `len` places are initialised.
pub(super) struct SortedStack<'a> {
    space: &'a mut Space,
    len: usize,
}

/// The low bits of a grade, which hold a lane so that no two siblings tie.
const LANE_BITS: i32 = WIDTH as i32 - 1;

impl<'a> SortedStack<'a> {
    #[inline(always)]
    pub(super) fn new(space: &'a mut Space, root: Target) -> Self {
        space.0[0].write((i32::MIN, root.pack()));
        Self { space, len: 1 }
    }

    /// Pops children until one may be within `limit`.
    #[inline(always)]
    pub(super) fn pop_within(&mut self, limit: f64) -> Option<Target> {
        // Adding zero turns -0.0, which would grade below a reach of 0.0, into 0.0.
        let high = ((limit + 0.0).to_bits() >> 32) as i32;
        let limit = (high ^ (high >> 31 & i32::MAX)) | LANE_BITS;
        loop {
            self.len = self.len.checked_sub(1)?;
            // SAFETY: this place was below `len`.
            let (grade, child) = unsafe { self.space.0[self.len].assume_init() };
            if grade <= limit {
                return Some(Target::unpack(child));
            }
        }
    }

    /// Pushes the children whose bits are set in `keep`, farthest first, without a branch.
    ///
    /// A reach is graded by its high 32 bits, made to order like the number itself. Each child then goes as many
    /// places up as there are siblings of a higher grade.
    #[inline(always)]
    pub(super) fn push_sorted<S: Simd>(&mut self, children: &[u32; WIDTH], reach: f64x8<S>, keep: u8) {
        let simd = reach.simd;
        let (first, second) = simd.split_f64x8(reach);
        let high = first.bitcast::<i32x8<S>>().unzip_high(second.bitcast::<i32x8<S>>());
        let lanes = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let grades = (high ^ (high >> 31 & i32::MAX)) & !LANE_BITS | lanes;
        let bits = i32x8::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128]);
        let grades = (bits & i32::from(keep)).simd_eq(bits).select(grades, lanes | i32::MIN);

        let (each, mut places) = (grades.to_array(), i32x8::splat(simd, 0));
        for other in each {
            places -= grades.simd_lt(other).to_vector();
        }
        let (top, places) = (&mut self.space.0[self.len..self.len + WIDTH], places.to_array());
        // The grades differ, so `places` is a permutation and all eight places are written.
        for lane in 0..WIDTH {
            top[places[lane] as usize % WIDTH].write((each[lane], children[lane]));
        }
        self.len += keep.count_ones() as usize;
    }
}
