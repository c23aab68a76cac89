//! Improves the top of the binary tree by moving each subtree to where it adds least area (Bittner, Hapala and
//! Havran, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies", 2013).
//!
//! Splitting by centres files a wall with whatever small things lie near its middle, and so inflates their boxes.
//! Such boxes are the largest, and the ones that most rays meet, so only the largest are looked at.

use std::collections::BinaryHeap;

use fearless_simd::prelude::*;

use super::collapse::{Branch, Content, Subtree};
use super::extent::Extent;
use crate::accel::node::MAX_DEPTH;

const NONE: usize = usize::MAX;

/// More of either made no tree better.
const PASSES: usize = 2;
const MOST_BRANCHES: usize = 2048;

/// A branch of the top, or a subtree that is moved whole.
#[derive(Clone, Copy)]
struct Joint {
    bounds: Extent,
    area: f32,
    parent: usize,
    /// [`NONE`] for a whole subtree.
    sides: [usize; 2],
    height: usize,
}

struct Top<'a> {
    joints: Vec<Joint>,
    /// By joint.
    wholes: Vec<Option<Subtree<'a>>>,
    root: usize,
}

/// Rearranges the `branches` largest branches.
pub(super) fn improved<S: Simd>(simd: S, root: Subtree<'_>, branches: usize) -> Subtree<'_> {
    if branches == 0 {
        return root;
    }
    let mut top = Top::of(root, branches.min(MOST_BRANCHES));
    let mut waiting = Vec::new();
    for _ in 0..PASSES {
        simd.vectorize(
            #[inline(always)]
            || {
                (0..top.joints.len()).for_each(
                    #[inline(always)]
                    |joint| top.reinsert(joint, &mut waiting),
                )
            },
        );
    }
    top.take(top.root)
}

impl<'a> Top<'a> {
    fn of(root: Subtree<'a>, mut branches: usize) -> Self {
        let mut top = Self { joints: Vec::new(), wholes: Vec::new(), root: 0 };
        let mut largest = BinaryHeap::new();
        top.add(root, NONE, &mut largest);
        while branches > 0
            && let Some((_, joint)) = largest.pop()
            && let Some(Subtree { content: Content::Branch(branch), .. }) = top.wholes[joint].take()
        {
            top.joints[joint].sides = branch.sides.map(|side| top.add(side, joint, &mut largest));
            branches -= 1;
        }
        top
    }

    fn add(&mut self, subtree: Subtree<'a>, parent: usize, largest: &mut BinaryHeap<(u32, usize)>) -> usize {
        let (joint, bounds, area) = (self.joints.len(), subtree.bounds, subtree.bounds.area());
        if matches!(subtree.content, Content::Branch(_)) {
            largest.push((area.to_bits(), joint));
        }
        self.joints.push(Joint { bounds, area, parent, sides: [NONE; 2], height: subtree.height() });
        self.wholes.push(Some(subtree));
        joint
    }

    #[inline(always)]
    fn reinsert(&mut self, joint: usize, waiting: &mut Vec<(usize, usize, f32)>) {
        let Joint { bounds, area, parent, height, .. } = self.joints[joint];
        if parent == NONE {
            return;
        }
        let [first, second] = self.joints[parent].sides;
        let sibling = first ^ second ^ joint;
        self.replace(parent, sibling);
        let saved = self.joints[parent].area + self.refit(self.joints[sibling].parent);

        // Each waiting joint has its depth, and the growth of all above it.
        let mut best = (saved, sibling);
        waiting.push((self.root, 0, 0.0));
        while let Some((place, depth, growth)) = waiting.pop() {
            let there = &self.joints[place];
            let cost = growth + there.bounds.union(bounds).area();
            if cost < best.0 && depth + there.height.max(height) < MAX_DEPTH {
                best = (cost, place);
            }
            let growth = cost - there.area;
            if there.sides[0] != NONE && growth + area < best.0 {
                waiting.extend(there.sides.map(|side| (side, depth + 1, growth)));
            }
        }

        self.replace(best.1, parent);
        self.joints[parent].sides = [best.1, joint];
        self.joints[best.1].parent = parent;
        // Its old box says nothing of whether those above it are right.
        self.joints[parent].height = NONE;
        self.refit(parent);
    }

    /// Hangs `new` where `old` hangs.
    #[inline(always)]
    fn replace(&mut self, old: usize, new: usize) {
        let parent = self.joints[old].parent;
        self.joints[new].parent = parent;
        match self.joints.get_mut(parent) {
            Some(Joint { sides, .. }) => sides[usize::from(sides[1] == old)] = new,
            None => self.root = new,
        }
    }

    /// Measures `joint` and those above it afresh, and returns the area that they lose.
    #[inline(always)]
    fn refit(&mut self, mut joint: usize) -> f32 {
        let mut lost = 0.0;
        while let Some(&old) = self.joints.get(joint) {
            let (first, second) = (&self.joints[old.sides[0]], &self.joints[old.sides[1]]);
            let (bounds, height) = (first.bounds.union(second.bounds), first.height.max(second.height) + 1);
            if bounds.0 == old.bounds.0 && height == old.height {
                break;
            }
            self.joints[joint] = Joint { bounds, area: bounds.area(), height, ..old };
            lost += old.area - bounds.area();
            joint = old.parent;
        }
        lost
    }

    fn take(&mut self, joint: usize) -> Subtree<'a> {
        self.wholes[joint].take().unwrap_or_else(|| {
            let mut sides = self.joints[joint].sides.map(|side| self.take(side));
            let gaps = [0, 1, 2].map(|axis| sides[1].bounds.middle(axis) - sides[0].bounds.middle(axis));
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
    use crate::accel::build::extent::Reference;
    use crate::accel::dispatch;

    /// The poorest of trees: chains as deep as may be, over boxes in no order.
    fn chains(references: &[Reference], depth: usize) -> Subtree<'_> {
        let cut = match references.len() {
            1 => return Subtree::leaf(references[0].0, references),
            len if depth + len <= MAX_DEPTH + 1 => 1,
            len => len / 2,
        };
        Branch::join([&references[..cut], &references[cut..]].map(|side| chains(side, depth + 1)), 0)
    }

    /// Collects the ids, checks the boxes and heights, and returns the branches' summed area.
    fn audit(subtree: &Subtree<'_>, ids: &mut Vec<u32>) -> f32 {
        match &subtree.content {
            Content::Leaf(references) => {
                ids.extend(references.iter().map(Reference::id));
                0.0
            }
            Content::Branch(branch) => {
                let [first, second] = &branch.sides;
                assert_eq!(subtree.bounds.0, first.bounds.union(second.bounds).0);
                assert_eq!(subtree.height(), first.height().max(second.height()) + 1);
                subtree.bounds.area() + audit(first, ids) + audit(second, ids)
            }
        }
    }

    #[test]
    fn every_leaf_survives_within_the_depth_cap_and_the_area_never_grows() {
        let random = &mut fastrand::Rng::with_seed(1);
        for round in 0..40 {
            // Nested boxes are best as one chain, which is longer than the cap allows.
            let (count, is_nested) = (4 * (MAX_DEPTH as u32 - 1), round % 2 == 0);
            let mut references: Vec<_> = (0..count)
                .map(|id| {
                    let size = if is_nested { libm::powf(0.85, id as f32) } else { random.f32() * 0.1 };
                    let low = [(); 3].map(|()| if is_nested { 0.0 } else { random.f32() - 0.5 });
                    Reference::new(Extent::of_point(low).union(Extent::of_point(low.map(|it| it + size))), id)
                })
                .collect();
            random.shuffle(&mut references);
            let (tree, mut ids) = (chains(&references, 0), Vec::new());
            assert_eq!(tree.height(), MAX_DEPTH);
            let (before, branches) = (audit(&tree, &mut Vec::new()), random.usize(20..300));
            let tree = dispatch!(Level::baseline(), simd => improved(simd, tree, branches));
            assert!(audit(&tree, &mut ids) < before && tree.height() <= MAX_DEPTH, "round {round}");
            ids.sort_unstable();
            assert!(ids.into_iter().eq(0..count), "round {round}");
        }
    }
}
