//! Reading glTF and GLB files.

use serde_json::{Value, json};
use truecast::{Vec2, Vec3};

use super::gltf_builder::{FLOAT, Gltf, floats};
use super::*;

/// Indexed, sparse and instanced, under a parent.
pub(super) fn sample() -> Gltf {
    let mut gltf = Gltf::with_positions(&[[0.0; 3], [9.0; 3], [0.0, 1.0, 0.0]]);
    let (indices, values) = (gltf.view(&[1]), gltf.view(&floats(&[1.0, 0.0, 0.0])));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    gltf.primitive()["indices"] = gltf.accessor(&[0, 1, 2], 5121, "SCALAR", 3).into();
    let moves = gltf.accessor(&floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]), FLOAT, "VEC3", 2);
    let turns = gltf.accessor(&[0, 0, 0, 127, 0, 0, 127, 0], 5120, "VEC4", 2);
    gltf.json["accessors"][turns]["normalized"] = true.into();
    let instancing = json!({ "attributes": { "TRANSLATION": moves, "ROTATION": turns } });
    gltf.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": instancing });
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let parent =
        gltf.push("nodes", json!({ "children": [0], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 5,0,0,1] }));
    gltf.json["scenes"][0]["nodes"] = json!([parent]);
    gltf
}

#[test]
fn instances_share_a_mesh_and_stand_within_their_node() {
    let expected = [
        [[5.0, 0.0, 0.0], [7.0, 0.0, 0.0], [5.0, 2.0, 0.0]],
        [[5.0, 0.0, 2.0], [3.0, 0.0, 2.0], [5.0, -2.0, 2.0]],
    ];
    for bytes in resaved(&sample().embedded()).into_iter().chain([sample().glb()]) {
        let scene = clean("a.GLTF", bytes);
        assert_eq!((names(&scene), triangles(&scene)), (vec!["a/0", "a/1"], expected.to_vec()));
        assert!(std::ptr::eq(
            mesh(object(&scene, "a/0")).triangles(),
            mesh(object(&scene, "a/1")).triangles()
        ));
    }
}

#[test]
fn quantized_interleaved_attributes_are_decoded() {
    let mut gltf = Gltf::triangle();
    let vertices: [[u8; 12]; 3] = [
        [0, 0, 0, 0, 128, 0, 0, 0, 0, 0, 0, 0],
        [4, 0, 0, 0, 128, 0, 0, 0, 255, 0, 0, 0],
        [0, 4, 0, 0, 128, 0, 0, 0, 0, 255, 0, 0],
    ];
    let view = gltf.view(vertices.as_flattened());
    gltf.json["bufferViews"][view]["byteStride"] = 12.into();
    for (name, offset, component, kind) in
        [("POSITION", 0, 5121, "VEC3"), ("NORMAL", 4, 5120, "VEC3"), ("TEXCOORD_0", 8, 5121, "VEC2")]
    {
        let accessor = json!({
            "bufferView": view, "byteOffset": offset, "componentType": component, "type": kind, "count": 3,
            "normalized": offset > 0,
        });
        gltf.primitive()["attributes"][name] = gltf.push("accessors", accessor).into();
    }
    // A first primitive with positions only, so that the attributes must be padded to line up.
    gltf.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "attributes": { "POSITION": 0 } }));
    let scene = clean("a.glb", gltf.glb());
    let hit = cast(&scene, [1.0, 2.0, 1.0], DOWN_Z).unwrap();
    assert_eq!(hit.triangle, Some(1));
    assert_eq!((scene.uv(&hit), scene.smooth_normal(&hit)), (Some(Vec2::new(0.25, 0.5)), Some(-Vec3::X)));
}

#[test]
fn strips_fans_and_mirrors_keep_the_front() {
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    for (mode, positions, scale) in [(5, [a, b, d, c], 1.0), (6, [a, b, c, d], 1.0), (6, [a, b, c, d], -1.0)]
    {
        let mut gltf = Gltf::with_positions(&positions);
        gltf.primitive()["mode"] = mode.into();
        gltf.json["nodes"][0]["scale"] = json!([scale, 1, 1]);
        let scene = clean("a.glb", gltf.glb());
        for [x, y] in [[0.2, 0.1], [0.8, 0.9]] {
            assert!(cast(&scene, [scale * x, y, 1.0], DOWN_Z).unwrap().front);
        }
    }
}

#[test]
fn only_the_default_scene_is_read() {
    let mut gltf = Gltf::triangle();
    gltf.push("nodes", json!({ "mesh": 0 }));
    gltf.json["scene"] = gltf.push("scenes", json!({ "nodes": [1] })).into();
    assert_eq!(names(&clean("a.glb", gltf.glb())), ["node1"]);
    gltf.json["scenes"] = json!([]);
    gltf.json["meshes"][0]["name"] = "shared".into();
    assert_eq!(names(&clean("a.glb", gltf.glb())), ["a", "shared"]);
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let mut gltf = Gltf::triangle();
    for child in 0..20_000 {
        gltf.json["scenes"][0]["nodes"][0] = gltf.push("nodes", json!({ "children": [child] })).into();
    }
    assert_eq!(triangles(&clean("a.glb", gltf.glb())), [TRIANGLE]);
}

#[test]
fn what_is_skipped_gets_a_warning() {
    let mut gltf = Gltf::triangle();
    gltf.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "attributes": { "POSITION": 0 }, "mode": 1 }));
    assert_eq!(triangles(&warned("a.glb", gltf.glb(), "skipped lines and points")), [TRIANGLE]);
}

#[test]
fn faults_are_named_with_their_place() {
    let faults: [(&str, &str, Value, &str); 14] = [
        ("/asset", "version", "1.0".into(), "this is glTF 1.0"),
        ("", "extensionsRequired", json!(["ACME_warp"]), "requires `ACME_warp`"),
        ("", "nodes", json!({}), "line 1: not valid glTF"),
        ("/nodes/0", "children", json!([1]), "node 1: it is reached twice"),
        ("/nodes/0", "children", json!([7]), "node 7 does not exist"),
        ("/nodes/0", "mesh", 3.into(), "node 0: mesh 3 does not exist"),
        ("/nodes/0", "rotation", json!([0, 0, 0, 0]), "node 0: "),
        ("/nodes/0", "scale", json!([1e31, 1, 1]), "node 0: its transform holds 1e31"),
        ("/accessors/0", "count", 2.into(), "accessor 1: element 2, index 2, is out of range"),
        ("/accessors/0", "count", 4_000_000_000u64.into(), "accessor 0: it needs 48000000000 bytes"),
        ("/accessors/0", "type", "VEC2".into(), "accessor 0: its type is VEC2"),
        ("/accessors/1", "count", 2.into(), "mesh 0: 2 corners do not make whole triangles"),
        ("/bufferViews/0", "byteOffset", u64::MAX.into(), "buffer view 0: it needs 36 bytes"),
        ("/buffers/0", "byteLength", 999.into(), "buffer 0: the binary chunk is cut off"),
    ];
    for (pointer, key, value, words) in faults {
        let mut gltf = sample();
        gltf.json.pointer_mut(pointer).unwrap()[key] = value;
        refused("a.glb", gltf.glb(), words);
    }
    let nan = Gltf::with_positions(&[[0.0; 3], [f64::NAN; 3], [1.0; 3]]);
    refused("a.glb", nan.glb(), "accessor 0: element 1: the vertex (NaN");
}

#[test]
fn a_small_file_cannot_claim_a_huge_scene() {
    let instanced = |mut gltf: Gltf, count: u64| {
        let zeros = gltf.push("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": count }));
        gltf.json["nodes"][0]["extensions"] =
            json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": zeros } } });
        gltf.glb()
    };
    refused(
        "a.glb",
        instanced(Gltf::triangle(), 4_000_000_000),
        "accessor 1: 4000000000 elements would expand",
    );
    refused(
        "a.glb",
        instanced(Gltf::triangle(), 2_000_001),
        "node 0: 2000001 objects are more than the limit",
    );
    refused("a.glb", instanced(Gltf::triangle(), 1_900_000), "node 0: 1900000 elements would expand");
    let large = Gltf::with_positions(&TRIANGLE.repeat(1001));
    refused("a.glb", instanced(large, 1_000_000), "placed triangles are more than the limit");
}

#[test]
fn a_nameless_child_takes_its_parents_name() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "name": "Door", "children": [1] }, { "mesh": 0, "scale": [2, 2, 2] }]);
    assert_eq!(names(&clean("a.glb", gltf.glb())), ["Door"]);
}

#[test]
fn a_matrix_listed_row_by_row_is_refused() {
    let mut gltf = sample();
    gltf.json["nodes"][1]["matrix"] = json!([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    refused("a.glb", gltf.glb(), "column by column");
}

#[test]
fn a_node_with_no_triangles_is_the_parent_of_all_under_it() {
    let mut gltf = sample();
    let nodes = [
        json!({ "name": "first", "mesh": 0 }),
        json!({ "name": "yard", "children": [4, 5, 7] }),
        json!({ "name": "wood", "children": [1] }),
        json!({ "name": "car", "mesh": 0, "children": [6] }),
        json!({ "name": "wheel", "mesh": 0 }),
        json!({ "name": "camera" }),
    ];
    nodes.into_iter().for_each(|node| _ = gltf.push("nodes", node));
    gltf.json["scenes"][0]["nodes"] = json!([2, 3]);
    let loaded = Folder::new().load("a.glb", gltf.glb()).unwrap();
    let name = |&id| loaded.scene.get(id).unwrap().name();
    let parents: Vec<_> = loaded.parents().map(|(own, ids)| (own, ids.iter().map(name).collect())).collect();
    assert_eq!(parents, [("yard", vec!["a/0", "a/1", "car", "wheel"]), ("wood", vec!["a/0", "a/1"])]);
}

#[test]
fn a_flood_of_empty_nodes_is_refused_unread() {
    refused("a.gltf", format!(r#"{{"nodes":[{}]}}"#, "{},".repeat(4_500_000)), "JSON objects are more than");
}

#[test]
fn a_hidden_node_is_left_out_with_all_under_it() {
    let (mut gltf, hidden) = (Gltf::triangle(), json!({ "KHR_node_visibility": { "visible": false } }));
    gltf.json["scenes"][0]["nodes"] = json!([0, 1, 3]);
    gltf.json["nodes"] = json!([
        { "name": "shown", "mesh": 0, "extensions": { "KHR_node_visibility": {} } },
        { "name": "group", "children": [2], "extensions": hidden },
        { "name": "child", "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": true } } },
        { "name": "hidden", "mesh": 0, "extensions": hidden },
    ]);
    for list in ["extensionsUsed", "extensionsRequired"] {
        gltf.json[list] = json!(["KHR_node_visibility"]);
        assert_eq!(names(&clean("a.glb", gltf.glb())), ["shown"]);
    }
}

#[test]
fn a_scene_that_is_relative_to_a_centre_is_moved_there() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    gltf.json["extensions"] = json!({ "CESIUM_RTC": { "center": [6_378_137.125, 20, 30] } });
    gltf.json["extensionsRequired"] = json!(["CESIUM_RTC"]);
    assert_eq!(triangles(&clean("a.glb", gltf.glb()))[0][1], [6_378_139.125, 20.0, 30.0]);
}

#[test]
fn a_node_that_is_scaled_flat_is_hit_where_a_viewer_draws_it() {
    let mut gltf = Gltf::with_positions(&[[0.0, 0.0, 5.0], [1.0, 0.0, 6.0], [0.0, 1.0, 7.0]]);
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 0]);
    assert_eq!(cast(&clean("a.glb", gltf.glb()), [1.0, 0.5, 3.0], DOWN_Z).unwrap().distance, 3.0);
}
