//! The rolling ball.

use super::Strike;
use super::settings::{Body, body_methods};
use crate::motion::Ground;
use crate::{Contact, Error, Filter, Quat, Scene, Vec3};

/// A ball that rolls, skids, spins and bounces.
///
/// Each surface's [`Material`](crate::Material) gives the friction, the rolling resistance, the drag and the
/// restitution there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball(pub(super) Body);

/// A ball between two steps. Nothing else is remembered, so a copy replays exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BallState {
    /// Its centre.
    pub position: Vec3,
    /// The velocity of its centre.
    pub velocity: Vec3,
    /// An axis in the world, as long as the radians that it turns in a second.
    pub angular_velocity: Vec3,
    /// How it has turned.
    pub rotation: Quat,
    /// The surface that bears most of it, if any.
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

impl BallState {
    /// A ball with this centre and velocity, and no spin.
    pub fn new(position: impl Into<Vec3>, velocity: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            velocity: velocity.into(),
            angular_velocity: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            ground: None,
            strike: None,
            resting: false,
            cut_short: false,
            moves_seen: 0,
        }
    }

    /// The same with this angular velocity.
    pub fn with_spin(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }
}

impl Ball {
    /// A solid ball of this radius.
    pub fn new(radius: f64) -> Result<Self, Error> {
        Body::new(radius, 2.5).map(Self)
    }

    /// Sets its moment of inertia as a share of its mass times its radius squared: 2/5 if solid, 2/3 if hollow.
    pub fn with_inertia(self, share: f64) -> Result<Self, Error> {
        if !(0.01..=1.0).contains(&share) {
            return Err(Error::Invalid { what: "the ball's inertia", rule: "from 0.01 to 1", value: share });
        }
        Ok(Self(Body { mobility: 1.0 / share, ..self.0 }))
    }

    /// The state after `dt`. `contacts` is cleared, and gets what it touches then. However fast it is, it passes
    /// through nothing, and if it starts in an overlap it is pushed out.
    ///
    /// Objects move as in [`Walker::step`](crate::motion::Walker::step). It fails only if `dt` or the state holds
    /// a number that is out of range.
    pub fn step(
        &self,
        scene: &Scene,
        filter: &Filter<'_>,
        state: &BallState,
        dt: f64,
        contacts: &mut Vec<Contact>,
    ) -> Result<BallState, Error> {
        self.0.step(scene, filter, state, dt, contacts)
    }

    body_methods!(BallState);
}
