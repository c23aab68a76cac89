//! The lines of a multiline (`MLINE`), which is a set of parallel lines that is often used for walls.
//!
//! The entity stores its final geometry. At each vertex it has the distance of each line along the mitre, and the
//! distances at which that line starts and stops on the way to the next vertex. Only the end caps come from the
//! multiline's style.

use truecast::{Transform, Vec3};

use super::file::Record;
use super::projection::{EllipticalArc, Projected, project_polyline};
use crate::Result;

/// Bits of the entity's flags. Each pair of constants here is for the start and then the end.
const CLOSED: i64 = 2;
const NO_CAP: [i64; 2] = [4, 8];
/// Bits of the style's flags.
const FILLED: i64 = 1;
const SQUARE_CAP: [i64; 2] = [16, 256];
const ROUND_CAP: [i64; 2] = [64, 1024];

/// One of the parallel lines, at one vertex.
struct Element {
    /// Its distance along the mitre, which gives `point`.
    offset: f64,
    point: Vec3,
    /// The distances from `point` at which the line alternately starts and stops.
    breaks: Vec<f64>,
}

/// The lines and the caps of a multiline, or `None` if its vertices do not all have the same number of lines.
pub(super) fn multiline(record: &Record<'_>, place: &Transform) -> Result<Option<Vec<Projected>>> {
    let (mut vertices, flags) = (Vec::new(), record.flags(71)?);
    for vertex in record.groups(11) {
        let (center, mitre, mut elements) =
            (vertex.point(11, Vec3::ZERO)?, vertex.point(13, Vec3::ZERO)?, Vec::new());
        for element in vertex.groups(74) {
            let mut breaks = element.numbers(41)?;
            let offset = if breaks.is_empty() { 0.0 } else { breaks.remove(0) };
            elements.push(Element { offset, point: center + mitre * offset, breaks });
        }
        vertices.push(elements);
    }
    if vertices.is_empty()
        || vertices.iter().any(|vertex| vertex.is_empty() || vertex.len() != vertices[0].len())
    {
        return Ok(None);
    }
    let (line, mut lines) =
        (|from: Vec3, to: Vec3| project_polyline(&[(from, 0.0), (to, 0.0)], false, place), Vec::new());
    let next = vertices.iter().skip(1).chain(vertices.first().filter(|_| flags & CLOSED != 0));
    for (from, to) in vertices.iter().zip(next).flat_map(|(from, to)| from.iter().zip(to)) {
        let step = to.point - from.point;
        let at = |distance: f64| from.point + step.try_normalize().unwrap_or_default() * distance;
        let breaks = if from.breaks.is_empty() { &[0.0][..] } else { &from.breaks };
        lines.extend(
            breaks.chunks(2).map(|part| line(at(part[0]), part.get(1).map_or(to.point, |&stop| at(stop)))),
        );
    }

    let name = record.text(2).unwrap_or_default().to_uppercase();
    let style = record.file.multiline_styles.get(&name).copied().unwrap_or(0);
    let (last, normal) = (vertices.len() - 1, record.point(210, Vec3::Z)?.try_normalize().unwrap_or(Vec3::Z));
    for end in (0..2).filter(|&end| last > 0 && flags & (CLOSED | NO_CAP[end]) == 0) {
        let [here, inward] = [[0, 1], [last, last - 1]][end];
        let mut elements: Vec<_> = vertices[here].iter().collect();
        elements.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        let (low, high) = (elements[0].point, elements[elements.len() - 1].point);
        if style & ROUND_CAP[end] != 0 {
            let (radial, outward) = ((high - low) / 2.0, vertices[here][0].point - vertices[inward][0].point);
            let outward_radial = normal.cross(radial) * normal.cross(radial).dot(outward).signum();
            let axes = [radial, outward_radial].map(|axis| place.vector(axis));
            lines.push(
                EllipticalArc { center: place.point(low + radial), axes, sweep: std::f64::consts::PI }.draw(),
            );
        }
        if style & SQUARE_CAP[end] != 0 || style & (FILLED | ROUND_CAP[end]) == FILLED {
            lines.push(line(low, high));
        }
    }
    Ok(Some(lines))
}
