//! Reads binary and text STL. Facet normals are ignored, and the winding gives the front side.
//!
//! The `stl_io` crate (0.11) is not used, because it rounds text to `f32` and stops at the first `endsolid`.

use super::contents::Model;
use super::mesh_data::{MeshData, check_position};
use super::polygon::Triangulator;
use super::words::{Lines, Numbers, Words, quoted};
use crate::source::Source;
use crate::{Error, Place, Result, limits, memory, text};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn read(bytes: Vec<u8>, source: &mut Source) -> Result<Model> {
    let bytes = padded_text(&bytes).unwrap_or(&bytes);
    if is_text(bytes, source)? {
        read_text(&source.decode(bytes)?, source)
    } else {
        read_binary(bytes, source)
    }
}

/// Returns the text without its padding, if only zero bytes follow the `endsolid` line, as when a C string
/// buffer is saved whole.
fn padded_text(bytes: &[u8]) -> Option<&[u8]> {
    let (text, padding) = bytes.split_at(memchr::memchr(0, bytes)?);
    let last_line = text.trim_ascii_end().rsplit(|&c| c == b'\n').next()?;
    let has_end = Words(last_line).next()?.eq_ignore_ascii_case(b"endsolid");
    (has_end && padding.iter().all(|&c| c == 0)).then_some(text)
}

/// Whether the file is text. The keyword `solid` does not tell, because many binary headers start with it
/// too. A binary file is recognised by a size that matches its triangle count, or by a zero byte, which any
/// count below 2^24 contains.
fn is_text(bytes: &[u8], source: &Source) -> Result<bool> {
    let fits_binary = claimed_facets(bytes).is_some_and(|count| binary_size(count) == bytes.len() as u64);
    let head = &bytes[..bytes.len().min(1024)];
    let (text, _) = text::decode(head, source.encoding_for(head))?;
    // A binary header that is decoded as UTF-16 may lose its zero bytes, but does not then start with the keyword.
    let starts_as_text = || text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"));
    Ok(!fits_binary && !text.contains('\0') && (!head.contains(&0) || starts_as_text()))
}

fn claimed_facets(bytes: &[u8]) -> Option<u32> {
    bytes.first_chunk::<HEADER_BYTES>()?.last_chunk().copied().map(u32::from_le_bytes)
}

fn binary_size(facets: u32) -> u64 {
    HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(facets)
}

fn read_binary(bytes: &[u8], source: &mut Source) -> Result<Model> {
    let cut_off = |cause: String| Error::new(cause).at(Place::Byte(bytes.len() as u64));
    let claimed = claimed_facets(bytes).ok_or_else(|| cut_off("the file is cut off in its header".into()))?;
    let (mut facets, spare) = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>();
    let size = binary_size(claimed);
    if facets.len() < claimed as usize {
        return Err(cut_off(format!(
            "the file is cut off: its header claims {claimed} triangles, which take {size} bytes"
        )));
    }
    let rest = &bytes[size as usize..];
    if rest.iter().all(|&byte| byte <= b' ') || (rest.len() < FACET_BYTES && claimed > 0) {
        facets = &facets[..claimed as usize];
    } else if spare.is_empty() {
        // Writers that stream cannot go back to fill in the count, and those that append may forget to update
        // it.
        let counted = if claimed == 0 { "no".to_owned() } else { claimed.to_string() };
        source.warn(
            None,
            format!("the header counts {counted} triangles; read the {} that follow", facets.len()),
        );
    } else if claimed == 0 {
        return Err(cut_off("the file is cut off inside a triangle, and its header counts none".into()));
    } else {
        let cause = format!(
            "{} bytes follow the {claimed} triangles that the header counts: the file is damaged, or is several joined",
            rest.len()
        );
        return Err(Error::new(cause).at(Place::Byte(size)));
    }
    let mut builder = MeshBuilder::new();
    memory::reserve(&mut builder.mesh.triangles, facets.len())?;
    for (number, facet) in facets.iter().enumerate() {
        let floats = facet.as_chunks::<4>().0;
        let mut corners = [0; 3];
        for (corner, first) in corners.iter_mut().zip([3, 6, 9]) {
            let position = [0, 1, 2].map(|axis| f64::from(f32::from_le_bytes(floats[first + axis])));
            let offset = (HEADER_BYTES + number * FACET_BYTES + 4 * first) as u64;
            *corner = builder.vertex(position).map_err(|error| error.at(Place::Byte(offset)))?;
        }
        builder.mesh.triangles.push(corners);
    }
    let mut model = Model::default();
    model.push(source.stem(), builder.mesh);
    Ok(model)
}

fn read_text(text: &str, source: &Source) -> Result<Model> {
    let mut reader = TextSolids {
        model: Model::default(),
        default_name: source.stem(),
        name: None,
        facet: None,
        builder: MeshBuilder::new(),
        numbers: Numbers::default(),
        triangulator: Triangulator::default(),
        solids: 0,
    };
    let mut lines = Lines::new(text)?;
    while let Some(line) = lines.next() {
        reader.line(Words(line)).map_err(|error| error.at(lines.place()))?;
    }
    if reader.name.is_some() || reader.solids == 0 {
        return Err(Error::new("the file is cut off: it ends before `endsolid`").at(lines.place()));
    }
    Ok(reader.model)
}

struct TextSolids {
    model: Model,
    default_name: String,
    /// The name of the current solid, between `solid` and `endsolid`.
    name: Option<String>,
    /// The vertices of the current facet, between `facet` and `endfacet`.
    facet: Option<Vec<u32>>,
    builder: MeshBuilder,
    numbers: Numbers,
    triangulator: Triangulator,
    solids: usize,
}

impl TextSolids {
    fn line(&mut self, mut words: Words) -> Result<()> {
        while let Some(word) = words.next() {
            // Some exporters write `end facet`.
            let (ends, keyword) = match word.split_at_checked(3) {
                Some((end, [])) if end.eq_ignore_ascii_case(b"end") => {
                    (true, words.next().unwrap_or_default())
                }
                Some((end, rest)) if end.eq_ignore_ascii_case(b"end") => (true, rest),
                _ => (false, word),
            };
            let is = |expected: &str| keyword.eq_ignore_ascii_case(expected.as_bytes());
            match (&self.name, &mut self.facet, ends) {
                (_, Some(facet), false) if is("vertex") => {
                    facet.push(self.builder.vertex(self.numbers.triple(&mut words)?)?);
                }
                (_, Some(_), _) if is("outer") || is("loop") => {}
                (_, Some(_), false) if is("normal") => {
                    words.nth(2);
                }
                (_, Some(_), true) if is("facet") => self.end_facet()?,
                (_, Some(_), _) => return Err(unexpected(word, "`vertex` or `endfacet`")),
                (Some(_), None, false) if is("facet") => self.facet = Some(Vec::with_capacity(3)),
                (Some(_), None, false) if is("color") => break,
                (Some(name), None, true) if is("solid") => {
                    self.model.push(name.clone(), std::mem::take(&mut self.builder.mesh));
                    (self.name, self.solids) = (None, self.solids + 1);
                    break;
                }
                (Some(_), None, _) => return Err(unexpected(word, "`facet` or `endsolid`")),
                (None, None, false) if is("solid") => {
                    let name = words.name();
                    self.name = Some(if name.is_empty() { self.default_name.clone() } else { name });
                    break;
                }
                (None, None, _) => return Err(unexpected(word, "`solid`")),
            }
        }
        Ok(())
    }

    fn end_facet(&mut self) -> Result<()> {
        let (facet, mesh) = (self.facet.take().unwrap_or_default(), &mut self.builder.mesh);
        if facet.len() < 3 {
            return Err(Error::new(format!("a facet needs 3 vertices, and this one has {}", facet.len())));
        }
        let triangles =
            self.triangulator.split(facet.iter().map(|&vertex| mesh.positions[vertex as usize]))?;
        memory::reserve(&mut mesh.triangles, triangles.len())?;
        mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| facet[corner])));
        Ok(())
    }
}

fn unexpected(word: &[u8], expected: &str) -> Error {
    Error::new(format!("expected {expected}, found {}", quoted(word)))
}

/// Builds a mesh while merging repeated vertices, which STL stores about six times each. A direct-mapped
/// cache of recent vertices, small enough to stay in the CPU's cache, finds most repeats. Those that it
/// misses cost only memory, because queries treat equal coordinates as one vertex.
struct MeshBuilder {
    mesh: MeshData,
    recent: Vec<u32>,
}

impl MeshBuilder {
    const TABLE_BITS: u32 = 16;

    fn new() -> Self {
        Self { mesh: MeshData::default(), recent: vec![0; 1 << Self::TABLE_BITS] }
    }

    fn vertex(&mut self, position: [f64; 3]) -> Result<u32> {
        // Fibonacci hashing (Knuth) takes the top bits of a product with 2^64 divided by the golden ratio.
        let mix =
            |hash: u64, x: &f64| (hash ^ x.to_bits()).rotate_left(29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut self.recent[(position.iter().fold(0, mix) >> (64 - Self::TABLE_BITS)) as usize];
        if self.mesh.positions.get(*slot as usize) != Some(&position) {
            *slot = limits::vertex_number(self.mesh.positions.len())?;
            memory::push(&mut self.mesh.positions, check_position(position)?)?;
        }
        Ok(*slot)
    }
}
