//! Iterates over the elements of a PLY file. Both the mesh reader and the point cloud reader use this.

use encoding_rs::Encoding as TextEncoding;

use super::body::{BinaryBody, Body, TextBody};
use super::header::{self, Element, Encoding, Header};
use crate::model::words::Lines;
use crate::{Error, Result, memory, text};

pub(crate) struct PlyFile<'a> {
    bytes: &'a [u8],
    text_encoding: Option<&'static TextEncoding>,
    body_start: usize,
    pub(super) header: Header,
}

impl<'a> PlyFile<'a> {
    /// Reads the header.
    pub(crate) fn open(bytes: &'a [u8], text_encoding: Option<&'static TextEncoding>) -> Result<Self> {
        // If the end of the header is found in single-byte text, the user's encoding is not needed, as only
        // the header's ASCII keywords are used.
        let (body_start, text_encoding) =
            header::body_offset(bytes).map_or((bytes.len(), text_encoding), |at| (at, None));
        let header = Header::read(&mut Lines::new(&text::decode(&bytes[..body_start], text_encoding)?.0)?)?;
        Ok(Self { bytes, text_encoding, body_start, header })
    }

    /// Returns the index of the element type `vertex` in the header, and the names of its properties.
    pub(crate) fn vertices(&self) -> Result<(usize, Vec<String>)> {
        let mut found =
            self.header.elements.iter().enumerate().filter(|(_, element)| element.name == "vertex");
        match (found.next(), found.next()) {
            (Some((place, element)), None) => {
                Ok((place, element.properties.iter().map(|it| it.name.clone()).collect()))
            }
            (None, _) => Err(Error::new("the header lists no `vertex`")),
            (Some(_), Some(_)) => Err(Error::new("the header lists `vertex` twice")),
        }
    }

    /// Calls `visit` with each element and the index of its type in the header. Returns a warning, if there
    /// is one.
    pub(crate) fn read(&self, visit: impl FnMut(usize, &Record) -> Result<()>) -> Result<Option<Error>> {
        if self.header.encoding != Encoding::Text {
            let big_endian = self.header.encoding == Encoding::BigEndian;
            return self.read_body(BinaryBody::new(self.bytes, self.body_start, big_endian), visit);
        }
        let (text, _) = text::decode(self.bytes, self.text_encoding)?;
        let mut lines = Lines::new(&text)?;
        Header::read(&mut lines)?;
        self.read_body(TextBody::new(lines), visit)
    }

    fn read_body(
        &self,
        mut body: impl Body,
        mut visit: impl FnMut(usize, &Record) -> Result<()>,
    ) -> Result<Option<Error>> {
        let mut record = Record::default();
        for (kind, element) in self.header.elements.iter().enumerate() {
            // An element with no properties takes no bytes, so the file's size would not bound the loop over
            // its count.
            let count = if element.properties.is_empty() { 0 } else { element.count };
            for number in 0..count {
                let read = match body.next_element() {
                    true => record.read(element, &mut body),
                    false => Err(Error::new("the file is cut off")),
                };
                read.and_then(|()| visit(kind, &record)).map_err(|error| {
                    error.about(format_args!("{} {number} of {count}", element.name)).at(body.place())
                })?;
            }
        }
        if body.has_more() {
            return Err(Error::new(
                "more follows the elements that the header counts, so a count is too low",
            )
            .at(body.place()));
        }
        let cause = "skipped values that the header does not list, here and on any later line";
        Ok(body.surplus().map(|place| Error::new(cause).at(place)))
    }
}

/// The values of all the properties of one element, concatenated.
#[derive(Default)]
pub(crate) struct Record {
    values: Vec<f64>,
    /// Where each property starts in `values`, and where the last ends.
    starts: Vec<usize>,
}

impl Record {
    fn read(&mut self, element: &Element, body: &mut impl Body) -> Result<()> {
        self.values.clear();
        self.starts.clear();
        for property in &element.properties {
            self.starts.push(self.values.len());
            let length = property.length.map_or(Ok(1.0), |scalar| body.value(scalar))?;
            if f64::from(length as u32) != length {
                return Err(Error::new(format!("{length} is not the length of a list")));
            }
            for _ in 0..length as u32 {
                memory::push(&mut self.values, body.value(property.scalar)?)?;
            }
        }
        self.starts.push(self.values.len());
        Ok(())
    }

    /// The value of a property, or NaN if it is a list whose length is not 1.
    pub(crate) fn scalar(&self, property: usize) -> f64 {
        if let [value] = *self.list(property) { value } else { f64::NAN }
    }

    pub(super) fn scalars<const N: usize>(&self, properties: [usize; N]) -> [f64; N] {
        properties.map(|property| self.values[self.starts[property]])
    }

    pub(super) fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }
}
