//! The moves made by [`Scene::move_to`], and which of them a mover has yet to take part in.
//!
//! The scene has no clock and a step cannot change it, so the scene cannot tell when a move is over. It numbers the
//! moves instead, and each mover's state records the number that its last step saw.

use std::collections::BTreeMap;

use super::ObjectId;
use crate::shape::sweep::Motion;

/// A state's `moves_seen` has 31 bits, which is the room in the C structs. The low bits are one more than the parts
/// that are left of its ground's move, so only a new state has zero. The rest are the number of the last move, which
/// wraps: up to two million moves may be made between two steps.
const PART_BITS: u32 = 10;
const NUMBER_MASK: u64 = (1 << (31 - PART_BITS)) - 1;

/// A move's duration is counted in this many parts, which any number of substeps up to eight divides.
const PARTS: u32 = 840;

#[derive(Clone, Debug, Default)]
pub(crate) struct Moves {
    latest: BTreeMap<ObjectId, Move>,
    count: u64,
    /// Added to the numbers that states hold. It is a hash of the first move, so that a state from before a scene was
    /// saved and loaded does not take the new moves for ones that it has seen.
    offset: u64,
}

#[derive(Clone, Copy, Debug)]
struct Move {
    motion: Motion,
    number: u64,
    /// The object was stated to be still until this move.
    is_first: bool,
}

impl Moves {
    pub(super) fn insert(&mut self, id: ObjectId, motion: Motion) {
        if self.count == 0 {
            let end = motion.end();
            let numbers = end.columns().into_iter().chain([end.translation()]).flat_map(|it| it.to_array());
            // Fibonacci hashing: the high bits of a product with 2^64 over the golden ratio.
            let mix = |hash: u64, it: f64| {
                (hash.rotate_left(29) ^ it.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            self.offset = numbers.fold(0, mix) >> 32;
        }
        self.count += 1;
        let is_first = !self.latest.contains_key(&id);
        self.latest.insert(id, Move { motion, number: self.count, is_first });
    }

    #[inline]
    pub(super) fn remove(&mut self, id: ObjectId) {
        if !self.latest.is_empty() {
            self.latest.remove(&id);
        }
    }

    /// The moves as they are for a mover whose state has this `moves_seen` and this ground.
    pub(crate) fn pending(&self, moves_seen: u32, ground: Option<ObjectId>) -> PendingMoves<'_> {
        let since = (self.count + self.offset).wrapping_sub((moves_seen >> PART_BITS).into()) & NUMBER_MASK;
        let seen = (moves_seen != 0).then(|| self.count.saturating_sub(since));
        let ground_parts = (moves_seen & ((1 << PART_BITS) - 1)).saturating_sub(1);
        PendingMoves { moves: self, seen, ground, ground_parts }
    }
}

/// The moves that take place in one step of one mover.
#[derive(Clone, Copy)]
pub(crate) struct PendingMoves<'a> {
    moves: &'a Moves,
    /// The number of the last move before the mover's last step, if it has made one.
    seen: Option<u64>,
    ground: Option<ObjectId>,
    ground_parts: u32,
}

impl<'a> PendingMoves<'a> {
    pub(crate) fn iter(self) -> impl Iterator<Item = (ObjectId, &'a Motion)> {
        let pending = self.moves.latest.iter().filter(move |&(&id, it)| self.parts_left(id, it) > 0);
        pending.map(|(&id, it)| (id, &it.motion))
    }

    /// The `moves_seen` of the state after a step of `dt` that ends on `ground`.
    pub(crate) fn after(self, dt: f64, ground: Option<ObjectId>) -> u32 {
        let left = ground.and_then(|id| {
            let it = self.moves.latest.get(&id)?;
            // The margin is for a duration and a step that differ only by rounding.
            let used = (f64::from(PARTS) * dt / it.motion.duration() - 0.01).ceil().max(1.0);
            Some(self.parts_left(id, it).saturating_sub(used as u32))
        });
        let number = (self.moves.count + self.moves.offset) & NUMBER_MASK;
        (number as u32) << PART_BITS | (left.unwrap_or(0) + 1)
    }

    fn parts_left(&self, id: ObjectId, it: &Move) -> u32 {
        // A new state cannot tell how old a move is. It is taken to have been placed before an object set off, and
        // after any later move.
        if self.seen.map_or(it.is_first, |seen| it.number > seen) {
            PARTS
        } else if self.ground == Some(id) {
            self.ground_parts
        } else {
            0
        }
    }
}
