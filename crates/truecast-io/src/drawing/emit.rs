//! Writes new DXF entities, in the same format (ASCII or binary) and the same version as the file that they go into.

use truecast::planar::{Curve, Polyline};
use truecast::{Vec2, Vec3};

use super::file::{File, Record};
use super::inserts::own_layer;
use super::projection::project_xy;
use super::stroke::Stroke;
use super::tags::{Format, Storage, Tag, WIDE_CODE};

/// The group codes that a new entity copies from the original: line type, colours, transparency, line weight, line
/// type scale, visibility, material, plot style and shadows.
const APPEARANCE: [u16; 11] = [6, 62, 420, 430, 440, 370, 48, 60, 347, 390, 284];
/// Version numbers from `$ACADVER`. R13 introduced subclass markers and owner handles, and R14 introduced
/// `LWPOLYLINE`.
const R13: u32 = 1012;
const R14: u32 = 1014;

pub(super) struct Emitter<'a> {
    file: &'a File,
    pub(super) bytes: Vec<u8>,
    /// The next free handle.
    pub(super) next_handle: u64,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        let handles = file.tags.list.iter().filter(|tag| matches!(tag.code, 5 | 105));
        let highest = handles.filter_map(|tag| u64::from_str_radix(file.text(tag).trim(), 16).ok()).max();
        Self { file, bytes: Vec::new(), next_handle: highest.unwrap_or(0).saturating_add(1) }
    }

    fn tag(&mut self, code: u16, ascii: &str, binary: &[u8]) {
        match self.file.tags.format {
            Format::Ascii { line_end } => {
                self.bytes.extend(format!("{code:>3}{line_end}{ascii}{line_end}").bytes())
            }
            Format::Binary { has_short_codes } => {
                match u8::try_from(code) {
                    Ok(short) if has_short_codes && short != WIDE_CODE => self.bytes.push(short),
                    _ => self
                        .bytes
                        .extend(has_short_codes.then_some(WIDE_CODE).into_iter().chain(code.to_le_bytes())),
                }
                self.bytes.extend(binary);
            }
        }
    }

    /// Writes an ASCII keyword or handle. Text from the file is copied as bytes instead, so that it never has to be
    /// encoded again.
    pub(super) fn word(&mut self, code: u16, word: &str) {
        self.tag(code, word, &[word.as_bytes(), &[0]].concat());
    }

    fn number(&mut self, code: u16, value: f64) {
        match Storage::of(code) {
            Storage::Integer(length) => {
                self.tag(code, &(value as i64).to_string(), &(value as i64).to_le_bytes()[..length])
            }
            _ => self.tag(code, zmij::Buffer::new().format(value + 0.0), &value.to_le_bytes()),
        }
    }

    fn point(&mut self, code: u16, point: Vec2, height: Option<f64>) {
        self.number(code, point.x);
        self.number(code + 10, point.y);
        height.into_iter().for_each(|height| self.number(code + 20, height));
    }

    fn copy<'t>(&mut self, tags: impl IntoIterator<Item = &'t Tag>) {
        tags.into_iter().for_each(|tag| self.bytes.extend(&self.file.tags.bytes[tag.whole()]));
    }

    fn subclass(&mut self, name: &str) {
        if self.file.version >= R13 {
            self.word(100, name);
        }
    }

    /// Writes and returns a new handle, unless the record `like` shows that the file has no handles.
    fn fresh_handle(&mut self, like: &Record<'_>) -> Option<String> {
        let handle = like.find(5).map(|_| format!("{:X}", self.next_handle))?;
        self.next_handle = self.next_handle.saturating_add(1);
        self.word(5, &handle);
        Some(handle)
    }

    /// Starts a model space entity with the layer and the appearance of a stroke, and returns its handle.
    ///
    /// If `keeps_handle` is set, it takes over the handle of the stroke's entity, and with that its group memberships
    /// and its extension dictionary.
    fn begin(&mut self, kind: &str, stroke: &Stroke, keeps_handle: bool) -> Option<String> {
        let chain: Vec<_> = stroke.chain.iter().map(|&entity| self.file.first_record(entity)).collect();
        self.word(0, kind);
        let handle = if keeps_handle {
            self.copy(chain[0].find(5));
            self.copy(split_groups(&chain[0]).0);
            chain[0].text(5)
        } else {
            self.fresh_handle(&chain[0])
        };
        self.copy(split_groups(&chain[chain.len() - 1]).1.into_iter().find(|tag| tag.code == 330));
        self.subclass("AcDbEntity");
        self.layer(stroke);
        for code in APPEARANCE {
            let is_by_block = |record: &&Record<'_>| match code {
                6 => record.text(6).is_some_and(|name| name.trim().eq_ignore_ascii_case("BYBLOCK")),
                62 => record.number(62, 256.0) == Ok(0.0),
                370 => record.number(370, -1.0) == Ok(-2.0),
                _ => false,
            };
            self.copy(chain.iter().find(|record| !is_by_block(record)).unwrap_or(&chain[0]).find(code));
        }
        handle
    }

    fn layer(&mut self, stroke: &Stroke) {
        let mut chain = stroke.chain.iter().map(|&entity| self.file.first_record(entity));
        match chain.find(|record| own_layer(record).is_some()) {
            Some(record) => self.copy(record.find(8)),
            None => self.word(8, "0"),
        }
    }

    /// Writes one part of a stroke. A line or an arc keeps its entity type if the part is still a single line or arc,
    /// and anything else becomes a polyline. It returns whether the stroke's Z coordinates were kept.
    pub(super) fn part(&mut self, stroke: &Stroke, path: &Polyline, keeps_handle: bool) -> bool {
        let (source, attributes) = (self.file.first_record(stroke.chain[0]), &stroke.attributes);
        let follows_slope =
            !attributes.profile.is_empty() && path.pieces().iter().all(|piece| piece.sweep() == 0.0);
        let height = |point: Vec2| {
            if follows_slope { height_on(&attributes.profile, point) } else { attributes.height }
        };
        let extra_data = source.tags.iter().skip_while(|tag| tag.code != 1001);
        match (source.kind().as_str(), path.pieces()) {
            ("LINE" | "3DLINE", [line]) if line.sweep() == 0.0 => {
                self.begin("LINE", stroke, keeps_handle);
                self.subclass("AcDbLine");
                self.copy(source.find(39));
                for (code, end) in [(10, line.at(0.0)), (11, line.at(1.0))] {
                    self.point(code, end, Some(height(end)));
                }
            }
            ("ARC" | "CIRCLE", [arc]) if arc.sweep() != 0.0 && !path.is_closed() => {
                self.arc(stroke, arc, keeps_handle)
            }
            _ if follows_slope || self.file.version < R14 => {
                self.polyline_with_vertices(stroke, path, keeps_handle, follows_slope.then_some(&height));
                return follows_slope || !attributes.is_sloped;
            }
            _ => self.lwpolyline(stroke, path, keeps_handle),
        }
        self.copy(extra_data);
        follows_slope || !attributes.is_sloped
    }

    fn arc(&mut self, stroke: &Stroke, arc: &Curve, keeps_handle: bool) {
        self.begin("ARC", stroke, keeps_handle);
        self.subclass("AcDbCircle");
        self.copy(self.file.first_record(stroke.chain[0]).find(39));
        self.point(10, arc.center().unwrap_or_default(), Some(stroke.attributes.height));
        self.number(40, arc.radius().unwrap_or_default());
        self.subclass("AcDbArc");
        let ahead = if arc.sweep() > 0.0 { arc.direction(0.0) } else { -arc.direction(1.0) };
        let start = (-ahead.x).atan2(ahead.y);
        self.number(50, start.to_degrees().rem_euclid(360.0));
        self.number(51, (start + arc.sweep().abs()).to_degrees().rem_euclid(360.0));
    }

    /// The flags of group 70: whether the polyline is closed, and whether its line type continues through its
    /// vertices.
    fn polyline_flags(&self, stroke: &Stroke, path: &Polyline) -> f64 {
        let source = self.file.first_record(stroke.chain[0]);
        let flags = if source.kind().ends_with("POLYLINE") { source.flags(70).unwrap_or(0) } else { 0 };
        (flags & 128 | i64::from(path.is_closed())) as f64
    }

    /// For a tapered stroke, writes the start and end widths of the piece that leaves a vertex. They are interpolated
    /// from the nearest piece of the original stroke.
    fn widths(&mut self, stroke: &Stroke, vertices: &[(Vec2, f64)], number: usize) {
        let (widths, (from, bulge), (to, _)) =
            (&stroke.attributes.widths, vertices[number], vertices[(number + 1) % vertices.len()]);
        let Some(last) = widths.len().checked_sub(1) else { return };
        let middle = Curve::bulged(from, to, bulge).map_or(from, |piece| piece.at(0.5));
        let beside = (stroke.path.nearest(middle).along as usize).min(last);
        let [start, end] = widths[beside];
        for (code, point) in [(40, from), (41, to)] {
            self.number(code, start + (end - start) * stroke.path.pieces()[beside].nearest(point).along);
        }
    }

    fn lwpolyline(&mut self, stroke: &Stroke, path: &Polyline, keeps_handle: bool) {
        let vertices = path.vertices();
        self.begin("LWPOLYLINE", stroke, keeps_handle);
        self.subclass("AcDbPolyline");
        self.number(90, vertices.len() as f64);
        self.number(70, self.polyline_flags(stroke, path));
        if stroke.attributes.widths.is_empty() {
            self.number(43, stroke.attributes.width);
        }
        self.number(38, stroke.attributes.height);
        self.copy(self.file.first_record(stroke.chain[0]).find(39));
        for (number, &(point, bulge)) in vertices.iter().enumerate() {
            self.point(10, point, None);
            self.widths(stroke, &vertices, number);
            if bulge != 0.0 {
                self.number(42, bulge);
            }
        }
    }

    /// Writes a `POLYLINE` with its `VERTEX` entities. It is a 3D polyline if `slope` gives the Z coordinate of each
    /// point.
    fn polyline_with_vertices(
        &mut self,
        stroke: &Stroke,
        path: &Polyline,
        keeps_handle: bool,
        slope: Option<&dyn Fn(Vec2) -> f64>,
    ) {
        let (source, attributes) = (self.file.first_record(stroke.chain[0]), &stroke.attributes);
        let owner = self.begin("POLYLINE", stroke, keeps_handle).filter(|_| self.file.version >= R13);
        self.subclass(if slope.is_some() { "AcDb3dPolyline" } else { "AcDb2dPolyline" });
        self.number(66, 1.0);
        self.point(10, Vec2::ZERO, Some(if slope.is_some() { 0.0 } else { attributes.height }));
        self.copy(source.find(39));
        self.number(70, self.polyline_flags(stroke, path) + if slope.is_some() { 8.0 } else { 0.0 });
        self.number(40, attributes.width);
        self.number(41, attributes.width);
        self.copy(source.tags.iter().skip_while(|tag| tag.code != 1001));
        let vertices = path.vertices();
        for (number, vertex) in vertices.iter().copied().map(Some).chain([None]).enumerate() {
            self.word(0, if vertex.is_some() { "VERTEX" } else { "SEQEND" });
            self.fresh_handle(&source);
            owner.iter().for_each(|owner| self.word(330, owner));
            self.subclass("AcDbEntity");
            self.layer(stroke);
            let Some((point, bulge)) = vertex else { break };
            self.subclass("AcDbVertex");
            self.subclass(if slope.is_some() { "AcDb3dPolylineVertex" } else { "AcDb2dVertex" });
            self.point(10, point, Some(slope.map_or(attributes.height, |height| height(point))));
            self.widths(stroke, &vertices, number);
            self.number(42, bulge);
            self.number(70, if slope.is_some() { 32.0 } else { 0.0 });
        }
    }
}

/// Splits the tags of a record into those within application-defined groups, which start with `102 {` and end with
/// `102 }`, and all the others.
pub(super) fn split_groups<'a>(record: &Record<'a>) -> (Vec<&'a Tag>, Vec<&'a Tag>) {
    let mut is_inside = false;
    record.tags.iter().partition(|tag| {
        if tag.code == 102 {
            is_inside = record.file.tags.raw(tag).starts_with(b"{");
        }
        is_inside || tag.code == 102
    })
}

/// The Z coordinate of a 3D chain of points, at the place where it passes closest to `point` as seen from above.
fn height_on(profile: &[Vec3], point: Vec2) -> f64 {
    let passes = profile.windows(2).filter_map(|pair| {
        let foot = Curve::segment(project_xy(pair[0]), project_xy(pair[1])).ok()?.nearest(point);
        Some((foot.distance, pair[0].z * (1.0 - foot.along) + pair[1].z * foot.along))
    });
    passes.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, height)| height)
}
