//! A stream's steps within a BLAS: nodes, and leaves in several short passes that each have no branch.

use std::hint::select_unpredictable as select;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{LANES, Run};
use crate::accel::intersector::{EdgeTests, lower};
use crate::accel::leaf::TriangleRef;
use crate::accel::node::{Child, WIDTH};
use crate::accel::ray::HitRef;
use crate::accel::rows::lanes;
use crate::accel::stack::far_to_near;
use crate::accel::tile::TILE;
use crate::math::lesser;

/// The triangles of a leaf that a lane's ray may hit, kept from one pass to the next.
#[derive(Clone, Default)]
#[repr(C, align(32))]
pub(super) struct LeafHits {
    /// The vectors of its `EdgeTests`, and later the low and high depths in the first two.
    rows: [[f32; WIDTH]; 8],
    /// A bit for each triangle that is still to be dealt with, and for each that is certainly hit.
    triangles: u32,
    certain: u32,
    lane: u32,
}

impl<S: Simd> Run<'_, S> {
    #[inline(always)]
    pub(super) fn visit_blas_nodes(&mut self, at_nodes: u64) {
        for number in lanes(at_nodes) {
            let (lane, node) = (&self.lanes[number], self.bvhs[number].node(Child(self.next[number])));
            let (entry, exit) =
                lane.boxes.spans(self.simd, node, lane.triangles.range.near, lane.triangles.range.limit);
            let children = far_to_near(node, lane.boxes.order_shift, entry, exit);
            self.stack_end[number] = self.stacks.push(self.stack_end[number], children) - 1;
        }
        for number in lanes(at_nodes) {
            self.read_popped(number);
        }
        self.prefetch_next(at_nodes);
    }

    #[inline(always)]
    fn prefetch_next(&self, in_blases: u64) {
        if self.prefetches {
            for number in lanes(in_blases) {
                self.bvhs[number].prefetch(Child(self.next[number]));
            }
        }
    }

    #[inline(always)]
    pub(super) fn visit_leaves(&mut self, at_leaves: u64) {
        if !self.prefetches {
            // A leaf's test is too long for the next leaf's loads to start during it.
            for number in lanes(at_leaves) {
                self.bvhs[number].prefetch_leaf(Child(self.next[number]));
            }
        }
        let count = self.test_edges(at_leaves);
        if self.filtering & at_leaves != 0 {
            self.filter_members(count);
        }
        let (mut shortened, mut unsettled) = (0, 0);
        for place in lanes(self.find_depths(count)) {
            shortened |= self.defer_first(place);
            unsettled |= u64::from(self.leaf_hits[place].triangles != 0) << place;
        }
        for place in lanes(unsettled) {
            shortened |= self.classify_rest(place);
        }
        for number in lanes(shortened) {
            let (lane, end) = (&self.lanes[number], self.stack_end[number]);
            self.stack_end[number] =
                self.stacks.drop_beyond(self.simd, lane.floor, end, lane.triangles.range.limit);
        }
        self.shortened |= shortened;
        self.pop(at_leaves);
        self.prefetch_next(at_leaves);
    }

    /// Lists the leaves that a ray may pass through, and returns how many there are.
    #[inline(always)]
    fn test_edges(&mut self, at_leaves: u64) -> usize {
        let mut count = 0;
        for number in lanes(at_leaves) {
            let leaf = self.bvhs[number].leaf(Child(self.next[number]));
            let EdgeTests { lanes, edges: [a, b, c], z: [first, second, third], inset, error } =
                self.lanes[number].triangles.test_edges(self.simd, leaf);
            let hits = &mut self.leaf_hits[count % LANES];
            hits.rows = [*a, *b, *c, *first, *second, *third, *inset, *error];
            (hits.triangles, hits.lane) = (lanes, number as u32);
            count += usize::from(lanes != 0);
        }
        count
    }

    #[inline(never)]
    fn filter_members(&mut self, count: usize) {
        for hits in self.leaf_hits.iter_mut().take(count) {
            let number = hits.lane as usize % LANES;
            if let Some(filter) =
                self.member_filters[number].as_ref().filter(|_| self.filtering >> number & 1 == 1)
            {
                hits.triangles =
                    filter.admitted(self.bvhs[number].leaf(Child(self.next[number])), hits.triangles);
            }
        }
    }

    /// Thins each listed leaf to the triangles that can still matter, and returns a bit for each that has any.
    #[inline(always)]
    fn find_depths(&mut self, count: usize) -> u64 {
        let (simd, mut with_triangles) = (self.simd, 0);
        for (place, hits) in self.leaf_hits.iter_mut().take(count).enumerate() {
            let row = |row: usize| f32x8::load_array_ref(simd, &hits.rows[row]);
            let (edges, z) = ([row(0), row(1), row(2)], [row(3), row(4), row(5)]);
            let tests = EdgeTests { lanes: hits.triangles, edges, z, inset: row(6), error: row(7) };
            let intersector = &self.lanes[hits.lane as usize % LANES].triangles;
            let (low, high, certain) = intersector.depths(&tests);
            hits.triangles = intersector.contenders(hits.triangles, low, high, certain);
            (hits.rows[0], hits.rows[1], hits.certain) = (*low, *high, certain);
            with_triangles |= u64::from(hits.triangles != 0) << place;
        }
        with_triangles
    }

    /// Defers a listed leaf's first triangle if it can, as it nearly always can. Returns the lane's bit if so.
    #[inline(always)]
    fn defer_first(&mut self, place: usize) -> u64 {
        let LeafHits { rows: [low, high, ..], triangles, certain, lane } = &mut self.leaf_hits[place];
        let (number, first) = (*lane as usize % LANES, triangles.trailing_zeros() % 8);
        let (low, high, intersector) =
            (low[first as usize], high[first as usize], &mut self.lanes[number].triangles);
        let range = &mut intersector.range;
        let is_deferred = (*certain >> first & 1 != 0) & (high < range.defer_before);
        let cap = if self.scene.query.stops_at_any_hit { f32::NEG_INFINITY } else { f32::INFINITY };
        // As integers these become conditional moves, where floats would be branches.
        let choose = |new: f32, old: f32| f32::from_bits(select(is_deferred, new.to_bits(), old.to_bits()));
        range.limit = choose(lower(lower(range.limit, high), cap), range.limit);
        range.defer_before = choose(low, range.defer_before);
        let triangle = TriangleRef { leaf: Child(self.next[number]), lane: first };
        intersector.deferred = select(is_deferred, triangle, intersector.deferred);
        *triangles ^= u32::from(is_deferred) << first;
        u64::from(is_deferred) << number
    }

    /// Goes through the triangles that a listed leaf has left. Returns the lane's bit.
    #[inline(never)]
    fn classify_rest(&mut self, place: usize) -> u64 {
        let LeafHits { rows: [low, high, ..], triangles, certain, lane } = &self.leaf_hits[place];
        let number = *lane as usize % LANES;
        let super::Lane { triangles: intersector, scale, instance, ray, .. } = &mut self.lanes[number];
        let (tile, at) = (&mut self.tiles[*ray as usize / TILE], *ray as usize % TILE);
        let leaf = (self.bvhs[number], Child(self.next[number]), *triangles);
        intersector.classify(leaf, (low, high, *certain), self.scene.query.stops_at_any_hit, |triangle| {
            let far = self.collector.intersect(tile.first + at, HitRef::on_triangle(*instance, triangle));
            tile.far[at] = lesser(far, tile.far[at]);
            scale.limit(far) as f32
        });
        1 << number
    }
}
