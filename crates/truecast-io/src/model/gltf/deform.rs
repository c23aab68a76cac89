//! Deforms meshes by morph targets and by linear blend skinning.

use truecast::{Transform, Vec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{self, Attributes, with_entry};
use crate::model::mesh_data::{MeshData, check_position, transform_normal};
use crate::{Error, Result};

pub(super) struct Skin {
    /// Each joint's node, and its inverse bind matrix.
    joints: Vec<(usize, Transform)>,
}

impl Skin {
    pub(super) fn read(buffers: &mut Buffers, json: &json::Skin) -> Result<Self> {
        let binds =
            json.inverse_bind_matrices.map(|index| Accessor::<16>::open(buffers, index)).transpose()?;
        if let Some(found) = binds.as_ref().map(Accessor::len).filter(|&found| found < json.joints.len()) {
            let count = json.joints.len();
            return Err(Error::new(format!("its {count} joints have only {found} inverse bind matrices")));
        }
        let joint = |(place, &node): (usize, &usize)| {
            with_entry(&buffers.document.nodes, "node", node, |_| Ok(()))?;
            let bind = binds.as_ref().map(|binds| super::nodes::from_matrix(&binds.get(place)));
            Ok((node, bind.unwrap_or_default()))
        };
        Ok(Self { joints: json.joints.iter().enumerate().map(joint).collect::<Result<_>>()? })
    }

    pub(super) fn len(&self) -> usize {
        self.joints.len()
    }

    /// Returns the skinning matrices, which map the stored mesh to world space for each joint.
    pub(super) fn matrices(&self, worlds: &[Transform]) -> Vec<Transform> {
        self.joints.iter().map(|&(node, bind)| worlds[node] * bind).collect()
    }
}

/// A pair of `JOINTS_n` and `WEIGHTS_n`.
pub(super) type InfluenceSet = [Accessor<4>; 2];

/// Opens all the pairs of joint and weight attributes of a primitive.
pub(super) fn influence_sets(
    mut open: impl FnMut(&str) -> Result<Option<Accessor<4>>>,
) -> Result<Vec<InfluenceSet>> {
    let mut sets = Vec::new();
    loop {
        let number = sets.len();
        match [open(&format!("JOINTS_{number}"))?, open(&format!("WEIGHTS_{number}"))?] {
            [Some(joints), Some(weights)] => sets.push([joints, weights]),
            [None, None] => return Ok(sets),
            _ => return Err(Error::new(format!("it has only one of JOINTS_{number} and WEIGHTS_{number}"))),
        }
    }
}

/// The weight of one joint on one vertex.
struct Influence {
    vertex: u32,
    joint: u32,
    weight: f64,
}

/// The vertices that a morph target moves, and by how much.
#[derive(Default)]
struct MorphTarget {
    positions: Vec<(u32, Vec3)>,
    normals: Vec<(u32, Vec3)>,
}

/// The skin weights and morph targets of one mesh.
#[derive(Default)]
pub(super) struct Deformer {
    /// Sorted by vertex and then by joint. Duplicates of a vertex along a seam may list their joints in any
    /// order, and they get exactly the same position only if their sums are evaluated in the same order.
    influences: Vec<Influence>,
    targets: Vec<MorphTarget>,
}

/// The accessor indices of the vertices that a primitive uses, and the index that the first of them has in
/// the combined mesh.
#[derive(Clone, Copy)]
pub(super) struct UsedVertices<'a> {
    pub(super) vertices: &'a [u32],
    pub(super) first: usize,
}

impl UsedVertices<'_> {
    fn numbered(&self) -> impl Iterator<Item = (u32, usize)> {
        (self.first..).zip(self.vertices).map(|(new, &stored)| (new as u32, stored as usize))
    }

    fn check(&self, what: &str, length: usize) -> Result<()> {
        match self.vertices.iter().find(|&&vertex| vertex as usize >= length) {
            Some(vertex) => Err(Error::new(format!("vertex {vertex} has no {what}: there are {length}"))),
            None => Ok(()),
        }
    }
}

impl Deformer {
    pub(super) fn add_skin(
        &mut self,
        buffers: &mut Buffers,
        sets: &[InfluenceSet],
        used: UsedVertices,
    ) -> Result<()> {
        let Some([first_joints, _]) = sets.first() else { return Ok(()) };
        sets.as_flattened().iter().try_for_each(|array| used.check("joints or weights", array.len()))?;
        buffers.decode_budget.charge(used.vertices.len(), 4 * sets.len() * size_of::<Influence>())?;
        let mut own = Vec::new();
        for (vertex, stored) in used.numbered() {
            own.clear();
            for [joints, weights] in sets {
                own.extend(joints.get(stored).into_iter().zip(weights.get(stored)).filter(|it| it.1 != 0.0));
            }
            if own.is_empty() {
                // Viewers bind a vertex without weights to its first joint, rather than move it to the
                // origin.
                own.push((first_joints.get(stored)[0], 1.0));
            }
            own.sort_by(|a, b| a.0.total_cmp(&b.0));
            let total: f64 = own.iter().map(|it| it.1).sum();
            if !(total > 0.0 && total.is_finite() && own.iter().all(|it| it.0 >= 0.0 && it.0.fract() == 0.0))
            {
                return Err(Error::new(format!("vertex {stored} has unusable joints and weights: {own:?}")));
            }
            let share = |&(joint, weight)| Influence { vertex, joint: joint as u32, weight: weight / total };
            self.influences.extend(own.iter().map(share));
        }
        Ok(())
    }

    pub(super) fn add_targets(
        &mut self,
        buffers: &mut Buffers,
        json: &[Attributes],
        used: UsedVertices,
    ) -> Result<()> {
        self.targets.resize_with(json.len().max(self.targets.len()), MorphTarget::default);
        for (target, attributes) in self.targets.iter_mut().zip(json) {
            for (name, moves) in [("POSITION", &mut target.positions), ("NORMAL", &mut target.normals)] {
                let Some(&index) = attributes.get(name) else { continue };
                let array = Accessor::<3>::open(buffers, index)?;
                used.check(&format!("morph offset in accessor {index}"), array.len())?;
                let before = moves.len();
                let all = used.numbered().map(|(vertex, stored)| (vertex, Vec3::from(array.get(stored))));
                moves.extend(all.filter(|it| it.1 != Vec3::ZERO));
                buffers.decode_budget.charge(used.vertices.len(), 1)?;
                buffers.decode_budget.charge(moves.len() - before, size_of::<(u32, Vec3)>())?;
            }
        }
        Ok(())
    }

    /// The highest joint index that any vertex uses.
    pub(super) fn last_joint(&self) -> Option<usize> {
        self.influences.iter().map(|influence| influence.joint as usize).max()
    }

    pub(super) fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    pub(super) fn morph(&self, mesh: &mut MeshData, weights: &[f64]) {
        for (target, &weight) in self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for &(vertex, offset) in &target.positions {
                let position = &mut mesh.positions[vertex as usize];
                *position = (Vec3::from(*position) + offset * weight).to_array();
            }
            for &(vertex, offset) in &target.normals {
                let Some(normals) = &mut mesh.normals else { break };
                let normal = &mut normals.values[vertex as usize];
                let moved = (Vec3::from(*normal) + offset * weight).to_array().map(|x| x as f32);
                *normal = if moved.iter().all(|x| x.is_finite()) { moved } else { [0.0; 3] };
            }
        }
    }

    /// Skins the vertices that have weights with `joints`, and moves the others by `rigid`.
    ///
    /// Returns the transform that the object must have. If the joints mostly mirror the mesh, that is a
    /// mirror, and the vertices are mirrored to match. The triangles then face outward without a change of
    /// winding.
    pub(super) fn skin(&self, mesh: &mut MeshData, joints: &[Transform], rigid: &Transform) -> Transform {
        let signs: Vec<_> =
            joints.iter().map(|joint| if joint.determinant() < 0.0 { -1.0 } else { 1.0 }).collect();
        let handedness: f64 = self.influences.iter().map(|it| signs[it.joint as usize] * it.weight).sum();
        let mirror =
            if handedness < 0.0 { Transform::from_scale([-1.0, 1.0, 1.0]) } else { Transform::IDENTITY };
        let mut groups = self.influences.chunk_by(|a, b| a.vertex == b.vertex).peekable();
        for (vertex, position) in mesh.positions.iter_mut().enumerate() {
            let own = groups.next_if(|group| group[0].vertex as usize == vertex);
            let map = mirror * own.map_or(*rigid, |own| blend(own, joints));
            *position = map.point(*position).to_array();
            if let Some(normals) = &mut mesh.normals {
                normals.values[vertex] = transform_normal(normals.values[vertex], &map);
            }
        }
        mirror
    }
}

fn blend(influences: &[Influence], joints: &[Transform]) -> Transform {
    let (mut columns, mut translation) = ([Vec3::ZERO; 3], Vec3::ZERO);
    for &Influence { joint, weight, .. } in influences {
        let joint = &joints[joint as usize];
        columns.iter_mut().zip(joint.columns()).for_each(|(sum, column)| *sum += column * weight);
        translation += joint.translation() * weight;
    }
    Transform::from_columns(columns, translation)
}

pub(super) fn check_posed(mesh: &MeshData) -> Result<()> {
    let checked = mesh.positions.iter().try_for_each(|&position| check_position(position).map(drop));
    checked.map_err(|error| Error::new(format!("once posed, {}", error.cause())))
}
