//! The bottom-level BVH (BLAS) over a mesh's triangles, and how the kernels read its nodes and leaves.

use fearless_simd::Simd;

use super::frame::Frame;
use super::leaf::{Leaf, ROWS, TriangleRef};
use super::node::{Axis, Child, Node, WIDTH};
use super::prefetch::prefetch;
use super::quad::Quad;
use crate::math::Vec3;

/// An eight-wide bounding volume hierarchy over triangles, each with an id of the caller's choice.
///
/// It only culls: it finds the triangles that a query may touch, and the caller decides. No path from the root has
/// more than `MAX_DEPTH` nodes. Every read is checked, so a reference into another BVH can only cause a panic.
#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    pub(super) frame: Frame,
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<f32>,
    /// The leaves hold every vertex exactly, so deciding code need not fetch it from the mesh.
    pub(super) verbatim: bool,
}

/// Fills the places of a table that are not in use. It has no root, so it cannot be traversed.
pub(super) static NO_BVH: Bvh =
    Bvh { frame: Frame::UNIT, nodes: Vec::new(), leaves: Vec::new(), verbatim: true };

impl Bvh {
    /// The most triangles in one tree. Spatial splits get the rest of the slots.
    pub(crate) const MAX_TRIANGLES: usize = 200_000_000;

    pub(crate) fn memory_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.leaves.capacity() * size_of::<f32>()
    }

    #[inline(always)]
    pub(crate) fn is_verbatim(&self) -> bool {
        self.verbatim
    }

    #[inline(always)]
    pub(crate) fn id(&self, triangle: TriangleRef) -> u32 {
        self.leaf(triangle.leaf).id(triangle.lane as usize)
    }

    /// The triangle as it was given if the BVH [is verbatim](Self::is_verbatim), and rounded if not.
    #[inline(always)]
    pub(crate) fn corners(&self, triangle: TriangleRef) -> [Vec3; 3] {
        let (leaf, lane) = (self.leaf(triangle.leaf), triangle.lane as usize);
        let (x, y, z) = (
            leaf.coordinates_of(Axis::X, lane),
            leaf.coordinates_of(Axis::Y, lane),
            leaf.coordinates_of(Axis::Z, lane),
        );
        [
            self.frame.leave([x[0], y[0], z[0]]),
            self.frame.leave([x[1], y[1], z[1]]),
            self.frame.leave([x[2], y[2], z[2]]),
        ]
    }

    /// [`corners`](Self::corners), each with x, y, z and z again in its lanes.
    #[inline(always)]
    pub(crate) fn corners_in_lanes<S: Simd>(&self, simd: S, triangle: TriangleRef) -> [Quad<S>; 3] {
        let (leaf, lane, Frame { center, unit, .. }) =
            (self.leaf(triangle.leaf), triangle.lane as usize, self.frame);
        let (x, y, z) = (
            leaf.coordinates_of(Axis::X, lane),
            leaf.coordinates_of(Axis::Y, lane),
            leaf.coordinates_of(Axis::Z, lane),
        );
        [
            Quad::widened(simd, [x[0], y[0], z[0], z[0]]).scaled_from(unit, center),
            Quad::widened(simd, [x[1], y[1], z[1], z[1]]).scaled_from(unit, center),
            Quad::widened(simd, [x[2], y[2], z[2], z[2]]).scaled_from(unit, center),
        ]
    }

    #[inline(always)]
    pub(super) fn node(&self, child: Child) -> &Node {
        &self.nodes[child.index()]
    }

    #[inline(always)]
    pub(super) fn leaf(&self, child: Child) -> Leaf<'_> {
        Leaf::new(&self.leaves, child)
    }

    /// Whether prefetching saves more than it costs.
    #[inline(always)]
    pub(super) fn outgrows_cache(&self) -> bool {
        const CACHED_BYTES: usize = 5 << 20;
        size_of_val(self.leaves.as_slice()) > CACHED_BYTES
    }

    /// Starts to fetch the children with a bit in `lanes`.
    #[inline(always)]
    pub(super) fn prefetch_children(&self, node: &Node, mut lanes: u32) {
        while lanes != 0 {
            self.prefetch(Child(node.children[lanes.trailing_zeros() as usize % WIDTH]));
            lanes &= lanes - 1;
        }
    }

    /// Starts to fetch about as much as a full leaf takes.
    #[inline(always)]
    pub(super) fn prefetch_leaf(&self, child: Child) {
        let leaf = self.leaves.as_ptr().wrapping_add(child.first() * ROWS).cast::<u8>();
        for offset in [0, 64, 128, 192, 256] {
            prefetch(leaf.wrapping_add(offset));
        }
    }

    /// Starts to fetch a node or a leaf, without a branch. `Child::END` is harmless.
    #[inline(always)]
    pub(super) fn prefetch(&self, child: Child) {
        let node = self.nodes.as_ptr().wrapping_add(child.index()).cast::<u8>();
        // An address outside the tree would cost a walk of the page tables.
        let first = std::hint::select_unpredictable(child == Child::END, 0, child.first());
        let leaf = self.leaves.as_ptr().wrapping_add(first * ROWS).cast::<u8>();
        let start = std::hint::select_unpredictable(child.is_node(), node, leaf);
        let size = std::hint::select_unpredictable(
            child.is_node(),
            size_of::<Node>(),
            child.count() * ROWS * size_of::<f32>(),
        );
        // A full leaf can lie across six cache lines.
        for offset in [0, 64, 128, 192.min(size - 1), 256.min(size - 1), size - 1] {
            prefetch(start.wrapping_add(offset));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::accel::intersector::NOT_DEFERRED;

    #[test]
    #[should_panic(expected = "end <= leaves.len()")]
    fn a_reference_to_no_triangle_is_not_followed() {
        let bvh = Bvh { leaves: vec![0.0; 100], ..NO_BVH.clone() };
        bvh.id(NOT_DEFERRED);
    }
}
