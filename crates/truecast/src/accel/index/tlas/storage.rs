//! The TLAS's nodes: how edits read and write them, and how queries see them.

use fearless_simd::prelude::*;
use fearless_simd::{Select, f32x8, f64x8, u32x8};

use super::Tlas;
use super::build::Item;
use crate::accel::index::node::{Link, ROOT, Target, WIDTH};
use crate::accel::index::walk::{Hierarchy, NodeView, fetch};
use crate::accel::index::{bytes, grown};
use crate::accel::intersector::lower;
use crate::accel::node::{Axis, Child, Node};
use crate::accel::simd::vectorized;
use crate::math::{Bounds, Vec3};

/// What a TLAS node has beyond a BLAS node, in one cache line.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct NodeInfo {
    /// For each lane, at least the layers of all that is below it. An unused lane has none.
    pub(super) layers: [u32; WIDTH],
    /// A bit for each lane that is in use.
    pub(super) used: u8,
    /// Meaningless in the root.
    pub(super) parent: Link,
    pub(super) subtree: Subtree,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Subtree {
    pub(super) entries: u32,
    /// The insertions left before a rebuild.
    pub(super) allowance: u32,
    /// At least the number of nodes on the longest path down from here.
    pub(super) height: u8,
}

impl NodeInfo {
    pub(super) fn all_layers(&self) -> u32 {
        self.layers.iter().fold(0, |all, layers| all | layers)
    }
}

impl Tlas {
    /// Takes the depths at which a ray leaves a node's boxes, and makes it miss those with nothing on its `layers`.
    #[inline(always)]
    pub(in crate::accel) fn on_layers<S: Simd>(
        &self,
        node: Child,
        layers: Option<u32>,
        exit: f32x8<S>,
    ) -> f32x8<S> {
        let Some(layers) = layers else { return exit };
        let shared = u32x8::load_array_ref(exit.simd, &self.infos[node.index()].layers) & layers;
        shared.simd_eq(0).select(f32x8::splat(exit.simd, f32::NEG_INFINITY), exit)
    }

    /// Whether prefetching nodes saves more than it costs.
    #[inline(always)]
    pub(in crate::accel) fn outgrows_cache(&self) -> bool {
        const CACHED_BYTES: usize = 1 << 20;
        size_of_val(self.nodes.as_slice()) > CACHED_BYTES
    }

    /// The least and the greatest coordinate of all the boxes, in the frame.
    #[inline(always)]
    pub(in crate::accel) fn extent_along(&self, axis: Axis) -> [f32; 2] {
        extent(&self.nodes[ROOT as usize], axis as usize)
    }

    pub(in crate::accel::index) fn memory_bytes(&self) -> usize {
        bytes(&self.nodes) + bytes(&self.infos) + bytes(&self.free) + bytes(&self.homes)
    }

    #[inline]
    pub(super) fn info(&self, number: u32) -> &NodeInfo {
        &self.infos[number as usize]
    }

    #[inline]
    pub(super) fn info_mut(&mut self, number: u32) -> &mut NodeInfo {
        &mut self.infos[number as usize]
    }

    pub(super) fn add_node(&mut self) -> u32 {
        let number = self.free.pop().unwrap_or(self.nodes.len() as u32);
        *grown(&mut self.nodes, number, Node::EMPTY) = Node::EMPTY;
        *grown(&mut self.infos, number, NodeInfo::default()) = NodeInfo::default();
        number
    }

    pub(super) fn release(&mut self, number: u32) {
        self.free.push(number);
    }

    #[inline]
    pub(super) fn child(&self, link: Link) -> Target {
        Target::unpack(self.nodes[link.node() as usize].children[link.lane()])
    }

    #[inline]
    pub(super) fn bounds(&self, link: Link) -> Bounds {
        let planes = &self.nodes[link.node() as usize].planes;
        let corner = |side: usize| Vec3::from([0, 2, 4].map(|row: usize| planes[row + side][link.lane()]));
        Bounds { min: corner(0), max: corner(1) }
    }

    #[inline]
    pub(super) fn set_bounds(&mut self, link: Link, Bounds { min, max }: Bounds) {
        let narrow = |corner: Vec3| corner.to_array().map(|value| value as f32);
        self.nodes[link.node() as usize].set_padded_box(link.lane(), narrow(min), narrow(max));
    }

    #[inline]
    pub(super) fn item(&self, link: Link) -> Item {
        Item {
            child: self.child(link),
            bounds: self.bounds(link),
            layers: self.info(link.node()).layers[link.lane()],
        }
    }

    /// A node as its parent holds it.
    #[inline]
    pub(super) fn whole(&self, number: u32) -> Item {
        let [x, y, z] = [0, 1, 2].map(|axis| extent(&self.nodes[number as usize], axis));
        let bounds = Bounds { min: [x[0], y[0], z[0]].into(), max: [x[1], y[1], z[1]].into() };
        Item { child: Target::Node(number), bounds, layers: self.info(number).all_layers() }
    }

    pub(super) fn attach(&mut self, link: Link, Item { child, bounds, layers }: Item) {
        self.set_bounds(link, bounds);
        self.nodes[link.node() as usize].children[link.lane()] = child.pack();
        let info = self.info_mut(link.node());
        info.used |= 1 << link.lane();
        info.layers[link.lane()] = layers;
        match child {
            Target::Node(node) => self.info_mut(node).parent = link,
            Target::Entry(key) => *grown(&mut self.homes, key, link) = link,
        }
    }

    pub(super) fn clear(&mut self, link: Link) {
        self.nodes[link.node() as usize].clear(link.lane());
        let info = self.info_mut(link.node());
        info.used &= !(1 << link.lane());
        info.layers[link.lane()] = 0;
    }

    /// Orders a node's lanes for each octant, by the corner that its rays come to first. So a large box, such as a
    /// terrain's, is visited before the small ones within it. Any order gives the same answers.
    pub(super) fn sort_lanes(&mut self, number: u32) {
        let node = &mut self.nodes[number as usize];
        vectorized(
            #[inline(always)]
            || {
                // By lane and then by octant.
                let mut depths = [[0.0; 8]; WIDTH];
                for (lane, depths) in depths.iter_mut().enumerate() {
                    for (octant, depth) in depths.iter_mut().enumerate() {
                        let first = |axis: usize| {
                            let (low, high) = (node.planes[2 * axis][lane], node.planes[2 * axis + 1][lane]);
                            if octant >> axis & 1 == 1 { -high } else { low }
                        };
                        *depth = first(0) + first(1) + first(2);
                    }
                }
                node.order = [0; WIDTH];
                for lane in 0..WIDTH {
                    let mut farther = [0; 8];
                    for other in 0..WIDTH {
                        for octant in 0..8 {
                            let (own, others) = (depths[lane][octant], depths[other][octant]);
                            farther[octant] +=
                                u32::from(if other < lane { others >= own } else { others > own });
                        }
                    }
                    for (octant, rank) in farther.into_iter().enumerate() {
                        node.order[rank as usize % WIDTH] |= (lane as u32) << (3 * octant);
                    }
                }
            },
        );
    }
}

/// The least low plane and the greatest high plane. Unused lanes are inside out, so they have no effect.
#[inline(always)]
fn extent(node: &Node, axis: usize) -> [f32; 2] {
    fn fold(&[a, b, c, d, e, f, g, h]: &[f32; WIDTH], pick: impl Fn(f32, f32) -> f32) -> f32 {
        pick(pick(pick(a, e), pick(c, g)), pick(pick(b, f), pick(d, h)))
    }
    [fold(&node.planes[2 * axis], lower), fold(&node.planes[2 * axis + 1], |a, b| if a > b { a } else { b })]
}

impl Hierarchy for Tlas {
    /// Scaling is exact and rounding is monotonic, so a box that is taken back to the world still holds its entries.
    #[inline(always)]
    fn view<S: Simd>(&self, simd: S, number: u32, layers: Option<u32>) -> NodeView<'_, S> {
        let (node, info) = (&self.nodes[number as usize], self.info(number));
        let mut boxes = [[f64x8::splat(simd, 0.0); 3]; 2];
        for (row, planes) in node.planes.iter().enumerate() {
            let (first, second) = f32x8::load_array_ref(simd, planes).widen();
            boxes[row % 2][row / 2] =
                first.combine(second).mul_add(self.frame.unit, self.frame.center[row / 2]);
        }
        let lanes = match layers {
            Some(layers) => {
                (u32x8::load_array_ref(simd, &info.layers) & layers).simd_ne(0).to_bitmask() as u8
            }
            None => info.used,
        };
        NodeView { boxes, children: &node.children, lanes, residents: &[] }
    }

    #[inline(always)]
    fn prefetch(&self, number: u32) {
        fetch(&self.nodes[number as usize]);
        fetch(self.info(number));
    }
}
