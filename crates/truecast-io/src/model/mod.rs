//! The readers of model files. Each gives a [`Model`] of plain arrays.

mod animated;
mod faces;
mod gltf;
mod mesh_data;
mod obj;
pub(crate) mod ply;
mod polygon;
mod stl;
mod words;

use std::ops::Range;

use truecast::{MAX_COORDINATE, Mesh, Motion, Object, Transform, Vec3};

use crate::source::Source;
use crate::{Error, Result, limits, memory};
pub use animated::{AnimatedModel, Animation};
use mesh_data::MeshData;
pub(crate) use mesh_data::compact_vertices;

/// The meshes of a file, and the named pieces that place them.
#[derive(Default)]
pub(crate) struct Model {
    meshes: Vec<MeshData>,
    pieces: Vec<Piece>,
    parents: Vec<Parent>,
}

/// What a model or a scene file gives to a scene.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub(crate) objects: Vec<Object>,
    pub(crate) parents: Vec<Parent>,
    /// Each with the place of its object in `objects`.
    pub(crate) motions: Vec<(usize, Motion)>,
}

/// A name that holds a run of objects. Runs may nest, and then the outer comes first.
#[derive(Clone, Debug)]
pub(crate) struct Parent {
    pub(crate) name: String,
    pub(crate) objects: Range<usize>,
}

struct Piece {
    name: String,
    mesh: usize,
    transform: Transform,
    is_visible: bool,
}

impl From<Object> for Contents {
    fn from(object: Object) -> Self {
        Self { objects: vec![object], ..Self::default() }
    }
}

pub(crate) fn read(source: &mut Source) -> Result<Model> {
    let reader = match source.extension().as_str() {
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        "gltf" | "glb" => gltf::read,
        _ => {
            return Err(Error::new(
                "unknown kind of file: a model ends in .obj, .stl, .ply, .gltf or .glb, a scene file in .toml",
            ));
        }
    };
    let model = reader(source.read()?, source)?;
    let parents = model.parents.iter().map(|parent| parent.name.as_str());
    source.check_names(model.pieces.iter().map(|piece| piece.name.as_str()).chain(parents))?;
    if model.pieces.is_empty() {
        source.warn(None, "there are no triangles, so every ray will miss");
    }
    Ok(model)
}

impl Model {
    /// Adds a mesh that is used once, where it stands. A mesh with no triangles makes no object.
    fn push(&mut self, name: String, mesh: MeshData) {
        if !mesh.triangles.is_empty() {
            self.pieces.push(Piece {
                name,
                mesh: self.meshes.len(),
                transform: Transform::IDENTITY,
                is_visible: true,
            });
            self.meshes.push(mesh);
        }
    }

    /// A name that holds nothing, or is empty, is of no use.
    fn add_parent(&mut self, name: Option<String>, objects: Range<usize>) {
        let name = name.filter(|name| !name.is_empty() && !objects.is_empty());
        self.parents.extend(name.map(|name| Parent { name, objects }));
    }

    fn place(&mut self, piece: Piece) -> Result<()> {
        check_transform(&piece.transform)?;
        memory::push(&mut self.pieces, piece)
    }

    /// Gives each piece that its transform flattens a mesh of its own, in place. A viewer draws such a piece, but no
    /// query meets an object whose transform has no inverse.
    fn bake_flattened(&mut self) -> Result<()> {
        let flattened = self.pieces.iter().filter(|piece| is_flattened(&piece.transform));
        limits::check_copied_triangles(flattened.map(|piece| self.meshes[piece.mesh].triangles.len()))?;
        for piece in self.pieces.iter_mut().filter(|piece| is_flattened(&piece.transform)) {
            let baked = self.meshes[piece.mesh].transformed(&piece.transform)?;
            (piece.mesh, piece.transform) = (self.meshes.len(), Transform::IDENTITY);
            self.meshes.push(baked);
        }
        Ok(())
    }

    pub(crate) fn into_contents(self) -> Result<Contents> {
        limits::check_objects(self.pieces.len())?;
        memory::check(self.pieces.len(), size_of::<Object>())?;
        let meshes = self.meshes.into_iter().map(MeshData::into_mesh).collect::<Result<Vec<_>>>()?;
        let object = |piece: Piece| {
            Object::new(piece.name, meshes[piece.mesh].clone())
                .with_transform(piece.transform)
                .with_enabled(piece.is_visible)
        };
        Ok(Contents {
            objects: self.pieces.into_iter().map(object).collect(),
            parents: self.parents,
            motions: Vec::new(),
        })
    }

    /// All the pieces as one mesh, with triangles numbered through in the order of the pieces.
    pub(crate) fn into_joined_mesh(self) -> Result<Mesh> {
        limits::check_copied_triangles(
            self.pieces.iter().map(|piece| self.meshes[piece.mesh].triangles.len()),
        )?;
        let mut joined = MeshData::default();
        for piece in self.pieces.iter().filter(|piece| piece.is_visible) {
            joined.append(self.meshes[piece.mesh].transformed(&piece.transform)?)?;
        }
        joined.into_mesh()
    }
}

/// Whether a transform leaves area but no volume.
pub(crate) fn is_flattened(transform: &Transform) -> bool {
    let [x, y, z] = transform.columns();
    transform.try_inverse().is_none() && [x.cross(y), y.cross(z), z.cross(x)] != [Vec3::ZERO; 3]
}

/// The scene would refuse the same transforms, but could not say where in the file they are.
pub(crate) fn check_transform(transform: &Transform) -> Result<()> {
    let vectors = transform.columns().into_iter().chain([transform.translation()]);
    match vectors.flat_map(|vector| vector.to_array()).find(|x| x.is_nan() || x.abs() > MAX_COORDINATE) {
        Some(x) => {
            Err(Error::new(format!("its transform holds {x:?}, and must be within ±{MAX_COORDINATE:e}")))
        }
        None => Ok(()),
    }
}
