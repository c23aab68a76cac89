//! `truecast cast`.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use truecast::{Channel, Filter, HitList, Ray, Scene};
use truecast_io::table::TableReader;

use crate::args::{FilterArgs, RAY_COLUMNS, RayArgs, SceneArgs};
use crate::hits::{self, Report, Sink};
use crate::{Result, stream};

/// Find what a ray hits, or what each ray of a table hits
#[derive(Args)]
#[command(override_usage = "truecast cast <SCENE> --from <P> <--dir <V>|--to <P>> [OPTIONS]\n       \
                            truecast cast <SCENE> --rays <FILE> [OPTIONS]")]
#[command(after_help = "Examples:
  truecast cast level.glb --from 0,10,0 --dir 0,-1,0
  truecast cast level.glb --from -4,1,0 --to 4,1,0 --all --ignore Player --json
  truecast cast part.stl --rays rays.csv -o hits.npy")]
pub(crate) struct Cast {
    #[command(flatten)]
    scene: SceneArgs,

    /// Report every hit in order, each as enter, exit or touch
    #[arg(long)]
    all: bool,

    /// Report one hit if there is any; always the first, so that runs agree
    #[arg(long, conflicts_with_all = ["all", "per_object", "nearest"])]
    any: bool,

    /// Like --all, but only the first hit on each object
    #[arg(long)]
    per_object: bool,

    /// Like --all, but only the nearest N hits
    #[arg(long, value_name = "N")]
    nearest: Option<NonZeroUsize>,

    /// Report each object that overlaps channel N, up to and including the first that blocks it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..32))]
    #[arg(conflicts_with_all = ["all", "any", "per_object", "nearest", "channel"])]
    trace: Option<u8>,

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

impl Cast {
    pub(crate) fn run(self) -> Result {
        // Faults in the rays are quicker to find than a scene is to load.
        let ray = self.rays.single()?;
        let table = self.rays.rays.as_ref().map(|path| TableReader::open(path, &RAY_COLUMNS)).transpose()?;
        let scene = self.scene.load()?;
        self.filter.apply(&scene, |filter| {
            let query = Query { scene: &scene, filter, wanted: self.wanted()? };
            if table.is_none() && self.output.is_none() {
                let mut found = Vec::new();
                query.cast(ray.as_slice(), |_, hit| {
                    found.extend(hit);
                    Ok(())
                })?;
                return hits::print(&found, self.json);
            }
            let mut sink = match self.json {
                true => Sink::json(),
                false => Sink::table(&scene, self.output.as_deref(), !matches!(query.wanted, Wanted::First))?,
            };
            let mut answer =
                |first: usize, rays: &[Ray]| query.cast(rays, |ray, hit| sink.write(first + ray, hit));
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

    fn wanted(&self) -> Result<Wanted> {
        if let Some(channel) = self.trace {
            return Ok(Wanted::Trace(Channel::new(channel.into())?));
        }
        let mut list = HitList::new();
        if self.per_object {
            list = list.first_per_object();
        }
        if let Some(count) = self.nearest {
            list = list.nearest(count.get());
        }
        Ok(if self.all || self.per_object || self.nearest.is_some() {
            Wanted::List(list)
        } else {
            Wanted::First
        })
    }
}

/// Which of a ray's hits are reported.
enum Wanted {
    First,
    List(HitList),
    Trace(Channel),
}

struct Query<'a> {
    scene: &'a Scene,
    filter: &'a Filter<'a>,
    wanted: Wanted,
}

impl<'a> Query<'a> {
    /// Tells `report` of each hit with its ray's index, and of each miss if only first hits are wanted.
    fn cast(&self, rays: &[Ray], mut report: impl FnMut(usize, Option<Report<'a>>) -> Result) -> Result {
        let Self { scene, filter, .. } = *self;
        match &self.wanted {
            Wanted::First => {
                let mut hits = Vec::new();
                scene.cast_batch(rays, filter, &mut hits);
                hits.iter().enumerate().try_for_each(|(ray, hit)| {
                    report(ray, hit.as_ref().map(|hit| Report::new(scene, hit, None)))
                })
            }
            Wanted::List(list) => {
                let mut crossings = Vec::new();
                scene.cast_all_batch(rays, filter, list, &mut crossings);
                crossings.iter().try_for_each(|(ray, found)| {
                    report(*ray, Some(Report::new(scene, &found.hit, Some(found.kind))))
                })
            }
            &Wanted::Trace(channel) => {
                let traces = rays
                    .par_iter()
                    .map_init(HitList::new, |overlaps, ray| self.trace(ray, channel, overlaps));
                traces
                    .collect::<Vec<_>>()
                    .into_iter()
                    .enumerate()
                    .try_for_each(|(ray, hits)| hits.into_iter().try_for_each(|hit| report(ray, Some(hit))))
            }
        }
    }

    fn trace(&self, ray: &Ray, channel: Channel, overlaps: &mut HitList) -> Vec<Report<'a>> {
        let blocker = self.scene.trace(ray, channel, self.filter, overlaps);
        let hits = overlaps
            .iter()
            .map(|overlap| (&overlap.hit, "overlap"))
            .chain(blocker.iter().map(|hit| (hit, "block")));
        hits.map(|(hit, kind)| Report::new(self.scene, hit, None).with_kind(kind)).collect()
    }
}
