//! The convex hull of a set of points, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996) with exact predicates.
//!
//! A face is replaced only when a point is strictly above it. The surface is therefore exactly convex at every
//! step, even with repeated, collinear or coplanar points. No tolerance is needed, and no faces have to be merged.

use std::cmp::Ordering;

use super::{Mesh, Vertices};
use crate::Error;
use crate::math::Vec3;
use crate::shape::predicates::{has_zero_area, plane_side};

/// Returns the hull as a closed mesh that faces outward. Its vertices are the hull's corners, in the order given.
pub(in crate::shape) fn mesh(points: Vertices) -> Result<Mesh, Error> {
    points.check()?;
    if points.len() > u32::MAX as usize {
        return Err(Error::TooMany { what: "points for one hull", limit: u32::MAX as usize });
    }
    let points: Vec<_> = (0..points.len()).map(|point| points.get(point)).collect();
    // A point on a face or an edge remains a vertex if it was added before the corners around it. So the first pass
    // finds the true corners, and the second builds the hull from those alone.
    let corners = HullBuilder::build(&points)?.corners();
    let triangles = HullBuilder::build(&corners)?.live_faces().map(|face| face.corners).collect();
    Mesh::new(corners, triangles)
}

/// Picks the initial tetrahedron: four points, with the last strictly behind the triangle of the first three. Exact
/// predicates decide which points qualify, and rounded sizes only serve to prefer a large tetrahedron.
fn tetrahedron(points: &[Vec3]) -> Result<[u32; 4], Error> {
    let pick = |lie, is_apart: &dyn Fn(Vec3) -> bool, size: &dyn Fn(Vec3) -> f64| {
        let apart = (0..).zip(points).filter(|(_, point)| is_apart(**point));
        let best = apart.max_by(|a, b| size(*a.1).total_cmp(&size(*b.1)));
        best.map(|(number, point)| (number, *point)).ok_or(Error::FlatHull { lie })
    };
    let (first, a) = pick("there are none", &|_| true, &|point| point.x)?;
    let (second, b) = pick("they are all one point", &|point| point != a, &|point| (point - a).max_abs())?;
    let has_area = |point| !has_zero_area([a, b, point]);
    let (third, c) = pick("they lie on one line", &has_area, &|point| (b - a).cross(point - a).max_abs())?;
    let height = |point: Vec3| (b - a).cross(c - a).dot(point - a).abs();
    let (fourth, d) = pick("they lie in one plane", &|point| plane_side(&[a, b, c], point).is_ne(), &height)?;
    Ok(if plane_side(&[a, b, c], d).is_lt() {
        [first, second, third, fourth]
    } else {
        [first, third, second, fourth]
    })
}

struct HullFace {
    corners: [u32; 3],
    /// The face across the edge from each corner to the next.
    neighbours: [usize; 3],
    /// The outside set: the points strictly above this face that are not assigned to another.
    above: Vec<u32>,
    is_replaced: bool,
}

struct HullBuilder<'a> {
    points: &'a [Vec3],
    faces: Vec<HullFace>,
    /// For each point of the latest horizon, the new face whose horizon edge starts at that point.
    face_from: Vec<usize>,
}

impl<'a> HullBuilder<'a> {
    fn build(points: &'a [Vec3]) -> Result<Self, Error> {
        let [a, b, c, d] = tetrahedron(points)?;
        let faces =
            [([a, b, c], [1, 2, 3]), ([b, a, d], [0, 3, 2]), ([c, b, d], [0, 1, 3]), ([a, c, d], [0, 2, 1])]
                .map(|(corners, neighbours)| HullFace {
                    corners,
                    neighbours,
                    above: vec![],
                    is_replaced: false,
                });
        let mut builder = Self { points, faces: faces.into(), face_from: vec![0; points.len()] };
        builder.assign_points(0..points.len() as u32, 0);
        // Only new faces gain points, so one pass over the growing list finishes the hull.
        let mut face = 0;
        while face < builder.faces.len() {
            if let Some(apex) = builder.farthest_above(face) {
                builder.add_vertex(face, apex);
            }
            face += 1;
        }
        Ok(builder)
    }

    fn live_faces(&self) -> impl Iterator<Item = &HullFace> {
        self.faces.iter().filter(|face| !face.is_replaced)
    }

    fn triangle(&self, face: &HullFace) -> [Vec3; 3] {
        face.corners.map(|corner| self.points[corner as usize])
    }

    fn side_of(&self, face: usize, point: u32) -> Ordering {
        plane_side(&self.triangle(&self.faces[face]), self.points[point as usize])
    }

    /// Assigns each point to the first face, from index `first` on, that it is above. The other points are inside
    /// the hull, and are dropped.
    fn assign_points(&mut self, points: impl Iterator<Item = u32>, first: usize) {
        for point in points {
            if let Some(face) = (first..self.faces.len()).find(|&face| self.side_of(face, point).is_gt()) {
                self.faces[face].above.push(point);
            }
        }
    }

    fn farthest_above(&self, face: usize) -> Option<u32> {
        let [a, b, c] = self.triangle(&self.faces[face]);
        let normal = (b - a).cross(c - a);
        let height = |point: &u32| normal.dot(self.points[*point as usize] - a);
        self.faces[face].above.iter().copied().max_by(|a, b| height(a).total_cmp(&height(b)))
    }

    /// Removes the faces that are visible from `apex`, starting with `seed`, and joins their horizon to `apex` with
    /// new faces.
    fn add_vertex(&mut self, seed: usize, apex: u32) {
        let first_new = self.faces.len();
        let (mut pending, mut orphans) = (vec![seed], Vec::new());
        self.faces[seed].is_replaced = true;
        while let Some(face) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.faces[face].above));
            let HullFace { corners, neighbours, .. } = self.faces[face];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.faces[neighbour].is_replaced {
                    continue;
                }
                if self.side_of(neighbour, apex).is_gt() {
                    self.faces[neighbour].is_replaced = true;
                    pending.push(neighbour);
                } else {
                    self.add_on_edge([corners[edge], corners[(edge + 1) % 3], apex], neighbour);
                }
            }
        }
        for face in first_new..self.faces.len() {
            let next = self.face_from[self.faces[face].corners[1] as usize];
            (self.faces[face].neighbours[1], self.faces[next].neighbours[2]) = (next, face);
        }
        self.assign_points(orphans.into_iter().filter(|&point| point != apex), first_new);
    }

    /// Adds a face whose first edge is the reverse of one of `neighbour`'s.
    fn add_on_edge(&mut self, corners: [u32; 3], neighbour: usize) {
        let (new, other) = (self.faces.len(), &mut self.faces[neighbour]);
        for edge in (0..3).filter(|&edge| other.corners[edge] == corners[1]) {
            other.neighbours[edge] = new;
        }
        self.face_from[corners[0] as usize] = new;
        self.faces.push(HullFace {
            corners,
            neighbours: [neighbour; 3],
            above: Vec::new(),
            is_replaced: false,
        });
    }

    /// The true corners of the hull: the vertices where three or more creases meet. A crease is an edge whose two
    /// faces are not coplanar.
    fn corners(&self) -> Vec<Vec3> {
        let mut creases = vec![0u32; self.points.len()];
        for face in self.live_faces() {
            for (edge, &neighbour) in face.neighbours.iter().enumerate() {
                let is_crease = self.side_of(neighbour, face.corners[(edge + 2) % 3]).is_ne();
                creases[face.corners[edge] as usize] += u32::from(is_crease);
            }
        }
        self.points.iter().zip(creases).filter(|(_, count)| *count >= 3).map(|(point, _)| *point).collect()
    }
}
