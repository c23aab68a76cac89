//! Lower bounds, in `f32`, on the distance from a point to eight boxes or eight triangles.
//!
//! For any vector `v`, no point of a convex set is nearer than the least `v . x / |v|` over its corners `x`,
//! taken from the point. So `v` may be found as roughly as we like, on however thin a triangle, and only the
//! dot products need an error bound. A good `v` makes the bound tight.
//!
//! Closures are avoided here, as they would not be compiled for the dispatched instruction set.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::accel::frame::{Frame, ROUNDING_F32};
use crate::accel::node::Node;
use crate::accel::tree::Leaf;
use crate::math::{Transform, Vec3, greater, lesser, normalizing_power};

/// A point is moved in to this many frame units, so that no square overflows.
const FAR: f64 = 1e6;

/// Added to squared lengths that divide. It only lowers a bound, and dwarfs what underflow loses.
const TINY: f32 = 1e-36;

/// Turns a length into a limit on gaps, which covers the errors that all lanes share.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    scale: f64,
    margin: f64,
}

impl Ruler {
    /// The cap is beyond any triangle, and short of a node's unused lanes. The factor covers a box's gap (one
    /// rounding in the difference, one and a half in the squares and their sum), and rounding and squaring this.
    #[inline(always)]
    pub(super) fn limit(&self, length: f64) -> f32 {
        lesser(length * self.scale + self.margin, 16.0 * FAR) as f32 * (1.0 + 8.0 * ROUNDING_F32)
    }
}

pub(super) trait Gaps {
    fn ruler(&self) -> &Ruler;
    fn squared_to_boxes<S: Simd>(&self, simd: S, node: &Node) -> f32x8<S>;
    fn to_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> f32x8<S>;
}

/// Distances in the tree's own space.
pub(super) struct Plain {
    point: [f32; 3],
    ruler: Ruler,
}

impl Plain {
    /// Moving the point in along an axis brings it nearer to all of the frame, so bounds stay bounds.
    ///
    /// Rounding moves it by `u |p|`, and moves a corner by as much plus a share that [`to_corners`] covers.
    /// Lengths are at most twice their largest component.
    #[inline]
    pub(super) fn new(frame: &Frame, point: Vec3) -> Self {
        let point = frame.enter(point).max(Vec3::splat(-FAR)).min(Vec3::splat(FAR));
        let margin = 4.0 * (f64::from(ROUNDING_F32) * point.max_abs() + frame.fuzz.length);
        Self { point: narrow(point), ruler: Ruler { scale: frame.scale, margin } }
    }

    /// The lowest and the highest corner of each box, from the point.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, node: &Node) -> [Wide<S>; 2] {
        let ([x0, x1, y0, y1, z0, z1], point) = (&node.planes, Wide::splat(simd, self.point));
        [Wide::load(simd, [x0, y0, z0]).minus(point), Wide::load(simd, [x1, y1, z1]).minus(point)]
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> [Wide<S>; 3] {
        let (x, y, z) = (leaf.coordinates(simd, 0), leaf.coordinates(simd, 1), leaf.coordinates(simd, 2));
        let point = Wide::splat(simd, self.point);
        [
            Wide(x[0], y[0], z[0]).minus(point),
            Wide(x[1], y[1], z[1]).minus(point),
            Wide(x[2], y[2], z[2]).minus(point),
        ]
    }
}

impl Gaps for Plain {
    #[inline(always)]
    fn ruler(&self) -> &Ruler {
        &self.ruler
    }

    #[inline(always)]
    fn squared_to_boxes<S: Simd>(&self, simd: S, node: &Node) -> f32x8<S> {
        let [low, high] = self.boxes(simd, node);
        let gap = Wide::least_within(low, high);
        gap.dot(gap)
    }

    #[inline(always)]
    fn to_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> f32x8<S> {
        to_corners(self.corners(simd, leaf))
    }
}

/// Distances after a linear map, which is scaled so that it lengthens nothing.
pub(super) struct Stretched {
    plain: Plain,
    columns: [[f32; 3]; 3],
    ruler: Ruler,
}

impl Stretched {
    /// Every corner is within `r = 2 (|p| + 1)` of the point. Rounding the point, the corner, their difference
    /// and the matrix moves its image by `u r` each, and the product by `3 u r`. For a box, the last dot product
    /// and the division add `8 u r`. A point that was moved in may be farther under the map, so nothing is culled.
    #[inline]
    pub(super) fn new(frame: &Frame, point: Vec3, stretch: &Transform) -> Self {
        let columns = stretch.columns();
        let shrink = normalizing_power(Vec3::from(columns.map(Vec3::length)).length());
        let reach = 2.0 * (frame.enter(point).max_abs() + 1.0);
        let margin = 16.0 * f64::from(ROUNDING_F32) * reach + 4.0 * frame.fuzz.length;
        Self {
            plain: Plain::new(frame, point),
            columns: columns.map(|column| narrow(column * shrink)),
            ruler: Ruler {
                scale: frame.scale * shrink,
                margin: if reach > FAR { greater(margin, 16.0 * FAR) } else { margin },
            },
        }
    }

    #[inline(always)]
    fn map<S: Simd>(&self, vector: Wide<S>) -> Wide<S> {
        let [x, y, z] = self.columns;
        let simd = vector.0.simd;
        Wide(
            vector.dot(Wide::splat(simd, [x[0], y[0], z[0]])),
            vector.dot(Wide::splat(simd, [x[1], y[1], z[1]])),
            vector.dot(Wide::splat(simd, [x[2], y[2], z[2]])),
        )
    }
}

impl Gaps for Stretched {
    #[inline(always)]
    fn ruler(&self) -> &Ruler {
        &self.ruler
    }

    /// `v` points at the image of the box's nearest point before the map, which is still the nearest unless the
    /// map shears.
    #[inline(always)]
    fn squared_to_boxes<S: Simd>(&self, simd: S, node: &Node) -> f32x8<S> {
        let ([low, high], [x, y, z]) = (self.plain.boxes(simd, node), self.columns);
        let v = self.map(Wide::least_within(low, high));
        let (x, y, z) =
            (v.dot(Wide::splat(simd, x)), v.dot(Wide::splat(simd, y)), v.dot(Wide::splat(simd, z)));
        let least = (x * low.0).min(x * high.0) + (y * low.1).min(y * high.1) + (z * low.2).min(z * high.2);
        let gap = least.max(0.0) / v.length();
        low.0.simd_le(high.0).select(gap * gap, f32x8::splat(simd, f32::MAX))
    }

    #[inline(always)]
    fn to_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> f32x8<S> {
        let [a, b, c] = self.plain.corners(simd, leaf);
        to_corners([self.map(a), self.map(b), self.map(c)])
    }
}

/// A bound on the distance from the origin to each triangle. One of the normal and the nearest point of the
/// outline is the best `v`, so no test is needed for which.
///
/// # Error bound
/// In units of `u` times the farthest corner's distance: 1 from rounding the corner, 1 from subtracting the
/// point, 3 from the dot product, 3 from the length and 1 from the division; we use 12. That distance is at
/// most the outline's plus the longest edge.
#[inline(always)]
fn to_corners<S: Simd>([a, b, c]: [Wide<S>; 3]) -> f32x8<S> {
    let (ab, bc, ca) = (b.minus(a), c.minus(b), a.minus(c));
    let outline = a.least_along(ab).shorter(b.least_along(bc)).shorter(c.least_along(ca));
    let outline_length = outline.length();
    let by_outline = outline.dot(a).min(outline.dot(b)).min(outline.dot(c)) / outline_length;

    let normal = ab.cross(bc);
    let (first, second, third) = (normal.dot(a), normal.dot(b), normal.dot(c));
    let by_normal = first.min(second).min(third).max(-first.max(second).max(third)) / normal.length();

    let reach = outline_length + ab.dot(ab).max(bc.dot(bc)).max(ca.dot(ca)).sqrt();
    reach.mul_add(-12.0 * ROUNDING_F32, by_outline.max(by_normal))
}

fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

/// Eight vectors.
#[derive(Clone, Copy)]
struct Wide<S: Simd>(f32x8<S>, f32x8<S>, f32x8<S>);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self(f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z))
    }

    #[inline(always)]
    fn load(simd: S, [x, y, z]: [&[f32; 8]; 3]) -> Self {
        Self(f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z))
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        self.0.mul_add(other.0, self.1.mul_add(other.1, self.2 * other.2))
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self {
        Self(
            self.1.mul_sub(other.2, self.2 * other.1),
            self.2.mul_sub(other.0, self.0 * other.2),
            self.0.mul_sub(other.1, self.1 * other.0),
        )
    }

    /// Never zero.
    #[inline(always)]
    fn length(self) -> f32x8<S> {
        (self.dot(self) + TINY).sqrt()
    }

    #[inline(always)]
    fn shorter(self, other: Self) -> Self {
        let keep = self.dot(self).simd_le(other.dot(other));
        Self(keep.select(self.0, other.0), keep.select(self.1, other.1), keep.select(self.2, other.2))
    }

    /// The shortest vector in a box.
    #[inline(always)]
    fn least_within(low: Self, high: Self) -> Self {
        Self(high.0.min(0.0).max(low.0), high.1.min(0.0).max(low.1), high.2.min(0.0).max(low.2))
    }

    /// The shortest vector from this one to this one plus `edge`.
    #[inline(always)]
    fn least_along(self, edge: Self) -> Self {
        let share = (-self.dot(edge) / (edge.dot(edge) + TINY)).max(0.0).min(1.0);
        Self(edge.0.mul_add(share, self.0), edge.1.mul_add(share, self.1), edge.2.mul_add(share, self.2))
    }
}
