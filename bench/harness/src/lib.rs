//! Scenes, rays, timing and reports. This crate knows no engine, so a change to Truecast does not rebuild it.

mod agreement;
mod engine;
mod flight;
mod generate;
mod model;
mod options;
mod race;
mod ray_sets;
mod report;
mod rivals;
mod suite;
mod views;
mod world;

use anyhow::Result;
use clap::Parser;

pub use engine::{Calls, Caster, Index, Level, Preset, Prober, Subject, Swarm};
pub use model::{Model, Piece};
pub use world::World;

/// Reads the command line and runs the suite that it names.
pub fn run(subject: &(dyn Subject + Sync)) -> Result<()> {
    let options = options::Options::parse();
    // Everything runs on the one thread of this pool, unless a workload makes its own.
    race::pool(1).install(|| suite::run(subject, &options))
}
