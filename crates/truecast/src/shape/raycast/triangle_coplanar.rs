//! Intersects a line with a triangle whose plane contains it. The 2D problem is solved with exact signs, in the
//! projection along the normal's longest axis.

use std::cmp::Ordering;

use super::RayLine;
use super::intersection::LineIntersection;
use super::parameter::{ExactFormula, ExactParameter, Parameter};
use super::triangle_point::barycentrics;
use crate::math::Vec3;
use crate::math::exact::{ExactVec3, ExtendedF64, accurate};

/// The segment that the line shares with the triangle, if any. `normal` is the triangle's unit normal, and `on_line`
/// marks corners that are already known to be on the line.
pub(super) fn intersect(
    line: &RayLine<'_>,
    corners: &[Vec3; 3],
    normal: Vec3,
    on_line: [bool; 3],
) -> Option<LineIntersection> {
    let axis = normal.longest_axis();
    // A corner's value is proportional to its signed distance from the line. An edge is crossed if the signs at its
    // ends differ.
    let mut sides = [ExtendedF64::ZERO; 3];
    for corner in (0..3).filter(|&corner| !on_line[corner]) {
        let point = corners[corner];
        sides[corner] = line
            .cross_component(point - line.origin, line.direction, axis)
            .unwrap_or_else(|| accurate!(line.exact_offset(point).cross_at(&line.exact_direction(), axis)));
    }
    let order = |a: Parameter, b: Parameter| {
        if a.is_on_same_plane(b) {
            return Ordering::Equal;
        }
        a.compare(b, || [a, b].map(|parameter| ExactParameter { line: *line, points: *corners, parameter }))
    };
    let mut span: Option<(usize, Parameter, Parameter)> = None;
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        if sides[from].sign() == sides[to].sign() {
            continue;
        }
        let mut has_weight = [false; 3];
        (has_weight[from], has_weight[to]) = (!sides[to].is_zero(), !sides[from].is_zero());
        let formula = ExactFormula::Edge { corner: from as u8, axis: axis as u8 };
        let crossing = Parameter::on_triangle(line, corners, formula, has_weight);
        span = Some(match span {
            None => (from, crossing, crossing),
            Some((_, first, last)) if order(crossing, first).is_lt() => (from, crossing, last),
            Some((edge, first, last)) if order(crossing, last).is_ge() => (edge, first, crossing),
            Some(span) => span,
        });
    }
    let (from, first, last) = span?;

    // The line divides an edge in the ratio of the ends' distances from it.
    let to = (from + 1) % 3;
    let mut weights = [ExtendedF64::ZERO; 3];
    (weights[from], weights[to]) = (sides[to], sides[from]);
    let intersection = LineIntersection::grazing(first, Some(last), normal);
    Some(LineIntersection { barycentrics: barycentrics(ExtendedF64::proportions(weights)), ..intersection })
}

/// The barycentric coordinates of the line's point at `t`, which must be in the triangle to within rounding.
pub(super) fn barycentrics_at(line: &RayLine<'_>, corners: &[Vec3; 3], normal: Vec3, t: f64) -> [f64; 2] {
    let (axis, point) = (normal.longest_axis(), line.at(t));
    let weight = |corner: usize| {
        let (from, to) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
        accurate!(ExactVec3::between(point, from).cross_at(&ExactVec3::between(point, to), axis))
    };
    barycentrics((ExtendedF64::proportions([0, 1, 2].map(weight)) * normal[axis].signum()).max(Vec3::ZERO))
}
