//! One query to explain, with its scene, its filter and the objects that it was expected to hit.

use truecast::{Explanation, Filter, ObjectId, Query, Reason, Remedy, Scene};

use crate::Result;

pub(super) struct Case<'a> {
    pub(super) scene: &'a Scene,
    pub(super) query: Query<'a>,
    pub(super) filter: &'a Filter<'a>,
    pub(super) expected: &'a [ObjectId],
    /// The value of `--expect`, which may be a widget's name.
    pub(super) name: Option<&'a str>,
    /// How far along its ray a sweep starts. The command line counts distances from the ray's origin.
    pub(super) start_distance: f64,
}

impl Case<'_> {
    pub(super) fn explain(&self) -> Result<Explanation> {
        let mut explanation = self.scene.explain(self.query, self.filter, self.expected.iter().copied())?;
        if let Some(name) = self.name {
            explanation.expect_widget(self.scene, self.query, name);
        }
        for finding in &mut explanation.findings {
            if let (Reason::Hit, Some(distance), _) | (_, _, Some(Remedy::RaiseMax(distance))) =
                (finding.reason, &mut finding.by, &mut finding.remedy)
            {
                *distance += self.start_distance;
            }
        }
        Ok(explanation)
    }
}
