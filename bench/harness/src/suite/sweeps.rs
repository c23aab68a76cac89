//! `sphere-sweep`, `capsule-sweep` and `sweep-anywhere`: short moves, with each side's worst error.

use anyhow::{Result, ensure};
use contest::{Step, Upright};
use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::Bench;
use super::nearest::{from_origin, on_a_triangle};
use crate::race::{Race, cpu_seconds, repeat};
use crate::ray_sets::{random_direction, random_point};
use crate::report::Row;
use crate::{Model, Prober};

const SWEEPS: usize = 1 << 12;
/// Brute force is run on this many sweeps where the two sides differ most, and on as many others.
const AUDITED: usize = 200;
const UNIT: &str = "k sweeps/s";

/// The sizes in metres of a ball and of a person, and the length of a move.
const SHAPES: [(&str, &str, Upright); 2] = [
    ("sphere-sweep", "sphere", Upright { radius: 0.25, half_axis: 0.0 }),
    ("capsule-sweep", "capsule", Upright { radius: 0.3, half_axis: 0.6 }),
];
const LENGTH: f32 = 0.5;
/// In a level, most of these starts are in open air, so they time the cost of finding nothing near.
const ANYWHERE: &str = "sweep-anywhere";

/// `sides` are Truecast and parry.
pub fn run(bench: &mut Bench, model: &Model, sides: &mut [Box<dyn Prober>; 2]) -> Result<()> {
    // A scene that is no room or level in metres is taken to be 20 across.
    let metre = if (5.0..500.0).contains(&model.diagonal()) { 1.0 } else { model.diagonal() / 20.0 };
    let rate = |seconds: f64| SWEEPS as f64 / seconds / 1e3;
    let near = SHAPES.map(|(workload, _, shape)| (workload, "near surfaces", shape));
    let anywhere = SHAPES.map(|(_, case, shape)| (ANYWHERE, case, shape));
    for (workload, case, shape) in near.into_iter().chain(anywhere) {
        if !bench.options.runs(workload) {
            continue;
        }
        let shape = Upright { radius: shape.radius * metre, half_axis: shape.half_axis * metre };
        let moves = clear_moves(model, shape, LENGTH * metre, workload != ANYWHERE, sides[0].as_mut())?;
        let mut turn = |side: usize| cpu_seconds(|| sides[side].sweep(shape, &moves));
        if let Some(seconds) = bench.options.alone {
            bench.report.alone(workload, rate(repeat(seconds, || turn(0))), UNIT)?;
            continue;
        }
        let race = Race::run(2, bench.options.rounds(), turn);
        let fractions = sides.each_ref().map(|side| side.fractions());
        let apart = |index: usize| (fractions[0][index].min(1.0) - fractions[1][index].min(1.0)).abs();
        let mut by_gap: Vec<_> = (0..SWEEPS).collect();
        by_gap.sort_by(|&a, &b| apart(b).total_cmp(&apart(a)));
        let worst = |fractions: &Vec<f64>| {
            let audited = by_gap[..AUDITED].iter().copied().chain(0..AUDITED);
            audited.map(|index| error(model, shape, moves[index], fractions[index])).fold(0.0, f64::max)
        };
        let share = |count: usize| Some(count as f64 / SWEEPS as f64);
        bench.report.row(Row {
            workload,
            peer: "parry",
            case: case.into(),
            ratio: race.ratio(0, 1),
            ours: rate(race.seconds(0)),
            theirs: rate(race.seconds(1)),
            unit: UNIT,
            hit_rate: share(fractions[0].iter().filter(|fraction| fraction.is_finite()).count()),
            differ: share(
                (0..SWEEPS)
                    .filter(|&index| apart(index) * f64::from(LENGTH * metre) > model.slack().into())
                    .count(),
            ),
            errors: Some(fractions.each_ref().map(worst)),
            ..Row::default()
        })?;
    }
    Ok(())
}

/// Moves in random directions that start clear of all, as a game's do: anywhere in the bounds, or near a random
/// triangle, which favours the places where triangles are densest.
fn clear_moves(
    model: &Model,
    shape: Upright,
    length: f32,
    is_near: bool,
    prober: &mut dyn Prober,
) -> Result<Vec<Step>> {
    let (mut random, mut moves) = (Rng::with_seed(1), Vec::new());
    // A flat scene has no room within its own bounds.
    let room =
        (Vec3::splat(4.0 * (shape.radius + shape.half_axis)) - (model.max - model.min)).max(Vec3::ZERO) / 2.0;
    for _ in 0..1000 {
        let mut start = || {
            if !is_near {
                return random_point(model.min - room, model.max + room, &mut random);
            }
            let (on_it, away) = (on_a_triangle(model, &mut random), random_direction(&mut random));
            on_it + away * (shape.radius + length * random.f32()) + Vec3::Y * shape.half_axis.copysign(away.y)
        };
        let standing: Vec<_> = (0..SWEEPS).map(|_| Step { from: start().into(), by: [0.0; 3] }).collect();
        prober.sweep(Upright { radius: shape.radius * 1.01, ..shape }, &standing);
        let clear = standing.iter().zip(prober.fractions()).filter(|(_, fraction)| fraction.is_infinite());
        moves.extend(
            clear.map(|(&start, _)| Step { by: (random_direction(&mut random) * length).into(), ..start }),
        );
        if moves.len() >= SWEEPS {
            break;
        }
    }
    ensure!(moves.len() >= SWEEPS, "the scene has no room for a shape of radius {}", shape.radius);
    moves.truncate(SWEEPS);
    Ok(moves)
}

/// The gap or depth left at a hit, or the depth at the end of a miss. No move is long enough to pass a surface.
fn error(model: &Model, shape: Upright, step: Step, fraction: f64) -> f64 {
    let center = Vec3::from(step.from).as_dvec3() + Vec3::from(step.by).as_dvec3() * fraction.min(1.0);
    let half = DVec3::Y * f64::from(shape.half_axis);
    let triangles = || {
        let all = (0..model.triangle_count())
            .map(|triangle| model.corners(triangle).map(|corner| corner.as_dvec3() - center));
        all.filter(|&[a, b, c]| (b - a).cross(c - a) != DVec3::ZERO)
    };
    // The nearest corner bounds the distance, which spares most triangles the slow search.
    let to_corner =
        triangles().map(|[a, _, _]| (a - a.clamp(-half, half)).length()).fold(f64::INFINITY, f64::min);
    let bound = if fraction.is_finite() { to_corner } else { to_corner.min(shape.radius.into()) };
    let distance = triangles().fold(bound, |best, corners @ [a, b, c]| {
        let to_box = DVec3::ZERO.clamp(a.min(b).min(c) - half, a.max(b).max(c) + half);
        if to_box.length() > best { best } else { best.min(from_axis(corners, half)) }
    });
    let gap = distance - f64::from(shape.radius);
    if fraction.is_finite() { gap.abs() } else { (-gap).max(0.0) }
}

/// The distance from the segment between `-half` and `half` to a triangle. It is convex along the segment.
pub(super) fn from_axis(corners: [DVec3; 3], half: DVec3) -> f64 {
    let at = |share: f64| from_origin(corners.map(|corner| corner - half * share));
    let (mut low, mut high) = (-1.0, 1.0);
    for _ in 0..if half == DVec3::ZERO { 0 } else { 90 } {
        let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        (low, high) = if at(left) < at(right) { (low, right) } else { (left, high) };
    }
    at(low).min(at(high))
}
