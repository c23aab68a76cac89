//! The triangles of a scene. They are rounded to `f32` once, so that every engine gets the same numbers.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::Vec3;
use interface::Triangles;

/// An indexed triangle mesh.
#[derive(Clone, Default)]
pub struct MeshData {
    pub vertices: Vec<[f32; 3]>,
    pub indices: Vec<[u32; 3]>,
}

impl MeshData {
    pub(crate) fn triangles(&self) -> Triangles<'_> {
        Triangles { vertices: self.vertices[..].into(), indices: self.indices[..].into() }
    }

    pub(crate) fn append(&mut self, other: &MeshData) {
        let base = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.indices.extend(other.indices.iter().map(|corners| corners.map(|index| base + index)));
    }
}

/// A scene in world space, both as separate objects for Truecast and as one merged mesh for the rivals.
pub struct Model {
    pub pieces: Vec<MeshData>,
    /// The triangles of all the pieces, in order.
    pub(crate) merged: MeshData,
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Model {
    pub fn new(mut pieces: Vec<MeshData>) -> Result<Self> {
        pieces.retain(|piece| !piece.indices.is_empty());
        ensure!(!pieces.is_empty(), "the scene has no triangles");
        let mut merged = MeshData::default();
        pieces.iter().for_each(|piece| merged.append(piece));
        let used = merged.indices.iter().flatten().map(|&index| Vec3::from(merged.vertices[index as usize]));
        let (min, max) = used.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        ensure!(min.distance(max).is_normal(), "the scene is too small or too large for f32");
        Ok(Self { pieces, merged, min, max })
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.merged.indices.len()
    }

    pub(crate) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.merged.indices[triangle].map(|index| self.merged.vertices[index as usize].into())
    }

    pub(crate) fn diagonal(&self) -> f32 {
        self.min.distance(self.max)
    }

    /// A length that is well above the rounding of `f32` anywhere in the model, and well below the size of
    /// its features.
    pub(crate) fn tolerance(&self) -> f32 {
        1e-4 * self.diagonal() + 8.0 * f32::EPSILON * self.min.abs().max(self.max.abs()).max_element()
    }

    /// Whether an even number of triangles meet at every edge, so that no ray can leave without a hit.
    pub(crate) fn is_closed(&self) -> bool {
        let mut ids = HashMap::new();
        let mut id = |vertex: &[f32; 3]| {
            let next = ids.len() as u32;
            *ids.entry(vertex.map(|x| (x + 0.0).to_bits())).or_insert(next)
        };
        let welded: Vec<u32> = self.merged.vertices.iter().map(&mut id).collect();
        let mut edges: Vec<_> = (self.merged.indices.iter())
            .map(|corners| corners.map(|index| welded[index as usize]))
            .flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)])
            .filter(|(a, b)| a != b)
            .map(|(a, b)| (a.min(b), a.max(b)))
            .collect();
        edges.sort_unstable();
        edges.chunk_by(|a, b| a == b).all(|uses| uses.len().is_multiple_of(2))
    }

    /// Whether a closed model contains the point, by its winding number, which is the sum of its triangles'
    /// solid angles (Van Oosterom and Strackee, 1983). This casts no ray, so it does not rely on any engine.
    pub(crate) fn encloses(&self, point: Vec3) -> bool {
        let half_angle = |triangle| {
            let [a, b, c] = self.corners(triangle).map(|at| (at.as_dvec3() - point.as_dvec3()).normalize());
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        let turns = (0..self.triangle_count()).map(half_angle).sum::<f64>() / std::f64::consts::TAU;
        (turns.abs() - 1.0).abs() < 1e-6
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::rock;

    #[test]
    fn a_rock_is_closed_until_it_loses_a_triangle() {
        let mut piece = rock(Vec3::ZERO, 1.0, 4, 1);
        let closed = Model::new(vec![rock(Vec3::ZERO, 1.0, 4, 1)]).unwrap();
        assert!(closed.is_closed());
        assert!(closed.encloses(Vec3::ZERO) && !closed.encloses(Vec3::splat(2.0)));
        piece.indices.pop();
        assert!(!Model::new(vec![piece]).unwrap().is_closed());
    }
}
