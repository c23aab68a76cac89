//! A mesh as plain arrays, which the readers build and then convert to a [`Mesh`].

use truecast::{MAX_COORDINATE, Mesh, Transform, Vec3, Vertices};

use crate::{Error, Result, limits, memory};

/// The size of a position with its normal, its UV and its index. It also exceeds the size of a triangle's
/// three index triples.
const VERTEX_BYTES: usize = 52;

#[derive(Clone, Default)]
pub(crate) struct MeshData {
    pub(super) positions: Vec<[f64; 3]>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) normals: Option<Attribute<3>>,
    pub(super) uvs: Option<Attribute<2>>,
}

/// Normals or UVs. A corner that has none has zeros.
#[derive(Clone)]
pub(super) struct Attribute<const N: usize> {
    pub(super) values: Vec<[f32; N]>,
    /// The indices into `values` for each triangle's corners, or `None` if the vertex indices apply.
    pub(super) corners: Option<Vec<[u32; 3]>>,
}

impl<const N: usize> Attribute<N> {
    /// Replaces values that are not finite with zeros. Exporters write NaN for the normal of a degenerate
    /// face, and that does not affect the geometry.
    pub(super) fn new(mut values: Vec<[f32; N]>, corners: Option<Vec<[u32; 3]>>) -> Self {
        values.iter_mut().filter(|value| !value.iter().all(|x| x.is_finite())).for_each(|v| *v = [0.0; N]);
        Self { values, corners }
    }
}

pub(super) fn check_position(position: [f64; 3]) -> Result<[f64; 3]> {
    if position.iter().all(|x| x.abs() <= MAX_COORDINATE) {
        return Ok(position);
    }
    let [x, y, z] = position;
    Err(Error::new(format!(
        "the vertex ({x:?}, {y:?}, {z:?}) is not usable: coordinates must be numbers within ±{MAX_COORDINATE:e}"
    )))
}

/// Converts positions to `f32`, which halves their memory, if that is exact for all of them.
pub(crate) fn compact_vertices(positions: Vec<[f64; 3]>) -> Vertices {
    if positions.as_flattened().iter().all(|&x| f64::from(x as f32) == x) {
        positions.iter().map(|position| position.map(|x| x as f32)).collect::<Vec<_>>().into()
    } else {
        positions.into()
    }
}

impl MeshData {
    pub(super) fn into_mesh(self) -> Result<Mesh> {
        memory::check(self.positions.len(), size_of::<[f32; 3]>())?;
        let mut mesh = Mesh::new(compact_vertices(self.positions), self.triangles);
        if let Some(normals) = self.normals {
            mesh = mesh.and_then(|mesh| mesh.with_normals(normals.values, normals.corners));
        }
        if let Some(uvs) = self.uvs {
            mesh = mesh.and_then(|mesh| mesh.with_uvs(uvs.values, uvs.corners));
        }
        mesh.map_err(Error::new)
    }

    pub(super) fn append(&mut self, mut other: Self) -> Result<()> {
        if self.triangles.is_empty() {
            *self = other;
            return Ok(());
        }
        let (normals, uvs) =
            ([self.normals.take(), other.normals.take()], [self.uvs.take(), other.uvs.take()]);
        self.normals = join_attributes(normals, [self, &other])?;
        self.uvs = join_attributes(uvs, [self, &other])?;
        append_indexed(&mut self.positions, &mut self.triangles, &other.positions, &other.triangles)
    }

    /// Returns a copy with `transform` applied. If it mirrors, the winding is reversed so that the triangles
    /// still face outward.
    pub(super) fn transformed(&self, transform: &Transform) -> Result<Self> {
        memory::check(self.positions.len().max(self.triangles.len()), VERTEX_BYTES)?;
        let mut copy = self.clone();
        copy.positions.iter_mut().for_each(|p| *p = transform.point(Vec3::from(*p)).to_array());
        for normal in copy.normals.iter_mut().flat_map(|normals| &mut normals.values) {
            *normal = transform_normal(*normal, transform);
        }
        if transform.determinant().signum() < 0.0 {
            let normals = copy.normals.iter_mut().flat_map(|normals| normals.corners.iter_mut().flatten());
            let uvs = copy.uvs.iter_mut().flat_map(|uvs| uvs.corners.iter_mut().flatten());
            copy.triangles.iter_mut().chain(normals).chain(uvs).for_each(|corners| corners.swap(1, 2));
        }
        Ok(copy)
    }
}

/// Transforms a normal by the inverse transpose of `transform`. The result has unit length, or is zero.
pub(super) fn transform_normal(normal: [f32; 3], transform: &Transform) -> [f32; 3] {
    let ([x, y, z], n) = (transform.columns(), Vec3::from(normal) * transform.determinant().signum());
    let turned = y.cross(z) * n.x + z.cross(x) * n.y + x.cross(y) * n.z;
    turned.try_normalize().unwrap_or(Vec3::ZERO).to_array().map(|x| x as f32)
}

fn join_attributes<const N: usize>(
    [first, second]: [Option<Attribute<N>>; 2],
    meshes: [&MeshData; 2],
) -> Result<Option<Attribute<N>>> {
    if first.is_none() && second.is_none() {
        return Ok(None);
    }
    let zeros = |mesh: &MeshData| -> Result<_> {
        memory::check(mesh.positions.len(), size_of::<[f32; N]>())?;
        Ok(Attribute { values: vec![[0.0; N]; mesh.positions.len()], corners: None })
    };
    let mut first = first.map_or_else(|| zeros(meshes[0]), Ok)?;
    let second = second.map_or_else(|| zeros(meshes[1]), Ok)?;
    if first.corners.is_none() && second.corners.is_none() {
        memory::reserve(&mut first.values, second.values.len())?;
        first.values.extend(second.values);
    } else {
        let corners = first.corners.get_or_insert_with(|| meshes[0].triangles.clone());
        let more = second.corners.as_ref().unwrap_or(&meshes[1].triangles);
        append_indexed(&mut first.values, corners, &second.values, more)?;
    }
    Ok(Some(first))
}

fn append_indexed<T: Copy>(
    values: &mut Vec<T>,
    triangles: &mut Vec<[u32; 3]>,
    more_values: &[T],
    more_triangles: &[[u32; 3]],
) -> Result<()> {
    limits::vertex_number(values.len() + more_values.len())?;
    let offset = values.len() as u32;
    memory::reserve(values, more_values.len())?;
    memory::reserve(triangles, more_triangles.len())?;
    values.extend_from_slice(more_values);
    triangles.extend(more_triangles.iter().map(|corners| corners.map(|index| index + offset)));
    Ok(())
}

/// Gives consecutive indices to the vertices that one mesh uses from a pool that many meshes share. Each call
/// takes time proportional to the mesh's size, and not to the pool's.
#[derive(Default)]
pub(super) struct Renumbering {
    /// For each pool entry, its new index plus one, or zero if it has none. All are zero between calls.
    numbers: Vec<u32>,
}

impl Renumbering {
    /// Rewrites the indices in `triangles`, which must be below `pool`, and returns the old index of each new
    /// one.
    pub(super) fn compact(&mut self, triangles: &mut [[u32; 3]], pool: usize) -> Result<Vec<u32>> {
        let more = pool.saturating_sub(self.numbers.len());
        memory::reserve(&mut self.numbers, more)?;
        // The caller goes on to copy each entry that is used.
        memory::check(pool.min(3 * triangles.len()), VERTEX_BYTES)?;
        self.numbers.resize(pool.max(self.numbers.len()), 0);
        let mut used = Vec::new();
        for index in triangles.as_flattened_mut() {
            let number = &mut self.numbers[*index as usize];
            if *number == 0 {
                used.push(*index);
                *number = used.len() as u32;
            }
            *index = *number - 1;
        }
        used.iter().for_each(|&old| self.numbers[old as usize] = 0);
        Ok(used)
    }
}
