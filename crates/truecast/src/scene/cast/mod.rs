//! Ray casts. A `RayContext` is one ray in one scene. Traversal narrows the scene to a few hits, the context decides
//! those exactly, and a `HitCollector` keeps what the query wants of them.

mod all;
mod all_batch;
mod arrays;
mod batch;
mod chunk;
mod context;
mod first;
mod hit;
mod inside;
mod resolve;
mod spawn;

pub use all::{Crossing, CrossingKind, HitList, Keep};
pub use arrays::{RayArrays, Scalar};
pub use hit::{CompactHit, Hit, HitRecord};
