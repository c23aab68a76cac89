//! glTF 2.0 and GLB: the default scene at rest, with a piece for each node or instance that has triangles.
//!
//! The document is read with `serde_json`, as `gltf` 1.4 has no support for Draco, meshopt or instancing,
//! and its mesh reader gives positions as f32 only, where quantized files hold integers.

mod accessor;
mod buffers;
#[cfg(feature = "draco")]
mod draco;
mod glb;
mod json;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod primitive;

use std::collections::HashMap;

use truecast::Transform;

use super::mesh_data::Renumbering;
use super::{Model, Piece};
use crate::limits::Placed;
use crate::source::Source;
use crate::{Place, Result};
use buffers::Buffers;
use json::{Document, Node, with_entry};
use nodes::Instances;

pub(super) fn read(bytes: Vec<u8>, source: &mut Source) -> Result<Model> {
    let size = bytes.len();
    let (json, binary_chunk) = glb::split(bytes.into())?;
    let document = Document::parse(&json)?;
    let placed = nodes::world_transforms(&document, nodes::at_rest)?;
    let mut reader = Reader {
        buffers: Buffers::new(&document, binary_chunk, source),
        model: Model::default(),
        meshes: HashMap::new(),
        renumbering: Renumbering::default(),
        placed: Placed::default(),
        parents: document
            .nodes
            .iter()
            .flat_map(|node| node.children.iter().map(move |&child| (child, node)))
            .collect(),
    };
    reader.buffers.expansion.earn(size);
    for &(index, world) in &placed {
        with_entry(&document.nodes, "node", index, |node| reader.place(node, index, world))?;
    }
    let model = reader.model;
    warn_of_skipped(&document, &placed, source);
    Ok(model)
}

struct Reader<'a> {
    buffers: Buffers<'a>,
    model: Model,
    /// The number in `model` of each glTF mesh read so far.
    meshes: HashMap<usize, usize>,
    renumbering: Renumbering,
    placed: Placed,
    parents: HashMap<usize, &'a Node>,
}

impl Reader<'_> {
    fn place(&mut self, node: &Node, index: usize, world: Transform) -> Result<()> {
        let Some(json_mesh) = node.mesh else { return Ok(()) };
        let mesh = self.mesh(json_mesh)?;
        let triangles = self.model.meshes[mesh].triangles.len();
        if triangles == 0 {
            return Ok(());
        }
        // Optimisers that quantize move a named node's mesh to a nameless child, which holds the scale.
        let parent = self.parents.get(&index).map_or(&None, |parent| &parent.name);
        let given = [&node.name, &self.buffers.document.meshes[json_mesh].name, parent];
        let name = given.into_iter().flatten().find(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("node{index}"), String::clone);
        let instances =
            node.extensions.instancing.as_ref().map(|json| Instances::open(&mut self.buffers, json));
        let instances = instances.transpose()?;
        let count = instances.as_ref().map_or(1, Instances::len);
        self.placed.add(count, triangles)?;
        self.buffers.expansion.spend(count, name.len())?;
        let Some(instances) = instances else {
            return self.model.place(Piece { name, mesh, transform: world });
        };
        (0..count).try_for_each(|instance| {
            let transform = world * instances.transform(instance)?;
            self.model.place(Piece { name: format!("{name}/{instance}"), mesh, transform })
        })
    }

    fn mesh(&mut self, index: usize) -> Result<usize> {
        if let Some(&known) = self.meshes.get(&index) {
            return Ok(known);
        }
        let document = self.buffers.document;
        let read = |mesh| primitive::read_mesh(&mut self.buffers, mesh, &mut self.renumbering);
        self.model.meshes.push(with_entry(&document.meshes, "mesh", index, read)?);
        Ok(*self.meshes.entry(index).or_insert(self.model.meshes.len() - 1))
    }
}

fn warn_of_skipped(document: &Document, placed: &[(usize, Transform)], source: &mut Source) {
    let mut warn_of_first = |applies: fn(&Node, &json::Mesh) -> bool, cause: &str| {
        let has_it = |node: &Node| node.mesh.is_some_and(|mesh| applies(node, &document.meshes[mesh]));
        if let Some((index, _)) = placed.iter().find(|(index, _)| has_it(&document.nodes[*index])) {
            source.warn(Some(Place::Part(format!("node {index}"))), cause);
        }
    };
    warn_of_first(
        |_, mesh| mesh.primitives.iter().any(primitive::is_lines_or_points),
        "skipped lines and points, which have no surface",
    );
    warn_of_first(
        |node, mesh| {
            node.skin.is_some() || node.weights.as_ref().unwrap_or(&mesh.weights).iter().any(|&w| w != 0.0)
        },
        "skins and morph targets are not applied: meshes have their stored shape",
    );
}
