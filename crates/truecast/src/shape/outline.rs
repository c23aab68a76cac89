//! The edges at which a mesh ends.

use super::{Mesh, PointNumbers};
use crate::math::Vec3;

/// An edge that triangles run along more often one way than the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LooseEdge {
    pub(crate) ends: [Vec3; 2],
    /// The uses from the first end to the second, less those back. Odd at a hole, even where a face is flipped.
    pub(crate) surplus: i64,
}

impl Mesh {
    /// The mesh's boundary, taking equal positions as one.
    pub(crate) fn loose_edges(&self) -> Vec<LooseEdge> {
        if self.has_no_boundary() {
            return Vec::new();
        }
        let mut numbers = PointNumbers::with_capacity(self.triangles().len().min(self.vertex_count()));
        let mut uses = Vec::with_capacity(3 * self.triangles().len());
        for triangle in 0..self.triangles().len() {
            let [a, b, c] = self.corners(triangle).map(|corner| numbers.number(corner));
            uses.extend(
                [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], to.cmp(&from))),
            );
        }
        uses.sort_unstable_by_key(|&([low, high], _)| u64::from(low) << 32 | u64::from(high));
        let points = numbers.into_points();
        let edges = uses.chunk_by(|a, b| a.0 == b.0).map(|uses| LooseEdge {
            ends: uses[0].0.map(|end| points[end as usize]),
            surplus: uses.iter().map(|&(_, way)| way as i64).sum(),
        });
        edges.filter(|edge| edge.surplus != 0).collect()
    }
}
