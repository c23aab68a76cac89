//! A ray as the kernels see it: in the tree's frame, in `f32`, with bounds on all that rounding did to it.
//!
//! The ray is re-based on the plane through the frame's centre across its longest axis, and measured by
//! *depth* along that axis. Inside the frame its numbers are then all small, however far away it starts.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::frame::{Frame, ROUNDING_F32};
use super::node::Node;
use crate::math::{Vec3, greater, lesser};

/// The relative error that a caller's parameters `t` may have, in ranges and in the limits it returns.
pub(crate) const PARAMETER_ERROR: f64 = 1.0 / (1u64 << 31) as f64;

/// Slopes nearer zero than this are replaced by it, so that no inverse is infinite. Across the frame
/// that moves a ray by less than the frame's least fuzz.
pub(super) const LEAST_SLOPE: f32 = 1e-17;

/// The points `origin + t direction` for `t` from `near` to `far`, in a tree's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam {
    pub(crate) origin: Vec3,
    /// Not zero.
    pub(crate) direction: Vec3,
    pub(crate) near: f64,
    pub(crate) far: f64,
    /// How far the true origin may lie from `origin`, along each axis.
    pub(crate) blur: f64,
}

/// What the caller wants of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The nearest triangle. The nearest sure hit is returned, and only doubtful ones are judged.
    First,
    /// Any triangle. A sure hit is returned at once, and only doubtful ones are judged.
    Any,
    /// Every triangle that may be hit is judged, since the caller may reject some or want them all.
    Each,
}

/// Turns a beam's parameter into depth.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gauge {
    origin: f64,
    rate: f64,
    margin: f64,
}

impl Gauge {
    pub(super) const ZERO: Self = Self { origin: 0.0, rate: 0.0, margin: 0.0 };

    /// A depth no greater than that of `t`, and one no less. Both stay within twice the frame.
    #[inline(always)]
    pub(super) fn bracket(&self, t: f64) -> (f32, f32) {
        let depth = self.origin + t * self.rate;
        let confine = |depth: f64| lesser(greater(depth, -2.0), 2.0) as f32;
        (confine(depth - self.margin), confine(depth + self.margin))
    }

    /// The limit that a judge's verdict sets. Minus infinity ends the ray.
    #[inline(always)]
    pub(super) fn limit(&self, t: f64) -> f32 {
        if t == f64::NEG_INFINITY { f32::NEG_INFINITY } else { self.bracket(t).1 }
    }
}

/// A beam re-based across one axis: at depth `s` it is at `base + slope * sign * s`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rebased {
    pub(super) base: [f32; 3],
    pub(super) slope: [f32; 3],
    /// 1 if the beam runs up the axis, -1 if down.
    pub(super) sign: f32,
    /// How far the true ray may lie from the unrounded `base` and `slope`, along each axis.
    pub(super) fuzz: f32,
    pub(super) gauge: Gauge,
}

impl Rebased {
    /// `origin` is in the frame. `start` and `along` are the axis's components of it and of `direction`.
    #[inline(always)]
    pub(super) fn new(
        frame: &Frame,
        origin: Vec3,
        direction: Vec3,
        start: f64,
        along: f64,
        blur: f64,
    ) -> Self {
        let slope = direction * (1.0 / along);
        // A line with a base beyond this misses the frame, and still does once moved in to it.
        let base = (origin - slope * start).max(Vec3::splat(-16.0)).min(Vec3::splat(16.0));
        let fuzz = frame.fuzz.length + blur * frame.scale + frame.fuzz.per_distance * origin.max_abs();
        let sign = 1f64.copysign(along);
        // `|t rate| <= |start| + 2` in the frame, and rounding a depth to `f32` moves it by up to `2 u`.
        let margin = PARAMETER_ERROR * (start.abs() + 2.0) + fuzz + 2.0 * f64::from(ROUNDING_F32);
        Self {
            base: [base.x as f32, base.y as f32, base.z as f32],
            slope: [slope.x as f32, slope.y as f32, slope.z as f32],
            sign: sign as f32,
            // From so far away `f64` cannot tell where the ray crosses the frame, so nothing is culled.
            fuzz: if fuzz > 1.0 { 64.0 } else { fuzz as f32 },
            gauge: Gauge { origin: start * sign, rate: along.abs() * frame.scale, margin },
        }
    }
}

/// One axis of the slab test: a plane `p` is crossed at depth `p * inverse + offset`.
///
/// # Error bound
/// In units of `u`, the term `p * inverse` is off by 2 from the inverse (the slope's rounding and the
/// division), 1 from the product where it is not fused, 1 from the sum and 1 from rounding the vertex;
/// growing the plane rounds once more. The offset is off by the same 2, 1 and 1, and by 2 from rounding
/// and padding the base. So it is enough to move planes outward by `8 u |p|`, which the builder does, and
/// the base by `8 u |base|` plus the fuzz, which this does.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slab {
    pub(super) inverse: f32,
    pub(super) low_offset: f32,
    pub(super) high_offset: f32,
}

impl Slab {
    #[inline(always)]
    pub(super) fn new(base: f32, step: f32, fuzz: f32) -> Self {
        let size = step.abs();
        let inverse = 1.0 / (if size > LEAST_SLOPE { size } else { LEAST_SLOPE }).copysign(step);
        let pad = base.abs() * (8.0 * ROUNDING_F32) + 2.0 * fuzz;
        Self { inverse, low_offset: -(base + pad) * inverse, high_offset: (pad - base) * inverse }
    }
}

/// One ray's slab test against the eight boxes of a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BoxTest {
    inverse: [f32; 3],
    entry_offset: [f32; 3],
    exit_offset: [f32; 3],
    /// Per axis, 1 if the ray enters by the high plane.
    downward: [u8; 3],
    pub(super) octant: u32,
}

impl BoxTest {
    #[inline(always)]
    pub(super) fn new(ray: &Rebased) -> Self {
        let mut test = Self::default();
        for axis in 0..3 {
            let step = ray.slope[axis] * ray.sign;
            let slab = Slab::new(ray.base[axis], step, ray.fuzz);
            let downward = step.is_sign_negative();
            let (low, high) = (slab.low_offset, slab.high_offset);
            test.inverse[axis] = slab.inverse;
            test.entry_offset[axis] = if low < high { low } else { high };
            test.exit_offset[axis] = if low > high { low } else { high };
            test.downward[axis] = u8::from(downward);
            test.octant |= u32::from(downward) << axis;
        }
        test
    }

    /// The depths at which the ray enters and leaves each box, within `near` to `far`.
    #[inline(always)]
    pub(super) fn spans<S: Simd>(&self, simd: S, node: &Node, near: f32, far: f32) -> (f32x8<S>, f32x8<S>) {
        let (x, y, z) = (self.slab(simd, node, 0), self.slab(simd, node, 1), self.slab(simd, node, 2));
        (x.0.max(y.0).max(z.0.max(near)), x.1.min(y.1).min(z.1.min(far)))
    }

    #[inline(always)]
    fn slab<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let side = usize::from(self.downward[axis] & 1);
        let entry = f32x8::load_array_ref(simd, &node.planes[2 * axis + side]);
        let exit = f32x8::load_array_ref(simd, &node.planes[2 * axis + (side ^ 1)]);
        let inverse = self.inverse[axis];
        (entry.mul_add(inverse, self.entry_offset[axis]), exit.mul_add(inverse, self.exit_offset[axis]))
    }
}
