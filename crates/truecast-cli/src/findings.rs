//! Explanations as they are shown to people, and as JSON.

use serde::Serialize;
use truecast::{Explanation, Object, ObjectId, Scene, Vec3};

use crate::{Result, console};

/// The field names are the JSON keys.
#[derive(Serialize)]
pub(crate) struct Document<'a> {
    hit: bool,
    object: Option<&'a str>,
    findings: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    object: &'a str,
    reason: &'static str,
    by: Option<f64>,
    text: String,
    remedy: Option<String>,
    point: Option<[f64; 3]>,
    triangle: Option<u32>,
    query_point: Option<[f64; 3]>,
    other: Option<&'a str>,
    other_point: Option<[f64; 3]>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(scene: &'a Scene, explanation: &Explanation, unit: &str) -> Self {
        let name = |id: ObjectId| scene.get(id).map_or("", Object::name);
        let findings = explanation.findings.iter().map(|finding| Entry {
            object: name(finding.object),
            reason: finding.reason.name(),
            by: finding.by,
            text: finding.in_units(unit, 1.0).to_string(),
            remedy: finding.remedy.as_ref().map(ToString::to_string),
            point: finding.on_object.map(Vec3::to_array),
            triangle: finding.triangle,
            query_point: finding.on_query.map(Vec3::to_array),
            other: finding.other.map(name),
            other_point: finding.on_other.map(Vec3::to_array),
        });
        Self {
            hit: explanation.hit.is_some(),
            object: explanation.hit.map(name),
            findings: findings.collect(),
        }
    }
}

pub(crate) fn print(scene: &Scene, explanation: &Explanation, unit: &str, as_json: bool) -> Result {
    match as_json {
        true => console::print_json(&Document::new(scene, explanation, unit)),
        false => console::print(&format!("{}\n", explanation.in_units(unit, 1.0))),
    }
}
