//! Vertex attributes that are interpolated across a mesh's triangles: UVs and normals.

use super::vertices::check_indices;
use crate::Error;

/// The values of an attribute, and each triangle's three indices into them unless there is one value per vertex.
pub(super) type Indexed<'a, const N: usize> = (&'a [[f32; N]], Option<&'a [[u32; 3]]>);

#[derive(Clone, Debug)]
pub(super) struct Attribute<const N: usize> {
    pub(super) values: Vec<[f32; N]>,
    /// Each triangle's three indices into `values`, or `None` if the mesh's vertex indices are used.
    pub(super) corners: Option<Vec<[u32; 3]>>,
}

impl<const N: usize> Attribute<N> {
    pub(super) fn new(
        what: &'static str,
        values: Vec<[f32; N]>,
        corners: Option<Vec<[u32; 3]>>,
        vertex_count: usize,
        triangle_count: usize,
    ) -> Result<Self, Error> {
        if let Some((place, &value)) =
            values.as_flattened().iter().enumerate().find(|(_, value)| !value.is_finite())
        {
            return Err(Error::Invalid { what: "each component", rule: "finite", value: value.into() }
                .in_item(what, place / N));
        }
        match &corners {
            Some(corners) if corners.len() != triangle_count => {
                return Err(Error::WrongCount {
                    what: "index triples, one per triangle",
                    expected: triangle_count,
                    found: corners.len(),
                });
            }
            Some(corners) => check_indices(corners, values.len())?,
            None if values.len() != vertex_count => {
                return Err(Error::WrongCount {
                    what: "values, one per vertex",
                    expected: vertex_count,
                    found: values.len(),
                });
            }
            None => {}
        }
        Ok(Self { values, corners })
    }

    pub(super) fn indexed(&self) -> Indexed<'_, N> {
        (&self.values, self.corners.as_deref())
    }

    /// The attribute's own index triples. The slice is empty if it uses the mesh's vertex indices.
    pub(super) fn corners_mut(&mut self) -> &mut [[u32; 3]] {
        self.corners.as_deref_mut().unwrap_or_default()
    }

    /// Interpolates the attribute at the barycentric coordinates `[u, v]`. Returns `None` if there is no such
    /// triangle.
    pub(super) fn at(&self, triangles: &[[u32; 3]], triangle: u32, [u, v]: [f64; 2]) -> Option<[f64; N]> {
        let corners = self.corners.as_deref().unwrap_or(triangles).get(triangle as usize)?;
        let [a, b, c] = corners.map(|index| self.values[index as usize].map(f64::from));
        Some(std::array::from_fn(|at| a[at] + (b[at] - a[at]) * u + (c[at] - a[at]) * v))
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(self.values.as_slice()) + self.corners.as_deref().map_or(0, size_of_val)
    }
}
