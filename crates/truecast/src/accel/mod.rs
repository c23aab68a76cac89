//! Trees and indexes that narrow a query to a few candidates. All SIMD and `unsafe` code is here.

mod simd;

pub use simd::simd_level;
