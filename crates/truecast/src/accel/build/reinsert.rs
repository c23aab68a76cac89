//! Improves the top of a binary BVH by removing each subtree and reinserting it where it adds the least area
//! (Bittner, Hapala and Havran, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies", 2013).
//!
//! A split by centroids groups a large triangle, such as a wall, with the small ones near its centre, and so
//! inflates the boxes above them. Those boxes are the largest, and most rays enter them, so only the largest
//! branches are optimised.

use std::collections::BinaryHeap;

use fearless_simd::prelude::*;

use super::aabb::Aabb;
use super::collapse::{Branch, Content, Subtree};
use crate::accel::node::MAX_DEPTH;

const NONE: usize = usize::MAX;

/// The number of passes over the nodes. More passes gave no better BVHs.
const PASSES: usize = 2;
/// The most branches that are optimised. A higher limit gave no better BVHs.
const MAX_BRANCHES: usize = 2048;

/// A node of a [`TopTree`]: either one of the largest branches, or a subtree that is moved as a unit.
#[derive(Clone, Copy)]
struct TopNode {
    bounds: Aabb,
    area: f32,
    /// [`NONE`] for the root.
    parent: usize,
    /// The children, or [`NONE`] for a subtree that is moved as a unit.
    sides: [usize; 2],
    height: usize,
}

/// The largest branches of a BVH in an editable form, with indices for parents and children.
struct TopTree<'a> {
    nodes: Vec<TopNode>,
    /// For each node, the subtree that it stands for if it is moved as a unit.
    subtrees: Vec<Option<Subtree<'a>>>,
    root: usize,
}

/// Optimises the arrangement of the `branches` branches with the largest areas.
pub(super) fn optimize_top<S: Simd>(simd: S, root: Subtree<'_>, branches: usize) -> Subtree<'_> {
    if branches == 0 {
        return root;
    }
    let mut top = TopTree::of(root, branches.min(MAX_BRANCHES));
    let mut stack = Vec::new();
    for _ in 0..PASSES {
        simd.vectorize(
            #[inline(always)]
            || {
                (0..top.nodes.len()).for_each(
                    #[inline(always)]
                    |node| top.reinsert(node, &mut stack),
                )
            },
        );
    }
    top.take_subtree(top.root)
}

impl<'a> TopTree<'a> {
    /// Opens up to `branches` branches, starting at the root and always taking the largest next.
    fn of(root: Subtree<'a>, mut branches: usize) -> Self {
        let mut top = Self { nodes: Vec::new(), subtrees: Vec::new(), root: 0 };
        let mut largest = BinaryHeap::new();
        top.add(root, NONE, &mut largest);
        while branches > 0
            && let Some((_, node)) = largest.pop()
            && let Some(Subtree { content: Content::Branch(branch), .. }) = top.subtrees[node].take()
        {
            top.nodes[node].sides = branch.sides.map(|side| top.add(side, node, &mut largest));
            branches -= 1;
        }
        top
    }

    fn add(&mut self, subtree: Subtree<'a>, parent: usize, largest: &mut BinaryHeap<(u32, usize)>) -> usize {
        let (node, bounds, area) = (self.nodes.len(), subtree.bounds, subtree.bounds.area());
        if matches!(subtree.content, Content::Branch(_)) {
            // Floats that are not negative order as their bits do.
            largest.push((area.to_bits(), node));
        }
        self.nodes.push(TopNode { bounds, area, parent, sides: [NONE; 2], height: subtree.height() });
        self.subtrees.push(Some(subtree));
        node
    }

    /// Removes a node together with its parent, and reinserts both at the cheapest position. It goes back to
    /// its old position unless another is strictly better. `stack` is scratch space.
    #[inline(always)]
    fn reinsert(&mut self, node: usize, stack: &mut Vec<(usize, usize, f32)>) {
        let TopNode { bounds, area, parent, height, .. } = self.nodes[node];
        if parent == NONE {
            return;
        }
        let [first, second] = self.nodes[parent].sides;
        let sibling = first ^ second ^ node;
        self.replace(parent, sibling);
        let saved = self.nodes[parent].area + self.refit(self.nodes[sibling].parent);

        // This is a branch-and-bound search for the new sibling. Each node on the stack comes with its depth,
        // and with the area that the insertion would add to its ancestors.
        let mut best = (saved, sibling);
        stack.push((self.root, 0, 0.0));
        while let Some((candidate, depth, growth)) = stack.pop() {
            let other = &self.nodes[candidate];
            let cost = growth + other.bounds.union(bounds).area();
            if cost < best.0 && depth + other.height.max(height) < MAX_DEPTH {
                best = (cost, candidate);
            }
            let growth = cost - other.area;
            if other.sides[0] != NONE && growth + area < best.0 {
                stack.extend(other.sides.map(|side| (side, depth + 1, growth)));
            }
        }

        self.replace(best.1, parent);
        self.nodes[parent].sides = [best.1, node];
        self.nodes[best.1].parent = parent;
        // `refit` stops at the first node that is unchanged. An invalid height makes it go past this one,
        // whose new ancestors need an update even if its own box is as before.
        self.nodes[parent].height = NONE;
        self.refit(parent);
    }

    /// Makes `new` a child of the parent of `old` in its place, or the root if `old` was the root.
    #[inline(always)]
    fn replace(&mut self, old: usize, new: usize) {
        let parent = self.nodes[old].parent;
        self.nodes[new].parent = parent;
        match self.nodes.get_mut(parent) {
            Some(TopNode { sides, .. }) => sides[usize::from(sides[1] == old)] = new,
            None => self.root = new,
        }
    }

    /// Recomputes the boxes and heights of a node and its ancestors. Returns the total area that they lose.
    #[inline(always)]
    fn refit(&mut self, mut node: usize) -> f32 {
        let mut lost = 0.0;
        while let Some(&old) = self.nodes.get(node) {
            let (first, second) = (&self.nodes[old.sides[0]], &self.nodes[old.sides[1]]);
            let (bounds, height) = (first.bounds.union(second.bounds), first.height.max(second.height) + 1);
            if bounds.0 == old.bounds.0 && height == old.height {
                break;
            }
            self.nodes[node] = TopNode { bounds, area: bounds.area(), height, ..old };
            lost += old.area - bounds.area();
            node = old.parent;
        }
        lost
    }

    /// Converts a node and its descendants back to a [`Subtree`]. Each branch gets the axis along which its
    /// children's centres are farthest apart, which determines their traversal order.
    fn take_subtree(&mut self, node: usize) -> Subtree<'a> {
        self.subtrees[node].take().unwrap_or_else(|| {
            let mut sides = self.nodes[node].sides.map(|side| self.take_subtree(side));
            let gaps =
                [0, 1, 2].map(|axis| sides[1].bounds.centroid_x2(axis) - sides[0].bounds.centroid_x2(axis));
            let axis = (0..3).max_by(|&a, &b| gaps[a].abs().total_cmp(&gaps[b].abs())).unwrap_or(0);
            if gaps[axis] < 0.0 {
                sides.reverse();
            }
            Branch::join(sides, axis)
        })
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::accel::build::aabb::Reference;
    use crate::accel::simd::dispatch;

    /// Builds a deliberately poor BVH: chains of the greatest allowed depth, over boxes in arbitrary order.
    fn chains(references: &[Reference], depth: usize) -> Subtree<'_> {
        let cut = match references.len() {
            1 => return Subtree::leaf(references[0].0, references),
            len if depth + len <= MAX_DEPTH + 1 => 1,
            len => len / 2,
        };
        Branch::join([&references[..cut], &references[cut..]].map(|side| chains(side, depth + 1)), 0)
    }

    /// Checks the boxes and heights of a subtree, collects its ids, and returns the total area of its
    /// branches.
    fn check_subtree(subtree: &Subtree<'_>, ids: &mut Vec<u32>) -> f32 {
        match &subtree.content {
            Content::Leaf(references) => {
                ids.extend(references.iter().map(Reference::id));
                0.0
            }
            Content::Branch(branch) => {
                let [first, second] = &branch.sides;
                assert_eq!(subtree.bounds.0, first.bounds.union(second.bounds).0);
                assert_eq!(subtree.height(), first.height().max(second.height()) + 1);
                subtree.bounds.area() + check_subtree(first, ids) + check_subtree(second, ids)
            }
        }
    }

    #[test]
    fn every_leaf_survives_within_the_depth_cap_and_the_area_never_grows() {
        let random = &mut fastrand::Rng::with_seed(1);
        for round in 0..40 {
            // The best BVH for nested boxes is one chain, which would exceed the depth limit.
            let (count, is_nested) = (4 * (MAX_DEPTH as u32 - 1), round % 2 == 0);
            let mut references: Vec<_> = (0..count)
                .map(|id| {
                    let size = if is_nested { libm::powf(0.85, id as f32) } else { random.f32() * 0.1 };
                    let low = [(); 3].map(|()| if is_nested { 0.0 } else { random.f32() - 0.5 });
                    Reference::new(Aabb::of_point(low).union(Aabb::of_point(low.map(|it| it + size))), id)
                })
                .collect();
            random.shuffle(&mut references);
            let (tree, mut ids) = (chains(&references, 0), Vec::new());
            assert_eq!(tree.height(), MAX_DEPTH);
            let (before, branches) = (check_subtree(&tree, &mut Vec::new()), random.usize(20..300));
            let tree = dispatch!(Level::baseline(), simd => optimize_top(simd, tree, branches));
            assert!(check_subtree(&tree, &mut ids) < before && tree.height() <= MAX_DEPTH, "round {round}");
            ids.sort_unstable();
            assert!(ids.into_iter().eq(0..count), "round {round}");
        }
    }
}
