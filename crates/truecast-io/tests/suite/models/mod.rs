//! Models and scene files, written to a scratch folder and loaded as a user would.

mod animated;
mod compressed;
mod damage;
mod encodings;
mod gltf;
mod gltf_builder;
mod obj;
mod outside_files;
mod ply;
mod polygons;
mod saving;
mod scene_file;
mod stl;

use std::path::PathBuf;

use tempfile::TempDir;
use truecast::{Filter, Geometry, Hit, Mesh, Object, Ray, Scene};
use truecast_io::{LoadOptions, Loaded, Result, load_with};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Writing over a file makes ext4 flush it to disk, which is slow when done thousands of times.
        std::fs::remove_file(&path).ok();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded> {
        load_with(self.write(name, bytes), &LoadOptions::new())
    }
}

/// Loads a file that has nothing to warn of.
#[track_caller]
fn clean(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    let loaded = Folder::new().load(name, bytes).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.scene
}

#[track_caller]
fn warned(name: &str, bytes: impl AsRef<[u8]>, words: &str) -> Scene {
    let loaded = Folder::new().load(name, bytes).unwrap();
    assert!(matches!(&loaded.warnings[..], [warning] if warning.contains(words)), "{:?}", loaded.warnings);
    loaded.scene
}

/// Expects an error that names the file and holds `words`.
#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    assert_error(Folder::new().load(name, bytes), name, words);
}

#[track_caller]
fn assert_error(result: Result<Loaded>, file: &str, words: &str) {
    let Err(error) = result else { panic!("it loaded, and should have failed with: {words}") };
    assert!(error.file().is_some_and(|path| path.ends_with(file)), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

fn names(scene: &Scene) -> Vec<&str> {
    scene.iter().map(|(_, object)| object.name()).collect()
}

fn object<'a>(scene: &'a Scene, name: &str) -> &'a Object {
    scene.get(scene.find(name).unwrap()).unwrap()
}

fn mesh(object: &Object) -> &Mesh {
    let Geometry::Mesh(mesh) = object.shape().geometry() else { panic!("not a mesh") };
    mesh
}

/// The corners of every triangle, in world space.
fn triangles(scene: &Scene) -> Vec<[[f64; 3]; 3]> {
    let of_object = |(_, object): (_, &Object)| {
        let corners = |at| mesh(object).corners(at).map(|corner| object.transform().point(corner).to_array());
        (0..mesh(object).triangles().len()).map(corners).collect::<Vec<_>>()
    };
    scene.iter().flat_map(of_object).collect()
}

fn cast(scene: &Scene, origin: [f64; 3], direction: [f64; 3]) -> Option<Hit> {
    scene.cast(&Ray::new(origin, direction).unwrap(), &Filter::new())
}

const DOWN_Z: [f64; 3] = [0.0, 0.0, -1.0];
const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The same text as editors on other systems save it.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    vec![
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', " \t\n\n").into_bytes(),
        text.trim_end().into(),
        windows.into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ]
}

#[test]
fn files_that_are_not_models_are_refused() {
    refused("a.fbx", "x", "unknown kind of file");
    for name in ["a.obj", "a.stl", "a.ply", "a.gltf", "a.glb", "a.toml"] {
        refused(name, "", "the file is empty");
        refused(name, "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
        refused(name, "<!DOCTYPE html>\n<html></html>\n", "line 1");
        assert_error(load_with(Folder::new().0.path().join(name), &LoadOptions::new()), name, "os error");
    }
}

#[test]
fn a_path_with_backslashes_gets_advice() {
    for path in [r"models\level.obj", r"models\table.obj"] {
        refused("a.toml", format!("version = 1\n[[object]]\nmesh = \"{path}\"\n"), "write a path with `/`");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_or_huge_file_is_refused_unread() {
    let folder = Folder::new();
    let (endless, huge) = (folder.0.path().join("a.obj"), folder.0.path().join("a.stl"));
    std::os::unix::fs::symlink("/dev/zero", &endless).unwrap();
    std::fs::File::create(&huge).unwrap().set_len(17 << 30).unwrap();
    assert_error(load_with(endless, &LoadOptions::new()), "a.obj", "a device");
    assert_error(load_with(huge, &LoadOptions::new()), "a.stl", "limit of 16 GiB");
}
