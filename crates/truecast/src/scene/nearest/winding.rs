//! The generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013).
//!
//! Sweep a mesh's boundary away to infinity along -Y, and it is closed. So its winding number is the count of
//! crossings along +Y, less the solid angle of that skirt: a ray, and a term for each loose edge.

use std::f64::consts::TAU;

use super::assembly::Piece;
use super::{PointQuery, Solids};
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::shape::Mesh;

/// A term whose two arguments are both below this may have lost half its digits, or be on the wrong side of the
/// jump that the ray makes as it passes the edge.
const DOUBT: f64 = 1.0 / (1u64 << 20) as f64;

impl Solids<'_> {
    /// How many times the surfaces wrap around the point: 1 inside a closed mesh, 0 outside, and in between near
    /// a hole. For a mesh that should be closed and is not, a size above a half means inside.
    ///
    /// Overlapping solids add up, a mesh that faces inward counts below zero, and a solid primitive counts 1. The
    /// time follows the number of objects and of loose edges, not of triangles.
    pub fn winding_number(&self, query: &PointQuery) -> f64 {
        let (point, simple) = (query.point, self.filter.simple);
        let of_whole = |record: &Record| {
            let (shape, local) = (record.shape(simple), record.pose.local_point(point));
            if !shape.bounds().contains(local) {
                return 0.0;
            }
            let on_surface = || shape.as_mesh().map_or(0.5, |mesh| by_triangles(record, mesh, local));
            self.scene.crossings_above(record, simple, point).map_or_else(on_surface, |count| count as f64)
        };
        let of_piece = |piece: &Piece<'_>| {
            let local = piece.record.pose.local_point(point);
            let by_edges = || {
                Some(skirt(piece, local)? + self.scene.crossings_above(piece.record, simple, point)? as f64)
            };
            by_edges().unwrap_or_else(|| by_triangles(piece.record, piece.mesh, local))
        };
        let turns = self.whole.iter().copied().map(of_whole).chain(self.pieces.iter().map(of_piece));
        turns.fold(0.0, |sum, turns| sum + turns)
    }
}

/// The sine and cosine, up to a factor, of half the solid angle between three directions (Van Oosterom and
/// Strackee, 1983). `None` if one has no length.
fn half_angle(record: &Record, local: [Vec3; 3]) -> Option<(f64, f64)> {
    let transform = record.pose.transform();
    let unit = |local: Vec3| {
        let vector = transform.vector(local);
        let length = vector.length();
        (length > 0.0).then(|| vector / length)
    };
    let (a, b, c) = (unit(local[0])?, unit(local[1])?, unit(local[2])?);
    Some((a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a)))
}

/// Mirroring keeps outsides outside.
fn turns(record: &Record, half_angles: f64) -> f64 {
    half_angles / TAU.copysign(record.pose.transform().determinant())
}

/// `None` if the ray passes too near a loose edge.
fn skirt(piece: &Piece<'_>, local: Vec3) -> Option<f64> {
    let (mut sum, doubt) = (0.0, DOUBT + 16.0 * piece.record.pose.drift());
    for edge in piece.edges.iter() {
        let (sine, cosine) =
            half_angle(piece.record, [-Vec3::Y, edge.ends[0] - local, edge.ends[1] - local])?;
        if sine.abs() < doubt && cosine < doubt {
            return None;
        }
        sum += libm::atan2(sine, cosine) * edge.surplus as f64;
    }
    Some(turns(piece.record, sum))
}

/// The definition: a term for each triangle. One that is seen edge-on adds nothing, even from within it.
fn by_triangles(record: &Record, mesh: &Mesh, local: Vec3) -> f64 {
    let term = |triangle| {
        let corners = mesh.corners(triangle);
        let (sine, cosine) = half_angle(record, corners.map(|corner| corner - local))?;
        // Rounding could put a point that is close to a face on its wrong side.
        let side =
            if cosine > 0.0 && sine.abs() > DOUBT { sine } else { exact_side(record, &corners, local) };
        (side != 0.0).then(|| libm::atan2(sine.copysign(side), cosine))
    };
    turns(record, (0..mesh.triangles().len()).filter_map(term).sum())
}

/// The sign that the sine of [`half_angle`] should have.
fn exact_side(record: &Record, corners: &[Vec3; 3], local: Vec3) -> f64 {
    let side = f64::from(crate::shape::plane_side(corners, local) as i8);
    -side * record.pose.transform().determinant().signum()
}
