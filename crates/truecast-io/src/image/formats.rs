//! The decoders.

use std::io::Cursor;

use super::{Samples, checked};
#[cfg(feature = "images")]
use crate::source::Source;

type Decoded = Result<Samples, String>;

fn said(error: impl std::fmt::Display) -> String {
    error.to_string()
}

fn widened<T: Into<f32>>(values: Vec<T>) -> Vec<f32> {
    values.into_iter().map(Into::into).collect()
}

pub(super) fn png(bytes: &[u8]) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(said)?;
    let pixels = checked([reader.info().width as usize, reader.info().height as usize])?;
    let mut buffer = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut buffer).map_err(said)?;
    let values = match frame.bit_depth {
        png::BitDepth::Sixteen => {
            buffer.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair).into()).collect()
        }
        _ => widened(buffer),
    };
    Ok(Samples { pixels, channels: frame.color_type.samples(), is_planar: false, values })
}

#[cfg(feature = "images")]
fn zune_options() -> zune_jpeg::zune_core::options::DecoderOptions {
    let options = zune_jpeg::zune_core::options::DecoderOptions::default();
    // Strict, so that a file cut short is an error rather than a grey lower half with an edge of its own.
    options.set_max_width(usize::MAX).set_max_height(usize::MAX).set_strict_mode(true)
}

#[cfg(feature = "images")]
pub(super) fn bmp(bytes: &[u8]) -> Decoded {
    // The decoder makes up the rows that are missing.
    let stated = bytes.get(2..).and_then(<[u8]>::first_chunk).map_or(0, |size| u32::from_le_bytes(*size));
    if bytes.len() < stated as usize {
        return Err(format!("it is cut short, at {} of {stated} bytes", bytes.len()));
    }
    let told = |error| format!("{error:?}");
    let mut decoder = zune_bmp::BmpDecoder::new_with_options(Cursor::new(bytes), zune_options());
    decoder.decode_headers().map_err(told)?;
    let pixels = checked(decoder.dimensions().unwrap_or_default().into())?;
    let values = widened(decoder.decode().map_err(told)?);
    Ok(Samples { pixels, channels: values.len() / (pixels[0] * pixels[1]), is_planar: false, values })
}

#[cfg(feature = "images")]
pub(super) fn jpeg(bytes: &[u8], source: &mut Source<'_>) -> Decoded {
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(bytes), zune_options());
    decoder.decode_headers().map_err(said)?;
    let pixels = checked(decoder.dimensions().unwrap_or_default().into())?;
    // Exif data is laid out as a TIFF file is.
    warn_if_turned(decoder.exif().and_then(|exif| exif_orientation(exif)), source);
    let values = widened(decoder.decode().map_err(said)?);
    Ok(Samples { pixels, channels: values.len() / (pixels[0] * pixels[1]), is_planar: false, values })
}

#[cfg(feature = "images")]
fn exif_orientation(exif: &[u8]) -> Option<u32> {
    const ORIENTATION: u32 = 0x112;
    let number = |at: usize, length: usize| {
        let mut bytes = exif.get(at..at + length)?.to_vec();
        if exif.starts_with(b"II") {
            bytes.reverse();
        }
        Some(bytes.into_iter().fold(0, |number, byte| number << 8 | u32::from(byte)))
    };
    let directory = usize::from(u16::try_from(number(4, 4)?).ok()?);
    let mut entries = (0..number(directory, 2)? as usize).map(|entry| directory + 2 + 12 * entry);
    number(entries.find(|&entry| number(entry, 2) == Some(ORIENTATION))? + 8, 2)
}

#[cfg(feature = "images")]
fn warn_if_turned(orientation: Option<u32>, source: &mut Source<'_>) {
    if orientation.is_some_and(|orientation| orientation > 1) {
        source.warn(
            None,
            "viewers show this image turned or mirrored; coordinates are those of the stored pixels",
        );
    }
}

#[cfg(feature = "images")]
pub(super) fn tiff(bytes: &[u8], source: &mut Source<'_>) -> Decoded {
    use tiff::ColorType::{Gray, GrayA, Multiband, RGB, RGBA, YCbCr};
    use tiff::decoder::{Decoder, DecodingResult, Limits};

    let mut limits = Limits::default();
    limits.decoding_buffer_size = super::MAX_PIXELS * 4;
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(said)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(said)?;
    let (pixels, color) = (checked([width as usize, height as usize])?, decoder.colortype().map_err(said)?);
    let channels = match color {
        Gray(8 | 16 | 32) => 1,
        GrayA(8 | 16 | 32) | Multiband { bit_depth: 8 | 16 | 32, num_samples: 2 } => 2,
        RGB(8 | 16 | 32) | YCbCr(8) => 3,
        RGBA(8 | 16 | 32) => 4,
        other => return Err(format!("its pixels are {other:?}; save it as grey or RGB, in 8 or 16 bits")),
    };
    warn_if_turned(decoder.find_tag_unsigned(tiff::tags::Tag::Orientation).ok().flatten(), source);
    if decoder.more_images() {
        source.warn(None, "only the first of its pages is read");
    }
    let mut decoded = DecodingResult::U8(Vec::new());
    let is_planar = decoder.read_image_to_buffer(&mut decoded).map_err(said)?.planes > 1;
    let mut values = match decoded {
        DecodingResult::U8(values) => widened(values),
        DecodingResult::U16(values) => widened(values),
        DecodingResult::I16(values) => widened(values),
        DecodingResult::F32(values) => values,
        _ => return Err("its samples are not whole numbers of 8 or 16 bits, nor 32-bit floats".to_owned()),
    };
    if color != YCbCr(8) {
        return Ok(Samples { pixels, channels, is_planar, values });
    }
    values = values.into_iter().step_by(if is_planar { 1 } else { 3 }).take(pixels[0] * pixels[1]).collect();
    Ok(Samples { pixels, channels: 1, is_planar, values })
}
