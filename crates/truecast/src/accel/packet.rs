//! Traces a tile of rays that run together: nodes against their frustum, leaves against the rays.

use fearless_simd::prelude::*;
use fearless_simd::{Select, f32x8};

use super::beam::{Goal, Rebased, axes_of};
use super::frame::ROUNDING_F32;
use super::frustum::{Frustum, Section};
use super::leaf::Slot;
use super::node::{Child, Node};
use super::rows::{Narrowed, extent, load, store};
use super::shear::{Sheared, coordinate_error, edge_error};
use super::tile::{Judge, TILE, Tile};
use super::tree::Tree;
use super::wide::{Lanes, Wide};
use crate::math::{Real, Reals};

/// All rays are sheared along the first one's longest axis, which may be this much shorter for the others.
const STEEPEST: f64 = 2.0;

/// A tile that is wider than this, relative to its length, is faster as a stream.
const WIDEST: f32 = 0.5;

type Row = [f32; TILE];

/// The tile's rays in the frame. The fields mean what those of a `Sieve` do.
#[repr(C, align(64))]
struct Packet {
    base: [Row; 2],
    back_slope: [Row; 2],
    inverse: [Row; 2],
    low_offset: [Row; 2],
    high_offset: [Row; 2],
    near: Row,
    limit: Row,
    sure_near: Row,
    sure_far: Row,
    held_leaf: [u32; TILE],
    held_lane: [u32; TILE],
}

/// What the rays have in common.
struct Course {
    axes: [usize; 3],
    sign: f32,
    delta: f32,
    steepest: f32,
    frustum: Frustum,
    near: f32,
    octant: u32,
}

#[inline(always)]
pub(super) fn trace<S: Simd>(simd: S, tree: &Tree, tile: &mut Tile, goal: Goal, judge: Judge<'_>) -> bool {
    let axes = axes_of(tile.beam(0).direction);
    let sign = 1f64.copysign(tile.direction[axes[2] % 3][0]);
    let zero = Lanes::zero(simd);
    for start in (0..TILE).step_by(Lanes::<S>::LANES) {
        let [x, y, z] = in_order(zero, &tile.direction, axes, start).0;
        if Lanes::<S>::bits(z.times(sign * STEEPEST).is_below(x.abs().greater(y.abs()))) != 0 {
            return false;
        }
    }
    let (mut packet, fuzz) = Packet::new(simd, tree, tile, axes, goal);
    let Some(course) = Course::of(simd, &packet, axes, sign as f32, fuzz) else { return false };
    let mut judge_lane =
        |lane: usize, slot: Slot| Rebased::verdict(&tree.frame, &tile.beam(lane), axes, judge(lane, slot));
    packet.descend(simd, tree, &course, goal, &mut judge_lane);
    (tile.held_leaf, tile.held_lane) = (packet.held_leaf, packet.held_lane);
    true
}

#[inline(always)]
fn in_order<W: Wide>(zero: W, rows: &[[f64; TILE]; 3], [x, y, z]: [usize; 3], start: usize) -> Reals<W> {
    Reals([zero.load(&rows[x], start), zero.load(&rows[y], start), zero.load(&rows[z], start)])
}

#[inline(always)]
fn rebase<W: Wide>(zero: W, tree: &Tree, tile: &Tile, axes: [usize; 3], start: usize) -> Rebased<W> {
    let ([x, y, z], center) = (axes, &tree.frame.center);
    let center =
        Reals([zero.constant(center.pick(x)), zero.constant(center.pick(y)), zero.constant(center.pick(z))]);
    let offset = in_order(zero, &tile.origin, axes, start).minus(center);
    Rebased::new(&tree.frame, offset, in_order(zero, &tile.direction, axes, start), tile.blur)
}

impl Course {
    #[inline(always)]
    fn of<S: Simd>(simd: S, packet: &Packet, axes: [usize; 3], sign: f32, fuzz: f32) -> Option<Self> {
        let slopes = [extent(simd, &packet.back_slope[0]), extent(simd, &packet.back_slope[1])];
        let steepest = slopes.iter().fold(0.0, |steepest: f32, slope| steepest.max(-slope.0).max(slope.1));
        let delta = coordinate_error(steepest, fuzz);
        // The slack keeps the sections apart, and outside the boxes at the frame's faces.
        let slack = 1.0 / 1024.0 + delta;
        let near = extent(simd, &packet.near).0.max(-1.0) - slack;
        let far = extent(simd, &packet.limit).1.min(1.0).max(near + slack) + slack;
        let (start, end) = (packet.section(simd, near, sign), packet.section(simd, far, sign));
        if fuzz > 1.0 || start.width().max(end.width()) > WIDEST * (far - near) {
            return None;
        }
        let size =
            [start, end].iter().flat_map(|at| at.extent).fold(0.0, |size: f32, at| size.max(-at.0).max(at.1));
        let frustum = Frustum::between(&start, &end, 2.0 * delta + 16.0 * ROUNDING_F32 * (size + steepest));
        let downward =
            [(slopes[0].0 + slopes[0].1) * sign > 0.0, (slopes[1].0 + slopes[1].1) * sign > 0.0, sign < 0.0];
        let octant = (0..3).map(|at| u32::from(downward[at]) << axes[at]).sum();
        Some(Self { axes, sign, delta, steepest, frustum, near, octant })
    }

    /// The depths at which the frustum enters and leaves eight boxes, given by their planes in `axes` order.
    #[inline(always)]
    fn spans<S: Simd>(&self, [x, y, z]: [[f32x8<S>; 2]; 3], far: f32) -> (f32x8<S>, f32x8<S>) {
        let (first, last) = if self.sign > 0.0 { (z[0], z[1]) } else { (-z[1], -z[0]) };
        let (mut entry, mut exit) = ((first - self.delta).max(self.near), (last + self.delta).min(far));
        self.frustum.clip([x, y], &mut entry, &mut exit);
        (entry, exit)
    }
}

impl Packet {
    /// Also returns the greatest fuzz.
    #[inline(always)]
    fn new<S: Simd>(simd: S, tree: &Tree, tile: &Tile, axes: [usize; 3], goal: Goal) -> (Self, f32) {
        let mut packet = Self::BLANK;
        let (zero, mut fuzz) = (Lanes::zero(simd), S::f32s::splat(simd, 0.0));
        for start in (0..TILE).step_by(S::f32s::LEN) {
            let halves = [
                rebase(zero, tree, tile, axes, start),
                rebase(zero, tree, tile, axes, start + Lanes::<S>::LANES),
            ];
            let rays = Narrowed::<S>::new(&halves, tile, start, goal);
            for (axis, slab) in rays.slabs.iter().enumerate() {
                store(&mut packet.base[axis], start, rays.base[axis]);
                store(&mut packet.back_slope[axis], start, rays.back_slope[axis]);
                store(&mut packet.inverse[axis], start, slab.inverse);
                store(&mut packet.low_offset[axis], start, slab.low_offset);
                store(&mut packet.high_offset[axis], start, slab.high_offset);
            }
            store(&mut packet.near, start, rays.near);
            store(&mut packet.limit, start, rays.limit);
            store(&mut packet.sure_near, start, rays.sure_near);
            store(&mut packet.sure_far, start, rays.sure_far);
            fuzz = fuzz.max(rays.fuzz);
        }
        (packet, fuzz.reduce_max())
    }

    const BLANK: Self = Self {
        base: [[0.0; TILE]; 2],
        back_slope: [[0.0; TILE]; 2],
        inverse: [[0.0; TILE]; 2],
        low_offset: [[0.0; TILE]; 2],
        high_offset: [[0.0; TILE]; 2],
        near: [0.0; TILE],
        limit: [0.0; TILE],
        sure_near: [0.0; TILE],
        sure_far: [0.0; TILE],
        held_leaf: [Child::END.0; TILE],
        held_lane: [0; TILE],
    };

    #[inline(always)]
    fn section<S: Simd>(&self, simd: S, depth: f32, sign: f32) -> Section {
        let mut at = [[0.0; TILE]; 2];
        for (axis, at) in at.iter_mut().enumerate() {
            for (lane, at) in at.iter_mut().enumerate() {
                *at = self.base[axis][lane] - self.back_slope[axis][lane] * (depth * sign);
            }
        }
        Section { depth, extent: [extent(simd, &at[0]), extent(simd, &at[1])] }
    }

    #[inline(always)]
    fn descend<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        course: &Course,
        goal: Goal,
        judge: &mut dyn FnMut(usize, Slot) -> f32,
    ) {
        let mut space = super::stack::StackSpace::new();
        let mut stack = super::stack::Stack::new(&mut space);
        let mut far = extent(simd, &self.limit).1;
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
                let rays = self.rays_in_box(simd, course, parent, lane);
                let child = Child(parent.children[lane]);
                if rays == 0 {
                    continue;
                } else if child.is_node() {
                    break child;
                } else if self.sift_leaf(simd, tree, course, child, rays, far, goal, judge) {
                    far = extent(simd, &self.limit).1;
                }
            };
        }
    }

    /// A bit for each ray that may enter one box of a node.
    #[inline(always)]
    fn rays_in_box<S: Simd>(&self, simd: S, course: &Course, node: &Node, lane: usize) -> u64 {
        let [x, y, z] = course.axes;
        let plane = |index: usize| node.planes[index][lane];
        let across = [[plane(2 * x), plane(2 * x + 1)], [plane(2 * y), plane(2 * y + 1)]];
        let (low, high) = (plane(2 * z), plane(2 * z + 1));
        let (first, last) = if course.sign > 0.0 { (low, high) } else { (-high, -low) };
        let mut rays = 0;
        for start in (0..TILE).step_by(S::f32s::LEN) {
            let mut entry = load(simd, &self.near, start).max(first - course.delta);
            let mut exit = load(simd, &self.limit, start).min(last + course.delta);
            for (axis, [low, high]) in across.into_iter().enumerate() {
                let inverse = load(simd, &self.inverse[axis], start);
                let low = inverse.mul_add(low, load(simd, &self.low_offset[axis], start));
                let high = inverse.mul_add(high, load(simd, &self.high_offset[axis], start));
                (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
            }
            rays |= entry.simd_le(exit).to_bitmask() << start;
        }
        rays
    }

    /// Tests `rays` against a leaf, and returns whether any got as far as a depth test.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "the state of one traversal, inlined into it")]
    fn sift_leaf<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        course: &Course,
        child: Child,
        rays: u64,
        far: f32,
        goal: Goal,
        judge: &mut dyn FnMut(usize, Slot) -> f32,
    ) -> bool {
        let leaf = tree.leaf(child);
        let [x, y, z] = course.axes;
        let bounds = [
            range(leaf.coordinates(simd, x)),
            range(leaf.coordinates(simd, y)),
            range(leaf.coordinates(simd, z)),
        ];
        let (entry, exit) = course.spans(bounds, far);
        let mut triangles = entry.simd_le(exit).to_bitmask() as u32 & leaf.lanes();
        // A ray that hits a triangle has its sheared corners within the triangle's own size, so one bound for
        // all rays is enough to reject with.
        let size = (bounds[2][1] - bounds[2][0]) * course.steepest
            + (bounds[0][1] - bounds[0][0]).max(bounds[1][1] - bounds[1][0]);
        let reject_below = (-edge_error(size + 4.0 * course.delta, course.delta)).to_array();
        let group_lanes = u64::MAX >> (64 - S::f32s::LEN);
        let mut touched = false;
        while triangles != 0 {
            let lane = triangles.trailing_zeros() as usize % 8;
            triangles &= triangles - 1;
            let mut corners = [[S::f32s::splat(simd, 0.0); 3]; 3];
            for (corners, axis) in corners.iter_mut().zip(course.axes) {
                let [a, b, c] = leaf.coordinates_of(axis, lane);
                *corners = [S::f32s::splat(simd, a), S::f32s::splat(simd, b), S::f32s::splat(simd, c)];
            }
            let mut remaining = rays;
            while remaining != 0 {
                let start = remaining.trailing_zeros() as usize & (TILE - S::f32s::LEN);
                remaining &= !(group_lanes << start);
                let sheared = Sheared::new(
                    corners,
                    [load(simd, &self.base[0], start), load(simd, &self.base[1], start)],
                    [load(simd, &self.back_slope[0], start), load(simd, &self.back_slope[1], start)],
                );
                let inset = sheared.inset();
                if inset.simd_ge(reject_below[lane]).any_true() {
                    let depths = [
                        corners[2][0] * course.sign,
                        corners[2][1] * course.sign,
                        corners[2][2] * course.sign,
                    ];
                    let slot = Slot { leaf: child, lane: lane as u32 };
                    self.sift_group(simd, start, &sheared, inset, depths, course.delta, slot, goal, judge);
                    touched = true;
                }
            }
        }
        touched
    }

    /// What `Sieve::sift` does, for one triangle and one vector of rays.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "the state of one traversal, inlined into it")]
    fn sift_group<S: Simd>(
        &mut self,
        simd: S,
        start: usize,
        sheared: &Sheared<S::f32s>,
        inset: S::f32s,
        depths: [S::f32s; 3],
        delta: f32,
        slot: Slot,
        goal: Goal,
        judge: &mut dyn FnMut(usize, Slot) -> f32,
    ) {
        let error = sheared.error(delta);
        let (low, high) = sheared.depth(depths, error, delta);
        let (limit, sure_far) = (load(simd, &self.limit, start), load(simd, &self.sure_far, start));
        let open = inset.simd_ge(-error) & low.simd_le(limit) & high.simd_ge(load(simd, &self.near, start));
        let sure = open
            & inset.simd_gt(error)
            & low.simd_gt(load(simd, &self.sure_near, start))
            & high.simd_lt(sure_far);
        let new_limit =
            if goal == Goal::Any { S::f32s::splat(simd, f32::NEG_INFINITY) } else { limit.min(high) };
        store(&mut self.limit, start, sure.select(new_limit, limit));
        store(&mut self.sure_far, start, sure.select(low, sure_far));
        for (row, value) in [(&mut self.held_leaf, slot.leaf.0), (&mut self.held_lane, slot.lane)] {
            let before = S::u32s::from_slice(simd, &row[start..start + S::u32s::LEN]);
            store(row, start, sure.select(S::u32s::splat(simd, value), before));
        }
        let mut doubtful = (open & !sure).to_bitmask();
        while doubtful != 0 {
            let lane = (start + doubtful.trailing_zeros() as usize) % TILE;
            doubtful &= doubtful - 1;
            self.limit[lane] = self.limit[lane].min(judge(lane, slot));
        }
    }
}

#[inline(always)]
fn planes<S: Simd>(simd: S, node: &Node, axis: usize) -> [f32x8<S>; 2] {
    [
        f32x8::load_array_ref(simd, &node.planes[2 * axis]),
        f32x8::load_array_ref(simd, &node.planes[2 * axis + 1]),
    ]
}

#[inline(always)]
fn range<S: Simd>([a, b, c]: [f32x8<S>; 3]) -> [f32x8<S>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
