//! Closes cracks by moving vertices that nearly meet onto one another.

use hashbrown::HashMap;

use super::Mesh;
use super::edges::bits;
use crate::Error;
use crate::math::{MIN_SIZE, Vec3, check_size};

/// The side of a grid cell, in weld distances. At two or more, a search spans at most two cells along an axis.
const CELL_SIDE: f64 = 4.0;

impl Mesh {
    /// A copy in which vertices that nearly meet have identical coordinates, which makes them one to every query.
    ///
    /// Vertices are taken in order. Each moves onto the nearest earlier one within `distance` that stayed, or
    /// else stays. So none moves further than `distance`, and a row of close vertices does not shrink to a point.
    /// Vertex and triangle numbers, normals and UVs are unchanged. A vertex that lies along another's edge (a
    /// T-junction) is not mended.
    pub fn welded(&self, distance: f64) -> Result<Self, Error> {
        let mut welder = Welder::new(distance)?;
        let anchors: Vec<usize> =
            (0..self.vertex_count()).map(|vertex| welder.anchor(self.vertex(vertex))).collect();
        self.with_moved_vertices(anchors.into_iter().map(|anchor| welder.anchors[anchor].point).collect())
    }

    /// Still a clone of this mesh if no vertex moves, and in `f32` if that loses nothing.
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

struct Anchor {
    point: Vec3,
    /// The anchor that was added to the same cell before this one.
    earlier: Option<usize>,
}

/// The points that stay, in a hashed grid. They are over `distance` apart, so a cell holds only so many.
pub(crate) struct Welder {
    distance: f64,
    anchors: Vec<Anchor>,
    latest_in_cell: HashMap<[u64; 3], usize>,
}

impl Welder {
    pub(crate) fn new(distance: f64) -> Result<Self, Error> {
        if distance != 0.0 {
            check_size("the weld distance", distance)?;
        }
        Ok(Self { distance, anchors: Vec::new(), latest_in_cell: HashMap::default() })
    }

    /// The number of the anchor that `point` moves to. A point that stays takes the next number.
    pub(crate) fn anchor(&mut self, point: Vec3) -> usize {
        // Cell numbers stay floats, which cannot overflow where integers would.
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
                    let latest = self.latest_in_cell.get(&bits([x, y, z])).copied();
                    for anchor in std::iter::successors(latest, |&anchor| self.anchors[anchor].earlier) {
                        let candidate = ((self.anchors[anchor].point - point).length(), anchor);
                        nearest = if candidate < nearest { candidate } else { nearest };
                    }
                }
            }
        }
        if nearest.1 == usize::MAX {
            nearest.1 = self.anchors.len();
            let earlier = self.latest_in_cell.insert(bits(point.to_array().map(cell_of)), nearest.1);
            self.anchors.push(Anchor { point, earlier });
        }
        nearest.1
    }
}
