//! What `cast` and `sweep` share: their options, and the loop that reads rays, casts them and writes the
//! hits.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use truecast::{Channel, Filter, Ray, Scene};

use crate::args::{FilterArgs, RayArgs, SceneArgs};
use crate::hits::{self, HitReport, HitWriter};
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

/// A callback that receives a ray's index with one of its hits, or with `None` for a miss.
pub(crate) type EmitHit<'a, 'b> = &'b mut dyn FnMut(usize, Option<HitReport<'a>>) -> Result;

/// Emits each ray's overlaps, followed by its blocking hit.
pub(crate) fn emit_traces<'a>(
    traces: Vec<(Vec<HitReport<'a>>, Option<HitReport<'a>>)>,
    emit: EmitHit<'a, '_>,
) -> Result {
    traces.into_iter().enumerate().try_for_each(|(ray, (overlaps, blocker))| {
        let overlaps = overlaps.into_iter().map(|hit| hit.with_kind("overlap"));
        overlaps.chain(blocker.map(|hit| hit.with_kind("block"))).try_for_each(|hit| emit(ray, Some(hit)))
    })
}

fn channel(text: &str) -> Result<Channel> {
    Ok(Channel::new(text.parse().map_err(|_| "expected a number from 0 to 31")?)?)
}

/// The query that is run for each ray: a raycast or a sweep.
pub(crate) trait Caster: Sync {
    /// Whether this sweeps a shape. Its hits then have more columns, and its path may have zero length.
    const IS_SHAPE: bool;

    /// Emits each hit. Misses are emitted only if just the first hit of each ray is wanted.
    fn cast<'a>(&self, scene: &'a Scene, filter: &Filter<'_>, rays: &[Ray], emit: EmitHit<'a, '_>) -> Result;
}

impl CastArgs {
    /// Whether more than the first hit is wanted.
    pub(crate) fn wants_many(&self) -> bool {
        self.all || self.per_object || self.nearest.is_some() || self.trace.is_some()
    }

    pub(crate) fn run<C: Caster>(&self, caster: &C) -> Result {
        // Check the rays first, so that a mistake in them is reported without waiting for the scene to load.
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
            let mut writer = match self.json {
                true => HitWriter::json(),
                false => HitWriter::table(&scene, self.output.as_deref(), self.wants_many(), C::IS_SHAPE)?,
            };
            let mut answer = |first: usize, rays: &[Ray]| {
                caster.cast(&scene, filter, rays, &mut |ray, hit| writer.write(first + ray, hit))
            };
            let shows_progress = self.output.is_some() || !io::stdout().is_terminal();
            match table {
                Some(table) => {
                    stream::for_each_batch(table, shows_progress, |row| self.rays.of_row(row), answer)?
                }
                None => answer(0, ray.as_slice())?,
            }
            writer.finish()
        })
    }
}
