//! Exact signs and accurate values of polynomials in `f64` inputs, by filtered (adaptive-precision) arithmetic.
//!
//! A formula is written once, generic over [`Number`]. [`exact_sign!`] and [`accurate!`] evaluate it in up to three
//! stages, and stop at the first whose error bound is small enough:
//!
//! 1. In `f64`, with a running error bound (`estimate.rs`).
//! 2. In double-double arithmetic, with a running error bound (`double_double.rs`).
//! 3. Without any rounding (`big_float.rs`).
//!
//! The last stage uses big integers rather than Shewchuk's floating-point expansions, because expansions lose bits
//! to underflow. One coordinate of 1e-60 is enough to cause that when two distances are compared.

mod big_float;
mod double_double;
mod estimate;
mod scaled;
#[cfg(test)]
mod tests;

use std::ops::{Add, Mul, Sub};

use super::Vec3;
use big_float::BigFloat;
use double_double::DoubleDouble;
pub(crate) use double_double::two_sum;
use estimate::Estimate;
pub(crate) use scaled::ExtendedF64;

/// The largest relative error of a value from [`accurate!`].
pub(crate) const ACCURACY: f64 = 1.0 / (1u64 << 35) as f64;

/// The exact type that is tried first. It holds any formula in this crate if the coordinates are within about
/// twenty orders of magnitude of each other. At 128 bytes it is still copied without a call to `memcpy`.
type Short = BigFloat<15>;

/// The exact type that is used if [`Short`] overflows. It holds a polynomial of degree twelve in any supported
/// input, including subnormal numbers.
type Long = BigFloat<272>;

/// The operations that a formula may use. There is no division, so the exact stage never has to round.
pub(crate) trait Number:
    Copy + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    #[inline]
    fn squared(self) -> Self {
        self * self
    }
}

impl Number for Estimate {}
impl Number for DoubleDouble {}
impl<const LIMBS: usize> Number for BigFloat<LIMBS> {}

/// A vector of [`Number`]s.
#[derive(Clone, Copy)]
pub(crate) struct ExactVec3<N>(pub(crate) [N; 3]);

impl<N: Number> ExactVec3<N> {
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

    /// `to - from`, subtracted in the precision of `N` instead of `f64`.
    pub(crate) fn between(from: Vec3, to: Vec3) -> Self {
        Self::from(to).minus(&from.into())
    }
}

impl<N: Number> From<Vec3> for ExactVec3<N> {
    fn from(vector: Vec3) -> Self {
        Self([vector.x.into(), vector.y.into(), vector.z.into()])
    }
}

/// Compares a formula, generic over [`Number`], with zero. The result is always correct.
macro_rules! exact_sign {
    ($formula:expr) => {
        $crate::math::exact::evaluate_in_stages(1.0, || $formula, || $formula, || $formula, || $formula)
            .sign()
    };
}

/// Evaluates a formula, generic over [`Number`], to a [`ExtendedF64`] whose relative error is at most [`ACCURACY`]. The
/// sign is exact.
macro_rules! accurate {
    ($formula:expr) => {
        $crate::math::exact::evaluate_in_stages(
            $crate::math::exact::ACCURACY,
            || $formula,
            || $formula,
            || $formula,
            || $formula,
        )
    };
}

pub(crate) use {accurate, exact_sign};

/// Evaluates one formula, given once for each number type, until its relative error is at most `tolerance`.
#[inline]
pub(crate) fn evaluate_in_stages(
    tolerance: f64,
    estimate: impl FnOnce() -> Estimate,
    double_double: impl FnOnce() -> DoubleDouble,
    short: impl FnOnce() -> Short,
    long: impl FnOnce() -> Long,
) -> ExtendedF64 {
    #[inline(never)]
    fn try_double_double(
        tolerance: f64,
        double_double: impl FnOnce() -> DoubleDouble,
    ) -> Option<ExtendedF64> {
        double_double().within(tolerance)
    }
    // Halving covers the rounding in the error bounds themselves.
    let tolerance = tolerance / 2.0;
    estimate()
        .within(tolerance)
        .or_else(|| try_double_double(tolerance, double_double))
        .unwrap_or_else(|| evaluate_exactly(short, long))
}

#[cfg(test)]
thread_local! {
    /// How many formulas this thread has evaluated with big numbers.
    pub(crate) static BIG_EVALUATIONS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// The exact stage. It is never inlined, so that callers' stack frames need no space for the big numbers.
#[cold]
#[inline(never)]
fn evaluate_exactly(short: impl FnOnce() -> Short, long: impl FnOnce() -> Long) -> ExtendedF64 {
    #[cold]
    #[inline(never)]
    fn at_full_length(long: impl FnOnce() -> Long) -> ExtendedF64 {
        let value = long().to_scaled();
        debug_assert!(value.is_some(), "a formula outgrew the longest number");
        value.unwrap_or(ExtendedF64::ZERO)
    }
    #[cfg(test)]
    BIG_EVALUATIONS.set(BIG_EVALUATIONS.get() + 1);
    short().to_scaled().unwrap_or_else(|| at_full_length(long))
}
