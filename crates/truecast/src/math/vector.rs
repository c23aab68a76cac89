//! 2D and 3D vectors of `f64`.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

use super::float::{greater, lesser, normalizing_power};

/// A point or a direction in the plane.
#[doc(alias("Vector2", "DVec2"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs, reason = "the coordinates need no explaining")]
pub struct Vec2 {
    pub x: f64,
    pub y: f64,
}

/// A point or a direction in space.
#[doc(alias("Vector3", "DVec3", "point"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs, reason = "the coordinates need no explaining")]
pub struct Vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

macro_rules! vector {
    ($name:ident, $count:literal, $first:ident $(, $rest:ident)*) => {
        vector!(@operators $name, $count, $first $(, $rest)*);

        impl $name {
            /// The origin.
            pub const ZERO: Self = Self::splat(0.0);

            /// The dot product.
            #[inline(always)]
            pub fn dot(self, other: Self) -> f64 {
                self.$first * other.$first $(+ self.$rest * other.$rest)*
            }

            /// The length. It overflows or underflows for components beyond about 1e±150.
            #[inline(always)]
            pub fn length(self) -> f64 {
                self.dot(self).sqrt()
            }

            /// The unit vector in this direction, or `None` if the vector is zero or not finite.
            #[inline]
            pub fn try_normalize(self) -> Option<Self> {
                let largest = self.max_abs();
                // In this range no significant square overflows or underflows. Outside it, the vector is first
                // scaled by a power of two, which is exact.
                if (1e-100..1e100).contains(&largest) && self.is_finite() {
                    return Some(self / self.length());
                }
                (self.is_finite() && largest > 0.0).then(|| {
                    let scaled = self * normalizing_power(largest);
                    scaled / scaled.length()
                })
            }

            /// The largest absolute value of a component (the maximum norm).
            #[inline(always)]
            pub(crate) fn max_abs(self) -> f64 {
                let largest = self.$first.abs();
                $(let largest = greater(largest, self.$rest.abs());)*
                largest
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("(")?;
                fmt::Debug::fmt(&self.$first, f)?;
                $(f.write_str(", ")?; fmt::Debug::fmt(&self.$rest, f)?;)*
                f.write_str(")")
            }
        }
    };
    (@operators $name:ident, $count:literal, $($axis:ident),*) => {
        impl $name {
            /// The vector with these components.
            #[inline(always)]
            pub const fn new($($axis: f64),*) -> Self {
                Self { $($axis),* }
            }

            /// The vector with `value` in every component.
            #[inline(always)]
            pub const fn splat(value: f64) -> Self {
                Self { $($axis: value),* }
            }

            /// The components in order.
            #[inline(always)]
            pub const fn to_array(self) -> [f64; $count] {
                [$(self.$axis),*]
            }

            /// The lesser of each pair of components.
            #[inline(always)]
            pub fn min(self, other: Self) -> Self {
                Self { $($axis: lesser(self.$axis, other.$axis)),* }
            }

            /// The greater of each pair of components.
            #[inline(always)]
            pub fn max(self, other: Self) -> Self {
                Self { $($axis: greater(self.$axis, other.$axis)),* }
            }

            /// The absolute value of each component.
            #[inline(always)]
            pub fn abs(self) -> Self {
                Self { $($axis: self.$axis.abs()),* }
            }

            /// Whether no component is infinite or NaN.
            #[inline]
            pub fn is_finite(self) -> bool {
                $(self.$axis.is_finite())&&*
            }
        }

        impl Add for $name {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($axis: self.$axis + other.$axis),* }
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($axis: self.$axis - other.$axis),* }
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($axis: -self.$axis),* }
            }
        }

        impl Mul<f64> for $name {
            type Output = Self;
            #[inline(always)]
            fn mul(self, factor: f64) -> Self {
                Self { $($axis: self.$axis * factor),* }
            }
        }

        impl Mul<$name> for f64 {
            type Output = $name;
            #[inline(always)]
            fn mul(self, vector: $name) -> $name {
                vector * self
            }
        }

        impl Div<f64> for $name {
            type Output = Self;
            #[inline(always)]
            fn div(self, divisor: f64) -> Self {
                Self { $($axis: self.$axis / divisor),* }
            }
        }

        impl AddAssign for $name {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $name {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        impl Index<usize> for $name {
            type Output = f64;
            #[inline(always)]
            fn index(&self, axis: usize) -> &f64 {
                [$(&self.$axis),*][axis]
            }
        }

        impl IndexMut<usize> for $name {
            #[inline(always)]
            fn index_mut(&mut self, axis: usize) -> &mut f64 {
                [$(&mut self.$axis),*][axis]
            }
        }

        impl From<[f64; $count]> for $name {
            #[inline(always)]
            fn from([$($axis),*]: [f64; $count]) -> Self {
                Self { $($axis),* }
            }
        }

        impl From<[f32; $count]> for $name {
            #[inline(always)]
            fn from([$($axis),*]: [f32; $count]) -> Self {
                Self { $($axis: f64::from($axis)),* }
            }
        }

        impl From<$name> for [f64; $count] {
            #[inline(always)]
            fn from(vector: $name) -> Self {
                vector.to_array()
            }
        }
    };
}

vector!(Vec2, 2, x, y);
vector!(Vec3, 3, x, y, z);

impl Vec3 {
    /// The unit vector along X.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// The unit vector along Y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// The unit vector along Z.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The axis whose component has the largest absolute value. A tie goes to the lowest axis.
    #[inline(always)]
    pub(crate) fn longest_axis(self) -> usize {
        let size = self.abs();
        let z_wins = size.z > greater(size.x, size.y);
        usize::from(z_wins) * 2 + usize::from(!z_wins & (size.y > size.x))
    }
}

/// Turns `-0.0` into `0.0`, so that equal results have equal bits.
#[inline(always)]
pub(crate) fn without_minus_zero(vector: Vec3) -> Vec3 {
    vector + Vec3::ZERO
}
