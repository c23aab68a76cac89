//! The lists of lines and points that all gizmos are added to, and the standard colours.

use crate::math::{Bounds, Vec3};

/// A colour as red, green and blue, in 8-bit sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 3]);

impl Color {
    /// Red, for the X axis.
    pub const X: Self = Self([240, 60, 60]);
    /// Green, for the Y axis.
    pub const Y: Self = Self([70, 200, 70]);
    /// Blue, for the Z axis.
    pub const Z: Self = Self([70, 120, 255]);
    /// Yellow, for a ray or a sweep.
    pub const QUERY: Self = Self([255, 214, 40]);
    /// White, for a hit and its normal.
    pub const HIT: Self = Self([255, 255, 255]);
    /// Red, for the length by which a query missed.
    pub const GAP: Self = Self([255, 50, 80]);
    /// Cyan, for a shape as queries see it.
    pub const COLLIDER: Self = Self([20, 210, 235]);
    /// Green, for a pose or a shape that would have given another result, and for a mover that is on the
    /// ground.
    pub const WANTED: Self = Self([90, 235, 100]);
    /// Grey, for guide lines.
    pub const GUIDE: Self = Self([150, 155, 165]);
}

/// A line segment in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The start.
    pub from: Vec3,
    /// The end.
    pub to: Vec3,
    /// The colour.
    pub color: Color,
}

/// A point in world space, to be drawn a few pixels wide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The position.
    pub position: Vec3,
    /// The colour.
    pub color: Color,
}

/// Lists of lines and points, each in drawing order. Anything with a coordinate that is not finite is left
/// out.
///
/// Sizes are in world units. Call [`clear`](Self::clear) each frame to reuse the memory.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias("debug draw", "DebugRenderer", "DrawDebugLine"))]
pub struct Gizmos {
    lines: Vec<Line>,
    points: Vec<Point>,
}

impl Gizmos {
    /// Empty lists.
    pub fn new() -> Self {
        Self::default()
    }

    /// The lines.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The points.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The bounding box of all lines and points.
    pub fn bounds(&self) -> Bounds {
        let ends = self.lines.iter().flat_map(|line| [line.from, line.to]);
        ends.chain(self.points.iter().map(|point| point.position)).collect()
    }

    /// Removes all lines and points.
    pub fn clear(&mut self) {
        self.lines.clear();
        self.points.clear();
    }

    /// Adds a line.
    pub fn line(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, color: Color) -> &mut Self {
        let (from, to) = (from.into(), to.into());
        if from.is_finite() && to.is_finite() {
            self.lines.push(Line { from, to, color });
        }
        self
    }

    /// Adds a point.
    pub fn point(&mut self, position: impl Into<Vec3>, color: Color) -> &mut Self {
        let position = position.into();
        if position.is_finite() {
            self.points.push(Point { position, color });
        }
        self
    }

    /// Adds a polyline through the points, such as a trajectory.
    pub fn path(&mut self, points: impl IntoIterator<Item = impl Into<Vec3>>, color: Color) -> &mut Self {
        points.into_iter().map(Into::into).reduce(|from, to| {
            self.line(from, to, color);
            to
        });
        self
    }
}
