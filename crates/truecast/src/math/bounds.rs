//! Axis-aligned bounding boxes (AABBs).

use super::Vec3;

/// An axis-aligned bounding box, given by two corners.
#[doc(alias("AABB", "AABox", "Box3", "BoundingBox"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box that contains no point.
    pub const EMPTY: Self = Self { min: Vec3::splat(f64::INFINITY), max: Vec3::splat(f64::NEG_INFINITY) };

    /// The smallest box around this one and `other`.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest box around this one and `point`.
    #[inline]
    pub fn including(self, point: impl Into<Vec3>) -> Self {
        let point = point.into();
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The centre of the box. It is NaN for an empty or an infinite box.
    #[inline]
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of each side; zero for an empty box.
    #[inline]
    pub fn size(self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// Whether the box contains no point.
    #[inline]
    pub fn is_empty(self) -> bool {
        !(self.min.x <= self.max.x && self.min.y <= self.max.y && self.min.z <= self.max.z)
    }

    /// Whether `point` is inside or on the surface.
    #[inline]
    pub fn contains(self, point: impl Into<Vec3>) -> bool {
        let point = point.into();
        (0..3).all(|axis| self.min[axis] <= point[axis] && point[axis] <= self.max[axis])
    }

    /// The distance from `point` to the box, which is zero for a point inside it.
    pub(crate) fn distance_to(self, point: Vec3) -> f64 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length()
    }

    /// For each axis, the largest absolute value of a coordinate within the box.
    #[inline]
    pub(crate) fn magnitude(self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }

    #[inline]
    pub(crate) fn around(center: Vec3, half: Vec3) -> Self {
        Self { min: center - half, max: center + half }
    }
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }
}
