//! Greyscale images.

use crate::Error;
use crate::math::check_size;

/// A greyscale image, stored row by row from the top. Pixel centres have whole coordinates, with X to the right and Y
/// down.
#[derive(Clone, PartialEq)]
pub struct GrayImage {
    pixels: [usize; 2],
    levels: Vec<f32>,
    /// If the levels may be encoded as sRGB, the level of white.
    pub(super) srgb_white: Option<f64>,
}

impl GrayImage {
    /// Makes an image from its width and height, and a finite level for each pixel. The levels may be in any unit.
    pub fn new(pixels @ [width, height]: [usize; 2], levels: Vec<f32>) -> Result<Self, Error> {
        let expected = width.saturating_mul(height);
        if levels.len() != expected {
            return Err(Error::WrongCount { what: "grey levels", expected, found: levels.len() });
        }
        if let Some(index) = levels.iter().position(|level| !level.is_finite()) {
            let fault = Error::OutOfBounds { what: "its level", value: levels[index].into() };
            return Err(fault.in_item("pixel", index));
        }
        Ok(Self { pixels, levels, srgb_white: None })
    }

    /// Says that the levels may be either proportional to light or encoded as sRGB, with `white` as the level of white.
    ///
    /// Edges are still located in the levels as they are. Unless their profiles show that the levels are linear, the
    /// uncertainty of each includes the distance by which sRGB would have moved it. Without this call, the levels are
    /// taken to be proportional to light.
    #[doc(alias = "gamma")]
    pub fn with_unknown_transfer_curve(self, white: f64) -> Result<Self, Error> {
        Ok(Self { srgb_white: Some(check_size("the level of white", white)?), ..self })
    }

    /// Whether the levels may be [encoded as sRGB](Self::with_unknown_transfer_curve).
    pub fn has_unknown_transfer_curve(&self) -> bool {
        self.srgb_white.is_some()
    }

    /// The width and the height.
    pub fn pixels(&self) -> [usize; 2] {
        self.pixels
    }

    /// The levels, row by row.
    pub fn levels(&self) -> &[f32] {
        &self.levels
    }
}

impl std::fmt::Debug for GrayImage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GrayImage").field("pixels", &self.pixels).finish_non_exhaustive()
    }
}
