//! The TLAS: an eight-wide BVH over instances, with the nodes of a BLAS, that is updated by each change.
//!
//! An entry that outgrows its node is taken out, which tightens the boxes above it, and inserted again where it
//! costs least below the first node with room. So the tree follows motion and teleports alike.
//!
//! Greedy insertion slowly spoils it, so each node counts the insertions that pass through, and is rebuilt when they
//! outnumber its entries a few times over. A rebuild regroups a bounded number of subtrees, so no change to a large
//! scene takes long.

mod build;
mod framing;
mod split;
mod storage;
#[cfg(test)]
mod tests;

use super::Structure;
use super::entry::{Entry, holds, side_sum};
use super::node::{Link, MAX_HEIGHT, ROOT, Target, WIDTH, lanes};
use crate::accel::frame::Frame;
use crate::accel::intersector::lower;
use crate::accel::node::Node;
use crate::math::Bounds;
use build::Item;
use storage::{NodeInfo, Subtree};

/// An entry that would make a child more than this many times as costly becomes its sibling instead.
const MOST_ENLARGEMENT: f64 = 3.0;
/// The share of a child's cost that an entry adds by going further down it.
const DESCENT_COST: f32 = 0.1;

/// Every box lies within the frame's cube.
#[derive(Clone, Debug)]
pub(in crate::accel) struct Tlas {
    pub(in crate::accel) frame: Frame,
    /// Empty, or with the root first. A leaf is an entry's key.
    pub(in crate::accel) nodes: Vec<Node>,
    /// What else is known of each node.
    infos: Vec<NodeInfo>,
    free: Vec<u32>,
    /// Where each held entry is, by key.
    homes: Vec<Link>,
    /// How many boxes that are too small for the frame have been inserted since it was last reviewed.
    imprecise_insertions: u32,
}

impl Default for Tlas {
    fn default() -> Self {
        let (nodes, infos, free, homes) = Default::default();
        Self { frame: Frame::UNIT, nodes, infos, free, homes, imprecise_insertions: 0 }
    }
}

/// How likely a query is to meet a box. Unlike the surface area, it does not vanish for points in a row.
#[inline]
fn cost(bounds: Bounds) -> f64 {
    side_sum(bounds) * side_sum(bounds)
}

impl Tlas {
    /// Appends the key of every entry.
    pub(super) fn list_keys(&self, keys: &mut Vec<u32>) {
        if !self.nodes.is_empty() {
            self.list_keys_below(ROOT, keys);
        }
    }

    fn list_keys_below(&self, number: u32, keys: &mut Vec<u32>) {
        for lane in lanes(self.info(number).used) {
            match self.child(Link::new(number, lane)) {
                Target::Entry(key) => keys.push(key),
                Target::Node(child) => self.list_keys_below(child, keys),
            }
        }
    }

    /// Changes an entry's layers, and the masks above it.
    pub(super) fn set_layers(&mut self, key: u32, mut layers: u32) {
        let mut link = self.homes[key as usize];
        loop {
            let info = self.info_mut(link.node());
            info.layers[link.lane()] = layers;
            if link.node() == ROOT {
                return;
            }
            (link, layers) = (info.parent, info.all_layers());
        }
    }

    /// Whether a node's box holds `bounds`. The root's is endless.
    fn has_room(&self, number: u32, bounds: Bounds) -> bool {
        number == ROOT || holds(self.bounds(self.info(number).parent), bounds)
    }

    /// Adds an entry below a node that has room for it. The nodes above count it already, and have its layers.
    fn insert_below(&mut self, number: u32, entry: Item, entries: &[Entry]) {
        if let Some(worn) = self.descend(number, entry) {
            self.rebuild(worn);
        }
        if usize::from(self.info(ROOT).subtree.height) > MAX_HEIGHT
            || self.needs_another_frame(entry.bounds, entries)
        {
            self.build(entries);
        }
    }

    /// Takes an entry out of the nodes above it, tightening their boxes, up to the first that `is_top`.
    fn take_out(&mut self, key: u32, is_top: impl Fn(&Self, u32) -> bool) -> u32 {
        let home = self.homes[key as usize];
        let mut number = home.node();
        self.clear(home);
        loop {
            let info = self.info_mut(number);
            let (above, used) = (info.parent, info.used);
            info.subtree.entries -= 1;
            if number == ROOT {
                return ROOT;
            }
            if used.is_power_of_two() {
                self.attach(above, self.item(Link::new(number, used.trailing_zeros() as usize)));
                self.release(number);
            } else {
                let whole = self.whole(number);
                self.set_bounds(above, whole.bounds);
                if is_top(self, number) {
                    return number;
                }
                self.info_mut(above.node()).layers[above.lane()] = whole.layers;
            }
            number = above.node();
        }
    }

    /// Puts the entry in the first free lane on its cheapest way down, or pairs it with a child. Returns the highest
    /// node on the way that has used up its allowance.
    fn descend(&mut self, mut number: u32, entry: Item) -> Option<u32> {
        let mut worn = None;
        loop {
            let info = self.info_mut(number);
            info.subtree.entries += 1;
            info.subtree.allowance = info.subtree.allowance.saturating_sub(1);
            if info.subtree.allowance == 0 {
                worn.get_or_insert(number);
            }
            if let Some(lane) = lanes(!info.used).next() {
                self.attach(Link::new(number, lane), entry);
                self.sort_lanes(number);
                return worn;
            }
            let link = Link::new(number, cheapest_lane(&self.nodes[number as usize], entry.bounds));
            let old = self.item(link);
            let joined = old.bounds.union(entry.bounds);
            match old.child {
                Target::Node(child) if cost(joined) <= MOST_ENLARGEMENT * cost(old.bounds) => {
                    self.attach(link, Item { bounds: joined, layers: old.layers | entry.layers, ..old });
                    number = child;
                }
                _ => {
                    let pair = self.new_subtree(&mut [old, entry], 1);
                    self.attach(link, pair);
                    self.raise(link);
                    return worn;
                }
            }
        }
    }

    /// Updates the heights above a child that may have become taller.
    fn raise(&mut self, mut link: Link) {
        loop {
            let height = self.summary(self.child(link)).height + 1;
            let info = self.info_mut(link.node());
            let rises = info.subtree.height < height;
            info.subtree.height = info.subtree.height.max(height);
            if !rises || link.node() == ROOT {
                return;
            }
            link = info.parent;
        }
    }

    fn summary(&self, child: Target) -> Subtree {
        match child {
            Target::Node(node) => self.info(node).subtree,
            Target::Entry(_) => Subtree { entries: 1, ..Subtree::default() },
        }
    }
}

/// All of the node's lanes are in use.
#[inline]
fn cheapest_lane(node: &Node, bounds: Bounds) -> usize {
    let (mut old, mut joined) = ([0.0; WIDTH], [0.0; WIDTH]);
    for axis in 0..3 {
        for lane in 0..WIDTH {
            let (min, max) = (node.planes[2 * axis][lane], node.planes[2 * axis + 1][lane]);
            old[lane] += max - min;
            joined[lane] += -lower(-max, -bounds.max[axis] as f32) - lower(min, bounds.min[axis] as f32);
        }
    }
    let mut best = (f32::INFINITY, 0);
    for lane in 0..WIDTH {
        // Joining an entry makes a new node, whose whole cost is extra.
        let is_entry = matches!(Target::unpack(node.children[lane]), Target::Entry(_));
        let paid = [1.0 - DESCENT_COST, 0.0][usize::from(is_entry)];
        let extra = joined[lane] * joined[lane] - paid * old[lane] * old[lane];
        best = std::hint::select_unpredictable(extra < best.0, (extra, lane), best);
    }
    best.1
}

impl Structure for Tlas {
    fn build(&mut self, entries: &[Entry]) {
        *self = Self {
            frame: framing::best_frame(entries),
            homes: std::mem::take(&mut self.homes),
            ..Self::default()
        };
        let held = (0..).zip(entries).filter(|(_, entry)| entry.is_held());
        let mut items: Vec<_> = held.map(|(key, entry)| self.leaf(key, entry)).collect();
        self.add_node();
        self.grow(ROOT, &mut items);
    }

    fn insert(&mut self, key: u32, entries: &[Entry]) {
        if self.nodes.is_empty() {
            return self.build(entries);
        }
        let entry = &entries[key as usize];
        if !self.frames(entry) {
            self.grow_frame(entry, entries);
        }
        self.insert_below(ROOT, self.leaf(key, entry), entries);
    }

    fn remove(&mut self, key: u32, _: Bounds, _: &[Entry]) {
        self.take_out(key, |_, _| false);
    }

    fn relocate(&mut self, key: u32, old: Bounds, entries: &[Entry]) {
        if !self.frames(&entries[key as usize]) {
            self.remove(key, old, entries);
            return self.insert(key, entries);
        }
        let (entry, home) = (self.leaf(key, &entries[key as usize]), self.homes[key as usize]);
        if home.node() != ROOT && self.has_room(home.node(), entry.bounds) {
            return self.set_bounds(home, entry.bounds);
        }
        let top = self.take_out(key, |tlas, number| tlas.has_room(number, entry.bounds));
        self.insert_below(top, entry, entries);
    }
}
