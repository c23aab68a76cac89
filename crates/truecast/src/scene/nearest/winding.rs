//! The generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013).
//!
//! By definition it is the sum of the triangles' signed solid angles, divided by 4 pi. Extruding an open mesh's
//! boundary to infinity along its local -Y closes the mesh, and a closed mesh's winding number is the signed count
//! of crossings of a ray along +Y. So the open mesh's number is that count, corrected by the solid angle of the
//! extruded strips. That takes one ray and one term for each boundary edge, instead of one for each triangle.

use std::f64::consts::TAU;

use super::assembly::OpenMesh;
use super::{PointQuery, Solids};
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::shape::Mesh;

/// If both arguments of a term's `atan2` are below this, the ray passes very near that edge. The term may then have
/// lost half its digits, or disagree with the exact ray about which side of the edge it passes.
const NEAR_EDGE: f64 = 1.0 / (1u64 << 20) as f64;

/// How many closed objects one traversal of the index can put in order.
const OBJECTS_PER_PASS: usize = 64;

impl Solids<'_> {
    /// How many times the surfaces wrap around the point: 1 inside a closed mesh, 0 outside, and a value in between
    /// near a hole. For a mesh that should be closed but is not, a magnitude above 0.5 means inside.
    ///
    /// Overlapping solids add up, a mesh that faces inward counts as negative, and a solid primitive counts as 1.
    /// A closed object costs nothing unless its box contains the point. An open mesh costs a term for each of its
    /// boundary edges, wherever it is.
    pub fn winding_number(&self, query: &PointQuery) -> f64 {
        let (point, simple) = (query.point, self.filter.simple);
        let of_closed = |record: &Record| {
            #[cfg(test)]
            super::tests::count_object();
            let (shape, local) = (record.shape(simple), record.pose.local_point(point));
            if !shape.bounds().contains(local) {
                return 0.0;
            }
            let on_surface = || shape.as_mesh().map_or(0.5, |mesh| by_triangles(record, mesh, local));
            self.scene.signed_crossings(record, simple, point).map_or_else(on_surface, |count| count as f64)
        };
        let of_mesh = |open_mesh: &OpenMesh<'_>| {
            let local = open_mesh.record.pose.local_point(point);
            let by_edges = || {
                Some(
                    boundary_term(open_mesh, local)?
                        + self.scene.signed_crossings(open_mesh.record, simple, point)? as f64,
                )
            };
            by_edges().unwrap_or_else(|| by_triangles(open_mesh.record, open_mesh.mesh, local))
        };
        let mut sum = 0.0;
        self.for_closed_around(point, |record| sum += of_closed(record));
        self.open_meshes.iter().map(of_mesh).fold(sum, |sum, turns| sum + turns)
    }

    /// Visits the closed objects whose world boxes contain the point, in the order added, so that a sum over them
    /// does not depend on the index. To avoid allocating, each pass takes the lowest keys that are left.
    fn for_closed_around(&self, point: Vec3, mut visit: impl FnMut(&Record)) {
        let mut first = 0;
        loop {
            let mut keys = [u32::MAX; OBJECTS_PER_PASS];
            self.index.around(point, 0.0, None, &mut |key| {
                if (first..keys[OBJECTS_PER_PASS - 1]).contains(&key) {
                    let place = keys.partition_point(|&other| other < key);
                    keys.copy_within(place..OBJECTS_PER_PASS - 1, place + 1);
                    keys[place] = key;
                }
                0.0
            });
            for key in keys {
                let Some(record) = self.closed.get(key as usize) else { return };
                visit(record);
                first = key + 1;
            }
        }
    }
}

/// The sine and the cosine, up to a common factor, of half the solid angle that three local directions span in
/// world space (Van Oosterom and Strackee, 1983). Returns `None` if one of them has zero length.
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

/// Converts a sum of half solid angles to a winding number. The sign is reversed under mirroring, so that the
/// outside stays outside.
fn turns(record: &Record, half_angles: f64) -> f64 {
    half_angles / TAU.copysign(record.pose.transform().determinant())
}

/// The correction for the extruded boundary, or `None` if the ray passes too near a boundary edge for it to be
/// reliable.
fn boundary_term(open_mesh: &OpenMesh<'_>, local: Vec3) -> Option<f64> {
    let (mut sum, threshold) = (0.0, NEAR_EDGE + 16.0 * open_mesh.record.pose.round_trip_error());
    for edge in open_mesh.edges.iter() {
        let (sine, cosine) =
            half_angle(open_mesh.record, [-Vec3::Y, edge.ends[0] - local, edge.ends[1] - local])?;
        if sine.abs() < threshold && cosine < threshold {
            return None;
        }
        sum += libm::atan2(sine, cosine) * edge.net_uses as f64;
    }
    Some(turns(open_mesh.record, sum))
}

/// The winding number by its definition, with a term for each triangle. A triangle whose plane contains the point
/// adds nothing, even if the point is on the triangle.
fn by_triangles(record: &Record, mesh: &Mesh, local: Vec3) -> f64 {
    let term = |triangle| {
        let corners = mesh.corners(triangle);
        let (sine, cosine) = half_angle(record, corners.map(|corner| corner - local))?;
        // Rounding could put a point that is close to a face on the wrong side of it, so the sign is then computed
        // exactly.
        let side =
            if cosine > 0.0 && sine.abs() > NEAR_EDGE { sine } else { exact_side(record, &corners, local) };
        (side != 0.0).then(|| libm::atan2(sine.copysign(side), cosine))
    };
    turns(record, (0..mesh.triangles().len()).filter_map(term).sum())
}

/// The exact sign of the sine that [`half_angle`] computes for this triangle.
fn exact_side(record: &Record, corners: &[Vec3; 3], local: Vec3) -> f64 {
    let side = f64::from(crate::shape::plane_side(corners, local) as i8);
    -side * record.pose.transform().determinant().signum()
}
