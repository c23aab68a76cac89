//! The acceleration of a body on its contacts, and for how long that holds.

use super::drag::Drag;
use super::friction::{self, Demand, Demands, Loads, Twist};
use super::step::{Course, Touch};
use crate::Vec3;
use crate::motion::planes::Plane;
use crate::motion::world::CHORD_TURN;

/// A leg is swept as a chord, which strays from the arc by at most this share of the radius.
const SAG: f64 = 1.0 / 16.0;

/// In one leg a slip turns by at most this angle. Friction is taken half way through, so errors go as a twelfth of
/// the square.
const MOST_CHANGE: f64 = 1.0 / 8.0;

/// An acceleration within this share of gravity is what the friction solver leaves of none.
const BALANCED: f64 = 1.0 / (1u64 << 20) as f64;

pub(super) struct Forces {
    /// As the leg starts. It decays at the rate of the drag.
    pub(super) acceleration: Twist,
    pub(super) drag: Drag,
    /// For each contact.
    pub(super) loads: Loads,
}

impl Course<'_> {
    /// A slip this slow is no slip: it is taken out over a whole leg.
    pub(super) fn creep(&self) -> f64 {
        self.fall() / 1024.0 + self.twist.size() * BALANCED
    }

    /// Stops a body that is slow, is being slowed, and would stay where it is. Returns whether it rests.
    pub(super) fn come_to_rest(&mut self, riding: &[Touch]) -> bool {
        let (body, Some(first)) = (self.body, riding.first()) else { return false };
        let is_slowed = |touch: &Touch| {
            let material = &touch.material;
            let grip = if body.mobility > 0.0 { material.rolling_resistance() } else { material.friction() };
            grip + material.drag() + body.drag > 0.0
        };
        let speed = self.twist.plus(&first.surface, -1.0).size();
        let is_one_frame =
            riding.iter().all(|touch| touch.surface == first.surface && touch.surface.spin == Vec3::ZERO);
        if !is_one_frame || speed > if riding.iter().any(is_slowed) { body.rest_speed } else { 0.0 } {
            return false;
        }
        let moving = std::mem::replace(&mut self.twist, first.surface);
        let left = self.forces(riding, self.dt, &Twist::default()).acceleration.size();
        let stays = left <= BALANCED * body.gravity.length();
        if !stays {
            self.twist = moving;
        }
        stays
    }

    /// How long the next leg may be, and the acceleration as it starts.
    pub(super) fn outlook(&self, riding: &[Touch]) -> (f64, Twist) {
        let Forces { acceleration, drag, loads } =
            self.forces(riding, self.least_leg() / 16.0, &Twist::default());
        let mut time =
            drag.time_to_sag(SAG * self.body.radius, acceleration.linear.length()).min(self.longest);
        let lasts = |slip: Vec3, rate: Vec3| drag.time_to_gain(self.lasts(slip, rate));
        for moving in self.spot.contacts.iter().filter_map(|contact| self.world.motion_of(contact.object)) {
            time = time.min(CHORD_TURN / 2.0 / moving.spin.length());
        }
        for (touch, _) in riding.iter().zip(loads).filter(|&(_, load)| load > 0.0) {
            if touch.material.friction() > 0.0 {
                time = time.min(lasts(touch.slip(&self.twist), acceleration.at(touch.contact.normal)));
            }
            if touch.material.rolling_resistance() > 0.0 && self.body.mobility > 0.0 {
                time = time.min(lasts(self.twist.spin - touch.surface.spin, acceleration.spin));
            }
        }
        (time.max(self.least_leg()).min(self.dt - self.time), acceleration)
    }

    /// How long friction against `slip` would keep its direction at a constant `rate`: until that has stopped, or has turned.
    fn lasts(&self, slip: Vec3, rate: Vec3) -> f64 {
        let square = slip.dot(slip);
        if square.sqrt() <= self.creep() {
            return f64::INFINITY;
        }
        square / (-slip.dot(rate)).max(slip.cross(rate).length() / MOST_CHANGE)
    }

    /// The forces of a leg that takes `time`, given a guess at the acceleration.
    pub(super) fn forces(&self, riding: &[Touch], time: f64, guess: &Twist) -> Forces {
        let (body, twist) = (self.body, &self.twist);
        let mut free = Twist { linear: self.pull, spin: Vec3::ZERO };
        let (drag, medium) = self.drag(riding);
        if drag.0 > 0.0 {
            free = free.plus(&twist.plus(&medium, -1.0), -drag.0);
        }
        if riding.is_empty() {
            return Forces { acceleration: free, drag, loads: Loads::new() };
        }
        let demands: Demands = riding.iter().map(|touch| self.demand(touch, time, drag, guess)).collect();
        let (acceleration, loads) = friction::solve(free, &demands, body.mobility);
        Forces { acceleration, drag, loads }
    }

    fn demand(&self, touch: &Touch, time: f64, drag: Drag, guess: &Twist) -> Demand {
        let (twist, normal, gain) = (&self.twist, touch.contact.normal, drag.gain(time));
        let (slip, spin) = (touch.slip(twist), twist.spin - touch.surface.spin);
        // Friction is against the slip of half way, unless that ends: then it is just enough to end it.
        let ending = |slip: Vec3, rate: Vec3| {
            let ends = slip.length() <= self.creep() || -slip.dot(rate) * gain > slip.dot(slip);
            slip * (if ends { -1.0 } else { -2.0 } / gain)
        };
        let mut demand = Demand {
            plane: Plane::facing(normal),
            material: touch.material,
            preload: 0.0,
            slip: ending(slip, guess.at(normal)),
            spin: ending(spin, guess.spin),
        };
        // A surface that turns has another normal and another velocity where the leg ends.
        if let Some(moving) =
            self.world.motion_of(touch.contact.object).filter(|moving| moving.spin != Vec3::ZERO)
        {
            let (end, center) = (
                self.time + time,
                self.spot.position + (twist.linear + guess.linear * drag.mean_gain(time)) * time,
            );
            let (turned, relative) = (
                moving.swing(normal, self.time, end),
                twist.plus(&self.surface(&touch.contact, center, end), -1.0),
            );
            let halfway = moving.swing(normal, self.time, self.time + time / 2.0);
            demand.plane = Plane { normal: halfway, least: -relative.linear.dot(turned) / gain };
            demand.slip = friction::along(demand.slip + (slip - relative.at(turned)) / gain, halfway);
        }
        demand
    }

    /// The rate of all drag, and the velocities that it pulls towards.
    fn drag(&self, riding: &[Touch]) -> (Drag, Twist) {
        let air = self.body.drag;
        match riding.iter().max_by(|a, b| a.material.drag().total_cmp(&b.material.drag())) {
            Some(touch) if touch.material.drag() > 0.0 => {
                let rate = air + touch.material.drag();
                let spin = if self.body.mobility > 0.0 { touch.surface.spin } else { Vec3::ZERO };
                (
                    Drag(rate),
                    Twist::default().plus(&Twist { spin, ..touch.surface }, touch.material.drag() / rate),
                )
            }
            _ => (Drag(air), Twist::default()),
        }
    }
}
