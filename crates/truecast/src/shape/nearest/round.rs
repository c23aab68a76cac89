//! The nearest point of a sphere, a capsule or a cylinder.
//!
//! Each piece of the surface is part of an ellipsoid, an elliptic tube or a plane. The answer is a locally
//! nearest point of one of those that lies on its piece, or is on a cylinder's rim. From inside a sheared or
//! flattened shape it need not be the nearest point of the whole ellipsoid or tube, so both kinds are offered.

use super::Feet;
use super::ellipsoid::Ellipsoid;
use crate::math::Vec3;
use crate::shape::round::Round;

impl Feet<'_> {
    pub(super) fn on_round(&mut self, round: Round) {
        if round.flat_ends {
            self.on_flat_ends(round);
        } else {
            self.on_round_ends(round);
        }
        if round.half > 0.0 {
            self.on_tube(round);
        }
    }

    fn on_round_ends(&mut self, Round { radius, half, .. }: Round) {
        let [x, y, z] = self.pose.transform().columns();
        let ball = Ellipsoid::new([(x * radius, Vec3::X), (y * radius, Vec3::Y), (z * radius, Vec3::Z)]);
        if half == 0.0 {
            let outward = ball.nearest(self.point);
            return self.offer_local(outward * radius, outward);
        }
        for end in [half, -half] {
            let point = self.point - y * end;
            for outward in [Some(ball.nearest(point)), ball.second_nearest(point)].into_iter().flatten() {
                if outward.y * end >= 0.0 {
                    self.offer_local(outward * radius + Vec3::Y * end, outward);
                }
            }
        }
    }

    fn on_flat_ends(&mut self, Round { radius, half, .. }: Round) {
        let ([x, y, z], up) = (self.pose.transform().columns(), self.pose.world_normal(Vec3::Y));
        for side in [1.0, -1.0] {
            let point = self.point - y * (side * half);
            let foot = self.pose.local_vector(point - up * point.dot(up));
            let mut foot = Vec3::new(foot.x, 0.0, foot.z);
            if foot.length() > radius {
                foot = Ellipsoid::new([(x * radius, Vec3::X), (z * radius, Vec3::Z)]).nearest(point) * radius;
                // The rim is a crease. The cap's normal is given only if the point is in front of the cap.
                if point.dot(up) * side < 0.0 {
                    self.offer_local(foot + Vec3::Y * (side * half), foot / radius);
                    continue;
                }
            }
            self.offer_local(foot + Vec3::Y * (side * half), Vec3::Y * side);
        }
    }

    /// A foot beyond an end is moved back to it, so that rounding leaves no gap between the pieces.
    fn on_tube(&mut self, Round { radius, half, .. }: Round) {
        let [x, y, z] = self.pose.transform().columns();
        let height = |vector: Vec3| vector.dot(y) / y.dot(y);
        let level = |vector: Vec3| vector - y * height(vector);
        let section = Ellipsoid::new([(level(x) * radius, Vec3::X), (level(z) * radius, Vec3::Z)]);
        let point = level(self.point);
        for outward in [Some(section.nearest(point)), section.second_nearest(point)].into_iter().flatten() {
            let wall = outward * radius;
            let along = height(self.point - self.pose.transform().vector(wall));
            self.offer_local(wall + Vec3::Y * along.clamp(-half, half), outward);
        }
    }
}
