//! The triangles of a scene, rounded once to f32 for every engine.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use contest::Triangles;
use glam::Vec3;

/// One object, in world space.
#[derive(Clone, Default)]
pub struct Piece {
    pub vertices: Vec<[f32; 3]>,
    pub indices: Vec<[u32; 3]>,
}

impl Piece {
    pub(crate) fn triangles(&self) -> Triangles<'_> {
        Triangles { vertices: self.vertices[..].into(), indices: self.indices[..].into() }
    }

    pub(crate) fn append(&mut self, other: &Piece) {
        let base = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.indices.extend(other.indices.iter().map(|corners| corners.map(|index| base + index)));
    }
}

/// A scene, as separate objects for Truecast and as one mesh for the rivals.
pub struct Model {
    pub pieces: Vec<Piece>,
    /// The pieces' triangles, in order.
    pub(crate) whole: Piece,
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Model {
    pub fn new(mut pieces: Vec<Piece>) -> Result<Self> {
        pieces.retain(|piece| !piece.indices.is_empty());
        ensure!(!pieces.is_empty(), "the scene has no triangles");
        let mut whole = Piece::default();
        pieces.iter().for_each(|piece| whole.append(piece));
        let used = whole.indices.iter().flatten().map(|&index| Vec3::from(whole.vertices[index as usize]));
        let (min, max) = used.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        ensure!(min.distance(max).is_normal(), "the scene is too small or too large for f32");
        Ok(Self { pieces, whole, min, max })
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.whole.indices.len()
    }

    pub(crate) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.whole.indices[triangle].map(|index| self.whole.vertices[index as usize].into())
    }

    pub(crate) fn diagonal(&self) -> f32 {
        self.min.distance(self.max)
    }

    /// A length well above f32 rounding anywhere in the model, and well below its features.
    pub(crate) fn slack(&self) -> f32 {
        1e-4 * self.diagonal() + 8.0 * f32::EPSILON * self.min.abs().max(self.max.abs()).max_element()
    }

    /// Whether an even number of triangles meet at every edge, so that no ray can leave without a hit.
    pub(crate) fn is_closed(&self) -> bool {
        let mut ids = HashMap::new();
        let mut id = |vertex: &[f32; 3]| {
            let next = ids.len() as u32;
            *ids.entry(vertex.map(|x| (x + 0.0).to_bits())).or_insert(next)
        };
        let welded: Vec<u32> = self.whole.vertices.iter().map(&mut id).collect();
        let mut edges: Vec<_> = (self.whole.indices.iter())
            .map(|corners| corners.map(|index| welded[index as usize]))
            .flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)])
            .filter(|(a, b)| a != b)
            .map(|(a, b)| (a.min(b), a.max(b)))
            .collect();
        edges.sort_unstable();
        edges.chunk_by(|a, b| a == b).all(|uses| uses.len().is_multiple_of(2))
    }

    /// Whether a closed model winds round the point, by the sum of its triangles' solid angles (Van Oosterom and
    /// Strackee 1983). No ray is cast, so no engine is trusted.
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
