//! Which files a glTF or scene file may name.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use super::gltf_builder::Gltf;
use super::*;

#[test]
fn buffers_are_found_however_their_names_are_written() {
    let (folder, gltf) = (Folder::new(), Gltf::triangle());
    folder.write("data/é x.bin", &gltf.binary);
    folder.write("100%25.bin", &gltf.binary);
    for uri in ["data/%C3%A9%20x.bin", "./data/é x.bin", "data\\é x.bin", "data/../100%25.bin"] {
        assert_eq!(triangles(&folder.load("a.gltf", gltf.with_uri(uri)).unwrap().scene), [TRIANGLE]);
    }
    folder.write("short.bin", &gltf.binary[..30]);
    for (uri, words) in [
        ("absent.bin", "buffer 0: cannot read `absent.bin`"),
        ("data", "not a regular file"),
        ("short.bin", "short.bin is cut off"),
    ] {
        assert_error(folder.load("a.gltf", gltf.with_uri(uri)), "a.gltf", words);
    }
}

#[test]
fn files_outside_the_folder_need_permission() {
    let (folder, gltf) = (Folder::new(), Gltf::triangle());
    let outside = folder.write("outside.bin", &gltf.binary);
    folder.write("inner/held.gltf", gltf.with_uri("../outside.bin"));
    let scene_file = folder.write("inner/a.toml", "version = 1\n[[object]]\nmesh = 'held.gltf'");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, scene_file.with_file_name("link.bin")).unwrap();
    let uris = [
        "../outside.bin",
        "%2e%2e%2foutside.bin",
        "..\\outside.bin",
        outside.to_str().unwrap(),
        #[cfg(unix)]
        "link.bin",
    ];
    let models = uris
        .iter()
        .enumerate()
        .map(|(at, uri)| folder.write(&format!("inner/{at}.gltf"), gltf.with_uri(uri)));
    for path in models.chain([scene_file.clone()]) {
        assert_error(
            load_with(&path, &LoadOptions::new()),
            if path == scene_file { path.with_file_name("held.gltf") } else { path.clone() }
                .to_str()
                .unwrap(),
            "outside this file's folder",
        );
        assert_eq!(load_with(&path, &LoadOptions::new().allow_outside_files(true)).unwrap().scene.len(), 1);
    }
    assert_error(
        folder.load("inner/a.gltf", gltf.with_uri("../absent.bin")),
        "a.gltf",
        "outside this file's folder",
    );
}

#[test]
fn a_scene_file_needs_permission_to_name_a_model_outside_its_folder() {
    let (folder, gltf) = (Folder::new(), Gltf::triangle());
    let buffer = folder.write("meshes/x.bin", &gltf.binary);
    let absolute = folder.write("meshes/x.gltf", gltf.with_uri("x.bin"));
    let scene_file = folder.write("scenes/a.toml", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(absolute.parent().unwrap(), scene_file.with_file_name("link")).unwrap();
    let paths = [
        "../meshes/x.gltf",
        absolute.to_str().unwrap(),
        #[cfg(unix)]
        "link/x.gltf",
    ];
    for path in paths {
        for keys in ["[[object]]\nmesh", "[[object]]\nplane = {}\nsimple.mesh", "[shapes.a]\nmesh"] {
            assert_error(
                folder.load("scenes/a.toml", format!("version = 2\n{keys} = '{path}'")),
                "a.toml",
                "--allow-outside-files",
            );
            let loaded = load_with(&scene_file, &LoadOptions::new().allow_outside_files(true)).unwrap();
            let real = |path: &PathBuf| path.canonicalize().unwrap();
            assert!(loaded.files.iter().map(real).eq([&scene_file, &absolute, &buffer].map(real)));
        }
    }
    let inside = format!("version = 1\n[[object]]\nmesh = '{}'", absolute.display());
    assert_eq!(folder.load("a.toml", inside).unwrap().scene.len(), 1);
}

#[test]
fn a_url_is_never_followed() {
    let (folder, gltf) = (Folder::new(), Gltf::triangle());
    let url = format!("file://{}", folder.write("a.bin", &gltf.binary).display());
    let path = folder.write("a.gltf", gltf.with_uri(&url));
    assert_error(
        load_with(path, &LoadOptions::new().allow_outside_files(true)),
        "a.gltf",
        "URLs are never followed",
    );
}

/// Options that read only these files, and the paths that they have been asked for.
fn in_memory(files: &[(&str, &[u8])]) -> (LoadOptions, mpsc::Receiver<PathBuf>) {
    let files: HashMap<_, _> =
        files.iter().map(|&(name, bytes)| (PathBuf::from(name), bytes.to_vec())).collect();
    let (log, asked) = mpsc::channel();
    let read = move |path: &Path| {
        log.send(path.to_owned()).ok();
        files.get(path).cloned().ok_or_else(|| io::Error::other("not in the archive"))
    };
    (LoadOptions::new().reader(read), asked)
}

#[test]
fn a_reader_is_asked_once_for_each_file() {
    let gltf = Gltf::triangle();
    let text = "version = 1\n[[object]]\nmesh = '../props/x.gltf'\n[[object]]\nmesh = './..\\props/x.gltf'";
    let (options, asked) = in_memory(&[
        ("levels/a.toml", text.as_bytes()),
        ("props/x.gltf", gltf.with_uri("data/../x%20y.bin").as_ref()),
        ("props/x y.bin", &gltf.binary),
    ]);
    assert_eq!(triangles(&load_with("levels/a.toml", &options).unwrap().scene), [TRIANGLE; 2]);
    assert!(asked.try_iter().eq(["levels/a.toml", "props/x.gltf", "props/x y.bin"].map(PathBuf::from)));
    assert_eq!(truecast_io::AnimatedModel::load("props/x.gltf", &options).unwrap().objects().len(), 1);
}

#[test]
fn a_reader_keeps_the_rules_and_never_falls_back_on_the_disk() {
    let (folder, gltf) = (Folder::new(), Gltf::triangle());
    let on_disk = folder.write("x.bin", &gltf.binary);
    for (model, uri, words) in [
        ("a.gltf", "../x.bin", "outside this file's folder"),
        ("../a.gltf", "../x.bin", "outside this file's folder"),
        ("inner/a.gltf", "../x.bin", "outside this file's folder"),
        ("a.gltf", on_disk.to_str().unwrap(), "outside this file's folder"),
        (
            on_disk.with_file_name("a.gltf").to_str().unwrap(),
            "x.bin",
            "cannot read `x.bin`: not in the archive",
        ),
    ] {
        let (options, _) = in_memory(&[(model, gltf.with_uri(uri).as_ref()), ("x.bin", &gltf.binary)]);
        assert_error(load_with(model, &options), "a.gltf", words);
    }
    let (options, _) =
        in_memory(&[("a.gltf", gltf.with_uri("../x.bin").as_ref()), ("../x.bin", &gltf.binary)]);
    assert_eq!(load_with("a.gltf", &options.allow_outside_files(true)).unwrap().scene.len(), 1);
}
