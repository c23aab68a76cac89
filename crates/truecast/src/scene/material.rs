//! What a surface does to bodies that slide, roll or bounce on it.

use crate::Error;
use crate::shape::sweep::check_length;

/// What a surface does to a sliding body or a rolling ball. No query reads it.
///
/// ```
/// # use truecast::{Material, Object, Shape};
/// let ice = Material::new().with_friction(0.03)?.with_restitution(0.1)?;
/// let rink = Object::new("rink", Shape::plane()).with_material(ice);
/// # Ok::<(), truecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    friction: f64,
    restitution: f64,
    drag: f64,
    rolling_resistance: f64,
}

impl Material {
    /// Friction 0.5, and no bounce, drag or rolling resistance.
    pub const fn new() -> Self {
        Self { friction: 0.5, restitution: 0.0, drag: 0.0, rolling_resistance: 0.0 }
    }

    /// Sets Coulomb's coefficient: the most force along the surface, as a share of the force into it.
    pub fn with_friction(self, friction: f64) -> Result<Self, Error> {
        Ok(Self { friction: check_length("the friction", friction)?, ..self })
    }

    /// Sets the share of its speed into the surface with which a body rebounds.
    pub fn with_restitution(self, restitution: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&restitution) {
            return Err(Error::Invalid { what: "the restitution", rule: "from 0 to 1", value: restitution });
        }
        Ok(Self { restitution, ..self })
    }

    /// Sets the rate per second at which speed along the surface [decays](crate::decay), as in mud.
    pub fn with_drag(self, drag: f64) -> Result<Self, Error> {
        Ok(Self { drag: check_length("the drag", drag)?, ..self })
    }

    /// Sets the torque against a ball's turning, as a share of its radius times the force into the surface.
    /// It is also the steepest gradient on which a ball stays.
    pub fn with_rolling_resistance(self, resistance: f64) -> Result<Self, Error> {
        Ok(Self { rolling_resistance: check_length("the rolling resistance", resistance)?, ..self })
    }

    /// Its coefficient of friction.
    pub fn friction(&self) -> f64 {
        self.friction
    }

    /// Its restitution.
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
