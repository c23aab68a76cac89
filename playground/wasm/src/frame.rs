//! All that the page shows after one request.

use std::fmt::Display;

use serde_json::{Value, json};
use truecast::gizmo::{Color, Gizmos};
use truecast::{Bounds, Explanation, Transform, Vec2, Vec3};

use crate::layer::Layer;

#[derive(Default)]
pub(crate) struct Frame {
    /// The static geometry. It is sent only when it has changed.
    pub(crate) scenery: Option<Layer>,
    pub(crate) live: Layer,
    /// The part of the reply that only the inspector uses.
    pub(crate) inspection: Value,
    signs: Vec<Value>,
    readings: Vec<Value>,
    findings: Vec<Value>,
}

impl Frame {
    /// Adds a rectangle with text on it.
    pub(crate) fn sign(&mut self, text: &str, size: impl Into<Vec2>, transform: &Transform, color: Color) {
        let (size, [x, y, z]) = (size.into(), transform.columns());
        let columns = [x * size.x, y * size.y, z, transform.translation()].map(Vec3::to_array);
        self.signs
            .push(json!({ "text": text, "columns": columns, "aspect": size.x / size.y, "color": color.0 }));
    }

    pub(crate) fn reading(&mut self, label: &str, value: impl Display) {
        self.readings.push(json!([label, value.to_string()]));
    }

    pub(crate) fn explanation(&mut self, explanation: &Explanation, unit: &str, per_world_unit: f64) {
        self.findings.extend(explanation.findings.iter().map(|finding| {
            let places = finding.gap().into_iter().flatten().chain(finding.on_object);
            json!({
                "reason": finding.reason.name(),
                "text": finding.in_units(unit, per_world_unit).to_string(),
                "place": bounding_sphere(places.collect()),
            })
        }));
    }

    pub(crate) fn draw(&mut self, add: impl FnOnce(&mut Gizmos) -> &mut Gizmos) {
        self.live.gizmos(add(&mut Gizmos::new()));
    }

    pub(crate) fn to_json(&self) -> Value {
        json!({
            "scenery": self.scenery.as_ref().map(Layer::to_json),
            "live": self.live.to_json(),
            "signs": self.signs,
            "readings": self.readings,
            "findings": self.findings,
            "inspection": self.inspection,
        })
    }
}

/// Returns a sphere around a box, for the camera to frame, or null if there is none.
pub(crate) fn bounding_sphere(bounds: Bounds) -> Value {
    if bounds.is_empty() {
        return Value::Null;
    }
    json!({ "center": bounds.center().to_array(), "radius": bounds.size().length() / 2.0 })
}
