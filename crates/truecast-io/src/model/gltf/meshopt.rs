//! Decodes buffer views that use `EXT_meshopt_compression` or `KHR_meshopt_compression`, with the `optimesh`
//! crate. It is pure Rust, whereas the `meshopt` crate needs a C++ compiler.

use std::fmt::Debug;

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::json::Meshopt;
use crate::{Error, Result};

/// Decodes a view. The decoders assume a valid stride and count, so those are checked here first.
pub(super) fn decode(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (view.count, view.byte_stride);
    let decode_indices = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            let mut bytes = vec![0; count * stride];
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed).map_err(damaged)?;
            undo_filter(&mut bytes, view)?;
            return Ok(bytes);
        }
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => indexcodec::decode_index_buffer::<u32>,
        ("INDICES", 2 | 4) => indexcodec::decode_index_sequence::<u32>,
        (mode, _) => {
            return Err(Error::new(format!(
                "meshopt has no mode {mode} for {count} elements of {stride} bytes"
            )));
        }
    };
    let mut indices = vec![0; count];
    decode_indices(&mut indices, packed).map_err(damaged)?;
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn damaged(error: impl Debug) -> Error {
    Error::new(format!("its meshopt data cannot be decoded: {error:?}"))
}

fn undo_filter(bytes: &mut [u8], view: &Meshopt) -> Result<()> {
    match (view.filter.as_deref().unwrap_or("NONE"), view.byte_stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => {
            in_words(bytes, i8::from_le_bytes, vertexfilter::decode_filter_oct8, i8::to_le_bytes)
        }
        ("OCTAHEDRAL", 8) => {
            in_words(bytes, i16::from_le_bytes, vertexfilter::decode_filter_oct16, i16::to_le_bytes)
        }
        ("QUATERNION", 8) => {
            in_words(bytes, i16::from_le_bytes, vertexfilter::decode_filter_quat, i16::to_le_bytes)
        }
        ("EXPONENTIAL", _) => {
            in_words(bytes, u32::from_le_bytes, vertexfilter::decode_filter_exp, u32::to_le_bytes)
        }
        (filter, stride) => {
            return Err(Error::new(format!(
                "the meshopt filter {filter} is not read at a stride of {stride}"
            )));
        }
    }
    Ok(())
}

fn in_words<T, const N: usize>(
    bytes: &mut [u8],
    read: fn([u8; N]) -> T,
    filter: fn(&mut [T]),
    write: fn(T) -> [u8; N],
) {
    let slots = bytes.as_chunks_mut().0;
    let mut words: Vec<T> = slots.iter().copied().map(read).collect();
    filter(&mut words);
    slots.iter_mut().zip(words).for_each(|(slot, word)| *slot = write(word));
}
