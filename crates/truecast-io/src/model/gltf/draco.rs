//! Decodes primitives that use `KHR_draco_mesh_compression`, with the `draco-core` crate.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::deform::influence_sets;
use super::json::{Draco, Primitive, with_entry};
use super::vertex_arrays::Arrays;
use crate::{Error, Result, memory};

const FLOAT: u32 = 5126;
/// The decoder's working memory for a face, roughly: its corner tables and the face itself.
const BYTES_PER_FACE: u64 = 48;

pub(super) fn decode(
    buffers: &mut Buffers,
    primitive: &Primitive,
    draco: &Draco,
    is_skinned: bool,
) -> Result<Arrays> {
    let packed = buffers.view(draco.buffer_view)?;
    let document = buffers.document;
    with_entry(&document.buffer_views, "buffer view", draco.buffer_view, |_| {
        let room = buffers.decode_budget.left();
        let limits =
            DecodeLimits::default().with_max_faces(room / BYTES_PER_FACE).with_max_decoded_bytes(room);
        // The decoder cannot report a lack of memory, so its needs are estimated beforehand from the
        // accessors' counts.
        let counts = primitive
            .attributes
            .values()
            .chain(&primitive.indices)
            .filter_map(|&it| document.accessors.get(it));
        let count = counts.map(|accessor| accessor.count).fold(0, usize::saturating_add);
        memory::check(count.min((room / BYTES_PER_FACE) as usize), BYTES_PER_FACE as usize)?;
        let mut mesh = Mesh::new();
        let decoded =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(&packed).with_limits(limits), &mut mesh);
        decoded.map_err(|error| Error::new(format!("its Draco data cannot be decoded: {error}")))?;
        buffers.decode_budget.charge(mesh.num_faces(), size_of::<[u32; 3]>())?;
        let triangles: Vec<[u32; 3]> = mesh.faces().iter().map(|face| face.map(|point| point.0)).collect();
        let positions = attribute(buffers, &mesh, primitive, draco, "POSITION")?;
        let positions = positions.ok_or_else(|| Error::new("its Draco data has no positions"))?;
        if triangles.as_flattened().iter().any(|&point| point as usize >= positions.len()) {
            return Err(Error::new("its Draco data has a vertex index that is out of range"));
        }
        Ok(Arrays {
            triangles,
            positions,
            normals: attribute(buffers, &mesh, primitive, draco, "NORMAL")?,
            uvs: attribute(buffers, &mesh, primitive, draco, "TEXCOORD_0")?,
            influences: influence_sets(|name| {
                if is_skinned { attribute(buffers, &mesh, primitive, draco, name) } else { Ok(None) }
            })?,
        })
    })
}

fn attribute<const N: usize>(
    buffers: &mut Buffers,
    mesh: &Mesh,
    primitive: &Primitive,
    draco: &Draco,
    name: &str,
) -> Result<Option<Accessor<N>>> {
    let Some(&index) = primitive.attributes.get(name) else { return Ok(None) };
    // An attribute that the extension does not list is stored in the ordinary way.
    let Some(&id) = draco.attributes.get(name) else { return Accessor::open(buffers, index).map(Some) };
    let stored = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id));
    let stored = stored.filter(|stored| usize::from(stored.num_components()) == N);
    let stored =
        stored.ok_or_else(|| Error::new(format!("its Draco data has no attribute {id} fit for {name}")))?;
    buffers.decode_budget.charge(mesh.num_points(), N * size_of::<f32>())?;
    let bytes: Vec<u8> =
        stored.read_f32s(mesh.num_points(), N).into_iter().flat_map(f32::to_le_bytes).collect();
    let floats = Accessor::new(&bytes.into(), 0, 0, mesh.num_points(), FLOAT)?;
    // The decoder converts integers to floats unscaled, and the accessor says whether they are normalized.
    with_entry(&buffers.document.accessors, "accessor", index, |json| floats.normalized_as(json)).map(Some)
}
