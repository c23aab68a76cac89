//! Prints explanations as sentences or as JSON.

use serde::Serialize;
use truecast::capture::Answer;
use truecast::{Explanation, Object, ObjectId, Scene, Vec3};

use crate::args::value;
use crate::{Result, console};

/// The unit name and the scale factor for lengths in sentences, from `--unit`.
#[derive(Clone)]
pub(super) struct Unit {
    pub(super) name: String,
    pub(super) factor: f64,
}

impl Unit {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let (name, factor) = text.split_once(':').unwrap_or((text, "1"));
        let factor = value::length(factor).ok().filter(|factor| *factor > 0.0);
        Ok(Self { name: name.to_owned(), factor: factor.ok_or("expected a positive factor, as in mm:1000")? })
    }
}

/// Identifies one of several queries.
pub(super) struct QueryLabel {
    pub(super) number: u64,
    /// For a capture, the recorded answer and the replayed one.
    pub(super) recorded: Option<[Answer; 2]>,
}

/// Prints queries as they are explained, or collects them into one JSON document.
pub(super) struct Report<'a> {
    unit: &'a Unit,
    is_json: bool,
    queries: Vec<Explained>,
    replayed: usize,
    differing: usize,
    /// The command that reproduces the finding in the shrunk scene.
    pub(super) command: Option<String>,
}

/// The JSON document, whose top level repeats the last query. In this struct and those below, the field names
/// are the JSON keys.
#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    last: &'a Explained,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    differing: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queries: Option<&'a [Explained]>,
}

#[derive(Default, Serialize)]
struct Explained {
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<u64>,
    hit: bool,
    object: Option<String>,
    findings: Vec<FindingReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<String>,
}

#[derive(Serialize)]
struct FindingReport {
    object: String,
    reason: &'static str,
    by: Option<f64>,
    after_turning: bool,
    text: String,
    remedy: Option<String>,
    point: Option<[f64; 3]>,
    triangle: Option<u32>,
    query_point: Option<[f64; 3]>,
    other: Option<String>,
    other_point: Option<[f64; 3]>,
    #[serde(flatten)]
    panel: Option<OnPanel>,
}

#[derive(Serialize)]
struct OnPanel {
    pixel: [f64; 2],
    widget: Option<String>,
    missed_widget: Option<String>,
    missed_by_pixels: Option<[f64; 2]>,
}

impl<'a> Report<'a> {
    pub(super) fn new(unit: &'a Unit, is_json: bool) -> Self {
        Self { unit, is_json, queries: Vec::new(), replayed: 0, differing: 0, command: None }
    }

    /// The number of replayed answers that differ from the recorded ones.
    pub(super) fn differing(&self) -> usize {
        self.differing
    }

    pub(super) fn add(
        &mut self,
        scene: &Scene,
        explanation: &Explanation,
        label: Option<QueryLabel>,
    ) -> Result {
        let (query, recorded) = (label.as_ref().map(|it| it.number), label.and_then(|it| it.recorded));
        let difference = recorded.and_then(|answers| difference(scene, answers));
        self.replayed += usize::from(recorded.is_some());
        self.differing += usize::from(difference.is_some());
        if !self.is_json {
            let text = explanation.in_units(&self.unit.name, self.unit.factor).to_string();
            let Some(number) = query else { return console::print(&(text + "\n")) };
            let lines = difference.iter().map(String::as_str).chain(text.lines());
            let lines: String = lines.map(|line| format!("  {line}\n")).collect();
            return console::print(&format!("query {number}\n{lines}"));
        }
        let name = |id: ObjectId| scene.get(id).map_or("", Object::name).to_owned();
        let findings = explanation.findings.iter().map(|finding| FindingReport {
            object: name(finding.object),
            reason: finding.reason.name(),
            by: finding.by,
            after_turning: finding.after_turning,
            text: finding.in_units(&self.unit.name, self.unit.factor).to_string(),
            remedy: finding.remedy.as_ref().map(ToString::to_string),
            point: finding.on_object.map(Vec3::to_array),
            triangle: finding.triangle,
            query_point: finding.on_query.map(Vec3::to_array),
            other: finding.other.map(name),
            other_point: finding.on_other.map(Vec3::to_array),
            panel: finding.panel.clone().map(|place| {
                let (missed_widget, offset) = place.missed.map(|it| (it.name, it.offset)).unzip();
                OnPanel {
                    pixel: place.pixel.into(),
                    widget: place.widget,
                    missed_widget,
                    missed_by_pixels: offset.map(Into::into),
                }
            }),
        });
        let (hit, object) = (explanation.hit.is_some(), explanation.hit.map(name));
        self.queries.push(Explained { query, hit, object, findings: findings.collect(), difference });
        Ok(())
    }

    pub(super) fn finish(self) -> Result {
        let Self { queries, replayed, differing, command, .. } = self;
        if self.is_json {
            let none = Explained::default();
            let last = queries.last().unwrap_or(&none);
            let queries = (queries.is_empty() || last.query.is_some()).then_some(queries.as_slice());
            let differing = (replayed > 0).then_some(differing);
            return console::print_json(&Document { last, command, differing, queries });
        }
        let lines = [
            (replayed > 0)
                .then(|| format!("{} of {replayed} answers are as recorded\n", replayed - differing)),
            command.map(|command| format!("to see it in the shrunk scene: {command}\n")),
        ];
        console::print(&lines.into_iter().flatten().collect::<String>())
    }
}

fn difference(scene: &Scene, [then, now]: [Answer; 2]) -> Option<String> {
    let describe = |answer: Answer| match answer.object().zip(answer.distance()) {
        Some((id, distance)) => {
            format!("a hit on {:?} at {distance}", scene.get(id).map_or("", Object::name))
        }
        None => if answer.is_hit() { "a hit" } else { "a miss" }.to_owned(),
    };
    (!then.is_identical(&now)).then(|| match [then, now].map(describe) {
        [short, same] if short == same => {
            format!("the answer differs in detail: it was {then:?}, and is now {now:?}")
        }
        [then, now] => format!("the answer differs: it was {then}, and is now {now}"),
    })
}
