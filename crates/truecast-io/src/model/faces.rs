//! Collects polygon faces and triangulates them once all vertices are known. In both OBJ and PLY, faces may
//! come before their vertices.

use super::polygon::Triangulator;
use crate::{Result, memory};

/// Marks a corner that has no UV or no normal.
pub(super) const NONE: u32 = u32::MAX;

/// The corner indices of many faces, concatenated. `uvs` and `normals` end after the last corner that has
/// one.
#[derive(Default)]
pub(super) struct Faces {
    /// The number of corners of each face.
    pub(super) sizes: Vec<u32>,
    pub(super) vertices: Vec<u32>,
    pub(super) uvs: Vec<u32>,
    pub(super) normals: Vec<u32>,
}

/// Corner indices for each triangle. `uvs` and `normals` are empty if no corner has one.
#[derive(Default)]
pub(super) struct Triangles {
    pub(super) vertices: Vec<[u32; 3]>,
    pub(super) uvs: Vec<[u32; 3]>,
    pub(super) normals: Vec<[u32; 3]>,
}

impl Faces {
    pub(super) fn push_corner(&mut self, vertex: u32, uv: u32, normal: u32) -> Result<()> {
        for (list, index) in [(&mut self.uvs, uv), (&mut self.normals, normal)] {
            if index != NONE {
                memory::reserve(list, self.vertices.len() + 1 - list.len())?;
                list.resize(self.vertices.len(), NONE);
                list.push(index);
            }
        }
        memory::push(&mut self.vertices, vertex)
    }

    /// Removes the last `count` corners.
    pub(super) fn drop_corners(&mut self, count: usize) {
        let kept = self.vertices.len() - count;
        [&mut self.vertices, &mut self.uvs, &mut self.normals]
            .into_iter()
            .for_each(|list| list.truncate(kept));
    }

    /// Splits every face into triangles. Each face must have at least three corners, and each vertex index
    /// must be within `positions`.
    pub(super) fn triangulate(self, positions: &[[f64; 3]]) -> Result<Triangles> {
        let mut out = Triangles::default();
        let count = self.vertices.len() - 2 * self.sizes.len();
        for (from, to) in [
            (&self.vertices, &mut out.vertices),
            (&self.uvs, &mut out.uvs),
            (&self.normals, &mut out.normals),
        ] {
            memory::reserve(to, if from.is_empty() { 0 } else { count })?;
        }
        let mut triangulator = Triangulator::default();
        let mut start = 0;
        for &size in &self.sizes {
            let face = &self.vertices[start..start + size as usize];
            for triangle in triangulator.split(face.iter().map(|&vertex| positions[vertex as usize]))? {
                out.vertices.push(triangle.map(|corner| face[corner]));
                for (from, to) in [(&self.uvs, &mut out.uvs), (&self.normals, &mut out.normals)] {
                    if !from.is_empty() {
                        to.push(triangle.map(|corner| from.get(start + corner).copied().unwrap_or(NONE)));
                    }
                }
            }
            start += face.len();
        }
        Ok(out)
    }
}
