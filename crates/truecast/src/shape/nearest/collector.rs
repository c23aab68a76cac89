//! Collects candidate points on a primitive's surface, and keeps the closest.

use crate::math::{Pose, Vec3};

/// The closest point on a primitive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClosestPoint {
    /// The closest point relative to the primitive's origin, along the world's axes.
    pub(crate) position: Vec3,
    /// The outward normal there, in the primitive's local space. Its length is about 1.
    pub(crate) normal: Vec3,
    pub(crate) distance: f64,
}

/// Keeps the closest of the candidate points on one primitive's surface. On a tie, the first one is kept.
pub(super) struct ClosestPointCollector<'a> {
    pub(super) pose: &'a Pose,
    /// The query point relative to the primitive's origin, along the world's axes.
    pub(super) point: Vec3,
    pub(super) best: Option<ClosestPoint>,
}

impl ClosestPointCollector<'_> {
    pub(super) fn offer(&mut self, position: Vec3, normal: Vec3, distance: f64) {
        if distance < self.best.map_or(f64::INFINITY, |best| best.distance) {
            self.best = Some(ClosestPoint { position, normal, distance });
        }
    }

    pub(super) fn offer_local(&mut self, local: Vec3, normal: Vec3) {
        let position = self.pose.transform().vector(local);
        self.offer(position, normal, (position - self.point).length());
    }
}
