//! Parses the PLY header, which gives the encoding and the properties of each element type.

use crate::model::words::{Lines, Words, quoted};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy)]
pub(super) enum ScalarType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

pub(super) struct Property {
    /// The name, in lower case.
    pub(super) name: String,
    /// The type of a list's length, if this is a list.
    pub(super) length: Option<ScalarType>,
    pub(super) scalar: ScalarType,
}

pub(super) struct Element {
    /// The name, in lower case.
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) properties: Vec<Property>,
}

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
}

impl Header {
    /// Reads up to and including `end_header`.
    pub(super) fn read(lines: &mut Lines) -> Result<Self> {
        Self::read_lines(lines).map_err(|error| error.at(lines.place()))
    }

    fn read_lines(lines: &mut Lines) -> Result<Self> {
        let mut statements = lines
            .map(|line| Words(line).map(<[u8]>::to_ascii_lowercase).collect::<Vec<_>>())
            .filter(|words| !words.is_empty());
        if statements.next().is_none_or(|words| words != [b"ply"]) {
            return Err(Error::new("a PLY file starts with the line `ply`"));
        }
        let (mut encoding, mut elements) = (None, Vec::<Element>::new());
        let owned = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
        for words in statements {
            let (length, scalar, name) = match words.iter().map(Vec::as_slice).collect::<Vec<_>>()[..] {
                [b"property", b"list", length, scalar, name] => (Some(parse_scalar(length)?), scalar, name),
                [b"property", scalar, name] => (None, scalar, name),
                [b"element", name, count] => {
                    let refuse = |_| Error::new(format!("{} is not a count of elements", quoted(count)));
                    let count = owned(count).parse().map_err(refuse)?;
                    elements.push(Element { name: owned(name), count, properties: Vec::new() });
                    continue;
                }
                [b"format", name, ..] => {
                    encoding = Some(parse_encoding(name)?);
                    continue;
                }
                [b"end_header"] => {
                    let encoding = encoding.ok_or_else(|| Error::new("the header has no `format` line"))?;
                    return Ok(Self { encoding, elements });
                }
                [b"property" | b"element" | b"format" | b"end_header", ..] => {
                    return Err(Error::new(format!("this {} line has the wrong words", quoted(&words[0]))));
                }
                // Any other line is a comment. Old Blender exporters wrote those without the keyword.
                _ => continue,
            };
            let element =
                elements.last_mut().ok_or_else(|| Error::new("a property comes before any element"))?;
            element.properties.push(Property { name: owned(name), length, scalar: parse_scalar(scalar)? });
        }
        Err(Error::new("the file is cut off: it ends before `end_header`"))
    }
}

/// Returns the offset of the body, if the header is in a single-byte encoding and has an `end_header` line.
pub(super) fn body_offset(bytes: &[u8]) -> Option<usize> {
    const END: &[u8] = b"end_header";
    let is_line_end = |c: &u8| b"\r\n".contains(c);
    let starts_line =
        |&at: &usize| bytes[..at].iter().rfind(|c| !b" \t".contains(c)).is_some_and(is_line_end);
    let keyword = memchr::memmem::find_iter(bytes, END).find(starts_line)?;
    let line_end = keyword + bytes[keyword..].iter().position(is_line_end)?;
    // If the header's lines end in `\r` alone, a `\n` here is the first byte of the body.
    let has_pair = bytes[line_end..].starts_with(b"\r\n") && bytes[..keyword].contains(&b'\n');
    Some(line_end + 1 + usize::from(has_pair))
}

fn parse_encoding(name: &[u8]) -> Result<Encoding> {
    match name {
        b"ascii" => Ok(Encoding::Text),
        b"binary_little_endian" => Ok(Encoding::LittleEndian),
        b"binary_big_endian" => Ok(Encoding::BigEndian),
        _ => Err(Error::new(format!("{} is not a PLY format", quoted(name)))),
    }
}

fn parse_scalar(name: &[u8]) -> Result<ScalarType> {
    Ok(match name {
        b"char" | b"int8" => ScalarType::I8,
        b"uchar" | b"uint8" => ScalarType::U8,
        b"short" | b"int16" => ScalarType::I16,
        b"ushort" | b"uint16" => ScalarType::U16,
        b"int" | b"int32" => ScalarType::I32,
        b"uint" | b"uint32" => ScalarType::U32,
        b"int64" => ScalarType::I64,
        b"uint64" => ScalarType::U64,
        b"float" | b"float32" => ScalarType::F32,
        b"double" | b"float64" => ScalarType::F64,
        _ => return Err(Error::new(format!("{} is not a PLY type", quoted(name)))),
    })
}
