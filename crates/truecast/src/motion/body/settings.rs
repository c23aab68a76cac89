//! The settings that the sliding body and the ball share.

use crate::math::check_size;
use crate::motion::GRAVITY;
use crate::{Error, Material, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Body {
    pub(super) radius: f64,
    /// Mass times radius squared, over the moment of inertia. Zero for a body that does not turn.
    pub(super) mobility: f64,
    pub(super) gravity: Vec3,
    pub(super) drag: f64,
    pub(super) rest_speed: f64,
    /// Of the sharpest crease that counts as part of a curve.
    pub(super) smooth_cosine: f64,
    pub(super) material: Material,
}

impl Body {
    pub(super) fn new(radius: f64, mobility: f64) -> Result<Self, Error> {
        Ok(Self {
            radius: check_size("the radius", radius)?,
            mobility,
            gravity: Vec3::Y * -GRAVITY,
            drag: 0.0,
            rest_speed: 0.02,
            smooth_cosine: libm::cos(20f64.to_radians()),
            material: Material::new(),
        })
    }
}

/// The methods of a type that wraps a [`Body`], and has a state with `position` and `velocity`.
macro_rules! body_methods {
    ($state:ident) => {
        /// Sets the acceleration of a fall. The default is 9.81 along -Y.
        pub fn with_gravity(self, gravity: impl Into<Vec3>) -> Result<Self, Error> {
            Ok(Self(Body { gravity: crate::math::check_point("gravity", gravity.into())?, ..self.0 }))
        }

        /// Sets the rate per second at which the air slows it, on a surface or off. The default is zero.
        pub fn with_drag(self, drag: f64) -> Result<Self, Error> {
            Ok(Self(Body { drag: crate::shape::sweep::check_length("the drag", drag)?, ..self.0 }))
        }

        /// Sets the speed below which it does not bounce, and stops if it is being slowed and can stay. The default
        /// is 0.02. Too high, and it stops with a jerk; too low, and its last bounces cost time.
        pub fn with_rest_speed(self, speed: f64) -> Result<Self, Error> {
            Ok(Self(Body {
                rest_speed: crate::shape::sweep::check_length("the rest speed", speed)?,
                ..self.0
            }))
        }

        /// Sets the sharpest crease, in radians, that it takes as part of a curved surface: it turns there with
        /// its speed kept. At a sharper one it collides. The default is 20°.
        pub fn with_smooth_angle(self, radians: f64) -> Result<Self, Error> {
            if !(0.0..=std::f64::consts::FRAC_PI_3).contains(&radians) {
                let rule = "from 0 to 60°, in radians";
                return Err(Error::Invalid { what: "the smooth angle", rule, value: radians });
            }
            Ok(Self(Body { smooth_cosine: libm::cos(radians), ..self.0 }))
        }

        /// Sets the material of the objects that have none of their own.
        pub fn with_default_material(self, material: crate::Material) -> Self {
            Self(Body { material, ..self.0 })
        }

        /// Its radius.
        pub fn radius(&self) -> f64 {
            self.0.radius
        }

        /// [`step`](Self::step) for many, in place and on rayon's threads, with the same bits as one at a time.
        ///
        /// A state that is refused stays as it was, and the others are stepped. The error names the first.
        pub fn step_batch(
            &self,
            scene: &Scene,
            filter: &Filter<'_>,
            states: &mut [$state],
            dt: f64,
        ) -> Result<(), Error> {
            use rayon::prelude::*;
            crate::shape::sweep::check_length("the time step", dt)?;
            let step = |contacts: &mut Vec<Contact>, (index, state): (usize, &mut $state)| {
                self.step(scene, filter, state, dt, contacts)
                    .map(|next| *state = next)
                    .err()
                    .map(|error| (index, error))
            };
            let refusals = states.par_iter_mut().enumerate().with_min_len(32).map_init(Vec::new, step);
            let first = refusals.flatten_iter().min_by_key(|refusal| refusal.0);
            first.map_or(Ok(()), |(index, error)| Err(error.in_item("state", index)))
        }
    };
}

pub(super) use body_methods;
