//! Finds triangles in order of their distance from an upright box.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::bvh::Bvh;
use super::dispatch;
use super::frame::ROUNDING_F32;
use super::leaf::Leaf;
use super::leaf::TriangleRef;
use super::node::Node;
use super::ranked::{Ranking, walk};
use super::simd::level;
use super::swept::Envelope;
use super::vectors::{Vectors, narrow};
use crate::math::{Vec3, lesser};

/// Moving a box's sides in to this only brings it nearer, and keeps squares finite.
const FARTHEST: f64 = 1e15;

impl Bvh {
    /// Finds the triangles that may be within `reach` of the upright box of `shape`, roughly nearest first.
    /// `visit` returns the reach that still matters.
    pub(crate) fn around(&self, shape: &Envelope, reach: f64, visit: &mut dyn FnMut(TriangleRef) -> f64) {
        let frame = &self.frame;
        let (center, half) = (frame.enter(shape.center), shape.half * frame.scale);
        let padding =
            shape.blur * frame.scale + frame.padding.length + frame.padding.per_distance * center.max_abs();
        // A vertex, a side of the box and their difference round once each.
        let rounding = 4.0 * f64::from(ROUNDING_F32) * (1.0 + center.max_abs() + half.max_abs());
        let half = half + Vec3::splat(padding + rounding);
        let single = |side: Vec3| narrow(side.max(Vec3::splat(-FARTHEST)).min(Vec3::splat(FARTHEST)));
        let sides = Sides { low: single(center - half), high: single(center + half), scale: frame.scale };
        dispatch!(level(), simd => walk(simd, self, &sides, reach, visit));
    }
}

/// The box in the frame. Ranks are squared distances from it.
struct Sides {
    low: [f32; 3],
    high: [f32; 3],
    scale: f64,
}

impl Sides {
    #[inline(always)]
    fn squared_gap<S: Simd>(&self, simd: S, [low, high]: [Vectors<S>; 2]) -> f32x8<S> {
        let gap = Vectors::least_within(
            low.minus(Vectors::splat(simd, self.high)),
            high.minus(Vectors::splat(simd, self.low)),
        );
        gap.dot(gap)
    }
}

impl Ranking for Sides {
    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, _: f32) -> f32x8<S> {
        self.squared_gap(simd, Vectors::boxes(simd, node))
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, _: f32) -> f32x8<S> {
        self.squared_gap(simd, Vectors::around(Vectors::corners(simd, leaf, [0.0; 3])))
    }

    #[inline(always)]
    fn limit(&self, reach: f64) -> f32 {
        let reach = lesser(reach * self.scale, 4.0 * FARTHEST).max(0.0);
        (reach * reach * (1.0 + 8.0 * f64::from(ROUNDING_F32))) as f32
    }
}
