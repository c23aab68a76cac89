//! Scenes that Python's threads share by copy-on-write, with loading, saving and pickling.
//!
//! A query holds an `Arc` of the scene as it was when the call began. An edit during a query works on a copy, which
//! shares its meshes with the original, so no edit waits for a query.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use pyo3::exceptions::{PyKeyError, PyRuntimeError};
use pyo3::prelude::*;
use truecast::capture::{Capture, Recorder};
use truecast::{Filter, Object, ObjectId, Ray, Scene, Shape, Summary, Vec3};
use truecast_io::LoadOptions;

use crate::error::{CallError, Result};
use crate::handle::Handle;
use crate::ids::{number_of, removed_id};
use crate::input::{Matrix, from_matrix};
use crate::pool::{self, lock};
use crate::table::{Fields, fields, matrix};

/// A scene, with the map from Python's object numbers back to `ObjectId`s.
#[derive(Clone, Default)]
pub(crate) struct NumberedScene {
    pub(crate) scene: Scene,
    ids: BTreeMap<i64, ObjectId>,
    /// The number that the next object to be added will get.
    next: i64,
}

impl NumberedScene {
    pub(crate) fn of(scene: Scene) -> Self {
        let (ids, mut numbered) = (scene.iter().map(|(id, _)| id).collect(), Self::default());
        numbered.register(ids);
        Self { scene, ..numbered }
    }

    pub(crate) fn id(&self, number: i64) -> Result<ObjectId> {
        let missing = || PyKeyError::new_err(format!("the scene has no object with the id {number}")).into();
        self.ids.get(&number).copied().ok_or_else(missing)
    }

    /// Looks up a number. A removed object gets an id that matches no object, and the -1 of a miss gets `None`.
    pub(crate) fn id_or_removed(&self, number: i64) -> Option<ObjectId> {
        self.ids.get(&number).copied().or_else(|| removed_id(number))
    }

    pub(crate) fn remove(&mut self, id: ObjectId) -> std::result::Result<(), truecast::Error> {
        self.ids.remove(&number_of(id));
        self.scene.remove(id).map(drop)
    }

    fn register(&mut self, ids: Vec<ObjectId>) -> Vec<i64> {
        self.ids.extend(ids.iter().map(|&id| (number_of(id), id)));
        self.next = ids.last().map_or(self.next, |&id| number_of(id) + 1);
        ids.into_iter().map(number_of).collect()
    }
}

struct SharedScene {
    numbered: Mutex<Arc<NumberedScene>>,
    /// The id of the process in which an edit holds the lock, or 0.
    editor: AtomicU32,
}

pub(crate) fn share(numbered: impl Into<Arc<NumberedScene>>) -> Handle {
    Handle::new(SharedScene { numbered: Mutex::new(numbered.into()), editor: AtomicU32::new(0) })
}

/// Gets a shared scene, or fails in a forked child if an edit was running at the fork. Its lock would never be
/// released, and the scene would be half changed.
fn shared_scene(scene: &Handle) -> Result<&SharedScene> {
    let shared = scene.to::<SharedScene>()?;
    match shared.editor.load(SeqCst) {
        editor if editor == 0 || editor == std::process::id() => Ok(shared),
        _ => {
            Err(PyRuntimeError::new_err("the process was forked while another thread changed this scene")
                .into())
        }
    }
}

pub(crate) fn snapshot(py: Python<'_>, scene: &Handle) -> Result<Arc<NumberedScene>> {
    let numbered = &shared_scene(scene)?.numbered;
    let uncontended = numbered.try_lock().ok().map(|numbered| numbered.clone());
    Ok(uncontended.unwrap_or_else(|| py.detach(|| lock(numbered).clone())))
}

pub(crate) fn edit<R: Send>(
    py: Python<'_>,
    scene: &Handle,
    change: impl FnOnce(&mut NumberedScene) -> Result<R> + Send,
) -> Result<R> {
    let shared = shared_scene(scene)?;
    pool::run(py, |_| {
        let mut numbered = lock(&shared.numbered);
        shared.editor.store(std::process::id(), SeqCst);
        let result = change(Arc::make_mut(&mut numbered));
        shared.editor.store(0, SeqCst);
        result
    })
}

#[pyfunction]
pub(crate) fn new_scene() -> Handle {
    share(NumberedScene::default())
}

#[pyfunction]
pub(crate) fn copy_scene(py: Python<'_>, scene: &Handle) -> Result<Handle> {
    snapshot(py, scene).map(share)
}

#[pyfunction]
pub(crate) fn load_scene(
    py: Python<'_>,
    path: PathBuf,
    weld: Option<f64>,
    animation: Option<String>,
    time: Option<f64>,
    allow_outside_files: bool,
    encoding: Option<String>,
) -> Result<(Handle, Vec<String>)> {
    let options = LoadOptions::new().allow_outside_files(allow_outside_files);
    let options = encoding.into_iter().fold(options, LoadOptions::encoding);
    let options = weld.into_iter().fold(options, LoadOptions::weld);
    let options = animation.into_iter().fold(options, LoadOptions::animation);
    let options = time.into_iter().fold(options, LoadOptions::time);
    let loaded = pool::run(py, |_| Ok(truecast_io::load_with(path, &options)?))?;
    Ok((share(NumberedScene::of(loaded.scene)), loaded.warnings))
}

#[pyfunction]
pub(crate) fn save_scene(py: Python<'_>, scene: &Handle, path: PathBuf) -> Result {
    let numbered = snapshot(py, scene)?;
    pool::run(py, |_| truecast_io::save_scene(&numbered.scene, path).map_err(CallError::cannot_write))
}

#[pyfunction]
pub(crate) fn add_objects(
    py: Python<'_>,
    scene: &Handle,
    objects: Vec<(String, Py<Handle>, Matrix)>,
) -> Result<Vec<i64>> {
    let object = |(name, shape, matrix): (String, Py<Handle>, _)| {
        Ok(Object::new(name, shape.get().to::<Shape>()?.clone()).with_transform(from_matrix(matrix)))
    };
    let mut objects = objects.into_iter().map(object).collect::<Result<Vec<_>>>()?;
    edit(py, scene, |numbered| {
        let ids = match objects.len() {
            1 => vec![numbered.scene.add(objects.remove(0))?],
            _ => numbered.scene.add_all(objects)?,
        };
        Ok(numbered.register(ids))
    })
}

#[pyfunction]
pub(crate) fn count_objects(py: Python<'_>, scene: &Handle) -> Result<usize> {
    Ok(snapshot(py, scene)?.scene.len())
}

#[pyfunction]
pub(crate) fn list_objects(py: Python<'_>, scene: &Handle) -> Result<Vec<(i64, String)>> {
    Ok(snapshot(py, scene)?.scene.iter().map(|(id, it)| (number_of(id), it.name().to_owned())).collect())
}

#[pyfunction]
pub(crate) fn find_object(py: Python<'_>, scene: &Handle, name: &str) -> Result<Option<i64>> {
    Ok(snapshot(py, scene)?.scene.find(name).map(number_of))
}

#[pyfunction]
pub(crate) fn summarize<'py>(py: Python<'py>, scene: &Handle) -> Result<Fields<'py>> {
    let numbered = snapshot(py, scene)?;
    let it = pool::run(py, |_| Ok(Summary::of(&numbered.scene)))?;
    Ok(
        fields!(py, it; objects, triangles, bounds = matrix(py, [it.bounds.min, it.bounds.max])?, area, closed,
        open_edges, non_manifold_edges, miswound_edges, zero_area_triangles),
    )
}

/// Serialises a scene for pickling. Returns a capture of one query, since every later version reads that format; the
/// next object number; and the numbers of the objects that have a motion, which a capture leaves out.
#[pyfunction]
pub(crate) fn pack_scene(py: Python<'_>, scene: &Handle) -> Result<(Vec<u8>, i64, Vec<i64>)> {
    let numbered = snapshot(py, scene)?;
    pool::run(py, |_| {
        let recorder = Recorder::new(0);
        recorder.cast_any(&numbered.scene, &Ray::new(Vec3::ZERO, Vec3::X)?, &Filter::new());
        let moving = numbered.scene.motions().map(|(id, _)| number_of(id)).collect();
        Ok((recorder.capture().to_bytes(), numbered.next, moving))
    })
}

#[pyfunction]
pub(crate) fn unpack_scene(py: Python<'_>, bytes: &[u8], next: i64) -> Result<Handle> {
    pool::run(py, |stop| {
        let capture = Capture::from_bytes(bytes)?;
        let mut numbered =
            NumberedScene::of(capture.replay().next_call().map(|it| it.scene().clone()).unwrap_or_default());
        // If the last objects had been removed, use up their numbers, so that no number is given out twice.
        while numbered.next < next && !stop.load(SeqCst) {
            let id = numbered.scene.add(Object::new("", Shape::sphere(1.0)?))?;
            numbered.register(vec![id]);
            numbered.remove(id)?;
        }
        Ok(share(numbered))
    })
}
