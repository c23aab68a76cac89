//! Projections, reflections and distances to planes.
//!
//! A normal or an axis may have any length. One that is zero or not finite has no direction: nothing lies along
//! it, so it removes nothing and reflects nothing.

use super::{Vec2, Vec3};

macro_rules! projections {
    ($name:ident) => {
        impl $name {
            /// The signed length of the part along `axis`, which may have any length. Zero if `axis` has no
            /// direction.
            #[inline]
            pub fn length_along(self, axis: impl Into<Self>) -> f64 {
                axis.into().try_normalize().map_or(0.0, |axis| self.dot(axis))
            }

            /// The part along `axis`, which may have any length. Zero if `axis` has no direction.
            #[inline]
            pub fn project_onto(self, axis: impl Into<Self>) -> Self {
                axis.into().try_normalize().map_or(Self::ZERO, |axis| axis * self.dot(axis))
            }

            /// The part at right angles to `normal`, which may have any length. All of it if `normal` has no
            /// direction.
            #[inline]
            pub fn project_on_plane(self, normal: impl Into<Self>) -> Self {
                self.split(normal).1
            }

            /// The part along `normal`, and the rest.
            #[inline]
            pub fn split(self, normal: impl Into<Self>) -> (Self, Self) {
                let along = self.project_onto(normal);
                (along, self - along)
            }

            /// The mirror image in a plane with this `normal`. Unchanged if `normal` has no direction.
            #[inline]
            pub fn reflect(self, normal: impl Into<Self>) -> Self {
                self - self.project_onto(normal) * 2.0
            }

            /// A velocity after it meets a surface: the part against `normal` is turned back and multiplied by
            /// `restitution`. With 0 it slides. One that is leaving the surface is unchanged.
            ///
            /// A restitution that is negative or not finite counts as 0.
            #[inline]
            pub fn bounce(self, normal: impl Into<Self>, restitution: f64) -> Self {
                let normal = normal.into();
                let kept = if restitution.is_finite() && restitution > 0.0 { restitution } else { 0.0 };
                let (along, across) = self.split(normal);
                if self.length_along(normal) < 0.0 { across - along * kept } else { self }
            }

            /// The distance from the plane through `point`, positive on the side that `normal` points to. Zero
            /// if `normal` has no direction.
            #[inline]
            pub fn distance_to_plane(self, point: impl Into<Self>, normal: impl Into<Self>) -> f64 {
                (self - point.into()).length_along(normal)
            }
        }
    };
}

projections!(Vec2);
projections!(Vec3);
