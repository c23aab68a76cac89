//! Computes the acceleration of a body under gravity, drag and contact forces, and chooses the length of a
//! substep so that those forces can be treated as constant during it.

use super::context::{BodyContext, TouchedSurface};
use super::drag::Drag;
use super::friction::{self, ContactConstraint, ContactConstraints, Loads, Twist};
use crate::Vec3;
use crate::motion::plane_solver::CollisionPlane;
use crate::motion::tuning::{
    BODY_CHORD_SAG, FORCE_PROBE_TIME, MAX_SLIP_TURN, MAX_SURFACE_TURN, RESIDUAL_ACCELERATION, STICKING_SLIP,
};

/// The forces that act during one substep, per unit of mass.
pub(super) struct Forces {
    /// The acceleration at the start of the substep. It decays at the rate of the drag.
    pub(super) acceleration: Twist,
    pub(super) drag: Drag,
    /// The normal force at each contact.
    pub(super) loads: Loads,
}

impl BodyContext<'_> {
    /// A slip that is slower than this counts as sticking. Friction removes it gradually over a whole
    /// substep, so it does not shorten the substep.
    pub(super) fn sticking_speed(&self) -> f64 {
        self.fall_speed_per_step() * STICKING_SLIP + self.twist.magnitude() * RESIDUAL_ACCELERATION
    }

    /// Stops a body that is slow, is losing speed, and would stay in place once stopped. Returns whether it
    /// is at rest.
    pub(super) fn come_to_rest(&mut self, sustained: &[TouchedSurface]) -> bool {
        let (body, Some(first)) = (self.body, sustained.first()) else { return false };
        let is_slowed = |touch: &TouchedSurface| {
            let material = &touch.material;
            let grip =
                if body.inverse_inertia > 0.0 { material.rolling_resistance() } else { material.friction() };
            grip + material.drag() + body.drag > 0.0
        };
        let speed = self.twist.add_scaled(&first.surface, -1.0).magnitude();
        let surfaces_move_together =
            sustained.iter().all(|touch| touch.surface == first.surface && touch.surface.spin == Vec3::ZERO);
        if !surfaces_move_together
            || speed > if sustained.iter().any(is_slowed) { body.rest_speed } else { 0.0 }
        {
            return false;
        }
        let moving = std::mem::replace(&mut self.twist, first.surface);
        let residual = self.forces(sustained, self.dt, &Twist::default()).acceleration.magnitude();
        let stays = residual <= RESIDUAL_ACCELERATION * body.gravity.length();
        if !stays {
            self.twist = moving;
        }
        stays
    }

    /// Returns the duration of the next substep, and the acceleration at its start.
    pub(super) fn plan_substep(&self, sustained: &[TouchedSurface]) -> (f64, Twist) {
        let Forces { acceleration, drag, loads } =
            self.forces(sustained, self.min_substep() * FORCE_PROBE_TIME, &Twist::default());
        let mut time = drag
            .time_to_sag(BODY_CHORD_SAG * self.body.radius, acceleration.linear.length())
            .min(self.max_substep);
        let time_to_change =
            |slip: Vec3, rate: Vec3| drag.time_to_gain(self.time_until_slip_changes(slip, rate));
        for moving in
            self.placement.contacts.iter().filter_map(|contact| self.world.motion_of(contact.object))
        {
            time = time.min(MAX_SURFACE_TURN / moving.spin.length());
        }
        for (touch, _) in sustained.iter().zip(loads).filter(|&(_, load)| load > 0.0) {
            if touch.material.friction() > 0.0 {
                time = time.min(time_to_change(
                    touch.slip(&self.twist),
                    acceleration.tangential_at(touch.contact.normal),
                ));
            }
            if touch.material.rolling_resistance() > 0.0 && self.body.inverse_inertia > 0.0 {
                time = time.min(time_to_change(self.twist.spin - touch.surface.spin, acceleration.spin));
            }
        }
        (time.max(self.min_substep()).min(self.dt - self.time), acceleration)
    }

    /// For how long friction keeps roughly its direction, if `slip` changes at a constant `rate`. That is
    /// until the slip has stopped or has turned by [`MAX_SLIP_TURN`].
    fn time_until_slip_changes(&self, slip: Vec3, rate: Vec3) -> f64 {
        let square = slip.dot(slip);
        if square.sqrt() <= self.sticking_speed() {
            return f64::INFINITY;
        }
        square / (-slip.dot(rate)).max(slip.cross(rate).length() / MAX_SLIP_TURN)
    }

    /// The forces during a substep that lasts `time`. `guess` is an estimate of the resulting acceleration.
    pub(super) fn forces(&self, sustained: &[TouchedSurface], time: f64, guess: &Twist) -> Forces {
        let (body, twist) = (self.body, &self.twist);
        let mut free = Twist { linear: self.effective_gravity, spin: Vec3::ZERO };
        let (drag, medium) = self.drag(sustained);
        if drag.0 > 0.0 {
            free = free.add_scaled(&twist.add_scaled(&medium, -1.0), -drag.0);
        }
        if sustained.is_empty() {
            return Forces { acceleration: free, drag, loads: Loads::new() };
        }
        let constraints: ContactConstraints =
            sustained.iter().map(|touch| self.constraint(touch, time, drag, guess)).collect();
        let (acceleration, loads) = friction::solve(free, &constraints, body.inverse_inertia);
        Forces { acceleration, drag, loads }
    }

    /// What one contact requires of the acceleration during a substep that lasts `time`.
    fn constraint(&self, touch: &TouchedSurface, time: f64, drag: Drag, guess: &Twist) -> ContactConstraint {
        let (twist, normal, gain) = (&self.twist, touch.contact.normal, drag.gain(time));
        let (slip, spin) = (touch.slip(twist), twist.spin - touch.surface.spin);
        // Friction opposes the slip as it is half way through the substep. If the slip ends within the
        // substep, friction is just strong enough to end it.
        let friction_target = |slip: Vec3, rate: Vec3| {
            let ends = slip.length() <= self.sticking_speed() || -slip.dot(rate) * gain > slip.dot(slip);
            slip * (if ends { -1.0 } else { -2.0 } / gain)
        };
        let mut constraint = ContactConstraint {
            plane: CollisionPlane::through_origin(normal),
            material: touch.material,
            preload: 0.0,
            slip: friction_target(slip, guess.tangential_at(normal)),
            spin: friction_target(spin, guess.spin),
        };
        // A rotating surface has a different normal and a different velocity at the end of the substep.
        if let Some(moving) =
            self.world.motion_of(touch.contact.object).filter(|moving| moving.spin != Vec3::ZERO)
        {
            let (end, center) = (
                self.time + time,
                self.placement.position + (twist.linear + guess.linear * drag.mean_gain(time)) * time,
            );
            let (turned, relative) = (
                moving.rotate(normal, self.time, end),
                twist.add_scaled(&self.surface_twist(&touch.contact, center, end), -1.0),
            );
            let halfway = moving.rotate(normal, self.time, self.time + time / 2.0);
            constraint.plane =
                CollisionPlane { normal: halfway, offset: -relative.linear.dot(turned) / gain };
            constraint.slip = friction::tangential(
                constraint.slip + (slip - relative.tangential_at(turned)) / gain,
                halfway,
            );
        }
        constraint
    }

    /// The combined drag of the air and of the surface that has the most, and the velocities towards which it
    /// pulls.
    fn drag(&self, sustained: &[TouchedSurface]) -> (Drag, Twist) {
        let air = self.body.drag;
        match sustained.iter().max_by(|a, b| a.material.drag().total_cmp(&b.material.drag())) {
            Some(touch) if touch.material.drag() > 0.0 => {
                let rate = air + touch.material.drag();
                let spin = if self.body.inverse_inertia > 0.0 { touch.surface.spin } else { Vec3::ZERO };
                (
                    Drag(rate),
                    Twist::default()
                        .add_scaled(&Twist { spin, ..touch.surface }, touch.material.drag() / rate),
                )
            }
            _ => (Drag(air), Twist::default()),
        }
    }
}
