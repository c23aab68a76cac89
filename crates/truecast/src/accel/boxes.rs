//! A tree's boxes, for people to look at.

use super::node::{Child, WIDTH};
use super::tree::Tree;
use crate::math::Bounds;

impl Tree {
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
}
