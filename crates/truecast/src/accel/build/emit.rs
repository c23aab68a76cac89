//! Writes the nodes and leaves, depth first, so that every subtree is one run of each.

use super::binary::SERIAL_SUBTREE;
use super::collapse::{Content, Subtree, WideChildren};
use crate::accel::frame::Frame;
use crate::accel::leaf::{self, ROWS};
use crate::accel::node::{Child, Node, WIDTH};
use crate::math::Vec3;
use crate::threads;

/// The part of a tree's arrays that one subtree fills, and where that part starts.
pub(super) struct NodeRange<'a> {
    pub(super) nodes: &'a mut [Node],
    pub(super) leaves: &'a mut [f32],
    pub(super) first_node: usize,
    pub(super) first_slot: usize,
}

impl<'a> NodeRange<'a> {
    /// Takes the next `nodes` nodes and `slots` triangle slots.
    pub(super) fn take(&mut self, nodes: usize, slots: usize) -> Self {
        let (taken_nodes, other_nodes) = std::mem::take(&mut self.nodes).split_at_mut(nodes);
        let (taken_leaves, other_leaves) = std::mem::take(&mut self.leaves).split_at_mut(slots * ROWS);
        let taken = Self { nodes: taken_nodes, leaves: taken_leaves, ..*self };
        *self = Self {
            nodes: other_nodes,
            leaves: other_leaves,
            first_node: self.first_node + nodes,
            first_slot: self.first_slot + slots,
        };
        taken
    }
}

/// Writes `subtree` as a node and all below it. Returns whether the leaves hold every vertex exactly.
pub(super) fn emit(
    subtree: Subtree<'_>,
    mut range: NodeRange<'_>,
    frame: &Frame,
    corners: &(impl Fn(u32) -> [Vec3; 3] + Sync),
) -> bool {
    let is_large = subtree.slots() > SERIAL_SUBTREE;
    let children = WideChildren::of(subtree);
    let node = &mut range.take(1, 0).nodes[0];
    node.order = children.order();
    let mut jobs = [const { None }; WIDTH];
    for (lane, child) in children.children.into_iter().flatten().enumerate() {
        let part = range.take(child.node_count(), child.slots());
        node.set_box(lane, child.bounds.low(), child.bounds.high());
        node.children[lane] = match child.content {
            Content::Leaf(references) => Child::leaf(part.first_slot, references.len()).0,
            Content::Branch(_) => Child::node(part.first_node).0,
        };
        jobs[lane] = Some((child, part));
    }
    let run = |(child, part): (Subtree<'_>, NodeRange<'_>)| match child.content {
        Content::Leaf(references) => references.iter().enumerate().fold(true, |exact, (lane, reference)| {
            exact & leaf::write(part.leaves, lane, frame, reference.id(), corners(reference.id()))
        }),
        Content::Branch(_) => emit(child, part, frame, corners),
    };
    if is_large {
        threads::map(jobs.into_iter().flatten(), run).all(|is_exact| is_exact)
    } else {
        jobs.into_iter().flatten().map(run).fold(true, |a, b| a & b)
    }
}
