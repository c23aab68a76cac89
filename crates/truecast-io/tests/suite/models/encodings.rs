//! Text that is not UTF-8 is read in the encoding that is named, and no name is garbled in silence.

use super::gltf_builder::Gltf;
use super::*;

fn in_latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

fn load_as(encoding: &str, name: &str, bytes: &[u8]) -> Scene {
    load_with(Folder::new().write(name, bytes), &LoadOptions::new().encoding(encoding)).unwrap().scene
}

const FACE: &[u8] = b"\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n";

#[test]
fn names_in_another_encoding_are_refused_until_it_is_named() {
    let in_gbk = [b"o \xc7\xbd\xcc\xe5", FACE, b"o \xc3\xc5", FACE].concat();
    let gltf = Gltf::triangle().embedded().replace("\"a\"", "\"Tür\"");
    let unmarked: Vec<u8> = stl::SAMPLE.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (name, bytes, encoding, expected) in [
        ("a.obj", in_gbk, "gbk", &["墙体", "门"][..]),
        ("a.obj", in_latin_1(obj::SAMPLE), "windows-1252", &["Tür"]),
        ("a.stl", in_latin_1(stl::SAMPLE), "cp1252", &["Tür 1"]),
        ("a.gltf", in_latin_1(&gltf), "latin1", &["Tür"]),
        ("a.toml", in_latin_1("version = 1\n[[object]]\nname = 'Tür'\nplane = {}"), "latin1", &["Tür"]),
    ] {
        refused(name, &bytes, "--encoding");
        assert_eq!(names(&load_as(encoding, name, &bytes)), expected);
    }
    assert_eq!(names(&load_as("utf-16be", "a.stl", &unmarked)), ["Tür 1"]);
}

#[test]
fn bytes_that_are_not_decoded_do_no_harm_in_a_comment() {
    assert_eq!(names(&clean("墙.obj", [b"# \xa9 2004\nusemtl \xc3\xc5", FACE].concat())), ["墙"]);
    assert_eq!(triangles(&clean("a.ply", in_latin_1(ply::SAMPLE))), [TRIANGLE]);
    // These two bytes of GBK happen to be valid UTF-8.
    let by_chance = [b"usemtl \xc3\xc5\no \xc7\xbd", FACE].concat();
    warned("a.obj", &by_chance, "--encoding");
    assert_eq!(names(&load_as("gbk", "a.obj", &by_chance)), ["墙"]);
}

#[test]
fn a_named_encoding_spares_the_files_that_cannot_be_in_it() {
    let folder = Folder::new();
    folder.write("wall.obj", [b"o \xc7\xbd\xcc\xe5", FACE, b"o b", FACE].concat());
    let scene = folder.write("a.toml", "version = 1\n[[object]]\nname = '楼'\nmesh = 'wall.obj'");
    let loaded = load_with(scene, &LoadOptions::new().encoding("gbk")).unwrap();
    assert_eq!(names(&loaded.scene), ["楼/墙体", "楼/b"]);
    assert_eq!(triangles(&load_as("utf-16le", "a.obj", FACE)), [TRIANGLE]);
    assert_eq!(triangles(&load_as("utf-16le", "a.stl", &stl::binary(1, &[TRIANGLE]))), [TRIANGLE]);
    assert_eq!(triangles(&load_as("utf-16le", "a.ply", &ply::binary("big", "\n"))).len(), 1);
}
