//! The effect of moving objects on a walker during one step: its ground carries it, and other objects push
//! it.
//!
//! Most pushes need no work here, because they leave a shallow overlap that depenetration resolves. An object
//! that is fast enough to pass the capsule's axis would be resolved to the wrong side, however. So a core
//! capsule of half the radius is swept against each moving object, and kept on the side where it started. The
//! resulting move slides along still objects.

use super::context::WalkerContext;
use super::state::WalkerState;
use crate::motion::collider::Collider;
use crate::motion::ground::Ground;
use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::{CORE_RADIUS, MAX_LEVERAGE, MAX_PLATFORM_SLIDES};
use crate::motion::world::{Contacts, TimedMove};
use crate::{Error, Vec3};

/// The walker after moving objects have acted on it.
pub(super) struct PlatformResult {
    pub(super) position: Vec3,
    /// The ground of the last step, moved to where it is now.
    pub(super) ground: Option<Ground>,
    /// The angle by which the platform has turned about the up direction.
    pub(super) turn: f64,
    /// The platform has also rotated about a horizontal axis.
    pub(super) is_tilted: bool,
    pub(super) is_crushed: bool,
    /// The still objects that the walker was pushed against.
    pub(super) obstacles: Contacts,
}

impl WalkerContext<'_> {
    pub(super) fn apply_moving_objects(
        &mut self,
        state: &WalkerState,
        height: f64,
    ) -> Result<PlatformResult, Error> {
        let (walker, dt, start) = (self.walker, self.dt, state.position);
        let mut result = PlatformResult {
            position: start,
            ground: state.ground,
            turn: 0.0,
            is_tilted: false,
            is_crushed: false,
            obstacles: Contacts::new(),
        };
        // A walker that has just been placed on a platform has no ground yet, but must ride from its first
        // step.
        if state.ground.is_none()
            && state.fall == Vec3::ZERO
            && state.inherited == Vec3::ZERO
            && !self.world.moving.is_empty()
        {
            result.ground =
                walker.standing_ground(&self.world.contacts(&self.collider, start, 0.0, self.scratch));
        }
        let mut carried = if state.ground.is_none() { state.inherited * dt } else { Vec3::ZERO };
        if let Some(ground) = &mut result.ground
            && let Some(platform) = self.world.motion_of(ground.object)
        {
            // Carry the centre of the capsule's lower sphere, which keeps its distance from a platform that
            // tilts.
            carried = platform.displacement(start + walker.up * walker.radius, 0.0, dt);
            ground.point = platform.carry(ground.point, 0.0, dt);
            result.turn = walker.vertical(platform.spin) * dt;
            result.is_tilted = walker.horizontal(platform.spin) != Vec3::ZERO;
        }
        if carried == Vec3::ZERO && self.world.moving.is_empty() {
            return Ok(result);
        }

        let core_radius = walker.radius * CORE_RADIUS;
        let inset = walker.radius - core_radius;
        let core = Collider::capsule(core_radius, height - 2.0 * inset, walker.up, walker.rotation, start)?;
        let path =
            TimedMove { from: start + walker.up * inset, delta: carried, times: [0.0, dt], penetration: 0.0 };
        let (mut planes, mut longest) = (CollisionPlanes::new(), carried.length());
        for object in &self.world.moving {
            if let Some(obstacle) =
                self.world.sweep_moving(object, &core, &path).filter(|obstacle| !obstacle.overlap)
            {
                let (time, before) = (obstacle.fraction * dt, carried * obstacle.fraction);
                let displacement = before
                    + object.displacement(
                        obstacle.contact.point + obstacle.contact.normal * core_radius,
                        time,
                        dt,
                    );
                let normal = object.rotate(obstacle.contact.normal, time, dt);
                planes.push(CollisionPlane { normal, offset: normal.dot(displacement) });
                longest = longest.max(displacement.length());
            }
        }

        let (still, mut moved) = (self.world.still(), Vec3::ZERO);
        for _ in 0..MAX_PLATFORM_SLIDES {
            let goal = plane_solver::solve(carried, &planes).map(|solution| solution.point);
            let Some(goal) = goal.filter(|goal| goal.length() <= MAX_LEVERAGE * longest) else {
                result.is_crushed = true;
                break;
            };
            let path =
                TimedMove { from: start + moved, delta: goal - moved, times: [dt; 2], penetration: 0.0 };
            let Some(obstacle) = still.sweep(&self.collider, &path) else {
                moved = goal;
                break;
            };
            moved += path.delta * obstacle.fraction;
            planes.push(CollisionPlane {
                normal: obstacle.contact.normal,
                offset: obstacle.contact.normal.dot(moved),
            });
            result.obstacles.push(obstacle.contact);
        }
        result.position = start + moved;
        Ok(result)
    }
}
