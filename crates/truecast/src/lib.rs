//! Exact, fast spatial queries.

#![allow(dead_code, unused_imports, unused_macros)]

mod accel;
mod error;
mod math;

pub use accel::simd_level;
pub use error::Error;
pub use math::{Bounds, Camera, MAX_COORDINATE, Quat, Ray, Scanner, Transform, Vec2, Vec3};
