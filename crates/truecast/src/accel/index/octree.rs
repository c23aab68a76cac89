//! A loose octree (Ulrich 2000): an entry lives in one cell, chosen by its centre and its size.
//!
//! Cells only sort entries. Walks test the boxes around what each cell holds, so rounding in a cell's position can
//! lose nothing, and an entry outside the root's cube is merely slower to find until the next rebuild.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::entry::{Entry, held};
use super::node::{Link, MAX_HEIGHT, Nodes, ROOT, Target, lanes};
use super::walk::{Hierarchy, NodeView, fetch};
use super::{Structure, bytes, grown};
use crate::math::{Bounds, Vec3};

/// A cell is split when it has this many entries.
const CROWD: usize = 16;
/// A cell whose entries' centres span under this share of it shrinks around them, in place of a chain of cells.
const SPARSE: f64 = 1.0 / 16.0;
/// Boxes are not tightened through a cell with more residents than this, as each would have to be read.
const MOST_REFITTED: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Octree {
    nodes: Nodes<Cell>,
    /// Each held entry's node and place among its residents, by key.
    homes: Vec<(u32, u32)>,
    /// How many more entries may land outside their cells, or be removed for good, before a rebuild.
    allowance: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    center: Vec3,
    half: f64,
    /// All its entries until it is split, and then those too large for its children.
    residents: Vec<u32>,
    is_split: bool,
}

impl Cell {
    fn covers(&self, point: Vec3) -> bool {
        (point - self.center).max_abs() <= self.half
    }

    /// The child that an entry belongs in, if any.
    fn octant(&self, bounds: Bounds) -> Option<usize> {
        let side = |axis: usize| usize::from(bounds.center()[axis] > self.center[axis]) << axis;
        (self.is_split && bounds.size().max_abs() <= self.half).then(|| side(0) | side(1) | side(2))
    }
}

impl Octree {
    pub(super) fn memory_bytes(&self) -> usize {
        self.nodes.memory_bytes(|cell| bytes(&cell.residents)) + bytes(&self.homes)
    }

    fn settle(&mut self, key: u32, number: u32) {
        let residents = &mut self.nodes[number].data.residents;
        *grown(&mut self.homes, key, (0, 0)) = (number, residents.len() as u32);
        residents.push(key);
    }

    /// A node's child in an octant, made if need be, with its box grown to hold `bounds`.
    fn enter(&mut self, number: u32, octant: usize, bounds: Bounds) -> u32 {
        let node = &mut self.nodes[number];
        if let (true, Target::Node(child)) = (node.used >> octant & 1 == 1, node.child(octant)) {
            node.boxes.set(octant, node.boxes.get(octant).union(bounds));
            return child;
        }
        let half = node.data.half / 2.0;
        let offset = [0, 1, 2].map(|axis| if octant >> axis & 1 == 1 { half } else { -half });
        let cell = Cell { center: node.data.center + Vec3::from(offset), half, ..Cell::default() };
        let child = self.nodes.add(Link::new(number, octant), cell);
        self.nodes[number].fill(octant, Target::Node(child), bounds);
        child
    }

    /// Hands a crowded cell's entries down, as far as they fit. The root's `depth` is 1.
    fn split(&mut self, number: u32, depth: usize, entries: &[Entry]) {
        let cell = &mut self.nodes[number].data;
        if cell.residents.len() < CROWD || depth == MAX_HEIGHT {
            return;
        }
        let centers: Bounds =
            cell.residents.iter().map(|&key| entries[key as usize].loose.center()).collect();
        let span = centers.size().max_abs();
        if span == 0.0 {
            return;
        }
        if span < SPARSE * cell.half || !cell.covers(centers.min) || !cell.covers(centers.max) {
            // A little over half the span, for room to move.
            (cell.center, cell.half) = (centers.center(), 0.6 * span);
        }
        cell.is_split = true;
        for key in std::mem::take(&mut cell.residents) {
            let bounds = entries[key as usize].loose;
            let octant = self.nodes[number].data.octant(bounds);
            let home = octant.map_or(number, |octant| self.enter(number, octant, bounds));
            self.settle(key, home);
        }
        for lane in lanes(self.nodes[number].used) {
            if let Target::Node(child) = self.nodes[number].child(lane) {
                self.split(child, depth + 1, entries);
            }
        }
    }

    fn take_out(&mut self, key: u32, entries: &[Entry]) {
        let (mut number, place) = self.homes[key as usize];
        let residents = &mut self.nodes[number].data.residents;
        residents.swap_remove(place as usize);
        if let Some(&moved) = residents.get(place as usize) {
            self.homes[moved as usize].1 = place;
        }
        while number != ROOT && self.nodes[number].data.residents.len() <= MOST_REFITTED {
            let node = &self.nodes[number];
            let residents = node.data.residents.iter().map(|&key| entries[key as usize].loose);
            let (bounds, above) = (residents.fold(node.boxes.union(), Bounds::union), node.parent);
            let parent = &mut self.nodes[above.node()];
            if bounds.is_empty() {
                parent.clear(above.lane());
                self.nodes.release(number);
            } else if parent.boxes.get(above.lane()) == bounds {
                return;
            } else {
                parent.boxes.set(above.lane(), bounds);
            }
            number = above.node();
        }
    }

    fn wear(&mut self, entries: &[Entry]) {
        match self.allowance.checked_sub(1) {
            Some(left) => self.allowance = left,
            None => self.build(entries),
        }
    }
}

impl Structure for Octree {
    fn build(&mut self, entries: &[Entry]) {
        self.nodes = Nodes::default();
        self.nodes.add(Link::default(), Cell::default());
        held(entries).for_each(|(key, _)| self.settle(key, ROOT));
        self.allowance = entries.len() / 2 + CROWD;
        self.split(ROOT, 1, entries);
    }

    fn insert(&mut self, key: u32, entries: &[Entry]) {
        if self.nodes.is_empty() {
            return self.build(entries);
        }
        let bounds = entries[key as usize].loose;
        let (mut number, mut depth) = (ROOT, 1);
        while let Some(octant) = self.nodes[number].data.octant(bounds) {
            (number, depth) = (self.enter(number, octant, bounds), depth + 1);
        }
        self.settle(key, number);
        let cell = &self.nodes[number].data;
        let strayed = !cell.covers(bounds.center());
        // A crowd that cannot be split is tried again only when it has doubled.
        if !cell.is_split && cell.residents.len().is_power_of_two() {
            self.split(number, depth, entries);
        }
        if strayed {
            self.wear(entries);
        }
    }

    fn remove(&mut self, key: u32, _: Bounds, entries: &[Entry]) {
        self.take_out(key, entries);
        self.wear(entries);
    }

    fn relocate(&mut self, key: u32, _: Bounds, entries: &[Entry]) {
        self.take_out(key, entries);
        self.insert(key, entries);
    }
}

impl Hierarchy for Octree {
    #[inline(always)]
    fn view<S: Simd>(&self, simd: S, number: u32, _: Option<u32>) -> NodeView<'_, S> {
        let node = &self.nodes[number];
        let [mut min, mut max] = [[f64x8::splat(simd, 0.0); 3]; 2];
        for axis in 0..3 {
            min[axis] = f64x8::load_array_ref(simd, &node.boxes.min[axis]);
            max[axis] = f64x8::load_array_ref(simd, &node.boxes.max[axis]);
        }
        let boxes = [min, max];
        NodeView { boxes, children: &node.children, lanes: node.used, residents: &node.data.residents }
    }

    #[inline(always)]
    fn prefetch(&self, number: u32) {
        fetch(&self.nodes[number]);
    }
}
