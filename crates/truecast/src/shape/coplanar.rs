//! A line that lies in a triangle's plane.

use super::Line;
use super::meeting::Meeting;
use super::parameter::{Locus, Witness};
use super::triangle::barycentrics;
use crate::math::Vec3;
use crate::math::exact::{Scaled, Triple, accurate};

/// The run that the line shares with the triangle, which has the unit normal `normal`.
pub(super) fn meet(line: &Line<'_>, corners: &[Vec3; 3], normal: Vec3) -> Option<Meeting> {
    let axis = normal.longest_axis();
    let sides =
        corners.map(|corner| accurate!(line.exact_offset(corner).cross_at(&line.exact_direction(), axis)));
    let crossed = |&corner: &usize| sides[corner].sign() != sides[(corner + 1) % 3].sign();
    let crossings = [0, 1, 2].map(|corner| {
        let locus = Locus::Edge { corner: corner as u8, axis: axis as u8 };
        crossed(&corner).then(|| (corner, Witness::locate(line, *corners, locus)))
    });
    let order = |a: &&(usize, Witness<'_>), b: &&(usize, Witness<'_>)| {
        a.1.parameter.compare(b.1.parameter, || [a.1, b.1])
    };
    let (corner, first) = crossings.iter().flatten().min_by(order)?;
    let (_, last) = crossings.iter().flatten().max_by(order)?;

    // The line divides an edge in the ratio of the ends' distances from it.
    let (from, to) = (*corner, (corner + 1) % 3);
    let mut weights = [Scaled::ZERO; 3];
    (weights[from], weights[to]) = (sides[to], sides[from]);
    let meeting = Meeting::grazing(first.parameter, Some(last.parameter), normal);
    Some(Meeting { barycentrics: barycentrics(Scaled::proportions(weights)), ..meeting })
}

/// The barycentrics of the line's point at `t`, which is in the triangle but for rounding.
pub(super) fn barycentrics_at(line: &Line<'_>, corners: &[Vec3; 3], normal: Vec3, t: f64) -> [f64; 2] {
    let (axis, point) = (normal.longest_axis(), line.at(t));
    let weight = |corner: usize| {
        let (from, to) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
        accurate!(Triple::between(point, from).cross_at(&Triple::between(point, to), axis))
    };
    barycentrics((Scaled::proportions([0, 1, 2].map(weight)) * normal[axis].signum()).max(Vec3::ZERO))
}
