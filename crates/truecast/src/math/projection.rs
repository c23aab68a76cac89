//! Vector projections, reflections and distances to planes.
//!
//! A normal or an axis may have any length. One that is zero or not finite has no direction, and the projection
//! onto it is defined to be zero. So projecting onto its plane, or reflecting in it, changes nothing.

use super::{Vec2, Vec3};

macro_rules! projections {
    ($name:ident) => {
        impl $name {
            /// The signed length of this vector's component along `axis`, which may have any length. It is zero if
            /// `axis` is zero or not finite.
            #[inline]
            pub fn length_along(self, axis: impl Into<Self>) -> f64 {
                axis.into().try_normalize().map_or(0.0, |axis| self.dot(axis))
            }

            /// This vector's component along `axis`, which may have any length. It is zero if `axis` is zero or not
            /// finite.
            #[inline]
            pub fn project_onto(self, axis: impl Into<Self>) -> Self {
                axis.into().try_normalize().map_or(Self::ZERO, |axis| axis * self.dot(axis))
            }

            /// This vector's component perpendicular to `normal`, which may have any length. It is the whole vector
            /// if `normal` is zero or not finite.
            #[doc(alias("reject_from", "ProjectOnPlane", "slide"))]
            #[inline]
            pub fn project_on_plane(self, normal: impl Into<Self>) -> Self {
                self.split(normal).1
            }

            /// Splits this vector into its component along `normal` and the remainder.
            #[inline]
            pub fn split(self, normal: impl Into<Self>) -> (Self, Self) {
                let along = self.project_onto(normal);
                (along, self - along)
            }

            /// The mirror image in a plane with this `normal`. The vector is unchanged if `normal` is zero or not
            /// finite.
            #[inline]
            pub fn reflect(self, normal: impl Into<Self>) -> Self {
                self - self.project_onto(normal) * 2.0
            }

            /// This velocity after it hits a surface: the component against `normal` is reversed and multiplied by
            /// `restitution`. With a restitution of 0 it slides. A velocity that is leaving the surface is
            /// unchanged.
            ///
            /// A restitution that is negative or not finite counts as 0.
            #[inline]
            pub fn bounce(self, normal: impl Into<Self>, restitution: f64) -> Self {
                let normal = normal.into();
                let kept = if restitution.is_finite() && restitution > 0.0 { restitution } else { 0.0 };
                let (along, across) = self.split(normal);
                if self.length_along(normal) < 0.0 { across - along * kept } else { self }
            }

            /// The signed distance from the plane through `point`, positive on the side that `normal` points to. It
            /// is zero if `normal` is zero or not finite.
            #[inline]
            pub fn distance_to_plane(self, point: impl Into<Self>, normal: impl Into<Self>) -> f64 {
                (self - point.into()).length_along(normal)
            }
        }
    };
}

projections!(Vec2);
projections!(Vec3);
