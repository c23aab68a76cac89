//! An object that has a stated motion, over one step.

use crate::{Motion, Object, ObjectId, Quat, Vec3};

/// Times are from the start of the step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moving {
    pub(super) id: ObjectId,
    pub(super) spin: Vec3,
    /// The time at which it is where the scene has it.
    pub(super) posed: f64,
    origin: Vec3,
    velocity: Vec3,
}

impl Moving {
    /// An object that is at its motion's start has this step ahead of it. Any other has been moved already.
    ///
    /// `None` unless it moves, and may come within `reach` of `point`.
    pub(super) fn near(
        id: ObjectId,
        object: &Object,
        motion: &Motion,
        dt: f64,
        point: Vec3,
        reach: f64,
    ) -> Option<Self> {
        let (transform, velocity, spin) = (object.transform(), motion.velocity(), motion.angular_velocity());
        let shapes = [Some(object.shape()), object.simple_shape()].into_iter().flatten();
        let half = shapes.map(|shape| shape.bounds().magnitude()).fold(Vec3::ZERO, Vec3::max);
        let reach = reach + transform.reach(half).length() + velocity.length() * dt;
        let is_near = !half.is_finite() || (point - transform.translation()).length() <= reach;
        let posed = if transform == motion.start() { 0.0 } else { dt };
        (is_near && (velocity != Vec3::ZERO || spin != Vec3::ZERO)).then_some(Self {
            id,
            spin,
            posed,
            origin: transform.translation(),
            velocity,
        })
    }

    /// Its turn from one time to another, if any.
    pub(super) fn turn(&self, from: f64, to: f64) -> Option<Quat> {
        let turn = self.spin * (to - from);
        Quat::from_axis_angle(turn, turn.length()).ok()
    }

    /// A direction that is fixed in it, from one time to another.
    pub(super) fn swing(&self, direction: Vec3, from: f64, to: f64) -> Vec3 {
        self.turn(from, to).map_or(direction, |turn| turn * direction)
    }

    /// How far a point that is fixed in it goes from one time to another.
    pub(super) fn shift(&self, point: Vec3, from: f64, to: f64) -> Vec3 {
        let arm = self.arm(point, from);
        (self.swing(arm, from, to) - arm) + self.velocity * (to - from)
    }

    pub(super) fn carry(&self, point: Vec3, from: f64, to: f64) -> Vec3 {
        point + self.shift(point, from, to)
    }

    pub(super) fn velocity_at(&self, point: Vec3, time: f64) -> Vec3 {
        self.velocity + self.spin.cross(self.arm(point, time))
    }

    fn arm(&self, point: Vec3, time: f64) -> Vec3 {
        point - self.origin - self.velocity * (time - self.posed)
    }
}
