//! Traverses the glTF node hierarchy, and computes the transforms of nodes and instances.

use truecast::{Quat, Transform, Vec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Document, Instancing, Node, with_entry};
use crate::{Error, Result};

/// How far the first three entries of a matrix's last row may be from zero: a hundred `f32` roundings of 1.
const LAST_ROW_ROUNDING: f64 = 100.0 * f32::EPSILON as f64;

const NO_ROTATION: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// The nodes in an order in which every parent comes before its children.
pub(super) struct Hierarchy {
    /// Each node with its parent: the default scene depth first, and then any joints outside that scene, with
    /// their ancestors.
    order: Vec<(usize, Option<usize>)>,
    /// How many entries of `order` are in the default scene.
    shown: usize,
    node_count: usize,
    /// The transform of the whole scene, which is the parent of the root nodes.
    root: Transform,
}

impl Hierarchy {
    pub(super) fn of(document: &Document) -> Result<Self> {
        let mut pending: Vec<_> = roots(document)?.into_iter().rev().map(|root| (root, None)).collect();
        let node_count = document.nodes.len();
        let (mut order, mut reached) = (Vec::new(), vec![false; node_count]);
        while let Some((index, parent)) = pending.pop() {
            with_entry(&document.nodes, "node", index, |node| {
                // Visiting each node only once keeps the traversal linear in the size of the file.
                if std::mem::replace(&mut reached[index], true) {
                    return Err(Error::new("it is reached twice: it has two parents, or is part of a cycle"));
                }
                order.push((index, parent));
                pending.extend(node.children.iter().rev().map(|&child| (child, Some(index))));
                Ok(())
            })?;
        }
        let (shown, mut parents) = (order.len(), vec![None; node_count]);
        for (index, node) in document.nodes.iter().enumerate() {
            node.children.iter().filter(|&&it| it < node_count).for_each(|&it| parents[it] = Some(index));
        }
        for &joint in document.skins.iter().flat_map(|skin| &skin.joints).filter(|&&it| it < node_count) {
            let first = order.len();
            let line = std::iter::successors(Some(joint), |&node| parents[node]);
            let unseen = line.take_while(|&node| !std::mem::replace(&mut reached[node], true));
            order.extend(unseen.map(|node| (node, parents[node])));
            order[first..].reverse();
        }
        let center = document.extensions.relative_to_center.as_ref().map_or([0.0; 3], |it| it.center);
        Ok(Self { order, shown, node_count, root: Transform::from_translation(center) })
    }

    /// The nodes of the default scene.
    pub(super) fn shown(&self) -> &[(usize, Option<usize>)] {
        &self.order[..self.shown]
    }

    /// For each node of the default scene, whether `holds` is true for it and for all its ancestors.
    pub(super) fn inherited(&self, holds: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut flags = vec![false; self.node_count];
        for &(index, parent) in self.shown() {
            flags[index] = parent.is_none_or(|parent| flags[parent]) && holds(index);
        }
        flags
    }

    /// Computes the world transform of each node. `local` gives a node's transform relative to its parent.
    pub(super) fn worlds(&self, local: impl Fn(usize) -> Result<Transform>) -> Result<Vec<Transform>> {
        let mut worlds = vec![Transform::IDENTITY; self.node_count];
        for &(index, parent) in &self.order {
            worlds[index] = parent.map_or(self.root, |parent| worlds[parent]) * local(index)?;
        }
        Ok(worlds)
    }
}

fn roots(document: &Document) -> Result<Vec<usize>> {
    if !document.scenes.is_empty() {
        return with_entry(&document.scenes, "scene", document.scene.unwrap_or(0), |scene| {
            Ok(scene.nodes.clone())
        });
    }
    let children: std::collections::HashSet<_> =
        document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

/// A node's transform relative to its parent.
pub(super) fn local(node: &Node) -> Result<Transform> {
    match &node.matrix {
        // Exporters leave rounding errors in the last row, but larger values there mean that the matrix is
        // transposed.
        Some(matrix) if [3, 7, 11].iter().any(|&at| matrix[at].abs() > LAST_ROW_ROUNDING) => Err(Error::new(
            "its matrix does not end in the row 0, 0, 0, 1: glTF lists a matrix column by column",
        )),
        Some(matrix) => Ok(from_matrix(matrix)),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

pub(super) fn from_matrix(matrix: &[f64; 16]) -> Transform {
    let [x, y, z, translation] =
        [0, 4, 8, 12].map(|at| Vec3::new(matrix[at], matrix[at + 1], matrix[at + 2]));
    Transform::from_columns([x, y, z], translation)
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Result<Transform> {
    let [x, y, z, w] = rotation.unwrap_or(NO_ROTATION);
    let rotation = Quat::from_xyzw(x, y, z, w).map_err(Error::new)?;
    Ok(Transform::from_parts(translation.unwrap_or([0.0; 3]), rotation, scale.unwrap_or([1.0; 3])))
}

/// The arrays of `EXT_mesh_gpu_instancing`.
pub(super) struct Instances {
    count: usize,
    translations: Option<Accessor<3>>,
    rotations: Option<Accessor<4>>,
    scales: Option<Accessor<3>>,
}

impl Instances {
    pub(super) fn open(buffers: &mut Buffers, json: &Instancing) -> Result<Self> {
        let accessors = &buffers.document.accessors;
        let count_of =
            |&index: &usize| with_entry(accessors, "accessor", index, |accessor| Ok(accessor.count));
        let counts = json.attributes.values().map(count_of).collect::<Result<Vec<_>>>()?;
        if counts.windows(2).any(|pair| pair[0] != pair[1]) {
            return Err(Error::new(format!("its instance arrays differ in length: {counts:?}")));
        }
        let array = |name: &str| json.attributes.get(name).copied();
        Ok(Self {
            count: counts.first().copied().unwrap_or(1),
            translations: array("TRANSLATION").map(|index| Accessor::open(buffers, index)).transpose()?,
            rotations: array("ROTATION").map(|index| Accessor::open(buffers, index)).transpose()?,
            scales: array("SCALE").map(|index| Accessor::open(buffers, index)).transpose()?,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    /// An instance's transform relative to its node.
    pub(super) fn transform(&self, instance: usize) -> Result<Transform> {
        compose(
            self.translations.as_ref().map(|array| array.get(instance)),
            self.rotations.as_ref().map(|array| array.get(instance)),
            self.scales.as_ref().map(|array| array.get(instance)),
        )
    }
}
