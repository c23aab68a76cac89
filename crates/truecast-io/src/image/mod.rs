//! Loads camera images as grey levels for measuring, and draws overlays of what was measured in them.

#[cfg(feature = "images")]
mod jpeg;
mod overlay;
#[cfg(feature = "images")]
mod tiff;
mod transfer;

use std::io::{Cursor, ErrorKind};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
pub use overlay::overlay;
pub use transfer::Transfer;
use transfer::TransferCurve;
use truecast::planar::measure::GrayImage;

use crate::moment::Moment;
use crate::source::Source;
use crate::{Error, Result, memory};

/// The limit on the number of pixels, which allows a square image of about 16,000 pixels a side.
const MAX_PIXELS: usize = 1 << 28;
/// A bound on the number of pixels that one byte of a file can hold. Deflate packs at most 1,032 bytes into one, and
/// each of those holds up to 8 pixels.
const MAX_PIXELS_PER_BYTE: usize = 10_000;

/// An image that was loaded from a file, with any warnings.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedImage {
    /// The grey levels, up to 255 for 8 bits and up to 65535 for 16. They are proportional to light if the transfer curve is
    /// known, and otherwise as stored. Colours are weighted into one level, alpha is ignored, and an orientation tag is applied.
    pub image: GrayImage,
    /// Messages to show to the user, for example that only the first of several pages was read.
    pub warnings: Vec<String>,
}

/// Reads a PNG image, or with the feature `images` a BMP, TIFF or JPEG image. The format is found from the contents.
///
/// If the file states a transfer curve, in a PNG chunk or an ICC profile, its levels are made proportional to light. If it
/// states none, they are kept as stored, and the uncertainty of each edge allows for their being sRGB. Use
/// [`load_with_transfer`] if you know which they are.
pub fn load(path: impl AsRef<Path>) -> Result<LoadedImage> {
    open(path.as_ref(), None)
}

/// Reads an image as [`load`] does, but with the given transfer curve, whatever the file states.
pub fn load_with_transfer(path: impl AsRef<Path>, transfer: Transfer) -> Result<LoadedImage> {
    open(path.as_ref(), Some(transfer))
}

fn open(path: &Path, transfer: Option<Transfer>) -> Result<LoadedImage> {
    let mut warnings = Vec::new();
    let image = read(&mut Source::new(path, false, &mut Moment::default(), &mut warnings), transfer)
        .map_err(|error| error.in_file(path))?;
    Ok(LoadedImage { image, warnings })
}

fn read(source: &mut Source<'_>, transfer: Option<Transfer>) -> Result<GrayImage> {
    let bytes = source.read()?;
    let (format, samples) = match image::guess_format(&bytes) {
        Ok(format @ ImageFormat::Png) => ("PNG", decode(&bytes, format)),
        #[cfg(feature = "images")]
        Ok(format @ ImageFormat::Bmp) => ("BMP", decode(&bytes, format)),
        #[cfg(feature = "images")]
        Ok(ImageFormat::Jpeg) => ("JPEG", jpeg::decode(&bytes)),
        // `image::guess_format` does not know the signature of BigTIFF, so TIFF is recognised by its byte order mark.
        #[cfg(feature = "images")]
        _ if bytes.starts_with(b"II") || bytes.starts_with(b"MM") => ("TIFF", tiff::decode(&bytes, source)),
        _ if cfg!(feature = "images") => {
            return Err(Error::new("this is not a PNG, BMP, TIFF or JPEG image"));
        }
        _ => return Err(Error::new("this is not a PNG image, and this build lacks the feature `images`")),
    };
    let mut samples = samples.map_err(|error| error.about(format_args!("cannot be read as {format}")))?;
    if samples.orientation.is_some_and(|it| it != Orientation::NoTransforms) {
        source.warn(
            None,
            "turned or mirrored as its orientation tag says; coordinates are those that a viewer shows",
        );
    }
    samples.curve = transfer.map(TransferCurve::from).or(samples.curve);
    samples.into_gray()
}

fn decode(bytes: &[u8], format: ImageFormat) -> Result<Samples> {
    let fault = |error: image::ImageError| match error {
        image::ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Error::new("it is cut short")
        }
        other => Error::new(other.to_string().trim()),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(fault)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let channels = usize::from(color.channel_count());
    let pixels = checked([width as usize, height as usize], channels, bytes.len())?;
    let orientation = decoder.orientation().ok();
    let image = DynamicImage::from_decoder(decoder).map_err(fault)?;
    let (values, white) = match image.as_flat_samples_u16() {
        Some(wide) => (wide.samples.iter().map(|&value| value.into()).collect(), u16::MAX.into()),
        None => (widened(image.into_bytes()), u8::MAX.into()),
    };
    let curve = if format == ImageFormat::Png { TransferCurve::of_png(bytes) } else { None };
    Ok(Samples { pixels, channels, is_planar: false, values, white, curve, orientation })
}

fn widened<T: Into<f32>>(values: Vec<T>) -> Vec<f32> {
    values.into_iter().map(Into::into).collect()
}

/// The samples of a decoded image, before they are converted to grey levels.
struct Samples {
    pixels: [usize; 2],
    /// The number of channels: 1 for grey or 3 for RGB, plus 1 if there is alpha.
    channels: usize,
    /// Whether the channels are stored one after another, rather than interleaved pixel by pixel.
    is_planar: bool,
    values: Vec<f32>,
    /// The value that stands for white.
    white: f32,
    /// How the values relate to light, if that is known.
    curve: Option<TransferCurve>,
    /// The rotation or mirroring that the file asks viewers to apply.
    orientation: Option<Orientation>,
}

impl Samples {
    fn into_gray(mut self) -> Result<GrayImage> {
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

/// Refuses a size that is over the limit, that a file of `file_size` bytes cannot hold, or that does not fit in
/// memory.
fn checked([width, height]: [usize; 2], channels: usize, file_size: usize) -> Result<[usize; 2]> {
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
