//! The outlines of filled entities: `HATCH`, `MPOLYGON`, `SOLID`, `TRACE` and `3DFACE`.

use truecast::{Transform, Vec3};

use super::file::Record;
use super::projection::{
    EllipticalArc, Projected, object_space, project_polyline, project_spline, sweep, unit_vector,
};
use super::spline::{KnotSpacing, Spline};
use crate::Result;

/// The group codes that can follow the last boundary path of a hatch. Reading must stop there, or the hatch's seed
/// points would be taken for vertices.
const AFTER_BOUNDARIES: [u16; 6] = [75, 76, 78, 98, 450, 1001];
/// Bits of a boundary path's type flags, which have the group code 92.
const POLYLINE: i64 = 2;
const AROUND_TEXT: i64 = 8;

/// The closed outline through the corners with these group codes. A triangle either repeats its third corner or omits
/// the fourth.
pub(super) fn corners(record: &Record<'_>, codes: [u16; 4], place: &Transform) -> Result<Projected> {
    let third = record.point(12, Vec3::ZERO)?;
    let corner = |code| {
        Ok((
            if code == 13 && record.find(13).is_none() { third } else { record.point(code, Vec3::ZERO)? },
            0.0,
        ))
    };
    Ok(project_polyline(&codes.map(corner).into_iter().collect::<Result<Vec<_>>>()?, true, place))
}

/// The boundary paths of a hatch, or `None` if they are malformed.
///
/// Each edge of a boundary path is returned separately, because programs store the edges in any order and in either
/// direction.
pub(super) fn hatch(record: &Record<'_>, place: &Transform) -> Result<Option<Vec<Projected>>> {
    let first = record.tags.iter().position(|tag| tag.code == 91).unwrap_or(record.tags.len());
    let count = record.tags[first..].iter().take_while(|tag| !AFTER_BOUNDARIES.contains(&tag.code)).count();
    let boundaries = Record { tags: &record.tags[first..first + count], ..*record };
    if count == 0 || boundaries.groups(92).count() as i64 != boundaries.flags(91)? {
        return Ok(None);
    }
    let elevation = Transform::from_translation(Vec3::Z * record.number(30, 0.0)?);
    let (plane, mut outlines) = (*place * object_space(record)? * elevation, Vec::new());
    for boundary in boundaries.groups(92) {
        let flags = boundary.flags(92)?;
        if flags & AROUND_TEXT != 0 {
            continue;
        }
        if flags & POLYLINE != 0 {
            let vertex = |vertex: Record<'_>| Ok((vertex.point(10, Vec3::ZERO)?, vertex.number(42, 0.0)?));
            outlines.push(project_polyline(
                &boundary.groups(10).map(vertex).collect::<Result<Vec<_>>>()?,
                true,
                &plane,
            ));
            continue;
        }
        for group in boundary.groups(72) {
            let Some(edge) = edge(&group, &plane)? else { return Ok(None) };
            outlines.push(edge);
        }
    }
    Ok(Some(outlines))
}

/// One edge of a boundary path. Its type in group 72 is 1 for a line, 2 for an arc, 3 for an elliptical arc and 4 for
/// a spline.
fn edge(edge: &Record<'_>, plane: &Transform) -> Result<Option<Projected>> {
    let point = |code| edge.point(code, Vec3::ZERO);
    let (major, ratio) = match edge.flags(72)? {
        1 => return Ok(Some(project_polyline(&[(point(10)?, 0.0), (point(11)?, 0.0)], false, plane))),
        2 => (Vec3::X * edge.number(40, 0.0)?, 1.0),
        3 => (point(11)?, edge.number(40, 1.0)?),
        4 => return Ok(spline(edge)?.map(|spline| project_spline(&spline, false, plane))),
        _ => return Ok(None),
    };
    // The angles of a clockwise edge are measured clockwise too.
    let minor = Vec3::Z.cross(major) * if edge.number(73, 1.0)? == 0.0 { -ratio } else { ratio };
    // A hatch edge stores the polar angles of its ends, whereas an `ELLIPSE` entity stores their parameters.
    let (start, end) = (edge.number(50, 0.0)?, edge.number(51, 360.0)?);
    let [from, to] = [start, end].map(unit_vector).map(|way| way.y.atan2(way.x * ratio.abs()).to_degrees());
    let turn = if sweep(end - start, 360.0) == 360.0 { 360.0 } else { (to - from).rem_euclid(360.0) };
    let axes = [from, from + 90.0].map(unit_vector).map(|way| plane.vector(major * way.x + minor * way.y));
    Ok(Some(EllipticalArc { center: plane.point(point(10)?), axes, sweep: turn.to_radians() }.draw()))
}

fn spline(edge: &Record<'_>) -> Result<Option<Spline>> {
    let controls = edge.points(10)?;
    if controls.is_empty() {
        let tangents = [edge.point(12, Vec3::ZERO)?, edge.point(13, Vec3::ZERO)?];
        return Ok(Spline::through(edge.points(11)?, tangents, edge.flags(74)? != 0, KnotSpacing::Unstated));
    }
    Ok(Spline::new(edge.number(94, 3.0)? as usize, edge.numbers(40)?, &controls, &edge.numbers(42)?))
}
