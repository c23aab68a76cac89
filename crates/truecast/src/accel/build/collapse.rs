//! Chooses which nodes of the binary tree become eight-wide ones, at the least total area (Ylitie, Karras and
//! Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017).

use super::extent::{Extent, Reference};
use crate::accel::node::WIDTH;

/// A subtree of the binary tree.
pub(super) struct Subtree<'a> {
    pub(super) bounds: Extent,
    pub(super) content: Content<'a>,
}

pub(super) enum Content<'a> {
    Leaf(&'a [Reference]),
    Branch(Box<Branch<'a>>),
}

/// Entry `i` of each table is for laying the branch out in at most `i + 1` lanes of a parent.
pub(super) struct Branch<'a> {
    /// The lower side along `axis`, then the upper.
    pub(super) sides: [Subtree<'a>; 2],
    pub(super) axis: usize,
    slots: usize,
    /// The most branches on a way down, this one included.
    height: u8,
    /// The summed area of the wide nodes that it takes.
    costs: [f32; WIDTH],
    node_counts: [u32; WIDTH],
    /// How many of the lanes go to the first side, or 0 if the branch is best as a node of its own.
    first_lanes: [u8; WIDTH],
    /// How many lanes of its own node would go to the first side.
    own_first_lanes: u8,
}

impl<'a> Subtree<'a> {
    pub(super) fn leaf(bounds: Extent, references: &'a [Reference]) -> Self {
        Self { bounds, content: Content::Leaf(references) }
    }

    /// How many triangles its leaves hold.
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

    /// How many wide nodes it takes as one child.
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
    pub(super) fn join(sides: [Subtree<'a>; 2], axis: usize) -> Subtree<'a> {
        let bounds = sides[0].bounds.union(sides[1].bounds);
        let (first, second) = (sides[0].tables(), sides[1].tables());
        let (mut costs, mut node_counts, mut first_lanes) = ([0.0; WIDTH], [0; WIDTH], [0; WIDTH]);
        for entry in 1..WIDTH {
            let mut best = (f32::INFINITY, 0);
            for taken in 0..entry {
                let cost = first.0[taken] + second.0[entry - 1 - taken];
                best = std::hint::select_unpredictable(cost < best.0, (cost, taken), best);
            }
            costs[entry] = best.0;
            node_counts[entry] = first.1[best.1] + second.1[entry - 1 - best.1];
            first_lanes[entry] = best.1 as u8 + 1;
        }
        let own_first_lanes = first_lanes[WIDTH - 1];
        // The floor makes nodes of no area cost something, so that they are still filled.
        let own = (costs[WIDTH - 1] + bounds.area().max(1e-30), node_counts[WIDTH - 1] + 1, 0);
        for entry in 0..WIDTH {
            let spread = (costs[entry], node_counts[entry], first_lanes[entry]);
            (costs[entry], node_counts[entry], first_lanes[entry]) =
                std::hint::select_unpredictable(entry == 0 || own.0 < spread.0, own, spread);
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
    /// Four bits per octant: how many of the others lie farther along such a ray.
    ranks: [u32; WIDTH],
}

impl<'a> WideChildren<'a> {
    pub(super) fn of(subtree: Subtree<'a>) -> Self {
        let mut children = Self { children: [const { None }; WIDTH], len: 0, ranks: [0; WIDTH] };
        match subtree.content {
            Content::Branch(branch) => children.share(usize::from(branch.own_first_lanes), WIDTH, branch),
            Content::Leaf(_) => children.adopt(subtree, 1),
        }
        children
    }

    fn adopt(&mut self, subtree: Subtree<'a>, lanes: usize) {
        match subtree.content {
            Content::Branch(branch) if branch.first_lanes[lanes - 1] != 0 => {
                self.share(usize::from(branch.first_lanes[lanes - 1]), lanes, branch);
            }
            _ => {
                self.children[self.len] = Some(subtree);
                self.len += 1;
            }
        }
    }

    fn share(&mut self, first_lanes: usize, lanes: usize, branch: Box<Branch<'a>>) {
        /// A 1 in the digit of each octant whose rays run down the axis.
        const DOWNWARD: [u32; 3] = [0x1010_1010, 0x1100_1100, 0x1111_0000];
        let (downward, [first, second]) = (DOWNWARD[branch.axis], branch.sides);
        let start = self.len;
        self.adopt(first, first_lanes);
        let middle = self.len;
        self.adopt(second, lanes - first_lanes);
        for lane in start..middle {
            self.ranks[lane] += (self.len - middle) as u32 * (0x1111_1111 - downward);
        }
        for lane in middle..self.len {
            self.ranks[lane] += (middle - start) as u32 * downward;
        }
    }

    /// The node's `order` field.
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
