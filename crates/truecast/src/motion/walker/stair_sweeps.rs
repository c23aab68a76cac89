//! The upward and the forward sweep of a step up, which `stair_step_up` and `stair_probe` both use. Each is a
//! small collide-and-slide loop.

use super::context::WalkerContext;
use crate::Vec3;
use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::MAX_STAIR_SLIDES;

impl WalkerContext<'_> {
    /// Raises the capsule by up to `lift`, and returns the position that it reaches. It slides along walls
    /// that lean over it, and stops at a ceiling.
    pub(super) fn sweep_up(&self, from: Vec3, lift: f64) -> Vec3 {
        let (mut position, mut remaining, mut planes) = (from, lift, CollisionPlanes::new());
        for _ in 0..MAX_STAIR_SLIDES {
            let delta = plane_solver::slide(self.walker.up * remaining, &planes);
            if delta == Vec3::ZERO {
                break;
            }
            let Some(obstacle) = self.sweep(position, delta) else { return position + delta };
            position += delta * obstacle.fraction;
            remaining *= 1.0 - obstacle.fraction;
            let is_ceiling = self.walker.is_walkable(-obstacle.contact.normal);
            if is_ceiling {
                break;
            }
            planes.push(CollisionPlane::through_origin(obstacle.contact.normal));
        }
        position
    }

    /// Slides the horizontal move `wanted` along `walls`, and sweeps it. Returns the move after sliding, and
    /// the fraction of it that is free. Everything that the sweep hits is added to `walls`, as a vertical
    /// wall.
    pub(super) fn sweep_forward(&self, from: Vec3, wanted: Vec3, walls: &mut CollisionPlanes) -> (Vec3, f64) {
        for _ in 0..MAX_STAIR_SLIDES {
            let delta = plane_solver::slide(wanted, walls);
            let Some(obstacle) = (delta != Vec3::ZERO).then(|| self.sweep(from, delta)).flatten() else {
                return (delta, 1.0);
            };
            walls.push(CollisionPlane::through_origin(self.walker.horizontal(obstacle.contact.normal)));
            // A wall that leans back by a rounding error leaves a tiny gap at this height, which the sweep
            // down would close again. Crossing that gap is not progress, so slide along the wall instead.
            let gap_crossed = -obstacle.displacement.dot(obstacle.contact.normal);
            if gap_crossed > self.collider.slack() {
                return (delta, obstacle.fraction);
            }
        }
        (Vec3::ZERO, 1.0)
    }
}
