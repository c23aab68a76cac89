//! The `crossings` workload: all the intersections among a million short 2D segments. The time includes
//! building the index.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use fastrand::Rng;
use interface::{IntersectionDigest, Segment};

use super::context::Bench;
use crate::report::Row;
use crate::timing::{Timings, cpu_seconds, repeat};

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
        let mut digests = [IntersectionDigest::default(); 3];
        let mut measure = |engine: usize| {
            cpu_seconds(|| {
                digests[engine] = match engine {
                    0 => bench.under_test.crossings(segments),
                    _ => bench.rivals.crossings(engine == 1, segments),
                }
            })
        };
        if let Some(seconds) = bench.options.loop_seconds {
            bench.report.truecast_only("crossings", 1e3 * repeat(seconds, || measure(0)), UNIT)?;
            continue;
        }
        let (timings, ours) = (Timings::run(3, bench.options.rounds(), measure), digests[0]);
        for (engine, method) in [(1, "join"), (2, "queries")] {
            let theirs = digests[engine];
            let is_same = (ours.count, ours.pair_hash) == (theirs.count, theirs.pair_hash)
                && (ours.point_sum / theirs.point_sum - 1.0).abs() < 1e-9;
            ensure!(is_same, "the answers differ: {ours:?} from Truecast, and {theirs:?} from geo");
            bench.report.row(Row {
                workload: "crossings",
                peer: "geo",
                case: method.into(),
                ratio: timings.ratio(0, engine),
                ours: 1e3 * timings.seconds(0),
                theirs: 1e3 * timings.seconds(engine),
                unit: UNIT,
                differ: Some(0.0),
                ..Row::default()
            })?;
        }
        bench.report.note(&format!("{} pairs meet", ours.count))?;
    }
    Ok(())
}

fn segment_from([x, y]: [f64; 2], heading: f64, length: f64) -> Segment {
    [[x, y], [x + length * heading.cos(), y + length * heading.sin()]]
}

/// Separate segments with lengths from 0.5 to 2, spread evenly over a square.
fn scatter(random: &mut Rng) -> Vec<Segment> {
    let mut one = || {
        segment_from(
            [random.f64(), random.f64()].map(|share| share * SIDE),
            TAU * random.f64(),
            0.5 + 1.5 * random.f64(),
        )
    };
    (0..SEGMENTS).map(|_| one()).collect()
}

/// Random polylines of 100 segments that are denser towards one corner, at coordinates as large as a
/// survey's. Consecutive segments touch exactly.
fn chains(random: &mut Rng) -> Vec<Segment> {
    let mut segments = Vec::new();
    while segments.len() < SEGMENTS {
        let mut point = [500_000.0, 5_000_000.0].map(|origin| origin + 3.0 * SIDE * random.f64().powi(2));
        let mut heading = TAU * random.f64();
        for _ in 0..100 {
            heading += random.f64() - 0.5;
            let segment = segment_from(point, heading, 0.5 + 1.5 * random.f64());
            segments.push(segment);
            point = segment[1];
        }
    }
    segments
}
