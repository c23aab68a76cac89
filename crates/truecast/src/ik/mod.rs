//! Two-bone limbs: reaching for a target, and blending that with an animation.
//!
//! The joints are called root, elbow and hand; for a leg read hip, knee and ankle. Nothing here knows a scene, and
//! all of it holds in either handedness.

mod blend;
mod limb;
mod pose;
mod weight;

pub use limb::{Limb, Solution};
pub use pose::LimbPose;
pub use weight::{IkWeight, Weighting};

/// Directions whose angle has a smaller sine than this, about 0.06 degrees, span no plane. It is well above what
/// `f32` input does to directions that are meant to be the same.
const LEAST_SINE: f64 = 1e-3;
