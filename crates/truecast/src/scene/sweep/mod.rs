//! Sweeps, overlaps and continuous collision. All of them walk the convex pieces near a mover's trail.

mod all;
mod batch;
mod contacts;
mod first;
mod flight;
mod hit;
mod search;
mod way_out;

pub use hit::{Contact, SweepHit};
