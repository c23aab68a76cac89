//! Sorts the triangles of a leaf, for one ray, into sure misses, sure hits and doubtful ones.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Select, f32x8, mask32x8};

use super::beam::{Beam, Goal, Rebased};
use super::leaf::Slot;
use super::node::Child;
use super::shear::{Sheared, coordinate_error, depth};
use super::tree::Leaf;

/// One ray's triangle test, and how far its search has narrowed. All lengths are depths.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sieve {
    /// The two axes across the ray, then the one along it.
    pub(super) axes: [usize; 3],
    pub(super) base: [f32; 2],
    /// Minus the slope.
    pub(super) back_slope: [f32; 2],
    pub(super) sign: f32,
    pub(super) delta: f32,
    /// Nothing before this is in range.
    pub(super) near: f32,
    /// Nothing beyond this can matter any more.
    pub(super) limit: f32,
    /// A hit strictly between these is surely in range, and surely nearer than `held`.
    pub(super) sure_near: f32,
    pub(super) sure_far: f32,
    /// The nearest sure hit so far. Holding it back spares the `f64` test if a nearer one turns up.
    pub(super) held: Slot,
}

impl Sieve {
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        simd: S,
        ray: &Rebased<f64>,
        beam: &Beam,
        axes: [usize; 3],
        goal: Goal,
    ) -> Self {
        let [near, sure_near, sure_far, limit, ..] = ray.brackets(simd, beam).to_array();
        Self {
            axes,
            base: [ray.base[0] as f32, ray.base[1] as f32],
            back_slope: [-ray.slope[0] as f32, -ray.slope[1] as f32],
            sign: ray.sign as f32,
            delta: coordinate_error(1.0, ray.fuzz as f32),
            near,
            limit,
            sure_near,
            sure_far: if goal == Goal::Each { f32::NEG_INFINITY } else { sure_far },
            held: Slot::NONE,
        }
    }

    /// Tests the ray's line against the edges of each triangle.
    #[inline(always)]
    pub(super) fn cover<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> Cover<S> {
        let z = leaf.coordinates(simd, self.axes[2]);
        let sheared = Sheared::new(
            [leaf.coordinates(simd, self.axes[0]), leaf.coordinates(simd, self.axes[1]), z],
            [f32x8::splat(simd, self.base[0]), f32x8::splat(simd, self.base[1])],
            [f32x8::splat(simd, self.back_slope[0]), f32x8::splat(simd, self.back_slope[1])],
        );
        let (inset, error) = (sheared.inset(), sheared.error(self.delta));
        let lanes = inset.simd_ge(-error).to_bitmask() as u32 & leaf.lanes();
        Cover { lanes, edges: sheared.edges, z, inset, error }
    }

    /// Holds a sure hit among the covering triangles, and has `judge` decide the doubtful ones. It returns a limit.
    ///
    /// This form branches, so that a lone ray's next step can start on the prediction.
    #[inline(always)]
    pub(super) fn sift_in_turn<S: Simd>(
        &mut self,
        cover: &Cover<S>,
        leaf: Child,
        goal: Goal,
        mut judge: impl FnMut(Slot) -> f32,
    ) {
        let (low, high) = self.depths(cover);
        let sure = (cover.inset.simd_gt(cover.error) & low.simd_gt(self.sure_near)).to_bitmask() as u32;
        let (low, high, mut lanes) = (low.to_array(), high.to_array(), cover.lanes);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() % 8;
            lanes &= lanes - 1;
            let (slot, low, high) = (Slot { leaf, lane }, low[lane as usize], high[lane as usize]);
            if sure >> lane & 1 != 0 && high < self.sure_far {
                (self.held, self.sure_far) = (slot, low);
                self.limit = if goal == Goal::Any { f32::NEG_INFINITY } else { lower(self.limit, high) };
            } else if low <= self.limit && high >= self.near {
                self.limit = lower(self.limit, judge(slot));
            }
        }
    }

    #[inline(always)]
    fn depths<S: Simd>(&self, cover: &Cover<S>) -> (f32x8<S>, f32x8<S>) {
        let corners = [cover.z[0] * self.sign, cover.z[1] * self.sign, cover.z[2] * self.sign];
        depth(cover.edges, corners, cover.error, self.delta)
    }

    /// [`sift_in_turn`](Self::sift_in_turn) without a branch, for streams. Returns the lanes to be judged.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(&mut self, cover: &Cover<S>, leaf: Child, goal: Goal) -> u32 {
        let (simd, (low, high)) = (cover.inset.simd, self.depths(cover));
        let (endless, open) =
            (f32x8::splat(simd, f32::INFINITY), mask32x8::from_bitmask(simd, cover.lanes.into()));
        let sure = open
            & cover.inset.simd_gt(cover.error)
            & low.simd_gt(self.sure_near)
            & high.simd_lt(self.sure_far);
        let ends = sure.select(high, endless);

        // The sure hit that ends nearest is held. Only what may lie before its end is still in doubt.
        let end = ends.reduce_min();
        let winners = (sure & ends.simd_eq(end)).to_bitmask() as u32;
        let (winner, is_held) = (winners.trailing_zeros() % 8, winners != 0);
        self.held = select_unpredictable(is_held, Slot { leaf, lane: winner }, self.held);
        self.sure_far = lower(self.sure_far, sure.select(low, endless).to_array()[winner as usize]);
        let is_done = is_held & (goal == Goal::Any);
        self.limit = lower(
            self.limit,
            f32::from_bits(select_unpredictable(is_done, f32::NEG_INFINITY.to_bits(), end.to_bits())),
        );
        (open & high.simd_ge(self.near) & low.simd_le(self.limit)).to_bitmask() as u32
            & !(winners & winners.wrapping_neg())
    }
}

#[inline(always)]
fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The triangles of a leaf that a ray's line may pass through.
pub(super) struct Cover<S: Simd> {
    pub(super) lanes: u32,
    edges: [f32x8<S>; 3],
    z: [f32x8<S>; 3],
    inset: f32x8<S>,
    error: f32x8<S>,
}

/// A [`Cover`] in plain memory.
#[repr(C, align(32))]
pub(super) struct StowedCover {
    rows: [[f32; 8]; 8],
    lanes: u32,
}

impl<S: Simd> Cover<S> {
    #[inline(always)]
    pub(super) fn stow(&self) -> StowedCover {
        let Self { lanes, edges: [a, b, c], z: [first, second, third], inset, error } = *self;
        StowedCover { rows: [*a, *b, *c, *first, *second, *third, *inset, *error], lanes }
    }
}

impl StowedCover {
    #[inline(always)]
    pub(super) fn unstow<S: Simd>(&self, simd: S) -> Cover<S> {
        let row = |row: usize| f32x8::load_array_ref(simd, &self.rows[row]);
        Cover {
            lanes: self.lanes,
            edges: [row(0), row(1), row(2)],
            z: [row(3), row(4), row(5)],
            inset: row(6),
            error: row(7),
        }
    }
}
