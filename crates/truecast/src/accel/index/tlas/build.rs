//! Builds the TLAS, or one subtree of it, from the top down. A node's items are split in two repeatedly until
//! there are up to eight groups, and each group becomes a child.

use super::child::{ChildGroup, TlasChild, cost, union};
use super::split::{split_at_median, split_by_cost};
use super::storage::{SubtreeStats, Tlas};
use crate::accel::index::link::{NodeLane, NodeOrProxy, ROOT, WIDTH, lanes};

/// A node is rebuilt after this many insertions for each proxy that it was built with.
const INSERTIONS_PER_PROXY: u32 = 3;
/// A rebuild keeps a subtree intact if it has at most one in this many of the node's proxies.
const REBUILT_PARTS: u32 = 256;
/// How many levels deeper than a balanced tree a build may go by following the cheapest splits.
const SPARE_LEVELS: u32 = 4;

/// The number of levels in a balanced eight-wide tree over `count` items.
fn balanced_levels(count: usize) -> u32 {
    (count.max(2) - 1).ilog(WIDTH) + 1
}

impl Tlas {
    /// Rebuilds the subtree below a node. The node's box may shrink, and the boxes of its ancestors are left
    /// as they are.
    pub(super) fn rebuild(&mut self, node_index: u32) {
        let mut items = Vec::new();
        self.take_apart(node_index, self.info(node_index).subtree.proxies / REBUILT_PARTS, &mut items);
        self.build_into(node_index, &mut items);
        if node_index != ROOT {
            let above = self.info(node_index).parent;
            self.attach(above, self.as_child(node_index));
            self.update_heights(above);
        }
    }

    /// Moves a node's children into `items`. Subtrees with more than `max_intact` proxies are taken apart
    /// recursively.
    fn take_apart(&mut self, node_index: u32, max_intact: u32, items: &mut Vec<TlasChild>) {
        for lane in lanes(self.info(node_index).used) {
            let item = self.item(NodeLane::new(node_index, lane));
            self.clear(NodeLane::new(node_index, lane));
            match item.child {
                NodeOrProxy::Node(child) if self.info(child).subtree.proxies > max_intact => {
                    self.take_apart(child, max_intact, items);
                    self.release(child);
                }
                _ => items.push(item),
            }
        }
    }

    /// Fills an empty node with a tree over `items`.
    pub(super) fn build_into(&mut self, node_index: u32, items: &mut [TlasChild]) {
        self.fill(node_index, items, balanced_levels(items.len()) + SPARE_LEVELS);
    }

    /// Builds a new subtree over `items`, which adds at most `levels` levels above them.
    pub(super) fn new_subtree(&mut self, items: &mut [TlasChild], levels: u32) -> TlasChild {
        let node_index = self.add_node();
        self.fill(node_index, items, levels);
        self.as_child(node_index)
    }

    fn fill(&mut self, node_index: u32, items: &mut [TlasChild], levels: u32) {
        let mut stats = SubtreeStats { height: 1, ..SubtreeStats::default() };
        let mut lane = 0;
        let mut add = |tree: &mut Self, item: TlasChild| {
            let below = tree.stats(item.child);
            stats.proxies += below.proxies;
            stats.height = stats.height.max(below.height + 1);
            tree.attach(NodeLane::new(node_index, lane), item);
            lane += 1;
        };
        if items.len() <= WIDTH {
            items.iter().for_each(|&item| add(self, item));
        } else {
            let mut groups = divide(items, balanced_levels(items.len()) >= levels);
            let mut spare = WIDTH - groups.len();
            groups.sort_unstable_by_key(|group| (group.range.len(), group.range.start));
            for group in groups {
                let group = &mut items[group.range];
                // If enough lanes are free, a small group's items become direct children, which saves a node.
                if group.len() <= spare + 1 {
                    spare -= group.len() - 1;
                    group.iter().for_each(|&item| add(self, item));
                } else {
                    let subtree = self.new_subtree(group, levels - 1);
                    add(self, subtree);
                }
            }
        }
        stats.rebuild_budget = stats.proxies.max(WIDTH as u32).saturating_mul(INSERTIONS_PER_PROXY);
        self.info_mut(node_index).subtree = stats;
        self.sort_lanes(node_index);
    }
}

/// Splits the items into at most eight groups. With `evenly` it uses median splits, which give a worse tree
/// but limit its height.
fn divide(items: &mut [TlasChild], evenly: bool) -> Vec<ChildGroup> {
    let mut groups = Vec::with_capacity(WIDTH);
    groups.push(ChildGroup { range: 0..items.len(), bounds: union(items) });
    let priority = |group: &ChildGroup| if evenly { group.range.len() as f64 } else { cost(group.bounds) };
    while groups.len() < WIDTH {
        let large = (0..groups.len()).filter(|&at| groups[at].range.len() > WIDTH);
        let Some(at) = large.max_by(|&a, &b| priority(&groups[a]).total_cmp(&priority(&groups[b]))) else {
            break;
        };
        let group = groups.swap_remove(at);
        let cheapest = if evenly { None } else { split_by_cost(items, &group) };
        groups.extend(cheapest.unwrap_or_else(|| split_at_median(items, &group)));
    }
    groups
}
