//! What the suites ask of an engine.

use std::path::Path;

use anyhow::Result;
use contest::{Answer, Foot, Pose, Rays, Segment, Stand, Step, Tally, Upright, Walks};

use crate::{Model, World};

/// How rays are handed to an engine that offers a choice.
#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    Single,
    Batch,
}

/// A still model. It keeps the results of its last query, so converting them is not timed.
pub trait Caster {
    fn first(&mut self, rays: Rays, calls: Calls);
    fn any(&mut self, segments: Rays);
    /// The results of the last `first`.
    fn answers(&self) -> Vec<Answer>;
    /// The results of the last `any`.
    fn blocked(&self) -> &[bool];
}

/// A still model, for queries other than rays. It too keeps the results of its last query.
pub trait Prober {
    fn nearest(&mut self, points: &[[f32; 3]]);
    /// The results of the last `nearest`.
    fn feet(&self) -> Vec<Foot>;
    fn sweep(&mut self, shape: Upright, steps: &[Step]);
    /// How much of each step of the last `sweep` came before a hit; infinity for a miss.
    fn fractions(&self) -> Vec<f64>;
}

/// A still model to walk in.
pub trait Level {
    fn walk(&mut self, walks: Walks);
    /// A result for each stride of the last `walk`.
    fn stands(&self) -> &[Stand];
}

/// Moving instances of one model.
pub trait Swarm {
    /// Moves each instance that has a pose, then casts the rays one by one.
    fn frame(&mut self, poses: &[Pose], rays: Rays);
    /// The results of the last `frame`.
    fn answers(&self) -> Vec<Answer>;
}

/// Truecast's build presets.
#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    Fast,
    Default,
    High,
}

impl Preset {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fast => "truecast-fast",
            Self::Default => "truecast",
            Self::High => "truecast-high",
        }
    }
}

/// Truecast's indexes over objects.
#[derive(Clone, Copy)]
pub enum Index {
    Tree,
    Grid,
    Octree,
}

/// The engine under test.
pub trait Subject {
    /// Settings that bear on the figures, for the heading.
    fn describe(&self) -> String;
    fn load(&self, path: &Path) -> Result<Model>;
    fn caster(&self, model: &Model, preset: Preset) -> Box<dyn Caster + Send>;
    /// With a `player`, there is a capsule round that point, and queries pass a game's filter: back faces are
    /// culled, there is a layer mask, and the capsule is ignored.
    fn world(&self, world: &World, player: Option<[f32; 3]>) -> Box<dyn Caster>;
    fn prober(&self, model: &Model) -> Box<dyn Prober>;
    fn level(&self, model: &Model) -> Box<dyn Level>;
    fn swarm(&self, model: &Model, poses: &[Pose]) -> Box<dyn Swarm>;
    /// Every meeting of two segments, from the bare array.
    fn crossings(&self, segments: &[Segment]) -> Tally;
    /// Spheres, which do not turn.
    fn particles(&self, index: Index, radii: &[f32], poses: &[Pose]) -> Box<dyn Swarm>;
}
