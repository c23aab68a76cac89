//! Drives the built binary as a user would.

mod batches;
mod cast;
mod harness;
mod info;
mod motion;
mod nearest;
mod render;
mod sweep;
mod usage;
mod why;
