//! Walks a tree outward from a point, nearest child first.

#![allow(unsafe_code)]

mod gaps;

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};

use super::leaf::Slot;
use super::node::{Child, MAX_DEPTH, Node};
use super::simd::level;
use super::tree::Tree;
use crate::math::{Transform, Vec3};
use gaps::{Gaps, Plain, Stretched};

/// The key of a lane that has been visited.
const DONE: u32 = u32::MAX;

impl Tree {
    /// Finds the triangles that may lie within `limit` of `point`, roughly nearest first.
    ///
    /// `point` is in the tree's space, and lengths are measured after the linear part of `stretch`. `judge`
    /// decides a triangle and returns the new limit. Limits may be short by a few roundings of `f64`.
    pub(crate) fn near_point(
        &self,
        point: Vec3,
        stretch: Option<&Transform>,
        limit: f64,
        judge: &mut dyn FnMut(Slot) -> f64,
    ) {
        if let Some(stretch) = stretch {
            let gaps = Stretched::new(&self.frame, point, stretch);
            dispatch!(level(), simd => walk(simd, self, &gaps, limit, judge));
        } else {
            let gaps = Plain::new(&self.frame, point);
            dispatch!(level(), simd => walk(simd, self, &gaps, limit, judge));
        }
    }
}

/// Floats that are not negative order as their bits do. The lowest three make way for the lane's number, so
/// that one minimum finds both. Negative gaps become zero.
#[inline(always)]
fn keys<S: Simd>(gaps: f32x8<S>) -> u32x8<S> {
    (gaps.max(0.0).to_bits() & 0x7fff_fff8) | u32x8::load_array(gaps.simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// The highest key of any gap up to `limit`.
#[inline(always)]
fn last_key(limit: f32) -> u32 {
    limit.to_bits() | 7
}

#[inline(always)]
fn without<S: Simd>(keys: u32x8<S>, key: u32) -> u32x8<S> {
    keys.simd_eq(key).select(u32x8::splat(keys.simd, DONE), keys)
}

#[inline(always)]
fn walk<S: Simd>(simd: S, tree: &Tree, gaps: &impl Gaps, limit: f64, judge: &mut dyn FnMut(Slot) -> f64) {
    let mut limit = gaps.ruler().limit(limit);
    let mut last_box = last_key(limit * limit);
    // The nodes above that have children left, with their keys. Clearing it would cost a tenth of a query.
    let mut path = [MaybeUninit::<([u32; 8], &Node)>::uninit(); MAX_DEPTH];
    let (mut depth, mut node) = (0, tree.node(Child::ROOT));
    let mut pending = keys(gaps.squared_to_boxes(simd, node));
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
            node = tree.node(child);
            pending = keys(gaps.squared_to_boxes(simd, node));
            continue;
        }
        let leaf = tree.leaf(child);
        let is_used = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(child.count() as u32);
        let mut triangles = is_used.select(keys(gaps.to_triangles(simd, leaf)), u32x8::splat(simd, DONE));
        while triangles.simd_le(last_key(limit)).any_true() {
            let key = triangles.reduce_min();
            triangles = without(triangles, key);
            limit = gaps.ruler().limit(judge(Slot { leaf: child, lane: key % 8 }));
            last_box = last_key(limit * limit);
        }
    }
}
