//! Rotations, as unit quaternions.

use std::ops::Mul;

use super::{ROUNDING, Vec3, check_point, normalizing_power};
use crate::Error;

/// A bound on how far a normalised quaternion's squared length can be from 1. Normalising takes 8 roundings and
/// measuring the length takes 4. A quaternion made from a sine and a cosine has 3 more.
const UNIT_ERROR: f64 = 16.0 * ROUNDING;

/// A rotation, held as a unit quaternion.
#[doc(alias("Quaternion", "rotation"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat {
    vector: Vec3,
    scalar: f64,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self { vector: Vec3::ZERO, scalar: 1.0 };

    /// A rotation about `axis`, which need not be of unit length. A positive angle about Z takes X towards Y.
    pub fn from_axis_angle(axis: impl Into<Vec3>, radians: f64) -> Result<Self, Error> {
        let what = "the rotation's axis";
        let axis = check_point(what, axis.into())?.try_normalize().ok_or(Error::ZeroDirection { what })?;
        check_point("the rotation's angle", Vec3::splat(radians))?;
        let (sine, cosine) = libm::sincos(radians / 2.0);
        Ok(Self { vector: axis * sine, scalar: cosine })
    }

    /// The rotation of a quaternion of any non-zero length. The output of [`to_xyzw`](Self::to_xyzw) is restored
    /// bit for bit.
    #[inline]
    pub fn from_xyzw(x: f64, y: f64, z: f64, w: f64) -> Result<Self, Error> {
        let vector = Vec3::new(x, y, z);
        let square = vector.dot(vector) + w * w;
        if (square - 1.0).abs() <= UNIT_ERROR {
            return Ok(Self { vector, scalar: w });
        }
        if (0.5..2.0).contains(&square) {
            return Ok(Self::normalized(vector, w));
        }
        Self::rescaled(x, y, z, w)
    }

    #[cold]
    fn rescaled(x: f64, y: f64, z: f64, w: f64) -> Result<Self, Error> {
        let what = "the quaternion";
        let vector = check_point(what, Vec3::new(x, y, z))?;
        check_point(what, Vec3::splat(w))?;
        let largest = vector.max_abs().max(w.abs());
        if largest == 0.0 {
            return Err(Error::ZeroDirection { what });
        }
        let scale = normalizing_power(largest);
        Ok(Self::normalized(vector * scale, w * scale))
    }

    #[inline]
    fn normalized(vector: Vec3, scalar: f64) -> Self {
        let length = (vector.dot(vector) + scalar * scalar).sqrt();
        Self { vector: vector / length, scalar: scalar / length }
    }

    /// The components `[x, y, z, w]`.
    #[inline]
    pub fn to_xyzw(self) -> [f64; 4] {
        [self.vector.x, self.vector.y, self.vector.z, self.scalar]
    }

    /// The rotation that undoes this one.
    pub fn inverse(self) -> Self {
        Self { vector: -self.vector, scalar: self.scalar }
    }

    /// The angle in radians of the shortest rotation from this one to `other`.
    pub fn angle_to(self, other: Self) -> f64 {
        let turn = other * self.inverse();
        2.0 * libm::atan2(turn.vector.length(), turn.scalar.abs())
    }

    /// Spherical linear interpolation: the rotation at the fraction `share` of the shortest arc to `other`.
    pub fn slerp(self, other: Self, share: f64) -> Self {
        let turn = other * self.inverse();
        Self::from_axis_angle(turn.vector * turn.scalar.signum(), self.angle_to(other) * share)
            .map_or(self, |part| part * self)
    }

    /// The columns of the rotation matrix.
    ///
    /// Dividing by the squared length makes a quarter turn exact, provided that the quaternion's non-zero
    /// components are equal in magnitude.
    #[inline]
    pub(crate) fn columns(self) -> [Vec3; 3] {
        let [x, y, z, w] = self.to_xyzw();
        let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
        let length = (xx + yy) + (zz + ww);
        [
            Vec3::new((ww + xx) - (yy + zz), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)) / length,
            Vec3::new(2.0 * (x * y - w * z), (ww + yy) - (xx + zz), 2.0 * (y * z + w * x)) / length,
            Vec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), (ww + zz) - (xx + yy)) / length,
        ]
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` rotates by `b`, then by `a`. The product is normalised, so long chains do not drift from unit length.
impl Mul for Quat {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::normalized(
            other.vector * self.scalar + self.vector * other.scalar + self.vector.cross(other.vector),
            self.scalar * other.scalar - self.vector.dot(other.vector),
        )
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        let twice = self.vector.cross(vector) * 2.0;
        vector + twice * self.scalar + self.vector.cross(twice)
    }
}
