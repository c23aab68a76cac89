//! The closest point of a curve to a point.

use super::curve::Curve;
use crate::Vec2;

/// The point of a curve that is closest to a query point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ClosestPoint", alias = "projection")]
pub struct Foot {
    /// The distance from the query point.
    pub distance: f64,
    /// The closest point.
    pub point: Vec2,
    /// The parameter of the closest point on the curve.
    pub along: f64,
}

impl Curve {
    /// The point of this curve that is nearest to `point`.
    #[doc(alias = "closest_point", alias = "project_point")]
    pub fn nearest(&self, point: impl Into<Vec2>) -> Foot {
        let origin = self.at(0.0);
        let foot = self.relative_to(origin).closest_point(point.into() - origin);
        Foot { point: self.at(foot.along), ..foot }
    }

    /// The same as [`Curve::nearest`], for a curve that has already been moved close to the origin.
    pub(super) fn closest_point(&self, point: Vec2) -> Foot {
        let (along, [start, end]) = (self.project(point), self.range());
        if self.is_circle() || (start < along && along < end) {
            return Foot { distance: self.signed_distance(point).abs(), point: self.at(along), along };
        }
        let to =
            |along: f64| Foot { distance: (self.at(along) - point).length(), point: self.at(along), along };
        let (first, last) = (to(0.0), to(if end == 1.0 { 1.0 } else { 0.0 }));
        if last.distance < first.distance { last } else { first }
    }
}
