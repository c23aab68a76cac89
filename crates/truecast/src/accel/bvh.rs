//! The bottom-level BVH (BLAS) over a mesh's triangles, with the accessors and prefetches that traversal
//! uses. The builders are in `build/`.

use fearless_simd::Simd;

use super::double4::Double4;
use super::frame::BvhFrame;
use super::leaf::{Leaf, ROWS, TriangleRef};
use super::node::{Axis, Child, Node, WIDTH};
use super::prefetch::prefetch;
use crate::math::Vec3;

/// An eight-wide bounding volume hierarchy over triangles, each with an id of the caller's choice.
///
/// It only culls: it finds the triangles that a query may touch, and the caller tests them exactly. No path
/// from the root has more than `MAX_DEPTH` nodes. Every read is bounds-checked, so using a reference into
/// another BVH can cause a panic but not undefined behaviour.
#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    pub(super) frame: BvhFrame,
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<f32>,
    /// Whether every vertex survived rounding to `f32`. If so, exact tests can read vertices from the leaves
    /// instead of fetching them from the mesh.
    pub(super) has_exact_vertices: bool,
}

/// A placeholder for unused entries of a table of BVHs. It has no root, so it cannot be traversed.
pub(super) static EMPTY_BVH: Bvh =
    Bvh { frame: BvhFrame::UNIT, nodes: Vec::new(), leaves: Vec::new(), has_exact_vertices: true };

impl Bvh {
    /// The most triangles in one BVH. The rest of `Child::MAX_SLOTS` is left for the duplicates that spatial
    /// splits make.
    pub(crate) const MAX_TRIANGLES: usize = 200_000_000;

    pub(crate) fn memory_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.leaves.capacity() * size_of::<f32>()
    }

    #[inline(always)]
    pub(crate) fn has_exact_vertices(&self) -> bool {
        self.has_exact_vertices
    }

    #[inline(always)]
    pub(crate) fn id(&self, triangle: TriangleRef) -> u32 {
        self.leaf(triangle.leaf).id(triangle.lane as usize)
    }

    /// The triangle's corners. They are rounded unless the BVH [has exact
    /// vertices](Self::has_exact_vertices).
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

    /// The same as [`corners`](Self::corners), with each corner as the SIMD vector `(x, y, z, z)`.
    #[inline(always)]
    pub(crate) fn corners_in_lanes<S: Simd>(&self, simd: S, triangle: TriangleRef) -> [Double4<S>; 3] {
        let (leaf, lane, BvhFrame { center, unit, .. }) =
            (self.leaf(triangle.leaf), triangle.lane as usize, self.frame);
        let (x, y, z) = (
            leaf.coordinates_of(Axis::X, lane),
            leaf.coordinates_of(Axis::Y, lane),
            leaf.coordinates_of(Axis::Z, lane),
        );
        [
            Double4::widened(simd, [x[0], y[0], z[0], z[0]]).scaled_from(unit, center),
            Double4::widened(simd, [x[1], y[1], z[1], z[1]]).scaled_from(unit, center),
            Double4::widened(simd, [x[2], y[2], z[2], z[2]]).scaled_from(unit, center),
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

    /// Whether the BVH is too large to stay in the cache, so that prefetching saves more than it costs.
    #[inline(always)]
    pub(super) fn outgrows_cache(&self) -> bool {
        const CACHED_BYTES: usize = 5 << 20;
        size_of_val(self.leaves.as_slice()) > CACHED_BYTES
    }

    /// Prefetches the children whose bits are set in `lanes`.
    #[inline(always)]
    pub(super) fn prefetch_children(&self, node: &Node, mut lanes: u32) {
        while lanes != 0 {
            self.prefetch(Child(node.children[lanes.trailing_zeros() as usize % WIDTH]));
            lanes &= lanes - 1;
        }
    }

    /// Prefetches a leaf, assuming that it is full.
    #[inline(always)]
    pub(super) fn prefetch_leaf(&self, child: Child) {
        let leaf = self.leaves.as_ptr().wrapping_add(child.first() * ROWS).cast::<u8>();
        for offset in [0, 64, 128, 192, 256] {
            prefetch(leaf.wrapping_add(offset));
        }
    }

    /// Prefetches a node or a leaf, without a branch. It is harmless to pass `Child::END`.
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
    use crate::accel::leaf_intersector::NOT_DEFERRED;

    #[test]
    #[should_panic(expected = "end <= leaves.len()")]
    fn a_reference_to_no_triangle_is_not_followed() {
        let bvh = Bvh { leaves: vec![0.0; 100], ..EMPTY_BVH.clone() };
        bvh.id(NOT_DEFERRED);
    }
}
