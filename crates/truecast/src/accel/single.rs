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
use crate::math::greater;

impl Tree {
    /// Finds the triangles that `beam` may hit, roughly front to back.
    ///
    /// `judge` decides a triangle, and returns the parameter beyond which nothing matters any more, or minus
    /// infinity to stop. The result is a sure hit within range that was not judged, or [`Slot::NONE`].
    #[inline]
    pub(crate) fn trace(&self, beam: &Beam, goal: Goal, judge: &mut dyn FnMut(Slot) -> f64) -> Slot {
        dispatch!(level(), simd => self.trace_on(simd, beam, goal, |slot| (*beam, judge(slot))))
    }

    /// [`trace`](Self::trace), inlined into code that has chosen its instruction set already.
    ///
    /// `judge` also gives the beam back, so that the beam need not be kept for it.
    #[inline(always)]
    pub(crate) fn trace_on<S: Simd>(
        &self,
        simd: S,
        beam: &Beam,
        goal: Goal,
        judge: impl FnMut(Slot) -> (Beam, f64),
    ) -> Slot {
        walk(simd, self, beam, goal, judge, || {})
    }

    /// How many nodes and leaves a search for the first hit visits.
    pub(crate) fn cost(&self, beam: &Beam) -> u32 {
        let mut steps = 0;
        dispatch!(Level::baseline(), simd => walk(simd, self, beam, Goal::First, |_| (*beam, f64::INFINITY), || steps += 1));
        steps
    }
}

#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    tree: &Tree,
    beam: &Beam,
    goal: Goal,
    mut judge: impl FnMut(Slot) -> (Beam, f64),
    mut count_step: impl FnMut(),
) -> Slot {
    // A branch for each longest axis: when it is predicted, nothing waits for the comparison.
    let size = beam.direction.abs();
    let (boxes, mut sieve) = if size.z > greater(size.x, size.y) {
        prepare(simd, tree, beam, goal, [0, 1, 2])
    } else if size.y > size.x {
        prepare(simd, tree, beam, goal, [2, 0, 1])
    } else {
        prepare(simd, tree, beam, goal, [1, 2, 0])
    };
    let is_large = tree.outgrows_cache();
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
                if is_large {
                    tree.prefetch_children(node, hits);
                }
                let others = hits & (hits - 1);
                if others & (others - 1) == 0 {
                    // Two children are ordered sooner by comparing them than by the node's table.
                    let entries = entry.to_array();
                    let at = |lanes: u32| {
                        let lane = lanes.trailing_zeros() as usize % 8;
                        (Child(node.children[lane]), entries[lane])
                    };
                    let (first, second) = (at(hits), at(others));
                    if first.1 <= second.1 {
                        stack.push(second.0, second.1);
                        first.0
                    } else {
                        stack.push(first.0, first.1);
                        second.0
                    }
                } else {
                    stack.descend(node, boxes.octant, entry, exit)
                }
            };
        }
        if child == Child::END {
            return sieve.held;
        }
        count_step();
        let cover = sieve.cover(simd, tree.leaf(child));
        if cover.lanes != 0 {
            sieve.sift_in_turn(&cover, child, goal, |slot| {
                let (beam, verdict) = judge(slot);
                Rebased::verdict(&tree.frame, &beam, axes_of(beam.direction), verdict)
            });
            if sieve.limit == f32::NEG_INFINITY {
                return sieve.held;
            }
        }
        child = stack.pop_within(sieve.limit);
    }
}

#[inline(always)]
fn prepare<S: Simd>(simd: S, tree: &Tree, beam: &Beam, goal: Goal, axes: [usize; 3]) -> (BoxTest, Sieve) {
    let ray = Rebased::of(&tree.frame, beam, axes);
    (BoxTest::new(simd, &ray, beam, axes), Sieve::new(simd, &ray, beam, axes, goal))
}
