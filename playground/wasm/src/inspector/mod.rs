//! The inspector: one open file, and the queries that are run on it.

mod answer;
mod command;
mod document;
mod question;
mod scenery;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use truecast::capture::Call;
use truecast::gizmo::Color;
use truecast::{Bounds, Cull, Filter, Object, Scene, Summary, Vec3};

use crate::Result;
use crate::frame::{Frame, bounding_sphere};
use crate::input::Input;
use crate::layer::Layer;
use command::Command;
pub(crate) use document::Files;
use document::{Document, Loading};
use question::{Question, layers_of, objects_named};

const MOST_NAMES: usize = 2000;
/// Joins the two handles where the query, which is drawn over it, stops short.
const BETWEEN_ENDS: Color = Color([184, 150, 20]);

pub(crate) struct Inspector {
    path: String,
    document: Document,
    /// The bounds of the scene as it was opened. They have a nonzero size even if the scene has none.
    bounds: Bounds,
    drawn: Option<SceneryKey>,
}

/// The settings that the static geometry depends on. It is sent again only when they change.
#[derive(Clone, Copy, PartialEq)]
struct SceneryKey {
    loading: Loading,
    query: u64,
    is_simple: bool,
    has_wireframes: bool,
}

impl Inspector {
    pub(crate) fn open(files: Files, path: &str) -> Result<Self> {
        let document = Document::open(files, path)?;
        let mut inspector = Self { path: path.to_owned(), document, bounds: Bounds::EMPTY, drawn: None };
        let bounds = inspector.document.visit(inspector.first_query(), |scene, call| {
            let start = call.map(|call| call.query().origin());
            Ok(start.into_iter().fold(Summary::of(scene).bounds, Bounds::including))
        })?;
        let middle = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
        let has_size = !bounds.is_empty() && bounds.size() != Vec3::ZERO;
        let around = [-1.0, 1.0].map(|side| middle + Vec3::splat(side));
        inspector.bounds = if has_size { bounds } else { around.into_iter().collect() };
        Ok(inspector)
    }

    fn first_query(&self) -> u64 {
        if let Document::Capture(capture) = &self.document { capture.numbers().start } else { 0 }
    }

    /// What the page needs to lay out its settings, and a first query that crosses the scene.
    pub(crate) fn describe(&self) -> Result<Value> {
        let (center, size) = (self.bounds.center(), self.bounds.size());
        let offset = Vec3::new(0.38, 0.14, 0.1) * size.length();
        let mut description = json!({
            "place": bounding_sphere(self.bounds),
            "from": (center + offset).to_array(),
            "to": (center - offset).to_array(),
            "queries": null,
            "animations": [],
            "layers": [],
        });
        match &self.document {
            Document::Capture(capture) => {
                description["queries"] = json!([capture.numbers().start, capture.numbers().end - 1]);
            }
            Document::Model(model) => {
                let used = model.loaded.scene.iter().fold(0, |mask, (_, object)| mask | object.layers());
                let animations = model.animations.iter().enumerate();
                description["layers"] = json!(layers_of(used));
                description["animations"] = animations
                    .map(
                        |(number, it)| json!({ "name": model.animation_name(number), "seconds": it.seconds }),
                    )
                    .collect();
            }
        }
        Ok(description)
    }

    pub(crate) fn inspect(&mut self, request: Input<'_>) -> Result<Frame> {
        let key = SceneryKey {
            loading: Loading::read(request)?,
            query: request.whole("query")?,
            is_simple: request.flag("simple")?,
            has_wireframes: request.flag("wireframes")?,
        };
        let (mut command, mut warnings) = (Command::why(&self.path), Vec::new());
        if let Document::Model(model) = &mut self.document {
            model.load_as(&self.path, key.loading)?;
            warnings.clone_from(&model.loaded.warnings);
            key.loading.weld.into_iter().for_each(|distance| command.numbers("weld", [distance]));
            if let Some((animation, seconds)) = key.loading.pose {
                command.text("animation", &model.animation_name(animation));
                command.numbers("time", [seconds]);
            }
        }
        let mut frame = Frame::default();
        frame.live = Layer::around(self.bounds.center());
        self.document.visit(key.query, |scene, call| {
            frame.inspection = ask(scene, call, request, command, &mut frame)?;
            if self.drawn != Some(key) {
                let is_simple = call.map_or(key.is_simple, |call| call.filter().settings().simple);
                let (layer, left_out) = scenery::of(scene, self.bounds, is_simple, key.has_wireframes);
                warnings.extend(left_out);
                frame.scenery = Some(layer);
                frame.inspection["contents"] = contents(scene, &warnings);
            }
            Ok(())
        })?;
        self.drawn = Some(key);
        Ok(frame)
    }

    /// What is under a pixel, beyond the depth that is cut away.
    pub(crate) fn pick(&self, request: Input<'_>) -> Result<Value> {
        let (camera, pixel) = (request.camera()?, request.numbers::<2>("pixel")?);
        let hidden = (camera.to_world(pixel, request.number("depth")?) - camera.eye()).length();
        let ray = camera.ray(pixel)?.with_range(hidden, f64::INFINITY)?;
        let cull = if request.text("faces")? == "front" { Cull::Back } else { Cull::None };
        let filter = Filter::new().cull(cull).simple(request.flag("simple")?);
        self.document.visit(request.whole("query")?, |scene, _| {
            Ok(scene.cast(&ray, &filter).map_or(Value::Null, |hit| {
                json!({ "object": scene.get(hit.object).map(Object::name), "point": hit.point.to_array() })
            }))
        })
    }
}

fn ask(
    scene: &Scene,
    call: Option<&Call<'_>>,
    request: Input<'_>,
    mut command: Command,
    frame: &mut Frame,
) -> Result<Value> {
    let name = request.optional("expect", Input::text)?;
    let expected = name.map_or(Vec::new(), |name| objects_named(scene, name));
    let mut inspection = if let Some(call) = call {
        command.numbers("query", [call.number()]);
        answer::describe_call(call, frame);
        answer::explain(scene, call.query(), &call.filter(), &expected, frame)?
    } else {
        let question = Question::read(request, scene, &mut command)?;
        frame.draw(|gizmos| gizmos.path(question.ends, BETWEEN_ENDS));
        answer::explain(scene, question.query()?, &question.filter(), &expected, frame)?
    };
    // In a capture objects come and go, so this query may not have seen the expected one.
    name.into_iter().filter(|_| !expected.is_empty()).for_each(|name| command.text("expect", name));
    inspection["command"] = command.line().into();
    Ok(inspection)
}

fn contents(scene: &Scene, warnings: &[String]) -> Value {
    let names: BTreeSet<_> = scene.iter().map(|(_, object)| object.name()).collect();
    let meshes = scene.iter().filter_map(|(_, object)| object.shape().as_mesh());
    json!({
        "objects": scene.len(),
        "triangles": meshes.map(|mesh| mesh.triangles().len() as u64).sum::<u64>(),
        "names": names.into_iter().take(MOST_NAMES).collect::<Vec<_>>(),
        "warnings": warnings,
    })
}
