//! Intersects a line with a triangle whose plane contains it. The 2D problem is solved with exact signs, in the
//! projection along the normal's longest axis.

use super::RayLine;
use super::intersection::LineIntersection;
use super::parameter::{ExactFormula, ExactParameter};
use super::triangle_point::barycentrics;
use crate::math::Vec3;
use crate::math::exact::{ExactVec3, ExtendedF64, accurate};

/// The segment that the line shares with the triangle, if any. `normal` is the triangle's unit normal.
pub(super) fn intersect(line: &RayLine<'_>, corners: &[Vec3; 3], normal: Vec3) -> Option<LineIntersection> {
    let axis = normal.longest_axis();
    // A corner's value is proportional to its signed distance from the line. An edge is crossed if the signs at its
    // ends differ.
    let sides =
        corners.map(|corner| accurate!(line.exact_offset(corner).cross_at(&line.exact_direction(), axis)));
    let crossed = |&corner: &usize| sides[corner].sign() != sides[(corner + 1) % 3].sign();
    let crossings = [0, 1, 2].map(|corner| {
        let formula = ExactFormula::Edge { corner: corner as u8, axis: axis as u8 };
        crossed(&corner).then(|| (corner, ExactParameter::evaluate(line, *corners, formula)))
    });
    let order = |a: &&(usize, ExactParameter<'_>), b: &&(usize, ExactParameter<'_>)| {
        a.1.parameter.compare(b.1.parameter, || [a.1, b.1])
    };
    let (corner, first) = crossings.iter().flatten().min_by(order)?;
    let (_, last) = crossings.iter().flatten().max_by(order)?;

    // The line divides an edge in the ratio of the ends' distances from it.
    let (from, to) = (*corner, (corner + 1) % 3);
    let mut weights = [ExtendedF64::ZERO; 3];
    (weights[from], weights[to]) = (sides[to], sides[from]);
    let intersection = LineIntersection::grazing(first.parameter, Some(last.parameter), normal);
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
