//! `truecast cast`.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use truecast::{Filter, HitList, Ray, Scene};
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
            let query = Query { scene: &scene, filter, list: self.hit_list() };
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
                false => Sink::table(&scene, self.output.as_deref(), query.list.is_some())?,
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

    /// Which hits to keep, if more than the first.
    fn hit_list(&self) -> Option<HitList> {
        let mut list = HitList::new();
        if self.per_object {
            list = list.first_per_object();
        }
        if let Some(count) = self.nearest {
            list = list.nearest(count.get());
        }
        (self.all || self.per_object || self.nearest.is_some()).then_some(list)
    }
}

struct Query<'a> {
    scene: &'a Scene,
    filter: &'a Filter<'a>,
    list: Option<HitList>,
}

impl<'a> Query<'a> {
    /// Tells `report` of each hit with its ray's index, and of each miss if only first hits are wanted.
    fn cast(&self, rays: &[Ray], mut report: impl FnMut(usize, Option<Report<'a>>) -> Result) -> Result {
        let Self { scene, filter, .. } = *self;
        if let Some(list) = &self.list {
            let mut crossings = Vec::new();
            scene.cast_all_batch(rays, filter, list, &mut crossings);
            crossings.iter().try_for_each(|(ray, found)| {
                report(*ray, Some(Report::new(scene, &found.hit, Some(found.kind))))
            })
        } else {
            let mut hits = Vec::new();
            scene.cast_batch(rays, filter, &mut hits);
            hits.iter()
                .enumerate()
                .try_for_each(|(ray, hit)| report(ray, hit.as_ref().map(|hit| Report::new(scene, hit, None))))
        }
    }
}
