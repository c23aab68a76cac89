//! Sorts the triangles of a leaf, for one ray, into sure misses, sure hits and doubtful ones.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::beam::{Beam, BoxTest, Gauge, Goal, Rebased};
use super::leaf::Slot;
use super::node::Child;
use super::shear::{Sheared, coordinate_error};
use super::tree::{Leaf, Tree};

/// One ray's triangle test, and how far its search has narrowed. All lengths are depths.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sieve {
    /// The two axes across the ray, then the one along it.
    axes: [u8; 3],
    base: [f32; 2],
    back_slope: [f32; 2],
    sign: f32,
    delta: f32,
    /// Nothing before this is in range.
    pub(super) near: f32,
    /// Nothing beyond this can matter any more.
    pub(super) limit: f32,
    /// A hit strictly between these is surely in range, and surely nearer than `held`.
    sure_near: f32,
    sure_far: f32,
    /// The nearest sure hit so far. Holding it back spares the `f64` test if a nearer one turns up.
    pub(super) held: Slot,
    gauge: Gauge,
}

impl Sieve {
    pub(super) const IDLE: Self = Self {
        axes: [0; 3],
        base: [0.0; 2],
        back_slope: [0.0; 2],
        sign: 0.0,
        delta: 0.0,
        near: 0.0,
        limit: 0.0,
        sure_near: 0.0,
        sure_far: 0.0,
        held: Slot::NONE,
        gauge: Gauge::ZERO,
    };

    #[inline(always)]
    pub(super) fn prepare(tree: &Tree, beam: &Beam, goal: Goal) -> (BoxTest, Self) {
        let along = beam.direction.longest_axis();
        let across = [(along + 1) % 3, (along + 2) % 3];
        let origin = tree.frame.enter(beam.origin);
        let (start, speed) = (origin.to_array()[along], beam.direction.to_array()[along]);
        let ray = Rebased::new(&tree.frame, origin, beam.direction, start, speed, beam.blur);
        let ((near, sure_near), (sure_far, limit)) =
            (ray.gauge.bracket(beam.near), ray.gauge.bracket(beam.far));
        let sieve = Self {
            axes: [across[0] as u8, across[1] as u8, along as u8],
            base: [ray.base[across[0]], ray.base[across[1]]],
            back_slope: [-ray.slope[across[0]], -ray.slope[across[1]]],
            sign: ray.sign,
            delta: coordinate_error(1.0, ray.fuzz),
            near,
            limit,
            sure_near,
            sure_far: if goal == Goal::Each { f32::NEG_INFINITY } else { sure_far },
            held: Slot::NONE,
            gauge: ray.gauge,
        };
        (BoxTest::new(&ray), sieve)
    }

    /// Tests the ray's line against the edges of each triangle.
    #[inline(always)]
    pub(super) fn cover<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> Cover<S> {
        let z = leaf.coordinates(simd, self.axes[2].into());
        let sheared = Sheared::new(
            [leaf.coordinates(simd, self.axes[0].into()), leaf.coordinates(simd, self.axes[1].into()), z],
            [f32x8::splat(simd, self.base[0]), f32x8::splat(simd, self.base[1])],
            [f32x8::splat(simd, self.back_slope[0]), f32x8::splat(simd, self.back_slope[1])],
        );
        let (inset, error) = (sheared.inset(), sheared.error(self.delta));
        Cover { lanes: inset.simd_ge(-error).to_bitmask() as u32 & leaf.lanes(), sheared, z, inset, error }
    }

    /// Holds a sure hit among the covering triangles, and has `judge` decide the doubtful ones.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(
        &mut self,
        cover: &Cover<S>,
        leaf: Child,
        goal: Goal,
        mut judge: impl FnMut(Slot) -> f64,
    ) {
        let depths = [cover.z[0] * self.sign, cover.z[1] * self.sign, cover.z[2] * self.sign];
        let (low, high) = cover.sheared.depth(depths, cover.error, self.delta);
        let mut open = (low.simd_le(self.limit) & high.simd_ge(self.near)).to_bitmask() as u32 & cover.lanes;
        let sure = (cover.inset.simd_gt(cover.error) & low.simd_gt(self.sure_near)).to_bitmask() as u32;
        let (low, high) = (low.to_array(), high.to_array());
        while open != 0 {
            let lane = open.trailing_zeros() % 8;
            open &= open - 1;
            let (slot, low, high) = (Slot { leaf, lane }, low[lane as usize], high[lane as usize]);
            if sure >> lane & 1 != 0 && high < self.sure_far {
                (self.held, self.sure_far) = (slot, low);
                self.limit = if goal == Goal::Any { f32::NEG_INFINITY } else { lower(self.limit, high) };
            } else if low <= self.limit {
                self.limit = lower(self.limit, self.gauge.limit(judge(slot)));
            }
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
