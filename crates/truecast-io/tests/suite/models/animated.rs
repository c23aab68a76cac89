//! Skins, morph targets and animations.

use serde_json::json;
use truecast::{Transform, Vec3};
use truecast_io::AnimatedModel;

use super::gltf_builder::{FLOAT, Gltf, floats};
use super::*;

const HALF: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// A triangle that follows one bone at the origin, which is node 1.
fn skinned() -> Gltf {
    let mut gltf = Gltf::with_positions(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
    let joints = gltf.accessor(&[0; 12], 5121, "VEC4", 3);
    let weights = gltf.accessor(&floats([[1.0, 0.0, 0.0, 0.0]; 3].as_flattened()), FLOAT, "VEC4", 3);
    let normals = gltf.accessor(&floats([[1.0, 0.0, 0.0]; 3].as_flattened()), FLOAT, "VEC3", 3);
    gltf.primitive()["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights, "NORMAL": normals });
    gltf.json["nodes"] = json!([{ "name": "a", "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, {}]);
    gltf.json["skins"] = json!([{ "joints": [1] }]);
    gltf
}

/// Skinned, and turned by a spline.
pub(super) fn sample() -> Gltf {
    let (mut gltf, key) = (skinned(), [[0.0; 4], [0.0, 0.0, HALF, HALF], [0.0; 4]]);
    animate(&mut gltf, 1, "rotation", "CUBICSPLINE", [key; 2].as_flattened().as_flattened());
    gltf
}

/// Gives it one animation, `move`, with keys at 1 and 3 seconds.
fn animate(gltf: &mut Gltf, node: usize, path: &str, interpolation: &str, values: &[f64]) {
    let (kind, width) = match path {
        "rotation" => ("VEC4", 4),
        "weights" => ("SCALAR", 1),
        _ => ("VEC3", 3),
    };
    let input = gltf.accessor(&floats(&[1.0, 3.0]), FLOAT, "SCALAR", 2);
    let output = gltf.accessor(&floats(values), FLOAT, kind, values.len() / width);
    gltf.json["animations"] = json!([{
        "name": "move",
        "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
    }]);
}

fn at(gltf: &Gltf, options: LoadOptions) -> Result<Loaded> {
    load_with(Folder::new().write("a.glb", gltf.glb()), &options)
}

#[track_caller]
fn assert_first_corner(gltf: &Gltf, seconds: f64, expected: [f64; 3]) {
    let found = triangles(&at(gltf, LoadOptions::new().time(seconds)).unwrap().scene)[0][0];
    assert!((Vec3::from(found) - expected.into()).length() < 1e-7, "{found:?} at {seconds}");
}

#[test]
fn picking_uses_the_posed_shape_and_not_the_bind_pose() {
    let mut gltf = skinned();
    animate(&mut gltf, 1, "rotation", "LINEAR", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, HALF, HALF]);
    let model = AnimatedModel::load(Folder::new().write("a.glb", gltf.glb()), &LoadOptions::new()).unwrap();
    assert_eq!((model.find("move"), model.find("0"), model.animations()[0].seconds), (Ok(0), Ok(0), 3.0));
    let mut live = Scene::new();
    let ids = live.add_all(model.objects()).unwrap();
    assert!(cast(&live, [1.25, 0.25, 5.0], DOWN_Z).is_some());
    model.pose(&mut live, &ids, &Transform::IDENTITY, Some(0), 3.0).unwrap();
    assert!(model.pose(&mut live, &[], &Transform::IDENTITY, None, 0.0).is_err());
    assert!(model.pose(&mut live, &ids, &Transform::IDENTITY, Some(1), 0.0).is_err());

    let loaded = at(&gltf, LoadOptions::new().animation("move").time(3.0)).unwrap().scene;
    gltf.json["nodes"][1]["rotation"] = json!([0, 0, HALF, HALF]);
    for scene in [live, loaded, clean("a.glb", gltf.glb())] {
        let hit = cast(&scene, [-0.25, 1.25, 5.0], DOWN_Z).unwrap();
        assert_eq!((hit.distance, scene.smooth_normal(&hit)), (5.0, Some(Vec3::Y)));
        assert_eq!(cast(&scene, [1.25, 0.25, 5.0], DOWN_Z), None);
    }
}

#[test]
fn joints_blend_through_their_bind_matrices_and_a_mirror_keeps_the_front() {
    let mut gltf = skinned();
    let mut matrices = [[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]; 2];
    matrices[1][13] = -1.0;
    let binds = gltf.accessor(&floats(matrices.as_flattened()), FLOAT, "MAT4", 2);
    gltf.primitive()["attributes"]["JOINTS_1"] = gltf.accessor(&[1; 12], 5121, "VEC4", 3).into();
    gltf.primitive()["attributes"]["WEIGHTS_1"] = 2.into();
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
    gltf.json["nodes"][1] = json!({ "children": [2], "scale": [-1, 1, 1] });
    gltf.push("nodes", json!({ "translation": [0, 5, 0] }));
    let scene = clean("a.glb", gltf.glb());
    assert_eq!(triangles(&scene)[0][0], [-1.0, 2.0, 0.0]);
    assert!(cast(&scene, [-1.25, 2.25, 5.0], DOWN_Z).unwrap().front);
}

#[test]
fn each_interpolation_gives_its_values_and_holds_beyond_the_keys() {
    let mut gltf = Gltf::with_positions(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
    for (interpolation, between) in [("STEP", 0.0), ("LINEAR", 1.0)] {
        animate(&mut gltf, 0, "translation", interpolation, &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0]);
        for (seconds, y) in [(-1.0, 0.0), (1.5, between), (3.0, 4.0), (99.0, 4.0)] {
            assert_first_corner(&gltf, seconds, [1.0, y, 0.0]);
        }
    }
    // y = t^3, with its slopes at both keys.
    let cubic = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(|y| [0.0, y, 0.0]);
    animate(&mut gltf, 0, "translation", "CUBICSPLINE", cubic.as_flattened());
    assert_first_corner(&gltf, 1.5, [1.0, 3.375, 0.0]);
    // The second key is written the long way round.
    animate(&mut gltf, 0, "rotation", "LINEAR", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -HALF, -HALF]);
    assert_first_corner(&gltf, 1.0 + 2.0 / 3.0, [0.75_f64.sqrt(), 0.5, 0.0]);
    animate(&mut gltf, 0, "scale", "LINEAR", &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0]);
    gltf.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": "/nodes/0/scale" } } });
    assert_first_corner(&gltf, 2.0, [2.0, 0.0, 0.0]);
}

#[test]
fn morph_weights_come_from_the_animation_or_the_node_or_the_mesh() {
    let mut gltf = Gltf::triangle();
    let offsets = gltf.accessor(&floats([[0.0, 0.0, 4.0]; 3].as_flattened()), FLOAT, "VEC3", 3);
    gltf.primitive()["targets"] = json!([{}, { "POSITION": offsets }]);
    gltf.json["meshes"][0]["weights"] = json!([1, 0.25]);
    gltf.push("nodes", json!({ "mesh": 0, "weights": [0, 0.5] }));
    gltf.push("nodes", json!({ "mesh": 0, "weights": [0, 0] }));
    gltf.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    animate(&mut gltf, 0, "weights", "LINEAR", &[0.0, 0.5, 0.0, 1.0]);
    let heights: Vec<_> = triangles(&clean("a.glb", gltf.glb())).iter().map(|it| it[0][2]).collect();
    assert_eq!(heights, [1.0, 2.0, 0.0]);
    assert_first_corner(&gltf, 2.0, [0.0, 0.0, 3.0]);
}

#[test]
fn faulty_rigs_and_unknown_animations_are_refused() {
    let mut gltf = skinned();
    animate(&mut gltf, 1, "translation", "CUBICSPLINE", &[0.0; 6]);
    clean("a.glb", gltf.glb());
    assert_error(at(&gltf, LoadOptions::new().time(0.0)), "a.glb", "animation 0: 2 keys need 9 numbers");
    assert_error(at(&gltf, LoadOptions::new().animation("1")), "a.glb", "it has 0 \"move\"");
    assert_error(at(&gltf, LoadOptions::new().time(f64::NAN)), "a.glb", "must be finite");
    assert!(at(&skinned(), LoadOptions::new().time(1.0)).unwrap().warnings[0].contains("no animations"));
    gltf.json["skins"][0]["joints"] = json!([]);
    refused("a.glb", gltf.glb(), "node 0: its mesh uses joint 0, and skin 0 has 0");
    gltf.json["skins"][0]["joints"] = json!([7]);
    refused("a.glb", gltf.glb(), "skin 0: node 7 does not exist");
}

#[test]
fn an_animation_may_show_and_hide_a_node() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "children": [1], "extensions": { "KHR_node_visibility": { "visible": false } } }, { "mesh": 0 }]);
    animate(&mut gltf, 0, "weights", "STEP", &[0.0; 2]);
    gltf.json["animations"][0]["samplers"][0]["output"] = gltf.accessor(&[0, 1], 5121, "SCALAR", 2).into();
    let pointer =
        json!({ "KHR_animation_pointer": { "pointer": "/nodes/0/extensions/KHR_node_visibility/visible" } });
    gltf.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer", "extensions": pointer });
    let is_hit = |scene: &Scene| cast(scene, [0.25, 0.25, 1.0], DOWN_Z).is_some();
    let model = AnimatedModel::load(Folder::new().write("a.glb", gltf.glb()), &LoadOptions::new()).unwrap();
    let mut scene = Scene::new();
    let ids = scene.add_all(model.objects()).unwrap();
    assert!(!is_hit(&scene));
    for (seconds, is_shown) in [(3.0, true), (2.0, false)] {
        model.pose(&mut scene, &ids, &Transform::IDENTITY, Some(0), seconds).unwrap();
        assert_eq!(
            [&scene, &at(&gltf, LoadOptions::new().time(seconds)).unwrap().scene].map(is_hit),
            [is_shown; 2]
        );
    }
}

#[test]
fn a_node_that_is_scaled_to_zero_along_one_axis_is_hit_in_every_pose() {
    let mut gltf = Gltf::with_positions(&[[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]]);
    gltf.json["nodes"][0]["scale"] = json!([1, 1, 0]);
    animate(&mut gltf, 0, "scale", "LINEAR", &[2.0, 2.0, 0.0, 2.0, 2.0, 2.0]);
    let model = AnimatedModel::load(Folder::new().write("a.glb", gltf.glb()), &LoadOptions::new()).unwrap();
    let mut scene = Scene::new();
    let ids = scene.add_all(model.objects()).unwrap();
    let distance = |scene: &Scene, x: f64| cast(scene, [x, 0.25, 5.0], DOWN_Z).map(|hit| hit.distance);
    assert_eq!([0.25, 1.25].map(|x| distance(&scene, x)), [Some(5.0), None]);
    let place = Transform::from_translation([0.0, 0.0, -1.0]);
    for (seconds, expected) in [(1.0, 6.0), (1.0, 6.0), (3.0, 4.0), (1.0, 6.0), (2.0, 5.0)] {
        model.pose(&mut scene, &ids, &place, Some(0), seconds).unwrap();
        assert_eq!([1.25, 2.25].map(|x| distance(&scene, x)), [Some(expected), None], "at {seconds}");
    }
}
