//! Walks a tree by any rank that has a lower bound on boxes, such as a distance or a time, least child first.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::bvh::Bvh;
use super::leaf::Leaf;
use super::leaf::TriangleRef;
use super::node::{Child, MAX_DEPTH, Node};

/// The key of a lane that has been visited.
const DONE: u32 = u32::MAX;

/// Lower bounds on the ranks of eight boxes or triangles. One that is over `limit` need only be over it.
pub(super) trait Ranking {
    /// A node's unused lanes must be over any limit.
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> f32x8<S>;

    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, limit: f32) -> f32x8<S>;

    /// The highest rank of a triangle that matters after a visit's reach. It is finite, and not negative.
    fn limit(&self, reach: f64) -> f32;

    /// The same limit for boxes, where they are ranked on another scale.
    #[inline(always)]
    fn box_limit(limit: f32) -> f32 {
        limit
    }
}

/// Floats that are not negative order as their bits do. The lowest three make way for the lane's number, so
/// that one minimum finds both. Negative ranks become zero.
#[inline(always)]
fn keys<S: Simd>(ranks: f32x8<S>) -> u32x8<S> {
    (ranks.max(0.0).to_bits() & 0x7fff_fff8) | u32x8::load_array(ranks.simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// The highest key of any rank up to `limit`.
#[inline(always)]
fn last_key(limit: f32) -> u32 {
    limit.abs().to_bits() | 7
}

#[inline(always)]
fn without<S: Simd>(keys: u32x8<S>, key: u32) -> u32x8<S> {
    keys.simd_eq(key).select(u32x8::splat(keys.simd, DONE), keys)
}

/// Gives `visit` the triangles that may matter after `reach`, and after each of its own, until one of those
/// is minus infinity.
#[inline(always)]
pub(super) fn walk<S: Simd, R: Ranking>(
    simd: S,
    bvh: &Bvh,
    ranking: &R,
    reach: f64,
    visit: &mut dyn FnMut(TriangleRef) -> f64,
) {
    let mut limit = ranking.limit(reach);
    let mut last_box = last_key(R::box_limit(limit));
    // The nodes above that have children left, with their keys. Clearing it would cost a tenth of a query.
    let mut path = [MaybeUninit::<([u32; 8], &Node)>::uninit(); MAX_DEPTH];
    let (mut depth, mut node) = (0, bvh.node(Child::ROOT));
    let mut pending = keys(ranking.of_boxes(simd, node, limit));
    loop {
        let key = pending.reduce_min();
        if key > last_box {
            if depth == 0 {
                return;
            }
            depth -= 1;
            // SAFETY: every place below the old `depth` was written on the way down.
            let (left, above) = unsafe { path[depth].assume_init() };
            (pending, node) = (u32x8::load_array(simd, left), above);
            continue;
        }
        pending = without(pending, key);
        let child = Child(node.children[key as usize % 8]);
        if child.is_node() {
            path[depth].write((pending.to_array(), node));
            depth += usize::from(pending.simd_le(last_box).any_true());
            node = bvh.node(child);
            pending = keys(ranking.of_boxes(simd, node, limit));
            continue;
        }
        let is_used = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(child.count() as u32);
        let ranks = ranking.of_triangles(simd, bvh.leaf(child), limit);
        let mut triangles = is_used.select(keys(ranks), u32x8::splat(simd, DONE));
        while triangles.simd_le(last_key(limit)).any_true() {
            let key = triangles.reduce_min();
            triangles = without(triangles, key);
            let reach = visit(TriangleRef { leaf: child, lane: key % 8 });
            if reach == f64::NEG_INFINITY {
                return;
            }
            limit = ranking.limit(reach);
            last_box = last_key(R::box_limit(limit));
        }
    }
}
