//! Arguments that several commands share.

mod filter;
mod ray;
mod scene;
pub(crate) mod value;

pub(crate) use filter::FilterArgs;
pub(crate) use ray::{RAY_COLUMNS, RayArgs};
pub(crate) use scene::SceneArgs;
