//! [`AnimatedModel`] keeps a glTF model's skins and animations, so that its objects can be posed in every
//! frame.

use std::fmt;
use std::path::{Path, PathBuf};

use truecast::{Mesh, Object, ObjectId, Scene, Transform};

use super::contents::{is_flattened, mesh_address};
use super::gltf::{Rig, read_rig};
use super::mesh_data::{MeshData, transform_normal};
use crate::moment::{self, Moment};
use crate::source::Source;
use crate::{Error, LoadOptions, Result};

/// One of a model's animations.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// Its name, which may be empty.
    pub name: String,
    /// The time of its last key.
    pub seconds: f64,
}

/// A glTF model with its skins, morph targets and animations. It can pose any number of copies, in any
/// scenes.
///
/// For one pose only, [`LoadOptions::animation`] is simpler.
#[doc(alias = "SkinnedMesh", alias = "skeletal mesh", alias = "SkinnedMeshRenderer")]
pub struct AnimatedModel {
    path: PathBuf,
    rig: Rig,
    objects: Vec<Object>,
    /// The mesh of each object in the rest pose, before any flattening is baked into it.
    rest_meshes: Vec<Mesh>,
    animations: Vec<Animation>,
    warnings: Vec<String>,
}

impl AnimatedModel {
    /// Reads a glTF or GLB file. The options may not set a weld, an animation or a time.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Self::read(path.as_ref(), options).map_err(|error| error.in_file(&path))
    }

    fn read(path: &Path, options: &LoadOptions) -> Result<Self> {
        if options.weld.is_some() || options.moment.is_set() {
            return Err(Error::new(
                "a model that is to be posed takes no weld, animation or time on loading",
            ));
        }
        let (mut warnings, mut moment, mut names) = (Vec::new(), Moment::default(), Vec::new());
        let mut source = Source::with_options(path, options, &mut moment, &mut warnings)?;
        if !matches!(source.extension().as_str(), "gltf" | "glb") {
            return Err(Error::new("only .gltf and .glb files have animations"));
        }
        let mut rig = read_rig(source.read()?, &mut source, |_, found| {
            names.extend(found.iter().map(|&name| name.to_owned()));
            (0..found.len()).collect()
        })?;
        let mut objects = rig.take_model(None, 0.0)?.into_contents()?.objects;
        source.check_names(objects.iter().map(Object::name))?;
        let rest_meshes: Vec<_> = objects.iter().filter_map(|it| it.shape().as_mesh().cloned()).collect();
        for (object, mesh) in objects.iter_mut().zip(&rest_meshes) {
            if is_flattened(object.transform()) {
                let mesh = bake(mesh, object.transform()).map_err(Error::new)?;
                *object = Object::new(object.name(), mesh).with_enabled(object.is_enabled());
            }
        }
        let animations = names.into_iter().zip(rig.durations());
        let animations = animations.map(|(name, seconds)| Animation { name, seconds }).collect();
        Ok(Self { path: path.to_owned(), rig, objects, rest_meshes, animations, warnings })
    }

    /// The model's objects in their rest pose. Add them to a scene, and keep the ids in this order for
    /// [`pose`](Self::pose).
    pub fn objects(&self) -> impl ExactSizeIterator<Item = Object> {
        self.objects.iter().cloned()
    }

    /// Its animations, in the file's order.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// What was skipped on loading.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Finds an animation by its name, or else by its number. The error lists all the animations.
    pub fn find(&self, name_or_number: &str) -> Result<usize> {
        let names: Vec<_> = self.animations.iter().map(|animation| animation.name.as_str()).collect();
        let missing = || moment::missing(name_or_number, &moment::listed(&names)).in_file(&self.path);
        moment::find(&names, name_or_number).ok_or_else(missing)
    }

    /// Poses the copy whose objects are `ids` at `seconds` into an animation, or at rest for `None`, and puts
    /// it at `place`.
    ///
    /// The BVH of a deformed mesh is refitted rather than rebuilt, and the next query sees it. After the end
    /// of the animation, the last pose is held. To loop, pass the time modulo [`Animation::seconds`].
    pub fn pose(
        &self,
        scene: &mut Scene,
        ids: &[ObjectId],
        place: &Transform,
        animation: Option<usize>,
        seconds: f64,
    ) -> Result<()> {
        let checked = self.check(scene, ids, animation, seconds);
        let parts = checked.and_then(|()| self.rig.pose(animation, seconds));
        let mut objects = ids.iter().copied().zip(&self.rest_meshes);
        for part in parts.map_err(|error| error.in_file(&self.path))? {
            for (transform, (id, rest)) in part.transforms.into_iter().zip(&mut objects) {
                let deformed = match &part.mesh {
                    Some(posed) => refit(scene, id, posed),
                    None => restore(scene, id, rest),
                };
                let moved = deformed.and_then(|()| set_pose(scene, id, place, transform));
                let shown =
                    moved.and_then(|()| part.is_visible.map_or(Ok(()), |it| scene.set_enabled(id, it)));
                shown.map_err(|error| Error::new(error).in_file(&self.path))?;
            }
        }
        Ok(())
    }

    fn check(&self, scene: &Scene, ids: &[ObjectId], animation: Option<usize>, seconds: f64) -> Result<()> {
        moment::check_time(seconds)?;
        if let Some(number) = animation.filter(|&number| number >= self.animations.len()) {
            let count = self.animations.len();
            return Err(Error::new(format!("animation {number} does not exist: the file has {count}")));
        }
        let vertices = |object: &Object| object.shape().as_mesh().map(Mesh::vertex_count);
        let fits = |(&id, own): (&ObjectId, &Object)| scene.get(id).and_then(vertices) == vertices(own);
        if ids.len() == self.objects.len() && ids.iter().zip(&self.objects).all(fits) {
            return Ok(());
        }
        Err(Error::new(format!("the ids are not those of this model's {} objects", self.objects.len())))
    }
}

/// Applies a transform to the vertices of a mesh.
fn bake(mesh: &Mesh, transform: &Transform) -> Result<Mesh, truecast::Error> {
    let vertices = (0..mesh.vertex_count()).map(|index| transform.point(mesh.vertex(index)).to_array());
    let baked = Mesh::new(vertices.collect::<Vec<_>>(), mesh.triangles().to_vec())?;
    let baked = match mesh.uvs() {
        Some((values, corners)) => baked.with_uvs(values.to_vec(), corners.map(<[_]>::to_vec))?,
        None => baked,
    };
    let Some((values, corners)) = mesh.normals() else { return Ok(baked) };
    let normals: Vec<_> = values.iter().map(|&normal| transform_normal(normal, transform)).collect();
    baked.with_normals(normals, corners.map(<[_]>::to_vec))
}

/// Sets an object's transform. No query hits an object whose transform has no inverse, so one that flattens the
/// mesh is baked into its vertices instead.
fn set_pose(
    scene: &mut Scene,
    id: ObjectId,
    place: &Transform,
    transform: Transform,
) -> Result<(), truecast::Error> {
    match scene.get(id).and_then(|object| object.shape().as_mesh()).filter(|_| is_flattened(&transform)) {
        Some(mesh) => {
            let baked = bake(mesh, &transform)?;
            scene.set_shape(id, baked).and_then(|()| scene.set_transform(id, *place))
        }
        None => scene.set_transform(id, *place * transform),
    }
}

/// Gives a rigid object its own mesh back, if an earlier pose replaced that with a baked one.
fn restore(scene: &mut Scene, id: ObjectId, rest: &Mesh) -> Result<(), truecast::Error> {
    let is_intact = |mesh: &Mesh| {
        mesh_address(mesh) == mesh_address(rest)
            || (0..rest.vertex_count()).all(|it| mesh.vertex(it) == rest.vertex(it))
    };
    match scene.get(id).and_then(|object| object.shape().as_mesh()).is_some_and(is_intact) {
        true => Ok(()),
        false => scene.set_shape(id, rest.clone()),
    }
}

fn refit(scene: &mut Scene, id: ObjectId, posed: &MeshData) -> Result<(), truecast::Error> {
    let mesh = scene.get(id).and_then(|object| object.shape().as_mesh());
    match posed.normals.as_ref().zip(mesh) {
        Some((normals, mesh)) => {
            let mesh = mesh.clone().with_vertices(posed.positions.clone())?;
            scene.set_shape(id, mesh.with_normals(normals.values.clone(), None)?)
        }
        None => scene.set_vertices(id, posed.positions.clone()),
    }
}

impl fmt::Debug for AnimatedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnimatedModel").field("path", &self.path).finish_non_exhaustive()
    }
}
