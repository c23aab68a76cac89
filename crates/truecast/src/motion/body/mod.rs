//! The sliding body and the rolling ball. They are one sphere, which for the sliding body cannot be turned.
//!
//! A step is cut into legs of constant acceleration (`forces`), which are integrated exactly (`leg`). A leg ends
//! at an impact (`impact`), at a stop, where slip turns into roll, and where a surface falls away. Forces and
//! impulses at all contacts come from one solver (`friction`). A mesh is followed as the curve that it stands for
//! (`curves`).

mod ball;
mod curves;
mod drag;
mod forces;
mod friction;
mod impact;
mod leg;
mod settings;
mod slider;
mod step;

pub use ball::{Ball, BallState};
pub use impact::Strike;
pub use slider::{Slider, SliderState};
