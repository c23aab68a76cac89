//! Primitives and meshes, and the tests that decide where a ray meets them.

mod attribute;
mod boundary;
mod cast;
mod check;
mod coplanar;
mod edges;
mod encounter;
mod form;
mod height_field;
mod hull;
mod line;
mod measure;
mod meeting;
mod mesh;
mod parameter;
mod quadric;
mod round;
mod slab;
pub(crate) mod triangle;
mod vertices;
mod weld;
mod window;

pub use check::MeshCheck;
pub(crate) use check::has_zero_area;
pub(crate) use edges::{EdgeFault, PointNumbers, bits, find_faulty_edges};
pub use encounter::ShapeHit;
pub(crate) use encounter::{Encounter, confine, without_minus_zero};
pub use form::{Geometry, Shape};
pub(crate) use line::{Anchor, Line};
pub(crate) use measure::area_and_bounds;
pub(crate) use meeting::Facing;
pub use mesh::Mesh;
pub(crate) use parameter::{Locus, Parameter, Witness};
pub use vertices::Vertices;
pub(crate) use weld::Welder;
pub(crate) use window::Window;
