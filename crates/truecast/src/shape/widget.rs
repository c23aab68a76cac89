//! Widgets: the named rectangles of a panel that a pointer can hit.

use crate::Error;
use crate::math::{Vec2, Vec3, check_point, check_size};

/// A named rectangle on a [`Panel`](crate::Panel), measured in the panel's pixels. It includes its edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Widget {
    name: Box<str>,
    corner: Vec2,
    size: Vec2,
    priority: i32,
}

impl Widget {
    /// A widget with this top left corner, and priority 0.
    pub fn new(
        name: impl Into<String>,
        corner: impl Into<Vec2>,
        size: impl Into<Vec2>,
    ) -> Result<Self, Error> {
        let (corner, size) = (corner.into(), size.into());
        check_point("the widget's corner", Vec3::new(corner.x, corner.y, 0.0))?;
        check_size("the widget's width", size.x)?;
        check_size("the widget's height", size.y)?;
        Ok(Self { name: name.into().into(), corner, size, priority: 0 })
    }

    /// Sets the priority. Where widgets overlap, the one with the higher priority wins. Among equals the one added
    /// later wins, as it is drawn on top.
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its top left corner.
    pub fn corner(&self) -> Vec2 {
        self.corner
    }

    /// Its width and height.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Its priority.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// The vector from the widget's nearest point to `pixel`. It is zero for a pixel within the widget.
    pub(crate) fn offset_of(&self, pixel: impl Into<Vec2>) -> Vec2 {
        let pixel = pixel.into();
        pixel - pixel.max(self.corner).min(self.corner + self.size)
    }

    /// Whether the two widgets overlap in an area, not just along an edge.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let shared = (self.corner + self.size).min(other.corner + other.size) - self.corner.max(other.corner);
        shared.x > 0.0 && shared.y > 0.0
    }
}
