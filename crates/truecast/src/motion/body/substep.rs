//! One substep of a body, under constant forces and drag.
//!
//! The curved path is integrated exactly, and its chord is swept for collisions. The substep is shortened if
//! the path meets a surface, or leaves one that supports the body.

use super::context::{BodyContext, TouchedSurface};
use super::forces::Forces;
use super::friction::{Twist, tangential};
use crate::motion::placement::Placement;
use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::{IMPACT_TIME_PRECISION, MAX_IMPACT_REFINEMENTS, MIN_TRAVEL, SAME_SURFACE};
use crate::motion::world::{Obstacle, TimedMove};
use crate::{Contact, Feature, Quat, Vec3};

impl BodyContext<'_> {
    /// Advances the body along its `sustained` contacts, for as long as the same forces hold.
    pub(super) fn substep(&mut self, sustained: &[TouchedSurface]) {
        self.last_normals = sustained.iter().map(|touch| touch.contact.normal).collect();
        self.effective_gravity = self.gravity_for_substep(sustained);
        self.is_resting = self.come_to_rest(sustained);
        if self.is_resting && self.world.moving.is_empty() {
            self.time = self.dt;
            return;
        }
        let (mut time, guess) = if self.is_resting {
            (self.dt - self.time, Twist::default())
        } else {
            self.plan_substep(sustained)
        };
        let mut forces = self.forces(sustained, time, &guess);
        if self.is_resting {
            forces.acceleration = guess;
        }
        let (start, mut refinements) = (self.placement.position, 0);
        loop {
            let delta = self.chord(&forces, time);
            // The solvers leave a crushed body with a velocity that is only rounding error. Every sweep along it would
            // be blocked at its start, and the step would stall.
            let is_wedged = self.world.moving.is_empty()
                && self.placement.is_crushed(&self.collider)
                && delta.length() <= MIN_TRAVEL * self.collider.tolerance;
            let delta = if is_wedged { Vec3::ZERO } else { delta };
            let path = TimedMove {
                from: start,
                delta,
                times: [self.time, self.time + time],
                penetration: self.placement.depth,
            };
            let obstacle = (delta != Vec3::ZERO || !self.world.moving.is_empty())
                .then(|| self.world.sweep(&self.collider, &path))
                .flatten();
            if let Some(obstacle) = &obstacle {
                if let Some(sooner) = self
                    .refine_impact_time(obstacle, &path, &forces)
                    .filter(|_| refinements < MAX_IMPACT_REFINEMENTS)
                {
                    (time, refinements) = (sooner, refinements + 1);
                    continue;
                }
                if obstacle.fraction == 0.0 {
                    return self.placement.add(obstacle.contact);
                }
            }
            let taken = time * obstacle.map_or(1.0, |obstacle| obstacle.fraction);
            let end = if taken >= self.dt - self.time { self.dt } else { self.time + taken };
            let mut placement = if is_wedged {
                self.placement.clone()
            } else {
                self.settle_at(start + obstacle.map_or(delta, |obstacle| obstacle.displacement), end)
            };
            obstacle.into_iter().for_each(|obstacle| placement.add(obstacle.contact));
            let mut twist = self.twist.add_scaled(&forces.acceleration, forces.drag.gain(taken));
            let mean_gain = forces.drag.mean_gain(taken);

            // If a contact that carried load is gone at the end, the surface has curved away or ended. `fall`
            // is how far the body would have dropped without that contact's force.
            let bearing = sustained.iter().zip(forces.loads.iter().copied()).filter(|&(_, load)| load > 0.0);
            let lost = bearing.filter(|(touch, _)| {
                !placement.contacts.iter().any(|now| self.continues_contact(now, touch))
            });
            let fall = lost.fold(Vec3::ZERO, |fall, (touch, load)| fall - touch.contact.normal * load)
                * (taken * mean_gain);
            if fall != Vec3::ZERO {
                match self.follow_surface(sustained, &placement, &twist, fall, end) {
                    Some(followed) => (placement, twist) = followed,
                    None if taken > self.min_substep() => {
                        (time, self.max_substep) = (taken / 2.0, taken / 2.0);
                        continue;
                    }
                    None => self.max_substep = self.dt,
                }
            }
            // The rotation is the integral of the spin: the trapezoid rule, plus a term that corrects it for
            // drag.
            let drag_correction = forces.acceleration.spin * (2.0 * mean_gain - forces.drag.gain(taken));
            let turn = (self.twist.spin + twist.spin + drag_correction) * (taken / 2.0 / self.body.radius);
            if let Ok(turn) = Quat::from_axis_angle(turn, turn.length()) {
                self.rotation = turn * self.rotation;
            }
            (self.placement, self.twist, self.time) = (placement, twist, end);
            return;
        }
    }

    /// The displacement after `time`. Near a rotating object it is adjusted to end on the rotated surface,
    /// and not slightly inside it.
    fn chord(&self, forces: &Forces, time: f64) -> Vec3 {
        let delta = (self.twist.linear + forces.acceleration.linear * forces.drag.mean_gain(time)) * time;
        if self.world.moving.iter().all(|moving| moving.spin == Vec3::ZERO) {
            return delta;
        }
        let (now, end) = (self.time, self.time + time);
        let plane = |contact: &Contact| match self.world.motion_of(contact.object) {
            Some(moving) if moving.spin != Vec3::ZERO => {
                let normal = moving.rotate(contact.normal, now, end);
                Some(CollisionPlane {
                    normal,
                    offset: normal.dot(moving.displacement(self.placement.position, now, end)),
                })
            }
            Some(_) => None,
            None => self
                .last_normals
                .contains(&contact.normal)
                .then_some(CollisionPlane::through_origin(contact.normal)),
        };
        let planes: CollisionPlanes = self.placement.contacts.iter().filter_map(plane).collect();
        plane_solver::solve(delta, &planes).map_or(delta, |solution| solution.point)
    }

    /// The time at which the curved path reaches the plane that its chord hit. Returns `None` unless that
    /// time lies within the substep and differs from the time on the chord.
    fn refine_impact_time(&self, obstacle: &Obstacle, path: &TimedMove, forces: &Forces) -> Option<f64> {
        let (normal, time) = (obstacle.contact.normal, path.times[1] - path.times[0]);
        let surface = self.surface_twist(&obstacle.contact, path.from, self.time);
        if surface.spin != Vec3::ZERO && obstacle.fraction > 0.0 {
            return None;
        }
        let gap = (-(path.delta - surface.linear * time).dot(normal) * obstacle.fraction).max(0.0);
        let (speed, pull) =
            ((self.twist.linear - surface.linear).dot(normal), -forces.acceleration.linear.dot(normal));
        let sooner = forces.drag.time_to_close(gap, speed, pull, time);
        // For uniform straight motion the two times agree to within rounding, and nothing needs refining.
        let is_better = (sooner - time * obstacle.fraction).abs() > time * IMPACT_TIME_PRECISION;
        (sooner > 0.0 && sooner < time && is_better).then_some(sooner)
    }

    /// Moves the body back onto a surface that has curved away, if that surface is within `fall`. Returns the
    /// new placement and velocities, or `None` if the body leaves the surface.
    fn follow_surface(
        &mut self,
        sustained: &[TouchedSurface],
        placement: &Placement,
        twist: &Twist,
        fall: Vec3,
        time: f64,
    ) -> Option<(Placement, Twist)> {
        let (body, delta) = (self.body, plane_solver::slide(fall, &placement.planes()));
        // The sweep uses the shrunken shape, which has to travel further by the tolerance.
        let delta = delta + delta.try_normalize()? * self.collider.tolerance;
        let obstacle = self.world.sweep(
            &self.collider,
            &TimedMove { from: placement.position, delta, times: [time; 2], penetration: placement.depth },
        )?;
        let touch = sustained.iter().find(|touch| self.continues_contact(&obstacle.contact, touch))?;
        let mut placement = self.settle_at(placement.position + obstacle.displacement, time);
        placement.add(obstacle.contact);

        let (normal, frame) =
            (obstacle.contact.normal, self.surface_twist(&obstacle.contact, placement.position, time));
        let relative = Twist { linear: twist.linear - frame.linear, ..*twist };
        // Around an edge, the centre moves on a circle of the body's own radius. The body flies off if
        // gravity cannot supply the centripetal acceleration for that.
        let (turn, separation_speed) =
            ((normal - touch.contact.normal).length(), relative.linear.dot(normal));
        if obstacle.contact.feature != Feature::Face
            && separation_speed * separation_speed > turn * turn * body.radius * -body.gravity.dot(normal)
        {
            return None;
        }
        // Going over a crest reduces the normal force, so friction took less energy than the substep assumed.
        let unloaded = separation_speed.max(0.0) * relative.tangential_at(normal).length();
        let friction_refund =
            if body.inverse_inertia > 0.0 { 0.0 } else { unloaded * touch.material.friction() };
        let energy =
            relative.energy(body.inverse_inertia) + body.gravity.dot(obstacle.displacement) + friction_refund;
        let speed = relative.linear.length();
        let linear = tangential(relative.linear, normal)
            .try_normalize()
            .map_or(Vec3::ZERO, |direction| direction * speed);
        let turned = Twist { linear, ..relative }.with_energy(energy, body.inverse_inertia);
        Some((placement, Twist { linear: turned.linear + frame.linear, ..turned }))
    }

    fn settle_at(&mut self, position: Vec3, time: f64) -> Placement {
        let (world, collider) = (&self.world, &self.collider);
        Placement::new(world, collider, position, time, self.scratch).depenetrate(
            world,
            collider,
            time,
            self.scratch,
        )
    }

    /// Whether `contact` continues a contact from before the substep, so that the same forces apply.
    fn continues_contact(&self, contact: &Contact, before: &TouchedSurface) -> bool {
        let is_equivalent_object = || {
            let is_still = |contact: &Contact| self.world.motion_of(contact.object).is_none();
            is_still(contact) && is_still(&before.contact) && self.touch(contact).material == before.material
        };
        (contact.normal - before.contact.normal).length() <= SAME_SURFACE
            && (contact.object == before.contact.object || is_equivalent_object())
    }

    /// Finishes a step that has run out of substeps. If the body is in contact with a moving object, it is
    /// carried along for the remaining time, so that the object does not pass through it.
    pub(super) fn finish_with_moving_object(&mut self) {
        let touched = self
            .placement
            .contacts
            .iter()
            .map(|contact| contact.object)
            .chain(self.strike.map(|strike| strike.object));
        let Some(moving) = touched.filter_map(|object| self.world.motion_of(object)).next() else { return };
        let (from, delta) =
            (self.placement.position, moving.displacement(self.placement.position, self.time, self.dt));
        let path = TimedMove { from, delta, times: [self.dt; 2], penetration: self.placement.depth };
        let obstacle = self.world.still().sweep(&self.collider, &path);
        self.placement =
            self.settle_at(from + obstacle.map_or(delta, |obstacle| obstacle.displacement), self.dt);
    }
}
