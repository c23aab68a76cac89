//! The settings for rendering: what the colours show, the picture's size and the camera.

use truecast::Vec3;

use crate::{Error, Picture, Result};

/// What a picture's colours mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Show {
    /// Lit surfaces with soft shadows, tinted by object, and on a panel by widget.
    #[default]
    Shaded,
    /// The distance to the first hit, from pale yellow when near to dark blue when far.
    Depth,
    /// The outward normal: X, Y and Z from -1 to 1 as red, green and blue from 0 to 255.
    Normal,
    /// A flat colour for each object.
    Object,
    /// The number of BVH nodes and leaves that each ray visits, from black for few to white for many.
    Cost,
}

/// The settings of [`render`](super::render). Camera settings that are not given are chosen to suit the
/// scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct RenderOptions {
    pub(super) show: Show,
    pub(super) pixels: [u32; 2],
    pub(super) up: Vec3,
    pub(super) eye: Option<Vec3>,
    pub(super) target: Option<Vec3>,
    pub(super) vertical_angle: Option<f64>,
}

impl RenderOptions {
    /// A shaded picture of 1200 by 800 pixels, with Y up.
    pub fn new() -> Self {
        Self {
            show: Show::Shaded,
            pixels: [1200, 800],
            up: Vec3::Y,
            eye: None,
            target: None,
            vertical_angle: None,
        }
    }

    /// Sets what the colours mean.
    pub fn show(self, show: Show) -> Self {
        Self { show, ..self }
    }

    /// Sets the width and the height.
    pub fn pixels(self, pixels: [u32; 2]) -> Self {
        Self { pixels, ..self }
    }

    /// Sets which way is up in the scene.
    pub fn up(self, up: impl Into<Vec3>) -> Self {
        Self { up: up.into(), ..self }
    }

    /// Sets where the camera is.
    pub fn eye(self, eye: impl Into<Vec3>) -> Self {
        Self { eye: Some(eye.into()), ..self }
    }

    /// Sets the point in the middle of the picture.
    pub fn target(self, target: impl Into<Vec3>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Sets the field of view from top to bottom, in radians.
    pub fn vertical_angle(self, radians: f64) -> Self {
        Self { vertical_angle: Some(radians), ..self }
    }

    /// Validates the settings, and returns a black picture of the requested size.
    pub(super) fn blank_picture(&self) -> Result<Picture> {
        match self.up.try_normalize() {
            Some(_) => Picture::new(self.pixels),
            None => Err(Error::new("up must be finite and not zero")),
        }
    }
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self::new()
    }
}
