//! CAD drawings: the curves of model space seen from above, and new drawings with their wiring repaired.
//!
//! ```
//! use truecast_io::drawing::{Drawing, Wiring};
//!
//! let drawing = Drawing::load("../../samples/flat.dxf")?;
//! let wiring = Wiring::new(&drawing, &["WIRES"], &["WALLS"], 1e-6)?;
//! assert_eq!(wiring.plan().meetings().crossings.len(), 4);
//! # Ok::<(), truecast_io::Error>(())
//! ```
//!
//! DXF is read here, tag by tag, and an edit changes only the bytes of the entities that it replaces. The crates for
//! DXF write a file anew from their own model: `acadrust` turned an R12 drawing into R2000, and `dxf` refused one.

mod dwg;
mod edit;
mod emit;
mod encoding;
mod entities;
mod expand;
mod file;
mod fills;
mod limits;
mod multiline;
mod picture;
mod smooth;
mod tags;
mod wiring;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use truecast::Vec2;
use truecast::planar::Polyline;
pub use wiring::Wiring;

use crate::moment::Moment;
use crate::source::Source;
use crate::{Error, Result};
use entities::Look;
use file::File;

const MAX_SUGGESTIONS: usize = 5;

/// A DXF or DWG drawing.
pub struct Drawing {
    path: PathBuf,
    file: File,
    layers: Vec<String>,
    /// The curves, and then the outlines.
    strokes: Vec<Stroke>,
    curves: usize,
    skipped: BTreeMap<String, u64>,
    unread: BTreeSet<Unread>,
    /// The layer of each insert that does not take it from another.
    insert_layers: HashMap<usize, usize>,
    warnings: Vec<String>,
    is_converted: bool,
}

/// One curve entity or one [outline](Drawing::outlines), as placed. An entity of a block gives a stroke for each time that the block is inserted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stroke {
    /// Its centre line, seen from above. Ellipses and splines are followed by arcs, to a millionth of their size.
    pub path: Polyline,
    /// Its place in [`Drawing::layers`].
    pub layer: usize,
    look: Look,
    /// The entity itself, then each insert that places it, from the innermost.
    chain: Vec<usize>,
    /// Tells apart the entities of model space, and the cells of an array.
    device: usize,
}

/// Something in model space that may draw walls or wires and could not be read, such as another program's own object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Unread {
    /// Its type, as [`Drawing::skipped`] counts it.
    pub kind: String,
    /// The handle of the entity of model space that is it, or that inserts it. A damaged DWG record has none.
    pub handle: String,
    /// The place in [`Drawing::layers`] of a layer that it may draw on, or `None` if that may be any.
    pub layer: Option<usize>,
    /// The layers of the inserts that place it.
    insert_layers: BTreeSet<usize>,
}

/// Whether a file is meant as a drawing: it is named `.dxf` or `.dwg`.
pub fn is_drawing(path: impl AsRef<Path>) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("dxf") || extension.eq_ignore_ascii_case("dwg")
}

impl Drawing {
    /// Reads ASCII or binary DXF from R12 on, or with the feature `dwg`, DWG. They are told apart by their contents.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), None).map_err(|error| error.in_file(path))
    }

    /// As [`Drawing::load`], for a DXF file that names the wrong code page or none: `gbk` or `shift_jis`, say.
    pub fn load_with_encoding(path: impl AsRef<Path>, encoding: &str) -> Result<Self> {
        let encoding = encoding::named(encoding).ok_or_else(|| {
            Error::new(format_args!(
                "no encoding is called `{encoding}`; try gbk, big5, shift_jis, utf-8 or ansi_1251"
            ))
        })?;
        Self::read(path.as_ref(), Some(encoding)).map_err(|error| error.in_file(path))
    }

    fn read(path: &Path, encoding: Option<&'static encoding_rs::Encoding>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut moment = Moment::default();
        let mut source = Source::new(path, false, &mut moment, &mut warnings);
        let bytes = source.read()?;
        let is_converted = dwg::is_dwg(&bytes);
        let (bytes, left_out) =
            if is_converted { dwg::to_dxf(bytes, &mut source)? } else { (bytes, Vec::new()) };
        let file = File::parse(bytes, encoding)?;
        let expand::Expanded { layers, mut strokes, outlines, skipped, unread, insert_layers } =
            expand::model_space(&file, &left_out, &mut source)?;
        let (path, curves) = (path.to_owned(), strokes.len());
        strokes.extend(outlines);
        Ok(Self {
            path,
            file,
            layers,
            strokes,
            curves,
            skipped,
            unread,
            insert_layers,
            warnings,
            is_converted,
        })
    }

    /// The names in the layer table, then any others that entities use.
    pub fn layers(&self) -> &[String] {
        &self.layers
    }

    /// The place in [`Drawing::layers`] of a name, in any letter case. If there is none, the error lists near matches.
    pub fn layer(&self, name: &str) -> Result<usize> {
        let wanted = name.to_lowercase();
        if let Some(layer) = self.layers.iter().position(|layer| layer.to_lowercase() == wanted) {
            return Ok(layer);
        }
        let likeness = |layer: &str| {
            // A layer from a referenced drawing has that drawing's name in front.
            let layer = layer.to_lowercase();
            let own = layer.rsplit(['$', '|']).next().unwrap_or(&layer);
            strsim::jaro_winkler(&wanted, own).max(strsim::normalized_levenshtein(&wanted, &layer))
                + f64::from(u8::from(layer.contains(&wanted)))
        };
        let mut near: Vec<_> =
            self.layers.iter().map(|layer| (likeness(layer), format!("`{layer}`"))).collect();
        near.retain(|(likeness, _)| *likeness > 0.7);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<_> = near.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect();
        let advice = match near.is_empty() {
            true if !name.is_ascii() => {
                "`truecast info` lists them; if they are garbled, use --encoding".to_owned()
            }
            true => "`truecast info` lists them".to_owned(),
            false => format!("did you mean {}?", near.join(" or ")),
        };
        Err(Error::new(format_args!("no layer is called `{name}`; {advice}")).in_file(&self.path))
    }

    /// The curves of model space, with blocks expanded. No layer is hidden, but invisible entities are.
    pub fn strokes(&self) -> &[Stroke] {
        &self.strokes[..self.curves]
    }

    /// The edges of the hatches, solids, traces, faces and multilines of model space. An entity may have several.
    pub fn outlines(&self) -> &[Stroke] {
        &self.strokes[self.curves..]
    }

    /// The layer of a stroke, and those of the inserts that place it.
    fn layers_of(&self, stroke: &Stroke) -> impl Iterator<Item = usize> {
        let inserts = stroke.chain[1..].iter().filter_map(|insert| self.insert_layers.get(insert));
        [stroke.layer].into_iter().chain(inserts.copied())
    }

    /// The handle of the entity of model space that is a stroke, or that inserts it. Where the file has no handles,
    /// it is `#` and the entity's number in the file.
    pub fn handle(&self, stroke: &Stroke) -> String {
        stroke.chain.last().map_or_else(String::new, |&entity| self.file.handle(entity))
    }

    /// For a stroke from a block, the handle of its entity in the block.
    pub fn handle_in_block(&self, stroke: &Stroke) -> Option<String> {
        (stroke.chain.len() > 1).then(|| self.file.handle(stroke.chain[0]))
    }

    /// How many placed entities of each type gave no curve or outline, such as texts or those of paper space.
    pub fn skipped(&self) -> &BTreeMap<String, u64> {
        &self.skipped
    }

    /// What the user should be told, such as that skipped entities may hold geometry.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The least and the greatest corner of the box around all [curves](Drawing::strokes), if there are any.
    pub fn bounds(&self) -> Option<[Vec2; 2]> {
        bounds(self.strokes().iter().map(|stroke| &stroke.path))
    }

    /// The length of all [curves](Drawing::strokes).
    pub fn length(&self) -> f64 {
        self.strokes().iter().fold(0.0, |sum, stroke| sum + stroke.path.length())
    }
}

fn bounds<'a>(paths: impl Iterator<Item = &'a Polyline>) -> Option<[Vec2; 2]> {
    paths.map(Polyline::bounds).reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])])
}

impl std::fmt::Debug for Drawing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Drawing").field("path", &self.path).finish_non_exhaustive()
    }
}
