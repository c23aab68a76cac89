//! Traces incoherent rays, many at a time.
//!
//! One such ray spends most of its time on mispredicted branches and cache misses. Here every ray in flight
//! takes one step in turn, and a step has no branch: it ends by filing the ray in the queue for its next
//! kind of step and prefetching what that will read. The CPU overlaps the steps of different rays.

use fearless_simd::prelude::*;

use super::beam::{BoxTest, Goal};
use super::leaf::Slot;
use super::node::Child;
use super::sieve::Sieve;
use super::stack::{Stack, StackSpace};
use super::tile::{Judge, TILE, Tile};
use super::tree::Tree;

const IN_FLIGHT: usize = 32;

struct Flight<'a> {
    boxes: BoxTest,
    sieve: Sieve,
    stack: Stack<'a>,
    next: Child,
    beam: u32,
}

/// Flights that wait for the same kind of step. A flight is in one queue at a time.
struct Queue {
    flights: [u8; 2 * IN_FLIGHT],
}

impl Queue {
    const NEW: Self = Self { flights: [0; 2 * IN_FLIGHT] };

    /// Always writes, and counts the entry only if `wanted`.
    #[inline(always)]
    fn file(&mut self, len: &mut usize, flight: usize, wanted: bool) {
        self.flights[*len % (2 * IN_FLIGHT)] = flight as u8;
        *len += usize::from(wanted);
    }

    #[inline(always)]
    fn at(&self, place: usize) -> usize {
        usize::from(self.flights[place % (2 * IN_FLIGHT)]) % IN_FLIGHT
    }
}

#[inline(always)]
pub(super) fn trace<S: Simd>(simd: S, tree: &Tree, tiles: &mut [Tile], goal: Goal, judge: Judge<'_>) {
    let mut spaces = [const { StackSpace::new() }; IN_FLIGHT];
    let mut flights = spaces.each_mut().map(|space| Flight {
        boxes: BoxTest::default(),
        sieve: Sieve::IDLE,
        stack: Stack::new(space),
        next: Child::END,
        beam: 0,
    });
    let (mut nodes, mut leaves, mut covered, mut idle) = (Queue::NEW, Queue::NEW, Queue::NEW, Queue::NEW);
    let (mut node_count, mut leaf_count, mut idle_count) = (0, 0, 0);
    for flight in 0..IN_FLIGHT {
        idle.file(&mut idle_count, flight, true);
    }
    let mut waiting = 0..tiles.len() * TILE;
    loop {
        while idle_count > 0
            && let Some(number) = waiting.next()
        {
            let (tile, lane) = (&mut tiles[number / TILE], number % TILE);
            tile.held[lane] = Slot::NONE;
            if tile.far[lane] == f64::NEG_INFINITY {
                continue;
            }
            idle_count -= 1;
            let index = idle.at(idle_count);
            let flight = &mut flights[index];
            (flight.boxes, flight.sieve) = Sieve::prepare(tree, &tile.beam(lane), goal);
            flight.stack.clear();
            (flight.next, flight.beam) = (Child::ROOT, number as u32);
            nodes.file(&mut node_count, index, true);
        }
        if idle_count == IN_FLIGHT {
            return;
        }
        let still_idle = idle_count;

        macro_rules! advance {
            ($index:expr, $flight:expr) => {
                let next = $flight.stack.pop().0;
                $flight.next = next;
                tree.prefetch(next);
                nodes.file(&mut node_count, $index, next.is_node());
                leaves.file(&mut leaf_count, $index, !next.is_node() & (next != Child::END));
                idle.file(&mut idle_count, $index, next == Child::END);
            };
        }

        for _ in 0..2 {
            for place in 0..std::mem::take(&mut node_count) {
                let index = nodes.at(place);
                let flight = &mut flights[index];
                let node = tree.node(flight.next);
                let (entry, exit) = flight.boxes.spans(simd, node, flight.sieve.near, flight.sieve.limit);
                flight.stack.push_ordered(node, flight.boxes.octant, entry, exit);
                advance!(index, flight);
            }
        }

        let (mut covered_count, mut passed_count, mut passed) = (0, 0, Queue::NEW);
        for place in 0..std::mem::take(&mut leaf_count) {
            let index = leaves.at(place);
            let flight = &flights[index];
            let any = flight.sieve.cover(simd, tree.leaf(flight.next)).lanes != 0;
            covered.file(&mut covered_count, index, any);
            passed.file(&mut passed_count, index, !any);
        }
        for place in 0..covered_count {
            let index = covered.at(place);
            let flight = &mut flights[index];
            let cover = flight.sieve.cover(simd, tree.leaf(flight.next));
            let beam = flight.beam as usize;
            flight.sieve.sift(&cover, flight.next, goal, |slot| judge(beam, slot));
            flight.stack.drop_beyond(simd, flight.sieve.limit);
            passed.file(&mut passed_count, index, true);
        }
        for place in 0..passed_count {
            let index = passed.at(place);
            advance!(index, flights[index]);
        }

        for place in still_idle..idle_count {
            let flight = &flights[idle.at(place)];
            tiles[flight.beam as usize / TILE].held[flight.beam as usize % TILE] = flight.sieve.held;
        }
    }
}
