//! How the eight-wide nodes of the TLAS and the octree refer to their children and parents. A lane is one of
//! the eight child slots of a node.

pub(super) const WIDTH: usize = 8;
pub(super) const ROOT: u32 = 0;
/// No path from the root has more nodes than this, which bounds the size of a traversal's stack.
pub(super) const MAX_HEIGHT: usize = 32;

/// A child of a node: another node by its index, or a proxy by its key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NodeOrProxy {
    Node(u32),
    Proxy(u32),
}

impl NodeOrProxy {
    /// The bit that marks a proxy in the packed form. Keys and node indices are less than this.
    const PROXY_BIT: u32 = 1 << 31;

    #[inline(always)]
    pub(super) fn unpack(word: u32) -> Self {
        if word & Self::PROXY_BIT == 0 { Self::Node(word) } else { Self::Proxy(word & !Self::PROXY_BIT) }
    }

    #[inline(always)]
    pub(super) fn pack(self) -> u32 {
        match self {
            Self::Node(node_index) => node_index,
            Self::Proxy(key) => key | Self::PROXY_BIT,
        }
    }
}

/// Identifies one lane of one node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct NodeLane(u32);

impl NodeLane {
    pub(super) fn new(node: u32, lane: usize) -> Self {
        Self(node * WIDTH as u32 + lane as u32)
    }

    pub(super) fn node(self) -> u32 {
        self.0 / WIDTH as u32
    }

    pub(super) fn lane(self) -> usize {
        self.0 as usize % WIDTH
    }
}

/// The indices of the set bits, in ascending order.
#[inline]
pub(super) fn lanes(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            lane % WIDTH
        })
    })
}
