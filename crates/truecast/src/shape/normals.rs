//! A mesh's normals, which follow its surface when the vertices move.
//!
//! Each triangle has a linear map from its authored shape to its present one, completed along the face normal as in
//! deformation transfer. A normal goes through the inverse transposes of the maps of the triangles around it, and
//! the results are averaged by area. The start is always the authored mesh, so no error builds up from frame to frame.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::attribute::Attribute;
use super::mesh::{cached, corners};
use super::vertices::Vertices;
use crate::math::Vec3;

#[derive(Clone)]
pub(super) struct Normals {
    authored: Arc<Attribute<3>>,
    /// The vertices that the normals were authored for, once the mesh has others.
    rest: Option<Arc<Vertices>>,
    /// Computed on demand, since most programs that deform a mesh never ask for a normal.
    followed: OnceLock<Attribute<3>>,
}

impl Normals {
    pub(super) fn new(authored: Attribute<3>) -> Self {
        Self { authored: Arc::new(authored), rest: None, followed: OnceLock::new() }
    }

    /// Notes that the mesh no longer has the `former` vertices.
    pub(super) fn vertices_replaced(&mut self, former: Vertices) {
        self.rest.get_or_insert_with(|| Arc::new(former));
        self.followed = OnceLock::new();
    }

    /// The normals for the mesh's present vertices.
    pub(super) fn get(&self, vertices: &Vertices, triangles: &[[u32; 3]]) -> &Attribute<3> {
        match &self.rest {
            Some(rest) => cached(&self.followed, || follow(&self.authored, rest, vertices, triangles)),
            None => &self.authored,
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.authored.memory_bytes()
            + self.rest.as_ref().map_or(0, |rest| rest.memory_bytes())
            + self.followed.get().map_or(0, Attribute::memory_bytes)
    }
}

fn follow(authored: &Attribute<3>, rest: &Vertices, now: &Vertices, triangles: &[[u32; 3]]) -> Attribute<3> {
    // Corners share a normal if they agree in position and in authored normal, whatever their indices. So a hard edge
    // stays hard, and a seam where vertices are repeated for their UVs stays smooth.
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
        let Some(after) = Face::new(corners(now, triangle)) else { continue };
        let before = Face::new(corners(rest, triangle));
        let groups = of_corners.get(number).copied();
        for group in groups.unwrap_or_else(|| triangle.map(|vertex| of_vertices[vertex as usize])) {
            let (normal, sum) = &mut sums[group as usize];
            let carried = before.as_ref().and_then(|before| before.carry(*normal, &after));
            *sum += carried.unwrap_or(after.normal) * after.area;
        }
    }

    let value = |&(normal, sum): &(Vec3, Vec3)| {
        // The authored length is kept, as it weights the interpolation, and zero stands for no normal.
        let followed = sum.try_normalize().map_or(normal, |unit| unit * normal.length());
        followed.to_array().map(|it| (it as f32).clamp(f32::MIN, f32::MAX))
    };
    match indices {
        None => Attribute {
            values: of_vertices.iter().map(|&group| value(&sums[group as usize])).collect(),
            corners: None,
        },
        Some(_) => Attribute { values: sums.iter().map(value).collect(), corners: Some(of_corners) },
    }
}

struct Face {
    edges: [Vec3; 2],
    normal: Vec3,
    area: f64,
}

impl Face {
    /// `None` if the triangle has no area.
    fn new([a, b, c]: [Vec3; 3]) -> Option<Self> {
        let edges = [b - a, c - a];
        let cross = edges[0].cross(edges[1]);
        Some(Self { edges, normal: cross.try_normalize()?, area: cross.length() / 2.0 })
    }

    /// The direction of `normal` once this face has become `after`. The map stretches along the face normal by the
    /// root of the ratio of the areas, which makes it exact for any rotation and uniform scale.
    fn carry(&self, normal: Vec3, after: &Self) -> Option<Vec3> {
        let tilt = after.edges[1].cross(after.normal) * normal.dot(self.edges[0])
            + after.normal.cross(after.edges[0]) * normal.dot(self.edges[1]);
        let rise = normal.dot(self.normal) * 2.0 * (self.area * after.area).sqrt();
        (tilt + after.normal * rise).try_normalize()
    }
}
