//! Convex pieces, and the gap between two of them.
//!
//! Every shape is one convex piece or a set of triangles. Pieces are held in the world's axes, relative to a
//! point near the query, so that nothing here depends on how far that is from the world's origin.

mod epa;
mod face;
mod gap;
mod gjk;
mod sides;
mod simplex;
mod solid;
#[cfg(test)]
mod tests;
mod thin;

pub use face::Feature;
pub(crate) use face::Touch;
pub(crate) use gap::{Gap, Pair};
pub(crate) use sides::Side;
pub(crate) use solid::{Convex, Core};
