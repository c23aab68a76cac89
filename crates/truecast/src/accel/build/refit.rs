//! Refits a BVH: recomputes its leaves and boxes from the bottom up after vertices have moved, and keeps its
//! topology.

use super::aabb::Aabb;
use super::emit::NodeRange;
use super::parallel::SERIAL_SUBTREE;
use crate::accel::bvh::Bvh;
use crate::accel::frame::{BvhFrame, Padding};
use crate::accel::leaf::{self, ROWS, TAIL};
use crate::accel::node::{Child, Node, WIDTH};
use crate::math::{Bounds, Vec3};
use crate::threads;

impl Bvh {
    /// Gives every triangle the vertices that `corners` returns for its id. They must lie within `bounds`.
    pub(crate) fn refit(&mut self, bounds: Bounds, corners: &(impl Fn(u32) -> [Vec3; 3] + Sync)) {
        self.frame = BvhFrame::around(bounds, Padding::default());
        let used = self.leaves.len() - TAIL;
        let range = NodeRange {
            nodes: &mut self.nodes,
            leaves: &mut self.leaves[..used],
            first_node: 0,
            first_slot: 0,
        };
        self.has_exact_vertices = refit_node(range, &self.frame, corners).1;
    }
}

/// Returns the indices one past the last node and one past the last triangle slot of the subtree under
/// `child`. It relies on the depth-first order of `emit.rs`. `nodes` starts at index `first_node`, which is
/// also the end of a subtree that has no nodes.
fn subtree_ends(mut child: Child, nodes: &[Node], first_node: usize) -> (usize, usize) {
    let last_used =
        |node: &Node| (0..WIDTH).rfind(|&lane| node.is_used(lane)).map(|lane| Child(node.children[lane]));
    let mut last_node = child;
    while last_node.is_node() {
        let node = &nodes[last_node.index() - first_node];
        match node.children.iter().map(|&child| Child(child)).rfind(|child| child.is_node()) {
            Some(next) => last_node = next,
            None => break,
        }
    }
    while child.is_node()
        && let Some(next) = last_used(&nodes[child.index() - first_node])
    {
        child = next;
    }
    (if last_node.is_node() { last_node.index() + 1 } else { first_node }, child.first() + child.count())
}

/// Refits the subtree that occupies `range`. Returns its new box, and whether every vertex survived the
/// conversion to `f32` exactly.
fn refit_node(
    mut range: NodeRange<'_>,
    frame: &BvhFrame,
    corners: &(impl Fn(u32) -> [Vec3; 3] + Sync),
) -> (Aabb, bool) {
    let is_large = range.leaves.len() > SERIAL_SUBTREE * ROWS;
    let node = &mut range.take(1, 0).nodes[0];
    let mut jobs = [const { None }; WIDTH];
    for lane in (0..WIDTH).filter(|&lane| node.is_used(lane)) {
        let (node_end, slot_end) = subtree_ends(Child(node.children[lane]), range.nodes, range.first_node);
        jobs[lane] = Some(range.take(node_end - range.first_node, slot_end - range.first_slot));
    }
    let mut results = [None; WIDTH];
    let run = |(job, result): (Option<NodeRange<'_>>, &mut Option<(Aabb, bool)>)| {
        *result = job.map(|part| {
            if part.nodes.is_empty() {
                refit_leaf(part.leaves, frame, corners)
            } else {
                refit_node(part, frame, corners)
            }
        });
    };
    if is_large {
        threads::for_each(jobs.into_iter().zip(&mut results), run);
    } else {
        jobs.into_iter().zip(&mut results).for_each(run);
    }
    results.into_iter().flatten().enumerate().fold((Aabb::EMPTY, true), |all, (lane, (bounds, exact))| {
        node.set_box(lane, bounds.low(), bounds.high());
        (all.0.union(bounds), all.1 & exact)
    })
}

fn refit_leaf(floats: &mut [f32], frame: &BvhFrame, corners: &impl Fn(u32) -> [Vec3; 3]) -> (Aabb, bool) {
    let ids = leaf::ids(floats);
    ids.into_iter().take(floats.len() / ROWS).enumerate().fold((Aabb::EMPTY, true), |all, (lane, id)| {
        let corners = corners(id);
        let bounds = Aabb::of_triangle(frame.round_all(corners));
        (all.0.union(bounds), all.1 & leaf::write(floats, lane, frame, id, corners))
    })
}
