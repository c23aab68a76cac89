//! Moving shapes against one shape, with no scene: sweeps, distances and times of impact.

mod advance;
mod distance;
mod impact;
mod motion;
mod mover;
mod pieces;
mod sensor;
mod spin;

pub(crate) use advance::Stop;
pub use distance::Separation;
pub(crate) use distance::nearest_piece;
pub(crate) use impact::Approach;
pub use impact::{Flight, Impact};
pub use motion::Motion;
pub(crate) use mover::check_length;
pub use mover::{Mover, Sweep};
pub(crate) use pieces::{Piece, Trail};
pub use sensor::{Passage, Sensor};
