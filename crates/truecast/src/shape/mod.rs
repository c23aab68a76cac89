//! Primitives and meshes, and the tests that decide where a ray meets them.

mod attribute;
mod boundary;
mod cast;
mod coplanar;
mod encounter;
mod form;
mod line;
mod meeting;
mod mesh;
mod parameter;
mod quadric;
mod round;
mod slab;
pub(crate) mod triangle;
mod vertices;
mod window;

pub use encounter::ShapeHit;
pub(crate) use encounter::{Encounter, confine, without_minus_zero};
pub use form::{Geometry, Shape};
pub(crate) use line::{Anchor, Line};
pub(crate) use meeting::Facing;
pub use mesh::Mesh;
pub(crate) use parameter::{Parameter, Witness};
pub use vertices::Vertices;
pub(crate) use window::Window;
