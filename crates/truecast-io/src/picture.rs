//! An RGB image buffer that can be saved as PNG.

use std::path::Path;

use crate::output::cannot_write;
use crate::{Error, OutputFile, Result};

/// A grid of 8-bit sRGB colours. Pixel `[0, 0]` is at the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pixels: [u32; 2],
    colors: Vec<[u8; 3]>,
}

impl Picture {
    /// The greatest width or height, in pixels.
    pub const MAX_SIDE: u32 = 16_384;

    /// A black picture of the given width and height.
    pub(crate) fn new(pixels @ [width, height]: [u32; 2]) -> Result<Self> {
        if !pixels.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            let limit = Self::MAX_SIDE;
            return Err(Error::new(format_args!(
                "a picture has 1 to {limit} pixels a side, not {width}x{height}"
            )));
        }
        Ok(Self { pixels, colors: vec![[0; 3]; width as usize * height as usize] })
    }

    /// The width and the height.
    pub fn pixels(&self) -> [u32; 2] {
        self.pixels
    }

    /// Every colour, row by row from the top.
    pub fn colors(&self) -> &[[u8; 3]] {
        &self.colors
    }

    /// The colour at `[column, row]`, if that is in the picture.
    pub fn get(&self, pixel: [u32; 2]) -> Option<[u8; 3]> {
        self.index(pixel).map(|index| self.colors[index])
    }

    /// Sets the pixel at `[column, row]`. A pixel outside the picture is ignored.
    pub(crate) fn set(&mut self, pixel: [u32; 2], color: [u8; 3]) {
        if let Some(index) = self.index(pixel) {
            self.colors[index] = color;
        }
    }

    /// Blends `color` into a pixel, with an opacity `share` from 0 to 1.
    pub(crate) fn blend(&mut self, pixel: [u32; 2], color: [u8; 3], share: f64) {
        if let Some(index) = self.index(pixel) {
            for (old, new) in self.colors[index].iter_mut().zip(color) {
                *old = (f64::from(*old) * (1.0 - share) + f64::from(new) * share).round() as u8;
            }
        }
    }

    /// Blends `color` into every pixel, with an opacity `share` from 0 to 1.
    pub(crate) fn tint(&mut self, color: [u8; 3], share: f64) {
        let [width, height] = self.pixels;
        for row in 0..height {
            (0..width).for_each(|column| self.blend([column, row], color, share));
        }
    }

    /// Copies in another picture, with its top left corner at `[left, top]`.
    pub(crate) fn paste(&mut self, other: &Self, [left, top]: [u32; 2]) {
        for (row, colors) in (top..).zip(other.colors.chunks(other.pixels[0] as usize)) {
            (left..).zip(colors).for_each(|(column, &color)| self.set([column, row], color));
        }
    }

    fn index(&self, [column, row]: [u32; 2]) -> Option<usize> {
        let [width, height] = self.pixels;
        (column < width && row < height).then(|| (row * width + column) as usize)
    }

    /// Saves the picture as PNG. The file is replaced atomically.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = OutputFile::create(&path)?;
        let mut encoder = png::Encoder::new(&mut file, self.pixels[0], self.pixels[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let encode = || {
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.colors().as_flattened())?;
            writer.finish()
        };
        encode().map_err(|error| cannot_write(error, path.as_ref()))?;
        file.finish()
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Picture").field("pixels", &self.pixels).finish_non_exhaustive()
    }
}
