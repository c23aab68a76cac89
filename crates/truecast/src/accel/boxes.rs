//! A BVH's boxes: for people to look at, and for bounding a transformed mesh tightly.

use super::bvh::Bvh;
use super::node::{Child, Node, WIDTH};
use crate::math::{Bounds, Pose, Vec3};

impl Bvh {
    /// Visits the boxes of the nodes `depth` levels below the root's children, and of leaves above that.
    pub(crate) fn boxes(&self, depth: u32, visit: &mut dyn FnMut(Bounds)) {
        let mut pending = vec![(Child::ROOT, depth)];
        while let Some((parent, depth)) = pending.pop() {
            let Some(node) = self.nodes.get(parent.index()) else { continue };
            for lane in (0..WIDTH).filter(|&lane| node.is_used(lane)) {
                let child = Child(node.children[lane]);
                if child.is_node() && depth > 0 {
                    pending.push((child, depth - 1));
                } else {
                    let [min, max] = [0, 1].map(|side| {
                        self.frame.leave([0, 1, 2].map(|axis| node.planes[2 * axis + side][lane]))
                    });
                    visit(Bounds { min, max });
                }
            }
        }
    }

    /// A world box around the triangles under a pose, which lie within `local`. Round a mesh that is turned it is much
    /// tighter than the box of `local` itself, so fewer rays enter the instance.
    pub(crate) fn world_bounds(&self, pose: &Pose, local: Bounds) -> Bounds {
        let (transform, mut bounds) = (pose.transform(), Bounds::EMPTY);
        let mut include = |node: &Node, lane: usize| {
            let [min, max] =
                [0, 1].map(|side| self.frame.leave([0, 1, 2].map(|axis| node.planes[2 * axis + side][lane])));
            let part = Bounds { min, max };
            bounds = bounds
                .union(Bounds::around(transform.vector(part.center()), transform.reach(part.size() * 0.5)));
        };
        let root = self.node(Child::ROOT);
        for lane in (0..WIDTH).filter(|&lane| root.is_used(lane)) {
            match self.nodes.get(Child(root.children[lane]).index()) {
                Some(node) => {
                    (0..WIDTH).filter(|&lane| node.is_used(lane)).for_each(|lane| include(node, lane))
                }
                None => include(root, lane),
            }
        }
        // The frame's own padding covers what underflows in `f32`, and the rest is as in `Pose::world_bounds`.
        let in_frame = transform.reach(Vec3::splat(self.frame.padding.length * self.frame.unit));
        let (padding, shift) =
            (in_frame + Vec3::splat(3.0 * pose.displacement(local)), transform.translation());
        Bounds { min: bounds.min + shift - padding, max: bounds.max + shift + padding }
    }
}
