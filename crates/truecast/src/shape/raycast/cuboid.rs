//! Intersects a line with a box, a rectangle or a plane, by the slab method with exact comparisons.
//!
//! All three shapes are treated as AABBs. A rectangle has no thickness, and a plane is the top face of a box whose
//! other faces are at infinity.

use std::cmp::Ordering;

use super::RayLine;
use super::intersection::{LineIntersection, LineIntersections};
use super::parameter::{ExactFormula, ExactParameter, Parameter};
use crate::math::exact::ExtendedF64;
use crate::math::{Bounds, Vec3};

/// The points from which the exact parameters of [`intersect`] are computed.
pub(in crate::shape) fn defining_points(bounds: Bounds) -> [Vec3; 3] {
    [bounds.min, bounds.max, Vec3::ZERO]
}

pub(in crate::shape) fn intersect(line: &RayLine<'_>, bounds: Bounds) -> LineIntersections {
    let points = defining_points(bounds);
    let order = |a: Parameter, b: Parameter| {
        a.compare(b, || [a, b].map(|parameter| ExactParameter { line: *line, points, parameter }))
    };
    let unit = |axis: usize, corner: usize| [Vec3::X, Vec3::Y, Vec3::Z][axis] * [-1.0, 1.0][corner];
    let mut entry = (Parameter::given(f64::NEG_INFINITY), Vec3::ZERO);
    let mut exit = (Parameter::given(f64::INFINITY), Vec3::ZERO);
    let mut face_run_along = None;
    for (axis, step) in line.direction.to_array().into_iter().enumerate() {
        // A rounded difference is zero only if the exact difference is, so these tests are exact for segments too.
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
            let plane = points[corner][axis];
            if plane.is_finite() {
                let formula = ExactFormula::AxisPlane { axis: axis as u8, coordinate: plane };
                let crossing = Parameter { t: ExtendedF64::from(plane - origin).over(step.into()), formula };
                if order(crossing, kept.0) == further {
                    *kept = (crossing, unit(axis, corner));
                }
            }
        }
    }
    let span = order(entry.0, exit.0);
    let is_flat = bounds.min.z == bounds.max.z;
    let entering = entry.0.t.is_finite().then(|| LineIntersection::entering(entry.0, entry.1));
    let touching = entering.map(|intersection| LineIntersection { winding: 0, ..intersection });
    if span.is_gt() {
        [None, None]
    } else if is_flat {
        [Some(intersect_rectangle(line, entry.0, exit.0)), None]
    } else if let Some(normal) = face_run_along {
        [touching, Some(LineIntersection::grazing(entry.0, Some(exit.0), normal))]
    } else if span.is_eq() {
        [touching, None]
    } else {
        [entering, exit.0.t.is_finite().then(|| LineIntersection::leaving(exit.0, exit.1))]
    }
}

/// The intersection with a rectangle, whose normal is +Z whichever side is hit.
fn intersect_rectangle(line: &RayLine<'_>, entry: Parameter, exit: Parameter) -> LineIntersection {
    match line.direction.z.partial_cmp(&0.0) {
        Some(Ordering::Less) => LineIntersection::entering(entry, Vec3::Z),
        Some(Ordering::Greater) => LineIntersection::leaving(entry, Vec3::Z),
        _ => LineIntersection::grazing(entry, Some(exit), Vec3::Z),
    }
}

/// The point of the box's surface that is nearest to `point`.
pub(in crate::shape) fn project_to_surface(bounds: Bounds, point: Vec3) -> Vec3 {
    let mut point = point.max(bounds.min).min(bounds.max);
    let planes = (0..3).flat_map(|axis| [(axis, bounds.min[axis]), (axis, bounds.max[axis])]);
    let gap = |&(axis, plane): &(usize, f64)| (point[axis] - plane).abs();
    if let Some((axis, plane)) = planes.min_by(|a, b| gap(a).total_cmp(&gap(b))) {
        point[axis] = plane;
    }
    point
}
