//! The `worlds` suite: ray casts among instances and primitives, with and without a filter that is typical of
//! games.

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::Vec3;
use interface::{FirstHit, heap};

use super::context::Bench;
use crate::agreement::share;
use crate::engine::{CallMode, RayCaster};
use crate::layout::Layout;
use crate::model::Model;
use crate::ray_sets::RaySet;
use crate::report::{Row, mean_and_lowest};
use crate::timing::{Timings, cpu_seconds, repeat};
use crate::views;
use crate::workload_rays::PathRays;

const WORKLOADS: [&str; 7] =
    ["single-camera", "single-bounce", "batch-camera", "batch-bounce", "batch-shadow", "build", "memory"];
const PEER: &str = "embree";

/// Embree's modes: the name of each in the rivals' library, and its description in a row. Packets are
/// compared only with Truecast's batches.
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
    let (mut unfiltered, random) = (bench.under_test.world(&layout.world, None), &mut Rng::with_seed(2));
    let view = layout.view.unwrap_or_else(|| views::place(&layout.surface, &mut *unfiltered, 1, random)[0]);
    let rays = PathRays::of_views(&[view], &layout.surface, &mut *unfiltered, random)?;
    let mut rivals: Vec<_> =
        MODES.iter().map_while(|mode| bench.rivals.world(mode.0, &layout.world)).collect();

    for filtered in [false, true].into_iter().filter(is_chosen) {
        let player = filtered.then_some(view.eye.to_array());
        let mut ours = bench.under_test.world(&layout.world, player);
        for workload in WORKLOADS.into_iter().filter(|workload| options.runs(workload)) {
            let (case, named) = (case(name, filtered), Some((name, filtered)));
            let row = Row { workload, peer: PEER, case, layout: named, ..Row::default() };
            let (set, calls) = match workload {
                "single-camera" => (&rays.camera, Some(CallMode::Single)),
                "single-bounce" => (&rays.bounce, Some(CallMode::Single)),
                "batch-camera" => (&rays.camera, Some(CallMode::Batch)),
                "batch-bounce" => (&rays.bounce, Some(CallMode::Batch)),
                "batch-shadow" => (&rays.shadow, None),
                _ => {
                    build_or_memory(bench, row, &layout, player)?;
                    continue;
                }
            };
            let work = RayWorkload { set, calls, filtered, tolerance: layout.surface.tolerance() };
            if let Some(duration) = options.loop_seconds {
                bench.report.truecast_only(
                    workload,
                    work.rate(repeat(duration, || work.measure(&mut *ours))),
                    "Mrays/s",
                )?;
                continue;
            }
            let modes = if calls == Some(CallMode::Single) { 1 } else { rivals.len() };
            let timings = Timings::run(modes + 1, options.rounds(), |at| {
                work.measure(if at == 0 { &mut *ours } else { &mut *rivals[at - 1] })
            });
            let best =
                (1..=modes).min_by(|&a, &b| timings.ratio(0, a).total_cmp(&timings.ratio(0, b))).unwrap_or(1);
            let (hit_rate, differ) = work.compare(&*ours, &*rivals[best - 1], &mut *unfiltered);
            bench.report.row(Row {
                mode: Some(MODES[best - 1].1),
                ratio: timings.ratio(0, best),
                ours: work.rate(timings.seconds(0)),
                theirs: work.rate(timings.seconds(best)),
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
struct RayWorkload<'a> {
    set: &'a RaySet,
    /// `None` for any-hit queries.
    calls: Option<CallMode>,
    filtered: bool,
    tolerance: f32,
}

impl RayWorkload<'_> {
    fn measure(&self, caster: &mut dyn RayCaster) -> f64 {
        match self.calls {
            Some(calls) => cpu_seconds(|| caster.first(self.set.rays(), calls)),
            None => cpu_seconds(|| caster.any(self.set.rays())),
        }
    }

    fn rate(&self, seconds: f64) -> f64 {
        self.set.len() as f64 / seconds / 1e6
    }

    /// Returns Truecast's hit rate, and the share of rays on which the engines disagree.
    ///
    /// Embree has no filter. So when Truecast has one, a ray whose `unfiltered` hit is on a back face is not
    /// compared.
    fn compare(
        &self,
        ours: &dyn RayCaster,
        theirs: &dyn RayCaster,
        unfiltered: &mut dyn RayCaster,
    ) -> (f64, f64) {
        let directions = self.set.rays().iter().map(|(origin, direction_or_end)| {
            let (origin, direction_or_end) = (Vec3::from(origin), Vec3::from(direction_or_end));
            (origin, if self.calls.is_some() { direction_or_end } else { direction_or_end - origin })
        });
        let rays = RaySet::scattered(directions);
        let is_culled = |(hit, &direction_or_end): (&FirstHit, &[f32; 3])| {
            self.filtered && Vec3::from(hit.normal).dot(direction_or_end.into()) > 0.0
        };
        let culled: Vec<_> =
            rays.cast(unfiltered).iter().zip(&rays.directions_or_ends).map(is_culled).collect();
        let (hit_rate, same): (f64, Vec<bool>) = if self.calls.is_some() {
            let (ours, theirs) = (ours.answers(), theirs.answers());
            let same = |(a, b): (&FirstHit, &FirstHit)| {
                a.distance == b.distance || (a.distance - b.distance).abs() <= self.tolerance
            };
            (share(&ours, FirstHit::is_hit), ours.iter().zip(&theirs).map(same).collect())
        } else {
            let same = ours.blocked().iter().zip(theirs.blocked()).map(|(a, b)| a == b);
            (share(ours.blocked(), |&blocked| blocked), same.collect())
        };
        let differing = same.iter().zip(culled).filter(|&(&same, culled)| !same && !culled).count();
        (hit_rate, differing as f64 / same.len() as f64)
    }
}

/// Runs the workload `build` or `memory`, whichever `row` names.
fn build_or_memory(bench: &mut Bench, row: Row, layout: &Layout, player: Option<[f32; 3]>) -> Result<()> {
    let (under_test, rivals, world) = (bench.under_test, bench.rivals, &layout.world);
    if row.workload == "memory" {
        let ours = heap::bytes_held(|| under_test.world(world, player)) as f64 / 1e6;
        let theirs = rivals.world_bytes(PEER, world) as f64 / 1e6;
        return Ok(bench.report.row(Row { ratio: theirs / ours, ours, theirs, unit: "MB", ..row })?);
    }
    let measure = |at| {
        cpu_seconds(
            || if at == 0 { Some(under_test.world(world, player)) } else { rivals.world(PEER, world) },
        )
    };
    if let Some(duration) = bench.options.loop_seconds {
        return Ok(bench.report.truecast_only(row.workload, 1e3 * repeat(duration, || measure(0)), "ms")?);
    }
    let timings = Timings::run(2, bench.options.rounds(), measure);
    let [ours, theirs] = [0, 1].map(|at| 1e3 * timings.seconds(at));
    Ok(bench.report.row(Row { ratio: timings.ratio(0, 1), ours, theirs, unit: "ms", ..row })?)
}

/// Prints the headline figures. They leave out the plain layout without a filter, which no game has.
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
