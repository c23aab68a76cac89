//! The culling stage of a closest-point query: finds the triangles of a BLAS near a point, roughly nearest
//! first, by lower bounds in `f32`.
//!
//! The bounds come from separating planes. Put the query point at the origin. For any vector `v`, no point of
//! a convex set is nearer than the minimum of `v . x / |v|` over the set's vertices `x`. So `v` may be
//! computed inaccurately, even for a very thin triangle, and only the dot products need an error bound. The
//! closer `v` is to the direction of the closest point, the tighter the bound is.
//!
//! In the error bounds, `u` is the unit roundoff of `f32` and `p` is the point in the BVH's frame.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::bvh::Bvh;
use super::frame::{BvhFrame, ROUNDING_F32};
use super::leaf::{Leaf, TriangleRef};
use super::node::Node;
use super::ordered_traversal::{LowerBounds, traverse_ordered};
use super::simd::{dispatch, level};
use super::vec3x8::{Vec3x8, narrow};
use crate::math::{Transform, Vec3, greater, lesser, normalizing_power};

/// The query point is clamped to this many frame units, so that no square overflows.
const MAX_COORDINATE: f64 = 1e6;

impl Bvh {
    /// Visits the triangles that may lie within `limit` of `point`, roughly nearest first.
    ///
    /// `point` is in the BVH's space. If `metric` is given, distances are measured after applying its linear
    /// part, which is how a scaled instance gets world distances. `visit` tests a triangle and returns the
    /// limit for the rest of the search. A limit may be too small by a few roundings of `f64` without losing
    /// a triangle.
    pub(crate) fn near_point(
        &self,
        point: Vec3,
        metric: Option<&Transform>,
        limit: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        if let Some(metric) = metric {
            let bounds = TransformedPointBounds::new(&self.frame, point, metric);
            dispatch!(level(), simd => traverse_ordered(simd, self, &bounds, limit, visit));
        } else {
            let bounds = PointBounds::new(&self.frame, point);
            dispatch!(level(), simd => traverse_ordered(simd, self, &bounds, limit, visit));
        }
    }
}

/// Converts the caller's distance to a limit on the `f32` lower bounds.
#[derive(Clone, Copy)]
struct LengthScale {
    scale: f64,
    /// Covers the errors that are the same for every box and triangle.
    margin: f64,
}

impl LengthScale {
    /// The cap is greater than the distance to any triangle, and less than that to a node's unused lanes. The
    /// final factor covers the error in the distance to a box (one rounding in the difference, and one and a
    /// half in the squares and their sum), and the errors of rounding and squaring this limit.
    #[inline(always)]
    fn limit(&self, length: f64) -> f32 {
        lesser(length * self.scale + self.margin, 16.0 * MAX_COORDINATE) as f32 * (1.0 + 8.0 * ROUNDING_F32)
    }
}

/// Lower bounds on distances in the BVH's own space. The bounds for boxes are squared.
struct PointBounds {
    point: [f32; 3],
    lengths: LengthScale,
}

impl PointBounds {
    /// Clamping a coordinate brings the point nearer to everything in the frame, so the bounds remain valid.
    ///
    /// Rounding to `f32` moves the point by `u |p|`. It moves a vertex by as much, plus a share of its
    /// distance from the point that [`triangle_lower_bounds`] covers. A vector's length is at most twice its
    /// largest component, which gives the factor 4.
    #[inline]
    fn new(frame: &BvhFrame, point: Vec3) -> Self {
        let point = frame.enter(point).max(Vec3::splat(-MAX_COORDINATE)).min(Vec3::splat(MAX_COORDINATE));
        let margin = 4.0 * (f64::from(ROUNDING_F32) * point.max_abs() + frame.padding.length);
        Self { point: narrow(point), lengths: LengthScale { scale: frame.scale, margin } }
    }

    /// The minimum and maximum corner of each of a node's boxes, relative to the point.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, node: &Node) -> [Vec3x8<S>; 2] {
        let ([low, high], point) = (Vec3x8::boxes(simd, node), Vec3x8::splat(simd, self.point));
        [low.minus(point), high.minus(point)]
    }
}

impl LowerBounds for PointBounds {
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
        let gap = Vec3x8::closest_in_box(low, high);
        gap.dot(gap)
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, _: f32) -> f32x8<S> {
        triangle_lower_bounds(Vec3x8::corners(simd, leaf, self.point))
    }
}

/// Lower bounds on distances after a linear map. The map is scaled by a power of two so that it lengthens no
/// vector.
struct TransformedPointBounds {
    untransformed: PointBounds,
    columns: [[f32; 3]; 3],
    lengths: LengthScale,
}

impl TransformedPointBounds {
    /// Every vertex is within `r = 2 (|p| + 1)` of the point. Rounding the point, the vertex, their
    /// difference and the matrix each moves the image by `u r`, and the matrix product moves it by `3 u r`.
    /// For a box, the last dot product and the division add `8 u r`.
    ///
    /// Clamping may increase a distance under the map, so nothing is culled for a point that may have been
    /// clamped.
    #[inline]
    fn new(frame: &BvhFrame, point: Vec3, metric: &Transform) -> Self {
        let columns = metric.columns();
        let shrink = normalizing_power(Vec3::from(columns.map(Vec3::length)).length());
        let farthest = 2.0 * (frame.enter(point).max_abs() + 1.0);
        let margin = 16.0 * f64::from(ROUNDING_F32) * farthest + 4.0 * frame.padding.length;
        Self {
            untransformed: PointBounds::new(frame, point),
            columns: columns.map(|column| narrow(column * shrink)),
            lengths: LengthScale {
                scale: frame.scale * shrink,
                margin: if farthest > MAX_COORDINATE {
                    greater(margin, 16.0 * MAX_COORDINATE)
                } else {
                    margin
                },
            },
        }
    }

    #[inline(always)]
    fn map<S: Simd>(&self, vector: Vec3x8<S>) -> Vec3x8<S> {
        let [x, y, z] = self.columns;
        let simd = vector.0.simd;
        Vec3x8(
            vector.dot(Vec3x8::splat(simd, [x[0], y[0], z[0]])),
            vector.dot(Vec3x8::splat(simd, [x[1], y[1], z[1]])),
            vector.dot(Vec3x8::splat(simd, [x[2], y[2], z[2]])),
        )
    }
}

impl LowerBounds for TransformedPointBounds {
    #[inline(always)]
    fn limit(&self, length: f64) -> f32 {
        self.lengths.limit(length)
    }

    #[inline(always)]
    fn box_limit(limit: f32) -> f32 {
        limit * limit
    }

    /// `v` is the image of the box's closest point before the map. That is still the closest point afterwards
    /// unless the map shears, and the bound is valid in any case.
    #[inline(always)]
    fn of_boxes<S: Simd>(&self, simd: S, node: &Node, _: f32) -> f32x8<S> {
        let ([low, high], [x, y, z]) = (self.untransformed.boxes(simd, node), self.columns);
        let v = self.map(Vec3x8::closest_in_box(low, high));
        let (x, y, z) =
            (v.dot(Vec3x8::splat(simd, x)), v.dot(Vec3x8::splat(simd, y)), v.dot(Vec3x8::splat(simd, z)));
        let least = (x * low.0).min(x * high.0) + (y * low.1).min(y * high.1) + (z * low.2).min(z * high.2);
        let gap = least.max(0.0) / v.length();
        low.0.simd_le(high.0).select(gap * gap, f32x8::splat(simd, f32::MAX))
    }

    #[inline(always)]
    fn of_triangles<S: Simd>(&self, simd: S, leaf: Leaf<'_>, _: f32) -> f32x8<S> {
        let [a, b, c] = Vec3x8::corners(simd, leaf, self.untransformed.point);
        triangle_lower_bounds([self.map(a), self.map(b), self.map(c)])
    }
}

/// Returns a lower bound on the distance from the origin to each of eight triangles. The best `v` is either
/// the normal or the closest point on the edges. Both give valid bounds, so the greater is taken without
/// testing which case applies.
///
/// # Error bound
/// In units of `u` times the distance to the farthest vertex, the error is 1 from rounding the vertex, 1 from
/// subtracting the point, 3 from the dot product, 3 from the length and 1 from the division. The code allows
/// 12. The distance to the farthest vertex is at most the distance to the edges plus the longest edge.
#[inline(always)]
fn triangle_lower_bounds<S: Simd>([a, b, c]: [Vec3x8<S>; 3]) -> f32x8<S> {
    let (ab, bc, ca) = (b.minus(a), c.minus(b), a.minus(c));
    let to_edges =
        a.closest_on_segment(ab).shorter(b.closest_on_segment(bc)).shorter(c.closest_on_segment(ca));
    let edge_distance = to_edges.length();
    let by_edges = to_edges.dot(a).min(to_edges.dot(b)).min(to_edges.dot(c)) / edge_distance;

    let normal = ab.cross(bc);
    let (first, second, third) = (normal.dot(a), normal.dot(b), normal.dot(c));
    let by_normal = first.min(second).min(third).max(-first.max(second).max(third)) / normal.length();

    let farthest = edge_distance + ab.dot(ab).max(bc.dot(bc)).max(ca.dot(ca)).sqrt();
    farthest.mul_add(-12.0 * ROUNDING_F32, by_edges.max(by_normal))
}
