//! Splits an ASCII or binary DXF file into tags. A tag is a group code and a value, and records where its bytes are
//! in the file.

use std::ops::Range;

use crate::text::line_at;
use crate::{Error, Place, Result};

const BINARY_SENTINEL: &[u8] = b"AutoCAD Binary DXF\r\n\x1a\0";
/// Binary R12 files have group codes of one byte. This byte says that a code of two bytes follows.
pub(super) const WIDE_CODE: u8 = 255;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Ascii { line_end: &'static str },
    Binary { has_short_codes: bool },
}

/// How a binary file stores a value, which depends on its group code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    Text,
    Chunk,
    Real,
    /// A signed integer of this many bytes.
    Integer(usize),
}

impl Storage {
    pub(super) fn of(code: u16) -> Self {
        match code {
            10..=59 | 110..=149 | 210..=239 | 460..=469 | 1010..=1059 => Self::Real,
            60..=79 | 170..=179 | 270..=289 | 370..=389 | 400..=409 | 1060..=1070 => Self::Integer(2),
            90..=99 | 420..=429 | 440..=459 | 1071 => Self::Integer(4),
            160..=169 => Self::Integer(8),
            290..=299 => Self::Integer(1),
            310..=319 | 1004 => Self::Chunk,
            _ => Self::Text,
        }
    }
}

/// A group code, with the byte ranges of the whole tag and of its value. The offsets have 32 bits, because the tags
/// take more memory than anything else in a drawing.
#[derive(Clone)]
pub(super) struct Tag {
    pub(super) code: u16,
    whole: [u32; 2],
    value: [u32; 2],
}

impl Tag {
    fn new(code: u16, whole: Range<usize>, value: Range<usize>) -> Self {
        let [whole, value] = [whole, value].map(|range| [range.start as u32, range.end as u32]);
        Self { code, whole, value }
    }

    /// The range of all of the tag's bytes, including its line endings.
    pub(super) fn whole(&self) -> Range<usize> {
        self.whole[0] as usize..self.whole[1] as usize
    }
}

pub(super) struct Tags {
    pub(super) bytes: Vec<u8>,
    pub(super) format: Format,
    pub(super) list: Vec<Tag>,
}

impl Tags {
    pub(super) fn parse(bytes: Vec<u8>) -> Result<Self> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(Error::new("a DXF file must be under 4 GiB"));
        }
        let (format, mut at) = match bytes.strip_prefix(BINARY_SENTINEL) {
            Some(rest) => {
                let has_short_codes = matches!(rest, [WIDE_CODE, ..] | [0, 1..=255, ..]);
                (Format::Binary { has_short_codes }, BINARY_SENTINEL.len())
            }
            None => {
                let line_end = match memchr::memchr2(b'\r', b'\n', &bytes).map(|at| &bytes[at..]) {
                    Some([b'\r', b'\n' | b'\r', ..]) => "\r\n",
                    Some([b'\r', ..]) => "\r",
                    _ => "\n",
                };
                (Format::Ascii { line_end }, if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 })
            }
        };
        let mut tags = Self { bytes, format, list: Vec::new() };
        while !tags.bytes[at..].trim_ascii_start().is_empty() {
            let tag = match format {
                Format::Ascii { line_end } => {
                    // Blank lines before a group code are skipped, although a value may be blank. Text editors leave
                    // such lines, and so does a text value that ends in a line break.
                    let blanks =
                        &tags.bytes[at..tags.bytes.len() - tags.bytes[at..].trim_ascii_start().len()];
                    at += memchr::memrchr2(b'\r', b'\n', blanks).map_or(0, |last| last + 1);
                    tags.ascii_tag(at, line_end)
                }
                Format::Binary { has_short_codes } => tags
                    .binary_tag(at, has_short_codes)
                    .ok_or_else(|| Error::new("the file ends within a value")),
            };
            let tag = tag.map_err(|error| error.at(tags.place_of(at)))?;
            at = tag.whole().end;
            let is_last = tag.code == 0 && tags.raw(&tag).trim_ascii().starts_with(b"EOF");
            tags.list.try_reserve(1).map_err(|_| Error::new("there is not the memory for this drawing"))?;
            tags.list.push(tag);
            if is_last {
                break;
            }
        }
        tags.list.shrink_to_fit();
        Ok(tags)
    }

    fn ascii_tag(&self, start: usize, line_end: &str) -> Result<Tag> {
        let line = |from: usize| {
            let mark = if line_end == "\r" { b'\r' } else { b'\n' };
            let end =
                memchr::memchr(mark, &self.bytes[from..]).map_or(self.bytes.len(), |length| from + length);
            let returns = self.bytes[from..end].iter().rev().take_while(|byte| **byte == b'\r').count();
            (from..end - returns, (end + 1).min(self.bytes.len()))
        };
        let (code, next) = line(start);
        let (code, (value, end)) = (self.bytes[code].trim_ascii(), line(next));
        match std::str::from_utf8(code).ok().and_then(|code| code.parse().ok()) {
            Some(code) => Ok(Tag::new(code, start..end, value)),
            None if self.list.is_empty() => Err(Error::new("this is not a DXF or DWG drawing")),
            None => Err(Error::new(format_args!("expected a group code, found {}", quoted(code)))),
        }
    }

    fn binary_tag(&self, start: usize, has_short_codes: bool) -> Option<Tag> {
        let (code, at) = match self.bytes[start..] {
            [WIDE_CODE, low, high, ..] if has_short_codes => (u16::from_le_bytes([low, high]), start + 3),
            [code, ..] if has_short_codes => (code.into(), start + 1),
            [low, high, ..] => (u16::from_le_bytes([low, high]), start + 2),
            _ => return None,
        };
        let (length, terminator) = match Storage::of(code) {
            Storage::Text => (memchr::memchr(0, &self.bytes[at..])?, 1),
            Storage::Chunk => (1 + usize::from(*self.bytes.get(at)?), 0),
            Storage::Real => (8, 0),
            Storage::Integer(length) => (length, 0),
        };
        let end = at + length + terminator;
        (end <= self.bytes.len()).then(|| Tag::new(code, start..end, at..at + length))
    }

    pub(super) fn raw(&self, tag: &Tag) -> &[u8] {
        &self.bytes[tag.value[0] as usize..tag.value[1] as usize]
    }

    /// Parses the value of a tag that has a numeric group code. A value that is not finite is an error.
    pub(super) fn number(&self, tag: &Tag) -> Result<f64> {
        let raw = self.raw(tag);
        let value = match (self.format, Storage::of(tag.code)) {
            // Programs that print numbers in the user's locale write a decimal comma. A comma has no other meaning in
            // a DXF number.
            (Format::Ascii { .. }, _) if raw.contains(&b',') => {
                let dotted = raw.trim_ascii().iter().map(|&byte| if byte == b',' { b'.' } else { byte });
                fast_float2::parse(dotted.collect::<Vec<_>>()).ok()
            }
            (Format::Ascii { .. }, _) => fast_float2::parse(raw.trim_ascii()).ok(),
            (_, Storage::Real) => raw.try_into().ok().map(f64::from_le_bytes),
            (_, Storage::Integer(length)) => {
                let mut bytes = [0; 8];
                bytes[8 - length..].copy_from_slice(raw);
                Some((i64::from_le_bytes(bytes) >> (64 - 8 * length)) as f64)
            }
            _ => None,
        };
        value.filter(|value| value.is_finite()).ok_or_else(|| {
            let cause = format!("group {} must be a finite number, but is {}", tag.code, quoted(raw));
            Error::new(cause).at(self.place_of(tag.value[0] as usize))
        })
    }

    pub(super) fn place_of(&self, offset: usize) -> Place {
        match self.format {
            Format::Ascii { line_end: "\r" } | Format::Binary { .. } => Place::Byte(offset as u64),
            Format::Ascii { .. } => Place::Line(line_at(&self.bytes, offset)),
        }
    }
}

pub(super) fn quoted(bytes: &[u8]) -> String {
    format!("`{}`", bytes[..bytes.len().min(40)].escape_ascii())
}
