//! The `moving` workload. In each frame, every instance moves and rotates, and then rays are cast.

use anyhow::Result;
use fastrand::Rng;
use glam::Vec3;
use interface::FirstHit;

use super::context::Bench;
use crate::agreement::{differing, same_hit, share};
use crate::generate;
use crate::model::Model;
use crate::report::Row;
use crate::timing::{Timings, repeat};
use crate::trajectory::{Simulation, Trajectory};

const INSTANCES: usize = 10_000;
const RAYS: usize = 1_000;
/// The side of the cube in which the instances move. Their radius is about 1.
const SIDE: f32 = 100.0;
/// A multiple of every period in [`RIVALS`], so that each measurement includes its share of the periodic
/// optimisation.
const FRAMES_PER_MEASUREMENT: usize = 32;

/// For each setting: the peer, its name in the rivals' library, and a description. A peer's row shows its
/// fastest setting.
const RIVALS: [(&str, &str, &str); 4] = [
    ("parry", "parry/1", "optimised every frame"),
    ("parry", "parry/4", "optimised every 4 frames"),
    ("parry", "parry/16", "optimised every 16 frames"),
    ("embree", "embree", "rebuilt every frame"),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let options = bench.options;
    let rivals: Vec<_> =
        RIVALS.iter().filter(|rival| options.runs_peer(rival.0, rival.0 == "parry")).collect();
    if !options.runs("moving") || rivals.is_empty() && options.loop_seconds.is_none() {
        return Ok(());
    }
    let warm_up_frames = if options.quick { 300 } else { 1_000 };
    let model = Model::new(vec![generate::rock(Vec3::ZERO, 1.0, 5, 3)])?;
    let about = format!("{INSTANCES} instances of {} triangles, {RAYS} rays a frame", model.triangle_count());
    bench.report.scene("generated:swarm", &format!("{about}, after {warm_up_frames} frames"))?;

    let random = &mut Rng::with_seed(4);
    let trajectories: Vec<_> =
        (0..INSTANCES).map(|_| Trajectory::new(Vec3::ZERO, SIDE, 0.1, random)).collect();
    let start: Vec<_> = trajectories.iter().map(|trajectory| trajectory.pose(0)).collect();
    let warmed_up = |dynamic_scene, can_degrade: bool| {
        let mut simulation =
            Simulation { dynamic_scene, frame: if can_degrade { 0 } else { warm_up_frames - 1 } };
        simulation.advance(&trajectories, warm_up_frames - simulation.frame, 0);
        simulation
    };
    let mut simulations = vec![warmed_up(bench.under_test.dynamic_scene(&model, &start), true)];
    if let Some(duration) = options.loop_seconds {
        let seconds =
            repeat(duration, || simulations[0].advance(&trajectories, FRAMES_PER_MEASUREMENT, RAYS));
        return Ok(bench.report.truecast_only("moving", 1e3 * seconds, "ms/frame")?);
    }
    // Embree rebuilds its BVH in every frame, so it cannot degrade and skips the earlier frames.
    simulations.extend(
        rivals
            .iter()
            .map(|rival| warmed_up(bench.rivals.dynamic_scene(rival.1, &model, &start), rival.0 != "embree")),
    );
    let timings = Timings::run(simulations.len(), options.rounds(), |at| {
        simulations[at].advance(&trajectories, FRAMES_PER_MEASUREMENT, RAYS)
    });

    let ours = simulations[0].dynamic_scene.answers();
    for peer in ["parry", "embree"] {
        let settings = (1..simulations.len()).filter(|&at| rivals[at - 1].0 == peer);
        let Some(best) = settings.min_by(|&a, &b| timings.ratio(0, a).total_cmp(&timings.ratio(0, b))) else {
            continue;
        };
        let theirs = simulations[best].dynamic_scene.answers();
        bench.report.row(Row {
            workload: "moving",
            peer,
            case: rivals[best - 1].2.into(),
            ratio: timings.ratio(0, best),
            ours: 1e3 * timings.seconds(0),
            theirs: 1e3 * timings.seconds(best),
            unit: "ms/frame",
            hit_rate: Some(share(&ours, FirstHit::is_hit)),
            differ: Some(differing(&ours, &theirs, |a, b| same_hit(a, b, 1e-4 * SIDE))),
            ..Row::default()
        })?;
    }
    Ok(())
}
