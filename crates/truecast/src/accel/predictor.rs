//! Software value prediction for single-ray traversal: the path of this thread's previous ray predicts the
//! path of the next.
//!
//! Each step down a BVH depends on the box test before it, so a single ray is bound by latency. Consecutive
//! rays are often similar, however. Each test's outcome is therefore compared with the outcome remembered for
//! that node, and if they are equal, traversal continues with the *remembered* copy. That turns a data
//! dependency into a branch, which the processor predicts, so it can run several steps at once. A prediction
//! only ever replaces an equal value, so it cannot change a result.

#![allow(unsafe_code)]

use std::cell::Cell;

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::frame_ray::FrameRay;

/// The size of the hash table of outcomes, a power of two. A collision only causes a misprediction.
const OUTCOME_SLOTS: usize = 512;
/// The size of the hash table that holds the previous ray of each BVH.
const RAY_SLOTS: usize = 32;

/// Prediction is turned off for a ray that is farther than this from the previous one, in frame units.
const MAX_RAY_DISTANCE: f32 = 1.0 / 16.0;

struct History {
    last_rays: [Cell<[f32; 4]>; RAY_SLOTS],
    outcomes: [Cell<u32>; OUTCOME_SLOTS],
}

thread_local! {
    static HISTORY: History = const {
        History { last_rays: [const { Cell::new([0.0; 4]) }; RAY_SLOTS], outcomes: [const { Cell::new(0) }; OUTCOME_SLOTS] }
    };
}

/// The predictor for one ray in one BVH.
#[derive(Clone, Copy)]
pub(super) struct PathPredictor {
    /// Zero if prediction is off. Otherwise it is added to keys, so that different BVHs use different slots.
    offset: u32,
}

impl PathPredictor {
    pub(super) const NONE: Self = Self { offset: 0 };

    #[inline(always)]
    pub(super) fn guesses(self) -> bool {
        self.offset != 0
    }

    /// `bvh` is any number that identifies the BVH. It is only hashed.
    #[inline(always)]
    pub(super) fn new<S: Simd>(bvh: u32, ray: &FrameRay<S>) -> Self {
        // Rays are compared by the point where they cross depth 1, which is close for similar rays.
        let (hash, crossing) = (bvh.wrapping_mul(0x9e37_79b9) >> 20, ray.base + ray.step);
        let last =
            HISTORY.with(|history| history.last_rays[hash as usize % RAY_SLOTS].replace(crossing.to_array()));
        let is_alike =
            (crossing - f32x4::load_array(crossing.simd, last)).abs().simd_lt(MAX_RAY_DISTANCE).all_true();
        Self { offset: if is_alike { hash + 1 } else { 0 } }
    }

    /// Returns `outcome`, the result of the test that `key` identifies, and remembers it for the next ray.
    #[inline(always)]
    pub(super) fn follow(self, key: u32, outcome: u32) -> u32 {
        if self.offset == 0 {
            return outcome;
        }
        HISTORY.with(|history| {
            let guess = &history.outcomes[key.wrapping_add(self.offset) as usize % OUTCOME_SLOTS];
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
