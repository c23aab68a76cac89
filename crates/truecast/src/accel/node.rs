//! Eight-wide nodes, after Fuetterling et al., "Accelerated Single Ray Tracing for Wide Vector Units" (2017).

use super::frame::ROUNDING_F32;

/// Children of a node, and triangles of a leaf, at most.
pub(super) const WIDTH: usize = 8;

/// The builder keeps every leaf within this many levels of the root.
pub(super) const MAX_DEPTH: usize = 56;

/// Far outside the frame, yet small enough that a slab test on it stays finite.
const OUTSIDE: f32 = 1e18;

/// A node's number, or a leaf's place and size.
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

    /// Stores a box, grown by the plane's share of the slab test's error (see `beam.rs`).
    #[inline]
    pub(super) fn set_box(&mut self, lane: usize, low: [f32; 3], high: [f32; 3]) {
        const GROWTH: f32 = 8.0 * ROUNDING_F32;
        for axis in 0..3 {
            self.planes[2 * axis][lane] = low[axis] - low[axis].abs() * GROWTH;
            self.planes[2 * axis + 1][lane] = high[axis] + high[axis].abs() * GROWTH;
        }
    }

    #[inline]
    pub(super) fn is_used(&self, lane: usize) -> bool {
        self.planes[0][lane] != OUTSIDE
    }
}
