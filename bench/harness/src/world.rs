//! The description of a scene with instances, from which each engine builds its own.

use interface::Instance;

use crate::model::MeshData;

/// A scene of untransformed meshes and instances.
#[derive(Default)]
pub struct World {
    /// The meshes that have no transform.
    pub static_meshes: Vec<MeshData>,
    /// Those meshes merged into one, which is the fastest form for the rivals.
    pub(crate) ground: MeshData,
    pub meshes: Vec<MeshData>,
    pub instances: Vec<Instance>,
    /// Whether the only instanced mesh is the unit cube. An engine that has box primitives then uses those.
    pub has_boxes: bool,
    /// Whether objects are added one at a time, in an engine that can also add them together.
    pub is_added_singly: bool,
}

impl World {
    pub(crate) fn of_static_meshes(static_meshes: Vec<MeshData>) -> Self {
        let mut ground = MeshData::default();
        static_meshes.iter().for_each(|piece| ground.append(piece));
        Self { static_meshes, ground, ..Self::default() }
    }

    /// Calls `work` with this world in the C layout that the rivals take.
    pub(crate) fn with_c_layout<R>(&self, work: impl FnOnce(interface::World) -> R) -> R {
        let meshes: Vec<_> = self.meshes.iter().map(MeshData::triangles).collect();
        let (ground, instances) = (self.ground.triangles(), self.instances[..].into());
        work(interface::World { ground, meshes: meshes[..].into(), instances })
    }
}
