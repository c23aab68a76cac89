//! Reading OBJ files.

use truecast::{Summary, Vec2, Vec3};

use super::*;

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

pub(super) const SAMPLE: &str = "# made by hand\nmtllib absent.mtl\no Tür\nv 0 0 0\nv 1 0 0 1\nv 1 1 0 0.5 0.5 0.5\n\
    v 0 1 0\nvt 0 0\nvt 4 0\nvt 4 8\nvt 0 8\nvn 1 0 0\nusemtl\ns off\nf 1/1/1 2/2/1 \\\n 3/3/1 -1/-1/-1 # a quad\n";

#[test]
fn uvs_normals_and_names_are_kept() {
    let scene = clean("a.obj", SAMPLE);
    let hit = cast(&scene, [0.25, 0.5, 1.0], DOWN_Z).unwrap();
    assert_eq!((names(&scene), hit.triangle, hit.front), (vec!["Tür"], Some(1), true));
    assert_eq!((scene.uv(&hit), scene.smooth_normal(&hit)), (Some(Vec2::new(1.0, 4.0)), Some(Vec3::X)));
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let expected = triangles(&clean("a.obj", SAMPLE));
    for bytes in resaved(&SAMPLE.replace("\\\n", "")) {
        let scene = clean("模型 ❤.OBJ", bytes);
        assert_eq!((names(&scene), triangles(&scene)), (vec!["Tür"], expected.clone()));
    }
}

#[test]
fn coordinates_keep_every_digit() {
    let text = "v 10000000.1234567 0 0\nv 1 0.1 0\nv 0 1 1e-3\nf 1 2 3\n";
    let expected = [[[10000000.1234567, 0.0, 0.0], [1.0, 0.1, 0.0], [0.0, 1.0, 0.001]]];
    assert_eq!(triangles(&clean("a.obj", text)), expected);
    assert_eq!(triangles(&clean("a.obj", text.replace('.', ","))), expected);
    refused(
        "a.obj",
        text.replacen("0.1 ", "1,234 ", 1),
        "line 2: the file has both decimal points and commas",
    );
}

#[test]
fn objects_and_groups_are_named_pieces() {
    let body = "f\no car\nf\ng default\nf\ng wheel\nf\ng left door\nf\nusemtl x\nf\ng wheel\nf\no van\ng wheel\nf\no bare\n";
    let scene = clean("yard.obj", format!("{VERTICES}{}", body.replace("f\n", "f 1 2 3\n")));
    assert_eq!(names(&scene), ["yard", "car", "car/wheel", "left door", "van/wheel"]);
    let counts: Vec<_> = scene.iter().map(|(_, object)| mesh(object).triangles().len()).collect();
    assert_eq!(counts, [1, 2, 2, 2, 1]);
}

#[test]
fn faces_may_come_first() {
    assert_eq!(triangles(&clean("a.obj", format!("f 1 2 3\n{}", VERTICES.trim_end()))), [TRIANGLE]);
}

#[test]
fn a_nan_vertex_is_named_and_flat_triangles_keep_their_numbers() {
    let good = format!("{VERTICES}v 2 0 0\nf 1 1 1\nf 1 2 4\nf 1 2 3\n");
    let hit = cast(&clean("a.obj", &good), [0.25, 0.25, 2.0], DOWN_Z).unwrap();
    assert_eq!((hit.distance, hit.triangle), (2.0, Some(2)));
    for nan in ["nan", "NaN", "-1.#IND00", "-nan(ind)"] {
        refused("a.obj", format!("{good}v {nan} 0 0\nf 1 2 5\n"), "line 8: the vertex (NaN, 0.0, 0.0)");
    }
    assert!(cast(&warned("a.obj", "o nothing\n", "no triangles"), [0.25, 0.25, 2.0], DOWN_Z).is_none());
}

#[test]
fn faults_are_named_with_their_line() {
    for (tail, words) in [
        ("f 1 2 4\nf 1 2 9\n", "line 4: vertex index 4 is out of range"),
        ("f 0 1 2\n", "line 4: vertex index 0 is out of range"),
        ("f 1 2 -4\n", "line 4: vertex index -4 is out of range"),
        ("f 1 2 4294967297\n", "line 4: vertex index 4294967297"),
        ("f 1 2 99999999999999999999\n", "line 4: `99999999999999999999` is not a corner"),
        ("f 1 2 3.5\n", "line 4: `3.5` is not a corner"),
        ("f 1 2\n", "line 4: a face needs 3 corners"),
        ("v 1 2\n", "line 4: expected 3 numbers, found 2"),
        ("v 1, 2, 3\n", "line 4: `1,` is not a number"),
        ("v 1 2 3 v 4 5 6\n", "line 4: `v` is not a number"),
        ("v 1e31 0 0\nf 1 2 4\n", "line 4: the vertex (1e31"),
        ("v1 2 3\n", "line 4: `v1` is not an OBJ statement"),
        ("surf 0 1 0 1 1 2 3\nf 1 2 3\n", "line 4: free-form surfaces are not read"),
        ("f 1 2 3\n\0\0\0", "line 5: found a zero byte"),
        ("", "vertices but no faces"),
        (&format!("o {}\n", "x".repeat(1025)), "line 4: 1025 bytes in a name"),
        ("f 1 2 3\nv 1 2 3", "line 5: the file is cut off"),
        ("f 1/1 2/2 3", "line 4: the file is cut off"),
        ("f 1 2 3 \\\n", "line 4: the file is cut off"),
    ] {
        refused("a.obj", format!("{VERTICES}{tail}"), words);
    }
}

#[test]
fn what_is_skipped_gets_a_warning() {
    for (tail, words) in [
        ("f 1 2 3\nl 1 2\n", "line 5: skipped lines and points"),
        ("f 1 2 3\nsparkle 1\n", "line 5: skipped this line"),
        ("f 1//7 2//7 3//7\n", "line 4: normal index 7 is out of range"),
        ("v 5 5 5\nf 1 2 3", "line 5: the file may be cut off"),
    ] {
        assert_eq!(triangles(&warned("a.obj", format!("{VERTICES}{tail}"), words)), [TRIANGLE]);
    }
}

#[test]
fn a_weld_closes_the_seam_between_groups() {
    let text = format!("{VERTICES}v 0 0 1\ng top\nf 1 2 4\nf 2 3 4\nf 3 1 4\ng base\nv 1e-7 0 0\nf 5 3 2\n");
    let folder = Folder::new();
    let path = folder.write("a.obj", text);
    let is_closed =
        |distance| Summary::of(&load_with(&path, &LoadOptions::new().weld(distance)).unwrap().scene).closed;
    assert_eq!([0.0, 1e-8, 1e-6].map(is_closed), [false, false, true]);
    assert_error(load_with(&path, &LoadOptions::new().weld(-1.0)), "a.obj", "weld distance");
}

#[test]
fn a_loose_edge_written_as_a_face_is_a_line() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 3/1 1/1\nf 1 2 3\ng wire\nf 1 2\n";
    let scene = warned("a.obj", text, "line 5: skipped lines and points");
    assert_eq!((names(&scene), triangles(&scene)), (vec!["a"], vec![TRIANGLE]));
    refused("a.obj", text.trim_end(), "line 8: a face needs 3 corners");
}

#[test]
fn a_vertex_that_no_face_uses_need_not_be_finite() {
    assert_eq!(
        triangles(&clean("a.obj", format!("v nan nan nan\n{VERTICES}v inf 0 0\nf 2 3 4\n"))),
        [TRIANGLE]
    );
}
