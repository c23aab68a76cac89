//! Decodes TIFF images with the `tiff` crate.
//!
//! `image` 0.25 uses that crate too, but refuses several kinds of file that microscopes and ImageJ save: palettes,
//! signed or floating-point grey levels, and JPEG compression in YCbCr.

use std::io::Cursor;

use image::metadata::Orientation;
use tiff::ColorType::{Gray, GrayA, Multiband, RGB, RGBA, YCbCr};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::samples::{MAX_PIXELS, Samples, check_size, to_f32};
use super::transfer::TransferCurve;
use crate::source::Source;
use crate::{Error, Result};

/// If the file has a palette, returns a copy that is marked as greyscale instead. The decoder refuses palettes, but
/// gives the palette indices of such a copy.
fn without_palette(bytes: &[u8]) -> Option<Vec<u8>> {
    const PALETTE: usize = 3;
    let number = |at: usize, length: usize| {
        let (field, append) =
            (bytes.get(at..)?.get(..length)?.iter(), |sum, byte: &u8| sum << 8 | usize::from(*byte));
        Some(if bytes.starts_with(b"II") { field.rfold(0, append) } else { field.fold(0, append) })
    };
    // The first image file directory has a count, followed by entries of 12 bytes. Each entry starts with its tag,
    // and has its value at offset 8.
    let directory = number(4, 4).filter(|_| number(2, 2) == Some(42))?;
    let mut entries = (0..number(directory, 2)?).map(|entry| directory + 2 + 12 * entry);
    let at =
        entries.find(|&entry| number(entry, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))? + 8;
    let mut grey = (number(at, 2)? == PALETTE).then(|| bytes.to_vec())?;
    grey[at..at + 2].iter_mut().for_each(|byte| *byte &= 1);
    Some(grey)
}

pub(super) fn decode(bytes: &[u8], source: &mut Source<'_>) -> Result<Samples> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_PIXELS * 4;
    let indices = without_palette(bytes);
    let stream = Cursor::new(indices.as_deref().unwrap_or(bytes));
    let mut decoder = Decoder::new(stream).map_err(Error::new)?.with_limits(limits);
    let ((width, height), color) =
        (decoder.dimensions().map_err(Error::new)?, decoder.colortype().map_err(Error::new)?);
    let channels = match color {
        Gray(8 | 16 | 32) => 1,
        GrayA(8 | 16 | 32) | Multiband { bit_depth: 8 | 16 | 32, num_samples: 2 } => 2,
        RGB(8 | 16 | 32) | YCbCr(8) => 3,
        RGBA(8 | 16 | 32) => 4,
        other => {
            return Err(Error::new(format!(
                "its pixels are {other:?}; save it as grey or RGB, in 8 or 16 bits"
            )));
        }
    };
    let pixels = check_size([width as usize, height as usize], channels, bytes.len())?;
    let orientation =
        decoder.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    if decoder.more_images() {
        source.warn(None, "only the first of its pages is read");
    }
    let mut decoded = DecodingResult::U8(Vec::new());
    let is_planar = decoder.read_image_to_buffer(&mut decoded).map_err(Error::new)?.planes > 1;
    let profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
    let (white, usual_curve) = match decoded {
        DecodingResult::U8(_) => (u8::MAX.into(), None),
        DecodingResult::U16(_) => (u16::MAX.into(), None),
        // Signed and floating-point samples are measurements, which no gamma was applied to unless a profile says so.
        DecodingResult::I16(_) => (i16::MAX.into(), Some(TransferCurve::Linear)),
        _ => (1.0, Some(TransferCurve::Linear)),
    };
    let curve = profile.map_or(usual_curve, |profile| TransferCurve::of_icc_profile(&profile));
    let mut values = match decoded {
        DecodingResult::U8(values) => to_f32(values),
        DecodingResult::U16(values) => to_f32(values),
        DecodingResult::I16(values) => to_f32(values),
        DecodingResult::F32(values) => values,
        _ => return Err(Error::new("its samples are not whole numbers of 8 or 16 bits, nor 32-bit floats")),
    };
    if indices.is_some() {
        // The colour map holds all the red values, then the green and then the blue, each in 16 bits.
        let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(Error::new)?;
        if (color, palette.len()) != (Gray(8), 3 * 256) {
            return Err(Error::new("its palette is not one of 256 colours"));
        }
        let planes = palette
            .chunks(256)
            .flat_map(|plane| values.iter().map(|&index| f32::from(plane[index as usize] >> 8)));
        return Ok(Samples {
            pixels,
            channels: 3,
            is_planar: true,
            values: planes.collect(),
            white,
            curve,
            orientation,
        });
    }
    if color != YCbCr(8) {
        return Ok(Samples { pixels, channels, is_planar, values, white, curve, orientation });
    }
    values = values.into_iter().step_by(if is_planar { 1 } else { 3 }).take(pixels[0] * pixels[1]).collect();
    Ok(Samples { pixels, channels: 1, is_planar, values, white, curve, orientation })
}
