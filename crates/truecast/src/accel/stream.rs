//! Traces incoherent rays, many at a time.
//!
//! One such ray spends most of its time on mispredicted branches and cache misses. Here every ray in flight
//! takes one step in turn, and a step has no branch: it ends by noting the ray's next node or leaf and
//! prefetching it. Rays are then sorted by their kind of step with bit masks, so no step waits for another.

#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::beam::{Goal, Rebased, axes_of};
use super::flights::{Flights, RAYS};
use super::leaf::Slot;
use super::node::{Child, WIDTH};
use super::rows::lanes_where;
use super::sieve::StowedCover;
use super::stack::{CAPACITY, far_to_near};
use super::tile::{Judge, TILE, Tile, lanes};
use super::tree::Tree;

/// One for each bit of a mask.
const IN_FLIGHT: usize = u64::BITS as usize;

/// Node steps to each leaf step: about their ratio along a ray, so that both loops are well filled.
const NODE_STEPS: usize = 3;

/// A power of two, so that masking stands in for bounds checks.
const PLACES: usize = CAPACITY.next_power_of_two();

/// A stack that is wholly initialised, unlike a single ray's, so that it can be thinned in whole vectors.
/// The spare places also start neighbouring stacks in different cache sets.
#[repr(C, align(64))]
struct Pile {
    children: [u32; PLACES + 16],
    entries: [f32; PLACES + 32],
}

#[repr(C, align(64))]
struct State {
    /// For each seat: the next node or leaf, or the end mark if the seat is free.
    next: [u32; IN_FLIGHT],
    ray: [u32; IN_FLIGHT],
    len: [u32; IN_FLIGHT],
    covers: [StowedCover; IN_FLIGHT],
    flights: Flights,
    piles: [Pile; IN_FLIGHT],
}

/// The working memory of [`Tree::trace_stream`].
pub(crate) struct Stream(Box<State>);

impl Stream {
    pub(crate) fn new() -> Self {
        // SAFETY: the state is all plain numbers, for which zero is valid, as it is for a `PlaneRow`.
        Self(unsafe { Box::new_zeroed().assume_init() })
    }

    #[inline(always)]
    pub(super) fn trace<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        tiles: &mut [Tile],
        goal: Goal,
        judge: Judge<'_>,
    ) {
        let state = &mut *self.0;
        for (number, tile) in tiles.iter().enumerate() {
            state.flights.board(simd, &tree.frame, tile, number * TILE, goal);
        }
        state.next = [Child::END.0; IN_FLIGHT];
        let mut doubtful = [0; IN_FLIGHT];
        let prefetch = tree.outgrows_cache();
        let mut waiting = 0..tiles.len() * TILE;
        loop {
            let free = lanes_where(
                simd,
                &state.next,
                #[inline(always)]
                |next| next.simd_eq(Child::END.0),
            );
            if free == u64::MAX && waiting.is_empty() {
                break;
            }
            for (seat, ray) in lanes(free).zip(&mut waiting) {
                state.ray[seat] = ray as u32;
                (state.piles[seat].children[0], state.piles[seat].entries[0]) =
                    (Child::END.0, f32::NEG_INFINITY);
                state.len[seat] = 1;
                state.next[seat] = Child::ROOT.0;
            }
            for _ in 0..NODE_STEPS {
                let at_nodes = lanes_where(
                    simd,
                    &state.next,
                    #[inline(always)]
                    |next| next.simd_lt(1 << 31),
                );
                for seat in lanes(at_nodes) {
                    state.visit_node(simd, tree, seat);
                }
                // In a loop of its own, the pop finds its push stored already.
                for seat in lanes(at_nodes) {
                    state.pop(tree, seat, prefetch);
                }
            }

            let at_leaves = lanes_where(
                simd,
                &state.next,
                #[inline(always)]
                |next| (next + 1).simd_gt(1 << 31),
            );
            let (mut covered, mut shortened) = (0, 0);
            for seat in lanes(at_leaves) {
                let cover =
                    state.flights.sieve(state.ray(seat)).cover(simd, tree.leaf(Child(state.next[seat])));
                covered |= u64::from(cover.lanes != 0) << seat;
                state.covers[seat] = cover.stow();
            }
            for seat in lanes(covered) {
                let ray = state.ray(seat);
                let mut sieve = state.flights.sieve(ray);
                let limit = sieve.limit;
                doubtful[seat] = sieve.sift(&state.covers[seat].unstow(simd), Child(state.next[seat]), goal);
                shortened |= u64::from(sieve.limit < limit) << seat;
                state.flights.keep(ray, &sieve);
            }
            for seat in lanes(
                covered
                    & lanes_where(
                        simd,
                        &doubtful,
                        #[inline(always)]
                        |lanes| lanes.simd_ne(0),
                    ),
            ) {
                state.consult(tree, tiles, seat, doubtful[seat], judge);
                shortened |= 1 << seat;
            }
            for seat in lanes(shortened) {
                state.drop_beyond_limit(simd, seat);
            }
            for seat in lanes(at_leaves) {
                state.pop(tree, seat, prefetch);
            }
        }
        for (number, tile) in tiles.iter_mut().enumerate() {
            state.flights.land(tile, number * TILE);
        }
    }
}

impl State {
    #[inline(always)]
    fn ray(&self, seat: usize) -> usize {
        self.ray[seat] as usize % RAYS
    }

    #[inline(always)]
    fn visit_node<S: Simd>(&mut self, simd: S, tree: &Tree, seat: usize) {
        let (ray, flights, node) = (self.ray(seat), &self.flights, tree.node(Child(self.next[seat])));
        let (entry, exit) = flights.box_test(ray).spans(simd, node, flights.near[ray], flights.limit[ray]);
        let (children, entry, keep) = far_to_near(node, flights.shift[ray], entry, exit);
        self.len[seat] = self.piles[seat].push(self.len[seat] as usize, children, entry, keep) as u32;
    }

    /// Has the judge decide the `doubtful` lanes of a seat's leaf.
    #[inline(never)]
    fn consult(&mut self, tree: &Tree, tiles: &[Tile], seat: usize, doubtful: u32, judge: Judge<'_>) {
        let (ray, leaf) = (self.ray(seat), Child(self.next[seat]));
        let beam = tiles[ray / TILE].beam(ray % TILE);
        for lane in lanes(doubtful.into()) {
            let verdict = judge(ray, Slot { leaf, lane: lane as u32 });
            let limit = &mut self.flights.limit[ray];
            *limit = limit.min(Rebased::verdict(&tree.frame, &beam, axes_of(beam.direction), verdict));
        }
    }

    #[inline(always)]
    fn pop(&mut self, tree: &Tree, seat: usize, prefetch: bool) {
        self.len[seat] -= 1;
        self.next[seat] = self.piles[seat].children[self.len[seat] as usize % PLACES];
        if prefetch {
            tree.prefetch(Child(self.next[seat]));
        }
    }

    /// Thins a pile to what the ray can still reach, so that popping needs no test. The end mark always stays.
    #[inline(always)]
    fn drop_beyond_limit<S: Simd>(&mut self, simd: S, seat: usize) {
        let (limit, end) = (self.flights.limit[self.ray(seat)], self.len[seat]);
        let (pile, mut len, mut start) = (&mut self.piles[seat], 0, 0);
        let places = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        // Two vectors at a time nearly always cover the pile, so the loop is predictable.
        while start < end {
            let (first, second) = (pile.read(simd, start), pile.read(simd, start + 8));
            len = pile.push(len, first.0, first.1, first.1.simd_le(limit) & (places + start).simd_lt(end));
            len = pile.push(
                len,
                second.0,
                second.1,
                second.1.simd_le(limit) & (places + (start + 8)).simd_lt(end),
            );
            start += 16;
        }
        self.len[seat] = len as u32;
    }
}

impl Pile {
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, start: u32) -> (u32x8<S>, f32x8<S>) {
        let places = start as usize % PLACES..start as usize % PLACES + WIDTH;
        (
            u32x8::from_slice(simd, &self.children[places.clone()]),
            f32x8::from_slice(simd, &self.entries[places]),
        )
    }

    /// Puts the kept lanes on a pile of `len`, and returns the new length.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        len: usize,
        children: u32x8<S>,
        entries: f32x8<S>,
        keep: mask32x8<S>,
    ) -> usize {
        children.compress(keep).store_slice(&mut self.children[len % PLACES..][..WIDTH]);
        entries.compress(keep).store_slice(&mut self.entries[len % PLACES..][..WIDTH]);
        len + keep.to_bitmask().count_ones() as usize
    }
}
