//! Loads glTF buffers and buffer views on first use, so that a buffer that holds only textures may be
//! missing.

use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::path::PathBuf;
use std::rc::Rc;

use base64::Engine;
use percent_encoding::percent_decode_str;

use super::json::{Buffer, Document, with_entry};
use crate::limits::DecodeBudget;
use crate::source::Source;
use crate::{Error, Result};

/// A range of a reference-counted byte buffer.
#[derive(Clone)]
pub(super) struct Bytes {
    whole: Rc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    pub(super) fn part(&self, offset: usize, length: usize) -> Result<Self> {
        if offset.checked_add(length).is_none_or(|end| end > self.len()) {
            let size = self.len();
            return Err(Error::new(format!(
                "it needs {length} bytes from offset {offset}, and its source has {size}"
            )));
        }
        let start = self.range.start + offset;
        Ok(Self { whole: Rc::clone(&self.whole), range: start..start + length })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), whole: Rc::new(bytes) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    pub(super) decode_budget: DecodeBudget,
    source: &'a Source<'a>,
    binary_chunk: Option<Bytes>,
    buffers: HashMap<usize, Bytes>,
    views: HashMap<usize, Bytes>,
    files: HashMap<PathBuf, Bytes>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, binary_chunk: Option<Bytes>, source: &'a Source) -> Self {
        let (buffers, views, files) = Default::default();
        Self { document, decode_budget: DecodeBudget::new(), source, binary_chunk, buffers, views, files }
    }

    /// The bytes of a view, decompressed.
    pub(super) fn view(&mut self, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.views.get(&index) {
            return Ok(bytes.clone());
        }
        let document = self.document;
        let bytes = with_entry(&document.buffer_views, "buffer view", index, |view| {
            match &view.extensions.meshopt {
                #[cfg(feature = "meshopt")]
                Some(meshopt) => {
                    let packed =
                        self.buffer(meshopt.buffer)?.part(meshopt.byte_offset, meshopt.byte_length)?;
                    self.decode_budget.charge(meshopt.count, meshopt.byte_stride)?;
                    super::meshopt::decode(meshopt, &packed).map(Bytes::from)
                }
                #[cfg(not(feature = "meshopt"))]
                Some(_) => Err(Error::new("it is compressed, and this build lacks the `meshopt` feature")),
                None => self.buffer(view.buffer)?.part(view.byte_offset, view.byte_length),
            }
        })?;
        Ok(self.views.entry(index).or_insert(bytes).clone())
    }

    fn buffer(&mut self, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.buffers.get(&index) {
            return Ok(bytes.clone());
        }
        let document = self.document;
        let bytes = with_entry(&document.buffers, "buffer", index, |buffer| self.load(buffer))?;
        Ok(self.buffers.entry(index).or_insert(bytes).clone())
    }

    fn load(&mut self, buffer: &Buffer) -> Result<Bytes> {
        let (bytes, name) = match buffer.uri.as_deref() {
            None => {
                let chunk = self.binary_chunk.clone();
                (
                    chunk.ok_or_else(|| Error::new("it has no `uri`, and there is no binary chunk"))?,
                    "the binary chunk",
                )
            }
            Some(uri) if uri.starts_with("data:") => (decode_data_uri(uri)?.into(), "the embedded data"),
            Some(uri) => (self.file(uri)?, uri),
        };
        if bytes.len() < buffer.byte_length {
            let (size, claimed) = (bytes.len(), buffer.byte_length);
            return Err(Error::new(format!("{name} is cut off: it has {size} bytes of {claimed}")));
        }
        Ok(bytes)
    }

    fn file(&mut self, uri: &str) -> Result<Bytes> {
        // Some exporters do not escape names, so `100%25.bin` may be the file's real name.
        let decoded = percent_decode_str(uri).decode_utf8_lossy();
        self.file_named(&decoded).or_else(|error| self.file_named(uri).map_err(|_| error))
    }

    fn file_named(&mut self, name: &str) -> Result<Bytes> {
        let path = self.source.identity(&self.source.resolve(name)?)?;
        if let Some(bytes) = self.files.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = self.source.bytes_at(&path);
        let bytes = bytes.map_err(|error| Error::from(error).about(format_args!("cannot read `{name}`")))?;
        self.decode_budget.add_file_bytes(bytes.len());
        Ok(self.files.entry(path).or_insert(bytes.into()).clone())
    }
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').ok_or_else(|| Error::new("its data URI has no comma"))?;
    let mut data: Vec<u8> = percent_decode_str(data).collect();
    if !kind.ends_with(";base64") {
        return Ok(data);
    }
    data.retain(|c| !c.is_ascii_whitespace() && *c != b'=');
    let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data);
    decoded.map_err(|error| Error::new(format!("its embedded data is not base64: {error}")))
}
