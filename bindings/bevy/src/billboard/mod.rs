//! Billboards: labels and sprites that face a camera.

mod components;
mod place;

pub use components::{Avoidance, Billboard, BillboardState, Facing};
pub(crate) use place::{place, write_transforms};
