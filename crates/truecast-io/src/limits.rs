//! Ceilings on what a small file can ask for. `docs/files.md` states them.
//!
//! Counts in a header need no ceiling: they are checked against the bytes that follow before anything is
//! allocated.

use truecast::Shape;

use crate::{Error, Result, memory};

/// Objects in a scene, instances included.
const MAX_OBJECTS: u64 = 2_000_000;
/// Triangles in a scene, counting a shared mesh once for each use.
const MAX_PLACED_TRIANGLES: u64 = 1_000_000_000;
/// Placed triangles where each use of a mesh is copied: in a weld, or in a model joined into one mesh.
const MAX_COPIED_TRIANGLES: u64 = 100_000_000;
/// Triangles of a scene file's curved panels, each of which is a short line that becomes up to 8,192.
const MAX_PANEL_TRIANGLES: u64 = 8_000_000;
/// The name of an OBJ object, which is copied into the name of each of its pieces.
const MAX_NAME_BYTES: u64 = 1024;
/// The names that a scene file copies for each use of a model, or an OBJ file for each group, with 64 bytes for each.
const MAX_ALL_NAMES_BYTES: u64 = 512 << 20;
/// A file that is read whole. This is 340 million triangles of binary STL.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 30;
/// A glTF document may have this many JSON objects, and one more for each `JSON_OBJECT_BYTES` of it. The two bytes
/// of an empty one take hundreds once read.
const JSON_OBJECT_ALLOWANCE: u64 = 4_000_000;
const JSON_OBJECT_BYTES: u64 = 32;
const PARSED_OBJECT_BYTES: usize = 800;
/// Decoded geometry may take this many bytes, plus `EXPANSION_RATIO` for each byte read from disk.
const EXPANSION_ALLOWANCE: u64 = 512 << 20;
const EXPANSION_RATIO: u64 = 100;
/// What each object counts as decoded geometry. An instance is stored in 12 bytes or more, and so pays for itself.
pub(crate) const OBJECT_BYTES: usize = 1024;

/// Counts objects and their triangles before they are made.
#[derive(Default)]
pub(crate) struct Placed {
    objects: u64,
    triangles: u64,
    name_bytes: u64,
    panel_triangles: u64,
}

impl Placed {
    pub(crate) fn add(&mut self, objects: usize, triangles_each: usize) -> Result<()> {
        self.objects = self.objects.saturating_add(objects as u64);
        self.triangles =
            self.triangles.saturating_add((objects as u64).saturating_mul(triangles_each as u64));
        at_most(self.objects, MAX_OBJECTS, "objects")?;
        at_most(self.triangles, MAX_PLACED_TRIANGLES, "placed triangles")
    }

    /// Counts the triangles of `shape` if it is a curved panel.
    pub(crate) fn add_panel(&mut self, shape: &Shape) -> Result<()> {
        let triangles = shape.as_panel().and(shape.as_mesh()).map_or(0, |mesh| mesh.triangles().len());
        self.panel_triangles += triangles as u64;
        at_most(self.panel_triangles, MAX_PANEL_TRIANGLES, "triangles of curved panels")
    }

    pub(crate) fn add_name(&mut self, name: &str) -> Result<()> {
        self.name_bytes += 64 + name.len() as u64;
        at_most(self.name_bytes, MAX_ALL_NAMES_BYTES, "bytes of names")
    }
}

pub(crate) fn check_objects(count: usize) -> Result<()> {
    at_most(count as u64, MAX_OBJECTS, "objects")
}

pub(crate) fn check_json_objects(json: &[u8]) -> Result<()> {
    let limit = JSON_OBJECT_ALLOWANCE + json.len() as u64 / JSON_OBJECT_BYTES;
    let objects = memchr::memchr_iter(b'{', json).count();
    at_most(objects as u64, limit, "JSON objects")?;
    // Embedded data is held as text, and twice more while it is decoded.
    memory::check(1, objects.saturating_mul(PARSED_OBJECT_BYTES).saturating_add(json.len().saturating_mul(4)))
}

pub(crate) fn check_copied_triangles(counts: impl Iterator<Item = usize>) -> Result<()> {
    at_most(counts.map(|count| count as u64).sum(), MAX_COPIED_TRIANGLES, "triangles to weld or join")
}

pub(crate) fn check_name(name: String) -> Result<String> {
    at_most(name.len() as u64, MAX_NAME_BYTES, "bytes in a name").map(|()| name)
}

/// A count of vertices as a `u32`, with `u32::MAX` left free to mean none.
pub(crate) fn vertex_number(count: usize) -> Result<u32> {
    at_most(count as u64, u64::from(u32::MAX - 1), "vertices").map(|()| count as u32)
}

fn at_most(count: u64, limit: u64, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(format!("{count} {what} are more than the limit of {limit}")));
    }
    Ok(())
}

/// The bytes that decompression and reuse of data may still produce.
pub(crate) struct Expansion {
    left: u64,
}

impl Expansion {
    pub(crate) fn new() -> Self {
        Self { left: EXPANSION_ALLOWANCE }
    }

    pub(crate) fn earn(&mut self, bytes_read: usize) {
        self.left += EXPANSION_RATIO * bytes_read as u64;
    }

    pub(crate) fn spend(&mut self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(bytes_each as u64);
        self.left = self.left.checked_sub(bytes).ok_or_else(|| {
            Error::new(format!(
                "{count} elements would expand the geometry past the limit of {} MiB plus {EXPANSION_RATIO} \
                 times the size of the files",
                EXPANSION_ALLOWANCE >> 20
            ))
        })?;
        // What is decoded is often copied once more on its way into a mesh.
        memory::check(count, 2 * bytes_each)
    }

    #[cfg(feature = "draco")]
    pub(crate) fn left(&self) -> u64 {
        self.left
    }
}
