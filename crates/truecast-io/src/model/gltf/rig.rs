//! A glTF model's meshes, nodes, skins and animations, which can be posed without the file.

use std::collections::BTreeMap;

use truecast::Transform;

use super::clip::{Clip, Property};
use super::deform::{Deformer, Skin, check_posed};
use super::json::{Node, with_entry};
use super::nodes::{self, Hierarchy};
use crate::model::contents::{Model, Piece};
use crate::model::mesh_data::MeshData;
use crate::{Error, Place, Result};

pub(crate) struct Rig {
    pub(super) nodes: Vec<Node>,
    pub(super) hierarchy: Hierarchy,
    /// The skins that the parts use, by glTF index.
    pub(super) skins: BTreeMap<usize, Skin>,
    /// The animations that were read, by glTF index.
    pub(super) clips: BTreeMap<usize, Clip>,
    pub(super) meshes: Vec<MeshData>,
    /// One for each mesh.
    pub(super) deformers: Vec<Deformer>,
    pub(super) parts: Vec<Part>,
    /// For each node, whether its visibility is constant, because no animation changes it or that of an
    /// ancestor.
    pub(super) has_constant_visibility: Vec<bool>,
}

/// A node that has triangles.
pub(super) struct Part {
    pub(super) node: usize,
    pub(super) name: String,
    pub(super) mesh: usize,
    pub(super) skin: Option<usize>,
    /// The weights of its morph targets in the rest pose.
    pub(super) weights: Vec<f64>,
    /// If the node is instanced, each instance's transform relative to it.
    pub(super) instances: Option<Vec<Transform>>,
}

/// A part in one pose.
pub(crate) struct Posed {
    /// The world transform of each of the part's objects.
    pub(crate) transforms: Vec<Transform>,
    /// The deformed mesh, if the part has a skin or morph targets.
    pub(crate) mesh: Option<MeshData>,
    /// Whether it is shown, if an animation can change that.
    pub(crate) is_visible: Option<bool>,
}

impl Rig {
    /// Poses each part at `seconds` into an animation, or at rest for `None`.
    pub(crate) fn pose(&self, animation: Option<usize>, seconds: f64) -> Result<Vec<Posed>> {
        let (mut moved, mut toggled) = (BTreeMap::<usize, Node>::new(), BTreeMap::new());
        if let Some((number, clip)) = animation.and_then(|number| self.clips.get_key_value(&number)) {
            for track in &clip.tracks {
                let locate = |error: Error| error.at(Place::Part(format!("animation {number}")));
                let value = track.at(seconds).map_err(locate)?;
                let node = moved.entry(track.node).or_insert_with(|| self.nodes[track.node].placement());
                match track.property {
                    Property::Translation => node.translation = value.try_into().ok(),
                    Property::Rotation => node.rotation = value.try_into().ok(),
                    Property::Scale => node.scale = value.try_into().ok(),
                    Property::Weights => node.weights = Some(value),
                    Property::Visible => _ = toggled.insert(track.node, value[0] != 0.0),
                }
            }
        }
        let worlds = self.hierarchy.worlds(|index| {
            with_entry(&self.nodes, "node", index, |node| nodes::local(moved.get(&index).unwrap_or(node)))
        })?;
        let visible = self
            .hierarchy
            .inherited(|node| toggled.get(&node).copied().unwrap_or(self.nodes[node].is_visible()));
        let joints: BTreeMap<_, _> =
            self.skins.iter().map(|(&number, skin)| (number, skin.matrices(&worlds))).collect();
        let pose = |part: &Part| {
            let weights =
                moved.get(&part.node).and_then(|node| node.weights.as_ref()).unwrap_or(&part.weights);
            let (deformer, mut transform, mut mesh) = (&self.deformers[part.mesh], worlds[part.node], None);
            if part.skin.is_some() || deformer.has_targets() {
                let mesh = mesh.insert(self.meshes[part.mesh].clone());
                deformer.morph(mesh, weights);
                if let Some(skin) = part.skin {
                    transform = deformer.skin(mesh, &joints[&skin], &transform);
                }
                check_posed(mesh).map_err(|error| part.locate(error))?;
            }
            let transforms = match &part.instances {
                Some(instances) => instances.iter().map(|&instance| transform * instance).collect(),
                None => vec![transform],
            };
            Ok(Posed {
                transforms,
                mesh,
                is_visible: (!self.has_constant_visibility[part.node]).then_some(visible[part.node]),
            })
        };
        self.parts.iter().map(pose).collect()
    }

    /// The length of each animation that was read.
    pub(crate) fn durations(&self) -> impl Iterator<Item = f64> {
        self.clips.values().map(Clip::seconds)
    }

    /// Returns the model in one pose. Rigid meshes are moved into it rather than copied, since later poses do
    /// not need them.
    pub(crate) fn take_model(&mut self, animation: Option<usize>, seconds: f64) -> Result<Model> {
        let (mut model, mut shared) = (Model::default(), BTreeMap::new());
        let posed = self.pose(animation, seconds)?;
        let mut is_needed = vec![false; self.meshes.len()];
        self.parts.iter().zip(&posed).for_each(|(part, posed)| is_needed[part.mesh] |= posed.mesh.is_some());
        for (part, posed) in self.parts.iter().zip(posed) {
            let (stored, next) = (&mut self.meshes[part.mesh], model.meshes.len());
            let mesh = if posed.mesh.is_some() { next } else { *shared.entry(part.mesh).or_insert(next) };
            if mesh == next {
                let stored = || if is_needed[part.mesh] { stored.clone() } else { std::mem::take(stored) };
                model.meshes.push(posed.mesh.unwrap_or_else(stored));
            }
            for (instance, transform) in posed.transforms.into_iter().enumerate() {
                let name = match part.instances {
                    Some(_) => format!("{}/{instance}", part.name),
                    None => part.name.clone(),
                };
                model
                    .place(Piece { name, mesh, transform, is_visible: posed.is_visible.unwrap_or(true) })
                    .map_err(|error| part.locate(error))?;
            }
        }
        self.name_parents(&mut model);
        Ok(model)
    }

    /// Adds a parent for each node that has no triangles of its own. Nodes are in depth-first order, so the
    /// pieces under each are a contiguous range.
    fn name_parents(&self, model: &mut Model) {
        let mut own = vec![0; self.nodes.len()];
        for part in &self.parts {
            own[part.node] = part.instances.as_ref().map_or(1, Vec::len);
        }
        let mut whole = own.clone();
        for &(node, parent) in self.hierarchy.shown().iter().rev() {
            parent.into_iter().for_each(|parent| whole[parent] += whole[node]);
        }
        let mut first = 0;
        for &(node, _) in self.hierarchy.shown() {
            if own[node] == 0 {
                model.add_parent(self.nodes[node].name.clone(), first..first + whole[node]);
            }
            first += own[node];
        }
    }
}

impl Part {
    fn locate(&self, error: Error) -> Error {
        error.at(Place::Part(format!("node {}", self.node)))
    }
}
