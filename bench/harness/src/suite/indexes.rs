//! The `indexes` suite, which compares Truecast's tree with its grid and its octree on scenes of spheres.

use anyhow::Result;
use fastrand::Rng;
use glam::Vec3;
use interface::FirstHit;

use super::context::Bench;
use crate::agreement::{differing, share};
use crate::engine::Index;
use crate::random::random_point;
use crate::report::Row;
use crate::timing::{Timings, cpu_seconds};
use crate::trajectory::{Simulation, Trajectory, rays_among};

const SPHERES: usize = 20_000;
const STILL_RAYS: usize = 10_000;
const RAYS_PER_FRAME: usize = 1_000;
const FRAMES_PER_MEASUREMENT: usize = 8;
const LAYOUTS: [&str; 3] = ["even", "clusters", "mixed"];
const INDEXES: [(&str, Index); 3] = [("tree", Index::Tree), ("grid", Index::Grid), ("octree", Index::Octree)];
/// For each case: its name, the mean distance that a sphere moves per frame in radii, and the number of
/// frames that run before timing starts.
const CASES: [(&str, f32, usize); 3] = [("still", 0.0, 0), ("moving", 0.1, 100), ("darting", 4.0, 10)];

/// The radii and paths of a layout's spheres.
fn spheres(layout: &str, speed: f32) -> (Vec<f32>, Vec<Trajectory>) {
    let random = &mut Rng::with_seed(5);
    let clusters: Vec<_> = (0..20).map(|_| random_point(Vec3::ZERO, Vec3::splat(2000.0), random)).collect();
    let sphere = |number: usize| {
        let (radius, corner, side) = match layout {
            "even" => (0.5, Vec3::ZERO, 50.0),
            "clusters" => (0.5, clusters[number % clusters.len()], 20.0),
            // The radii follow a power law from 0.1 to 20, in which each doubling of the radius is a third as
            // common.
            _ => ((0.1 * (1.0 - random.f32()).powf(-0.63)).min(20.0), Vec3::ZERO, 100.0),
        };
        (radius, Trajectory::new(corner, side, speed * radius, random))
    };
    (0..SPHERES).map(sphere).unzip()
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let options = bench.options;
    options.check(&LAYOUTS, &["grid", "octree"])?;
    let indexes: Vec<_> =
        INDEXES.iter().filter(|index| index.0 == "tree" || options.runs_peer(index.0, true)).collect();
    let about =
        format!("{SPHERES} spheres; {STILL_RAYS} rays when still, {RAYS_PER_FRAME} a frame in motion");
    bench.report.scene("generated:particles", &about)?;
    for layout in LAYOUTS.into_iter().filter(|layout| options.runs(layout)) {
        for (case, speed, warm_up_frames) in CASES {
            let (radii, trajectories) = spheres(layout, speed);
            let start: Vec<_> = trajectories.iter().map(|trajectory| trajectory.pose(0)).collect();
            let warmed_up = |index: &&(&str, Index)| {
                let mut simulation = Simulation {
                    dynamic_scene: bench.under_test.particles(index.1, &radii, &start),
                    frame: 0,
                };
                simulation.advance(&trajectories, warm_up_frames, 0);
                simulation
            };
            let mut simulations: Vec<_> = indexes.iter().map(warmed_up).collect();
            let rays = rays_among(&trajectories, STILL_RAYS, 0);
            let timings = Timings::run(simulations.len(), options.rounds(), |at| match case {
                "still" => cpu_seconds(|| simulations[at].dynamic_scene.frame(&[], rays.rays())),
                _ => simulations[at].advance(&trajectories, FRAMES_PER_MEASUREMENT, RAYS_PER_FRAME),
            });
            let ours = simulations[0].dynamic_scene.answers();
            for at in 1..simulations.len() {
                let identical = |a: &FirstHit, b: &FirstHit| a.distance == b.distance && a.normal == b.normal;
                bench.report.row(Row {
                    workload: layout,
                    peer: indexes[at].0,
                    case: case.into(),
                    ratio: timings.ratio(0, at),
                    ours: 1e3 * timings.seconds(0),
                    theirs: 1e3 * timings.seconds(at),
                    unit: "ms",
                    hit_rate: Some(share(&ours, FirstHit::is_hit)),
                    differ: Some(differing(&ours, &simulations[at].dynamic_scene.answers(), identical)),
                    errors: None,
                    ..Row::default()
                })?;
            }
        }
    }
    Ok(())
}
