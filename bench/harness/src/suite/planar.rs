//! The `crossings` workload: every meeting among a million short segments, the index's build included.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use contest::{Segment, Tally};
use fastrand::Rng;

use super::Bench;
use crate::race::{Race, cpu_seconds, repeat};
use crate::report::Row;

const SEGMENTS: usize = 1_000_000;
const SIDE: f64 = 1000.0;
const UNIT: &str = "ms";

pub fn run(bench: &mut Bench) -> Result<()> {
    bench.options.check(&["crossings"], &["geo"])?;
    if !bench.options.scenes.is_empty() {
        bench.report.note("This suite makes its own segments, and uses no scene.")?;
    }
    let mut random = Rng::with_seed(1);
    let sets = [("generated:scatter", scatter(&mut random)), ("generated:chains", chains(&mut random))];
    for (name, segments) in &sets[..if bench.options.quick { 1 } else { 2 }] {
        bench.report.scene(name, &format!("{SEGMENTS} segments"))?;
        let mut tallies = [Tally::default(); 3];
        let mut turn = |side: usize| {
            cpu_seconds(|| {
                tallies[side] = match side {
                    0 => bench.subject.crossings(segments),
                    _ => bench.rivals.crossings(side == 1, segments),
                }
            })
        };
        if let Some(seconds) = bench.options.alone {
            bench.report.alone("crossings", 1e3 * repeat(seconds, || turn(0)), UNIT)?;
            continue;
        }
        let (race, ours) = (Race::run(3, bench.options.rounds(), turn), tallies[0]);
        for (side, way) in [(1, "join"), (2, "queries")] {
            let theirs = tallies[side];
            let is_same = (ours.count, ours.pair_hash) == (theirs.count, theirs.pair_hash)
                && (ours.point_sum / theirs.point_sum - 1.0).abs() < 1e-9;
            ensure!(is_same, "the answers differ: {ours:?} from Truecast, and {theirs:?} from geo");
            bench.report.row(Row {
                workload: "crossings",
                peer: "geo",
                case: way.into(),
                ratio: race.ratio(0, side),
                ours: 1e3 * race.seconds(0),
                theirs: 1e3 * race.seconds(side),
                unit: UNIT,
                differ: Some(0.0),
                ..Row::default()
            })?;
        }
        bench.report.note(&format!("{} pairs meet", ours.count))?;
    }
    Ok(())
}

fn step([x, y]: [f64; 2], heading: f64, length: f64) -> Segment {
    [[x, y], [x + length * heading.cos(), y + length * heading.sin()]]
}

/// Lone segments of 0.5 to 2, spread evenly.
fn scatter(random: &mut Rng) -> Vec<Segment> {
    let mut one = || {
        step(
            [random.f64(), random.f64()].map(|share| share * SIDE),
            TAU * random.f64(),
            0.5 + 1.5 * random.f64(),
        )
    };
    (0..SEGMENTS).map(|_| one()).collect()
}

/// Wandering chains of 100 segments that crowd towards one corner, at survey coordinates. Each joint is an exact touch.
fn chains(random: &mut Rng) -> Vec<Segment> {
    let mut segments = Vec::new();
    while segments.len() < SEGMENTS {
        let mut point = [500_000.0, 5_000_000.0].map(|origin| origin + 3.0 * SIDE * random.f64().powi(2));
        let mut heading = TAU * random.f64();
        for _ in 0..100 {
            heading += random.f64() - 0.5;
            let segment = step(point, heading, 0.5 + 1.5 * random.f64());
            segments.push(segment);
            point = segment[1];
        }
    }
    segments
}
