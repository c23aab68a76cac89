//! Pointing at [panels](crate::Panel), dragging handles, and labels that face the viewer.
//!
//! Nothing here has a clock or knows an engine: each frame, pass in the ray or the [camera](crate::Camera).

mod billboard;
mod drag;
mod gizmos;
mod pick;
mod pointer;
mod settings;

pub use billboard::{Billboard, BillboardPose, Facing};
pub use drag::{Drag, DragPlace, Grip};
pub use pick::{Pick, Target};
pub use pointer::{Event, EventKind, Pointer};
pub use settings::PointerSettings;
