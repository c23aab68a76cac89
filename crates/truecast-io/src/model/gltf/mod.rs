//! Reads the default scene of a glTF 2.0 or GLB file, in any pose. Each node or instance that has triangles
//! becomes a piece of the model.
//!
//! The document is read with `serde_json`, as `gltf` 1.4 has no support for Draco, meshopt or instancing,
//! and its mesh reader gives positions as f32 only, where quantized files hold integers.

mod accessor;
mod buffers;
mod clip;
mod deform;
#[cfg(feature = "draco")]
mod draco;
mod glb;
mod json;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod primitive;
mod rig;
mod vertex_arrays;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::contents::Model;
use super::mesh_data::{MeshData, Renumbering};
use crate::limits::{self, OBJECT_BYTES, SceneBudget};
use crate::source::Source;
use crate::{Error, Place, Result};
use buffers::Buffers;
use clip::{Clip, Property};
use deform::{Deformer, Skin};
use json::{Document, Node, with_entry};
use nodes::{Hierarchy, Instances};
use primitive::DeformationUse;
use rig::Part;
pub(crate) use rig::Rig;

pub(super) fn read(bytes: Vec<u8>, source: &mut Source) -> Result<Model> {
    let mut chosen = None;
    let mut rig = read_rig(bytes, source, |source, names| {
        chosen = source.moment.choose(names);
        chosen.into_iter().collect()
    })?;
    let mut model = rig.take_model(chosen, source.moment.seconds())?;
    model.bake_flattened().map(|()| model)
}

/// Reads a model and some of its animations. `choose` is given the animations' names, and returns the indices
/// of those to read. Errors in the others are not noticed.
pub(crate) fn read_rig(
    bytes: Vec<u8>,
    source: &mut Source,
    choose: impl FnOnce(&mut Source, &[&str]) -> Vec<usize>,
) -> Result<Rig> {
    let size = bytes.len();
    let (json, binary_chunk) = glb::split(bytes.into())?;
    limits::check_json_objects(&json)?;
    let document = Document::parse(&source.decode(&json)?)?;
    let hierarchy = Hierarchy::of(&document)?;
    let names: Vec<_> = document.animations.iter().map(|it| it.name.as_deref().unwrap_or("")).collect();
    let chosen = choose(source, &names);
    let mut buffers = Buffers::new(&document, binary_chunk, source);
    buffers.decode_budget.add_file_bytes(size);
    let mut clips = BTreeMap::new();
    for number in chosen {
        let read = |json| Clip::read(&mut buffers, json);
        clips.insert(number, with_entry(&document.animations, "animation", number, read)?);
    }
    let animated = |property: Property| -> HashSet<usize> {
        let tracks = clips.values().flat_map(|clip| &clip.tracks);
        tracks.filter(|track| track.property == property).map(|track| track.node).collect()
    };
    let toggled = animated(Property::Visible);
    let may_be_visible =
        hierarchy.inherited(|node| document.nodes[node].is_visible() || toggled.contains(&node));
    let has_constant_visibility = hierarchy.inherited(|node| !toggled.contains(&node));
    let mut reader = GltfReader {
        buffers,
        meshes: Vec::new(),
        deformers: Vec::new(),
        skins: BTreeMap::new(),
        numbers: HashMap::new(),
        morphing: animated(Property::Weights),
        renumbering: Renumbering::default(),
        budget: SceneBudget::default(),
    };
    let mut parts = Vec::new();
    for &(index, parent) in hierarchy.shown().iter().filter(|(index, _)| may_be_visible[*index]) {
        let parent = parent.map(|parent| &document.nodes[parent]);
        parts.extend(with_entry(&document.nodes, "node", index, |node| reader.part(node, index, parent))?);
    }
    let GltfReader { meshes, deformers, skins, .. } = { reader };
    warn_of_skipped(&document, &hierarchy, source);
    Ok(Rig {
        nodes: document.nodes,
        hierarchy,
        skins,
        clips,
        meshes,
        deformers,
        parts,
        has_constant_visibility,
    })
}

struct GltfReader<'a> {
    buffers: Buffers<'a>,
    meshes: Vec<MeshData>,
    deformers: Vec<Deformer>,
    skins: BTreeMap<usize, Skin>,
    /// The index in `meshes` of each glTF mesh read so far.
    numbers: HashMap<(usize, DeformationUse), usize>,
    /// The nodes whose morph weights are animated.
    morphing: HashSet<usize>,
    renumbering: Renumbering,
    budget: SceneBudget,
}

impl GltfReader<'_> {
    fn part(&mut self, node: &Node, index: usize, parent: Option<&Node>) -> Result<Option<Part>> {
        let Some(number) = node.mesh else { return Ok(None) };
        let json = with_entry(&self.buffers.document.meshes, "mesh", number, Ok)?;
        let weights = node.weights.as_ref().unwrap_or(&json.weights);
        let targets = self.morphing.contains(&index) || weights.iter().any(|&weight| weight != 0.0);
        let mesh = self.mesh(number, DeformationUse { skin: node.skin.is_some(), targets })?;
        let triangles = self.meshes[mesh].triangles.len();
        if triangles == 0 {
            return Ok(None);
        }
        let skin = node.skin.zip(self.deformers[mesh].last_joint());
        let skin = skin.map(|(skin, last_joint)| self.skin(skin, last_joint)).transpose()?;
        if skin.is_some() || self.deformers[mesh].has_targets() {
            // A deformed node gets its own copy of the mesh, so charge for that.
            let (data, decode_budget) = (&self.meshes[mesh], &mut self.buffers.decode_budget);
            decode_budget.charge(data.positions.len(), size_of::<[f64; 3]>())?;
            decode_budget.charge(triangles, size_of::<[u32; 3]>())?;
            decode_budget.charge(weights.len(), size_of::<f64>())?;
        }
        // Tools that quantize meshes move a named node's mesh to an unnamed child that holds the scale, so
        // the parent's name is the last resort.
        let given = [&node.name, &json.name, parent.map_or(&None, |parent| &parent.name)];
        let name = given.into_iter().flatten().find(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("node{index}"), String::clone);
        let instances =
            node.extensions.instancing.as_ref().map(|json| Instances::open(&mut self.buffers, json));
        let instances = instances.transpose()?;
        let count = instances.as_ref().map_or(1, Instances::len);
        self.budget.add(count, triangles)?;
        self.buffers.decode_budget.charge(count, OBJECT_BYTES + name.len())?;
        let instances = instances.map(|all| (0..count).map(|it| all.transform(it)).collect()).transpose()?;
        let weights = if self.deformers[mesh].has_targets() { weights.clone() } else { Vec::new() };
        Ok(Some(Part { node: index, name, mesh, skin, weights, instances }))
    }

    fn mesh(&mut self, index: usize, uses: DeformationUse) -> Result<usize> {
        if let Some(&known) = self.numbers.get(&(index, uses)) {
            return Ok(known);
        }
        let document = self.buffers.document;
        let read = |mesh| primitive::read_mesh(&mut self.buffers, mesh, uses, &mut self.renumbering);
        let (mesh, deformer) = with_entry(&document.meshes, "mesh", index, read)?;
        self.meshes.push(mesh);
        self.deformers.push(deformer);
        Ok(*self.numbers.entry((index, uses)).or_insert(self.meshes.len() - 1))
    }

    fn skin(&mut self, index: usize, last_joint: usize) -> Result<usize> {
        if !self.skins.contains_key(&index) {
            let skins = &self.buffers.document.skins;
            let skin = with_entry(skins, "skin", index, |json| Skin::read(&mut self.buffers, json))?;
            self.skins.insert(index, skin);
        }
        match self.skins[&index].len() {
            count if last_joint < count => Ok(index),
            count => {
                Err(Error::new(format!("its mesh uses joint {last_joint}, and skin {index} has {count}")))
            }
        }
    }
}

fn warn_of_skipped(document: &Document, hierarchy: &Hierarchy, source: &mut Source) {
    let has_lines = |mesh: usize| document.meshes[mesh].primitives.iter().any(primitive::is_lines_or_points);
    let first =
        hierarchy.shown().iter().find(|(index, _)| document.nodes[*index].mesh.is_some_and(has_lines));
    if let Some((index, _)) = first {
        let place = Place::Part(format!("node {index}"));
        source.warn(Some(place), "skipped lines and points, which have no surface");
    }
}
