//! The `walk` workload. Both character controllers get the same random walks, and every tick of each is
//! checked for faults by brute force.

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{DVec3, Vec3};
use interface::{SweepPath, TickInput, TickState, UprightCapsule, Walks};

use super::context::Bench;
use super::sweeps::distance_from_axis;
use crate::engine::ShapeQueries;
use crate::model::Model;
use crate::report::{Faults, Row};
use crate::timing::{Timings, cpu_seconds, repeat};

/// On a dense mesh a tick takes rapier milliseconds. So a scene with more triangles than this gets
/// proportionally fewer walks.
const DENSE_TRIANGLES: usize = 20_000;
const MAX_WALKS: usize = 48;
const MIN_WALKS: usize = 6;

const TICKS: usize = 300;
const DT: f32 = 1.0 / 60.0;
const UNIT: &str = "k ticks/s";

/// The character's capsule. This and the following lengths are in metres.
const PERSON: UprightCapsule = UprightCapsule { radius: 0.3, half_axis: 0.6 };
/// The maximum step height.
const STEP: f32 = 0.3;
/// An overlap that is deeper than this counts as a penetration.
const PENETRATION: f64 = 1e-3;
/// An unwanted move that is longer than this counts as jitter.
const JITTER: f64 = 1e-3;

/// A length that exceeds the gap that any of the controllers keeps from surfaces.
const SKIN: f64 = 0.025;

pub fn run(bench: &mut Bench, model: &Model) -> Result<()> {
    // A scene whose size is implausible for a room or a level in metres is treated as 20 m across.
    let metre = if (5.0..500.0).contains(&model.diagonal()) { 1.0 } else { model.diagonal() / 20.0 };
    let shape = UprightCapsule { radius: PERSON.radius * metre, half_axis: PERSON.half_axis * metre };
    let (starts, inputs) =
        (starts(model, shape, bench.under_test.shape_queries(model).as_mut())?, random_inputs(metre));
    let count = (MAX_WALKS * DENSE_TRIANGLES / model.triangle_count()).clamp(MIN_WALKS, MAX_WALKS);
    let ticks = count * TICKS;
    let (starts, inputs) = (starts[..count].into(), inputs[..ticks].into());
    let walks = Walks { shape, step: STEP * metre, gravity: 9.81 * metre, dt: DT, starts, inputs };

    let mut engines = [bench.under_test.character_scene(model), bench.rivals.character_scene(model)];
    let rate = |seconds: f64| ticks as f64 / seconds / 1e3;
    let mut measure = |engine: usize| cpu_seconds(|| engines[engine].walk(walks));
    if let Some(seconds) = bench.options.loop_seconds {
        return Ok(bench.report.truecast_only("walk", rate(repeat(seconds, || measure(0))), UNIT)?);
    }
    let timings = Timings::run(2, bench.options.rounds(), measure);
    let grounded = engines[0].states().iter().filter(|tick_state| tick_state.grounded).count();
    Ok(bench.report.row(Row {
        workload: "walk",
        peer: "rapier",
        case: format!("{ticks} ticks"),
        ratio: timings.ratio(0, 1),
        ours: rate(timings.seconds(0)),
        theirs: rate(timings.seconds(1)),
        unit: UNIT,
        hit_rate: Some(grounded as f64 / ticks as f64),
        faults: Some(
            engines.each_ref().map(|engine| count_faults(model, walks, engine.states(), metre.into())),
        ),
        ..Row::default()
    })?)
}

/// Random start positions just above upward-facing triangles, sampled by area, at which the character
/// overlaps nothing.
fn starts(
    model: &Model,
    shape: UprightCapsule,
    shape_queries: &mut dyn ShapeQueries,
) -> Result<Vec<[f32; 3]>> {
    let (mut random, mut total) = (Rng::with_seed(1), 0.0);
    let mut floors = |least_rise: f32| -> Vec<(f64, usize)> {
        let floor = |triangle| {
            let [a, b, c] = model.corners(triangle);
            let normal = (b - a).cross(c - a);
            (normal.normalize_or_zero().y * least_rise.signum() > least_rise.abs()).then(|| {
                total += f64::from(normal.length());
                (total, triangle)
            })
        };
        (0..model.triangle_count()).filter_map(floor).collect()
    };
    // If no triangle faces up, the level probably has the opposite winding.
    let floors = Some(floors(0.8)).filter(|found| !found.is_empty()).unwrap_or_else(|| floors(-0.8));
    ensure!(!floors.is_empty(), "the scene has no ground to walk on, with Y up");
    let mut place = || {
        let area = random.f64() * total;
        let [a, b, c] =
            model.corners(floors[floors.partition_point(|floor| floor.0 < area).min(floors.len() - 1)].1);
        a.lerp(b.lerp(c, random.f32()), random.f32().sqrt()) + Vec3::Y * (shape.radius / 2.0)
    };
    let feet: Vec<_> = (0..200 * MAX_WALKS).map(|_| place()).collect();
    let standing = |&feet: &Vec3| SweepPath {
        from: (feet + Vec3::Y * (shape.half_axis + shape.radius)).into(),
        by: [0.0; 3],
    };
    shape_queries.sweep(
        UprightCapsule { radius: shape.radius * 1.1, ..shape },
        &feet.iter().map(standing).collect::<Vec<_>>(),
    );
    let clear = feet.iter().zip(shape_queries.fractions()).filter(|(_, fraction)| fraction.is_infinite());
    let starts: Vec<_> = clear.map(|(&feet, _)| feet.into()).take(MAX_WALKS).collect();
    ensure!(starts.len() == MAX_WALKS, "the scene has no room for a walker of radius {}", shape.radius);
    Ok(starts)
}

/// Random inputs. A heading is held for about a second, at 1 to 6 m/s. One heading in six is a pause, and
/// there is a jump about every 5 s.
fn random_inputs(metre: f32) -> Vec<TickInput> {
    let (mut random, mut velocity) = (Rng::with_seed(2), [0.0; 2]);
    let tick_input = |tick: usize| {
        if tick.is_multiple_of(TICKS) || random.f32() < DT {
            let speed = if random.u8(..6) == 0 { 0.0 } else { (1.0 + 5.0 * random.f32()) * metre };
            velocity = (glam::Vec2::from_angle(std::f32::consts::TAU * random.f32()) * speed).into();
        }
        TickInput { velocity, jump: if random.f32() < DT / 5.0 { 4.0 * metre } else { 0.0 } }
    };
    (0..MAX_WALKS * TICKS).map(tick_input).collect()
}

/// Counts the penetrations, sticks and jitters in a controller's results, as `bench/README.md` defines them.
fn count_faults(model: &Model, walks: Walks, states: &[TickState], metre: f64) -> Faults {
    let (radius, half) = (f64::from(walks.shape.radius), DVec3::Y * f64::from(walks.shape.half_axis));
    let center = |tick_state: &TickState| DVec3::from(tick_state.feet) + half + DVec3::Y * radius;
    let mut faults = Faults::default();
    for ((_, inputs), states) in walks.iter().zip(states.chunks(TICKS)) {
        let (min, max) = states
            .iter()
            .map(center)
            .fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let reach = half + 2.0 * radius;
        let all = (0..model.triangle_count())
            .map(|triangle| model.corners(triangle).map(|corner| corner.as_dvec3()));
        let boxed = all.map(|[a, b, c]| ([a, b, c], a.min(b).min(c), a.max(b).max(c)));
        let near: Vec<_> =
            boxed.filter(|it| it.1.cmple(max + reach).all() && it.2.cmpge(min - reach).all()).collect();
        let gap = |center: DVec3| {
            let nearer = |best: f64, &(corners, low, high): &([DVec3; 3], DVec3, DVec3)| {
                let is_far = (center - center.clamp(low - half, high + half)).length() >= best;
                if is_far {
                    best
                } else {
                    best.min(distance_from_axis(corners.map(|corner| corner - center), half))
                }
            };
            near.iter().fold(radius + SKIN * metre, nearer) - radius
        };
        for (pair, tick_input) in states.windows(2).zip(&inputs[1..]) {
            let (from, to) = (center(&pair[0]), center(&pair[1]));
            let depth = -gap(to);
            faults.penetrations += usize::from(depth > PENETRATION * metre);
            faults.deepest = faults.deepest.max(depth);
            if !pair[0].grounded || tick_input.jump > 0.0 {
                continue;
            }
            let wanted =
                DVec3::new(tick_input.velocity[0].into(), 0.0, tick_input.velocity[1].into()) * f64::from(DT);
            let Some(direction) = wanted.try_normalize() else {
                faults.jitters += usize::from((to - from).length() > JITTER * metre);
                continue;
            };
            let progress = (to - from).dot(direction);
            faults.jitters += usize::from(progress < -JITTER * metre);
            let is_free = || {
                gap(from + wanted) >= gap(from).max(0.0) - PENETRATION * metre / 10.0
                    && gap(from + wanted + direction * (SKIN * metre)) >= -1e-6 * metre
            };
            faults.sticks += usize::from(progress < wanted.length() / 10.0 && is_free());
        }
    }
    faults
}
