//! A trait over `f64` and SIMD vectors of `f64`. A formula that is written once against it gives the same bits for
//! a single ray and for a batch.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::{greater, lesser};

/// One `f64`, or one in each lane of a SIMD vector. Every operation rounds as IEEE 754 says, and none is fused.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// Returns `value` in every lane. `self` only supplies the type and the instruction set.
    fn constant(self, value: f64) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// 1 or -1, by the sign bit.
    fn sign(self) -> Self;
    /// The minimum. Given `0.0` and `-0.0` it may return either, and so may [`greater`](Self::greater).
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * self.constant(factor)
    }

    #[inline(always)]
    fn plus(self, term: f64) -> Self {
        self + self.constant(term)
    }
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn sign(self) -> Self {
        1f64.copysign(self)
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        lesser(self, other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        greater(self, other)
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
}

/// A 3D vector of [`Real`]s. Its operations round in the same order as those of [`Vec3`](super::Vec3).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reals<R>(pub(crate) [R; 3]);

impl<R: Real> Reals<R> {
    /// Returns `vector` in every lane. `like` only supplies the type and the instruction set.
    #[inline(always)]
    pub(crate) fn constant(like: R, vector: super::Vec3) -> Self {
        Self([like.constant(vector.x), like.constant(vector.y), like.constant(vector.z)])
    }

    #[inline(always)]
    pub(crate) fn select(mask: R::Mask, Self([a, b, c]): Self, Self([x, y, z]): Self) -> Self {
        Self([R::select(mask, a, x), R::select(mask, b, y), R::select(mask, c, z)])
    }

    #[inline(always)]
    pub(crate) fn scaled(self, factor: R) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub(crate) fn over(self, divisor: R) -> Self {
        Self([self.0[0] / divisor, self.0[1] / divisor, self.0[2] / divisor])
    }

    #[inline(always)]
    pub(crate) fn lesser(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0].lesser(x), self.0[1].lesser(y), self.0[2].lesser(z)])
    }

    #[inline(always)]
    pub(crate) fn greater(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0].greater(x), self.0[1].greater(y), self.0[2].greater(z)])
    }

    /// `self + other * factor`.
    #[inline(always)]
    pub(crate) fn plus_scaled(self, Self([x, y, z]): Self, factor: R) -> Self {
        Self([self.0[0] + x * factor, self.0[1] + y * factor, self.0[2] + z * factor])
    }

    /// Adding zero turns `-0.0` into `0.0`.
    #[inline(always)]
    pub(crate) fn without_minus_zero(self) -> Self {
        Self([self.0[0].plus(0.0), self.0[1].plus(0.0), self.0[2].plus(0.0)])
    }

    #[inline(always)]
    pub(crate) fn minus(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> R {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline(always)]
    pub(crate) fn max_abs(self) -> R {
        self.0[0].abs().greater(self.0[1].abs()).greater(self.0[2].abs())
    }
}

impl From<super::Vec3> for Reals<f64> {
    #[inline(always)]
    fn from(vector: super::Vec3) -> Self {
        Self(vector.to_array())
    }
}
