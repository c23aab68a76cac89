//! Sorts the triangles of a leaf, for one ray, into sure misses, sure hits and doubtful ones.

use fearless_simd::prelude::*;
use fearless_simd::{Select, f32x8, mask32x8};

use super::beam::{Beam, Goal, Rebased};
use super::leaf::Slot;
use super::node::Child;
use super::shear::{Sheared, coordinate_error};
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
    pub(super) fn new(ray: &Rebased<f64>, beam: &Beam, axes: [usize; 3], goal: Goal) -> Self {
        let ([near, sure_near], [sure_far, limit]) = (ray.bracket(beam.near), ray.bracket(beam.far));
        Self {
            axes,
            base: [ray.base[0] as f32, ray.base[1] as f32],
            back_slope: [-ray.slope[0] as f32, -ray.slope[1] as f32],
            sign: ray.sign as f32,
            delta: coordinate_error(1.0, ray.fuzz as f32),
            near: near as f32,
            limit: limit as f32,
            sure_near: sure_near as f32,
            sure_far: if goal == Goal::Each { f32::NEG_INFINITY } else { sure_far as f32 },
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
        Cover { lanes: inset.simd_ge(-error).to_bitmask() as u32 & leaf.lanes(), sheared, z, inset, error }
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
        cover.sheared.depth(corners, cover.error, self.delta)
    }

    /// [`sift_in_turn`](Self::sift_in_turn) for streams: it branches only if a triangle is in doubt.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(
        &mut self,
        cover: &Cover<S>,
        leaf: Child,
        goal: Goal,
        mut judge: impl FnMut(Slot) -> f32,
    ) {
        let simd = cover.inset.simd;
        let (low, high) = self.depths(cover);
        let open = low.simd_le(self.limit)
            & high.simd_ge(self.near)
            & mask32x8::from_bitmask(simd, cover.lanes.into());
        let sure = open
            & cover.inset.simd_gt(cover.error)
            & low.simd_gt(self.sure_near)
            & high.simd_lt(self.sure_far);

        // The sure hit that ends nearest is held, without a branch. Only what may lie before its end is in doubt.
        let ends = sure.select(high, f32x8::splat(simd, f32::INFINITY));
        let end = ends.reduce_min();
        let winners = (sure & ends.simd_eq(end)).to_bitmask() as u32;
        let (winner, is_held) = (winners.trailing_zeros() % 8, winners != 0);
        let mut doubtful =
            (open & low.simd_le(end)).to_bitmask() as u32 & !(winners & winners.wrapping_neg());
        let starts = sure.select(low, f32x8::splat(simd, self.sure_far)).to_array();
        self.held = std::hint::select_unpredictable(is_held, Slot { leaf, lane: winner }, self.held);
        self.sure_far = starts[winner as usize];
        self.limit = lower(self.limit, end);
        if goal == Goal::Any && is_held {
            self.limit = f32::NEG_INFINITY;
            return;
        }
        while doubtful != 0 {
            self.limit = lower(self.limit, judge(Slot { leaf, lane: doubtful.trailing_zeros() }));
            doubtful &= doubtful - 1;
        }
    }
}

#[inline(always)]
fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The triangles of a leaf that a ray's line may pass through.
pub(super) struct Cover<S: Simd> {
    pub(super) lanes: u32,
    sheared: Sheared<f32x8<S>>,
    z: [f32x8<S>; 3],
    inset: f32x8<S>,
    error: f32x8<S>,
}
