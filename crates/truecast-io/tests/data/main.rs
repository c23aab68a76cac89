//! Real files against reference values from other readers. `TRUECAST_DATA` names the folder of `expected.json`.

mod large_faces;
mod leaks;
mod planar;
mod rolls;
mod soup;
mod tunnels;
mod walks;

use std::path::PathBuf;

use serde_json::Value;
use truecast::{Geometry, Scene, Summary, Transform};
use truecast_io::{AnimatedModel, LoadOptions, load, load_with};

/// The relative agreement among the readers that produced the reference values.
const RELATIVE_TOLERANCE: f64 = 1e-5;

fn folder() -> PathBuf {
    std::env::var_os("TRUECAST_DATA").expect("set TRUECAST_DATA").into()
}

fn models() -> Vec<(PathBuf, Value)> {
    let folder = folder();
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let entries = ["meshes", "formats"].into_iter().flat_map(|kind| expected[kind].as_object().unwrap());
    let models: Vec<_> = entries.map(|(name, values)| (folder.join(name), values.clone())).collect();
    assert!(!models.is_empty());
    models
}

/// Positive when triangles face outward, so it checks the winding.
fn signed_volume(scene: &Scene) -> f64 {
    let mut volume = 0.0;
    for (_, object) in scene.iter() {
        let (Geometry::Mesh(mesh), transform) = (object.shape().geometry(), object.transform()) else {
            continue;
        };
        for triangle in 0..mesh.triangles().len() {
            let [a, b, c] = mesh.corners(triangle).map(|corner| transform.point(corner));
            volume += transform.determinant().signum() * a.dot(b.cross(c)) / 6.0;
        }
    }
    volume
}

fn differences(scene: &Scene, expected: &Value) -> Vec<String> {
    let (summary, mut found) = (Summary::of(scene), Vec::new());
    let exact: [(&str, Value); 5] = [
        ("triangles", summary.triangles.into()),
        ("watertight", summary.closed.into()),
        ("boundary_edges", summary.open_edges.into()),
        ("nonmanifold_edges", summary.non_manifold_edges.into()),
        ("zero_area_triangles", summary.zero_area_triangles.into()),
    ];
    for (key, ours) in exact {
        if !expected[key].is_null() && expected[key] != ours {
            found.push(format!("{key} is {ours}, not {}", expected[key]));
        }
    }
    let mut within = |what: &str, ours: f64, low: &Value, high: &Value, scale: f64| {
        let slack = RELATIVE_TOLERANCE * scale.abs();
        if low
            .as_f64()
            .zip(high.as_f64())
            .is_some_and(|(low, high)| !(low - slack..=high + slack).contains(&ours))
        {
            found.push(format!("{what} is {ours}, not {low} to {high}"));
        }
    };
    // A warped quad has two areas, and the reference gives the range.
    match &expected["area_range_over_quad_diagonals"] {
        Value::Array(range) => within("area", summary.area, &range[0], &range[1], summary.area),
        _ => within("area", summary.area, &expected["area"], &expected["area"], summary.area),
    }
    // A volume depends on the diagonals of warped quads, and for a miswound mesh on the point it is taken about.
    if summary.miswound_edges == 0 && expected["area_range_over_quad_diagonals"].is_null() {
        let (volume, theirs) = (signed_volume(scene), &expected["signed_volume"]);
        within("volume", volume, theirs, theirs, volume);
    }
    for (side, corner) in [summary.bounds.min, summary.bounds.max].into_iter().enumerate() {
        for (axis, theirs) in expected["bounds"][side].as_array().unwrap().iter().enumerate() {
            within("a bound", corner[axis], theirs, theirs, summary.bounds.size().length());
        }
    }
    found
}

#[test]
#[ignore = "needs the reference data"]
fn every_model_matches_the_reference() {
    let mut faults = Vec::new();
    for (path, mut expected) in models() {
        if let Some(as_shown) = expected["with_skin_and_default_morph_weights"].as_object().cloned() {
            expected["signed_volume"] = Value::Null;
            as_shown.into_iter().for_each(|(key, value)| expected[key] = value);
        }
        let found =
            load(&path).map_or_else(|error| vec![error.to_string()], |scene| differences(&scene, &expected));
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the reference data"]
fn a_weld_closes_the_models_that_the_reference_closes() {
    for (path, expected) in models() {
        let Some(closed) = expected["watertight_after_1e-8_weld"].as_bool() else { continue };
        let summary = Summary::of(&load_with(&path, &LoadOptions::new().weld(1e-8)).unwrap().scene);
        assert_eq!(
            (summary.closed, Some(summary.triangles)),
            (closed, expected["triangles"].as_u64()),
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn posed_models_match_the_reference_whether_loaded_or_refitted() {
    let mut frames = 0;
    for (path, expected) in models() {
        let Some(posed) = expected["posed"]["frames"].as_array() else { continue };
        let (model, mut live) = (AnimatedModel::load(&path, &LoadOptions::new()).unwrap(), Scene::new());
        let ids = live.add_all(model.objects()).unwrap();
        for frame in posed {
            let (name, time) = (frame["animation"].as_str().unwrap(), frame["time"].as_f64().unwrap());
            let loaded = load_with(&path, &LoadOptions::new().animation(name).time(time)).unwrap().scene;
            model.pose(&mut live, &ids, &Transform::IDENTITY, model.find(name).ok(), time).unwrap();
            for scene in [&loaded, &live] {
                assert_eq!(differences(scene, frame), [""; 0], "{name}");
                assert_eq!(expected["watertight"], Summary::of(scene).closed, "{name}");
            }
            frames += 1;
        }
    }
    assert!(frames > 0);
}
