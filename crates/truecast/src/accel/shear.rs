//! The `f32` ray-triangle test, with a bound on its error. A lane is a triangle or a ray, as the caller likes.
//!
//! Corners are sheared so that the ray becomes the origin of a plane, and the signs of three edge functions
//! say whether the triangle covers it (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
//!
//! # Error bound
//! Let `u = 2^-24`, let corners lie in the frame's cube, and let no slope exceed `S`. A ray that meets the
//! cube has `|base| <= 1 + S`.
//!
//! 1. A sheared coordinate is `(x - base) - slope z`. It is off by `(1 + S) u` from rounding the corner,
//!    `(1 + S) u` from the base, `S u` from the slope, `S u` from the product and `(2 + S) u` from the
//!    difference: under `5 (1 + S) u`. Padding in x and z adds `(1 + S) padding`. Call the total `δ`.
//! 2. Let `m` be the largest of the six sheared coordinates. The last subtraction rounds each by `u m`
//!    more. An edge function `x1 y2 - y1 x2` is then off by `4 m (δ + u m) + 2 δ²` from its inputs and
//!    `4 u m²` from its own three roundings. We use `E = m (4 δ + 16 u m) + 2 δ²`, with `8 u m²` spare.
//! 3. The depth is the mean of the corners' depths, weighted by the edge functions. The true weights sum
//!    to zero about the true depth, so the computed mean is off by at most `3 E span / |sum|`, where `span`
//!    is the triangle's extent in depth. A fourth `E` covers rounding in the weighted sum, and `δ` covers
//!    the depths themselves. Underflow is far below `2 δ²`.

use fearless_simd::prelude::*;

use super::frame::ROUNDING_F32;
use super::query::Faces;
use super::shuffle::greater_magnitude;

/// `δ` for rays with slopes up to `steepest`.
#[inline(always)]
pub(super) fn coordinate_error(steepest: f32, padding: f32) -> f32 {
    (1.0 + steepest) * (5.0 * ROUNDING_F32 + 2.0 * padding)
}

/// `E` for sheared coordinates up to `size`.
#[inline(always)]
pub(super) fn edge_error<S: Simd, V: SimdFloat<S, Element = f32>>(size: V, delta: f32) -> V {
    size.mul_add(size.mul_add(16.0 * ROUNDING_F32, 4.0 * delta), 2.0 * delta * delta)
}

/// Face culling without a branch. An infinite cap on the edge functions either changes nothing or turns every hit of
/// that winding into a miss.
#[derive(Clone, Copy, Debug)]
pub(super) struct Windings {
    pub(super) positive_cap: f32,
    pub(super) negative_cap: f32,
}

impl Windings {
    /// The edge functions add up to `normal . direction / direction.z`, so for a ray that runs up its axis they are
    /// positive on a back face.
    #[inline(always)]
    pub(super) fn new(faces: Faces, runs_down: bool) -> Self {
        const fn caps(positive: bool, negative: bool) -> Windings {
            const CAPS: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];
            Windings { positive_cap: CAPS[positive as usize], negative_cap: CAPS[!negative as usize] }
        }
        const fn either_way(front: bool, back: bool) -> [Windings; 2] {
            [caps(back, front), caps(front, back)]
        }
        static BY_FACES: [[Windings; 2]; 4] = [
            either_way(false, false),
            either_way(true, false),
            either_way(false, true),
            either_way(true, true),
        ];
        BY_FACES[faces.bits()][usize::from(runs_down)]
    }
}

/// Triangles as rays see them.
#[derive(Clone, Copy)]
pub(super) struct Sheared<V> {
    x: [V; 3],
    y: [V; 3],
    pub(super) edges: [V; 3],
}

impl<V> Sheared<V> {
    /// `base` and `back_slope`, which is minus the slope, are across the ray's axis; `z` is along it.
    #[inline(always)]
    pub(super) fn new<S: Simd>([x, y, z]: [[V; 3]; 3], base: [V; 2], back_slope: [V; 2]) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let x = [
            z[0].mul_add(back_slope[0], x[0] - base[0]),
            z[1].mul_add(back_slope[0], x[1] - base[0]),
            z[2].mul_add(back_slope[0], x[2] - base[0]),
        ];
        let y = [
            z[0].mul_add(back_slope[1], y[0] - base[1]),
            z[1].mul_add(back_slope[1], y[1] - base[1]),
            z[2].mul_add(back_slope[1], y[2] - base[1]),
        ];
        let edges = [
            x[1].mul_sub(y[2], y[1] * x[2]),
            x[2].mul_sub(y[0], y[2] * x[0]),
            x[0].mul_sub(y[1], y[0] * x[1]),
        ];
        Self { x, y, edges }
    }

    /// How far inside the ray is, in a winding that counts. Above `E` is a certain hit, and below `-E` a certain
    /// miss or a culled face.
    #[inline(always)]
    pub(super) fn inset<S: Simd>(&self, windings: Windings) -> V
    where
        V: SimdFloat<S, Element = f32>,
    {
        let [a, b, c] = self.edges;
        a.min(b).min(c.min(windings.positive_cap)).max(-a.max(b).max(c.max(windings.negative_cap)))
    }

    /// `E`.
    #[inline(always)]
    pub(super) fn error<S: Simd>(&self, delta: f32) -> V
    where
        V: SimdFloat<S, Element = f32>,
    {
        let (x, y) = (self.x, self.y);
        let size = greater_magnitude(greater_magnitude(x[0], y[0]), greater_magnitude(x[1], y[1]));
        let size = greater_magnitude(size, greater_magnitude(x[2], y[2]));
        edge_error(size, delta)
    }
}

/// Depths between which the hit lies, if there is one, from the edge functions and the corners' `depths`.
#[inline(always)]
pub(super) fn depth<S: Simd, V: SimdFloat<S, Element = f32>>(
    edges: [V; 3],
    depths: [V; 3],
    error: V,
    delta: V,
) -> (V, V) {
    let ([a, b, c], [first, second, third]) = (edges, depths);
    let (lowest, highest) = (first.min(second).min(third), first.max(second).max(third));
    let sum = a + b + c;
    // With a sum near zero the interval grows to the whole triangle, and stays finite.
    let share = V::splat(sum.token(), 1.0) / sum.abs().max(1e-30);
    let mean = b.mul_add(second - first, c * (third - first)).mul_add(share.copysign(sum), first);
    let doubt = error * ((highest - lowest) * 4.0) * share;
    ((mean - doubt).max(lowest) - delta, (mean + doubt).min(highest) + delta)
}
