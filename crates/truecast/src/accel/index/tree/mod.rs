//! The default index: an eight-wide tree whose lanes hold entries or nodes.
//!
//! An entry that outgrows its node is taken out, which tightens the boxes above it, and inserted again where it
//! costs least below the first node with room. So the tree follows motion and teleports alike.
//!
//! Greedy insertion slowly spoils it, so each node
//! counts the insertions that pass through, and is rebuilt when they outnumber its entries a few times over. A
//! rebuild regroups a bounded number of subtrees, so no change to a large scene takes long.

mod build;
mod split;
#[cfg(test)]
mod tests;

use super::entry::{Entry, girth, held, holds};
use super::node::{Child, MAX_HEIGHT, Node, Nodes, ROOT, Slot, WIDTH, lanes};
use super::walk::Hierarchy;
use super::{Structure, bytes, grown};
use crate::math::{Bounds, greater, lesser};
use build::Item;

/// An entry that would make a child more than this many times as costly becomes its sibling instead.
const MOST_ENLARGEMENT: f64 = 3.0;
/// The share of a child's cost that an entry adds by going further down it.
const DESCENT_COST: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    nodes: Nodes<Subtree>,
    /// Where each held entry is, by key.
    homes: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Subtree {
    entries: u32,
    /// The insertions left before a rebuild.
    allowance: u32,
    /// At least the number of nodes on the longest path down from here.
    height: u8,
}

/// How likely a query is to meet a box. Unlike the surface area, it does not vanish for points in a row.
#[inline]
fn cost(bounds: Bounds) -> f64 {
    girth(bounds) * girth(bounds)
}

impl Tree {
    pub(super) fn memory_bytes(&self) -> usize {
        self.nodes.memory_bytes(|_| 0) + bytes(&self.homes)
    }

    fn attach(&mut self, slot: Slot, Item { child, bounds }: Item) {
        self.nodes[slot.node()].fill(slot.lane(), child, bounds);
        match child {
            Child::Node(node) => self.nodes[node].parent = slot,
            Child::Entry(key) => *grown(&mut self.homes, key, slot) = slot,
        }
    }

    fn item(&self, slot: Slot) -> Item {
        let node = &self.nodes[slot.node()];
        Item { child: node.child(slot.lane()), bounds: node.boxes.get(slot.lane()) }
    }

    /// Whether a node's box holds `bounds`. The root's is endless.
    fn has_room(&self, number: u32, bounds: Bounds) -> bool {
        let above = self.nodes[number].parent;
        number == ROOT || holds(self.nodes[above.node()].boxes.get(above.lane()), bounds)
    }

    /// Adds an entry below a node that has room for it. The nodes above count it already.
    fn insert_below(&mut self, number: u32, key: u32, entries: &[Entry]) {
        if let Some(worn) =
            self.descend(number, Item { child: Child::Entry(key), bounds: entries[key as usize].loose })
        {
            self.rebuild(worn);
        }
        if usize::from(self.nodes[ROOT].data.height) > MAX_HEIGHT {
            self.build(entries);
        }
    }

    /// Takes an entry out of the nodes above it, tightening their boxes, up to the first that `is_top`.
    fn take_out(&mut self, key: u32, is_top: impl Fn(&Self, u32) -> bool) -> u32 {
        let home = self.homes[key as usize];
        let mut number = home.node();
        self.nodes[number].clear(home.lane());
        loop {
            let node = &mut self.nodes[number];
            let above = node.parent;
            node.data.entries -= 1;
            if number == ROOT {
                return ROOT;
            }
            if node.used.is_power_of_two() {
                let only_child = Slot::new(number, node.used.trailing_zeros() as usize);
                self.attach(above, self.item(only_child));
                self.nodes.release(number);
            } else {
                let bounds = node.boxes.union();
                self.nodes[above.node()].boxes.set(above.lane(), bounds);
                if is_top(self, number) {
                    return number;
                }
            }
            number = above.node();
        }
    }

    /// Puts the entry in the first free lane on its cheapest way down, or pairs it with a child. Returns the highest
    /// node on the way that has used up its allowance.
    fn descend(&mut self, mut number: u32, entry: Item) -> Option<u32> {
        let mut worn = None;
        loop {
            let node = &mut self.nodes[number];
            node.data.entries += 1;
            node.data.allowance = node.data.allowance.saturating_sub(1);
            if node.data.allowance == 0 {
                worn.get_or_insert(number);
            }
            if let Some(lane) = lanes(!node.used).next() {
                self.attach(Slot::new(number, lane), entry);
                return worn;
            }
            let lane = cheapest_lane(node, entry.bounds);
            let (old, joined) = (node.boxes.get(lane), node.boxes.get(lane).union(entry.bounds));
            match node.child(lane) {
                Child::Node(child) if cost(joined) <= MOST_ENLARGEMENT * cost(old) => {
                    node.boxes.set(lane, joined);
                    number = child;
                }
                _ => {
                    let slot = Slot::new(number, lane);
                    let pair = self.new_subtree(&mut [self.item(slot), entry], 1);
                    self.attach(slot, pair);
                    self.raise(slot);
                    return worn;
                }
            }
        }
    }

    /// Updates the heights above a child that may have become taller.
    fn raise(&mut self, mut slot: Slot) {
        loop {
            let height = self.summary(self.nodes[slot.node()].child(slot.lane())).height + 1;
            let node = &mut self.nodes[slot.node()];
            let rises = node.data.height < height;
            node.data.height = node.data.height.max(height);
            if !rises || slot.node() == ROOT {
                return;
            }
            slot = node.parent;
        }
    }

    fn summary(&self, child: Child) -> Subtree {
        match child {
            Child::Node(node) => self.nodes[node].data,
            Child::Entry(_) => Subtree { entries: 1, ..Subtree::default() },
        }
    }
}

#[inline]
fn cheapest_lane(node: &Node<Subtree>, bounds: Bounds) -> usize {
    let (mut old, mut joined) = ([0.0; WIDTH], [0.0; WIDTH]);
    for axis in 0..3 {
        for lane in 0..WIDTH {
            let (min, max) = (node.boxes.min[axis][lane], node.boxes.max[axis][lane]);
            old[lane] += max - min;
            joined[lane] += greater(max, bounds.max[axis]) - lesser(min, bounds.min[axis]);
        }
    }
    let mut best = (f64::INFINITY, 0);
    for lane in 0..WIDTH {
        // Joining an entry makes a new node, whose whole cost is extra.
        let paid = [1.0 - DESCENT_COST, 0.0][usize::from(matches!(node.child(lane), Child::Entry(_)))];
        let extra = joined[lane] * joined[lane] - paid * old[lane] * old[lane];
        best = std::hint::select_unpredictable(extra < best.0, (extra, lane), best);
    }
    best.1
}

impl Structure for Tree {
    fn build(&mut self, entries: &[Entry]) {
        let mut items: Vec<_> =
            held(entries).map(|(key, bounds)| Item { child: Child::Entry(key), bounds }).collect();
        self.nodes = Nodes::default();
        self.nodes.add(Slot::default(), Subtree::default());
        self.grow(ROOT, &mut items);
    }

    fn insert(&mut self, key: u32, entries: &[Entry]) {
        if self.nodes.is_empty() {
            return self.build(entries);
        }
        self.insert_below(ROOT, key, entries);
    }

    fn remove(&mut self, key: u32, _: Bounds, _: &[Entry]) {
        self.take_out(key, |_, _| false);
    }

    fn relocate(&mut self, key: u32, _: Bounds, entries: &[Entry]) {
        let (home, new) = (self.homes[key as usize], entries[key as usize].loose);
        if home.node() != ROOT && self.has_room(home.node(), new) {
            return self.nodes[home.node()].boxes.set(home.lane(), new);
        }
        let top = self.take_out(key, |tree, number| tree.has_room(number, new));
        self.insert_below(top, key, entries);
    }
}

impl Hierarchy for Tree {
    type Data = Subtree;

    #[inline]
    fn nodes(&self) -> &Nodes<Subtree> {
        &self.nodes
    }

    #[inline]
    fn residents(_: &Subtree) -> &[u32] {
        &[]
    }
}
