//! The `indexes` suite: Truecast's tree against its grid and its octree, on spheres.

use anyhow::Result;
use contest::Answer;
use fastrand::Rng;
use glam::Vec3;

use super::Bench;
use crate::Index;
use crate::agreement::{differing, share};
use crate::flight::{Flight, Runner, rays_among};
use crate::race::{Race, cpu_seconds};
use crate::ray_sets::random_point;
use crate::report::Row;

const SPHERES: usize = 20_000;
const STILL_RAYS: usize = 10_000;
const RAYS_A_FRAME: usize = 1_000;
const FRAMES_A_TURN: usize = 8;
const LAYOUTS: [&str; 3] = ["even", "clusters", "mixed"];
const INDEXES: [(&str, Index); 3] = [("tree", Index::Tree), ("grid", Index::Grid), ("octree", Index::Octree)];
/// Each case, with the mean distance moved in a frame, in radii, and the frames that pass before timing.
const CASES: [(&str, f32, usize); 3] = [("still", 0.0, 0), ("moving", 0.1, 100), ("darting", 4.0, 10)];

/// The radii and paths of a layout's spheres.
fn spheres(layout: &str, speed: f32) -> (Vec<f32>, Vec<Flight>) {
    let random = &mut Rng::with_seed(5);
    let clusters: Vec<_> = (0..20).map(|_| random_point(Vec3::ZERO, Vec3::splat(2000.0), random)).collect();
    let sphere = |number: usize| {
        let (radius, corner, side) = match layout {
            "even" => (0.5, Vec3::ZERO, 50.0),
            "clusters" => (0.5, clusters[number % clusters.len()], 20.0),
            // From 0.1 to 20, with each doubling of size a third as common.
            _ => ((0.1 * (1.0 - random.f32()).powf(-0.63)).min(20.0), Vec3::ZERO, 100.0),
        };
        (radius, Flight::new(corner, side, speed * radius, random))
    };
    (0..SPHERES).map(sphere).unzip()
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let options = bench.options;
    options.check(&LAYOUTS, &["grid", "octree"])?;
    let indexes: Vec<_> =
        INDEXES.iter().filter(|index| index.0 == "tree" || options.faces(index.0, true)).collect();
    let about = format!("{SPHERES} spheres; {STILL_RAYS} rays when still, {RAYS_A_FRAME} a frame in motion");
    bench.report.scene("generated:particles", &about)?;
    for layout in LAYOUTS.into_iter().filter(|layout| options.runs(layout)) {
        for (case, speed, age) in CASES {
            let (radii, flights) = spheres(layout, speed);
            let start: Vec<_> = flights.iter().map(|flight| flight.pose(0)).collect();
            let aged = |index: &&(&str, Index)| {
                let mut runner = Runner { swarm: bench.subject.particles(index.1, &radii, &start), frame: 0 };
                runner.advance(&flights, age, 0);
                runner
            };
            let mut runners: Vec<_> = indexes.iter().map(aged).collect();
            let rays = rays_among(&flights, STILL_RAYS, 0);
            let race = Race::run(runners.len(), options.rounds(), |at| match case {
                "still" => cpu_seconds(|| runners[at].swarm.frame(&[], rays.rays())),
                _ => runners[at].advance(&flights, FRAMES_A_TURN, RAYS_A_FRAME),
            });
            let ours = runners[0].swarm.answers();
            for at in 1..runners.len() {
                let identical = |a: &Answer, b: &Answer| a.distance == b.distance && a.normal == b.normal;
                bench.report.row(Row {
                    workload: layout,
                    peer: indexes[at].0,
                    case: case.into(),
                    ratio: race.ratio(0, at),
                    ours: 1e3 * race.seconds(0),
                    theirs: 1e3 * race.seconds(at),
                    unit: "ms",
                    hit_rate: Some(share(&ours, Answer::is_hit)),
                    differ: Some(differing(&ours, &runners[at].swarm.answers(), identical)),
                    errors: None,
                    ..Row::default()
                })?;
            }
        }
    }
    Ok(())
}
