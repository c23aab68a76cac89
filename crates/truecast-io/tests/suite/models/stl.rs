//! Reading STL files.

use super::*;

pub(super) const SAMPLE: &str = "solid Tür 1\nfacet normal 0 0 0\n outer loop\n  vertex 0 0 0\n  vertex 1e+000 0 0\n  \
    vertex 0 1 0\n endloop\nendfacet\nendsolid Tür 1\n";

pub(super) fn binary(claimed: u32, triangles: &[[[f64; 3]; 3]]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part").into_bytes();
    bytes.extend(claimed.to_le_bytes());
    for corners in triangles {
        bytes.extend([0; 12]);
        bytes.extend(corners.as_flattened().iter().flat_map(|&x| (x as f32).to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

#[test]
fn a_binary_file_may_start_with_solid() {
    let bytes = binary(1, &[TRIANGLE]);
    assert_eq!((bytes.len(), triangles(&clean("a.STL", &bytes))), (134, vec![TRIANGLE]));
    refused("a.stl", &bytes[..133], "byte 133: the file is cut off");
}

#[test]
fn a_wrong_count_is_never_silent() {
    refused("a.stl", binary(u32::MAX, &[TRIANGLE]), "claims 4294967295 triangles");
    assert_eq!(triangles(&warned("a.stl", binary(0, &[TRIANGLE]), "counts no triangles")), [TRIANGLE]);
    assert_eq!(
        triangles(&warned("a.stl", binary(1, &[TRIANGLE; 2]), "read the 2 that follow")),
        [TRIANGLE; 2]
    );
    refused("a.stl", binary(1, &[TRIANGLE]).repeat(2), "byte 134: 134 bytes follow the 1 triangles");
    assert_eq!(triangles(&clean("a.stl", [binary(1, &[TRIANGLE]), vec![0; 100]].concat())), [TRIANGLE]);
    assert_eq!(warned("a.stl", binary(0, &[]), "no triangles").len(), 0);
}

#[test]
fn sharing_repeated_vertices_changes_no_triangle() {
    let mut random = fastrand::Rng::with_seed(3);
    let soup: Vec<_> =
        (0..30_000).map(|_| [(); 3].map(|()| [(); 3].map(|()| f64::from(random.i8(-20..20))))).collect();
    assert!(triangles(&clean("a.stl", binary(30_000, &soup))) == soup);
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let shouted = SAMPLE.to_ascii_uppercase().replace("TüR", "Tür").replace("END", "END ");
    for bytes in resaved(SAMPLE).into_iter().chain([shouted.into_bytes()]) {
        let scene = clean("a.stl", bytes);
        assert_eq!((names(&scene), triangles(&scene)), (vec!["Tür 1"], vec![TRIANGLE]));
    }
}

#[test]
fn each_solid_is_an_object_in_f64() {
    let scene = clean("part.stl", SAMPLE.to_owned() + &SAMPLE.replace(" Tür 1", "").replace("1e+000", "0.1"));
    assert_eq!((names(&scene), triangles(&scene)[1][1]), (vec!["Tür 1", "part"], [0.1, 0.0, 0.0]));
}

#[test]
fn faults_are_named_with_their_place() {
    refused("a.stl", SAMPLE.replace("1e+000", "nan"), "line 5: the vertex (NaN");
    refused("a.stl", SAMPLE.replace("  vertex 0 1 0\n", ""), "line 7: a facet needs 3 vertices");
    refused("a.stl", SAMPLE.replace("endsolid Tür 1\n", ""), "line 8: the file is cut off");
    refused("a.stl", binary(2, &[TRIANGLE, [[f64::INFINITY; 3]; 3]]), "byte 146: the vertex (inf");
}

#[test]
fn zero_bytes_after_the_end_of_text_are_padding() {
    let text = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
    assert_eq!(triangles(&clean("a.stl", format!("{text}endsolid a\n\0\0"))), [TRIANGLE]);
    refused("a.stl", format!("{text}\0\0"), "cut off");
}
