//! The readers of model files. Each gives a [`Model`] of plain arrays.

mod animated;
mod faces;
mod gltf;
mod mesh_data;
mod obj;
mod ply;
mod polygon;
mod stl;
mod words;

use truecast::{MAX_COORDINATE, Mesh, Object, Transform};

use crate::source::Source;
use crate::{Error, Result, limits};
pub use animated::{AnimatedModel, Animation};
use mesh_data::MeshData;

/// The meshes of a file, and the named pieces that place them.
#[derive(Default)]
pub(crate) struct Model {
    meshes: Vec<MeshData>,
    pieces: Vec<Piece>,
}

struct Piece {
    name: String,
    mesh: usize,
    transform: Transform,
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
    if model.pieces.is_empty() {
        source.warn(None, "there are no triangles, so every ray will miss");
    }
    Ok(model)
}

impl Model {
    /// Adds a mesh that is used once, where it stands. A mesh with no triangles makes no object.
    fn push(&mut self, name: String, mesh: MeshData) {
        if !mesh.triangles.is_empty() {
            self.pieces.push(Piece { name, mesh: self.meshes.len(), transform: Transform::IDENTITY });
            self.meshes.push(mesh);
        }
    }

    fn place(&mut self, piece: Piece) -> Result<()> {
        check_transform(&piece.transform)?;
        self.pieces.push(piece);
        Ok(())
    }

    pub(crate) fn into_objects(self) -> Result<Vec<Object>> {
        let meshes = self.meshes.into_iter().map(MeshData::into_mesh).collect::<Result<Vec<_>>>()?;
        let object = |piece: Piece| {
            Object::new(piece.name, meshes[piece.mesh].clone()).with_transform(piece.transform)
        };
        Ok(self.pieces.into_iter().map(object).collect())
    }

    /// All the pieces as one mesh, with triangles numbered through in the order of the pieces.
    pub(crate) fn into_joined_mesh(self) -> Result<Mesh> {
        limits::check_copied_triangles(
            self.pieces.iter().map(|piece| self.meshes[piece.mesh].triangles.len()),
        )?;
        let mut joined = MeshData::default();
        for piece in &self.pieces {
            joined.append(self.meshes[piece.mesh].transformed(&piece.transform))?;
        }
        joined.into_mesh()
    }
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
