//! Finds the triangles of a mesh that are near some points, by a linear scan. Gizmos and capture shrinking use it
//! to pick a small part of a large mesh.

use super::Mesh;
use crate::math::{Bounds, Transform, Vec3};

impl Mesh {
    /// The numbers of the `most` triangles whose world AABBs are nearest to any of `points`, nearest first.
    pub(crate) fn triangles_near(&self, transform: &Transform, points: &[Vec3], most: usize) -> Vec<u32> {
        let distance = |triangle: usize| {
            let bounds: Bounds = self.corners(triangle).map(|it| transform.point(it)).into_iter().collect();
            points.iter().map(|&point| bounds.distance_to(point)).fold(f64::INFINITY, f64::min)
        };
        let mut ranked: Vec<_> = (0..self.triangles().len()).map(|it| (distance(it), it as u32)).collect();
        let order = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        if most < ranked.len() {
            ranked.select_nth_unstable_by(most, order);
            ranked.truncate(most);
        }
        ranked.sort_unstable_by(order);
        ranked.into_iter().map(|(_, triangle)| triangle).collect()
    }
}
