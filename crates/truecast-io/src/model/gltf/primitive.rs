//! Reads a glTF mesh by concatenating the triangles of its primitives.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::deform::{Deformer, UsedVertices, influence_sets};
use super::json::{self, Primitive, with_entry};
use super::vertex_arrays::Arrays;
use crate::model::mesh_data::{Attribute, MeshData, Renumbering, check_position};
use crate::{Error, Place, Result};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Which of a mesh's deformation data a node uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DeformationUse {
    pub(super) skin: bool,
    pub(super) targets: bool,
}

pub(super) fn is_lines_or_points(primitive: &Primitive) -> bool {
    primitive.mode.is_some_and(|mode| mode < TRIANGLES)
}

pub(super) fn read_mesh(
    buffers: &mut Buffers,
    mesh: &json::Mesh,
    uses: DeformationUse,
    renumbering: &mut Renumbering,
) -> Result<(MeshData, Deformer)> {
    let (mut data, mut deformer) = (MeshData::default(), Deformer::default());
    for primitive in mesh.primitives.iter().filter(|primitive| !is_lines_or_points(primitive)) {
        // The format says to skip a primitive that has no positions.
        let Some(&positions) = primitive.attributes.get("POSITION") else { continue };
        check_has_data(buffers, primitive, positions)?;
        let mut arrays = match &primitive.extensions.draco {
            #[cfg(feature = "draco")]
            Some(draco) => super::draco::decode(buffers, primitive, draco, uses.skin)?,
            #[cfg(not(feature = "draco"))]
            Some(_) => return Err(Error::new("it is compressed, and this build lacks the `draco` feature")),
            None => open_arrays(buffers, primitive, positions, uses.skin)?,
        };
        let vertices = &renumbering.compact(&mut arrays.triangles, arrays.positions.len())?;
        let used = UsedVertices { vertices, first: data.positions.len() };
        deformer.add_skin(buffers, &arrays.influences, used)?;
        if uses.targets {
            deformer.add_targets(buffers, &primitive.targets, used)?;
        }
        let part = gather(buffers, arrays, vertices);
        data.append(part.map_err(|error| error.at(Place::Part(format!("accessor {positions}"))))?)?;
    }
    Ok((data, deformer))
}

/// Refuses positions that have no data. The format defines them as all zeros, but in practice the data is in
/// an extension that we do not know.
fn check_has_data(buffers: &Buffers, primitive: &Primitive, positions: usize) -> Result<()> {
    let in_draco = primitive.extensions.draco.iter().any(|draco| draco.attributes.contains_key("POSITION"));
    with_entry(&buffers.document.accessors, "accessor", positions, |json| {
        let has_data = in_draco || json.buffer_view.is_some() || json.sparse.is_some();
        has_data.then_some(()).ok_or_else(|| Error::new("these positions have no data"))
    })
}

fn open_arrays(
    buffers: &mut Buffers,
    primitive: &Primitive,
    positions: usize,
    is_skinned: bool,
) -> Result<Arrays> {
    let document = buffers.document;
    let positions = Accessor::open(buffers, positions)?;
    let indices = primitive.indices.map(|index| Accessor::<1>::open(buffers, index)).transpose()?;
    buffers
        .decode_budget
        .charge(indices.as_ref().map_or(positions.len(), Accessor::len), size_of::<u32>())?;
    let corners = match indices.zip(primitive.indices) {
        Some((indices, index)) => {
            with_entry(&document.accessors, "accessor", index, |_| indices.indices(positions.len()))?
        }
        None => (0..positions.len() as u32).collect(),
    };
    let attribute = |name: &str| primitive.attributes.get(name).copied();
    Ok(Arrays {
        triangles: assemble(&corners, primitive.mode.unwrap_or(TRIANGLES))?,
        normals: attribute("NORMAL").map(|index| Accessor::open(buffers, index)).transpose()?,
        uvs: attribute("TEXCOORD_0").map(|index| Accessor::open(buffers, index)).transpose()?,
        influences: influence_sets(|name| {
            attribute(name).filter(|_| is_skinned).map(|index| Accessor::open(buffers, index)).transpose()
        })?,
        positions,
    })
}

fn assemble(corners: &[u32], mode: u32) -> Result<Vec<[u32; 3]>> {
    let steps = corners.windows(3);
    match (mode, corners.as_chunks()) {
        (TRIANGLES, (triangles, [])) => Ok(triangles.to_vec()),
        (TRIANGLES, _) => Err(Error::new(format!("{} corners do not make whole triangles", corners.len()))),
        (STRIP, _) => {
            Ok(steps.enumerate().map(|(step, w)| [w[0], w[1 + step % 2], w[2 - step % 2]]).collect())
        }
        (FAN, _) => Ok(steps.map(|w| [w[1], w[2], corners[0]]).collect()),
        _ => Err(Error::new(format!("{mode} is not a primitive mode"))),
    }
}

/// Decodes the vertices that the triangles use.
fn gather(buffers: &mut Buffers, arrays: Arrays, used: &[u32]) -> Result<MeshData> {
    let count = arrays.positions.len();

    buffers.decode_budget.charge(used.len(), size_of::<[f64; 3]>())?;
    let position = |&vertex: &u32| {
        let position = check_position(arrays.positions.get(vertex as usize));
        position.map_err(|error| error.about(format_args!("element {vertex}")))
    };
    Ok(MeshData {
        positions: used.iter().map(position).collect::<Result<_>>()?,
        normals: arrays.normals.map(|normals| gather_attribute(&normals, used, count)).transpose()?,
        uvs: arrays.uvs.map(|uvs| gather_attribute(&uvs, used, count)).transpose()?,
        triangles: arrays.triangles,
    })
}

fn gather_attribute<const N: usize>(array: &Accessor<N>, used: &[u32], count: usize) -> Result<Attribute<N>> {
    if array.len() < count {
        return Err(Error::new(format!("its {count} positions have only {} normals or UVs", array.len())));
    }
    Ok(Attribute::new(
        used.iter().map(|&vertex| array.get(vertex as usize).map(|x| x as f32)).collect(),
        None,
    ))
}
