//! Cut and mutated files give a scene or an error that names the file, and never a panic.

use super::*;

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.obj", obj::SAMPLE.into()),
        ("a.stl", stl::SAMPLE.into()),
        ("a.stl", stl::binary(2, &[TRIANGLE; 2])),
        ("a.ply", ply::SAMPLE.into()),
        ("a.ply", ply::binary("big", "\n")),
        ("a.gltf", gltf::sample().embedded().into()),
        ("a.glb", gltf::sample().glb()),
        ("a.glb", compressed::draco().glb()),
        ("a.glb", compressed::meshopt().glb()),
        ("a.glb", animated::sample().glb()),
        ("a.toml", scene_file::SAMPLE.into()),
    ]
}

#[test]
fn a_cut_file_is_an_error_wherever_its_format_can_tell() {
    let folder = Folder::new();
    for (name, bytes) in samples().into_iter().filter(|(name, _)| !["a.obj", "a.toml"].contains(name)) {
        // The only cuts that may go undetected are of the last line ending, or of the solid's name after
        // `endsolid`.
        let needless =
            [" Tür 1\n", "\n"].into_iter().find(|end| bytes.ends_with(end.as_bytes())).unwrap_or("");
        for length in 0..bytes.len() - needless.len() {
            assert_error(folder.load(name, &bytes[..length]), name, "");
        }
    }
}

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    const NUMBERS: [&str; 9] =
        ["0", "1", "3", "-1", "255", "1e308", "4294967295", "18446744073709551615", "nan"];
    let at = random.usize(..bytes.len());
    let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
    // Binary data and compressed streams lie near the end.
    let late = bytes.len() - 1 - random.usize(..bytes.len().min(100));
    match random.u8(..8) {
        0 => bytes.truncate(at + 1),
        1 => bytes.insert(at, bytes[late]),
        2 => bytes[at] = random.u8(..),
        3 | 4 => bytes[late] = random.u8(..),
        5 | 6 => bytes[digit] = random.u8(b'0'..=b'9'),
        _ => drop(bytes.splice(digit..=digit, NUMBERS[random.usize(..NUMBERS.len())].bytes())),
    }
}

#[test]
fn a_mutated_file_never_panics() {
    let rounds = crate::mutation_rounds(600);
    let mut random = fastrand::Rng::with_seed(4);
    for (name, original) in samples() {
        let mut loaded = 0;
        for _ in 0..rounds {
            let mut bytes = original.clone();
            (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
            let read = move |path: &std::path::Path| {
                Ok(if path.ends_with(name) { bytes.clone() } else { scene_file::WEDGE.into() })
            };
            match load_with(name, &LoadOptions::new().time(2.0).reader(read)) {
                Ok(Loaded { scene, .. }) => {
                    assert!(truecast::Summary::of(&scene).area >= 0.0);
                    loaded += 1;
                }
                Err(error) => assert!(error.file().is_some(), "{error}"),
            }
        }
        assert!(0 < loaded && loaded < rounds, "{loaded} mutants of {name} loaded, so they test little");
    }
}
