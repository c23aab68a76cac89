//! Two-bone inverse kinematics (IK): reaching for a target with an arm or a leg, and blending that with an
//! animation.
//!
//! The joints are called root, elbow and hand. For a leg, read hip, knee and ankle. The module does not use a
//! scene, and works in both left-handed and right-handed coordinates.

mod blend;
mod limb;
mod pose;
mod weight;

pub use limb::{Limb, Solution};
pub use pose::LimbPose;
pub use weight::{IkWeight, Weighting};
