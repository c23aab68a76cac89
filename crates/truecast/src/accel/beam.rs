//! A ray as the kernels see it: in the tree's frame, in `f32`, with bounds on all that rounding did to it.
//!
//! The ray is re-based on the plane through the frame's centre across its longest axis, and measured by
//! *depth* along that axis. Inside the frame its numbers are then all small, however far away it starts.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x4};

use super::frame::{Frame, ROUNDING_F32};
use super::node::Node;
use super::tree::PlaneRow;
use crate::math::{Real, Reals, Vec3};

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

/// The two axes across a direction, then its longest.
#[inline(always)]
pub(super) fn axes_of(direction: Vec3) -> [usize; 3] {
    let along = direction.longest_axis();
    [0b00_10_01 >> (2 * along) & 3, 0b01_00_10 >> (2 * along) & 3, along]
}

/// Measures one beam, or a vector of them, by depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler<R> {
    /// How far the true ray may lie from the re-based one, along each axis.
    pub(super) fuzz: R,
    origin_depth: R,
    depth_per_t: R,
    margin: R,
}

impl<R: Real> Ruler<R> {
    /// `distance` is the origin's largest coordinate in the frame, and `speed` the direction's size along its axis.
    #[inline(always)]
    pub(super) fn new(frame: &Frame, distance: R, origin_depth: R, speed: R, blur: f64) -> Self {
        let fuzz = distance.times(frame.fuzz.per_distance).plus(frame.fuzz.length + blur * frame.scale);
        Self {
            // From so far away `f64` cannot tell where the ray crosses the frame, so nothing is culled.
            fuzz: R::select(fuzz.is_below(fuzz.constant(1.0)), fuzz, fuzz.constant(64.0)),
            origin_depth,
            depth_per_t: speed.times(frame.scale),
            // A parameter in the frame spans at most `|origin_depth| + 2` in depth. Rounding to `f32` adds `2 u`.
            margin: (origin_depth.abs().times(PARAMETER_ERROR) + fuzz)
                .plus(2.0 * (PARAMETER_ERROR + f64::from(ROUNDING_F32))),
        }
    }

    /// A depth no greater than that of `t`, and one no less. Both stay within twice the frame.
    #[inline(always)]
    pub(super) fn bracket(&self, t: R) -> [R; 2] {
        let depth = self.origin_depth + t * self.depth_per_t;
        [confine(depth - self.margin, 2.0), confine(depth + self.margin, 2.0)]
    }

    /// A depth no less than that of `t`, except that minus infinity, which ends a ray, is kept.
    #[inline(always)]
    pub(super) fn limit(&self, t: R) -> R {
        R::select(t.is_below(t.constant(f64::MIN)), t, self.bracket(t)[1])
    }
}

impl Ruler<f64> {
    /// The [`bracket`](Self::bracket)s of a beam's two ends, in one vector.
    #[inline(always)]
    pub(super) fn brackets<S: Simd>(&self, simd: S, beam: &Beam) -> f32x4<S> {
        let ends = f64x4::load_array(simd, [beam.near, beam.near, beam.far, beam.far]);
        let margins = f64x4::load_array(simd, [-1.0, 1.0, -1.0, 1.0]).mul_add(self.margin, self.origin_depth);
        narrow(ends.mul_add(self.depth_per_t, margins)).max(-2.0).min(2.0)
    }

    /// The limit that a judge's verdict sets on a beam that is measured `along` an axis. Few rays need it, so the
    /// kernels keep no ruler.
    #[inline(never)]
    pub(super) fn verdict(frame: &Frame, beam: &Beam, along: usize, t: f64) -> f32 {
        let (origin, speed) = (frame.enter(beam.origin), beam.direction.pick(along));
        Self::new(frame, origin.max_abs(), origin.pick(along) * speed.sign(), speed.abs(), beam.blur).limit(t)
            as f32
    }
}

/// A line with a base beyond this misses the frame, and still does once moved in to it.
pub(super) const FARTHEST_BASE: f64 = 16.0;

/// A vector of beams, re-based across an axis: at depth `s` each is at `base + slope * sign * s`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rebased<R> {
    pub(super) base: [R; 2],
    pub(super) slope: [R; 2],
    /// 1 if the beam runs up the axis, -1 if down.
    pub(super) sign: R,
    pub(super) ruler: Ruler<R>,
}

impl<R: Real> Rebased<R> {
    /// `offset` is the origin less the frame's centre. In both vectors the axis along the beam comes last.
    #[inline(always)]
    pub(super) fn new(frame: &Frame, offset: Reals<R>, Reals([dx, dy, along]): Reals<R>, blur: f64) -> Self {
        let origin = Reals([
            offset.0[0].times(frame.scale),
            offset.0[1].times(frame.scale),
            offset.0[2].times(frame.scale),
        ]);
        let ([x, y, start], inverse) = (origin.0, along.constant(1.0) / along);
        let (slope, sign) = ([dx * inverse, dy * inverse], along.sign());
        Self {
            base: [
                confine(x - slope[0] * start, FARTHEST_BASE),
                confine(y - slope[1] * start, FARTHEST_BASE),
            ],
            slope,
            sign,
            ruler: Ruler::new(frame, origin.max_abs(), start * sign, along.abs(), blur),
        }
    }
}

#[inline(always)]
pub(super) fn narrow<S: Simd>(values: f64x4<S>) -> f32x4<S> {
    values.narrow(values).split().0
}

#[inline(always)]
fn confine<R: Real>(value: R, size: f64) -> R {
    value.greater(value.constant(-size)).lesser(value.constant(size))
}

/// One axis of the slab test, for rays or axes in lanes: a plane `p` is crossed at depth `p * inverse + offset`.
///
/// # Error bound
/// In units of `u`, the term `p * inverse` is off by 2 from the inverse (the slope's rounding and the
/// division), 1 from the product where it is not fused, 1 from the sum and 1 from rounding the vertex;
/// growing the plane rounds once more. The offset is off by the same 2, 1 and 1, and by 2 from rounding
/// and padding the base. So it is enough to move planes outward by `8 u |p|`, which the builder does, and
/// the base by `8 u |base|` plus the fuzz, which this does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab<V> {
    pub(super) inverse: V,
    pub(super) low_offset: V,
    pub(super) high_offset: V,
}

impl<V> Slab<V> {
    /// `step` is the change in the coordinate for 1 in depth.
    #[inline(always)]
    pub(super) fn new<S: Simd>(base: V, step: V, fuzz: V) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        Self::with_inverse(
            base,
            V::splat(base.token(), 1.0) / step.abs().max(LEAST_SLOPE).copysign(step),
            fuzz,
        )
    }

    #[inline(always)]
    pub(super) fn with_inverse<S: Simd>(base: V, inverse: V, fuzz: V) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let pad = base.abs().mul_add(8.0 * ROUNDING_F32, fuzz + fuzz);
        Self { inverse, low_offset: -(base + pad) * inverse, high_offset: (pad - base) * inverse }
    }

    /// The offsets for the plane that the ray enters by, and the one that it leaves by.
    #[inline(always)]
    pub(super) fn offsets<S: Simd>(&self) -> [V; 2]
    where
        V: SimdFloat<S, Element = f32>,
    {
        [self.low_offset.min(self.high_offset), self.low_offset.max(self.high_offset)]
    }
}

/// One ray's slab test against the eight boxes of a node. The arrays have the axes in any one order.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoxTest {
    pub(super) inverse: [f32; 3],
    pub(super) entry_offset: [f32; 3],
    pub(super) exit_offset: [f32; 3],
    /// The planes that the ray enters by.
    pub(super) entry_planes: [PlaneRow; 3],
    pub(super) octant: u32,
}

impl BoxTest {
    /// The depths at which the ray enters and leaves each box, within `near` to `far`.
    #[inline(always)]
    pub(super) fn spans<S: Simd>(&self, simd: S, node: &Node, near: f32, far: f32) -> (f32x8<S>, f32x8<S>) {
        let (x, y, z) = (self.slab(simd, node, 0), self.slab(simd, node, 1), self.slab(simd, node, 2));
        (x.0.max(y.0).max(z.0.max(near)), x.1.min(y.1).min(z.1.min(far)))
    }

    #[inline(always)]
    fn slab<S: Simd>(&self, simd: S, node: &Node, at: usize) -> (f32x8<S>, f32x8<S>) {
        let (row, inverse) = (self.entry_planes[at], self.inverse[at]);
        let entry = f32x8::load_array_ref(simd, row.of(node));
        let exit = f32x8::load_array_ref(simd, row.opposite().of(node));
        (entry.mul_add(inverse, self.entry_offset[at]), exit.mul_add(inverse, self.exit_offset[at]))
    }
}
