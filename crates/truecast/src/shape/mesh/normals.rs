//! Updates a mesh's normals when its vertices move.
//!
//! Each triangle defines a linear map from its authored shape to its current shape, extended along the face normal
//! as in deformation transfer. A normal is transformed by the inverse transposes of the maps of the triangles
//! around it, and the results are averaged by area. The maps always start from the authored mesh, so no error
//! accumulates from frame to frame.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::attribute::Attribute;
use super::cached::cached;
use super::vertices::{Vertices, corners};
use crate::math::Vec3;

#[derive(Clone)]
pub(super) struct Normals {
    authored: Arc<Attribute<3>>,
    /// The vertices that the normals were authored for. It is `None` until the vertices are first replaced.
    rest: Option<Arc<Vertices>>,
    /// The normals for the current vertices. They are computed on demand, because most programs that deform a mesh
    /// never ask for a normal.
    deformed: OnceLock<Attribute<3>>,
}

impl Normals {
    pub(super) fn new(authored: Attribute<3>) -> Self {
        Self { authored: Arc::new(authored), rest: None, deformed: OnceLock::new() }
    }

    /// Invalidates the computed normals. `former` holds the vertices that were just replaced.
    pub(super) fn vertices_replaced(&mut self, former: Vertices) {
        self.rest.get_or_insert_with(|| Arc::new(former));
        self.deformed = OnceLock::new();
    }

    /// The normals for the mesh's current vertices.
    pub(super) fn get(&self, vertices: &Vertices, triangles: &[[u32; 3]]) -> &Attribute<3> {
        match &self.rest {
            Some(rest) => {
                cached(&self.deformed, || deform_normals(&self.authored, rest, vertices, triangles))
            }
            None => &self.authored,
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.authored.memory_bytes()
            + self.rest.as_ref().map_or(0, |rest| rest.memory_bytes())
            + self.deformed.get().map_or(0, Attribute::memory_bytes)
    }
}

fn deform_normals(
    authored: &Attribute<3>,
    rest: &Vertices,
    now: &Vertices,
    triangles: &[[u32; 3]],
) -> Attribute<3> {
    // Corners share a normal if they have the same position and the same authored normal, whatever their indices.
    // So a hard edge stays hard, and a UV seam with duplicated vertices stays smooth.
    let (values, indices) = authored.indexed();
    let (mut groups, mut sums) = (HashMap::new(), Vec::new());
    let mut group_of = |vertex: usize, value: usize| {
        let key = [rest.get(vertex), now.get(vertex), values[value].into()];
        *groups.entry(key.map(|it| (it + Vec3::ZERO).to_array().map(f64::to_bits))).or_insert_with(|| {
            sums.push((Vec3::from(values[value]), Vec3::ZERO));
            sums.len() as u32 - 1
        })
    };
    let (mut of_vertices, mut of_corners) = (Vec::new(), Vec::new());
    match indices {
        None => of_vertices.extend((0..values.len()).map(|vertex| group_of(vertex, vertex))),
        Some(indices) => of_corners.extend(triangles.iter().zip(indices).map(|(vertices, values)| {
            [0, 1, 2].map(|corner| group_of(vertices[corner] as usize, values[corner] as usize))
        })),
    }

    for (number, &triangle) in triangles.iter().enumerate() {
        let Some(after) = TriangleFrame::new(corners(now, triangle)) else { continue };
        let before = TriangleFrame::new(corners(rest, triangle));
        let groups = of_corners.get(number).copied();
        for group in groups.unwrap_or_else(|| triangle.map(|vertex| of_vertices[vertex as usize])) {
            let (normal, sum) = &mut sums[group as usize];
            let transformed = before.as_ref().and_then(|before| before.transform_normal(*normal, &after));
            *sum += transformed.unwrap_or(after.normal) * after.area;
        }
    }

    let value = |&(normal, sum): &(Vec3, Vec3)| {
        // The authored length is kept, because it weights the interpolation, and a length of zero means "no
        // normal".
        let deformed = sum.try_normalize().map_or(normal, |unit| unit * normal.length());
        deformed.to_array().map(|it| (it as f32).clamp(f32::MIN, f32::MAX))
    };
    match indices {
        None => Attribute {
            values: of_vertices.iter().map(|&group| value(&sums[group as usize])).collect(),
            corners: None,
        },
        Some(_) => Attribute { values: sums.iter().map(value).collect(), corners: Some(of_corners) },
    }
}

struct TriangleFrame {
    edges: [Vec3; 2],
    normal: Vec3,
    area: f64,
}

impl TriangleFrame {
    /// `None` if the triangle has no area.
    fn new([a, b, c]: [Vec3; 3]) -> Option<Self> {
        let edges = [b - a, c - a];
        let cross = edges[0].cross(edges[1]);
        Some(Self { edges, normal: cross.try_normalize()?, area: cross.length() / 2.0 })
    }

    /// The direction that `normal` has once this triangle is deformed into `after`. Along the face normal, the map
    /// scales by the square root of the ratio of the areas, which makes it exact for any rotation and uniform
    /// scale.
    fn transform_normal(&self, normal: Vec3, after: &Self) -> Option<Vec3> {
        let tilt = after.edges[1].cross(after.normal) * normal.dot(self.edges[0])
            + after.normal.cross(after.edges[0]) * normal.dot(self.edges[1]);
        let rise = normal.dot(self.normal) * 2.0 * (self.area * after.area).sqrt();
        (tilt + after.normal * rise).try_normalize()
    }
}
