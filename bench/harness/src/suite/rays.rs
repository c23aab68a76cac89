//! The `rays` suite: speed, build time, memory and leaks on still scenes.

use anyhow::Result;
use contest::{Answer, heap};

use super::Bench;
use crate::agreement::{differing, same_hit, share};
use crate::race::{Race, cpu_seconds, repeat};
use crate::ray_sets::{PathRays, RaySet, leak_rays};
use crate::report::Row;
use crate::{Calls, Caster, Model, Preset};

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Camera(Calls),
    Bounce(Calls),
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
    Workload { name: "single-camera", task: Task::Camera(Calls::Single), closest: &["embree-robust"] },
    Workload { name: "single-bounce", task: Task::Bounce(Calls::Single), closest: &["embree-robust"] },
    Workload { name: "batch-camera", task: Task::Camera(Calls::Batch), closest: &["embree-packets"] },
    Workload { name: "batch-bounce", task: Task::Bounce(Calls::Batch), closest: &["embree"] },
    Workload { name: "batch-shadow", task: Task::Shadow, closest: &["embree", "embree-packets"] },
    Workload { name: "build", task: Task::Build, closest: &["embree"] },
    Workload { name: "memory", task: Task::Memory, closest: &["embree"] },
    Workload { name: "leaks", task: Task::Leaks, closest: &["embree-robust"] },
];

/// Each peer, with the preset of ours that is like it.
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

/// The engines of one workload, and the pairs of them (ours, theirs) that make its rows.
struct Lineup {
    workload: &'static str,
    engines: Vec<Engine>,
    pairs: Vec<(usize, usize)>,
}

impl Lineup {
    fn new(bench: &Bench, workload: &Workload, mut can_run: impl FnMut(Engine) -> bool) -> Self {
        let mut lineup = Self { workload: workload.name, engines: Vec::new(), pairs: Vec::new() };
        let takes_packets = matches!(
            workload.task,
            Task::Camera(Calls::Batch) | Task::Bounce(Calls::Batch) | Task::Shadow | Task::Leaks
        );
        for (peer, preset) in PEERS {
            let fits = takes_packets || !peer.contains("packets");
            if fits
                && bench.options.faces(peer, workload.closest.contains(&peer))
                && can_run(Engine::Rival(peer))
            {
                let pair = (lineup.enter(Engine::Ours(preset)), lineup.enter(Engine::Rival(peer)));
                lineup.pairs.push(pair);
            }
        }
        lineup
    }

    fn enter(&mut self, engine: Engine) -> usize {
        self.engines.iter().position(|&entered| entered == engine).unwrap_or_else(|| {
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

/// One model in every engine, each built when first needed.
struct Casters<'a> {
    model: &'a Model,
    built: Vec<(Engine, Option<Box<dyn Caster>>)>,
}

impl Casters<'_> {
    fn try_get(&mut self, bench: &Bench, engine: Engine) -> Option<&mut Box<dyn Caster>> {
        if self.built.iter().all(|(built, _)| *built != engine) {
            self.built.push((engine, build(bench, engine, self.model)));
        }
        self.built.iter_mut().find(|(built, _)| *built == engine)?.1.as_mut()
    }

    fn get(&mut self, bench: &Bench, engine: Engine) -> &mut dyn Caster {
        self.try_get(bench, engine).expect("a lineup has only engines that run").as_mut()
    }
}

const OURS: Engine = Engine::Ours(Preset::Default);

fn build(bench: &Bench, engine: Engine, model: &Model) -> Option<Box<dyn Caster>> {
    match engine {
        Engine::Ours(preset) => Some(bench.subject.caster(model, preset)),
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
    let turn = |caster: &mut dyn Caster| match first_hit {
        Some(calls) => cpu_seconds(|| caster.first(set.rays(), calls)),
        None => cpu_seconds(|| caster.any(set.rays())),
    };
    let rate = |seconds: f64| set.len() as f64 / seconds / 1e6;
    if let Some(duration) = bench.options.alone {
        let seconds = repeat(duration, || turn(casters.get(bench, OURS)));
        return Ok(bench.report.alone(workload.name, rate(seconds), "Mrays/s")?);
    }
    let lineup = Lineup::new(bench, workload, |engine| casters.try_get(bench, engine).is_some());
    let engines = &lineup.engines;
    let race = Race::run(engines.len(), bench.options.rounds(), |at| turn(casters.get(bench, engines[at])));
    let slack = casters.model.slack();
    for &(ours, theirs) in &lineup.pairs {
        let (hit_rate, differ) = if first_hit.is_some() {
            let [a, b] = [ours, theirs].map(|at| casters.get(bench, engines[at]).answers());
            (share(&a, Answer::is_hit), differing(&a, &b, |a, b| same_hit(a, b, slack)))
        } else {
            let [a, b] = [ours, theirs].map(|at| casters.get(bench, engines[at]).blocked().to_vec());
            (share(&a, |&blocked| blocked), differing(&a, &b, bool::eq))
        };
        let row = lineup.row((ours, theirs), "Mrays/s", |at| rate(race.seconds(at)));
        let ratio = race.ratio(ours, theirs);
        bench.report.row(Row { ratio, hit_rate: Some(hit_rate), differ: Some(differ), ..row })?;
    }
    Ok(())
}

fn build_time(bench: &mut Bench, workload: &Workload, model: &Model) -> Result<()> {
    let turn = |engine| cpu_seconds(|| build(bench, engine, model));
    if let Some(duration) = bench.options.alone {
        return Ok(bench.report.alone(workload.name, 1e3 * repeat(duration, || turn(OURS)), "ms")?);
    }
    let lineup = Lineup::new(bench, workload, |_| true);
    let race = Race::run(lineup.engines.len(), bench.options.rounds(), |at| turn(lineup.engines[at]));
    for &(ours, theirs) in &lineup.pairs {
        let row = lineup.row((ours, theirs), "ms", |at| 1e3 * race.seconds(at));
        bench.report.row(Row { ratio: race.ratio(ours, theirs), ..row })?;
    }
    Ok(())
}

fn memory(bench: &mut Bench, workload: &Workload, model: &Model) -> Result<()> {
    let lineup = Lineup::new(bench, workload, |_| true);
    let bytes = |&engine: &Engine| match engine {
        Engine::Ours(preset) => heap::bytes_held(|| bench.subject.caster(model, preset)),
        Engine::Rival(name) => bench.rivals.caster_bytes(name, model),
    };
    let bytes: Vec<_> = lineup.engines.iter().map(bytes).collect();
    for &pair in &lineup.pairs {
        let row = lineup.row(pair, "bytes/triangle", |at| bytes[at] as f64 / model.triangle_count() as f64);
        bench.report.row(Row { ratio: row.theirs / row.ours, ..row })?;
    }
    Ok(())
}

fn leaks(bench: &mut Bench, workload: &Workload, casters: &mut Casters) -> Result<()> {
    if bench.options.alone.is_some() {
        return Ok(());
    }
    let count = if bench.options.quick { 200_000 } else { 4_000_000 };
    let Some(rays) = leak_rays(casters.model, casters.get(bench, OURS), count) else {
        return Ok(bench.report.note("leaks: not counted, as the scene encloses no space")?);
    };
    let lineup = Lineup::new(bench, workload, |engine| casters.try_get(bench, engine).is_some());
    let misses = |&engine: &Engine| {
        let caster = casters.get(bench, engine);
        let mut count_part = |(origins, aims): (&[[f32; 3]], &[[f32; 3]])| {
            caster.first(
                contest::Rays { origins: origins.into(), aims: aims.into(), coherent: false },
                Calls::Batch,
            );
            caster.answers().iter().filter(|answer| !answer.is_hit()).count()
        };
        rays.origins.chunks(1 << 16).zip(rays.aims.chunks(1 << 16)).map(&mut count_part).sum::<usize>()
    };
    let misses: Vec<_> = lineup.engines.iter().map(misses).collect();
    let unit = if bench.options.quick { "leaks in 200k" } else { "leaks in 4M" };
    for &pair in &lineup.pairs {
        let row = lineup.row(pair, unit, |at| misses[at] as f64);
        bench.report.row(Row { ratio: (row.theirs + 1.0) / (row.ours + 1.0), ..row })?;
    }
    Ok(())
}
