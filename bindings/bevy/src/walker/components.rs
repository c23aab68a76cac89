//! The character controller as components.

mod platform;
mod step;

use std::f32::consts::FRAC_PI_4;

use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use truecast::motion;

use crate::Problem;
use crate::problem::Status;
pub use platform::Platform;
pub(crate) use platform::{has_or_had_platforms, state_platform_motions};
pub(crate) use step::{step, write_transforms};

/// An upright capsule that follows the ground, climbs stairs, slides along walls and rides [`Platform`]s.
///
/// The entity's translation is the capsule's lowest point; write it to teleport. Sizes are in the world, whatever
/// the entity's scale. It passes through its own collider and those of its descendants.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WalkInput, WalkerState)]
pub struct Walker {
    /// The capsule's radius.
    pub radius: f32,
    /// Its height from tip to tip.
    pub height: f32,
    /// The direction of its axis, against which gravity pulls.
    pub up: Dir3,
    /// The steepest ground on which it stands, in radians.
    pub max_slope: f32,
    /// The highest step that it walks up.
    pub step_height: f32,
    /// The deepest drop that it walks down and stays on the ground.
    pub snap: f32,
    /// The acceleration of a fall.
    pub gravity: f32,
    /// How fast it gains speed on the ground. Infinity is at once.
    pub acceleration: f32,
    /// How fast it loses speed there.
    pub braking: f32,
    /// How fast it changes its velocity in the air.
    pub air_acceleration: f32,
    /// Whether the wanted speed is that along a slope, rather than that seen on a map.
    pub surface_speed: bool,
    /// The rate per second at which [`WalkerState::smoothed_normal`] follows the ground.
    pub smoothing: f32,
    /// The [layers](crate::ColliderLayers) that stop it.
    pub layers: u32,
}

impl Walker {
    /// A walker with the library's defaults: Y up, gravity 9.81, slopes to 45°, steps and drops of one radius, and
    /// no inertia.
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            up: Dir3::Y,
            max_slope: FRAC_PI_4,
            step_height: radius,
            snap: radius,
            gravity: 9.81,
            acceleration: f32::INFINITY,
            braking: f32::INFINITY,
            air_acceleration: f32::INFINITY,
            surface_speed: false,
            smoothing: 12.0,
            layers: u32::MAX,
        }
    }

    fn checked(&self) -> Result<motion::Walker, truecast::Error> {
        // The right angle of `f32` is a little over that of `f64`.
        let is_right_angle = self.max_slope == std::f32::consts::FRAC_PI_2;
        motion::Walker::new(self.radius.into(), self.height.into())?
            .with_up(*self.up)?
            .with_max_slope(if is_right_angle { std::f64::consts::FRAC_PI_2 } else { self.max_slope.into() })?
            .with_step_height(self.step_height.into())?
            .with_snap(self.snap.into())?
            .with_gravity(self.gravity.into())?
            .with_acceleration(self.acceleration.into(), self.braking.into())?
            .with_air_acceleration(self.air_acceleration.into())?
            .with_surface_speed(self.surface_speed)
            .with_smoothing(self.smoothing.into())
    }
}

impl Default for Walker {
    /// A person, in metres.
    fn default() -> Self {
        Self::new(0.3, 1.8)
    }
}

/// What a [`Walker`] is asked to do. It may be written in any schedule, however often that runs.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct WalkInput {
    /// The wanted velocity over the ground, on the world's axes. It holds until it is changed.
    pub velocity: Vec3,
    /// The wanted height, to crouch. It holds until it is changed, and the walker rises only where there is room.
    pub height: Option<f32>,
    /// The take-off speed of a jump. The next step clears it, and jumps if the walker is on the ground.
    pub jump: f32,
    /// A velocity to be thrown with, from the ground or not. The next step clears it.
    pub launch: Option<Vec3>,
}

/// What a walker stands on.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct Ground {
    /// The collider's entity.
    pub entity: Entity,
    /// The point of contact.
    pub point: Vec3,
    /// The normal of the face there.
    pub normal: Vec3,
}

/// A [`Walker`] after its last step. Its fields are for reading. To roll back, restore a clone and the `Transform`.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct WalkerState {
    /// What it stands on; `None` in the air and while it slides off steep ground.
    pub ground: Option<Ground>,
    /// Its velocity in the world.
    pub velocity: Vec3,
    /// Its present height.
    pub height: f32,
    /// The ground's normal, smoothed over time, to lean a model by.
    pub smoothed_normal: Vec3,
    /// It is in an overlap with no way out.
    pub crushed: bool,
    /// The colliders that it touches, or met in the step.
    pub touching: Vec<Entity>,
    #[reflect(ignore, clone)]
    pub(crate) last: Option<step::Step>,
    #[reflect(ignore, clone)]
    status: Status,
}

impl WalkerState {
    /// Why the last step was not taken, if it was not.
    pub fn problem(&self) -> Option<&Problem> {
        self.status.problem()
    }
}
