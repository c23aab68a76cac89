//! The `moving` workload: every instance moves and turns, then rays are cast, frame after frame.

use anyhow::Result;
use contest::Answer;
use fastrand::Rng;
use glam::Vec3;

use super::Bench;
use crate::agreement::{differing, same_hit, share};
use crate::flight::{Flight, Runner};
use crate::race::{Race, repeat};
use crate::report::Row;
use crate::{Model, generate};

const INSTANCES: usize = 10_000;
const RAYS: usize = 1_000;
/// The side of the cube in which the instances, of radius about 1, fly.
const SIDE: f32 = 100.0;
/// A multiple of every period in [`RIVALS`], so that each turn has its share of upkeep.
const FRAMES_A_TURN: usize = 32;

/// Peer, name in the rivals' library, and setting. A peer's row shows its fastest setting.
const RIVALS: [(&str, &str, &str); 4] = [
    ("parry", "parry/1", "optimised every frame"),
    ("parry", "parry/4", "optimised every 4 frames"),
    ("parry", "parry/16", "optimised every 16 frames"),
    ("embree", "embree", "rebuilt every frame"),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let options = bench.options;
    let rivals: Vec<_> = RIVALS.iter().filter(|rival| options.faces(rival.0, rival.0 == "parry")).collect();
    if !options.runs("moving") || rivals.is_empty() && options.alone.is_none() {
        return Ok(());
    }
    let age = if options.quick { 300 } else { 1_000 };
    let model = Model::new(vec![generate::rock(Vec3::ZERO, 1.0, 5, 3)])?;
    let about = format!("{INSTANCES} instances of {} triangles, {RAYS} rays a frame", model.triangle_count());
    bench.report.scene("generated:swarm", &format!("{about}, after {age} frames"))?;

    let random = &mut Rng::with_seed(4);
    let flights: Vec<_> = (0..INSTANCES).map(|_| Flight::new(Vec3::ZERO, SIDE, 0.1, random)).collect();
    let start: Vec<_> = flights.iter().map(|flight| flight.pose(0)).collect();
    let aged = |swarm, remembers: bool| {
        let mut runner = Runner { swarm, frame: if remembers { 0 } else { age - 1 } };
        runner.advance(&flights, age - runner.frame, 0);
        runner
    };
    let mut runners = vec![aged(bench.subject.swarm(&model, &start), true)];
    if let Some(duration) = options.alone {
        let seconds = repeat(duration, || runners[0].advance(&flights, FRAMES_A_TURN, RAYS));
        return Ok(bench.report.alone("moving", 1e3 * seconds, "ms/frame")?);
    }
    // Embree builds afresh each frame, so it has nothing that could age.
    runners.extend(
        rivals.iter().map(|rival| aged(bench.rivals.swarm(rival.1, &model, &start), rival.0 != "embree")),
    );
    let race =
        Race::run(runners.len(), options.rounds(), |at| runners[at].advance(&flights, FRAMES_A_TURN, RAYS));

    let ours = runners[0].swarm.answers();
    for peer in ["parry", "embree"] {
        let settings = (1..runners.len()).filter(|&at| rivals[at - 1].0 == peer);
        let Some(best) = settings.min_by(|&a, &b| race.ratio(0, a).total_cmp(&race.ratio(0, b))) else {
            continue;
        };
        let theirs = runners[best].swarm.answers();
        bench.report.row(Row {
            workload: "moving",
            peer,
            case: rivals[best - 1].2.into(),
            ratio: race.ratio(0, best),
            ours: 1e3 * race.seconds(0),
            theirs: 1e3 * race.seconds(best),
            unit: "ms/frame",
            hit_rate: Some(share(&ours, Answer::is_hit)),
            differ: Some(differing(&ours, &theirs, |a, b| same_hit(a, b, 1e-4 * SIDE))),
            ..Row::default()
        })?;
    }
    Ok(())
}
