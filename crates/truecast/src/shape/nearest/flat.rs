//! The closest point on a plane, a rectangle or a box.

use super::TriangleClosestPoint;
use super::collector::ClosestPointCollector;
use crate::math::Vec3;

impl ClosestPointCollector<'_> {
    pub(super) fn on_plane(&mut self) {
        let normal = self.pose.world_normal(Vec3::Y);
        let height = self.point.dot(normal);
        self.offer(self.point - normal * height, Vec3::Y, height.abs());
    }

    /// For a point outside the box, only the faces that it is in front of are tested.
    pub(super) fn on_box(&mut self, half: Vec3) {
        let local = self.pose.local_vector(self.point);
        let excess = local.abs() - half;
        let is_outside = excess.to_array().iter().any(|&excess| excess > 0.0);
        for axis in 0..3 {
            let side = if local[axis] < 0.0 { -1.0 } else { 1.0 };
            if !is_outside || excess[axis] >= 0.0 {
                self.on_face(half, axis, side);
            }
        }
    }

    /// Tests one face of a box. A shear makes the face a parallelogram, so it is treated as two triangles.
    pub(super) fn on_face(&mut self, half: Vec3, axis: usize, side: f64) {
        let columns = self.pose.transform().columns();
        let [out, u, v] = [0, 1, 2].map(|turn| (axis + turn) % 3).map(|axis| columns[axis] * half[axis]);
        let (center, normal) = (out * side, [Vec3::X, Vec3::Y, Vec3::Z][axis] * side);
        let on_half = |apex: Vec3| {
            let corners = [center - (u + v), center + (u + v), center + apex];
            (TriangleClosestPoint::new(&corners, self.point), corners)
        };
        // A closest point that is not on the shared diagonal is a local minimum, and so is the closest on the whole
        // face.
        let first = on_half(u - v);
        let (closest, corners) = if first.0.weights[2] > 0.0 { first } else { on_half(v - u) };
        self.offer(closest.position(&corners, self.point), normal, closest.distance);
    }
}
