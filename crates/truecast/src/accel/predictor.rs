//! Value prediction for single-ray traversal: where this thread's last ray went from a node is a guess for the next.
//!
//! Each step down a BVH waits for the test before it, and a lone ray's time is mostly such waiting. But rays that are
//! cast in turn often run alike. So each test's outcome is compared with the remembered one, and if they are equal the
//! traversal goes on with the *remembered* copy. The processor predicts the comparison, and can then start many steps at
//! once. A guess only ever stands in for an equal value, so it changes nothing but time.

#![allow(unsafe_code)]

use std::cell::Cell;

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::frame_ray::FrameRay;

/// A power of two. Nodes that share a place spoil each other's guesses.
const PLACES: usize = 512;
/// Likewise for BVHs.
const BVHS: usize = 32;

/// Rays farther apart than this, in a frame, are not worth guessing from.
const ALIKE: f32 = 1.0 / 16.0;

struct History {
    courses: [Cell<[f32; 4]>; BVHS],
    outcomes: [Cell<u32>; PLACES],
}

thread_local! {
    static HISTORY: History = const {
        History { courses: [const { Cell::new([0.0; 4]) }; BVHS], outcomes: [const { Cell::new(0) }; PLACES] }
    };
}

/// One ray's guesses in one BVH.
#[derive(Clone, Copy)]
pub(super) struct PathPredictor {
    /// Zero if it makes none, and otherwise what sets this BVH's places apart from others'.
    offset: u32,
}

impl PathPredictor {
    pub(super) const NONE: Self = Self { offset: 0 };

    #[inline(always)]
    pub(super) fn guesses(self) -> bool {
        self.offset != 0
    }

    /// `bvh` is any number for the BVH.
    #[inline(always)]
    pub(super) fn new<S: Simd>(bvh: u32, ray: &FrameRay<S>) -> Self {
        // The course is where the ray crosses one face of the frame, which changes little from a ray to one like it.
        let (hash, course) = (bvh.wrapping_mul(0x9e37_79b9) >> 20, ray.base + ray.step);
        let last = HISTORY.with(|history| history.courses[hash as usize % BVHS].replace(course.to_array()));
        let is_alike = (course - f32x4::load_array(course.simd, last)).abs().simd_lt(ALIKE).all_true();
        Self { offset: if is_alike { hash + 1 } else { 0 } }
    }

    /// Returns the `outcome` of a test at some `place` in the BVH.
    #[inline(always)]
    pub(super) fn follow(self, place: u32, outcome: u32) -> u32 {
        if self.offset == 0 {
            return outcome;
        }
        HISTORY.with(|history| {
            let guess = &history.outcomes[place.wrapping_add(self.offset) as usize % PLACES];
            if guess.get() == outcome {
                // SAFETY: a cell's pointer is valid for reads. After a plain read the optimiser would use `outcome`.
                unsafe { guess.as_ptr().read_volatile() }
            } else {
                guess.set(outcome);
                outcome
            }
        })
    }
}
