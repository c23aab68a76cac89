//! Builds the TLAS, or part of it, from the top down.

use std::ops::Range;

use super::split::{split_at_median, split_by_cost};
use super::storage::Subtree;
use super::{Tlas, cost};
use crate::accel::index::node::{Link, ROOT, Target, WIDTH, lanes};
use crate::math::Bounds;

/// A node is rebuilt after this many insertions for each entry that it was built with.
const ALLOWANCE: u32 = 3;
/// A rebuild leaves whole the subtrees that have under one in this many of its entries.
const REBUILT_PARTS: u32 = 256;
/// How many more levels than a balanced tree the cheapest splits may use.
const SPARE_LEVELS: u32 = 4;

/// An entry or a finished subtree.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub(super) child: Target,
    /// In the frame, and exact in `f32`.
    pub(super) bounds: Bounds,
    pub(super) layers: u32,
}

pub(super) fn union(items: &[Item]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds))
}

/// The levels that a balanced tree over `count` items has.
fn least_levels(count: usize) -> u32 {
    (count.max(2) - 1).ilog(WIDTH) + 1
}

impl Tlas {
    /// Regroups what is below a node. Its box may shrink, and the boxes above stay as they are.
    pub(super) fn rebuild(&mut self, number: u32) {
        let mut items = Vec::new();
        self.take_apart(number, self.info(number).subtree.entries / REBUILT_PARTS, &mut items);
        self.grow(number, &mut items);
        if number != ROOT {
            let above = self.info(number).parent;
            self.attach(above, self.whole(number));
            self.raise(above);
        }
    }

    /// Empties a node into `items`, opening the subtrees of more than `whole` entries.
    fn take_apart(&mut self, number: u32, whole: u32, items: &mut Vec<Item>) {
        for lane in lanes(self.info(number).used) {
            let item = self.item(Link::new(number, lane));
            self.clear(Link::new(number, lane));
            match item.child {
                Target::Node(child) if self.info(child).subtree.entries > whole => {
                    self.take_apart(child, whole, items);
                    self.release(child);
                }
                _ => items.push(item),
            }
        }
    }

    /// Fills an empty node with a tree over `items`.
    pub(super) fn grow(&mut self, number: u32, items: &mut [Item]) {
        self.fill(number, items, least_levels(items.len()) + SPARE_LEVELS);
    }

    pub(super) fn new_subtree(&mut self, items: &mut [Item], levels: u32) -> Item {
        let number = self.add_node();
        self.fill(number, items, levels);
        self.whole(number)
    }

    fn fill(&mut self, number: u32, items: &mut [Item], levels: u32) {
        let mut summary = Subtree { height: 1, ..Subtree::default() };
        let mut lane = 0;
        let mut add = |tree: &mut Self, item: Item| {
            let below = tree.summary(item.child);
            summary.entries += below.entries;
            summary.height = summary.height.max(below.height + 1);
            tree.attach(Link::new(number, lane), item);
            lane += 1;
        };
        if items.len() <= WIDTH {
            items.iter().for_each(|&item| add(self, item));
        } else {
            let mut groups = divide(items, least_levels(items.len()) >= levels);
            let mut spare = WIDTH - groups.len();
            groups.sort_unstable_by_key(|group| (group.range.len(), group.range.start));
            for group in groups {
                let group = &mut items[group.range];
                // Lanes to spare take a small group's items directly, which saves a node.
                if group.len() <= spare + 1 {
                    spare -= group.len() - 1;
                    group.iter().for_each(|&item| add(self, item));
                } else {
                    let subtree = self.new_subtree(group, levels - 1);
                    add(self, subtree);
                }
            }
        }
        summary.allowance = summary.entries.max(WIDTH as u32).saturating_mul(ALLOWANCE);
        self.info_mut(number).subtree = summary;
        self.sort_lanes(number);
    }
}

pub(super) struct Group {
    pub(super) range: Range<usize>,
    pub(super) bounds: Bounds,
}

/// Splits the items into at most eight groups. `evenly` gives up quality to keep the tree low.
fn divide(items: &mut [Item], evenly: bool) -> Vec<Group> {
    let mut groups = Vec::with_capacity(WIDTH);
    groups.push(Group { range: 0..items.len(), bounds: union(items) });
    let urgency = |group: &Group| if evenly { group.range.len() as f64 } else { cost(group.bounds) };
    while groups.len() < WIDTH {
        let large = (0..groups.len()).filter(|&at| groups[at].range.len() > WIDTH);
        let Some(at) = large.max_by(|&a, &b| urgency(&groups[a]).total_cmp(&urgency(&groups[b]))) else {
            break;
        };
        let group = groups.swap_remove(at);
        let cheapest = if evenly { None } else { split_by_cost(items, &group) };
        groups.extend(cheapest.unwrap_or_else(|| split_at_median(items, &group)));
    }
    groups
}
