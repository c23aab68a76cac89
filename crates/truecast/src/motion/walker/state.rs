//! What a walker is asked to do, and all that it carries from step to step.

use super::Walker;
use crate::Vec3;
use crate::motion::Ground;

/// What a walker is asked to do for one step. The default is to stand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkInput {
    /// The wanted velocity, relative to the ground. Its part along up is ignored. It is not normalised, so half
    /// a stick is half the speed.
    pub velocity: Vec3,
    /// The take-off speed of a jump, or zero. It is ignored off the ground.
    pub jump: f64,
    /// The wanted height, if not the walker's own. It grows only when there is room for all of it.
    pub height: Option<f64>,
}

impl WalkInput {
    /// A walk at this velocity.
    pub fn new(velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..Self::default() }
    }

    /// The same with a jump at this take-off speed.
    pub fn with_jump(self, jump: f64) -> Self {
        Self { jump, ..self }
    }

    /// The same at another height, to crouch.
    pub fn with_height(self, height: f64) -> Self {
        Self { height: Some(height), ..self }
    }
}

/// A walker between two steps. Nothing else is remembered, so a copy replays exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkerState {
    /// The capsule's lowest point.
    pub position: Vec3,
    /// The capsule's total height.
    pub height: f64,
    /// What it stands on; `None` in the air and while it slides off steep ground.
    pub ground: Option<Ground>,
    /// The normal of the ground's face, smoothed over time, to lean a model or a camera by. In the air it
    /// returns to up.
    pub smoothed_normal: Vec3,
    /// Its velocity in the world as the step ended. A step does not read it.
    pub velocity: Vec3,
    /// How far its platform turned it about up in the step, in radians. Add it to the heading.
    pub turn: f64,
    /// It is in an overlap with no way out, such as under a press.
    pub crushed: bool,
    /// The part of its velocity that follows the input.
    pub walk: Vec3,
    /// The part that comes of jumping, falling and sliding; zero on the ground.
    pub fall: Vec3,
    /// The part that it has from the platform that it left; zero on the ground.
    pub inherited: Vec3,
    /// The step needed too many legs, and ended before its time was up. Shorter steps avoid that.
    pub cut_short: bool,
    /// Which moves by [`Scene::move_to`](crate::Scene::move_to) it has taken part in, so that none acts twice. It is
    /// zero in a new state, and otherwise opaque: store and restore it with the rest.
    pub moves_seen: u32,
}

impl WalkerState {
    /// Thrown into the air with this velocity, for a second jump, a spring or a blow.
    ///
    /// Back on the ground, it loses the level part as fast as it [brakes](Walker::with_acceleration).
    pub fn launched(self, velocity: impl Into<Vec3>) -> Self {
        Self { ground: None, fall: velocity.into(), ..self }
    }
}

impl Walker {
    /// At rest with its lowest point at `feet`: a start, or a teleport. The first step finds its ground, and frees
    /// it if it overlaps anything.
    pub fn state_at(&self, feet: impl Into<Vec3>) -> WalkerState {
        WalkerState {
            position: feet.into(),
            height: self.height,
            ground: None,
            smoothed_normal: self.up,
            velocity: Vec3::ZERO,
            turn: 0.0,
            crushed: false,
            walk: Vec3::ZERO,
            fall: Vec3::ZERO,
            inherited: Vec3::ZERO,
            cut_short: false,
            moves_seen: 0,
        }
    }
}
