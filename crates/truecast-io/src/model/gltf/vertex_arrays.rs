//! The data of one glTF primitive, whether it comes from plain accessors or from the Draco decoder.

use super::accessor::Accessor;
use super::deform::InfluenceSet;

/// A primitive's triangles and the vertex arrays that they index.
pub(super) struct Arrays {
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) positions: Accessor<3>,
    pub(super) normals: Option<Accessor<3>>,
    pub(super) uvs: Option<Accessor<2>>,
    pub(super) influences: Vec<InfluenceSet>,
}
