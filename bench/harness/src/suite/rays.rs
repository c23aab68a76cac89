//! The `rays` suite: ray throughput, build time, memory and watertightness on static scenes.

use anyhow::Result;
use interface::{FirstHit, heap};

use super::context::Bench;
use crate::agreement::{differing, same_hit, share};
use crate::engine::{CallMode, Preset, RayCaster};
use crate::model::Model;
use crate::ray_sets::RaySet;
use crate::report::Row;
use crate::timing::{Timings, cpu_seconds, repeat};
use crate::workload_rays::{PathRays, leak_rays};

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Camera(CallMode),
    Bounce(CallMode),
    Shadow,
    Build,
    Memory,
    Leaks,
}

struct Workload {
    name: &'static str,
    task: Task,
    /// The peers of a quick run.
    closest: &'static [&'static str],
}

const WORKLOADS: [Workload; 8] = [
    Workload { name: "single-camera", task: Task::Camera(CallMode::Single), closest: &["embree-robust"] },
    Workload { name: "single-bounce", task: Task::Bounce(CallMode::Single), closest: &["embree-robust"] },
    Workload { name: "batch-camera", task: Task::Camera(CallMode::Batch), closest: &["embree-packets"] },
    Workload { name: "batch-bounce", task: Task::Bounce(CallMode::Batch), closest: &["embree"] },
    Workload { name: "batch-shadow", task: Task::Shadow, closest: &["embree", "embree-packets"] },
    Workload { name: "build", task: Task::Build, closest: &["embree"] },
    Workload { name: "memory", task: Task::Memory, closest: &["embree"] },
    Workload { name: "leaks", task: Task::Leaks, closest: &["embree-robust"] },
];

/// Each peer, with the build preset of Truecast that is comparable to it.
const PEERS: [(&str, Preset); 8] = [
    ("embree", Preset::Default),
    ("embree-robust", Preset::Default),
    ("embree-high", Preset::High),
    ("embree-low", Preset::Fast),
    ("embree-packets", Preset::Default),
    ("embree-packets16", Preset::Default),
    ("obvhs", Preset::Default),
    ("parry", Preset::Default),
];

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Ours(Preset),
    Rival(&'static str),
}

/// The engines that one workload runs, and the pairs of them that it compares.
struct Comparisons {
    workload: &'static str,
    engines: Vec<Engine>,
    /// The indices in `engines` of Truecast and of the rival, for each row of the report.
    pairs: Vec<(usize, usize)>,
}

impl Comparisons {
    fn new(bench: &Bench, workload: &Workload, mut can_run: impl FnMut(Engine) -> bool) -> Self {
        let mut comparisons = Self { workload: workload.name, engines: Vec::new(), pairs: Vec::new() };
        let takes_packets = matches!(
            workload.task,
            Task::Camera(CallMode::Batch) | Task::Bounce(CallMode::Batch) | Task::Shadow | Task::Leaks
        );
        for (peer, preset) in PEERS {
            let fits = takes_packets || !peer.contains("packets");
            if fits
                && bench.options.runs_peer(peer, workload.closest.contains(&peer))
                && can_run(Engine::Rival(peer))
            {
                let pair =
                    (comparisons.index_of(Engine::Ours(preset)), comparisons.index_of(Engine::Rival(peer)));
                comparisons.pairs.push(pair);
            }
        }
        comparisons
    }

    /// Returns an engine's index, after adding it if it is new.
    fn index_of(&mut self, engine: Engine) -> usize {
        self.engines.iter().position(|&added| added == engine).unwrap_or_else(|| {
            self.engines.push(engine);
            self.engines.len() - 1
        })
    }

    /// A row with its names and the two engines' figures filled in.
    fn row(&self, (ours, theirs): (usize, usize), unit: &'static str, figure: impl Fn(usize) -> f64) -> Row {
        let (Engine::Ours(preset), Engine::Rival(peer)) = (self.engines[ours], self.engines[theirs]) else {
            unreachable!("a pair is ours, then theirs");
        };
        let case = if preset == Preset::Default { "" } else { preset.name() }.into();
        Row {
            workload: self.workload,
            peer,
            case,
            unit,
            ours: figure(ours),
            theirs: figure(theirs),
            ..Row::default()
        }
    }
}

/// One model in every engine. Each is built when it is first needed.
struct Casters<'a> {
    model: &'a Model,
    built: Vec<(Engine, Option<Box<dyn RayCaster>>)>,
}

impl Casters<'_> {
    fn try_get(&mut self, bench: &Bench, engine: Engine) -> Option<&mut Box<dyn RayCaster>> {
        if self.built.iter().all(|(built, _)| *built != engine) {
            self.built.push((engine, build(bench, engine, self.model)));
        }
        self.built.iter_mut().find(|(built, _)| *built == engine)?.1.as_mut()
    }

    fn get(&mut self, bench: &Bench, engine: Engine) -> &mut dyn RayCaster {
        self.try_get(bench, engine).expect("only engines that can run are compared").as_mut()
    }
}

const OURS: Engine = Engine::Ours(Preset::Default);

fn build(bench: &Bench, engine: Engine, model: &Model) -> Option<Box<dyn RayCaster>> {
    match engine {
        Engine::Ours(preset) => Some(bench.under_test.caster(model, preset)),
        Engine::Rival(name) => bench.rivals.caster(name, model),
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    bench.options.check(&WORKLOADS.map(|workload| workload.name), &PEERS.map(|peer| peer.0))?;
    bench.each_model(|bench, model| {
        let casters = &mut Casters { model, built: Vec::new() };
        let mut path_rays = None;
        for workload in WORKLOADS.iter().filter(|workload| bench.options.runs(workload.name)) {
            match workload.task {
                Task::Build => build_time(bench, workload, model)?,
                Task::Memory => memory(bench, workload, model)?,
                Task::Leaks => leaks(bench, workload, casters)?,
                Task::Camera(_) | Task::Bounce(_) | Task::Shadow => {
                    let rays = match &mut path_rays {
                        Some(rays) => rays,
                        none => none.insert(PathRays::new(model, casters.get(bench, OURS))?),
                    };
                    speed(bench, workload, casters, rays)?;
                }
            }
        }
        Ok(())
    })
}

fn speed(bench: &mut Bench, workload: &Workload, casters: &mut Casters, rays: &PathRays) -> Result<()> {
    let (set, first_hit): (&RaySet, _) = match workload.task {
        Task::Camera(calls) => (&rays.camera, Some(calls)),
        Task::Bounce(calls) => (&rays.bounce, Some(calls)),
        _ => (&rays.shadow, None),
    };
    let measure = |caster: &mut dyn RayCaster| match first_hit {
        Some(calls) => cpu_seconds(|| caster.first(set.rays(), calls)),
        None => cpu_seconds(|| caster.any(set.rays())),
    };
    let rate = |seconds: f64| set.len() as f64 / seconds / 1e6;
    if let Some(duration) = bench.options.loop_seconds {
        let seconds = repeat(duration, || measure(casters.get(bench, OURS)));
        return Ok(bench.report.truecast_only(workload.name, rate(seconds), "Mrays/s")?);
    }
    let comparisons = Comparisons::new(bench, workload, |engine| casters.try_get(bench, engine).is_some());
    let engines = &comparisons.engines;
    let timings =
        Timings::run(engines.len(), bench.options.rounds(), |at| measure(casters.get(bench, engines[at])));
    let tolerance = casters.model.tolerance();
    for &(ours, theirs) in &comparisons.pairs {
        let (hit_rate, differ) = if first_hit.is_some() {
            let [a, b] = [ours, theirs].map(|at| casters.get(bench, engines[at]).answers());
            (share(&a, FirstHit::is_hit), differing(&a, &b, |a, b| same_hit(a, b, tolerance)))
        } else {
            let [a, b] = [ours, theirs].map(|at| casters.get(bench, engines[at]).blocked().to_vec());
            (share(&a, |&blocked| blocked), differing(&a, &b, bool::eq))
        };
        let row = comparisons.row((ours, theirs), "Mrays/s", |at| rate(timings.seconds(at)));
        let ratio = timings.ratio(ours, theirs);
        bench.report.row(Row { ratio, hit_rate: Some(hit_rate), differ: Some(differ), ..row })?;
    }
    Ok(())
}

fn build_time(bench: &mut Bench, workload: &Workload, model: &Model) -> Result<()> {
    let measure = |engine| cpu_seconds(|| build(bench, engine, model));
    if let Some(duration) = bench.options.loop_seconds {
        return Ok(bench.report.truecast_only(
            workload.name,
            1e3 * repeat(duration, || measure(OURS)),
            "ms",
        )?);
    }
    let comparisons = Comparisons::new(bench, workload, |_| true);
    let timings = Timings::run(comparisons.engines.len(), bench.options.rounds(), |at| {
        measure(comparisons.engines[at])
    });
    for &(ours, theirs) in &comparisons.pairs {
        let row = comparisons.row((ours, theirs), "ms", |at| 1e3 * timings.seconds(at));
        bench.report.row(Row { ratio: timings.ratio(ours, theirs), ..row })?;
    }
    Ok(())
}

fn memory(bench: &mut Bench, workload: &Workload, model: &Model) -> Result<()> {
    let comparisons = Comparisons::new(bench, workload, |_| true);
    let bytes = |&engine: &Engine| match engine {
        Engine::Ours(preset) => heap::bytes_held(|| bench.under_test.caster(model, preset)),
        Engine::Rival(name) => bench.rivals.caster_bytes(name, model),
    };
    let bytes: Vec<_> = comparisons.engines.iter().map(bytes).collect();
    for &pair in &comparisons.pairs {
        let row =
            comparisons.row(pair, "bytes/triangle", |at| bytes[at] as f64 / model.triangle_count() as f64);
        bench.report.row(Row { ratio: row.theirs / row.ours, ..row })?;
    }
    Ok(())
}

fn leaks(bench: &mut Bench, workload: &Workload, casters: &mut Casters) -> Result<()> {
    if bench.options.loop_seconds.is_some() {
        return Ok(());
    }
    let count = if bench.options.quick { 200_000 } else { 4_000_000 };
    let Some(rays) = leak_rays(casters.model, casters.get(bench, OURS), count) else {
        return Ok(bench.report.note("leaks: not counted, as the scene encloses no space")?);
    };
    let comparisons = Comparisons::new(bench, workload, |engine| casters.try_get(bench, engine).is_some());
    let misses = |&engine: &Engine| {
        let caster = casters.get(bench, engine);
        let mut count_part = |(origins, directions_or_ends): (&[[f32; 3]], &[[f32; 3]])| {
            caster.first(
                interface::Rays {
                    origins: origins.into(),
                    directions_or_ends: directions_or_ends.into(),
                    coherent: false,
                },
                CallMode::Batch,
            );
            caster.answers().iter().filter(|answer| !answer.is_hit()).count()
        };
        rays.origins
            .chunks(1 << 16)
            .zip(rays.directions_or_ends.chunks(1 << 16))
            .map(&mut count_part)
            .sum::<usize>()
    };
    let misses: Vec<_> = comparisons.engines.iter().map(misses).collect();
    let unit = if bench.options.quick { "leaks in 200k" } else { "leaks in 4M" };
    for &pair in &comparisons.pairs {
        let row = comparisons.row(pair, unit, |at| misses[at] as f64);
        bench.report.row(Row { ratio: (row.theirs + 1.0) / (row.ours + 1.0), ..row })?;
    }
    Ok(())
}
