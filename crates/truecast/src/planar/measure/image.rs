//! Grey images.

use crate::Error;

/// Grey levels in rows from the top. The centre of a pixel is at whole numbers, X to the right and Y down.
#[derive(Clone, PartialEq)]
pub struct GrayImage {
    pixels: [usize; 2],
    levels: Vec<f32>,
}

impl GrayImage {
    /// Takes the width and the height, and a finite level for each pixel, in any unit.
    pub fn new(pixels @ [width, height]: [usize; 2], levels: Vec<f32>) -> Result<Self, Error> {
        let expected = width.saturating_mul(height);
        if levels.len() != expected {
            return Err(Error::WrongCount { what: "grey levels", expected, found: levels.len() });
        }
        if let Some(index) = levels.iter().position(|level| !level.is_finite()) {
            let fault = Error::OutOfBounds { what: "its level", value: levels[index].into() };
            return Err(fault.in_item("pixel", index));
        }
        Ok(Self { pixels, levels })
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
