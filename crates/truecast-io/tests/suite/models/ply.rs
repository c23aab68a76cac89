//! Reading PLY meshes.

use truecast::{Vec2, Vec3};

use super::*;

pub(super) const SAMPLE: &str = "ply\nformat ascii 1.0\ncomment Tür end_header\nelement vertex 3\nproperty float x\n\
    property float y\nproperty float z\nproperty float nx\nproperty float ny\nproperty float nz\nproperty float s\n\
    property float t\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0 1 0 0 0 0\n1 0 0 1 0 0 4 0\n0 1 0 1 0 0 0 8\n3 0 1 2\n";

/// Faces first, doubles, an unknown element, and a body that starts with a line feed.
pub(super) fn binary(order: &str, line_end: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_{order}_endian 1.0\nelement face 1\nproperty uchar red\n\
         property list uint8 uint16 vertex_index\nelement note 1\nproperty list uchar char text\n\
         element vertex 3\nproperty double z\nproperty double y\nproperty double x\nend_header\n"
    );
    let mut bytes = header.replace('\n', line_end).into_bytes();
    let mut put =
        |word: &[u8]| if order == "big" { bytes.extend(word) } else { bytes.extend(word.iter().rev()) };
    [b'\n', 3].into_iter().for_each(|byte| put(&[byte]));
    [0u16, 1, 2].into_iter().for_each(|index| put(&index.to_be_bytes()));
    [1, b'!'].into_iter().for_each(|byte| put(&[byte]));
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.1, 0.0, 1.0, 0.0f64].into_iter().for_each(|x| put(&x.to_be_bytes()));
    bytes
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    for bytes in resaved(SAMPLE) {
        let scene = clean("a.PLY", bytes);
        assert_eq!((names(&scene), triangles(&scene)), (vec!["a"], vec![TRIANGLE]));
        let hit = cast(&scene, [0.25, 0.5, 1.0], DOWN_Z).unwrap();
        assert_eq!((scene.uv(&hit), scene.smooth_normal(&hit)), (Some(Vec2::new(1.0, 4.0)), Some(Vec3::X)));
    }
}

#[test]
fn binary_doubles_are_kept_in_either_byte_order() {
    for (order, line_end) in [("little", "\n"), ("big", "\n"), ("little", "\r\n"), ("big", "\r")] {
        assert_eq!(
            triangles(&clean("a.ply", binary(order, line_end))),
            [[[0.0; 3], [0.1, 0.0, 0.0], [0.0, 1.0, 0.0]]]
        );
    }
}

#[test]
fn faces_may_carry_the_uvs() {
    let text = SAMPLE.replace("indices\n", "indices\nproperty list uchar float texcoord\n");
    let scene = clean("a.ply", text.replace("3 0 1 2\n", "3 0 1 2 6 0 0 8 0 0 4\n"));
    assert_eq!(scene.uv(&cast(&scene, [0.25, 0.5, 1.0], DOWN_Z).unwrap()), Some(Vec2::new(2.0, 2.0)));
}

#[test]
fn strips_alternate_and_restart() {
    let text = SAMPLE.replace("face", "tristrips").replace("3 0 1 2\n", "8 0 1 2 0 -1 0 1 2\n");
    assert_eq!(mesh(object(&clean("a.ply", text), "a")).triangles(), [[0, 1, 2], [2, 1, 0], [0, 1, 2]]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (good, bad, words) in [
        ("3 0 1 2\n", "3 0 1 3\n", "line 19: face 0 of 1: vertex index 3 is out of range"),
        ("3 0 1 2\n", "3 0 1 -1\n", "vertex index -1 is out of range"),
        ("3 0 1 2\n", "3 0 1 1.5\n", "vertex index 1.5"),
        ("3 0 1 2\n", "4000000000 0 1 2\n", "line 19: face 0 of 1: the line has too few values"),
        ("1 0 0 1 0 0 4", "nan 0 0 1 0 0 4", "line 17: vertex 1 of 3: the vertex (NaN"),
        ("face 1", "face 99999999999", "face 1 of 99999999999: the file is cut off"),
        ("vertex 3", "vertex 99999999999", "more than the limit"),
        ("vertex 3", "vertex -3", "line 4: `-3` is not a count"),
        ("float z", "real z", "line 7: `real` is not a PLY type"),
        ("float z", "float w", "no `x`, `y` and `z`"),
        ("face", "edge", "a point cloud"),
    ] {
        refused("a.ply", SAMPLE.replace(good, bad), words);
    }
    refused("a.ply", format!("{SAMPLE}3 2 1 0\n"), "line 20: more follows");
    refused("a.ply", [binary("big", "\n"), vec![b'!'; 7]].concat(), "more follows");
    clean("a.ply", [binary("big", "\n"), b"\r\n\0".to_vec()].concat());
    warned("a.ply", SAMPLE.replace("3 0 1 2\n", "3 0 1 2 255\n"), "line 19: skipped values");
    clean("a.ply", SAMPLE.replace("element face", "element void 999999999999999\nelement face"));
}

#[test]
fn a_vertex_that_no_face_uses_need_not_be_finite() {
    let text = SAMPLE
        .replace("vertex 3", "vertex 5")
        .replace("3 0 1 2\n", "nan nan nan 0 0 0 0 0\ninf 0 0 0 0 0 0 0\n3 0 1 2\n");
    assert_eq!(triangles(&clean("a.ply", text)), [TRIANGLE]);
}

#[test]
fn an_edge_or_a_point_among_the_faces_is_skipped() {
    let text = SAMPLE.replace("face 1", "face 4").replace("3 0 1 2\n", "2 0 1\n1 2\n0\n3 0 1 2\n");
    assert_eq!(triangles(&warned("a.ply", text, "fewer than 3 corners")), [TRIANGLE]);
}
