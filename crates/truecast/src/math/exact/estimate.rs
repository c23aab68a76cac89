//! `f64` arithmetic with a running error bound (Higham, "Accuracy and Stability of Numerical Algorithms").

use std::ops::{Add, Mul, Sub};

use super::scaled::ExtendedF64;
use crate::math::ROUNDING;

/// A rounded value, and a bound on its distance from the true value.
///
/// The bound is itself computed with rounding, so it may be too small by a few parts in 2^53. Callers allow for
/// that by asking for twice the accuracy that they need.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    value: f64,
    error: f64,
}

impl Estimate {
    /// Returns the value if its relative error is at most `tolerance`, and `None` if it is not or if it overflowed.
    #[inline]
    pub(super) fn within(self, tolerance: f64) -> Option<ExtendedF64> {
        (self.error <= self.value.abs() * tolerance && self.error.is_finite()).then(|| self.value.into())
    }
}

impl From<f64> for Estimate {
    #[inline]
    fn from(value: f64) -> Self {
        Self { value, error: 0.0 }
    }
}

impl Add for Estimate {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let value = self.value + other.value;
        Self { value, error: self.error + other.error + value.abs() * ROUNDING }
    }
}

impl Sub for Estimate {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.add(Self { value: -other.value, ..other })
    }
}

impl Mul for Estimate {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let value = self.value * other.value;
        let (left, right) = (self.value.abs() + self.error, other.value.abs() + other.error);
        // A product with an exact zero cannot underflow and stays exact. That lets this first stage decide most
        // axis-aligned cases.
        let underflow = if left > 0.0 && right > 0.0 { f64::MIN_POSITIVE } else { 0.0 };
        Self { value, error: left * other.error + right * self.error + value.abs() * ROUNDING + underflow }
    }
}
