//! The fast path for a step that meets no obstacle, either across one flat face or through open air.
//!
//! Most steps are like this. One sweep of a slightly inflated capsule shows that nothing is touched anywhere
//! on the way, and rays confirm that the ground continues. That saves gathering contacts at both ends of the
//! step. If any check fails, the full step runs instead.

use super::acceleration;
use super::context::WalkerContext;
use super::state::WalkerState;
use crate::math::without_minus_zero;
use crate::motion::ground::Ground;
use crate::motion::placement::is_same_normal;
use crate::motion::tuning::{FAST_PATH_DEPTH, FAST_PATH_MARGIN, FAST_PATH_MAX_RAYS};
use crate::{Contact, Feature, Shape, Vec3};

impl WalkerContext<'_> {
    /// Returns the next state of a walker that neither jumps nor changes height, or `None` if the full step
    /// is needed. On success the contacts to report are left in `scratch`.
    pub(super) fn try_fast_path(&mut self, state: &WalkerState, wanted: Vec3) -> Option<WalkerState> {
        let (walker, dt) = (self.walker, self.dt);
        if !self.world.allows_fast_path() || state.inherited != Vec3::ZERO || dt == 0.0 {
            return None;
        }
        let (walk, mean) = acceleration::accelerate(walker, state.ground.is_some(), state.walk, wanted, dt);
        let (delta, velocity, fall, contact) = if let Some(ground) = &state.ground {
            let along = mean + walker.up * walker.gradient(ground.normal).dot(mean);
            let velocity = along * walker.speed_scale(along);
            (velocity * dt, velocity, Vec3::ZERO, Some(self.face_under(state, ground, velocity * dt)?))
        } else {
            let gained = walker.up * (-walker.gravity * dt);
            if walker.max_chord_time(state.fall) < dt {
                return None;
            }
            ((mean + state.fall + gained / 2.0) * dt, mean + state.fall + gained, state.fall + gained, None)
        };

        // The inflated capsule is lifted off the ground, so that the ground itself does not count as an
        // obstacle.
        let (margin, lift) = (
            FAST_PATH_MARGIN * self.collider.tolerance,
            (FAST_PATH_MARGIN + FAST_PATH_DEPTH) * self.collider.tolerance,
        );
        let inflated = Shape::capsule(walker.radius + margin, state.height + 2.0 * margin).ok()?;
        let center =
            state.position + self.collider.center + contact.map_or(Vec3::ZERO, |it| it.normal * lift);
        if !self.world.is_free(self.collider.place(&inflated, center, None)?, delta) {
            return None;
        }
        let ground = contact.as_ref().map(Ground::from_contact);
        self.scratch.clear();
        self.scratch.extend(contact);
        Some(WalkerState {
            position: without_minus_zero(state.position + delta),
            ground,
            smoothed_normal: walker.smoothed(state.smoothed_normal, ground.as_ref(), dt),
            velocity: without_minus_zero(velocity),
            turn: 0.0,
            crushed: false,
            walk,
            fall,
            ..*state
        })
    }

    /// The ground contact after a move by `delta`. Returns `None` unless there is a face in the plane of
    /// `ground` at each point where a substep of the full step would end.
    fn face_under(&self, state: &WalkerState, ground: &Ground, delta: Vec3) -> Option<Contact> {
        let (walker, tolerance, normal) = (self.walker, self.collider.tolerance, ground.normal);
        if ground.feature != Feature::Face || !walker.is_walkable(normal) {
            return None;
        }
        let rays = Some((delta.length() / walker.max_substep_length()).ceil())
            .filter(|&rays| rays <= FAST_PATH_MAX_RAYS)?;
        let mut contact = None;
        for ray in 1..=rays as u32 {
            let center = state.position + walker.up * walker.radius + delta * (f64::from(ray) / rays);
            contact = self.world.face_at(center, normal, walker.radius, tolerance);
            contact.filter(|found| {
                is_same_normal(found.normal, normal) && found.distance >= -FAST_PATH_DEPTH * tolerance
            })?;
        }
        contact
    }
}
