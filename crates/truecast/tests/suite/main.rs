//! The library through its public API. `TRUECAST_ROUNDS=100` makes the property tests that much longer.

mod batches;
mod checks;
mod exactness;
mod hulls;
mod ray_cases;
mod simd_levels;
mod support;
mod twin;
