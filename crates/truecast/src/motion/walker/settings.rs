//! A walker's size and abilities.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use crate::math::{check_not_negative, check_point};
use crate::motion::GRAVITY;
use crate::motion::figure::Figure;
use crate::shape::sweep::check_length;
use crate::{Error, Quat, Shape, Vec3};

/// A slope at just the limit is walkable although `f32` vertices have tilted it by this, in radians.
const SLOPE_SLACK: f64 = 1.0 / (1u64 << 16) as f64;

/// Walls are never walkable, whatever the limit.
const STEEPEST: f64 = 89.0 / 90.0 * FRAC_PI_2;

/// A character controller: an upright capsule, and how it moves. See [`step`](Self::step).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walker {
    pub(super) radius: f64,
    pub(super) height: f64,
    pub(super) up: Vec3,
    /// Takes Y to `up`.
    pub(super) rotation: Quat,
    /// Of the slope limit.
    pub(super) sine: f64,
    pub(super) cosine: f64,
    pub(super) step_height: f64,
    pub(super) snap: f64,
    pub(super) gravity: f64,
    pub(super) acceleration: f64,
    pub(super) braking: f64,
    pub(super) air_acceleration: f64,
    pub(super) keeps_surface_speed: bool,
    pub(super) smoothing: f64,
}

impl Walker {
    /// A capsule of this radius and total height.
    ///
    /// Up is Y, gravity is 9.81 and the slope limit is 45°. It steps up and snaps down by its radius, and takes
    /// the velocity that it is given at once.
    pub fn new(radius: f64, height: f64) -> Result<Self, Error> {
        Shape::capsule(radius, height)?;
        let walker = Self {
            radius,
            height,
            up: Vec3::Y,
            rotation: Quat::IDENTITY,
            sine: 0.0,
            cosine: 1.0,
            step_height: radius,
            snap: radius,
            gravity: GRAVITY,
            acceleration: f64::INFINITY,
            braking: f64::INFINITY,
            air_acceleration: f64::INFINITY,
            keeps_surface_speed: false,
            smoothing: 12.0,
        };
        walker.with_max_slope(FRAC_PI_4)
    }

    /// Sets the direction of its axis, against which gravity pulls. It may change from step to step.
    pub fn with_up(self, up: impl Into<Vec3>) -> Result<Self, Error> {
        let what = "the up direction";
        let up = check_point(what, up.into())?.try_normalize().ok_or(Error::ZeroDirection { what })?;
        // A capsule is the same upside down, and the turn to the nearer end is the precise one.
        let end = if up.y < 0.0 { -up } else { up };
        Ok(Self { up, rotation: Quat::from_xyzw(end.z, 0.0, -end.x, 1.0 + end.y)?, ..self })
    }

    /// Sets the steepest ground on which it stands, in radians. Above 89° it counts as 89°.
    pub fn with_max_slope(self, radians: f64) -> Result<Self, Error> {
        if !(0.0..=FRAC_PI_2).contains(&radians) {
            let rule = "from 0 to a right angle, in radians";
            return Err(Error::Invalid { what: "the slope limit", rule, value: radians });
        }
        let (sine, cosine) = libm::sincos(radians.min(STEEPEST) + SLOPE_SLACK);
        Ok(Self { sine, cosine, ..self })
    }

    /// Sets the highest step that it walks up. Too low, and it stops at kerbs; too high, and it mounts tables.
    ///
    /// Whatever this is, a capsule rides over an edge that it meets within the slope limit.
    pub fn with_step_height(self, height: f64) -> Result<Self, Error> {
        Ok(Self { step_height: check_length("the step height", height)?, ..self })
    }

    /// Sets the deepest drop that it walks down and stays on the ground. Below the step height, it hops down
    /// stairs; far above, it is pulled down ledges.
    pub fn with_snap(self, depth: f64) -> Result<Self, Error> {
        Ok(Self { snap: check_length("the snap depth", depth)?, ..self })
    }

    /// Sets the acceleration of a fall.
    pub fn with_gravity(self, gravity: f64) -> Result<Self, Error> {
        Ok(Self { gravity: check_length("gravity", gravity)?, ..self })
    }

    /// Sets how fast it gains speed on the ground, and how fast it loses it, on any slope. Infinity is at once.
    pub fn with_acceleration(self, acceleration: f64, braking: f64) -> Result<Self, Error> {
        let acceleration = check_not_negative("the acceleration", acceleration)?;
        Ok(Self { acceleration, braking: check_not_negative("the braking", braking)?, ..self })
    }

    /// Sets how fast it changes its velocity in the air. With zero it cannot steer there.
    pub fn with_air_acceleration(self, acceleration: f64) -> Result<Self, Error> {
        Ok(Self {
            air_acceleration: check_not_negative("the acceleration in the air", acceleration)?,
            ..self
        })
    }

    /// Makes the wanted speed that along a slope, rather than that seen on a map. The heading is kept either way.
    pub fn with_surface_speed(self, keeps_surface_speed: bool) -> Self {
        Self { keeps_surface_speed, ..self }
    }

    /// Sets the rate per second at which the smoothed normal follows the ground. The default is 12.
    pub fn with_smoothing(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { smoothing: check_not_negative("the smoothing rate", rate)?, ..self })
    }

    /// Its radius.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// Its full height, when it does not crouch.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// Its up direction, of unit length.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    pub(super) fn figure(&self, height: f64, near: Vec3) -> Result<Figure, Error> {
        Figure::capsule(self.radius, height, self.up, self.rotation, near)
    }

    #[inline]
    pub(super) fn rise(&self, vector: Vec3) -> f64 {
        vector.dot(self.up)
    }

    /// The part of a vector that shows on a map.
    #[inline]
    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * self.rise(vector)
    }

    #[inline]
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        self.rise(normal) >= self.cosine
    }
}
