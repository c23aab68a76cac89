//! The binary BVH of a build in progress, and its collapse into eight-wide nodes.
//!
//! The collapse minimises the total area of the wide nodes by dynamic programming (Ylitie, Karras and Laine,
//! "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017). [`Branch::join`] fills
//! in the cost tables from the bottom up, and [`WideChildren::of`] follows the recorded choices from the top
//! down. A lane is one of the eight child slots of a wide node.

use super::aabb::{Aabb, Reference};
use crate::accel::node::WIDTH;

/// A subtree of the binary BVH.
pub(super) struct Subtree<'a> {
    pub(super) bounds: Aabb,
    pub(super) content: Content<'a>,
}

pub(super) enum Content<'a> {
    Leaf(&'a [Reference]),
    Branch(Box<Branch<'a>>),
}

/// An inner node of the binary BVH.
///
/// Element `i` of each table describes the best way to represent this subtree in at most `i + 1` lanes of a
/// wide parent.
pub(super) struct Branch<'a> {
    /// The lower side along `axis`, then the upper.
    pub(super) sides: [Subtree<'a>; 2],
    pub(super) axis: usize,
    /// The number of references in all the leaves below.
    slots: usize,
    /// The number of branches on the longest path down, including this one.
    height: u8,
    /// The total area of the wide nodes that the subtree needs.
    costs: [f32; WIDTH],
    /// The number of those wide nodes.
    node_counts: [u32; WIDTH],
    /// How many of the lanes go to the first side, or 0 if the branch should become a wide node of its own.
    first_lanes: [u8; WIDTH],
    /// How many lanes go to the first side if the branch becomes a wide node of its own.
    own_first_lanes: u8,
}

impl<'a> Subtree<'a> {
    pub(super) fn leaf(bounds: Aabb, references: &'a [Reference]) -> Self {
        Self { bounds, content: Content::Leaf(references) }
    }

    /// The number of triangle slots that its leaves need, which is one for each reference.
    pub(super) fn slots(&self) -> usize {
        match &self.content {
            Content::Leaf(references) => references.len(),
            Content::Branch(branch) => branch.slots,
        }
    }

    pub(super) fn height(&self) -> usize {
        match &self.content {
            Content::Leaf(_) => 0,
            Content::Branch(branch) => branch.height.into(),
        }
    }

    /// The number of wide nodes that it needs when it occupies one lane of its parent.
    pub(super) fn node_count(&self) -> usize {
        self.tables().1[0] as usize
    }

    fn tables(&self) -> (&[f32; WIDTH], &[u32; WIDTH]) {
        match &self.content {
            Content::Leaf(_) => (&[0.0; WIDTH], &[0; WIDTH]),
            Content::Branch(branch) => (&branch.costs, &branch.node_counts),
        }
    }
}

impl<'a> Branch<'a> {
    /// Makes the parent of two subtrees, and computes its cost tables from theirs.
    pub(super) fn join(sides: [Subtree<'a>; 2], axis: usize) -> Subtree<'a> {
        let bounds = sides[0].bounds.union(sides[1].bounds);
        let (first, second) = (sides[0].tables(), sides[1].tables());
        let (mut costs, mut node_counts, mut first_lanes) = ([0.0; WIDTH], [0; WIDTH], [0; WIDTH]);
        for last_lane in 1..WIDTH {
            let mut best = (f32::INFINITY, 0);
            for taken in 0..last_lane {
                let cost = first.0[taken] + second.0[last_lane - 1 - taken];
                best = std::hint::select_unpredictable(cost < best.0, (cost, taken), best);
            }
            costs[last_lane] = best.0;
            node_counts[last_lane] = first.1[best.1] + second.1[last_lane - 1 - best.1];
            first_lanes[last_lane] = best.1 as u8 + 1;
        }
        let own_first_lanes = first_lanes[WIDTH - 1];
        // The lower limit gives a node of zero area a cost, so that such nodes are still filled with
        // children.
        let own = (costs[WIDTH - 1] + bounds.area().max(1e-30), node_counts[WIDTH - 1] + 1, 0);
        for last_lane in 0..WIDTH {
            let opened = (costs[last_lane], node_counts[last_lane], first_lanes[last_lane]);
            (costs[last_lane], node_counts[last_lane], first_lanes[last_lane]) =
                std::hint::select_unpredictable(last_lane == 0 || own.0 < opened.0, own, opened);
        }
        let slots = sides[0].slots() + sides[1].slots();
        let height = sides[0].height().max(sides[1].height()) as u8 + 1;
        let branch = Self { sides, axis, slots, height, costs, node_counts, first_lanes, own_first_lanes };
        Subtree { bounds, content: Content::Branch(Box::new(branch)) }
    }
}

/// The children of one wide node.
pub(super) struct WideChildren<'a> {
    pub(super) children: [Option<Subtree<'a>>; WIDTH],
    len: usize,
    /// For each child, four bits per ray octant: the number of its siblings that lie farther along such a
    /// ray.
    ranks: [u32; WIDTH],
}

impl<'a> WideChildren<'a> {
    /// Collects the children of the wide node at the root of `subtree`. A lone leaf becomes the only child.
    pub(super) fn of(subtree: Subtree<'a>) -> Self {
        let mut children = Self { children: [const { None }; WIDTH], len: 0, ranks: [0; WIDTH] };
        match subtree.content {
            Content::Branch(branch) => children.add_sides(usize::from(branch.own_first_lanes), WIDTH, branch),
            Content::Leaf(_) => children.add_subtree(subtree, 1),
        }
        children
    }

    /// Adds a subtree in at most `lanes` lanes: as one child, or opened up if its table says so.
    fn add_subtree(&mut self, subtree: Subtree<'a>, lanes: usize) {
        match subtree.content {
            Content::Branch(branch) if branch.first_lanes[lanes - 1] != 0 => {
                self.add_sides(usize::from(branch.first_lanes[lanes - 1]), lanes, branch);
            }
            _ => {
                self.children[self.len] = Some(subtree);
                self.len += 1;
            }
        }
    }

    /// Divides `lanes` lanes between the two sides of a branch, and ranks the sides along its split axis.
    fn add_sides(&mut self, first_lanes: usize, lanes: usize, branch: Box<Branch<'a>>) {
        /// For each axis, a 1 in the hexadecimal digit of every octant whose rays point in its negative
        /// direction.
        const NEGATIVE_OCTANTS: [u32; 3] = [0x1010_1010, 0x1100_1100, 0x1111_0000];
        let (negative, [first, second]) = (NEGATIVE_OCTANTS[branch.axis], branch.sides);
        let start = self.len;
        self.add_subtree(first, first_lanes);
        let middle = self.len;
        self.add_subtree(second, lanes - first_lanes);
        for lane in start..middle {
            self.ranks[lane] += (self.len - middle) as u32 * (0x1111_1111 - negative);
        }
        for lane in middle..self.len {
            self.ranks[lane] += (middle - start) as u32 * negative;
        }
    }

    /// The children's traversal order for each ray octant, in the encoding of `Node::order`.
    pub(super) fn order(&self) -> [u32; WIDTH] {
        let mut order = [0; WIDTH];
        for lane in 0..WIDTH {
            for octant in 0..8 {
                let rank =
                    if lane < self.len { (self.ranks[lane] >> (4 * octant)) as usize % WIDTH } else { lane };
                order[rank] |= (lane as u32) << (3 * octant);
            }
        }
        order
    }
}
