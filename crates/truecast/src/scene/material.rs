//! Physics materials: the friction, restitution and damping of a surface.

use crate::Error;
use crate::math::check_length;

/// How a surface affects a body that slides, rolls or bounces on it. Geometric queries ignore it.
///
/// ```
/// # use truecast::{Material, Object, Shape};
/// let ice = Material::new().with_friction(0.03)?.with_restitution(0.1)?;
/// let rink = Object::new("rink", Shape::plane()).with_material(ice);
/// # Ok::<(), truecast::Error>(())
/// ```
#[doc(alias("PhysicsMaterial", "PhysicMaterial", "PhysicalMaterial"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    friction: f64,
    restitution: f64,
    drag: f64,
    rolling_resistance: f64,
}

impl Material {
    /// A material with a friction of 0.5, and no restitution, drag or rolling resistance.
    pub const fn new() -> Self {
        Self { friction: 0.5, restitution: 0.0, drag: 0.0, rolling_resistance: 0.0 }
    }

    /// Sets the Coulomb friction coefficient, which is the greatest ratio of tangential force to normal
    /// force.
    pub fn with_friction(self, friction: f64) -> Result<Self, Error> {
        Ok(Self { friction: check_length("the friction", friction)?, ..self })
    }

    /// Sets the coefficient of restitution, from 0 to 1. It is the ratio of a body's speed away from the
    /// surface after a bounce to its speed towards the surface before.
    #[doc(alias = "bounciness")]
    pub fn with_restitution(self, restitution: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&restitution) {
            return Err(Error::Invalid { what: "the restitution", rule: "from 0 to 1", value: restitution });
        }
        Ok(Self { restitution, ..self })
    }

    /// Sets the rate per second at which speed along the surface [decays](crate::decay), as in mud.
    #[doc(alias = "damping")]
    pub fn with_drag(self, drag: f64) -> Result<Self, Error> {
        Ok(Self { drag: check_length("the drag", drag)?, ..self })
    }

    /// Sets the coefficient of rolling resistance. The torque that opposes a ball's rotation is this times
    /// its radius times the normal force. It is also the steepest gradient on which a ball stays at rest.
    #[doc(alias = "rolling friction")]
    pub fn with_rolling_resistance(self, resistance: f64) -> Result<Self, Error> {
        Ok(Self { rolling_resistance: check_length("the rolling resistance", resistance)?, ..self })
    }

    /// Its coefficient of friction.
    pub fn friction(&self) -> f64 {
        self.friction
    }

    /// Its coefficient of restitution.
    pub fn restitution(&self) -> f64 {
        self.restitution
    }

    /// Its drag, per second.
    pub fn drag(&self) -> f64 {
        self.drag
    }

    /// Its coefficient of rolling resistance.
    pub fn rolling_resistance(&self) -> f64 {
        self.rolling_resistance
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new()
    }
}
