//! Vertex welding with a spatial hash grid. It closes cracks by giving nearby vertices identical coordinates.

use hashbrown::HashMap;

use super::Mesh;
use super::edges::position_key;
use crate::Error;
use crate::math::{MIN_SIZE, Vec3, check_size};

/// The side of a grid cell, as a multiple of the weld distance. With 2 or more, a search covers at most two cells
/// along each axis.
const CELL_SIDE: f64 = 4.0;

impl Mesh {
    /// Returns a copy in which nearby vertices have identical coordinates, so that every query treats them as one.
    ///
    /// Vertices are processed in order. Each moves onto the nearest earlier vertex within `distance` that did not
    /// move itself, or stays where it is if there is none. So no vertex moves further than `distance`, and a row of
    /// close vertices does not collapse to a point. Vertex numbers, triangle numbers, normals and UVs are
    /// unchanged. A T-junction, where a vertex lies along another triangle's edge, is not repaired.
    #[doc(alias("mergeVertices", "merge by distance"))]
    pub fn welded(&self, distance: f64) -> Result<Self, Error> {
        let mut welder = Welder::new(distance)?;
        let representatives: Vec<usize> =
            (0..self.vertex_count()).map(|vertex| welder.representative(self.vertex(vertex))).collect();
        self.with_moved_vertices(
            representatives.into_iter().map(|number| welder.representatives[number].point).collect(),
        )
    }

    /// Returns this mesh with other vertex positions. If none changes, the result shares this mesh's data. The
    /// positions are stored in `f32` if that is exact.
    pub(crate) fn with_moved_vertices(&self, vertices: Vec<Vec3>) -> Result<Self, Error> {
        if vertices.iter().enumerate().all(|(index, &vertex)| vertex == self.vertex(index)) {
            return Ok(self.clone());
        }
        let narrow =
            |vertex: &Vec3| Some(vertex.to_array().map(|x| x as f32)).filter(|&n| Vec3::from(n) == *vertex);
        match vertices.iter().map(narrow).collect::<Option<Vec<_>>>() {
            Some(narrowed) => self.with_same_normals(narrowed),
            None => self.with_same_normals(vertices),
        }
    }
}

/// A point that stays where it is, and that later points within the weld distance move onto.
struct Representative {
    point: Vec3,
    /// The previous representative in the same grid cell. This links each cell's points into a list.
    earlier: Option<usize>,
}

/// A hash grid of the points that stay in place. They are more than `distance` apart, so the number in one cell is
/// bounded.
pub(crate) struct Welder {
    distance: f64,
    representatives: Vec<Representative>,
    latest_in_cell: HashMap<[u64; 3], usize>,
}

impl Welder {
    pub(crate) fn new(distance: f64) -> Result<Self, Error> {
        if distance != 0.0 {
            check_size("the weld distance", distance)?;
        }
        Ok(Self { distance, representatives: Vec::new(), latest_in_cell: HashMap::default() })
    }

    /// Returns the number of the representative that `point` moves to. If there is none within the weld distance,
    /// `point` becomes one and gets the next number.
    pub(crate) fn representative(&mut self, point: Vec3) -> usize {
        // Cell coordinates are kept as floats, because integers could overflow.
        let side = CELL_SIDE * self.distance.max(MIN_SIZE);
        let cell_of = |coordinate: f64| (coordinate / side).floor();
        let reached = |x: f64| {
            let (low, own, high) = (cell_of(x - self.distance), cell_of(x), cell_of(x + self.distance));
            [Some(own), (low != own).then_some(low), (high != own).then_some(high)].into_iter().flatten()
        };
        let mut nearest = (self.distance, usize::MAX);
        for x in reached(point.x) {
            for y in reached(point.y) {
                for z in reached(point.z) {
                    let latest = self.latest_in_cell.get(&position_key([x, y, z])).copied();
                    for number in
                        std::iter::successors(latest, |&number| self.representatives[number].earlier)
                    {
                        let candidate = ((self.representatives[number].point - point).length(), number);
                        nearest = if candidate < nearest { candidate } else { nearest };
                    }
                }
            }
        }
        if nearest.1 == usize::MAX {
            nearest.1 = self.representatives.len();
            let earlier = self.latest_in_cell.insert(position_key(point.to_array().map(cell_of)), nearest.1);
            self.representatives.push(Representative { point, earlier });
        }
        nearest.1
    }
}
