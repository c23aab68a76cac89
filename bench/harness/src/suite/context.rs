//! The state that every suite works with, and the loading of the scenes that it runs on.

use std::path::Path;

use anyhow::{Context as _, Result};

use crate::engine::EngineUnderTest;
use crate::generate;
use crate::model::Model;
use crate::options::Options;
use crate::report::Report;
use crate::rivals::Rivals;

/// The engines, the command line and the report of one run.
pub struct Bench<'a> {
    pub under_test: &'a (dyn EngineUnderTest + Sync),
    pub rivals: Rivals,
    pub options: &'a Options,
    pub report: Report,
}

impl Bench<'_> {
    /// Loads each scene on the command line in turn, or the generated ones.
    pub fn each_model(&mut self, mut measure: impl FnMut(&mut Self, &Model) -> Result<()>) -> Result<()> {
        let mut names: Vec<_> = self.options.scenes.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(if self.options.quick { &generate::DEFAULTS[..1] } else { &generate::DEFAULTS });
        }
        for name in names {
            let model = match name.strip_prefix(generate::PREFIX) {
                Some(name) => generate::model(name),
                None => self.under_test.load(Path::new(name)),
            };
            let model = model.with_context(|| format!("cannot load {name:?}"))?;
            let about = format!("{} triangles, {} object(s)", model.triangle_count(), model.pieces.len());
            self.report.scene(name, &about)?;
            measure(self, &model).with_context(|| format!("in {name:?}"))?;
        }
        Ok(())
    }
}
