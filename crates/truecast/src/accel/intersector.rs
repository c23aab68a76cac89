//! Sorts the triangles of a leaf, for one ray, into certain misses, certain hits and doubtful ones.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::bvh::Bvh;
use super::frame_ray::{DepthRange, FrameRay};
use super::leaf::{Leaf, TriangleRef};
use super::node::{Axis, Child};
use super::query::Faces;
use super::shear::{Sheared, Windings, coordinate_error, depth};
use super::shuffle::permute;

/// One ray's triangle test in one BLAS, and how far its search there has narrowed.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct TriangleIntersector {
    pub(super) range: DepthRange,
    /// The two axes across the ray, then the one along it.
    pub(super) axes: [Axis; 3],
    pub(super) base: [f32; 2],
    /// Minus the slope.
    pub(super) back_slope: [f32; 2],
    /// 1 if the ray runs up its axis, and -1 if down.
    pub(super) sign: f32,
    /// The error of a sheared coordinate, which `shear.rs` calls `δ`.
    pub(super) delta: f32,
    pub(super) windings: Windings,
    /// The nearest certain hit in this BLAS. Its leaf is `Child::END` if there is none.
    pub(super) deferred: TriangleRef,
}

/// The triangles of a leaf that a ray's line may pass through, with what is needed to find their depths.
pub(super) struct EdgeTests<S: Simd> {
    pub(super) lanes: u32,
    pub(super) edges: [f32x8<S>; 3],
    pub(super) z: [f32x8<S>; 3],
    pub(super) inset: f32x8<S>,
    pub(super) error: f32x8<S>,
}

pub(super) const NOT_DEFERRED: TriangleRef = TriangleRef { leaf: Child::END, lane: 0 };

impl TriangleIntersector {
    #[inline(always)]
    pub(super) fn new<S: Simd>(ray: &FrameRay<S>, range: DepthRange, faces: Faces) -> Self {
        /// The lanes of the base and then of the step, each in the order of the axes.
        static ORDERS: [[u32; 8]; 4] =
            [[1, 2, 0, 3, 5, 6, 4, 7], [2, 0, 1, 3, 6, 4, 5, 7], [0, 1, 2, 3, 4, 5, 6, 7], [0; 8]];
        let axes = Axis::ending_with(ray.along);
        let [base_x, base_y, _, _, x, y, sign, _] = permute(
            ray.base.combine(ray.step).to_bits(),
            u32x8::load_array_ref(ray.base.simd, &ORDERS[ray.along % 4]),
        )
        .to_array()
        .map(f32::from_bits);
        Self {
            range,
            axes,
            base: [base_x, base_y],
            back_slope: [x * -sign, y * -sign],
            sign,
            delta: coordinate_error(1.0, ray.padding),
            windings: Windings::new(faces, ray.runs_down),
            deferred: NOT_DEFERRED,
        }
    }

    #[inline(always)]
    pub(super) fn deferred(&self) -> Option<TriangleRef> {
        (self.deferred.leaf != Child::END).then_some(self.deferred)
    }

    /// Tests the ray's line against the edges of each triangle.
    #[inline(always)]
    pub(super) fn test_edges<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> EdgeTests<S> {
        let z = leaf.coordinates(simd, self.axes[2]);
        let sheared = Sheared::new(
            [leaf.coordinates(simd, self.axes[0]), leaf.coordinates(simd, self.axes[1]), z],
            [f32x8::splat(simd, self.base[0]), f32x8::splat(simd, self.base[1])],
            [f32x8::splat(simd, self.back_slope[0]), f32x8::splat(simd, self.back_slope[1])],
        );
        let (inset, error) = (sheared.inset(self.windings), sheared.error(self.delta));
        let lanes = inset.simd_ge(-error).to_bitmask() as u32 & leaf.lanes();
        EdgeTests { lanes, edges: sheared.edges, z, inset, error }
    }

    /// The depths between which each hit lies, and a bit for each that is certain and not too near.
    #[inline(always)]
    pub(super) fn depths<S: Simd>(&self, tests: &EdgeTests<S>) -> (f32x8<S>, f32x8<S>, u32) {
        let corners = [tests.z[0] * self.sign, tests.z[1] * self.sign, tests.z[2] * self.sign];
        let (low, high) =
            depth(tests.edges, corners, tests.error, f32x8::splat(tests.error.simd, self.delta));
        (
            low,
            high,
            (tests.inset.simd_gt(tests.error) & low.simd_gt(self.range.defer_after)).to_bitmask() as u32,
        )
    }

    /// Goes through some `lanes` of a leaf, given their [`depths`](Self::depths). It defers certain hits, and has
    /// `intersect` decide the doubtful ones, which returns a limit.
    ///
    /// It branches, so that a lone ray's next step can start on the prediction.
    #[inline(always)]
    pub(super) fn classify(
        &mut self,
        (bvh, leaf, mut lanes): (&Bvh, Child, u32),
        (low, high, certain): (&[f32; 8], &[f32; 8], u32),
        stops_at_any_hit: bool,
        mut intersect: impl FnMut(TriangleRef) -> f32,
    ) {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() % 8;
            lanes &= lanes - 1;
            let (triangle, low, high) = (TriangleRef { leaf, lane }, low[lane as usize], high[lane as usize]);
            let range = &mut self.range;
            if certain >> lane & 1 != 0 && high < range.defer_before {
                (self.deferred, range.defer_before) = (triangle, low);
                range.limit = if stops_at_any_hit { f32::NEG_INFINITY } else { lower(range.limit, high) };
            } else if low <= range.limit && high >= range.near && !is_repeat(bvh, self.deferred, triangle) {
                range.limit = lower(range.limit, intersect(triangle));
            }
        }
    }
}

/// Whether `triangle` is the `deferred` one again. A triangle that the builder has split lies in several leaves.
#[inline(always)]
pub(super) fn is_repeat(bvh: &Bvh, deferred: TriangleRef, triangle: TriangleRef) -> bool {
    deferred.leaf != Child::END && bvh.id(deferred) == bvh.id(triangle)
}

#[inline(always)]
pub(super) fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
