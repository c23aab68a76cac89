//! The octree's nodes, which store their children's boxes in `f64`, and the pool that owns them.

use std::ops::{Index, IndexMut};

use crate::accel::index::link::{NodeLane, NodeOrProxy, WIDTH};
use crate::accel::index::table::heap_bytes;
use crate::math::{Bounds, Vec3, greater, lesser};

/// Eight boxes in structure-of-arrays form: indexed by axis, and then by lane.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct ChildBoxes {
    pub(super) min: [[f64; WIDTH]; 3],
    pub(super) max: [[f64; WIDTH]; 3],
}

impl ChildBoxes {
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

/// A node with up to eight children. An unused lane has the empty box.
#[derive(Clone, Debug)]
pub(super) struct OctreeNode<T> {
    pub(super) boxes: ChildBoxes,
    /// The children, each a packed [`NodeOrProxy`].
    pub(super) children: [u32; WIDTH],
    /// A bit for each lane that is in use.
    pub(super) used: u8,
    /// The lane that refers to this node. It is not used in the root.
    pub(super) parent: NodeLane,
    pub(super) data: T,
}

impl<T> OctreeNode<T> {
    /// The child in a lane that is in use.
    #[inline]
    pub(super) fn child(&self, lane: usize) -> NodeOrProxy {
        NodeOrProxy::unpack(self.children[lane])
    }

    pub(super) fn fill(&mut self, lane: usize, child: NodeOrProxy, bounds: Bounds) {
        self.children[lane] = child.pack();
        self.used |= 1 << lane;
        self.boxes.set(lane, bounds);
    }

    pub(super) fn clear(&mut self, lane: usize) {
        self.used &= !(1 << lane);
        self.boxes.set(lane, Bounds::EMPTY);
    }
}

/// A pool of nodes with a free list. Unless it is empty, its first node is the root.
#[derive(Clone, Debug, Default)]
pub(super) struct NodePool<T> {
    all: Vec<OctreeNode<T>>,
    free: Vec<u32>,
}

impl<T> NodePool<T> {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn add(&mut self, parent: NodeLane, data: T) -> u32 {
        let boxes = ChildBoxes { min: [[f64::INFINITY; WIDTH]; 3], max: [[f64::NEG_INFINITY; WIDTH]; 3] };
        let node = OctreeNode { boxes, children: [0; WIDTH], used: 0, parent, data };
        if let Some(node_index) = self.free.pop() {
            self[node_index] = node;
            return node_index;
        }
        self.all.push(node);
        self.all.len() as u32 - 1
    }

    pub(super) fn release(&mut self, node_index: u32) {
        self.free.push(node_index);
    }

    /// The pool's heap memory. `owned` returns the heap memory of one node's data.
    pub(super) fn memory_bytes(&self, owned: impl Fn(&T) -> usize) -> usize {
        let data: usize = self.all.iter().map(|node| owned(&node.data)).sum();
        data + heap_bytes(&self.all) + heap_bytes(&self.free)
    }
}

impl<T> Index<u32> for NodePool<T> {
    type Output = OctreeNode<T>;

    #[inline]
    fn index(&self, node_index: u32) -> &OctreeNode<T> {
        &self.all[node_index as usize]
    }
}

impl<T> IndexMut<u32> for NodePool<T> {
    #[inline]
    fn index_mut(&mut self, node_index: u32) -> &mut OctreeNode<T> {
        &mut self.all[node_index as usize]
    }
}
