//! A packet's way down one BVH, of either level: depth first, in the order of its middle direction.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::course::Course;
use super::rays::PacketRays;
use crate::accel::node::{Axis, Child, Node};
use crate::accel::rows::{extent, load};
use crate::accel::stack::{Stack, StackSpace};
use crate::accel::tile::TILE;

pub(super) struct PacketTraversal<'a, S> {
    simd: S,
    nodes: &'a [Node],
    course: &'a Course,
    /// It holds the places of boxes, as `8 * node + lane`, since a box is tested against the rays when it is popped.
    stack: Stack<'a>,
    /// The node to open before anything is popped.
    unopened: Option<Child>,
    /// No ray's limit is beyond this.
    pub(super) far: f32,
}

impl<'a, S: Simd> PacketTraversal<'a, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        nodes: &'a [Node],
        course: &'a Course,
        rays: &PacketRays,
        space: &'a mut StackSpace,
    ) -> Self {
        let far = extent(simd, &rays.progress.limit).1;
        Self { simd, nodes, course, stack: Stack::new(space), unopened: Some(Child::ROOT), far }
    }

    /// The next leaf, with a bit for each ray that may enter its box.
    ///
    /// `cull` may lower the depths at which the frustum leaves a node's boxes. `prefetch` is told of each child that is
    /// about to be tested.
    #[inline(always)]
    pub(super) fn next_leaf(
        &mut self,
        rays: &PacketRays,
        cull: impl Fn(Child, f32x8<S>) -> f32x8<S>,
        prefetch: impl Fn(Child),
    ) -> Option<(Child, u64)> {
        let Self { simd, nodes, course, .. } = *self;
        loop {
            if let Some(index) = self.unopened.take() {
                let (node, [x, y, z]) = (&nodes[index.index()], course.axes);
                let (entry, exit) = course
                    .spans([planes(simd, node, x), planes(simd, node, y), planes(simd, node, z)], self.far);
                self.stack.push_lanes(node, index, course.order_shift, entry, cull(index, exit));
            }
            let place = self.stack.pop_within(self.far);
            let (parent, lane) = (nodes.get(place.index() >> 3)?, place.index() % 8);
            let child = Child(parent.children[lane]);
            prefetch(child);
            match self.rays_in_box(rays, parent, lane) {
                0 => {}
                _ if child.is_node() => self.unopened = Some(child),
                entering => return Some((child, entering)),
            }
        }
    }

    /// A bit for each ray that may enter one box of a node.
    #[inline(always)]
    fn rays_in_box(&self, rays: &PacketRays, node: &Node, lane: usize) -> u64 {
        let Self { simd, course, .. } = *self;
        let [x, y, z] = course.axes;
        let walls =
            |axis: Axis| [node.planes[2 * axis as usize][lane], node.planes[2 * axis as usize + 1][lane]];
        let (across, [low, high]) = ([walls(x), walls(y)], walls(z));
        let (first, last) = if course.sign > 0.0 { (low, high) } else { (-high, -low) };
        let mut entering = 0;
        for start in (0..TILE).step_by(S::f32s::LEN) {
            if rays.active >> start & (u64::MAX >> (TILE - S::f32s::LEN)) == 0 {
                continue;
            }
            let mut entry = load(simd, &rays.progress.near, start).max(first - course.delta);
            let mut exit = load(simd, &rays.progress.limit, start).min(last + course.delta);
            for (axis, [low, high]) in across.into_iter().enumerate() {
                let inverse = load(simd, &rays.inverse[axis], start);
                let low = inverse.mul_add(low, load(simd, &rays.low_offset[axis], start));
                let high = inverse.mul_add(high, load(simd, &rays.high_offset[axis], start));
                (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
            }
            entering |= entry.simd_le(exit).to_bitmask() << start;
        }
        entering
    }
}

#[inline(always)]
fn planes<S: Simd>(simd: S, node: &Node, axis: Axis) -> [f32x8<S>; 2] {
    [
        f32x8::load_array_ref(simd, &node.planes[2 * axis as usize]),
        f32x8::load_array_ref(simd, &node.planes[2 * axis as usize + 1]),
    ]
}
