//! Writes a finished BVH to its flat node and leaf arrays.
//!
//! The order is depth first, so each subtree occupies one contiguous range of each array. Threads can
//! therefore write subtrees independently, and `refit.rs` can find the ranges again.

use super::collapse::{Content, Subtree, WideChildren};
use super::parallel::SERIAL_SUBTREE;
use crate::accel::frame::BvhFrame;
use crate::accel::leaf::{self, ROWS};
use crate::accel::node::{Child, Node, WIDTH};
use crate::math::Vec3;
use crate::threads;

/// The parts of a BVH's arrays that belong to one subtree, with the indices at which they start.
pub(super) struct NodeRange<'a> {
    pub(super) nodes: &'a mut [Node],
    pub(super) leaves: &'a mut [f32],
    pub(super) first_node: usize,
    pub(super) first_slot: usize,
}

impl<'a> NodeRange<'a> {
    /// Splits off the first `nodes` nodes and `slots` triangle slots, and keeps the rest.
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

/// Writes `subtree` as a wide node followed by its descendants. Returns whether every vertex survived the
/// conversion to `f32` exactly.
pub(super) fn emit(
    subtree: Subtree<'_>,
    mut range: NodeRange<'_>,
    frame: &BvhFrame,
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
