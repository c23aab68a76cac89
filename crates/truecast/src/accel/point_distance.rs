//! Finds triangles in order of their distance from a point, by lower bounds in `f32`.
//!
//! For any vector `v`, no point of a convex set is nearer than the least `v . x / |v|` over its corners `x`,
//! taken from the point. So `v` may be found as roughly as we like, on however thin a triangle, and only the
//! dot products need an error bound. A good `v` makes the bound tight.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::bvh::Bvh;
use super::dispatch;
use super::frame::{Frame, ROUNDING_F32};
use super::leaf::Leaf;
use super::leaf::TriangleRef;
use super::node::Node;
use super::ranked::{Ranking, walk};
use super::simd::level;
use super::vectors::{Vectors, narrow};
use crate::math::{Transform, Vec3, greater, lesser, normalizing_power};

/// A point is moved in to this many frame units, so that no square overflows.
const FAR: f64 = 1e6;

impl Bvh {
    /// Finds the triangles that may lie within `limit` of `point`, roughly nearest first.
    ///
    /// `point` is in the tree's space, and lengths are measured after the linear part of `stretch`. `visit`
    /// decides a triangle and returns the new limit. Limits may be short by a few roundings of `f64`.
    pub(crate) fn near_point(
        &self,
        point: Vec3,
        stretch: Option<&Transform>,
        limit: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        if let Some(stretch) = stretch {
            let gaps = Stretched::new(&self.frame, point, stretch);
            dispatch!(level(), simd => walk(simd, self, &gaps, limit, visit));
        } else {
            let gaps = Plain::new(&self.frame, point);
            dispatch!(level(), simd => walk(simd, self, &gaps, limit, visit));
        }
    }
}

/// Turns a length into a limit on gaps, which covers the errors that all lanes share.
#[derive(Clone, Copy)]
struct LengthScale {
    scale: f64,
    margin: f64,
}

impl LengthScale {
    /// The cap is beyond any triangle, and short of a node's unused lanes. The factor covers a box's gap (one
    /// rounding in the difference, one and a half in the squares and their sum), and rounding and squaring this.
    #[inline(always)]
    fn limit(&self, length: f64) -> f32 {
        lesser(length * self.scale + self.margin, 16.0 * FAR) as f32 * (1.0 + 8.0 * ROUNDING_F32)
    }
}

/// Distances in the tree's own space. Those to boxes are squared.
struct Plain {
    point: [f32; 3],
    lengths: LengthScale,
}

impl Plain {
    /// Moving the point in along an axis brings it nearer to all of the frame, so bounds stay bounds.
    ///
    /// Rounding moves it by `u |p|`, and moves a corner by as much plus a share that [`to_corners`] covers.
    /// Lengths are at most twice their largest component.
    #[inline]
    fn new(frame: &Frame, point: Vec3) -> Self {
        let point = frame.enter(point).max(Vec3::splat(-FAR)).min(Vec3::splat(FAR));
        let margin = 4.0 * (f64::from(ROUNDING_F32) * point.max_abs() + frame.padding.length);
        Self { point: narrow(point), lengths: LengthScale { scale: frame.scale, margin } }
    }

    /// The lowest and the highest corner of each box, from the point.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, node: &Node) -> [Vectors<S>; 2] {
        let ([low, high], point) = (Vectors::boxes(simd, node), Vectors::splat(simd, self.point));
        [low.minus(point), high.minus(point)]
    }
}

impl Ranking for Plain {
    #[inline(always)]
    fn limit(&self, length: f64) -> f32 {
        self.lengths.limit(length)
    }

    #[inline(always)]
    fn box_limit(limit: f32) -> f32 {
        limit * limit
    }

    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, _: f32) -> f32x8<S> {
        let [low, high] = self.boxes(simd, node);
        let gap = Vectors::least_within(low, high);
        gap.dot(gap)
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, _: f32) -> f32x8<S> {
        to_corners(Vectors::corners(simd, leaf, self.point))
    }
}

/// Distances after a linear map, which is scaled so that it lengthens nothing.
struct Stretched {
    plain: Plain,
    columns: [[f32; 3]; 3],
    lengths: LengthScale,
}

impl Stretched {
    /// Every corner is within `r = 2 (|p| + 1)` of the point. Rounding the point, the corner, their difference
    /// and the matrix moves its image by `u r` each, and the product by `3 u r`. For a box, the last dot product
    /// and the division add `8 u r`. A point that was moved in may be farther under the map, so nothing is culled.
    #[inline]
    fn new(frame: &Frame, point: Vec3, stretch: &Transform) -> Self {
        let columns = stretch.columns();
        let shrink = normalizing_power(Vec3::from(columns.map(Vec3::length)).length());
        let reach = 2.0 * (frame.enter(point).max_abs() + 1.0);
        let margin = 16.0 * f64::from(ROUNDING_F32) * reach + 4.0 * frame.padding.length;
        Self {
            plain: Plain::new(frame, point),
            columns: columns.map(|column| narrow(column * shrink)),
            lengths: LengthScale {
                scale: frame.scale * shrink,
                margin: if reach > FAR { greater(margin, 16.0 * FAR) } else { margin },
            },
        }
    }

    #[inline(always)]
    fn map<S: Simd>(&self, vector: Vectors<S>) -> Vectors<S> {
        let [x, y, z] = self.columns;
        let simd = vector.0.simd;
        Vectors(
            vector.dot(Vectors::splat(simd, [x[0], y[0], z[0]])),
            vector.dot(Vectors::splat(simd, [x[1], y[1], z[1]])),
            vector.dot(Vectors::splat(simd, [x[2], y[2], z[2]])),
        )
    }
}

impl Ranking for Stretched {
    #[inline(always)]
    fn limit(&self, length: f64) -> f32 {
        self.lengths.limit(length)
    }

    #[inline(always)]
    fn box_limit(limit: f32) -> f32 {
        limit * limit
    }

    /// `v` points at the image of the box's nearest point before the map, which is still the nearest unless the
    /// map shears.
    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, _: f32) -> f32x8<S> {
        let ([low, high], [x, y, z]) = (self.plain.boxes(simd, node), self.columns);
        let v = self.map(Vectors::least_within(low, high));
        let (x, y, z) =
            (v.dot(Vectors::splat(simd, x)), v.dot(Vectors::splat(simd, y)), v.dot(Vectors::splat(simd, z)));
        let least = (x * low.0).min(x * high.0) + (y * low.1).min(y * high.1) + (z * low.2).min(z * high.2);
        let gap = least.max(0.0) / v.length();
        low.0.simd_le(high.0).select(gap * gap, f32x8::splat(simd, f32::MAX))
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, _: f32) -> f32x8<S> {
        let [a, b, c] = Vectors::corners(simd, leaf, self.plain.point);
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
fn to_corners<S: Simd>([a, b, c]: [Vectors<S>; 3]) -> f32x8<S> {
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
