//! The `threads` workload, which compares Truecast on two threads with itself on one, in wall-clock time.

use anyhow::Result;

use super::context::Bench;
use crate::engine::{CallMode, Preset};
use crate::report::Row;
use crate::timing::{Timings, pool, wall_seconds};
use crate::workload_rays::PathRays;

pub const PEER: &str = "one-thread";

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.options.runs("threads") || !bench.options.runs_peer(PEER, true) {
        return Ok(());
    }
    let pools = [pool(2), pool(1)];
    bench.each_model(|bench, model| {
        let under_test = bench.under_test;
        let mut caster = under_test.caster(model, Preset::Default);
        let rays = PathRays::new(model, caster.as_mut())?;
        for case in ["batch-camera", "batch-bounce", "batch-shadow", "build"] {
            let mut measure = || match case {
                "batch-camera" => wall_seconds(|| caster.first(rays.camera.rays(), CallMode::Batch)),
                "batch-bounce" => wall_seconds(|| caster.first(rays.bounce.rays(), CallMode::Batch)),
                "batch-shadow" => wall_seconds(|| caster.any(rays.shadow.rays())),
                _ => wall_seconds(|| under_test.caster(model, Preset::Default)),
            };
            let timings = Timings::run(2, bench.options.rounds(), |at| pools[at].install(&mut measure));
            bench.report.row(Row {
                workload: "threads",
                peer: PEER,
                case: case.into(),
                ratio: timings.ratio(0, 1),
                ours: 1e3 * timings.seconds(0),
                theirs: 1e3 * timings.seconds(1),
                unit: "ms",
                ..Row::default()
            })?;
        }
        Ok(())
    })
}
