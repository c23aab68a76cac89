//! The `worlds` suite: rays among instances and primitives, with and without a game's filter.

use anyhow::{Result, ensure};
use contest::{Answer, heap};
use fastrand::Rng;
use glam::Vec3;

use super::Bench;
use crate::agreement::share;
use crate::race::{Race, cpu_seconds, repeat};
use crate::ray_sets::{PathRays, RaySet};
use crate::report::{Row, mean_and_lowest};
use crate::world::Layout;
use crate::{Calls, Caster, Model, views};

const WORKLOADS: [&str; 7] =
    ["single-camera", "single-bounce", "batch-camera", "batch-bounce", "batch-shadow", "build", "memory"];
const PEER: &str = "embree";

/// Each name in the rivals' library, and how a row describes it. Only batches face the packets.
const MODES: [(&str, &str); 3] =
    [("embree", "single rays"), ("embree-packets", "packets of 8"), ("embree-packets16", "packets of 16")];

pub fn run(bench: &mut Bench) -> Result<()> {
    let options = bench.options;
    options.check(&WORKLOADS, &[PEER])?;
    let names = || Layout::MAIN.into_iter().chain(Layout::EXTRA);
    for chosen in &options.layouts {
        let is_known = names().any(|name| name == chosen.trim_end_matches("+filter"));
        ensure!(
            is_known,
            "there is no layout {chosen:?}; there are {}",
            names().collect::<Vec<_>>().join(", ")
        );
    }
    bench.each_model(|bench, model| names().try_for_each(|name| run_layout(bench, name, model)))?;
    summarise(bench)
}

fn case(name: &str, filtered: bool) -> String {
    if filtered { format!("{name}+filter") } else { name.into() }
}

fn run_layout(bench: &mut Bench, name: &'static str, model: &Model) -> Result<()> {
    let options = bench.options;
    let is_chosen = |filtered: &bool| match &options.layouts[..] {
        [] => Layout::MAIN.contains(&name),
        chosen => chosen.contains(&case(name, *filtered)),
    };
    if ![false, true].iter().any(is_chosen) {
        return Ok(());
    }
    let layout = Layout::new(name, model)?;
    let (mut unfiltered, random) = (bench.subject.world(&layout.world, None), &mut Rng::with_seed(2));
    let view = layout.view.unwrap_or_else(|| views::place(&layout.surface, &mut *unfiltered, 1, random)[0]);
    let rays = PathRays::of_views(&[view], &layout.surface, &mut *unfiltered, random)?;
    let mut rivals: Vec<_> =
        MODES.iter().map_while(|mode| bench.rivals.world(mode.0, &layout.world)).collect();

    for filtered in [false, true].into_iter().filter(is_chosen) {
        let player = filtered.then_some(view.eye.to_array());
        let mut ours = bench.subject.world(&layout.world, player);
        for workload in WORKLOADS.into_iter().filter(|workload| options.runs(workload)) {
            let (case, named) = (case(name, filtered), Some((name, filtered)));
            let row = Row { workload, peer: PEER, case, layout: named, ..Row::default() };
            let (set, calls) = match workload {
                "single-camera" => (&rays.camera, Some(Calls::Single)),
                "single-bounce" => (&rays.bounce, Some(Calls::Single)),
                "batch-camera" => (&rays.camera, Some(Calls::Batch)),
                "batch-bounce" => (&rays.bounce, Some(Calls::Batch)),
                "batch-shadow" => (&rays.shadow, None),
                _ => {
                    footprint(bench, row, &layout, player)?;
                    continue;
                }
            };
            let job = Job { set, calls, filtered, slack: layout.surface.slack() };
            if let Some(duration) = options.alone {
                bench.report.alone(
                    workload,
                    job.rate(repeat(duration, || job.turn(&mut *ours))),
                    "Mrays/s",
                )?;
                continue;
            }
            let modes = if calls == Some(Calls::Single) { 1 } else { rivals.len() };
            let race = Race::run(modes + 1, options.rounds(), |at| {
                job.turn(if at == 0 { &mut *ours } else { &mut *rivals[at - 1] })
            });
            let best =
                (1..=modes).min_by(|&a, &b| race.ratio(0, a).total_cmp(&race.ratio(0, b))).unwrap_or(1);
            let (hit_rate, differ) = job.compare(&*ours, &*rivals[best - 1], &mut *unfiltered);
            bench.report.row(Row {
                mode: Some(MODES[best - 1].1),
                ratio: race.ratio(0, best),
                ours: job.rate(race.seconds(0)),
                theirs: job.rate(race.seconds(best)),
                unit: "Mrays/s",
                hit_rate: Some(hit_rate),
                differ: Some(differ),
                ..row
            })?;
        }
    }
    Ok(())
}

/// One set of rays, and how it is cast.
struct Job<'a> {
    set: &'a RaySet,
    /// `None` for any-hit queries.
    calls: Option<Calls>,
    filtered: bool,
    slack: f32,
}

impl Job<'_> {
    fn turn(&self, caster: &mut dyn Caster) -> f64 {
        match self.calls {
            Some(calls) => cpu_seconds(|| caster.first(self.set.rays(), calls)),
            None => cpu_seconds(|| caster.any(self.set.rays())),
        }
    }

    fn rate(&self, seconds: f64) -> f64 {
        self.set.len() as f64 / seconds / 1e6
    }

    /// Truecast's hit rate, and the share of rays on which the sides disagree.
    ///
    /// Embree filters nothing. So under the filter, a ray whose `unfiltered` hit is on a back face is not compared.
    fn compare(&self, ours: &dyn Caster, theirs: &dyn Caster, unfiltered: &mut dyn Caster) -> (f64, f64) {
        let directions = self.set.rays().iter().map(|(origin, aim)| {
            let (origin, aim) = (Vec3::from(origin), Vec3::from(aim));
            (origin, if self.calls.is_some() { aim } else { aim - origin })
        });
        let rays = RaySet::scattered(directions);
        let is_culled =
            |(hit, &aim): (&Answer, &[f32; 3])| self.filtered && Vec3::from(hit.normal).dot(aim.into()) > 0.0;
        let culled: Vec<_> = rays.cast(unfiltered).iter().zip(&rays.aims).map(is_culled).collect();
        let (hit_rate, same): (f64, Vec<bool>) = if self.calls.is_some() {
            let (ours, theirs) = (ours.answers(), theirs.answers());
            let same = |(a, b): (&Answer, &Answer)| {
                a.distance == b.distance || (a.distance - b.distance).abs() <= self.slack
            };
            (share(&ours, Answer::is_hit), ours.iter().zip(&theirs).map(same).collect())
        } else {
            let same = ours.blocked().iter().zip(theirs.blocked()).map(|(a, b)| a == b);
            (share(ours.blocked(), |&blocked| blocked), same.collect())
        };
        let differing = same.iter().zip(culled).filter(|&(&same, culled)| !same && !culled).count();
        (hit_rate, differing as f64 / same.len() as f64)
    }
}

/// The workloads `build` and `memory`.
fn footprint(bench: &mut Bench, row: Row, layout: &Layout, player: Option<[f32; 3]>) -> Result<()> {
    let (subject, rivals, world) = (bench.subject, bench.rivals, &layout.world);
    if row.workload == "memory" {
        let ours = heap::bytes_held(|| subject.world(world, player)) as f64 / 1e6;
        let theirs = rivals.world_bytes(PEER, world) as f64 / 1e6;
        return Ok(bench.report.row(Row { ratio: theirs / ours, ours, theirs, unit: "MB", ..row })?);
    }
    let turn = |at| {
        cpu_seconds(|| if at == 0 { Some(subject.world(world, player)) } else { rivals.world(PEER, world) })
    };
    if let Some(duration) = bench.options.alone {
        return Ok(bench.report.alone(row.workload, 1e3 * repeat(duration, || turn(0)), "ms")?);
    }
    let race = Race::run(2, bench.options.rounds(), turn);
    let [ours, theirs] = [0, 1].map(|at| 1e3 * race.seconds(at));
    Ok(bench.report.row(Row { ratio: race.ratio(0, 1), ours, theirs, unit: "ms", ..row })?)
}

/// The headline figures, which leave out the one layout that no game has.
fn summarise(bench: &Bench) -> Result<()> {
    let counts =
        |(name, filtered): (&str, bool)| Layout::MAIN.contains(&name) && (filtered || name != "plain");
    let mut heading = Some("\nover all layouts but plain unfiltered   mean  lowest");
    for workload in WORKLOADS {
        let rows = bench.report.rows().iter().filter(|row| row.workload == workload);
        let ratios: Vec<_> = rows.filter(|row| row.layout.is_some_and(counts)).map(|row| row.ratio).collect();
        if ratios.len() > 1 {
            heading.take().map(|heading| bench.report.note(heading)).transpose()?;
            let [mean, lowest] = mean_and_lowest(&ratios);
            bench.report.note(&format!("{workload:<14} {PEER:<20} {mean:>8.2} {lowest:>7.2}"))?;
        }
    }
    Ok(())
}
