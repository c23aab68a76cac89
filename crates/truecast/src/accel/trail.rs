//! The way that this thread's last ray took, as a guess at the way of the next.
//!
//! Each step down the tree waits for the test before it, and a lone ray's time is mostly such waiting. But rays that
//! are cast in turn often run alike. So each test's outcome is compared with the last ray's, and if they are equal the
//! walk goes on with the *old* copy. The processor predicts the comparison, and can then start many steps at once. A
//! guess only ever stands in for an equal value, so it changes nothing but time.

#![allow(unsafe_code)]

use std::cell::Cell;

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

/// A power of two. Later steps wrap around.
const STEPS: usize = 32;

/// Rays farther apart than this, in the frame, are not worth guessing from.
const ALIKE: f32 = 1.0 / 16.0;

struct Last {
    course: Cell<[f32; 4]>,
    outcomes: [Cell<u32>; STEPS],
}

thread_local! {
    static LAST: Last = const { Last { course: Cell::new([0.0; 4]), outcomes: [const { Cell::new(0) }; STEPS] } };
}

pub(super) struct Trail {
    is_alike: bool,
    step: usize,
}

impl Trail {
    /// `course` is any value that changes little from a ray to one like it.
    #[inline(always)]
    pub(super) fn new<S: Simd>(course: f32x4<S>) -> Self {
        let last = f32x4::load_array(course.simd, LAST.with(|last| last.course.replace(course.to_array())));
        Self { is_alike: (course - last).abs().simd_lt(ALIKE).all_true(), step: 0 }
    }

    /// Returns `outcome`.
    #[inline(always)]
    pub(super) fn follow(&mut self, outcome: u32) -> u32 {
        if !self.is_alike {
            return outcome;
        }
        let step = self.step % STEPS;
        self.step += 1;
        LAST.with(|Last { outcomes, .. }| {
            if outcomes[step].get() == outcome {
                // SAFETY: a cell's pointer is valid for reads. After a plain read the optimiser would use `outcome`.
                unsafe { outcomes[step].as_ptr().read_volatile() }
            } else {
                outcomes[step].set(outcome);
                outcome
            }
        })
    }
}
