//! Finds triangles in order of their distance from an upright box.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::frame::ROUNDING_F32;
use super::leaf::Slot;
use super::node::Child;
use super::simd::level;
use super::stack::{Stack, StackSpace};
use super::swept::{Envelope, take_least};
use super::tree::Tree;
use crate::math::{Vec3, lesser};

/// Moving a box's sides in to this only brings it nearer, and keeps squares finite.
const FARTHEST: f64 = 1e15;

impl Tree {
    /// Finds the triangles that may be within `reach` of the upright box of `shape`, roughly nearest first.
    /// `judge` returns the reach that still matters.
    pub(crate) fn around(&self, shape: &Envelope, reach: f64, judge: &mut dyn FnMut(Slot) -> f64) {
        dispatch!(level(), simd => walk(simd, self, shape, reach, judge));
    }
}

#[inline(always)]
fn walk<S: Simd>(simd: S, tree: &Tree, shape: &Envelope, reach: f64, judge: &mut dyn FnMut(Slot) -> f64) {
    let (frame, rounding) = (&tree.frame, f64::from(ROUNDING_F32));
    let (center, half) = (frame.enter(shape.center), shape.half * frame.scale);
    let fuzz = shape.blur * frame.scale + frame.fuzz.length + frame.fuzz.per_distance * center.max_abs();
    // A vertex, a side of the box and their difference round once each.
    let half = half + Vec3::splat(fuzz + 4.0 * rounding * (1.0 + center.max_abs() + half.max_abs()));
    let single = |side: Vec3| side.to_array().map(|side| side.clamp(-FARTHEST, FARTHEST) as f32);
    let (low, high) = (single(center - half), single(center + half));
    let square_of = |reach: f64| {
        let reach = lesser(reach * frame.scale, 2.0 * FARTHEST).max(0.0);
        (reach * reach * (1.0 + 8.0 * rounding)) as f32
    };

    let mut space = StackSpace::new();
    let mut stack = Stack::new(&mut space);
    let (mut child, mut limit) = (Child::ROOT, square_of(reach));
    while child != Child::END {
        let mut squares = f32x8::splat(simd, 0.0);
        if child.is_node() {
            let node = tree.node(child);
            for axis in 0..3 {
                let least = f32x8::load_array_ref(simd, &node.planes[2 * axis]);
                let most = f32x8::load_array_ref(simd, &node.planes[2 * axis + 1]);
                squares += square_gap(least, most, low[axis], high[axis]);
            }
            // The order for a ray from the box to its nearest child serves as nearest first.
            let nearest = take_least(&mut 0xff, &squares.to_array()).unwrap_or(0);
            let is_below = |axis: usize| {
                node.planes[2 * axis][nearest] + node.planes[2 * axis + 1][nearest] < low[axis] + high[axis]
            };
            let octant = u32::from(is_below(0)) | u32::from(is_below(1)) << 1 | u32::from(is_below(2)) << 2;
            stack.push_ordered(node, octant, squares, f32x8::splat(simd, limit));
        } else {
            let leaf = tree.leaf(child);
            for axis in 0..3 {
                let [a, b, c] = leaf.coordinates(simd, axis);
                squares += square_gap(a.min(b).min(c), a.max(b).max(c), low[axis], high[axis]);
            }
            let (mut open, squares) = (leaf.lanes(), squares.to_array());
            while let Some(lane) = take_least(&mut open, &squares).filter(|&lane| squares[lane] <= limit) {
                limit = limit.min(square_of(judge(Slot { leaf: child, lane: lane as u32 })));
            }
        }
        child = stack.pop_within(limit);
    }
}

#[inline(always)]
fn square_gap<S: Simd>(least: f32x8<S>, most: f32x8<S>, low: f32, high: f32) -> f32x8<S> {
    let gap = (least - high).max(-(most - low)).max(0.0);
    gap * gap
}
