//! The samples that every decoder returns, their conversion to grey levels, and the limits on the size of an image.

use image::metadata::Orientation;
use truecast::planar::measure::GrayImage;

use super::transfer::TransferCurve;
use crate::{Error, Result, memory};

/// The limit on the number of pixels, which allows a square image of about 16,000 pixels a side.
pub(super) const MAX_PIXELS: usize = 1 << 28;

/// A bound on the number of pixels that one byte of a file can hold. Deflate packs at most 1,032 bytes into one, and
/// each of those holds up to 8 pixels.
const MAX_PIXELS_PER_BYTE: usize = 10_000;

/// The samples of a decoded image, before they are converted to grey levels.
pub(super) struct Samples {
    pub(super) pixels: [usize; 2],
    /// The number of channels: 1 for grey or 3 for RGB, plus 1 if there is alpha.
    pub(super) channels: usize,
    /// Whether the channels are stored one after another, rather than interleaved pixel by pixel.
    pub(super) is_planar: bool,
    pub(super) values: Vec<f32>,
    /// The value that stands for white.
    pub(super) white: f32,
    /// How the values relate to light, if that is known.
    pub(super) curve: Option<TransferCurve>,
    /// The rotation or mirroring that the file asks viewers to apply.
    pub(super) orientation: Option<Orientation>,
}

impl Samples {
    pub(super) fn into_gray(mut self) -> Result<GrayImage> {
        if let Some(curve) = &self.curve {
            curve.linearize(&mut self.values, self.white);
        }
        let count = self.values.len() / self.channels.max(1);
        let value = |pixel: usize, channel: usize| {
            self.values
                [if self.is_planar { channel * count + pixel } else { pixel * self.channels + channel }]
        };
        // These are the weights of Rec. 601, which JPEG uses too. The position of an edge does not depend on them.
        let luma = |pixel| match self.channels {
            3.. => 0.299 * value(pixel, 0) + 0.587 * value(pixel, 1) + 0.114 * value(pixel, 2),
            _ => value(pixel, 0),
        };
        // The orientation is applied here, because the `image` crate can only rotate its own image types and none of
        // them has grey levels as floats.
        let (tag, [width, height]) = (self.orientation.map_or(1, Orientation::to_exif), self.pixels);
        let is_transposed = tag > 4;
        let shown = if is_transposed { [height, width] } else { [width, height] };
        let stored = |pixel: usize| {
            let (column, row) = (pixel % shown[0], pixel / shown[0]);
            let (x, y) = if is_transposed { (row, column) } else { (column, row) };
            let x = if matches!(tag, 2 | 3 | 7 | 8) { width - 1 - x } else { x };
            let y = if matches!(tag, 3 | 4 | 6 | 7) { height - 1 - y } else { y };
            y * width + x
        };
        if count != width * height {
            return Err(Error::new(format!("it is {width}x{height} pixels, but holds {count}")));
        }
        let image = GrayImage::new(shown, (0..count).map(stored).map(luma).collect()).map_err(Error::new)?;
        match self.curve {
            Some(_) => Ok(image),
            None => image.with_unknown_transfer_curve(self.white.into()).map_err(Error::new),
        }
    }
}

pub(super) fn to_f32<T: Into<f32>>(values: Vec<T>) -> Vec<f32> {
    values.into_iter().map(Into::into).collect()
}

/// Refuses a size that is over the limit, that a file of `file_size` bytes cannot hold, or that does not fit in
/// memory.
pub(super) fn check_size(
    [width, height]: [usize; 2],
    channels: usize,
    file_size: usize,
) -> Result<[usize; 2]> {
    let count = width.saturating_mul(height);
    let fault = if !(1..=MAX_PIXELS).contains(&count) {
        format!("and the limit is {MAX_PIXELS}")
    } else if count / MAX_PIXELS_PER_BYTE > file_size {
        format!("which {file_size} bytes cannot hold")
    } else {
        // Each sample takes up to 2 bytes as stored and 4 as a float, and each grey level takes 4 more.
        return memory::check(count, 6 * channels + 4).map(|()| [width, height]);
    };
    Err(Error::new(format!("it is {width}x{height} pixels, {fault}")))
}
