//! Traces one ray.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::beam::{Beam, BoxTest, Goal, Rebased, axes_of};
use super::leaf::Slot;
use super::node::Child;
use super::sieve::Sieve;
use super::simd::level;
use super::stack::{Stack, StackSpace};
use super::tree::Tree;

impl Tree {
    /// Finds the triangles that `beam` may hit, roughly front to back.
    ///
    /// `judge` decides a triangle, and returns the parameter beyond which nothing matters any more, or minus
    /// infinity to stop. The result is a sure hit within range that was not judged, or [`Slot::NONE`].
    #[inline]
    pub(crate) fn trace(&self, beam: &Beam, goal: Goal, judge: &mut dyn FnMut(Slot) -> f64) -> Slot {
        dispatch!(level(), simd => walk(simd, self, beam, goal, judge, || {}))
    }

    /// How many nodes and leaves a search for the first hit visits.
    pub(crate) fn cost(&self, beam: &Beam) -> u32 {
        let mut steps = 0;
        dispatch!(Level::baseline(), simd => walk(simd, self, beam, Goal::First, &mut |_| f64::INFINITY, || steps += 1));
        steps
    }
}

#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    tree: &Tree,
    beam: &Beam,
    goal: Goal,
    judge: &mut dyn FnMut(Slot) -> f64,
    mut count_step: impl FnMut(),
) -> Slot {
    let axes = axes_of(beam.direction);
    let ray = Rebased::of(&tree.frame, beam, axes);
    let (boxes, mut sieve) = (BoxTest::new(simd, &ray, axes), Sieve::new(&ray, beam, axes, goal));
    let mut space = StackSpace::new();
    let mut stack = Stack::new(&mut space);
    let mut child = Child::ROOT;
    loop {
        while child.is_node() {
            count_step();
            let node = tree.node(child);
            let (entry, exit) = boxes.spans(simd, node, sieve.near, sieve.limit);
            let hits = entry.simd_le(exit).to_bitmask() as u32;
            child = if hits == 0 {
                stack.pop_within(sieve.limit)
            } else if hits & (hits - 1) == 0 {
                Child(node.children[hits.trailing_zeros() as usize % 8])
            } else {
                stack.push_ordered(node, boxes.octant, entry, exit);
                stack.pop().0
            };
        }
        if child == Child::END {
            return sieve.held;
        }
        count_step();
        let cover = sieve.cover(simd, tree.leaf(child));
        if cover.lanes != 0 {
            sieve.sift(&cover, child, goal, |slot| Rebased::verdict(&tree.frame, beam, axes, judge(slot)));
            if sieve.limit == f32::NEG_INFINITY {
                return sieve.held;
            }
        }
        child = stack.pop_within(sieve.limit);
    }
}
