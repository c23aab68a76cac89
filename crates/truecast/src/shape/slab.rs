//! A line against a box, a rectangle or a plane, decided exactly.
//!
//! All three are the space between two corners: a rectangle has no thickness, and a plane is the top of a
//! box without sides or bottom.

use std::cmp::Ordering;

use super::Line;
use super::meeting::{Meeting, Meetings};
use super::parameter::{Locus, Parameter, Witness};
use crate::math::exact::Scaled;
use crate::math::{Bounds, Vec3};

/// The points that the loci of [`meet`] refer to.
pub(super) fn witness_points(bounds: Bounds) -> [Vec3; 3] {
    [bounds.min, bounds.max, Vec3::ZERO]
}

pub(super) fn meet(line: &Line<'_>, bounds: Bounds) -> Meetings {
    let points = witness_points(bounds);
    let order = |a: Parameter, b: Parameter| {
        a.compare(b, || [a, b].map(|parameter| Witness { line: *line, points, parameter }))
    };
    let unit = |axis: usize, corner: usize| [Vec3::X, Vec3::Y, Vec3::Z][axis] * [-1.0, 1.0][corner];
    let mut entry = (Parameter::given(f64::NEG_INFINITY), Vec3::ZERO);
    let mut exit = (Parameter::given(f64::INFINITY), Vec3::ZERO);
    let mut face_run_along = None;
    for (axis, step) in line.direction.to_array().into_iter().enumerate() {
        // A rounded difference is zero only if the exact one is, so these tests are exact for segments too.
        let origin = line.origin[axis];
        if step == 0.0 {
            if origin < bounds.min[axis] || origin > bounds.max[axis] {
                return [None, None];
            }
            let face = [1, 0].into_iter().find(|&corner| origin == points[corner][axis]);
            face_run_along = face_run_along.or(face.map(|corner| unit(axis, corner)));
            continue;
        }
        let first = usize::from(step < 0.0);
        for (corner, kept, further) in
            [(first, &mut entry, Ordering::Greater), (1 - first, &mut exit, Ordering::Less)]
        {
            let wall = points[corner][axis];
            if wall.is_finite() {
                let locus = Locus::Wall { corner: corner as u8, axis: axis as u8 };
                let crossing = Parameter { t: Scaled::from(wall - origin).over(step.into()), locus };
                if order(crossing, kept.0) == further {
                    *kept = (crossing, unit(axis, corner));
                }
            }
        }
    }
    let span = order(entry.0, exit.0);
    let is_flat = bounds.min.z == bounds.max.z;
    let entering = entry.0.t.is_finite().then(|| Meeting::entering(entry.0, entry.1));
    let touching = entering.map(|meeting| Meeting { winding: 0, ..meeting });
    if span.is_gt() {
        [None, None]
    } else if is_flat {
        [Some(meet_flat(line, entry.0, exit.0)), None]
    } else if let Some(normal) = face_run_along {
        [touching, Some(Meeting::grazing(entry.0, Some(exit.0), normal))]
    } else if span.is_eq() {
        [touching, None]
    } else {
        [entering, exit.0.t.is_finite().then(|| Meeting::leaving(exit.0, exit.1))]
    }
}

/// A rectangle has one normal, whichever side is hit.
fn meet_flat(line: &Line<'_>, entry: Parameter, exit: Parameter) -> Meeting {
    match line.direction.z.partial_cmp(&0.0) {
        Some(Ordering::Less) => Meeting::entering(entry, Vec3::Z),
        Some(Ordering::Greater) => Meeting::leaving(entry, Vec3::Z),
        _ => Meeting::grazing(entry, Some(exit), Vec3::Z),
    }
}

/// The point of the surface nearest to `point`.
pub(super) fn snap(bounds: Bounds, point: Vec3) -> Vec3 {
    let mut point = point.max(bounds.min).min(bounds.max);
    let walls = (0..3).flat_map(|axis| [(axis, bounds.min[axis]), (axis, bounds.max[axis])]);
    let gap = |&(axis, wall): &(usize, f64)| (point[axis] - wall).abs();
    if let Some((axis, wall)) = walls.min_by(|a, b| gap(a).total_cmp(&gap(b))) {
        point[axis] = wall;
    }
    point
}
