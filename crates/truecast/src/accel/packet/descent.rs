//! A packet's way down the tree.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Packet;
use super::course::Course;
use crate::accel::beam::Goal;
use crate::accel::leaf::Slot;
use crate::accel::node::{Child, Node};
use crate::accel::rows::{extent, load};
use crate::accel::stack::{Stack, StackSpace};
use crate::accel::tile::TILE;
use crate::accel::tree::Tree;

/// Up to this many rays test a leaf faster one at a time, with its triangles in the lanes.
const FEW_RAYS: u32 = 16;

pub(super) struct Descent<'a, S> {
    pub(super) simd: S,
    pub(super) tree: &'a Tree,
    pub(super) course: &'a Course,
    pub(super) goal: Goal,
    pub(super) packet: &'a mut Packet,
    /// Decides a triangle for the ray in a lane, and returns its limit.
    pub(super) judge: &'a mut dyn FnMut(usize, Slot) -> f32,
}

impl<S: Simd> Descent<'_, S> {
    #[inline(always)]
    pub(super) fn run(&mut self) {
        let Self { simd, tree, course, .. } = *self;
        let mut space = StackSpace::new();
        let mut stack = Stack::new(&mut space);
        let mut far = extent(simd, &self.packet.limit).1;
        let mut node_index = Child::ROOT;
        loop {
            let node = tree.node(node_index);
            let [x, y, z] = course.axes;
            let (entry, exit) =
                course.spans([planes(simd, node, x), planes(simd, node, y), planes(simd, node, z)], far);
            stack.push_lanes(node, node_index, course.octant, entry, exit);
            node_index = loop {
                let place = stack.pop_within(far);
                if place == Child::END {
                    return;
                }
                let (parent, lane) = (tree.node(Child(place.0 >> 3)), place.0 as usize % 8);
                let child = Child(parent.children[lane]);
                tree.prefetch(child);
                let rays = self.rays_in_box(parent, lane);
                if rays == 0 {
                    continue;
                } else if child.is_node() {
                    break child;
                } else if rays.count_ones() <= FEW_RAYS {
                    self.sift_each(child, rays);
                } else if self.sift_leaf(child, rays, far) {
                    far = extent(simd, &self.packet.limit).1;
                }
            };
        }
    }

    /// A bit for each ray that may enter one box of a node.
    #[inline(always)]
    fn rays_in_box(&self, node: &Node, lane: usize) -> u64 {
        let Self { simd, course, .. } = *self;
        let [x, y, z] = course.axes;
        let plane = |index: usize| node.planes[index][lane];
        let across = [[plane(2 * x), plane(2 * x + 1)], [plane(2 * y), plane(2 * y + 1)]];
        let (low, high) = (plane(2 * z), plane(2 * z + 1));
        let (first, last) = if course.sign > 0.0 { (low, high) } else { (-high, -low) };
        let mut rays = 0;
        for start in (0..TILE).step_by(S::f32s::LEN) {
            let mut entry = load(simd, &self.packet.near, start).max(first - course.delta);
            let mut exit = load(simd, &self.packet.limit, start).min(last + course.delta);
            for (axis, [low, high]) in across.into_iter().enumerate() {
                let inverse = load(simd, &self.packet.inverse[axis], start);
                let low = inverse.mul_add(low, load(simd, &self.packet.low_offset[axis], start));
                let high = inverse.mul_add(high, load(simd, &self.packet.high_offset[axis], start));
                (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
            }
            rays |= entry.simd_le(exit).to_bitmask() << start;
        }
        rays
    }
}

#[inline(always)]
fn planes<S: Simd>(simd: S, node: &Node, axis: usize) -> [f32x8<S>; 2] {
    [
        f32x8::load_array_ref(simd, &node.planes[2 * axis]),
        f32x8::load_array_ref(simd, &node.planes[2 * axis + 1]),
    ]
}
