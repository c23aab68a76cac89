//! The culling stage of shape casts (sweeps) and overlap tests: finds the triangles of a BLAS that a convex
//! shape may touch while it moves along a line or stays in place.
//!
//! This file converts the query to the BVH's `f32` frame and pads it for rounding. `separating_axes.rs`
//! bounds the times of impact.

mod separating_axes;

use super::bvh::Bvh;
use super::frame::{BvhFrame, ROUNDING_F32};
use super::leaf::TriangleRef;
use super::ordered_traversal::traverse_ordered;
use super::simd::{dispatch, level};
use super::slab_test::LEAST_SLOPE;
use super::vec3x8::narrow;
use crate::math::{Vec3, greater, lesser};

/// A shape that is larger than this many frame units is treated as touching every triangle, so that no `f32`
/// overflows.
const MAX_SHAPE_SIZE: f64 = (1u64 << 20) as f64;

/// Two conservative bounds on a convex shape, about the same centre: an oriented box (OBB) grown by `radius`,
/// and an axis-aligned box (AABB). The shape lies within both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvexBounds {
    pub(crate) center: Vec3,
    /// The OBB's half-axes. For a capsule only the second is not zero, and for a sphere all are zero.
    pub(crate) axes: [Vec3; 3],
    pub(crate) radius: f64,
    /// The AABB's half-size.
    pub(crate) half: Vec3,
    /// How far the shape may extend beyond these bounds along each axis, because of rounding.
    pub(crate) padding: f64,
}

impl Bvh {
    /// Visits the triangles that `shape` may touch when it is moved by `t * direction`, for `t` from 0 to
    /// `far`, roughly in order of `t`. Both are in the BVH's space. `visit` returns the greatest `t` that
    /// still matters, or minus infinity to stop.
    pub(crate) fn sweep(
        &self,
        shape: &ConvexBounds,
        direction: Vec3,
        far: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        if let Some(sweep) = FrameSweep::new(&self.frame, shape, direction, far) {
            dispatch!(level(), simd => traverse_ordered(simd, self, &sweep, f64::INFINITY, visit));
        }
    }
}

/// A sweep in the BVH's `f32` frame, clipped to that frame. Its time is 0 where the shape first reaches the
/// frame, and counts frame units along the direction's longest axis.
struct FrameSweep {
    origin: [f32; 3],
    /// The displacement per unit of time. No component is larger than 1.
    step: [f32; 3],
    /// The reciprocals of `step`, limited so that they are finite.
    inverse: [f32; 3],
    axes: [[f32; 3]; 3],
    /// The half-size of the AABB around the OBB, without the radius.
    obb_half: [f32; 3],
    /// Whether the OBB is only a point or a segment, as for a sphere or a capsule.
    is_round: bool,
    /// The shape's radius, with the padding for rounding added.
    radius: f32,
    /// The half-size of the shape's AABB, with the same padding.
    half: [f32; 3],
    /// Bit `axis` is set if the shape moves in the negative direction of that axis.
    octant: u32,
    /// The time at which the sweep ends or leaves the frame.
    end: f32,
    /// The caller's `t` at time 0.
    start: f64,
    /// The time per unit of the caller's `t`.
    rate: f64,
}

impl FrameSweep {
    /// Returns `None` if the shape never reaches the frame.
    #[inline(always)]
    fn new(frame: &BvhFrame, shape: &ConvexBounds, direction: Vec3, far: f64) -> Option<Self> {
        let origin = frame.enter(shape.center);
        let padding = shape.padding * frame.scale
            + frame.padding.length
            + frame.padding.per_distance * origin.max_abs();
        let half = shape.half * frame.scale;
        let speed = direction.max_abs();
        let (step, rate) =
            if speed > 0.0 { (direction / speed, speed * frame.scale) } else { (direction, 0.0) };
        let (mut near, mut end) = (0.0, if speed > 0.0 { far * rate } else { 0.0 });
        // Most sweeps are short and start within the frame, so they need no clipping. The others are clipped
        // by a slab test against the frame's cube, grown by the shape.
        let is_short = greater(origin.max_abs(), end) <= 1.0;
        for axis in (0..3).filter(|_| !is_short) {
            let grown_half = 1.001 * (1.0 + half[axis] + 2.0 * padding);
            if step[axis] != 0.0 {
                let (middle, half_duration) = (-origin[axis] / step[axis], grown_half / step[axis].abs());
                (near, end) = (greater(middle - half_duration, near), lesser(middle + half_duration, end));
            } else if origin[axis].abs() > grown_half {
                return None;
            }
        }
        if near > end {
            return None;
        }
        let size = half.max_abs() + shape.radius * frame.scale + padding;
        if size > MAX_SHAPE_SIZE {
            return Some(Self::EVERYWHERE);
        }
        // Error bound, with `u` the unit roundoff of `f32`. A projection onto an axis has one rounding each
        // from the vertex, the origin and their difference, and three from the dot product. The shape's
        // extent and the distance covered have five, and a time has three more, from a sum, a reciprocal and
        // a product. Every term is at most `magnitude`, and a sum over three components is at most `sqrt 3`
        // times the length of the axis. The total is under `16 u` times `magnitude`.
        let origin = origin + step * near;
        let magnitude = 1.0 + origin.max_abs() + size + (end - near);
        let pad = 2.0 * (16.0 * f64::from(ROUNDING_F32) * magnitude + 2.0 * padding);
        let [x, y, z] = shape.axes.map(|axis| axis * frame.scale);
        let inverse = narrow(step).map(|step| 1.0 / step.abs().max(LEAST_SLOPE).copysign(step));
        Some(Self {
            origin: narrow(origin),
            step: narrow(step),
            inverse,
            axes: [narrow(x), narrow(y), narrow(z)],
            obb_half: narrow(x.abs() + y.abs() + z.abs()),
            is_round: x == Vec3::ZERO && z == Vec3::ZERO,
            radius: (shape.radius * frame.scale + pad) as f32,
            half: narrow(half + Vec3::splat(pad)),
            octant: (0..3).map(|axis| u32::from(inverse[axis] < 0.0) << axis).sum(),
            end: (end - near) as f32,
            start: if near > 0.0 { near / rate } else { 0.0 },
            rate,
        })
    }

    /// A stationary shape that covers the whole frame, so that nothing is culled.
    const EVERYWHERE: Self = Self {
        origin: [0.0; 3],
        step: [0.0; 3],
        inverse: [1.0; 3],
        axes: [[0.0; 3]; 3],
        obb_half: [0.0; 3],
        is_round: true,
        radius: 4.0,
        half: [4.0; 3],
        octant: 0,
        end: 0.0,
        start: 0.0,
        rate: 0.0,
    };
}
