//! The workloads `sphere-sweep`, `capsule-sweep` and `sweep-anywhere`: short shape casts, with each engine's
//! worst error against brute force.

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{DVec3, Vec3};
use interface::{SweepPath, UprightCapsule};

use super::context::Bench;
use super::nearest::{distance_from_origin, on_a_triangle};
use crate::engine::ShapeQueries;
use crate::model::Model;
use crate::random::{random_direction, random_point};
use crate::report::Row;
use crate::timing::{Timings, cpu_seconds, repeat};

const SWEEPS: usize = 1 << 12;
/// Brute force checks this many sweeps on which the two engines differ most, and as many others.
const CHECKED: usize = 200;
const UNIT: &str = "k sweeps/s";

/// For each shape: its workload, its name, and its size in metres. They are a ball and a person.
const SHAPES: [(&str, &str, UprightCapsule); 2] = [
    ("sphere-sweep", "sphere", UprightCapsule { radius: 0.25, half_axis: 0.0 }),
    ("capsule-sweep", "capsule", UprightCapsule { radius: 0.3, half_axis: 0.6 }),
];
/// The length of a sweep, in metres.
const LENGTH: f32 = 0.5;
/// The workload whose sweeps start anywhere in the bounds. In a level most of those are in open air, so it
/// measures the cost of finding nothing nearby.
const ANYWHERE: &str = "sweep-anywhere";

/// `engines` are Truecast and parry, in that order.
pub fn run(bench: &mut Bench, model: &Model, engines: &mut [Box<dyn ShapeQueries>; 2]) -> Result<()> {
    // A scene whose size is implausible for a room or a level in metres is treated as 20 m across.
    let metre = if (5.0..500.0).contains(&model.diagonal()) { 1.0 } else { model.diagonal() / 20.0 };
    let rate = |seconds: f64| SWEEPS as f64 / seconds / 1e3;
    let near = SHAPES.map(|(workload, _, shape)| (workload, "near surfaces", shape));
    let anywhere = SHAPES.map(|(_, case, shape)| (ANYWHERE, case, shape));
    for (workload, case, shape) in near.into_iter().chain(anywhere) {
        if !bench.options.runs(workload) {
            continue;
        }
        let shape = UprightCapsule { radius: shape.radius * metre, half_axis: shape.half_axis * metre };
        let moves = clear_moves(model, shape, LENGTH * metre, workload != ANYWHERE, engines[0].as_mut())?;
        let mut measure = |engine: usize| cpu_seconds(|| engines[engine].sweep(shape, &moves));
        if let Some(seconds) = bench.options.loop_seconds {
            bench.report.truecast_only(workload, rate(repeat(seconds, || measure(0))), UNIT)?;
            continue;
        }
        let timings = Timings::run(2, bench.options.rounds(), measure);
        let fractions = engines.each_ref().map(|engine| engine.fractions());
        let apart = |index: usize| (fractions[0][index].min(1.0) - fractions[1][index].min(1.0)).abs();
        let mut by_gap: Vec<_> = (0..SWEEPS).collect();
        by_gap.sort_by(|&a, &b| apart(b).total_cmp(&apart(a)));
        let worst = |fractions: &Vec<f64>| {
            let checked = by_gap[..CHECKED].iter().copied().chain(0..CHECKED);
            checked.map(|index| error(model, shape, moves[index], fractions[index])).fold(0.0, f64::max)
        };
        let share = |count: usize| Some(count as f64 / SWEEPS as f64);
        bench.report.row(Row {
            workload,
            peer: "parry",
            case: case.into(),
            ratio: timings.ratio(0, 1),
            ours: rate(timings.seconds(0)),
            theirs: rate(timings.seconds(1)),
            unit: UNIT,
            hit_rate: share(fractions[0].iter().filter(|fraction| fraction.is_finite()).count()),
            differ: share(
                (0..SWEEPS)
                    .filter(|&index| apart(index) * f64::from(LENGTH * metre) > model.tolerance().into())
                    .count(),
            ),
            errors: Some(fractions.each_ref().map(worst)),
            ..Row::default()
        })?;
    }
    Ok(())
}

/// Sweeps in random directions that overlap nothing at their start, as in a game. With `is_near` they start
/// near a random triangle, which favours the places where triangles are densest. Otherwise they start
/// anywhere in the bounds.
fn clear_moves(
    model: &Model,
    shape: UprightCapsule,
    length: f32,
    is_near: bool,
    shape_queries: &mut dyn ShapeQueries,
) -> Result<Vec<SweepPath>> {
    let (mut random, mut moves) = (Rng::with_seed(1), Vec::new());
    // The bounds of a flat scene are enlarged, since the shape would not fit in them.
    let margin =
        (Vec3::splat(4.0 * (shape.radius + shape.half_axis)) - (model.max - model.min)).max(Vec3::ZERO) / 2.0;
    for _ in 0..1000 {
        let mut start = || {
            if !is_near {
                return random_point(model.min - margin, model.max + margin, &mut random);
            }
            let (on_it, away) = (on_a_triangle(model, &mut random), random_direction(&mut random));
            on_it + away * (shape.radius + length * random.f32()) + Vec3::Y * shape.half_axis.copysign(away.y)
        };
        let standing: Vec<_> =
            (0..SWEEPS).map(|_| SweepPath { from: start().into(), by: [0.0; 3] }).collect();
        shape_queries.sweep(UprightCapsule { radius: shape.radius * 1.01, ..shape }, &standing);
        let clear =
            standing.iter().zip(shape_queries.fractions()).filter(|(_, fraction)| fraction.is_infinite());
        moves.extend(
            clear.map(|(&start, _)| SweepPath {
                by: (random_direction(&mut random) * length).into(),
                ..start
            }),
        );
        if moves.len() >= SWEEPS {
            break;
        }
    }
    ensure!(moves.len() >= SWEEPS, "the scene has no room for a shape of radius {}", shape.radius);
    moves.truncate(SWEEPS);
    Ok(moves)
}

/// The error of a result: the gap or penetration depth at a reported hit, or the penetration depth at the end
/// of a miss. No sweep is long enough to pass right through a surface.
fn error(model: &Model, shape: UprightCapsule, path: SweepPath, fraction: f64) -> f64 {
    let center = Vec3::from(path.from).as_dvec3() + Vec3::from(path.by).as_dvec3() * fraction.min(1.0);
    let half = DVec3::Y * f64::from(shape.half_axis);
    let triangles = || {
        let all = (0..model.triangle_count())
            .map(|triangle| model.corners(triangle).map(|corner| corner.as_dvec3() - center));
        all.filter(|&[a, b, c]| (b - a).cross(c - a) != DVec3::ZERO)
    };
    // The distance to the nearest vertex is an upper bound, which lets most triangles skip the slow search.
    let to_corner =
        triangles().map(|[a, _, _]| (a - a.clamp(-half, half)).length()).fold(f64::INFINITY, f64::min);
    let bound = if fraction.is_finite() { to_corner } else { to_corner.min(shape.radius.into()) };
    let distance = triangles().fold(bound, |best, corners @ [a, b, c]| {
        let to_box = DVec3::ZERO.clamp(a.min(b).min(c) - half, a.max(b).max(c) + half);
        if to_box.length() > best { best } else { best.min(distance_from_axis(corners, half)) }
    });
    let gap = distance - f64::from(shape.radius);
    if fraction.is_finite() { gap.abs() } else { (-gap).max(0.0) }
}

/// The distance from the segment between `-half` and `half` to a triangle. The distance is a convex function
/// along the segment, so a ternary search finds its minimum.
pub(super) fn distance_from_axis(corners: [DVec3; 3], half: DVec3) -> f64 {
    let at = |share: f64| distance_from_origin(corners.map(|corner| corner - half * share));
    let (mut low, mut high) = (-1.0, 1.0);
    for _ in 0..if half == DVec3::ZERO { 0 } else { 90 } {
        let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        (low, high) = if at(left) < at(right) { (low, right) } else { (left, high) };
    }
    at(low).min(at(high))
}
