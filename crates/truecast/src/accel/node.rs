//! Eight-wide nodes, after Fuetterling et al., "Accelerated Single Ray Tracing for Wide Vector Units" (2017).

use super::frame::ROUNDING_F32;

/// The most children in a node, and the most triangles in a leaf.
pub(super) const WIDTH: usize = 8;

/// The builder keeps every leaf within this many levels of the root.
pub(super) const MAX_DEPTH: usize = 56;

/// The coordinate of unused boxes. It is far outside the frame, yet small enough that a slab test on it stays
/// finite.
const OUTSIDE: f32 = 1e18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Axis {
    #[default]
    X,
    Y,
    Z,
}

impl Axis {
    /// The cyclic permutation of the axes that ends with axis `along`. Being cyclic, it preserves handedness.
    #[inline(always)]
    pub(super) fn ending_with(along: usize) -> [Self; 3] {
        use Axis::{X, Y, Z};
        static ORDERS: [[Axis; 3]; 4] = [[Y, Z, X], [Z, X, Y], [X, Y, Z], [X, Y, Z]];
        ORDERS[along % 4]
    }
}

/// A reference to a node or, if the top bit is set, to a leaf. In a BLAS, a leaf reference holds the first
/// triangle slot and the count. In the TLAS it holds an instance's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Child(pub(super) u32);

impl Child {
    const LEAF: u32 = 1 << 31;
    pub(super) const ROOT: Self = Self(0);
    /// The sentinel at the bottom of a traversal stack, called the end mark. It is neither a node nor a real
    /// leaf.
    pub(super) const END: Self = Self(u32::MAX);
    /// How many triangle slots the leaves of one tree can have.
    pub(super) const MAX_SLOTS: usize = (1 << 28) - 1;

    pub(super) fn node(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn leaf(first: usize, count: usize) -> Self {
        debug_assert!((1..=WIDTH).contains(&count) && first + count <= Self::MAX_SLOTS);
        Self(Self::LEAF | (first as u32) << 3 | (count as u32 - 1))
    }

    #[inline(always)]
    pub(super) fn key(self) -> u32 {
        self.0 & !Self::LEAF
    }

    #[inline(always)]
    pub(super) fn is_node(self) -> bool {
        self.0 & Self::LEAF == 0
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(super) fn first(self) -> usize {
        ((self.0 & !Self::LEAF) >> 3) as usize
    }

    #[inline(always)]
    pub(super) fn count(self) -> usize {
        (self.0 & 7) as usize + 1
    }
}

/// An inner node, in four cache lines: the boxes of eight children, the references to them, and a precomputed
/// traversal order for each octant of ray directions.
#[derive(Clone, Debug, PartialEq)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The rows are min x, max x, min y, max y, min z and max z. An unused lane has an inverted box, which no
    /// ray hits.
    pub(super) planes: [[f32; WIDTH]; 6],
    pub(super) children: [u32; WIDTH],
    /// Bits `3 k..3 k + 3` of entry `i` hold the lane of the `i`th farthest child for a ray in octant `k`.
    /// Bit `axis` of `k` is set if the ray's direction is negative on that axis.
    pub(super) order: [u32; WIDTH],
}

impl Node {
    /// Unused lanes name the first leaf slot, which always exists, so every child is safe to follow.
    pub(super) const EMPTY: Self = Self {
        planes: {
            let (low, high) = ([OUTSIDE; WIDTH], [-OUTSIDE; WIDTH]);
            [low, high, low, high, low, high]
        },
        children: [Child::LEAF; WIDTH],
        order: {
            const EVERY_OCTANT: u32 = 0o1111_1111;
            let mut order = [0; WIDTH];
            let mut lane = 0;
            while lane < WIDTH {
                order[lane] = lane as u32 * EVERY_OCTANT;
                lane += 1;
            }
            order
        },
    };

    /// Stores a box, [padded](padded_box).
    #[inline]
    pub(super) fn set_box(&mut self, lane: usize, low: [f32; 3], high: [f32; 3]) {
        let [low, high] = padded_box(low, high);
        self.set_padded_box(lane, low, high);
    }

    /// Stores a box as it is. It must already contain the [`padded_box`] of its contents.
    #[inline]
    pub(super) fn set_padded_box(&mut self, lane: usize, low: [f32; 3], high: [f32; 3]) {
        for axis in 0..3 {
            (self.planes[2 * axis][lane], self.planes[2 * axis + 1][lane]) = (low[axis], high[axis]);
        }
    }

    #[inline]
    pub(super) fn clear(&mut self, lane: usize) {
        self.set_padded_box(lane, [OUTSIDE; 3], [-OUTSIDE; 3]);
    }

    #[inline]
    pub(super) fn is_used(&self, lane: usize) -> bool {
        self.planes[0][lane] != OUTSIDE
    }
}

/// Grows a box by the part of the slab test's error that depends on its planes. `slab_test.rs` derives the
/// bound.
#[inline(always)]
pub(super) fn padded_box(low: [f32; 3], high: [f32; 3]) -> [[f32; 3]; 2] {
    const GROWTH: f32 = 8.0 * ROUNDING_F32;
    [low.map(|plane| plane - plane.abs() * GROWTH), high.map(|plane| plane + plane.abs() * GROWTH)]
}
