//! Reads Wavefront OBJ: vertices, UVs, normals, polygon faces, objects and groups.
//!
//! The `tobj` crate (4.0) is not used, because it splits every face as a fan, which is wrong for concave
//! faces, and its errors have no line number.

mod groups;
mod pool;

use super::contents::Model;
use super::faces::{Faces, NONE};
use super::mesh_data::{MeshData, Renumbering, check_position};
use super::words::{Lines, Numbers, Words, quoted};
use crate::source::Source;
use crate::{Error, Place, Result, limits, memory};
use groups::{Groups, NamedFaces};
use pool::Pool;

/// Statements that do not affect polygon surfaces, or that only support `surf`.
const IGNORED: &str = "usemtl mtllib s mg vp vc cstype deg bmat step curv2 parm trim hole scrv sp end con \
                       bevel c_interp d_interp lod usemap maplib shadow_obj trace_obj ctech stech";

pub(super) fn read(bytes: Vec<u8>, source: &mut Source) -> Result<Model> {
    let text = source.decode(&bytes)?;
    let mut reader = ObjReader::default();
    let mut lines = Lines::new(&text)?;
    let mut joined = Vec::new();
    let has_open_end = !text.ends_with('\n');
    while let Some(mut line) = lines.next() {
        reader.line = lines.number();
        if continues(line) {
            joined.clear();
            while let Some(start) = line.trim_ascii_end().strip_suffix(b"\\") {
                joined.extend(start.iter().chain(b" "));
                line = lines
                    .next()
                    .ok_or_else(|| Error::new("the file is cut off after `\\`").at(lines.place()))?;
            }
            joined.extend(line);
            line = &joined;
        }
        reader.may_be_cut = has_open_end && lines.is_at_end();
        reader.statement(Words(line)).map_err(|error| error.at(Place::Line(reader.line)))?;
    }
    drop(text);
    drop(bytes);
    reader.finish(source)
}

/// Whether the statement continues on the next line. A final backslash in a comment or a name is taken to be
/// the end of a Windows path instead.
fn continues(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"\\")
        && !line.contains(&b'#')
        && !matches!(Words(line).next(), Some(b"o" | b"g" | b"usemtl" | b"mtllib"))
}

#[derive(Default)]
struct ObjReader {
    line: u64,
    /// Whether this is the last line and has no line ending, so that it may be truncated.
    may_be_cut: bool,
    numbers: Numbers,
    positions: Pool<[f64; 3]>,
    uvs: Pool<[f32; 2]>,
    normals: Pool<[f32; 3]>,
    groups: Groups,
    /// The index and the line of each vertex that is not finite or is out of range. That is an error only if
    /// a face uses it.
    unusable: Vec<(u32, u64)>,
    /// The first line of each kind of statement that was skipped, for warnings.
    lines_and_points: Option<u64>,
    edge_as_face: Option<u64>,
    unknown: Option<(u64, String)>,
}

impl ObjReader {
    fn statement(&mut self, mut words: Words) -> Result<()> {
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword {
            b"v" | b"V" => {
                let position = self.numbers.triple(&mut words)?;
                if check_position(position).is_err() {
                    memory::push(&mut self.unusable, (self.positions.values().len() as u32, self.line))?;
                }
                // A weight or a colour may follow. Anything but numbers means that two lines were run
                // together.
                words.try_for_each(|word| self.numbers.parse(word).map(drop))?;
                self.positions.push(position, self.may_be_cut)
            }
            b"vn" | b"VN" => {
                self.normals.push(self.numbers.triple(&mut words)?.map(|x| x as f32), self.may_be_cut)
            }
            b"vt" | b"VT" => {
                let u = self.numbers.parse(words.next().ok_or_else(|| Error::new("`vt` needs a number"))?)?;
                let v = words.next().map_or(Ok(0.0), |word| self.numbers.parse(word))?;
                self.uvs.push([u as f32, v as f32], self.may_be_cut)
            }
            b"f" | b"F" | b"fo" => self.face(words),
            b"o" | b"O" => {
                self.groups.start_object(limits::check_name(words.name())?);
                Ok(())
            }
            b"g" | b"G" => {
                self.groups.start_group(words.name());
                Ok(())
            }
            _ => self.skip(keyword),
        }
    }

    fn skip(&mut self, keyword: &[u8]) -> Result<()> {
        if matches!(keyword, b"l" | b"p" | b"curv") {
            self.lines_and_points.get_or_insert(self.line);
        } else if keyword.eq_ignore_ascii_case(b"surf") {
            return Err(Error::new("free-form surfaces are not read: export a polygon mesh"));
        } else if !keyword[0].is_ascii_alphabetic()
            || !keyword.iter().all(|c| c.is_ascii_alphabetic() || b"_2".contains(c))
        {
            // It may be a damaged vertex, and skipping that would shift every later index.
            return Err(Error::new(format!("{} is not an OBJ statement", quoted(keyword))));
        } else if !IGNORED.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(keyword)) {
            self.unknown.get_or_insert_with(|| (self.line, quoted(keyword)));
        }
        Ok(())
    }

    fn face(&mut self, words: Words) -> Result<()> {
        let faces = self.groups.faces()?;
        let (mut size, mut first_form) = (0, None);
        for word in words {
            let [vertex, uv, normal] = parse_corner(word).ok_or_else(|| {
                Error::new(format!("{} is not a corner such as `7` or `7/2/5`", quoted(word)))
            })?;
            let form = (uv == 0, normal == 0);
            if self.may_be_cut && *first_form.get_or_insert(form) != form {
                return Err(Error::new(format!("the file is cut off at {}", quoted(word))));
            }
            let vertex = self.positions.resolve(vertex, self.line)?;
            let uv = if uv == 0 { NONE } else { self.uvs.resolve(uv, self.line)? };
            let normal = if normal == 0 { NONE } else { self.normals.resolve(normal, self.line)? };
            faces.push_corner(vertex, uv, normal)?;
            size += 1;
        }
        // Old Blender exporters write a loose edge as a face.
        if size == 2 && !self.may_be_cut {
            faces.drop_corners(2);
            self.lines_and_points.get_or_insert(self.line);
            self.edge_as_face.get_or_insert(self.line);
            return Ok(());
        }
        if size < 3 {
            return Err(Error::new(format!("a face needs 3 corners, and this one has {size}")));
        }
        memory::push(&mut faces.sizes, size)
    }

    fn finish(mut self, source: &mut Source) -> Result<Model> {
        if let Some((line, index)) = self.positions.first_bad_reference() {
            let count = self.positions.values().len();
            let cause = format!(
                "vertex index {index} is out of range: the file has {count} vertices, counted from 1"
            );
            return Err(Error::new(cause).at(Place::Line(line)));
        }
        let pieces = std::mem::take(&mut self.groups).into_named(&source.stem());
        self.report_skipped(!pieces.is_empty(), source)?;
        let (mut model, mut renumbering, mut used) = (Model::default(), Renumbering::default(), 0);
        for NamedFaces { name, parent, faces } in pieces {
            let mesh = self.mesh(faces, &mut renumbering);
            let mesh = mesh.map_err(|error| error.at(Place::Part(format!("object `{name}`"))))?;
            used += mesh.positions.len();
            let first = model.pieces.len();
            model.push(name, mesh);
            model.add_parent(parent, first..model.pieces.len());
        }
        if let Some(line) = self.edge_as_face.filter(|_| used == 0) {
            return Err(Error::new("a face needs 3 corners, and no face here has them").at(Place::Line(line)));
        }
        if self.may_be_cut && used < self.positions.values().len() {
            let cause = "the file may be cut off: this line has no end, and some vertices are in no face";
            source.warn(Some(Place::Line(self.line)), cause);
        }
        Ok(model)
    }

    fn report_skipped(&self, has_faces: bool, source: &mut Source) -> Result<()> {
        if let Some((line, keyword)) = &self.unknown {
            let cause = format!("{keyword} is not an OBJ statement");
            if !has_faces {
                return Err(Error::new(cause).at(Place::Line(*line)));
            }
            source.warn(Some(Place::Line(*line)), format!("skipped this line and any like it: {cause}"));
        }
        if let Some(line) = self.lines_and_points {
            source.warn(Some(Place::Line(line)), "skipped lines and points, which have no surface");
        } else if !has_faces && !self.positions.values().is_empty() {
            let cause = "there are vertices but no faces: the file is cut off, or is a point cloud";
            return Err(Error::new(cause).at(Place::Line(self.line)));
        }
        for (what, fault) in
            [("UV", self.uvs.first_bad_reference()), ("normal", self.normals.first_bad_reference())]
        {
            if let Some((line, index)) = fault {
                let cause = format!("{what} index {index} is out of range; such corners get no {what}");
                source.warn(Some(Place::Line(line)), cause);
            }
        }
        Ok(())
    }

    fn mesh(&self, faces: Faces, renumbering: &mut Renumbering) -> Result<MeshData> {
        let pool = self.positions.values();
        for vertex in &faces.vertices {
            if let Ok(place) = self.unusable.binary_search_by_key(vertex, |&(number, _)| number) {
                check_position(pool[*vertex as usize])
                    .map_err(|error| error.at(Place::Line(self.unusable[place].1)))?;
            }
        }
        let mut triangles = faces.triangulate(pool)?;
        let used = renumbering.compact(&mut triangles.vertices, pool.len())?;
        Ok(MeshData {
            positions: used.iter().map(|&vertex| pool[vertex as usize]).collect(),
            triangles: triangles.vertices,
            normals: self.normals.attribute(triangles.normals, renumbering)?,
            uvs: self.uvs.attribute(triangles.uvs, renumbering)?,
        })
    }
}

/// The vertex, UV and normal indices of `7`, `7/2`, `7//5` or `7/2/5`, with 0 for one that is left out.
fn parse_corner(word: &[u8]) -> Option<[i64; 3]> {
    let (mut indices, mut rest) = ([0; 3], word);
    for index in &mut indices {
        let sign = if rest.first() == Some(&b'-') { -1 } else { 1 };
        if let [b'-' | b'+', b'0'..=b'9', ..] = rest {
            rest = &rest[1..];
        }
        while let [digit @ b'0'..=b'9', more @ ..] = rest {
            *index = i64::checked_mul(*index, 10)?.checked_add(sign * i64::from(digit - b'0'))?;
            rest = more;
        }
        rest = if rest.is_empty() { rest } else { rest.strip_prefix(b"/")? };
    }
    rest.is_empty().then_some(indices)
}
