//! The sliding body.

use super::Strike;
use super::settings::{Body, body_methods};
use super::{Ball, BallState};
use crate::motion::Ground;
use crate::{Contact, Error, Filter, Scene, Vec3};

/// A sphere that slides and bounces without turning: a bullet, a puck or a particle.
///
/// Each surface's [`Material`](crate::Material) gives the friction, the drag and the restitution there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider(Body);

/// A sliding body between two steps. Nothing else is remembered, so a copy replays exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SliderState {
    /// Its centre.
    pub position: Vec3,
    /// Its velocity.
    pub velocity: Vec3,
    /// What it slides or rests on, if anything.
    pub ground: Option<Ground>,
    /// Its hardest impact in the step, if any.
    pub strike: Option<Strike>,
    /// It has stopped on its ground, and stays unless it is disturbed.
    pub resting: bool,
    /// The step needed too many legs, and ended before its time was up. Shorter steps avoid that.
    pub cut_short: bool,
    /// Which moves by [`Scene::move_to`](crate::Scene::move_to) it has taken part in, so that none acts twice. It is
    /// zero in a new state, and otherwise opaque: store and restore it with the rest.
    pub moves_seen: u32,
}

impl SliderState {
    /// A body with this centre and velocity.
    pub fn new(position: impl Into<Vec3>, velocity: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            velocity: velocity.into(),
            ground: None,
            strike: None,
            resting: false,
            cut_short: false,
            moves_seen: 0,
        }
    }
}

impl Slider {
    /// A body of this radius.
    pub fn new(radius: f64) -> Result<Self, Error> {
        Body::new(radius, 0.0).map(Self)
    }

    /// The state after `dt`, as [`Ball::step`] gives it.
    pub fn step(
        &self,
        scene: &Scene,
        filter: &Filter<'_>,
        state: &SliderState,
        dt: f64,
        contacts: &mut Vec<Contact>,
    ) -> Result<SliderState, Error> {
        let state = BallState {
            ground: state.ground,
            moves_seen: state.moves_seen,
            ..BallState::new(state.position, state.velocity)
        };
        let BallState { position, velocity, ground, strike, resting, cut_short, moves_seen, .. } =
            Ball(self.0).step(scene, filter, &state, dt, contacts)?;
        Ok(SliderState { position, velocity, ground, strike, resting, cut_short, moves_seen })
    }

    body_methods!(SliderState);
}
