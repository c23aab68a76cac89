//! Runs the inspector's query, and reports its hits and its explanation.

use serde_json::{Value, json};
use truecast::capture::Call;
use truecast::gizmo::{Color, Gizmos};
use truecast::{CrossingKind, Cull, Filter, Geometry, HitList, Object, ObjectId, Query, Scene, Vec3};

use super::question::layers_of;
use crate::Result;
use crate::frame::{Frame, bounding_sphere};

const MOST_HITS_LISTED: usize = 50;

struct Met {
    object: ObjectId,
    distance: f64,
    point: Vec3,
    kind: &'static str,
}

pub(super) fn explain(
    scene: &Scene,
    query: Query<'_>,
    filter: &Filter<'_>,
    expected: &[ObjectId],
    frame: &mut Frame,
) -> Result<Value> {
    let name = |id| scene.get(id).map_or("", Object::name);
    let (why, hits) =
        (scene.explain(query, filter, expected.iter().copied())?, all_hits(scene, query, filter));
    let mut gizmos = Gizmos::new();
    for later in hits.iter().skip(1) {
        gizmos.point(later.point, Color::HIT);
    }
    frame.live.gizmos(gizmos.explanation(scene, query, filter, &why));
    frame.explanation(&why, "", 1.0);
    let row = |met: &Met| json!({ "object": name(met.object), "distance": met.distance, "kind": met.kind });
    Ok(json!({
        "hit": why.hit.map(name),
        "isAsExpected": why.hit.is_some_and(|hit| expected.is_empty() || expected.contains(&hit)),
        "hits": hits.iter().take(MOST_HITS_LISTED).map(row).collect::<Vec<_>>(),
        "hitCount": hits.len(),
        "place": bounding_sphere(gizmos.bounds()),
    }))
}

fn all_hits(scene: &Scene, query: Query<'_>, filter: &Filter<'_>) -> Vec<Met> {
    let mut met = Vec::new();
    if let Query::Ray(ray) = query {
        let mut crossings = HitList::new();
        scene.cast_all(&ray, filter, &mut crossings);
        met.extend(crossings.iter().map(|crossing| {
            let kind = match crossing.kind {
                CrossingKind::Enter => "enter",
                CrossingKind::Exit => "exit",
                _ => "touch",
            };
            Met {
                object: crossing.hit.object,
                distance: crossing.hit.distance,
                point: crossing.hit.point,
                kind,
            }
        }));
    } else if let Query::Sweep(sweep) = query {
        let mut hits = Vec::new();
        scene.sweep_all(&sweep, filter, &mut hits);
        met.extend(hits.iter().map(|hit| {
            let kind = if hit.overlap { "overlap" } else { "contact" };
            Met { object: hit.object, distance: hit.distance, point: hit.point, kind }
        }));
    }
    met
}

/// Describes a recorded query in words, since the page has no settings that would show it.
pub(super) fn describe_call(call: &Call<'_>, frame: &mut Frame) {
    let (query, filter) = (call.query(), call.filter());
    let (kind, range) = match query {
        Query::Ray(ray) => {
            ("ray", ray.end().map_or(f64::INFINITY, |_| ray.direction().length()).min(ray.range().1))
        }
        Query::Sweep(sweep) => match sweep.mover().shape().geometry() {
            Geometry::Sphere { .. } => ("sphere sweep", sweep.length()),
            Geometry::Capsule { .. } => ("capsule sweep", sweep.length()),
            Geometry::Cuboid { .. } => ("box sweep", sweep.length()),
            _ => ("sweep", sweep.length()),
        },
        _ => ("unknown", f64::INFINITY),
    };
    // Adding zero turns a negative zero into a positive one.
    let short = |vector: Vec3| vector.to_array().map(|part| (part as f32 + 0.0).to_string()).join(", ");
    let settings = filter.settings();
    let rules = [
        (settings.cull != Cull::None).then(|| format!("culls {:?} faces", settings.cull).to_lowercase()),
        settings.layers.map(|mask| format!("layers {:?}", layers_of(mask))),
        settings.channel.map(|channel| format!("channel {}", channel.number())),
        (!settings.ignore.is_empty()).then(|| format!("ignores {}", settings.ignore.len())),
        settings.simple.then(|| "simple".to_owned()),
        settings.solid.then(|| "solid".to_owned()),
        settings.has_predicate.then(|| "a predicate".to_owned()),
    ];
    let rules = rules.into_iter().flatten().reduce(|all, rule| all + ", " + &rule);
    let is_same = call.recorded().is_identical(&call.answer());
    frame.reading("Replay", if is_same { "as recorded" } else { "differs from the recording" });
    frame.reading("Kind", kind);
    frame.reading("Start", short(query.origin()));
    frame.reading("Direction", short(query.direction()));
    frame.reading("Range", if range.is_finite() { (range as f32).to_string() } else { "endless".to_owned() });
    frame.reading("Filter", rules.as_deref().unwrap_or("none"));
}
