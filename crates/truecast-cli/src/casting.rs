//! What `cast` and `sweep` share: their arguments, and the way from rays to printed hits.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use truecast::{Channel, Filter, Ray, Scene};

use crate::args::{FilterArgs, RayArgs, SceneArgs};
use crate::hits::{self, Report, Sink};
use crate::{Result, stream};

#[derive(Args)]
pub(crate) struct CastArgs {
    #[command(flatten)]
    scene: SceneArgs,

    /// Report every hit in order
    #[arg(long)]
    all: bool,

    /// Report one hit if there is any; always the first, so that runs agree
    #[arg(long, conflicts_with_all = ["all", "per_object", "nearest"])]
    any: bool,

    /// Like --all, but only the first hit on each object
    #[arg(long)]
    pub(crate) per_object: bool,

    /// Like --all, but only the nearest N hits
    #[arg(long, value_name = "N")]
    pub(crate) nearest: Option<NonZeroUsize>,

    /// Report each object that overlaps channel N, up to and including the first that blocks it
    #[arg(long, value_name = "N", value_parser = channel)]
    #[arg(conflicts_with_all = ["all", "any", "per_object", "nearest", "channel"])]
    pub(crate) trace: Option<Channel>,

    /// Write a table of hits to a .csv or .npy file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print one JSON document
    #[arg(long, conflicts_with = "output")]
    json: bool,

    #[command(flatten)]
    rays: RayArgs,

    #[command(flatten)]
    filter: FilterArgs,
}

/// Takes a hit or a miss, with its ray's index.
pub(crate) type Tell<'a, 'b> = &'b mut dyn FnMut(usize, Option<Report<'a>>) -> Result;

/// Tells of each ray's overlaps, and then of its blocker.
pub(crate) fn tell_traces<'a>(
    traces: Vec<(Vec<Report<'a>>, Option<Report<'a>>)>,
    tell: Tell<'a, '_>,
) -> Result {
    traces.into_iter().enumerate().try_for_each(|(ray, (overlaps, blocker))| {
        let overlaps = overlaps.into_iter().map(|hit| hit.with_kind("overlap"));
        overlaps.chain(blocker.map(|hit| hit.with_kind("block"))).try_for_each(|hit| tell(ray, Some(hit)))
    })
}

fn channel(text: &str) -> Result<Channel> {
    Ok(Channel::new(text.parse().map_err(|_| "expected a number from 0 to 31")?)?)
}

/// What is sent along each ray.
pub(crate) trait Caster: Sync {
    /// Whether it is a shape, whose hits have more to them, and which may stand still.
    const IS_SHAPE: bool;

    /// Tells of each hit, and of each miss if only first hits are wanted.
    fn cast<'a>(&self, scene: &'a Scene, filter: &Filter<'_>, rays: &[Ray], tell: Tell<'a, '_>) -> Result;
}

impl CastArgs {
    /// Whether more than the first hit is wanted.
    pub(crate) fn wants_many(&self) -> bool {
        self.all || self.per_object || self.nearest.is_some() || self.trace.is_some()
    }

    pub(crate) fn run<C: Caster>(&self, caster: &C) -> Result {
        // Faults in the rays are quicker to find than a scene is to load.
        let ray = if C::IS_SHAPE { self.rays.single_path()? } else { self.rays.single()? };
        let table = self.rays.open_table(&self.scene.text)?;
        let scene = self.scene.load()?;
        self.filter.apply(&scene, |filter| {
            if table.is_none() && self.output.is_none() {
                let mut found = Vec::new();
                caster.cast(&scene, filter, ray.as_slice(), &mut |_, hit| {
                    found.extend(hit);
                    Ok(())
                })?;
                return hits::print(&found, self.json);
            }
            let mut sink = match self.json {
                true => Sink::json(),
                false => Sink::table(&scene, self.output.as_deref(), self.wants_many(), C::IS_SHAPE)?,
            };
            let mut answer = |first: usize, rays: &[Ray]| {
                caster.cast(&scene, filter, rays, &mut |ray, hit| sink.write(first + ray, hit))
            };
            let shows_progress = self.output.is_some() || !io::stdout().is_terminal();
            match table {
                Some(table) => {
                    stream::for_each_batch(table, shows_progress, |row| self.rays.of_row(row), answer)?
                }
                None => answer(0, ray.as_slice())?,
            }
            sink.finish()
        })
    }
}
