//! Greyscale images, and the error that an unknown transfer curve adds to an edge's position.

use std::f64::consts::SQRT_2;

use crate::Error;
use crate::math::check_size;

/// The bias of an encoded edge is integrated over this many samples on each side, this many standard deviations apart.
const BIAS_SAMPLES: i32 = 20;
const BIAS_STEP: f64 = 0.25;

/// A greyscale image, stored row by row from the top. Pixel centres have whole coordinates, with X to the right and Y
/// down.
#[derive(Clone, PartialEq)]
pub struct GrayImage {
    pixels: [usize; 2],
    levels: Vec<f32>,
    /// If the levels may be encoded as sRGB, the level of white.
    srgb_white: Option<f64>,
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
    /// Edges are still located in the levels as they are. The uncertainty of each then includes the distance by which sRGB
    /// would have moved it. Without this call, the levels are taken to be proportional to light.
    #[doc(alias = "gamma")]
    pub fn with_unknown_transfer_curve(self, white: f64) -> Result<Self, Error> {
        Ok(Self { srgb_white: Some(check_size("the level of white", white)?), ..self })
    }

    /// Whether the levels may be [encoded as sRGB](Self::with_unknown_transfer_curve).
    pub fn has_unknown_transfer_curve(&self) -> bool {
        self.srgb_white.is_some()
    }

    /// How many pixels sRGB would have moved an edge towards its dark side, or 0 if the levels are known to be linear.
    ///
    /// The edge is modelled as a step between two `levels`, which a Gaussian of standard deviation `blur` smoothed before
    /// it was encoded. The centre of a step that rises from 0 to 1 moves by the area between its encoded and its linear form.
    pub(super) fn transfer_bias(&self, levels: [f64; 2], blur: f64) -> f64 {
        let Some(white) = self.srgb_white else { return 0.0 };
        let [dark, light] = levels.map(|level| (level / white).max(0.0));
        if light <= dark {
            return 0.0;
        }
        let [low, high] = [dark, light].map(srgb_to_linear);
        let excess = |sample: i32| {
            let share = (1.0 + libm::erf(f64::from(sample) * BIAS_STEP / SQRT_2)) / 2.0;
            (linear_to_srgb(low + (high - low) * share) - dark) / (light - dark) - share
        };
        blur * BIAS_STEP * (-BIAS_SAMPLES..=BIAS_SAMPLES).map(excess).sum::<f64>()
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

/// The sRGB transfer curve of IEC 61966-2-1, with white at 1.
fn linear_to_srgb(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 }
}

fn srgb_to_linear(level: f64) -> f64 {
    if level <= 0.040_45 { level / 12.92 } else { libm::pow((level + 0.055) / 1.055, 2.4) }
}

impl std::fmt::Debug for GrayImage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GrayImage").field("pixels", &self.pixels).finish_non_exhaustive()
    }
}
