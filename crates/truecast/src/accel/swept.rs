//! Finds the triangles that a convex shape may touch, as it moves along a line or stands still.
//!
//! Along any axis a moving shape overlaps a triangle for one span of time, and they can touch only when all
//! such spans agree. That holds for any vector as the axis, so rounding in the axes costs nothing, and only
//! the projections need an error bound.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::beam::LEAST_SLOPE;
use super::frame::{Frame, ROUNDING_F32};
use super::leaf::Slot;
use super::node::{Child, Node};
use super::simd::level;
use super::stack::{Stack, StackSpace};
use super::tree::{Leaf, Tree};
use crate::math::{Vec3, greater, lesser};

/// A shape larger than this many frames is taken to touch every triangle, so that no `f32` overflows.
const LARGEST: f64 = (1u64 << 20) as f64;

/// Bounds a convex shape in a tree's space: it is within `radius` of a slanted box, and within an upright one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    pub(crate) center: Vec3,
    /// The slanted box's half-sides.
    pub(crate) axes: [Vec3; 3],
    pub(crate) radius: f64,
    /// The upright box's half-size.
    pub(crate) half: Vec3,
    /// How much further the shape may reach along each axis.
    pub(crate) blur: f64,
}

impl Tree {
    /// Finds the triangles that `shape` may touch when moved by `t direction`, for `t` from 0 to `far`, roughly
    /// in that order. `judge` returns the `t` beyond which nothing matters any more, or minus infinity to stop.
    pub(crate) fn sweep(
        &self,
        shape: &Envelope,
        direction: Vec3,
        far: f64,
        judge: &mut dyn FnMut(Slot) -> f64,
    ) {
        if let Some(path) = Path::new(&self.frame, shape, direction, far) {
            dispatch!(level(), simd => walk(simd, self, &path, judge));
        }
    }
}

/// A sweep in the frame, in `f32`. It starts where it reaches the frame, and its time is in frame units.
struct Path {
    origin: [f32; 3],
    /// No component is larger than 1.
    step: [f32; 3],
    inverse: [f32; 3],
    axes: [[f32; 3]; 3],
    /// These two include the padding.
    radius: f32,
    half: [f32; 3],
    octant: u32,
    end: f32,
    /// The caller's `t` at time 0, and time per unit of it.
    start: f64,
    rate: f64,
}

impl Path {
    /// `None` if the shape never reaches the frame.
    #[inline(always)]
    fn new(frame: &Frame, shape: &Envelope, direction: Vec3, far: f64) -> Option<Self> {
        let origin = frame.enter(shape.center);
        let fuzz = shape.blur * frame.scale + frame.fuzz.length + frame.fuzz.per_distance * origin.max_abs();
        let half = shape.half * frame.scale;
        let speed = direction.max_abs();
        let (step, rate) =
            if speed > 0.0 { (direction / speed, speed * frame.scale) } else { (direction, 0.0) };
        let (mut near, mut end) = (0.0, if speed > 0.0 { far * rate } else { 0.0 });
        for axis in 0..3 {
            let wall = 1.001 * (1.0 + half[axis] + 2.0 * fuzz);
            if step[axis] != 0.0 {
                let (middle, spread) = (-origin[axis] / step[axis], wall / step[axis].abs());
                (near, end) = (greater(middle - spread, near), lesser(middle + spread, end));
            } else if origin[axis].abs() > wall {
                return None;
            }
        }
        if near > end {
            return None;
        }
        let size = half.max_abs() + shape.radius * frame.scale + fuzz;
        if size > LARGEST {
            return Some(Self::EVERYWHERE);
        }
        // A projection is off by one rounding each from the vertex, the origin and their difference, and
        // three from the dot product. The shape's extent and the distance covered are off by five, and a
        // time by three more from a sum, an inverse and a product. All terms are within `magnitude`, and
        // sums over three axes are at most `sqrt 3` times longer than the axis: under `16 u` in all.
        let origin = origin + step * near;
        let magnitude = 1.0 + origin.max_abs() + size + (end - near);
        let pad = 2.0 * (16.0 * f64::from(ROUNDING_F32) * magnitude + 2.0 * fuzz);
        let single = |vector: Vec3| vector.to_array().map(|value| value as f32);
        let inverse = single(step).map(|step| 1.0 / step.abs().max(LEAST_SLOPE).copysign(step));
        Some(Self {
            origin: single(origin),
            step: single(step),
            inverse,
            axes: shape.axes.map(|axis| single(axis * frame.scale)),
            radius: (shape.radius * frame.scale + pad) as f32,
            half: single(half + Vec3::splat(pad)),
            octant: (0..3).map(|axis| u32::from(inverse[axis] < 0.0) << axis).sum(),
            end: (end - near) as f32,
            start: if near > 0.0 { near / rate } else { 0.0 },
            rate,
        })
    }

    const EVERYWHERE: Self = Self {
        origin: [0.0; 3],
        step: [0.0; 3],
        inverse: [1.0; 3],
        axes: [[0.0; 3]; 3],
        radius: 4.0,
        half: [4.0; 3],
        octant: 0,
        end: 0.0,
        start: 0.0,
        rate: 0.0,
    };

    /// The time of a judge's verdict, if it is before `limit`.
    #[inline(always)]
    fn shorten(&self, limit: f32, t: f64) -> f32 {
        let time = greater(t - self.start, 0.0) * self.rate;
        if time < f64::from(limit) { time as f32 } else { limit }
    }

    /// When the shape's upright box overlaps each of a node's boxes.
    #[inline(always)]
    fn node_spans<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> Spans<S> {
        let mut spans = Spans { entry: f32x8::splat(simd, 0.0), exit: f32x8::splat(simd, limit) };
        for axis in 0..3 {
            let side = (self.octant >> axis & 1) as usize;
            let (half, inverse) = (self.half[axis].copysign(self.inverse[axis]), self.inverse[axis]);
            let entry =
                f32x8::load_array_ref(simd, &node.planes[2 * axis + side]) - (self.origin[axis] + half);
            let exit =
                f32x8::load_array_ref(simd, &node.planes[2 * axis + (side ^ 1)]) - (self.origin[axis] - half);
            spans = Spans { entry: spans.entry.max(entry * inverse), exit: spans.exit.min(exit * inverse) };
        }
        spans
    }

    /// A bit for each triangle that may be touched by `limit`, and a time before which it is not.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, leaf: Leaf<'_>, limit: f32) -> (u32, [f32; 8]) {
        let mut spans = Spans { entry: f32x8::splat(simd, 0.0), exit: f32x8::splat(simd, limit) };
        let x = self.narrow_upright(&mut spans, leaf, 0);
        let y = self.narrow_upright(&mut spans, leaf, 1);
        let z = self.narrow_upright(&mut spans, leaf, 2);
        let corners = [[x[0], y[0], z[0]], [x[1], y[1], z[1]], [x[2], y[2], z[2]]];
        if spans.open() & leaf.lanes() != 0 {
            let [a, b, c] = corners;
            let edges = [difference(b, a), difference(c, b), difference(a, c)];
            let normal = cross(edges[0], edges[1]);
            self.narrow_along(&mut spans, &corners, normal);
            if spans.open() & leaf.lanes() != 0 {
                for edge in edges {
                    self.narrow_along(&mut spans, &corners, cross(edge, normal));
                }
            }
        }
        (spans.open() & leaf.lanes(), spans.entry.to_array())
    }

    /// Returns the corners' coordinates along `axis`, from the path's origin.
    #[inline(always)]
    fn narrow_upright<S: Simd>(&self, spans: &mut Spans<S>, leaf: Leaf<'_>, axis: usize) -> [f32x8<S>; 3] {
        let (simd, origin) = (spans.entry.simd, self.origin[axis]);
        let [a, b, c] = leaf.coordinates(simd, axis);
        let along = [a - origin, b - origin, c - origin];
        spans.narrow(along, f32x8::splat(simd, self.half[axis]), f32x8::splat(simd, self.inverse[axis]));
        along
    }

    #[inline(always)]
    fn narrow_along<S: Simd>(&self, spans: &mut Spans<S>, [a, b, c]: &[Vectors<S>; 3], axis: Vectors<S>) {
        // The small terms keep an axis whose square underflows, or a path along the face, from culling wrongly.
        let length = (dot(axis, axis) + 1e-36).sqrt();
        let [x, y, z] = self.axes;
        let extent =
            length * self.radius + along(axis, x).abs() + along(axis, y).abs() + along(axis, z).abs();
        let speed = along(axis, self.step);
        let inverse = speed.abs().max(length * LEAST_SLOPE).copysign(speed).recip();
        spans.narrow([dot(axis, *a), dot(axis, *b), dot(axis, *c)], extent, inverse);
    }
}

struct Spans<S: Simd> {
    entry: f32x8<S>,
    exit: f32x8<S>,
}

impl<S: Simd> Spans<S> {
    /// Keeps the times at which a shape of half-width `extent` overlaps the corners along one axis.
    #[inline(always)]
    fn narrow(&mut self, [a, b, c]: [f32x8<S>; 3], extent: f32x8<S>, inverse_speed: f32x8<S>) {
        let (low, high) =
            ((a.min(b).min(c) - extent) * inverse_speed, (a.max(b).max(c) + extent) * inverse_speed);
        (self.entry, self.exit) = (self.entry.max(low.min(high)), self.exit.min(low.max(high)));
    }

    #[inline(always)]
    fn open(&self) -> u32 {
        self.entry.simd_le(self.exit).to_bitmask() as u32
    }
}

#[inline(always)]
fn walk<S: Simd>(simd: S, tree: &Tree, path: &Path, judge: &mut dyn FnMut(Slot) -> f64) {
    let mut space = StackSpace::new();
    let mut stack = Stack::new(&mut space);
    let (mut child, mut limit) = (Child::ROOT, path.end);
    while child != Child::END {
        if child.is_node() {
            let node = tree.node(child);
            let spans = path.node_spans(simd, node, limit);
            stack.push_ordered(node, path.octant, spans.entry, spans.exit);
        } else {
            let (mut open, entries) = path.sift(simd, tree.leaf(child), limit);
            while let Some(lane) = take_least(&mut open, &entries).filter(|&lane| entries[lane] <= limit) {
                let verdict = judge(Slot { leaf: child, lane: lane as u32 });
                if verdict == f64::NEG_INFINITY {
                    return;
                }
                limit = path.shorten(limit, verdict);
            }
        }
        child = stack.pop_within(limit);
    }
}

/// Removes from `lanes` the one with the least value.
#[inline(always)]
pub(super) fn take_least(lanes: &mut u32, values: &[f32; 8]) -> Option<usize> {
    if *lanes == 0 {
        return None;
    }
    let (mut least, mut rest) = (lanes.trailing_zeros() as usize % 8, *lanes & (*lanes - 1));
    while rest != 0 {
        let lane = rest.trailing_zeros() as usize % 8;
        least = if values[lane] < values[least] { lane } else { least };
        rest &= rest - 1;
    }
    *lanes &= !(1 << least);
    Some(least)
}

type Vectors<S> = [f32x8<S>; 3];

#[inline(always)]
fn difference<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn cross<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn along<S: Simd>(a: Vectors<S>, b: [f32; 3]) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}
