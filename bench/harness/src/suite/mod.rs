//! The suites. Each is a module with a `run` function, and a variant of [`Suite`].

mod indexes;
mod motion;
mod moving;
mod nearest;
mod planar;
mod rays;
mod sweeps;
mod threads;
mod worlds;

use std::path::Path;

use anyhow::{Context as _, Result};

use crate::options::{Options, Suite};
use crate::report::Report;
use crate::rivals::Rivals;
use crate::{Model, Subject, generate};

/// What every suite works with.
struct Bench<'a> {
    subject: &'a (dyn Subject + Sync),
    rivals: Rivals,
    options: &'a Options,
    report: Report,
}

pub fn run(subject: &(dyn Subject + Sync), options: &Options) -> Result<()> {
    let mut bench = Bench { subject, rivals: Rivals::load()?, options, report: Report::new(options.json) };
    bench.report.note(&subject.describe())?;
    match options.suite {
        Suite::Rays => rays::run(&mut bench)?,
        Suite::Worlds => worlds::run(&mut bench)?,
        Suite::Planar => planar::run(&mut bench)?,
        Suite::Indexes => indexes::run(&mut bench)?,
        Suite::Sweeps => {
            options.check(&["nearest", "sphere-sweep", "capsule-sweep", "sweep-anywhere"], &["parry"])?;
            bench.each_model(|bench, model| {
                let mut sides = [bench.subject.prober(model), bench.rivals.prober(model)];
                nearest::run(bench, model, &mut sides)?;
                sweeps::run(bench, model, &mut sides)
            })?;
        }
        Suite::Motion => {
            options.check(&["walk"], &["rapier"])?;
            bench.each_model(motion::run)?;
        }
        Suite::Scene => {
            options.check(&["moving", "threads"], &["parry", "embree", threads::PEER])?;
            moving::run(&mut bench)?;
            threads::run(&mut bench)?;
        }
    }
    Ok(bench.report.summary()?)
}

impl Bench<'_> {
    /// Loads each scene on the command line in turn, or the generated ones.
    fn each_model(&mut self, mut measure: impl FnMut(&mut Self, &Model) -> Result<()>) -> Result<()> {
        let mut names: Vec<_> = self.options.scenes.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(if self.options.quick { &generate::DEFAULTS[..1] } else { &generate::DEFAULTS });
        }
        for name in names {
            let model = match name.strip_prefix(generate::PREFIX) {
                Some(name) => generate::model(name),
                None => self.subject.load(Path::new(name)),
            };
            let model = model.with_context(|| format!("cannot load {name:?}"))?;
            let about = format!("{} triangles, {} object(s)", model.triangle_count(), model.pieces.len());
            self.report.scene(name, &about)?;
            measure(self, &model).with_context(|| format!("in {name:?}"))?;
        }
        Ok(())
    }
}
