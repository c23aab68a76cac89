//! The links of the eight-wide nodes of the TLAS and the octree, and the octree's `f64` nodes.

use std::ops::{Index, IndexMut};

use crate::math::{Bounds, Vec3, greater, lesser};

pub(super) const WIDTH: usize = 8;
pub(super) const ROOT: u32 = 0;
/// No path from the root has more nodes than this, which bounds a walk's stack.
pub(super) const MAX_HEIGHT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Node(u32),
    Entry(u32),
}

impl Target {
    /// Keys and node numbers are below this.
    const ENTRY: u32 = 1 << 31;

    #[inline(always)]
    pub(super) fn unpack(word: u32) -> Self {
        if word & Self::ENTRY == 0 { Self::Node(word) } else { Self::Entry(word & !Self::ENTRY) }
    }

    #[inline(always)]
    pub(super) fn pack(self) -> u32 {
        match self {
            Self::Node(number) => number,
            Self::Entry(key) => key | Self::ENTRY,
        }
    }
}

/// One lane of one node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Link(u32);

impl Link {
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

/// Eight boxes, by axis and then by lane.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Boxes {
    pub(super) min: [[f64; WIDTH]; 3],
    pub(super) max: [[f64; WIDTH]; 3],
}

impl Boxes {
    #[inline]
    pub(super) fn get(&self, lane: usize) -> Bounds {
        let corner = |[x, y, z]: &[[f64; WIDTH]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Bounds { min: corner(&self.min), max: corner(&self.max) }
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.min[axis][lane] = bounds.min[axis];
            self.max[axis][lane] = bounds.max[axis];
        }
    }

    #[inline]
    pub(super) fn union(&self) -> Bounds {
        fn fold(&[a, b, c, d, e, f, g, h]: &[f64; WIDTH], pick: impl Fn(f64, f64) -> f64) -> f64 {
            pick(pick(pick(a, c), pick(e, g)), pick(pick(b, d), pick(f, h)))
        }
        let ([x, y, z], [u, v, w]) = (&self.min, &self.max);
        Bounds {
            min: Vec3::new(fold(x, lesser), fold(y, lesser), fold(z, lesser)),
            max: Vec3::new(fold(u, greater), fold(v, greater), fold(w, greater)),
        }
    }
}

/// A lane that is not in use has the empty box.
#[derive(Clone, Debug)]
pub(super) struct Node<T> {
    pub(super) boxes: Boxes,
    /// Each is a packed [`Target`].
    pub(super) children: [u32; WIDTH],
    /// A bit for each lane that is in use.
    pub(super) used: u8,
    /// Meaningless in the root.
    pub(super) parent: Link,
    pub(super) data: T,
}

impl<T> Node<T> {
    /// The child in a lane that is in use.
    #[inline]
    pub(super) fn child(&self, lane: usize) -> Target {
        Target::unpack(self.children[lane])
    }

    pub(super) fn fill(&mut self, lane: usize, child: Target, bounds: Bounds) {
        self.children[lane] = child.pack();
        self.used |= 1 << lane;
        self.boxes.set(lane, bounds);
    }

    pub(super) fn clear(&mut self, lane: usize) {
        self.used &= !(1 << lane);
        self.boxes.set(lane, Bounds::EMPTY);
    }
}

/// The lanes whose bits are set, lowest first.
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

/// A pool of nodes. It is empty, or has the root first.
#[derive(Clone, Debug, Default)]
pub(super) struct Nodes<T> {
    all: Vec<Node<T>>,
    free: Vec<u32>,
}

impl<T> Nodes<T> {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn add(&mut self, parent: Link, data: T) -> u32 {
        let boxes = Boxes { min: [[f64::INFINITY; WIDTH]; 3], max: [[f64::NEG_INFINITY; WIDTH]; 3] };
        let node = Node { boxes, children: [0; WIDTH], used: 0, parent, data };
        if let Some(number) = self.free.pop() {
            self[number] = node;
            return number;
        }
        self.all.push(node);
        self.all.len() as u32 - 1
    }

    pub(super) fn release(&mut self, number: u32) {
        self.free.push(number);
    }

    /// `owned` gives the heap bytes of a node's data.
    pub(super) fn memory_bytes(&self, owned: impl Fn(&T) -> usize) -> usize {
        let data: usize = self.all.iter().map(|node| owned(&node.data)).sum();
        data + super::bytes(&self.all) + super::bytes(&self.free)
    }
}

impl<T> Index<u32> for Nodes<T> {
    type Output = Node<T>;

    #[inline]
    fn index(&self, number: u32) -> &Node<T> {
        &self.all[number as usize]
    }
}

impl<T> IndexMut<u32> for Nodes<T> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut Node<T> {
        &mut self.all[number as usize]
    }
}
