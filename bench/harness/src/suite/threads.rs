//! The `threads` workload: Truecast on two threads against itself on one, by the wall clock.

use anyhow::Result;

use super::Bench;
use crate::race::{Race, pool, wall_seconds};
use crate::ray_sets::PathRays;
use crate::report::Row;
use crate::{Calls, Preset};

pub const PEER: &str = "one-thread";

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.options.runs("threads") || !bench.options.faces(PEER, true) {
        return Ok(());
    }
    let pools = [pool(2), pool(1)];
    bench.each_model(|bench, model| {
        let subject = bench.subject;
        let mut caster = subject.caster(model, Preset::Default);
        let rays = PathRays::new(model, caster.as_mut())?;
        for case in ["batch-camera", "batch-bounce", "batch-shadow", "build"] {
            let mut turn = || match case {
                "batch-camera" => wall_seconds(|| caster.first(rays.camera.rays(), Calls::Batch)),
                "batch-bounce" => wall_seconds(|| caster.first(rays.bounce.rays(), Calls::Batch)),
                "batch-shadow" => wall_seconds(|| caster.any(rays.shadow.rays())),
                _ => wall_seconds(|| subject.caster(model, Preset::Default)),
            };
            let race = Race::run(2, bench.options.rounds(), |at| pools[at].install(&mut turn));
            bench.report.row(Row {
                workload: "threads",
                peer: PEER,
                case: case.into(),
                ratio: race.ratio(0, 1),
                ours: 1e3 * race.seconds(0),
                theirs: 1e3 * race.seconds(1),
                unit: "ms",
                ..Row::default()
            })?;
        }
        Ok(())
    })
}
