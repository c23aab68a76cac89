//! Trees and indexes that narrow a query to a few candidates. All SIMD and `unsafe` code is here.

mod beam;
mod build;
mod flights;
mod frame;
mod gather;
mod index;
mod leaf;
mod node;
mod packet;
mod pages;
mod rows;
mod shear;
mod sieve;
mod simd;
mod single;
mod stack;
mod stream;
mod tile;
mod tree;
mod wide;

pub(crate) use beam::{Beam, Goal, PARAMETER_ERROR};
pub use build::Quality;
pub(crate) use fearless_simd::Simd;
pub(crate) use frame::Fuzz;
pub(crate) use gather::Gathered;
pub use index::IndexKind;
pub(crate) use index::{INDEX_SLACK, Index};
pub(crate) use leaf::Slot;
pub(crate) use packet::Packet;
pub use simd::simd_level;
pub(crate) use simd::{level, on_best_level, read_singly, vectorized};
pub(crate) use stream::Stream;
pub(crate) use tile::{TILE, TILES, Tile, lanes};
pub(crate) use tree::Tree;
pub(crate) use wide::{Wide, WideKernel, run_wide};
