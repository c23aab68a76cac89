//! The node hierarchy: where each node and each instance stands in the world.

use truecast::{Quat, Transform, Vec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Document, Instancing, Node, with_entry};
use crate::{Error, Result};

const NO_ROTATION: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// The nodes of the default scene, depth first, each with its world transform. `local` gives a node's
/// transform within its parent.
pub(super) fn world_transforms(
    document: &Document,
    local: impl Fn(&Node) -> Result<Transform>,
) -> Result<Vec<(usize, Transform)>> {
    let mut pending: Vec<_> =
        roots(document)?.into_iter().rev().map(|root| (root, Transform::IDENTITY)).collect();
    let (mut placed, mut reached) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        with_entry(&document.nodes, "node", index, |node| {
            // With one visit a node, no depth or branching can make the walk longer than the file.
            if std::mem::replace(&mut reached[index], true) {
                return Err(Error::new("it is reached twice: it has two parents, or is part of a cycle"));
            }
            let world = parent * local(node)?;
            placed.push((index, world));
            pending.extend(node.children.iter().rev().map(|&child| (child, world)));
            Ok(())
        })?;
    }
    Ok(placed)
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

/// A node's transform as the file gives it, with no animation.
pub(super) fn at_rest(node: &Node) -> Result<Transform> {
    match node.matrix {
        Some(matrix) => {
            let [x, y, z, translation] =
                [0, 4, 8, 12].map(|at| Vec3::new(matrix[at], matrix[at + 1], matrix[at + 2]));
            Ok(Transform::from_columns([x, y, z], translation))
        }
        None => compose(node.translation, node.rotation, node.scale),
    }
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

    /// An instance's transform within its node.
    pub(super) fn transform(&self, instance: usize) -> Result<Transform> {
        compose(
            self.translations.as_ref().map(|array| array.get(instance)),
            self.rotations.as_ref().map(|array| array.get(instance)),
            self.scales.as_ref().map(|array| array.get(instance)),
        )
    }
}
