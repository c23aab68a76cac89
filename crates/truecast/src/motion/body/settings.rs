//! The settings that the sliding body and the ball have in common, and the methods that set them.

use crate::math::check_size;
use crate::motion::tuning::{DEFAULT_REST_SPEED, DEFAULT_SMOOTH_DEGREES, GRAVITY};
use crate::{Error, Material, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BodySettings {
    pub(super) radius: f64,
    /// The mass times the radius squared, divided by the moment of inertia. It is zero for a body that does
    /// not rotate.
    pub(super) inverse_inertia: f64,
    pub(super) gravity: Vec3,
    pub(super) drag: f64,
    pub(super) rest_speed: f64,
    /// The cosine of the sharpest crease that counts as part of a smooth curve.
    pub(super) smooth_cosine: f64,
    pub(super) material: Material,
}

impl BodySettings {
    pub(super) fn new(radius: f64, inverse_inertia: f64) -> Result<Self, Error> {
        Ok(Self {
            radius: check_size("the radius", radius)?,
            inverse_inertia,
            gravity: Vec3::Y * -GRAVITY,
            drag: 0.0,
            rest_speed: DEFAULT_REST_SPEED,
            smooth_cosine: libm::cos(DEFAULT_SMOOTH_DEGREES.to_radians()),
            material: Material::new(),
        })
    }
}

/// Defines the public methods of a type that wraps [`BodySettings`]. The argument is the type of its state.
macro_rules! body_methods {
    ($state:ident) => {
        /// Sets the acceleration of gravity. The default is 9.81 along -Y.
        pub fn with_gravity(self, gravity: impl Into<Vec3>) -> Result<Self, Error> {
            Ok(Self(BodySettings { gravity: crate::math::check_point("gravity", gravity.into())?, ..self.0 }))
        }

        /// Sets the air's linear drag, per second, which acts both in flight and on a surface. The default is
        /// zero.
        pub fn with_drag(self, drag: f64) -> Result<Self, Error> {
            Ok(Self(BodySettings { drag: crate::math::check_length("the drag", drag)?, ..self.0 }))
        }

        /// Sets the speed below which the body does not bounce. Below it the body also stops, if something is
        /// slowing it and it can stay where it is. The default is 0.02. If it is too high the body stops with
        /// a jerk, and if it is too low the last bounces take time to compute.
        pub fn with_rest_speed(self, speed: f64) -> Result<Self, Error> {
            Ok(Self(BodySettings {
                rest_speed: crate::math::check_length("the rest speed", speed)?,
                ..self.0
            }))
        }

        /// Sets the sharpest crease, in radians, that counts as part of a curved surface. The body turns at
        /// such a crease and keeps its speed, and it collides at a sharper one. The default is 20°.
        pub fn with_smooth_angle(self, radians: f64) -> Result<Self, Error> {
            if !(0.0..=std::f64::consts::FRAC_PI_3).contains(&radians) {
                let rule = "from 0 to 60°, in radians";
                return Err(Error::Invalid { what: "the smooth angle", rule, value: radians });
            }
            Ok(Self(BodySettings { smooth_cosine: libm::cos(radians), ..self.0 }))
        }

        /// Sets the material to use for objects that have none of their own.
        pub fn with_default_material(self, material: crate::Material) -> Self {
            Self(BodySettings { material, ..self.0 })
        }

        /// The radius of the sphere.
        pub fn radius(&self) -> f64 {
            self.0.radius
        }

        /// Steps many states in place, on rayon's threads. The results have the same bits as those of
        /// [`step`](Self::step).
        ///
        /// An invalid state is left unchanged, and the others are still stepped. The error names the first
        /// invalid one.
        pub fn step_batch(
            &self,
            scene: &Scene,
            filter: &Filter<'_>,
            states: &mut [$state],
            dt: f64,
        ) -> Result<(), Error> {
            use rayon::prelude::*;
            crate::math::check_length("the time step", dt)?;
            let step = |contacts: &mut Vec<Contact>, (index, state): (usize, &mut $state)| {
                self.step(scene, filter, state, dt, contacts)
                    .map(|next| *state = next)
                    .err()
                    .map(|error| (index, error))
            };
            let refusals = states
                .par_iter_mut()
                .enumerate()
                .with_min_len(crate::motion::tuning::MIN_BODIES_PER_JOB)
                .map_init(Vec::new, step);
            let first = refusals.flatten_iter().min_by_key(|refusal| refusal.0);
            first.map_or(Ok(()), |(index, error)| Err(error.in_item("state", index)))
        }
    };
}

pub(super) use body_methods;
