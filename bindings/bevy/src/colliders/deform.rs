//! Applies morph targets and linear blend skinning on the CPU. It repeats what Bevy's vertex shader does, because the
//! shader's result never leaves the GPU.

use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Mat4, Vec3};

use super::meshes::MeshData;
use crate::Problem;
use crate::hierarchy::WorldTransforms;
pub(crate) use weights::MorphWeightsParam;

pub(super) struct Deformer {
    pub(super) source: Arc<MeshData>,
    /// Each joint with its inverse bind pose. This is empty if there is no skin.
    joints: Vec<(Entity, Affine3A)>,
    /// The joint matrices that the last vertices were computed from. `weights` holds the morph weights likewise.
    palette: Vec<Affine3A>,
    weights: Vec<f32>,
}

impl Deformer {
    pub(super) fn new(source: Arc<MeshData>, skin: Option<(&[Entity], &[Mat4])>) -> Result<Self, Problem> {
        let count = source.mesh.vertex_count();
        if !source.displacements.len().is_multiple_of(count) {
            return Err(Problem::BadMesh(
                "the mesh's morph targets do not each have one value for every vertex",
            ));
        }
        let mut joints = Vec::new();
        if let Some((entities, bind_poses)) = skin {
            joints.extend(entities.iter().copied().zip(bind_poses.iter().copied().map(Affine3A::from_mat4)));
            if source.influences.len() != count {
                return Err(Problem::BadMesh("the mesh does not have joints and weights for every vertex"));
            }
            if source.influences.iter().flat_map(weighted).any(|(joint, _)| joint >= joints.len()) {
                return Err(Problem::BadMesh("a vertex names a joint that the skin or its bind poses lack"));
            }
        }
        Ok(Self { source, joints, palette: Vec::new(), weights: Vec::new() })
    }

    /// Whether there is a skin. Skinned vertices are in world space, as Bevy ignores the transform of the mesh's own
    /// entity.
    pub(super) fn is_skinned(&self) -> bool {
        !self.joints.is_empty()
    }

    pub(super) fn needs_update(&self, moved: &EntityHashSet, weights: &[f32]) -> bool {
        weights != self.weights
            || (!moved.is_empty() && self.joints.iter().any(|joint| moved.contains(&joint.0)))
    }

    /// Reads the present joint matrices and morph weights, and returns whether they differ from the last ones.
    pub(super) fn update_pose(
        &mut self,
        world_transforms: &mut WorldTransforms<'_>,
        weights: &[f32],
    ) -> Result<bool, Problem> {
        let palette = self
            .joints
            .iter()
            .map(|&(joint, bind_pose)| Ok(world_transforms.of_existing(joint)?.affine() * bind_pose));
        let palette = palette.collect::<Result<Vec<_>, Problem>>()?;
        let differs = palette != self.palette || weights != self.weights;
        (self.palette, self.weights) = (palette, weights.to_vec());
        Ok(differs)
    }

    pub(super) fn vertices(&self) -> Vec<[f32; 3]> {
        let mut points: Vec<_> = self.source.positions().collect();
        let targets = self.source.displacements.chunks(points.len().max(1));
        for (target, &weight) in targets.zip(&self.weights).filter(|pair| *pair.1 != 0.0) {
            points.iter_mut().zip(target).for_each(|(point, &displacement)| *point += displacement * weight);
        }
        if self.is_skinned() {
            for (point, influences) in points.iter_mut().zip(&self.source.influences) {
                let share =
                    |(joint, weight): (usize, f32)| self.palette[joint].transform_point3(*point) * weight;
                *point = weighted(influences).map(share).sum::<Vec3>();
            }
        }
        points.into_iter().map(Into::into).collect()
    }
}

/// Iterates over the joints that influence a vertex. Those with a weight of zero are skipped, because exporters put
/// arbitrary joint indices there.
fn weighted(&(joints, weights): &([u16; 4], [f32; 4])) -> impl Iterator<Item = (usize, f32)> + use<> {
    joints.into_iter().map(usize::from).zip(weights).filter(|influence| influence.1 != 0.0)
}

#[cfg(feature = "morph")]
mod weights {
    use bevy_ecs::entity_disabling::Disabled;
    use bevy_ecs::prelude::*;
    use bevy_ecs::system::SystemParam;
    use bevy_mesh::morph::{MeshMorphWeights, MorphWeights};

    #[derive(SystemParam)]
    pub(crate) struct MorphWeightsParam<'w, 's> {
        own: Query<'w, 's, &'static MeshMorphWeights, Allow<Disabled>>,
        shared: Query<'w, 's, &'static MorphWeights, Allow<Disabled>>,
    }

    impl MorphWeightsParam<'_, '_> {
        pub(crate) fn of(&self, entity: Entity) -> &[f32] {
            match self.own.get(entity) {
                Ok(MeshMorphWeights::Value { weights }) => weights,
                Ok(&MeshMorphWeights::Reference(owner)) => {
                    self.shared.get(owner).map_or(&[], |it| it.weights())
                }
                Err(_) => &[],
            }
        }
    }
}

#[cfg(not(feature = "morph"))]
mod weights {
    use std::marker::PhantomData;

    use bevy_ecs::prelude::*;
    use bevy_ecs::system::SystemParam;

    #[derive(SystemParam)]
    pub(crate) struct MorphWeightsParam<'w, 's>(PhantomData<(&'w (), &'s ())>);

    impl MorphWeightsParam<'_, '_> {
        pub(crate) fn of(&self, _: Entity) -> &[f32] {
            &[]
        }
    }
}
