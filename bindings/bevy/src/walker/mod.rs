//! The kinematic character controller, which the library calls a walker.

mod components;
mod platform;
mod step;

pub use components::{Ground, WalkInput, Walker, WalkerState};
pub use platform::Platform;
pub(crate) use platform::{has_or_had_platforms, set_platform_motions};
pub(crate) use step::{step, write_transforms};
