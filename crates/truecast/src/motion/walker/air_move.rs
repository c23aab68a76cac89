//! One substep of a walker that is off the ground: it jumps, falls, or slides down a slope that is too steep.
//!
//! The steering velocity (`walk`) and the ballistic velocity (`fall`) are kept separate. For steering, a
//! steep slope acts as a vertical wall, so input can neither climb the slope nor slow the slide. Each
//! velocity may point into a contact only as far as the other one points away from it.

use super::context::{WalkerContext, WalkerProgress};
use super::settings::Walker;
use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::{
    MAX_SLIDE_LENGTH, SLIDE_SIDEWAYS_DRAG, UPRIGHT_ANGLE, WALKER_CHORD_SAG, WALKER_MIN_SUBSTEP,
};
use crate::{Contact, Vec3, decay};

impl WalkerContext<'_> {
    /// Moves through the air for up to `remaining` seconds, steered at the horizontal velocity `walk`.
    /// Returns the time taken.
    pub(super) fn move_in_air(&mut self, progress: &mut WalkerProgress, walk: Vec3, remaining: f64) -> f64 {
        let (walker, contacts, start) =
            (self.walker, &progress.placement.contacts, progress.placement.position);
        let (_, fall) = walker.clip(contacts, walk, progress.fall);
        let mut time = walker.max_chord_time(fall);
        if !contacts.is_empty() {
            time = time.min(MAX_SLIDE_LENGTH * walker.radius / (walk + fall).length());
        }
        let time = time.max(WALKER_MIN_SUBSTEP * self.dt).min(remaining);
        let slope =
            walker.most_upright(contacts).filter(|contact| walker.vertical(contact.normal) > UPRIGHT_ANGLE);
        let sideways = slope.map_or(Vec3::ZERO, |slope| fall.project_onto(slope.normal.cross(walker.up)));
        let velocities_after = |time: f64| {
            let lost =
                walker.up * (walker.gravity * time) + sideways * (1.0 - decay(SLIDE_SIDEWAYS_DRAG, time));
            walker.clip(contacts, walk, fall - lost)
        };

        // Under constant acceleration, the mean velocity is the velocity at half time.
        let (steered, mean) = velocities_after(time / 2.0);
        let delta = walker.combine(contacts, steered, mean) * time;
        // A jump that is steered into an overhead wedge ends there. No time passes, so the next substep
        // starts to fall.
        if delta == Vec3::ZERO && walker.vertical(mean) > 0.0 && walker.standing_ground(contacts).is_none() {
            progress.fall = walker.horizontal(progress.fall);
            return 0.0;
        }
        let is_pinned = walker.vertical(mean) > 0.0
            && walker.vertical(delta) <= UPRIGHT_ANGLE * walker.vertical(mean) * time
            && walker.standing_ground(contacts).is_some();
        let obstacle = self.sweep(start, delta);
        let taken = time * obstacle.map_or(1.0, |obstacle| obstacle.fraction);
        (progress.walk, progress.velocity, progress.fall) = (steered, steered, velocities_after(taken).1);
        match obstacle {
            Some(obstacle) if obstacle.fraction == 0.0 => progress.placement.add(obstacle.contact),
            _ => progress.placement = self.end_of_move(start, delta, obstacle.as_ref()),
        }
        progress.obstacles.extend(obstacle.map(|obstacle| obstacle.contact));
        // Steering under a sloping ceiling can hold a jump on the ground, which ends the jump.
        if is_pinned {
            progress.fall = walker.horizontal(progress.fall);
        }
        self.touch_down(progress);
        taken
    }
}

impl Walker {
    /// The longest time for which the arc of a fall may be swept as one chord. A chord never passes the apex.
    pub(super) fn max_chord_time(&self, fall: Vec3) -> f64 {
        let time = (8.0 * WALKER_CHORD_SAG * self.radius / self.gravity).sqrt();
        if self.vertical(fall) > 0.0 { time.min(self.vertical(fall) / self.gravity) } else { time }
    }

    /// Clips the steering velocity and the ballistic velocity against the contacts, and returns both.
    fn clip(&self, contacts: &[Contact], walk: Vec3, fall: Vec3) -> (Vec3, Vec3) {
        if contacts.is_empty() {
            return (walk, fall);
        }
        let normals = || contacts.iter().map(|contact| contact.normal);
        let walls =
            normals().filter(|&normal| !self.is_walkable(normal) && self.vertical(normal) > -UPRIGHT_ANGLE);
        let wall = |normal: Vec3| CollisionPlane {
            normal: self.horizontal(normal),
            offset: -normal.dot(fall).max(0.0),
        };
        let walk = plane_solver::slide(walk, &walls.map(wall).collect::<CollisionPlanes>());
        let plane = |normal: Vec3| CollisionPlane { normal, offset: -normal.dot(walk).max(0.0) };
        (
            walk,
            plane_solver::slide(
                fall,
                &normals().map(plane).chain([self.no_climb_plane(fall)]).collect::<CollisionPlanes>(),
            ),
        )
    }

    /// A plane that keeps sliding along a slope from adding to the upward part of `velocity`.
    fn no_climb_plane(&self, velocity: Vec3) -> CollisionPlane {
        CollisionPlane { normal: -self.up, offset: -self.vertical(velocity).max(0.0) }
    }

    /// Adds the two velocities and slides the sum along the contacts. Only a walkable slope may add upward
    /// speed.
    fn combine(&self, contacts: &[Contact], walk: Vec3, fall: Vec3) -> Vec3 {
        let (mut velocity, mut planes) = (walk + fall, CollisionPlanes::new());
        for normal in contacts.iter().map(|contact| contact.normal) {
            if self.is_walkable(normal) {
                velocity += self.up * (-velocity.dot(normal) / self.vertical(normal)).max(0.0);
            }
            planes.push(CollisionPlane::through_origin(normal));
        }
        planes.push(self.no_climb_plane(velocity));
        let slid = plane_solver::slide(velocity, &planes);
        // Steering into the wedge between a steep slope and an overhang must not keep the walker from
        // falling.
        if slid == Vec3::ZERO && self.vertical(fall) < 0.0 {
            plane_solver::slide(fall, &planes)
        } else {
            slid
        }
    }
}
