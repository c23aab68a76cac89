//! Reads the values that follow a PLY header, in text or binary.

use super::header::ScalarType;
use crate::model::words::{Lines, Numbers, Words};
use crate::{Error, Place, Result};

pub(super) trait Body {
    /// Moves to the next element. Returns false at the end of the file.
    fn next_element(&mut self) -> bool;
    fn value(&mut self, scalar: ScalarType) -> Result<f64>;
    /// Where the current element starts.
    fn place(&self) -> Place;
    /// The first place, if any, where an element had more values than the header lists.
    fn surplus(&self) -> Option<Place> {
        None
    }
    /// Whether anything but padding follows the last element.
    fn has_more(&mut self) -> bool {
        self.next_element()
    }
}

/// A text body, with one element on each line. It is read by lines so that a missing value cannot shift all
/// the later ones.
pub(super) struct TextBody<'a> {
    lines: Lines<'a>,
    words: Words<'a>,
    numbers: Numbers,
    surplus: Option<Place>,
}

impl<'a> TextBody<'a> {
    pub(super) fn new(lines: Lines<'a>) -> Self {
        Self { lines, words: Words(&[]), numbers: Numbers::default(), surplus: None }
    }
}

impl Body for TextBody<'_> {
    fn next_element(&mut self) -> bool {
        if self.words.next().is_some() {
            self.surplus.get_or_insert(self.lines.place());
        }
        let line = self.lines.find(|line| Words(line).next().is_some_and(|word| word != b"comment"));
        self.words = Words(line.unwrap_or_default());
        line.is_some()
    }

    // Text is read as `f64` whatever its declared type, because survey tools write doubles in `float`
    // properties.
    fn value(&mut self, _: ScalarType) -> Result<f64> {
        self.numbers.parse(self.words.next().ok_or_else(|| Error::new("the line has too few values"))?)
    }

    fn place(&self) -> Place {
        self.lines.place()
    }

    fn surplus(&self) -> Option<Place> {
        self.surplus.clone()
    }
}

pub(super) struct BinaryBody<'a> {
    rest: &'a [u8],
    file_size: usize,
    element_start: usize,
    big_endian: bool,
}

impl<'a> BinaryBody<'a> {
    pub(super) fn new(file: &'a [u8], start: usize, big_endian: bool) -> Self {
        Self { rest: &file[start..], file_size: file.len(), element_start: start, big_endian }
    }

    fn little_endian<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(|| Error::new("the file is cut off"))?;
        let mut bytes = *bytes;
        self.rest = rest;
        if self.big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl Body for BinaryBody<'_> {
    fn next_element(&mut self) -> bool {
        self.element_start = self.file_size - self.rest.len();
        !self.rest.is_empty()
    }

    #[inline]
    fn value(&mut self, scalar: ScalarType) -> Result<f64> {
        Ok(match scalar {
            ScalarType::I8 => i8::from_le_bytes(self.little_endian()?).into(),
            ScalarType::U8 => u8::from_le_bytes(self.little_endian()?).into(),
            ScalarType::I16 => i16::from_le_bytes(self.little_endian()?).into(),
            ScalarType::U16 => u16::from_le_bytes(self.little_endian()?).into(),
            ScalarType::I32 => i32::from_le_bytes(self.little_endian()?).into(),
            ScalarType::U32 => u32::from_le_bytes(self.little_endian()?).into(),
            ScalarType::I64 => i64::from_le_bytes(self.little_endian()?) as f64,
            ScalarType::U64 => u64::from_le_bytes(self.little_endian()?) as f64,
            ScalarType::F32 => f32::from_le_bytes(self.little_endian()?).into(),
            ScalarType::F64 => f64::from_le_bytes(self.little_endian()?),
        })
    }

    fn has_more(&mut self) -> bool {
        self.next_element() && self.rest.iter().any(|&byte| byte > b' ')
    }

    fn place(&self) -> Place {
        Place::Byte(self.element_start as u64)
    }
}
