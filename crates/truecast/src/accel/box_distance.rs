//! Finds the triangles of a BLAS that are near an axis-aligned box (AABB), roughly nearest first. The lower
//! bound for a node or a triangle is the distance between its AABB and the query's.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::bvh::Bvh;
use super::frame::ROUNDING_F32;
use super::leaf::{Leaf, TriangleRef};
use super::node::Node;
use super::ordered_traversal::{LowerBounds, traverse_ordered};
use super::simd::{dispatch, level};
use super::swept::ConvexBounds;
use super::vec3x8::{Vec3x8, narrow};
use crate::math::{Vec3, lesser};

/// The query box is clamped to this many frame units, so that squared distances stay finite in `f32`.
/// Clamping can only bring it nearer to the triangles, so the bounds remain valid.
const MAX_COORDINATE: f64 = 1e15;

impl Bvh {
    /// Visits the triangles that may be within `limit` of the AABB of `shape`, roughly nearest first. `visit`
    /// returns the limit for the rest of the search.
    pub(crate) fn around(&self, shape: &ConvexBounds, limit: f64, visit: &mut dyn FnMut(TriangleRef) -> f64) {
        let frame = &self.frame;
        let (center, half) = (frame.enter(shape.center), shape.half * frame.scale);
        let padding = shape.padding * frame.scale
            + frame.padding.length
            + frame.padding.per_distance * center.max_abs();
        // There are three roundings to cover: of a vertex, of a side of the box, and of their difference.
        let rounding = 4.0 * f64::from(ROUNDING_F32) * (1.0 + center.max_abs() + half.max_abs());
        let half = half + Vec3::splat(padding + rounding);
        let clamped =
            |side: Vec3| narrow(side.max(Vec3::splat(-MAX_COORDINATE)).min(Vec3::splat(MAX_COORDINATE)));
        let query =
            QueryBox { low: clamped(center - half), high: clamped(center + half), scale: frame.scale };
        dispatch!(level(), simd => traverse_ordered(simd, self, &query, limit, visit));
    }
}

/// The padded query box in the BVH's frame. Its lower bounds are squared distances.
struct QueryBox {
    low: [f32; 3],
    high: [f32; 3],
    /// Frame units per unit of the caller's length.
    scale: f64,
}

impl QueryBox {
    #[inline(always)]
    fn squared_gap<S: Simd>(&self, simd: S, [low, high]: [Vec3x8<S>; 2]) -> f32x8<S> {
        let gap = Vec3x8::closest_in_box(
            low.minus(Vec3x8::splat(simd, self.high)),
            high.minus(Vec3x8::splat(simd, self.low)),
        );
        gap.dot(gap)
    }
}

impl LowerBounds for QueryBox {
    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, _: f32) -> f32x8<S> {
        self.squared_gap(simd, Vec3x8::boxes(simd, node))
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, _: f32) -> f32x8<S> {
        self.squared_gap(simd, Vec3x8::triangle_boxes(Vec3x8::corners(simd, leaf, [0.0; 3])))
    }

    #[inline(always)]
    fn limit(&self, limit: f64) -> f32 {
        let limit = lesser(limit * self.scale, 4.0 * MAX_COORDINATE).max(0.0);
        (limit * limit * (1.0 + 8.0 * f64::from(ROUNDING_F32))) as f32
    }
}
