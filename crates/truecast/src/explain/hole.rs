//! Whether a ray that passes an object went through an opening in it, and whether welding would close that.

use super::diagnose::Inquiry;
use super::gap::{Pass, Path, Wanted, size_of};
use super::{Finding, Reason, Remedy};
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::shape::convex::Core;

/// An opening is a crack, whatever is at its sides, if it is narrower than this share of them.
pub(super) const HAIRLINE: f64 = 0.01;

/// Between open edges of one mesh it is a hole up to this share of the mesh's size.
const WIDEST: f64 = 0.5;

/// The far side is within this cosine of straight across. A missing triangle has a side within 1/2.
const ACROSS: f64 = 0.25;

/// Triangles within this share of a triangle's size from a point are taken to meet there.
const MEETING: f64 = 1.0 / (1u64 << 20) as f64;

/// A weld by more than this share of the edge that it joins would deform the mesh rather than mend it.
const LARGEST_WELD: f64 = 0.25;

impl Inquiry<'_> {
    /// The hole that has `rim` on one side of a ray's path, if there is one.
    pub(super) fn hole(&self, path: &Path<'_>, rim: &Pass<'_>) -> Option<Finding> {
        let (record, simple) = (rim.record, self.filter.simple);
        let ([on_query, on_object], size) = (path.ends(rim), size_of(record, simple));
        if rim.travel == 0.0 || rim.gap.distance > WIDEST * size || !size.is_finite() {
            return None;
        }
        let is_open = self.is_on_open_edge(rim, on_object);
        let widest = |other: &Record| match is_open {
            true if other.id == record.id => WIDEST * size,
            true => HAIRLINE * size.min(size_of(other, simple)),
            false => HAIRLINE * piece_size(rim, simple),
        };
        let (beside, mut across) = (Path::point(on_query), None::<Pass<'_>>);
        let may_be_seam = rim.gap.distance < HAIRLINE * if is_open { size } else { piece_size(rim, simple) };
        let others = may_be_seam.then(|| self.scene.records()).into_iter().flatten();
        let others = others.filter(|other| other.id != record.id && self.filter.admits(other));
        for other in std::iter::once(record).chain(others) {
            let reach = across.map_or(f64::INFINITY, |across| across.gap.distance).min(widest(other));
            if other.id == record.id
                || beside.room_to(other.shape(simple).bounds(), other.pose.transform(), None) < reach
            {
                let keep = |pass: &Pass<'_>| {
                    (pass.travel - rim.travel).abs() <= widest(other).max(piece_size(rim, simple))
                };
                let wanted = Wanted { simple, reach, side: Some((rim.gap.normal, ACROSS)), keep: &keep };
                across = path.nearest(self.scene, other, wanted).or(across);
            }
        }
        let across = across?;
        let on_other = path.ends(&across)[1];
        let to_rim = across.piece.convex.shifted(-rim.gap.point);
        let width = Path::point(on_object).pass(&to_rim).0.distance;
        let widest = match is_open && self.is_on_open_edge(&across, on_other) {
            true => widest(across.record),
            false => HAIRLINE * piece_size(rim, simple).min(piece_size(&across, simple)),
        };
        (width <= widest).then(|| {
            let remedy = weld_distance(rim, &across).map_or(Remedy::Patch, Remedy::Weld);
            let finding = Finding::new(record, Reason::Hole, Some(width), Some(remedy));
            Finding {
                on_object: Some(on_object),
                on_query: Some(on_query),
                triangle: rim.piece.triangle,
                ..finding
            }
            .with_other(across.record, on_other, across.piece.triangle)
        })
    }

    /// Whether an edge through `point`, where a pass meets its mesh, belongs to one triangle alone.
    fn is_on_open_edge(&self, pass: &Pass<'_>, point: Vec3) -> bool {
        let (record, simple) = (pass.record, self.filter.simple);
        let Some(mesh) = record.shape(simple).as_mesh() else { return false };
        let (reach, mut around) = (MEETING * piece_size(pass, simple) + pass.piece.grain, Vec::new());
        Path::point(point).search(self.scene, record, Wanted { reach, ..Wanted::any(simple) }, &mut |near| {
            around.extend(near.piece.triangle.map(|number| (number, near.piece.convex.axes)));
            reach
        });
        around.sort_by_key(|triangle| triangle.0);
        around.dedup_by_key(|triangle| triangle.0);
        let corners = |number: u32| mesh.corners(number as usize);
        around.iter().any(|&(number, placed)| {
            [[0, 1], [1, 2], [2, 0]].into_iter().any(|[from, to]| {
                let (start, edge, own) = (placed[from], placed[to] - placed[from], corners(number));
                let has_edge = |other| [own[from], own[to]].iter().all(|end| corners(other).contains(end));
                start.cross(edge).length() <= reach * edge.length()
                    && around.iter().filter(|other| has_edge(other.0)).count() == 1
            })
        })
    }
}

/// A triangle's longest side, or a primitive's diagonal.
fn piece_size(pass: &Pass<'_>, simple: bool) -> f64 {
    match (pass.piece.convex.core, pass.piece.convex.axes) {
        (Core::Triangle(_), [a, b, c]) => (a - b).length().max((b - c).length()).max((c - a).length()),
        _ => size_of(pass.record, simple),
    }
}

/// The least weld that gives two triangles a common edge, if that mends them.
fn weld_distance(rim: &Pass<'_>, across: &Pass<'_>) -> Option<f64> {
    let has_simple_shape = |pass: &Pass<'_>| pass.record.object.simple_shape().is_some();
    let stay_apart = rim.record.id != across.record.id && (has_simple_shape(rim) || has_simple_shape(across));
    if rim.piece.triangle.is_none() || across.piece.triangle.is_none() || stay_apart {
        return None;
    }
    let to_nearest = |corner: Vec3| {
        across
            .piece
            .convex
            .axes
            .map(|other| (other - corner).length())
            .into_iter()
            .fold(f64::INFINITY, f64::min)
    };
    let mut corners = rim.piece.convex.axes.map(|corner| (to_nearest(corner), corner));
    corners.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [(_, start), (distance, end), _] = corners;
    // Two digits, rounded up past the rounding of placed corners, so that it works as printed.
    let least = distance * (1.0 + MEETING) + rim.piece.grain;
    let step = libm::pow(10.0, libm::log10(least).floor() - 1.0);
    let rounded = format!("{:.1e}", (least / step).ceil() * step).parse().ok()?;
    (distance > 0.0 && rounded <= LARGEST_WELD * (end - start).length()).then_some(rounded)
}
