//! Splits a GLB container, which has a header, a JSON chunk and an optional binary chunk.

use super::buffers::Bytes;
use crate::{Error, Place, Result};

/// Returns the JSON and the binary chunk. A file without the GLB signature is treated as all JSON, whatever
/// its extension.
pub(super) fn split(file: Bytes) -> Result<(Bytes, Option<Bytes>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let cut_off =
        |what: &str| Error::new(format!("the file is cut off: {what}")).at(Place::Byte(file.len() as u64));
    let word = |offset: usize| match file.get(offset..).and_then(<[u8]>::first_chunk) {
        Some(bytes) => Ok(u32::from_le_bytes(*bytes) as usize),
        None => Err(cut_off("it ends inside a header")),
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Error::new(format!("this is GLB {version}, and only GLB 2 is read")).at(Place::Byte(4)));
    }
    if length > file.len() {
        return Err(cut_off(&format!("its header claims {length} bytes")));
    }
    let (mut json, mut binary, mut offset) = (None, None, 12);
    while offset + 8 <= length {
        let size = word(offset)?;
        let chunk = file.part(offset + 8, size);
        let chunk = chunk.map_err(|_| cut_off(&format!("the chunk at byte {offset} claims {size} bytes")))?;
        match &file[offset + 4..offset + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        offset += 8 + size;
    }
    Ok((json.ok_or_else(|| Error::new("there is no JSON chunk").at(Place::Byte(12)))?, binary))
}
