//! Traces one ray.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, f64x4};

use super::beam::{Beam, BoxTest, FARTHEST_BASE, Goal, LEAST_SLOPE, Ruler, Slab, axes_of, narrow};
use super::dispatch;
use super::frame::Frame;
use super::leaf::Slot;
use super::node::Child;
use super::quad::Quad;
use super::shear::coordinate_error;
use super::sieve::Sieve;
use super::simd::level;
use super::stack::{Stack, StackSpace};
use super::trail::Trail;
use super::tree::{PlaneRow, Tree};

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
    let (boxes, mut sieve, mut trail) = prepare(simd, &tree.frame, beam, goal);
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
            child = Child(trail.follow(child.0));
        }
        if child == Child::END {
            return sieve.held;
        }
        count_step();
        let mut cover = sieve.cover(simd, tree.leaf(child));
        cover.lanes = trail.follow(cover.lanes);
        if cover.lanes != 0 {
            sieve.sift_in_turn(tree, &cover, child, goal, |slot| {
                let (beam, verdict) = judge(slot);
                Ruler::verdict(&tree.frame, &beam, beam.direction.longest_axis(), verdict)
            });

            if sieve.limit == f32::NEG_INFINITY {
                return sieve.held;
            }
            child = Child(trail.follow(stack.skip_to_within(simd, sieve.limit).0));
        } else {
            child = stack.pop_within(sieve.limit);
        }
    }
}

/// Re-bases a beam as [`Rebased`](super::beam::Rebased) does, but with its axes in the lanes.
#[inline(always)]
fn prepare<S: Simd>(simd: S, frame: &Frame, beam: &Beam, goal: Goal) -> (BoxTest, Sieve, Trail) {
    let (axes, speed) = (axes_of(beam.direction), beam.direction.max_abs());
    let direction = Quad::of(simd, beam.direction).0;
    let origin = (Quad::of(simd, beam.origin).0 - Quad::of(simd, frame.center).0) * frame.scale;
    let signs = f64x4::splat(simd, 1.0).copysign(direction);
    let origin_depth = (origin * signs).to_array()[axes[2] % 4];
    let ruler = Ruler::new(frame, origin.abs().reduce_max(), origin_depth, speed, beam.blur);

    // Along the ray's own axis the step and its inverse are exactly 1 or -1, and the base is zero.
    let (step, fuzz) = (direction / speed, ruler.fuzz as f32);
    let base =
        narrow(step.mul_add(-origin_depth, origin)).max(-FARTHEST_BASE as f32).min(FARTHEST_BASE as f32);
    let inverse =
        narrow(f64x4::splat(simd, speed) / direction).max(-1.0 / LEAST_SLOPE).min(1.0 / LEAST_SLOPE);
    let [entry, exit] = Slab::with_inverse(base, inverse, f32x4::splat(simd, fuzz)).offsets();
    let octant = signs.simd_lt(0.0).to_bitmask() as u32 & 7;
    let boxes = BoxTest {
        inverse: [inverse[0], inverse[1], inverse[2]],
        entry_offset: [entry[0], entry[1], entry[2]],
        exit_offset: [exit[0], exit[1], exit[2]],
        entry_planes: [0, 1, 2].map(|axis| PlaneRow::new(axis, octant >> axis & 1 == 1)),
        octant,
    };

    let trail = Trail::new(narrow(step) + base);
    let (base, step) = (base.to_array(), narrow(step).to_array());
    let [x, y, sign] = [step[axes[0] % 4], step[axes[1] % 4], step[axes[2] % 4]];
    let [near, sure_near, sure_far, limit] = ruler.brackets(simd, beam).to_array();
    let sieve = Sieve {
        axes,
        base: [base[axes[0] % 4], base[axes[1] % 4]],
        back_slope: [x * -sign, y * -sign],
        sign,
        delta: coordinate_error(1.0, fuzz),
        near,
        limit,
        sure_near,
        sure_far: if goal == Goal::Each { f32::NEG_INFINITY } else { sure_far },
        held: Slot::NONE,
    };
    (boxes, sieve, trail)
}
