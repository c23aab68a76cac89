//! Loading a scene from a file of any supported format.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use truecast::{Mesh, Object, ObjectId, Scene, Shape};

use crate::model::{Contents, Parent, is_flattened};
use crate::moment::{self, Moment};
use crate::source::{Reader, Source};
use crate::{Error, Result, limits, memory, model, scene_file};

/// The peak memory of building a BVH or of welding, and of adding an object to a scene, a little above what was measured.
const BUILD_BYTES_PER_TRIANGLE: usize = 165;
const WELD_BYTES_PER_TRIANGLE: usize = 500;
const BYTES_PER_OBJECT: usize = 1500;

/// Settings for [`load_with`].
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub(crate) weld: Option<f64>,
    pub(crate) allow_outside_files: bool,
    pub(crate) encoding: Option<String>,
    pub(crate) moment: Moment,
    pub(crate) reader: Option<Reader>,
}

impl LoadOptions {
    /// No welding, no animation, text in UTF-8, and no files from outside the folder of the one that names them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Closes cracks up to `distance` wide, within and between the file's objects, as [`truecast::weld`] does.
    #[must_use]
    pub fn weld(mut self, distance: f64) -> Self {
        self.weld = Some(distance);
        self
    }

    /// Poses glTF models by the animation with this name, or else this number. At least one must have it.
    #[must_use]
    pub fn animation(mut self, name_or_number: impl Into<String>) -> Self {
        self.moment.animation = Some(name_or_number.into());
        self
    }

    /// Sets the time in the animation, which is each model's first unless one is named. Past the end the last
    /// pose holds.
    #[must_use]
    pub fn time(mut self, seconds: f64) -> Self {
        self.moment.time = Some(seconds);
        self
    }

    /// Sets the encoding of text that has no byte-order mark, such as `windows-1252` or `gbk`.
    #[must_use]
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.encoding = Some(name.into());
        self
    }

    /// Lets a scene file or a glTF model name files outside its own folder tree. URLs are never followed.
    #[must_use]
    pub fn allow_outside_files(mut self, allow: bool) -> Self {
        self.allow_outside_files = allow;
        self
    }

    /// Takes every file's bytes from `read` and never from the disk: from memory, say, or from an archive.
    ///
    /// It is asked for the path that is loaded, and then once for each file that this names. Those paths are joined
    /// to the naming file's folder, with `.` and `..` worked out. It decides for itself which models a scene file
    /// may name.
    #[must_use]
    pub fn reader(mut self, read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        self.reader = Some(Reader::new(read));
        self
    }
}

/// A loaded scene, and what its user should know about it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The file's objects, in the file's order.
    pub scene: Scene,
    /// What was skipped or looked wrong, each as one printable line of file, place and cause.
    pub warnings: Vec<String>,
    /// Every file that was read: the one loaded, and then the models and buffers that it names.
    pub files: Vec<PathBuf>,
    ids: Vec<ObjectId>,
    parents: Vec<Parent>,
}

impl Loaded {
    /// The names that the file gives to sets of objects, each with all that stand under it: an OBJ `o` that has
    /// groups, or a glTF node that has no triangles of its own. A name may repeat. Of nested sets the outer comes first.
    pub fn parents(&self) -> impl Iterator<Item = (&str, &[ObjectId])> {
        self.parents.iter().map(|parent| (parent.name.as_str(), &self.ids[parent.objects.clone()]))
    }
}

/// Loads an OBJ, STL, PLY, glTF, GLB or TOML scene file, told apart by extension in any letter case.
///
/// ```no_run
/// let scene = truecast_io::load("level.glb")?;
/// println!("{} objects", scene.len());
/// # Ok::<(), truecast_io::Error>(())
/// ```
pub fn load(path: impl AsRef<Path>) -> Result<Scene> {
    Ok(load_with(path, &LoadOptions::new())?.scene)
}

/// As [`load`], with settings, and with the warnings kept.
pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded> {
    load_scene(path.as_ref(), options).map_err(|error| error.in_file(path))
}

fn load_scene(path: &Path, options: &LoadOptions) -> Result<Loaded> {
    let (mut warnings, mut moment) = (Vec::new(), options.moment.clone());
    let mut source = Source::with_options(path, options, &mut moment, &mut warnings)?;
    let Contents { objects, parents, motions } = read(&mut source, options)?;
    memory::check(1, bytes_to_add(&objects))?;
    let (mut scene, files) = (Scene::new(), source.files_read());
    let ids = scene.add_all(objects).map_err(Error::new)?;
    motions
        .into_iter()
        .try_for_each(|(object, motion)| scene.set_motion(ids[object], motion))
        .map_err(Error::new)?;
    Ok(Loaded { scene, warnings, files, ids, parents })
}

/// An estimate of the memory that a scene needs to take in `objects`, beyond what they hold already.
fn bytes_to_add(objects: &[Object]) -> usize {
    let shapes = objects.iter().flat_map(|object| [Some(object.shape()), object.simple_shape()]).flatten();
    let mut seen = HashSet::new();
    let meshes = shapes.filter_map(Shape::as_mesh).filter(|mesh| seen.insert(mesh_address(mesh)));
    let triangles: usize = meshes.map(|mesh| mesh.triangles().len()).sum();
    triangles
        .saturating_mul(BUILD_BYTES_PER_TRIANGLE)
        .saturating_add(objects.len().saturating_mul(BYTES_PER_OBJECT))
}

fn read(source: &mut Source, options: &LoadOptions) -> Result<Contents> {
    moment::check_time(source.moment.seconds())?;
    let Contents { mut objects, parents, motions } = match source.extension().as_str() {
        "toml" => scene_file::read(source)?,
        _ => model::read(source)?.into_contents()?,
    };
    if let Some(warning) = source.moment.verdict()? {
        source.warn(None, warning);
    }
    if let Some(distance) = options.weld {
        limits::check_copied_triangles(objects.iter().map(triangle_count))?;
        memory::check(objects.iter().map(triangle_count).sum(), WELD_BYTES_PER_TRIANGLE)?;
        truecast::weld(&mut objects, distance).map_err(Error::new)?;
    }
    let mut flattened = objects.iter().filter(|object| is_flattened(object.transform()));
    if let Some(first) = flattened.next() {
        let others = match flattened.count() {
            0 => String::new(),
            count => format!(", and so are {count} more"),
        };
        let name = first.name();
        source.warn(None, format!("`{name}` is scaled to zero along one axis{others}: nothing will hit it"));
    }
    Ok(Contents { objects, parents, motions })
}

/// The same for all the clones of a mesh that has triangles, and for no other living mesh.
pub(crate) fn mesh_address(mesh: &Mesh) -> usize {
    mesh.triangles().as_ptr().addr()
}

pub(crate) fn triangle_count(object: &Object) -> usize {
    object.shape().as_mesh().map_or(0, |mesh| mesh.triangles().len())
}
