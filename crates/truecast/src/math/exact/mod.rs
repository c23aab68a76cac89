//! Exact signs and accurate values of polynomials in `f64` inputs.
//!
//! A formula is written once, generic over [`Number`]. [`exact_sign!`] and [`accurate!`] evaluate it in
//! `f64` with a running error bound, at twice that precision if that leaves doubt, and only then without rounding.
//!
//! The exact stage uses big integers rather than Shewchuk's floating-point expansions, because
//! expansions lose bits to underflow: one coordinate of 1e-60 is enough in a comparison of two distances.

mod big;
mod estimate;
mod refined;
mod scaled;
#[cfg(test)]
mod tests;

use std::ops::{Add, Mul, Sub};

use super::Vec3;
use big::Big;
use estimate::Estimate;
use refined::Refined;
pub(crate) use scaled::Scaled;

/// The relative error of a value from [`accurate!`], at worst.
pub(crate) const ACCURACY: f64 = 1.0 / (1u64 << 35) as f64;

/// Enough for any formula here on coordinates within some twenty orders of magnitude of each other. At 128
/// bytes it is still copied without a call.
type Short = Big<15>;

/// Enough for a polynomial of degree twelve on any supported input, subnormal numbers included.
type Long = Big<272>;

/// What a formula may do with its numbers.
pub(crate) trait Number:
    Copy + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    #[inline]
    fn squared(self) -> Self {
        self * self
    }
}

impl Number for Estimate {}
impl Number for Refined {}
impl<const LIMBS: usize> Number for Big<LIMBS> {}

/// A vector of [`Number`]s.
#[derive(Clone, Copy)]
pub(crate) struct Triple<N>(pub(crate) [N; 3]);

impl<N: Number> Triple<N> {
    pub(crate) fn dot(&self, other: &Self) -> N {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    /// One component of the cross product.
    pub(crate) fn cross_at(&self, other: &Self, axis: usize) -> N {
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        self.0[i] * other.0[j] - self.0[j] * other.0[i]
    }

    pub(crate) fn cross(&self, other: &Self) -> Self {
        Self([self.cross_at(other, 0), self.cross_at(other, 1), self.cross_at(other, 2)])
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }

    /// `self + other * factor`.
    pub(crate) fn plus_scaled(&self, other: &Self, factor: N) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + other.0[axis] * factor))
    }

    /// `to - from`, unrounded.
    pub(crate) fn between(from: Vec3, to: Vec3) -> Self {
        Self::from(to).minus(&from.into())
    }
}

impl<N: Number> From<Vec3> for Triple<N> {
    fn from(vector: Vec3) -> Self {
        Self([vector.x.into(), vector.y.into(), vector.z.into()])
    }
}

/// How a formula, generic over [`Number`], compares with zero. Always right.
macro_rules! exact_sign {
    ($formula:expr) => {
        $crate::math::exact::by_stages(1.0, || $formula, || $formula, || $formula, || $formula).sign()
    };
}

/// The value of a formula, generic over [`Number`], as a [`Scaled`] within [`ACCURACY`]. Its sign is exact.
macro_rules! accurate {
    ($formula:expr) => {
        $crate::math::exact::by_stages(
            $crate::math::exact::ACCURACY,
            || $formula,
            || $formula,
            || $formula,
            || $formula,
        )
    };
}

pub(crate) use {accurate, exact_sign};

#[inline]
pub(crate) fn by_stages(
    tolerance: f64,
    estimate: impl FnOnce() -> Estimate,
    refined: impl FnOnce() -> Refined,
    short: impl FnOnce() -> Short,
    long: impl FnOnce() -> Long,
) -> Scaled {
    #[inline(never)]
    fn refine(tolerance: f64, refined: impl FnOnce() -> Refined) -> Option<Scaled> {
        refined().within(tolerance)
    }
    // Halving covers the rounding in the error bounds themselves.
    let tolerance = tolerance / 2.0;
    estimate()
        .within(tolerance)
        .or_else(|| refine(tolerance, refined))
        .unwrap_or_else(|| unrounded(short, long))
}

/// Never inlined, so that callers do not carry the big numbers' stack frames.
#[cold]
#[inline(never)]
fn unrounded(short: impl FnOnce() -> Short, long: impl FnOnce() -> Long) -> Scaled {
    #[cold]
    #[inline(never)]
    fn at_full_length(long: impl FnOnce() -> Long) -> Scaled {
        let value = long().to_scaled();
        debug_assert!(value.is_some(), "a formula outgrew the longest number");
        value.unwrap_or(Scaled::ZERO)
    }
    short().to_scaled().unwrap_or_else(|| at_full_length(long))
}
