//! [`Mesh::check`]: finds open, non-manifold and inconsistently wound edges, and degenerate triangles.

use super::Mesh;
use super::edges::{EdgeFault, PointNumbers, find_faulty_edges};
use crate::shape::predicates::has_zero_area;

/// The faults of a mesh, from [`Mesh::check`].
///
/// Vertices with identical coordinates count as one, and each end of an edge is reported as the lowest-numbered
/// vertex at that position. A triangle with two corners at the same position contributes no edges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshCheck {
    /// Whether there are triangles, and every edge belongs to exactly two of them.
    #[doc(alias("watertight", "manifold"))]
    pub closed: bool,
    /// Edges that belong to only one triangle. They are the borders of holes and cracks.
    pub open_edges: Vec<[u32; 2]>,
    /// Edges that belong to three or more triangles.
    pub non_manifold_edges: Vec<[u32; 2]>,
    /// Edges whose two triangles disagree on which side is outside.
    pub miswound_edges: Vec<[u32; 2]>,
    /// Triangles whose corners lie exactly on one line.
    pub zero_area_triangles: Vec<u32>,
}

impl Mesh {
    /// Finds holes, cracks and other faults.
    ///
    /// ```
    /// let mesh = truecast::Mesh::new(vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], vec![[0, 1, 2]])?;
    /// let check = mesh.check();
    /// assert!(!check.closed);
    /// assert_eq!(check.open_edges, [[0, 1], [0, 2], [1, 2]]);
    /// # Ok::<(), truecast::Error>(())
    /// ```
    pub fn check(&self) -> MeshCheck {
        let (mut numbers, mut first_vertices) =
            (PointNumbers::with_capacity(self.vertex_count()), Vec::new());
        let number_vertex = |vertex| {
            let point = numbers.number(self.vertex(vertex));
            if point as usize == first_vertices.len() {
                first_vertices.push(vertex as u32);
            }
            point
        };
        let points: Vec<u32> = (0..self.vertex_count()).map(number_vertex).collect();
        let triangles = self.triangles().iter().map(|corners| corners.map(|vertex| points[vertex as usize]));
        let mut check = MeshCheck::default();
        find_faulty_edges(first_vertices.len(), triangles, |edge, fault| {
            let edges = match fault {
                EdgeFault::Open => &mut check.open_edges,
                EdgeFault::NonManifold => &mut check.non_manifold_edges,
                EdgeFault::Miswound => &mut check.miswound_edges,
            };
            edges.push(edge.map(|point| first_vertices[point as usize]));
        });
        let count = self.triangles().len();
        check.closed = count > 0 && check.open_edges.is_empty() && check.non_manifold_edges.is_empty();
        check
            .zero_area_triangles
            .extend((0..count).filter(|&at| has_zero_area(self.corners(at))).map(|at| at as u32));
        check
    }
}
