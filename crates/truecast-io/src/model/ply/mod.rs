//! Reads Stanford PLY meshes, in text or binary: vertices with normals and UVs, polygon faces and triangle
//! strips.
//!
//! The `ply-rs-bw` crate (4.0) is not used, because it rounds text to the type that the header declares.
//! Survey coordinates that are declared as `float` would lose their centimetres.

mod body;
mod file;
mod header;

use super::contents::Model;
use super::faces::{Faces, NONE};
use super::mesh_data::{Attribute, MeshData, check_position};
use crate::source::Source;
use crate::{Error, Result, limits, memory};
pub(crate) use file::PlyFile;
use file::Record;
use header::Element;

const UV_NAMES: [[&str; 2]; 4] =
    [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];

pub(super) fn read(bytes: Vec<u8>, source: &mut Source) -> Result<Model> {
    let mesh = read_mesh(&PlyFile::open(&bytes, source.encoding_for(&bytes))?, source)?;
    drop(bytes);
    let mut model = Model::default();
    model.push(source.stem(), mesh.into_mesh()?);
    Ok(model)
}

/// How an element type is used in the mesh, with the indices of the properties that are read.
enum Role {
    Vertex { position: [usize; 3], normal: Option<[usize; 3]>, uv: Option<[usize; 2]> },
    Face { corners: usize, uvs: Option<usize> },
    Strips { corners: usize },
    Other,
}

impl Role {
    fn of(element: &Element) -> Result<Self> {
        let find = |name: &str, is_list: bool| {
            element.properties.iter().position(|p| p.name == name && p.length.is_some() == is_list)
        };
        let triple = |[x, y, z]: [&str; 3]| Some([find(x, false)?, find(y, false)?, find(z, false)?]);
        let lacks = |what: &str| Error::new(format!("the header gives `{}` no {what}", element.name));
        let corners = || {
            let list = find("vertex_indices", true).or_else(|| find("vertex_index", true));
            list.ok_or_else(|| lacks("list called `vertex_indices`"))
        };
        Ok(match element.name.as_str() {
            _ if element.count == 0 => Self::Other,
            "vertex" => Self::Vertex {
                position: triple(["x", "y", "z"]).ok_or_else(|| lacks("`x`, `y` and `z`"))?,
                normal: triple(["nx", "ny", "nz"]),
                uv: UV_NAMES.iter().find_map(|[u, v]| Some([find(u, false)?, find(v, false)?])),
            },
            "face" => Self::Face { corners: corners()?, uvs: find("texcoord", true) },
            "tristrips" => Self::Strips { corners: corners()? },
            _ => Self::Other,
        })
    }
}

fn read_mesh(file: &PlyFile, source: &mut Source) -> Result<PlyMesh> {
    let elements = &file.header.elements;
    if !elements.iter().any(|element| element.name == "face" || element.name == "tristrips") {
        return Err(Error::new("the header lists no faces: a point cloud has no surface to hit"));
    }
    let vertex_count = limits::vertex_number(elements[file.vertices()?.0].count)?;
    let roles = elements.iter().map(Role::of).collect::<Result<Vec<_>>>()?;
    let mut mesh = PlyMesh { vertex_count, ..PlyMesh::default() };
    if let Some(warning) = file.read(|kind, record| mesh.add(&roles[kind], record))? {
        source.warn(warning.place().cloned(), warning.cause());
    }
    if mesh.has_edges {
        source.warn(None, "skipped faces of fewer than 3 corners, which have no surface");
    }
    // Scanners write NaN for each pixel without a measurement. That is an error only if a face uses the
    // vertex.
    let is_unusable = |position: &[f64; 3]| check_position(*position).is_err();
    if mesh.positions.iter().any(is_unusable) {
        if let Some(&vertex) =
            mesh.faces.vertices.iter().find(|&&it| is_unusable(&mesh.positions[it as usize]))
        {
            // Read the file again to find the vertex's place for the error.
            let mut numbers = 0..;
            file.read(|kind, record| match roles[kind] {
                Role::Vertex { position, .. } if numbers.next() == Some(vertex) => {
                    check_position(record.scalars(position)).map(drop)
                }
                _ => Ok(()),
            })?;
        }
        mesh.positions
            .iter_mut()
            .filter(|position| is_unusable(position))
            .for_each(|position| *position = [0.0; 3]);
    }
    Ok(mesh)
}

#[derive(Default)]
struct PlyMesh {
    /// The count from the header, which is used to check indices because faces may come before vertices.
    vertex_count: u32,
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    vertex_uvs: Vec<[f32; 2]>,
    corner_uvs: Vec<[f32; 2]>,
    faces: Faces,
    /// Whether some face had fewer than three corners.
    has_edges: bool,
}

impl PlyMesh {
    fn add(&mut self, role: &Role, record: &Record) -> Result<()> {
        match *role {
            Role::Vertex { position, normal, uv } => {
                memory::push(&mut self.positions, record.scalars(position))?;
                if let Some(normal) = normal {
                    memory::push(&mut self.normals, record.scalars(normal).map(|x| x as f32))?;
                }
                if let Some(uv) = uv {
                    memory::push(&mut self.vertex_uvs, record.scalars(uv).map(|x| x as f32))?;
                }
            }
            Role::Face { corners, uvs } => {
                self.add_face(record.list(corners), uvs.map_or(&[], |uvs| record.list(uvs).as_chunks().0))?;
            }
            Role::Strips { corners } => {
                for strip in record.list(corners).split(|&index| index == -1.0) {
                    for (step, w) in strip.windows(3).enumerate() {
                        self.add_face(&[w[step % 2], w[1 - step % 2], w[2]], &[])?;
                    }
                }
            }
            Role::Other => {}
        }
        Ok(())
    }

    fn add_face(&mut self, corners: &[f64], uvs: &[[f64; 2]]) -> Result<()> {
        if corners.len() < 3 {
            self.has_edges = true;
            return Ok(());
        }
        for (corner, &index) in corners.iter().enumerate() {
            if f64::from(index as u32) != index || index as u32 >= self.vertex_count {
                let count = self.vertex_count;
                return Err(Error::new(format!(
                    "vertex index {index} is out of range: the file has {count} vertices, counted from 0"
                )));
            }
            let mut uv = NONE;
            if let Some(value) = uvs.get(corner) {
                uv = limits::vertex_number(self.corner_uvs.len())?;
                memory::push(&mut self.corner_uvs, value.map(|x| x as f32))?;
            }
            self.faces.push_corner(index as u32, uv, NONE)?;
        }
        memory::push(&mut self.faces.sizes, corners.len() as u32)
    }

    fn into_mesh(mut self) -> Result<MeshData> {
        let mut triangles = self.faces.triangulate(&self.positions)?;
        let uvs = if self.corner_uvs.is_empty() {
            (!self.vertex_uvs.is_empty()).then(|| Attribute::new(self.vertex_uvs, None))
        } else {
            let missing = self.corner_uvs.len() as u32;
            memory::push(&mut self.corner_uvs, [0.0; 2])?;
            triangles.uvs.as_flattened_mut().iter_mut().for_each(|index| *index = missing.min(*index));
            Some(Attribute::new(self.corner_uvs, Some(triangles.uvs)))
        };
        let normals = (!self.normals.is_empty()).then(|| Attribute::new(self.normals, None));
        Ok(MeshData { positions: self.positions, triangles: triangles.vertices, normals, uvs })
    }
}
