//! The parts of the glTF 2.0 schema that affect geometry. Materials, textures and the rest are ignored.

use serde::Deserialize;

use crate::{Error, Place, Result};

/// Names, or prefixes of names, of the extensions that a file may require. The first seven affect geometry
/// and are read, as is `KHR_animation_pointer`. The others affect only appearance or behaviour.
const KNOWN_EXTENSIONS: [&str; 21] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "CESIUM_RTC",
    "KHR_node_selectability",
    "KHR_node_hoverability",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_techniques_webgl",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_xmp",
    "EXT_mesh_features",
    "EXT_structural_metadata",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Asset,
    extensions_required: Vec<String>,
    pub(super) extensions: DocumentExtensions,
    pub(super) scene: Option<usize>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skins: Vec<Skin>,
    pub(super) animations: Vec<Animation>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<BufferView>,
    pub(super) buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
pub(super) struct DocumentExtensions {
    #[serde(rename = "CESIUM_RTC")]
    pub(super) relative_to_center: Option<RelativeToCenter>,
}

/// The origin of the scene's coordinates, from `CESIUM_RTC`.
#[derive(Deserialize)]
pub(super) struct RelativeToCenter {
    pub(super) center: [f64; 3],
}

#[derive(Default, Deserialize)]
struct Asset {
    version: String,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub(super) nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) children: Vec<usize>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extensions: NodeExtensions,
}

impl Node {
    /// The node's own visibility in the rest pose. It is also hidden if an ancestor is.
    pub(super) fn is_visible(&self) -> bool {
        self.extensions.visibility.as_ref().and_then(|visibility| visibility.visible).unwrap_or(true)
    }

    /// Returns a copy of the node's transform properties alone, for an animation to modify.
    pub(super) fn placement(&self) -> Self {
        let Self { matrix, translation, rotation, scale, .. } = *self;
        Self { matrix, translation, rotation, scale, ..Self::default() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<usize>,
    pub(super) inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub(super) name: Option<String>,
    pub(super) channels: Vec<Channel>,
    pub(super) samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub(super) sampler: usize,
    pub(super) target: Target,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Target {
    pub(super) node: Option<usize>,
    pub(super) path: String,
    pub(super) extensions: TargetExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub(super) pointer: Option<Pointer>,
}

#[derive(Deserialize)]
pub(super) struct Pointer {
    pub(super) pointer: String,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub(super) input: usize,
    pub(super) output: usize,
    pub(super) interpolation: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub(super) attributes: Attributes,
}

/// Accessors, or Draco attributes, by name.
pub(super) type Attributes = std::collections::BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub(super) name: Option<String>,
    pub(super) primitives: Vec<Primitive>,
    pub(super) weights: Vec<f64>,
}

impl Mesh {
    pub(super) fn target_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<usize>,
    pub(super) mode: Option<u32>,
    #[serde(default)]
    pub(super) targets: Vec<Attributes>,
    #[serde(default)]
    pub(super) extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "draco"), expect(dead_code))]
pub(super) struct Draco {
    pub(super) buffer_view: usize,
    pub(super) attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<usize>,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) component_type: u32,
    #[serde(default)]
    pub(super) normalized: bool,
    pub(super) count: usize,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: usize,
    pub(super) indices: SparseArray,
    pub(super) values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseArray {
    pub(super) buffer_view: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    /// Only the indices have one.
    #[serde(default)]
    pub(super) component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub(super) buffer: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    #[serde(default)]
    pub(super) byte_stride: usize,
    #[serde(default)]
    pub(super) extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), expect(dead_code))]
pub(super) struct Meshopt {
    pub(super) buffer: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    pub(super) byte_stride: usize,
    pub(super) count: usize,
    pub(super) mode: String,
    pub(super) filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
    pub(super) byte_length: usize,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self> {
        // Some writers pad a GLB's JSON with zeros.
        let text = text.trim_end_matches('\0');
        let document: Self = serde_json::from_str(text).or_else(|error| {
            // Other versions of glTF have another schema, so report the version rather than the first field
            // that does not fit.
            #[derive(Deserialize)]
            struct AnyVersion {
                asset: Asset,
            }
            serde_json::from_str(text).map_or(Ok(()), |any: AnyVersion| any.asset.check_version())?;
            let cause = if error.is_eof() { "the file is cut off" } else { "not valid glTF" };
            Err(Error::new(format!("{cause}: {error}")).at(Place::Line(error.line() as u64)))
        })?;
        document.asset.check_version()?;
        let is_known = |name: &&String| KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known));
        match document.extensions_required.iter().find(|name| !is_known(name)) {
            Some(name) => {
                Err(Error::new(format!("the file requires `{name}`, an extension that is not read")))
            }
            None => Ok(document),
        }
    }
}

impl Asset {
    fn check_version(&self) -> Result<()> {
        match self.version.split('.').next() {
            Some("2") => Ok(()),
            Some("") => Err(Error::new("not a glTF file: it has no `asset.version`")),
            _ => Err(Error::new(format!("this is glTF {}, and only glTF 2 is read", self.version))),
        }
    }
}

/// Calls `read` on an entry of one of the document's lists, and sets that entry as the place of any error.
pub(super) fn with_entry<'a, T, R>(
    list: &'a [T],
    kind: &str,
    index: usize,
    read: impl FnOnce(&'a T) -> Result<R>,
) -> Result<R> {
    let missing = || Error::new(format!("{kind} {index} does not exist: the file has {}", list.len()));
    read(list.get(index).ok_or_else(missing)?)
        .map_err(|error| error.at(Place::Part(format!("{kind} {index}"))))
}
