//! Acceleration structures, which narrow a query to a few candidates. All SIMD and `unsafe` code is here.
//!
//! A scene is a two-level BVH (`two_level.rs`): a top-level structure (`index/`) over instances (`instance.rs`), each a
//! bottom-level BVH (`bvh.rs`) or a primitive (`primitive.rs`). Rays traverse it one at a time (`single.rs`), in
//! packets (`packet/`) or in streams (`stream/`).

mod best_first;
mod box_distance;
mod build;
mod bvh;
mod frame;
mod frame_ray;
mod gather;
mod huge_pages;
mod index;
mod instance;
mod intersector;
mod leaf;
mod merged;
mod node;
mod node_bounds;
mod ordered_traversal;
mod packet;
mod point_distance;
mod predictor;
mod prefetch;
mod primitive;
mod progress;
mod quad;
mod query;
mod ray;
mod rows;
mod shear;
mod shuffle;
mod simd;
mod single;
mod single_blas;
mod slab_test;
mod stack;
mod stream;
mod swept;
mod tile;
mod transform;
mod two_level;
mod vec3x8;
mod wide;

pub use build::Quality;
pub(crate) use bvh::Bvh;
pub(crate) use fearless_simd::Simd;
pub(crate) use frame::Padding;
pub(crate) use gather::Gathered;
pub use index::IndexKind;
pub(crate) use index::{INDEX_SLACK, SpatialIndex};
pub(crate) use instance::{Blas, BlasInstance, Instance, InstanceKey, Label, Surface};
pub(crate) use leaf::TriangleRef;
pub(crate) use merged::Members;
pub(crate) use prefetch::{prefetch, prefetch_all};
pub(crate) use primitive::{CLEARANCE, Primitive};
pub(crate) use quad::{Quad, transpose};
pub(crate) use query::{Faces, ObjectFilter, RayQuery};
pub(crate) use ray::{HitRef, PARAMETER_ERROR, TraversalRay, WorldRay};
pub(crate) use rows::{lanes, vectors_with};
pub use simd::simd_level;
pub(crate) use simd::{apart, dispatch, level, on_best_level, read_singly, vectorized};
pub(crate) use single::Traversal;
pub(crate) use swept::ConvexBounds;
pub(crate) use tile::{BatchTraversal, TILE, TILES, Tile, TileCollector};
pub(crate) use transform::InstanceTransform;
pub(crate) use two_level::TwoLevelBvh;
pub(crate) use wide::{Wide, WideKernel, run_wide};
