//! The `cliffs` suite, which compares awkward input with tidy input of the same kind. Truecast is on both sides.

use anyhow::Result;

use super::context::Bench;
use crate::report::Row;
use crate::timing::Timings;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (options, cliffs) = (bench.options, bench.under_test.cliffs());
    options.check(&cliffs.iter().map(|cliff| cliff.name).collect::<Vec<_>>(), &["tidy"])?;
    bench.report.scene("generated:cliffs", "each awkward case beside its tidy counterpart")?;
    for cliff in cliffs.iter().filter(|cliff| options.runs(cliff.name)) {
        let mut measurements = [true, false].map(cliff.prepare);
        let timings = Timings::run(2, options.rounds(), |at| measurements[at]());
        bench.report.row(Row {
            workload: cliff.name,
            peer: "tidy",
            ratio: timings.ratio(0, 1),
            ours: 1e6 * timings.seconds(0),
            theirs: 1e6 * timings.seconds(1),
            unit: "us",
            ..Row::default()
        })?;
    }
    Ok(())
}
