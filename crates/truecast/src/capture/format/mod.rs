//! A capture as bytes. `docs/captures.md` is the specification.
//!
//! Files last for ever, so the layout of a kind of record never changes: what is new gets a new kind. Shapes
//! take kinds from 16 (`shapes.rs`), queries from 64 (`queries.rs`) and properties of objects from 128 (`objects.rs`).

mod field;
mod objects;
mod queries;
mod shapes;

use std::sync::Arc;

use field::{Fault, Field, Input, Read, refuse};

use super::{Answer, Capture, Step};
use crate::Error;
use crate::scene::{Edit, ObjectId};
use crate::shape::Shape;

const VERSION: u32 = 1;
/// The signature, the version and the file's length.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;
/// A replay allocates every slot up to the highest, even if it is empty.
const EMPTY_SLOTS: Allowance = Allowance { free: 1 << 20, per_byte: 1 };
/// A curved panel's record is a few bytes, and its mesh is large.
const PANEL_TRIANGLES: Allowance = Allowance { free: 4_000_000, per_byte: 4 };

/// How much a file may ask for of something that takes memory but no room in the file. A reader refuses more, so
/// that a small file cannot exhaust memory, and a writer that needs more pads the file.
struct Allowance {
    free: u64,
    per_byte: u64,
}

impl Allowance {
    fn limit(&self, file_bytes: u64) -> u64 {
        self.free + self.per_byte * file_bytes
    }

    fn file_bytes_for(&self, count: u64) -> u64 {
        count.saturating_sub(self.free).div_ceil(self.per_byte)
    }
}

mod kind {
    pub(super) const START: u8 = 1;
    pub(super) const OBJECT: u8 = 2;
    pub(super) const REMOVAL: u8 = 3;
    pub(super) const SPHERE: u8 = 16;
    pub(super) const PLANE: u8 = 17;
    pub(super) const RECTANGLE: u8 = 18;
    pub(super) const CUBOID: u8 = 19;
    pub(super) const CAPSULE: u8 = 20;
    pub(super) const CYLINDER: u8 = 21;
    pub(super) const MESH: u8 = 22;
    pub(super) const HULL: u8 = 23;
    pub(super) const HEIGHT_FIELD: u8 = 24;
    pub(super) const PANEL: u8 = 25;
    pub(super) const CAST: u8 = 64;
    pub(super) const CAST_ANY: u8 = 65;
    pub(super) const SWEEP: u8 = 66;
    pub(super) const SWEEP_ANY: u8 = 67;
    /// This kind and those above it cannot change an answer, so a reader passes over any that it does not know.
    pub(super) const FIRST_REMARK: u8 = 192;
    pub(super) const NORMALS: u8 = 224;
    pub(super) const UVS: u8 = 225;
    pub(super) const PADDING: u8 = 255;
}

pub(super) fn write(capture: &Capture) -> Vec<u8> {
    let (mut file, mut shapes) = (Capture::SIGNATURE.to_vec(), shapes::Written::default());
    VERSION.write(&mut file);
    0u64.write(&mut file);
    write_record(&mut file, kind::START, |out| capture.first.write(out));
    let mut slots = Slots::default();
    for Step { edits, entry } in &capture.steps {
        for edit in edits {
            match edit {
                Edit::Put(snapshot) => {
                    slots.add(snapshot.id);
                    objects::write(snapshot, &mut shapes, &mut file);
                }
                Edit::Remove(slot) => write_record(&mut file, kind::REMOVAL, |out| (*slot as u32).write(out)),
            }
        }
        queries::write(entry, &mut shapes, &mut file);
    }
    let least_bytes = EMPTY_SLOTS
        .file_bytes_for(slots.empty())
        .max(PANEL_TRIANGLES.file_bytes_for(shapes.panel_triangles)) as usize;
    if file.len() < least_bytes {
        write_record(&mut file, kind::PADDING, |out| out.resize(least_bytes.max(out.len()), 0));
    }
    let length = (file.len() + CHECKSUM_BYTES) as u64;
    file[HEADER_BYTES - 8..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    crc32fast::hash(&file).write(&mut file);
    file
}

fn write_record(file: &mut Vec<u8>, kind: u8, contents: impl FnOnce(&mut Vec<u8>)) {
    kind.write(file);
    0u64.write(file);
    let start = file.len();
    contents(file);
    let length = (file.len() - start) as u64;
    file[start - 8..start].copy_from_slice(&length.to_le_bytes());
}

pub(super) fn encoded(answer: &Answer) -> (std::mem::Discriminant<Answer>, Vec<u8>) {
    let mut bytes = Vec::new();
    queries::write_answer(answer, &mut bytes);
    (std::mem::discriminant(answer), bytes)
}

pub(super) fn read(file: &[u8]) -> Result<Capture, Error> {
    let (version, mut input) = open(file).map_err(|Fault(cause)| Error::DamagedCapture { cause })?;
    if version > VERSION {
        let what = format!("it is version {version}, and this one reads up to version {VERSION}");
        return Err(Error::NewerCapture { what });
    }
    let mut reader = Reader { file_bytes: file.len() as u64, ..Reader::default() };
    while let [kind, ..] = *input.0 {
        let byte = file.len() - CHECKSUM_BYTES - input.0.len();
        let damaged =
            |Fault(cause)| Error::DamagedCapture { cause: format!("the record at byte {byte}: {cause}") };
        if !reader.record(&mut input).map_err(damaged)? {
            let what = format!("the record at byte {byte} is of kind {kind}, which this one does not know");
            return Err(Error::NewerCapture { what });
        }
    }
    reader.finish().map_err(|Fault(cause)| Error::DamagedCapture { cause })
}

/// The version and the records. This frame is the same in every version, so damage is never taken for novelty.
fn open(file: &[u8]) -> Read<(u32, Input<'_>)> {
    if !file.iter().zip(&Capture::SIGNATURE).all(|(byte, expected)| byte == expected) {
        return refuse(
            "it does not start as a capture does; it is another kind of file, or was copied as text",
        );
    }
    let found = file.len();
    let Some((body, checksum)) = file.split_last_chunk().filter(|(body, _)| body.len() >= HEADER_BYTES)
    else {
        return refuse(format!("it is cut off after {found} bytes"));
    };
    let mut input = Input(&body[Capture::SIGNATURE.len()..]);
    let (version, length) = (input.get::<u32>()?, input.get::<u64>()?);
    if length != found as u64 {
        let fault = if length > found as u64 { "it is cut off" } else { "it is too long" };
        return refuse(format!("{fault}: it should have {length} bytes, and has {found}"));
    }
    if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return refuse("its checksum does not match its contents");
    }
    if version == 0 { refuse("versions start at 1") } else { Ok((version, input)) }
}

/// The slots that the object records of a file use.
#[derive(Default)]
struct Slots {
    objects: u64,
    highest: u64,
}

impl Slots {
    fn add(&mut self, id: ObjectId) {
        (self.objects, self.highest) = (self.objects + 1, self.highest.max(id.slot() as u64));
    }

    /// How many are certainly empty.
    fn empty(&self) -> u64 {
        self.highest.saturating_sub(self.objects)
    }
}

#[derive(Default)]
struct Reader {
    first: u64,
    latest_kind: u8,
    shapes: Vec<Shape>,
    /// Those since the last query.
    edits: Vec<Edit>,
    steps: Vec<Step>,
    slots: Slots,
    panel_triangles: u64,
    file_bytes: u64,
}

impl Reader {
    /// Reads one record, and tells whether it was understood.
    fn record(&mut self, file: &mut Input<'_>) -> Read<bool> {
        let (kind, length) = (file.get()?, file.get()?);
        let input = &mut Input(file.take(length)?);
        let previous = std::mem::replace(&mut self.latest_kind, kind);
        match kind {
            kind::START => self.first = input.get()?,
            kind::OBJECT => {
                let snapshot = objects::read(input, &self.shapes)?;
                self.slots.add(snapshot.id);
                self.edits.push(Edit::Put(Arc::new(snapshot)));
            }
            kind::REMOVAL => self.edits.push(Edit::Remove(input.get::<u32>()? as usize)),
            kind::NORMALS | kind::UVS => {
                // Once an object shares the mesh, each such record would copy it whole.
                let follows = matches!(previous, kind::MESH | kind::NORMALS);
                let mesh = shapes::read_attribute(kind, input, self.shapes.pop().filter(|_| follows))?;
                self.shapes.push(mesh.into());
            }
            _ => {
                if let Some(property) = objects::property(kind) {
                    let Some(Edit::Put(last)) = self.edits.pop() else {
                        return refuse("a property must follow its object");
                    };
                    let mut snapshot = Arc::unwrap_or_clone(last);
                    snapshot.object = (property.read)(snapshot.object, input, &self.shapes)?;
                    self.edits.push(Edit::Put(Arc::new(snapshot)));
                } else if let Some(shape) = shapes::read(kind, input)? {
                    self.count_panel(&shape)?;
                    self.shapes.push(shape);
                } else if let Some(entry) = queries::read(kind, input, &self.shapes)? {
                    self.steps.push(Step { edits: std::mem::take(&mut self.edits), entry: Arc::new(entry) });
                } else {
                    return Ok(kind >= kind::FIRST_REMARK);
                }
            }
        }
        if input.0.is_empty() { Ok(true) } else { refuse(format!("{} bytes are left over", input.0.len())) }
    }

    fn count_panel(&mut self, shape: &Shape) -> Read<()> {
        self.panel_triangles += shapes::panel_triangles(shape);
        match PANEL_TRIANGLES.limit(self.file_bytes) {
            most if self.panel_triangles > most => {
                refuse(format!("its curved panels have more than the limit of {most} triangles"))
            }
            _ => Ok(()),
        }
    }

    fn finish(self) -> Read<Capture> {
        let Self { first, steps, slots, file_bytes, .. } = self;
        let (Slots { objects, highest }, most) = (&slots, EMPTY_SLOTS.limit(file_bytes));
        if slots.empty() > most {
            return refuse(format!(
                "it has {objects} objects and uses slot {highest}; at most {most} may be empty"
            ));
        }
        if first.checked_add(steps.len() as u64).is_none() {
            return refuse("the numbers of its queries are out of range");
        }
        Ok(Capture { first, steps })
    }
}
