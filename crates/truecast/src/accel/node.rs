//! Eight-wide nodes, after Fuetterling et al., "Accelerated Single Ray Tracing for Wide Vector Units" (2017).

use super::frame::ROUNDING_F32;

/// Children of a node, and triangles of a leaf, at most.
pub(super) const WIDTH: usize = 8;

/// The builder keeps every leaf within this many levels of the root.
pub(super) const MAX_DEPTH: usize = 56;

/// Far outside the frame, yet small enough that a slab test on it stays finite.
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
    /// The two axes across a ray, and then the one `along` it, in an order that keeps handedness.
    #[inline(always)]
    pub(super) fn ending_with(along: usize) -> [Self; 3] {
        use Axis::{X, Y, Z};
        static ORDERS: [[Axis; 3]; 4] = [[Y, Z, X], [Z, X, Y], [X, Y, Z], [X, Y, Z]];
        ORDERS[along % 4]
    }
}

/// A node's number or a leaf. A leaf is a run of triangles in a BLAS, and an instance's key in the TLAS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Child(pub(super) u32);

impl Child {
    const LEAF: u32 = 1 << 31;
    pub(super) const ROOT: Self = Self(0);
    /// Marks the bottom of a stack. It is neither a node nor a real leaf.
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

/// Four cache lines: the boxes of eight children, the children, and their order along each kind of ray.
#[derive(Clone, Debug, PartialEq)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// Low x, high x, low y, high y, low z, high z. An unused lane is inside out, so nothing hits it.
    pub(super) planes: [[f32; WIDTH]; 6],
    pub(super) children: [u32; WIDTH],
    /// Bits `3 k..3 k + 3` of entry `i` name the `i`th farthest lane for a ray of octant `k`, where bit
    /// `axis` of `k` is set if the ray runs down that axis.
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

    /// Stores a box that holds a [`padded_box`].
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

/// A box grown by its planes' share of the slab test's error, which `slab_test.rs` derives.
#[inline(always)]
pub(super) fn padded_box(low: [f32; 3], high: [f32; 3]) -> [[f32; 3]; 2] {
    const GROWTH: f32 = 8.0 * ROUNDING_F32;
    [low.map(|plane| plane - plane.abs() * GROWTH), high.map(|plane| plane + plane.abs() * GROWTH)]
}
