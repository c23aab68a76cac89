//! An `f64` with a separate exponent, for results of exact arithmetic that would overflow or underflow in `f64`.

use std::cmp::Ordering;

use crate::math::{Vec3, normalizing_power};

/// The number `value * 2^exponent`, which may lie outside the range of `f64`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExtendedF64 {
    pub(super) value: f64,
    pub(super) exponent: i32,
}

impl ExtendedF64 {
    pub(crate) const ZERO: Self = Self { value: 0.0, exponent: 0 };

    #[inline]
    pub(crate) fn sign(self) -> Ordering {
        self.value.partial_cmp(&0.0).unwrap_or(Ordering::Equal)
    }

    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        self.value == 0.0
    }

    /// The nearest finite `f64` with the same sign. A value that is not zero never becomes zero.
    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        if self.exponent == 0 || self.is_zero() {
            return self.value;
        }
        libm::scalbn(self.value, self.exponent).abs().clamp(f64::from_bits(1), f64::MAX).copysign(self.value)
    }

    /// Divides by a non-zero `divisor`, and converts the quotient as [`to_f64`](Self::to_f64) does.
    #[inline]
    pub(crate) fn over(self, divisor: Self) -> f64 {
        let quotient = self.value / divisor.value;
        if self.exponent == divisor.exponent && quotient.is_normal() {
            return quotient;
        } else if self.is_zero() {
            return 0.0;
        }
        let (top, bottom) = (self.normalized(), divisor.normalized());
        Self { value: top.value / bottom.value, exponent: top.exponent - bottom.exponent }.to_f64() + 0.0
    }

    #[inline]
    pub(crate) fn times(self, factor: Self) -> Self {
        let value = self.value * factor.value;
        if value.is_normal() {
            return Self { value, exponent: self.exponent + factor.exponent };
        }
        let (left, right) = (self.normalized(), factor.normalized());
        Self { value: left.value * right.value, exponent: left.exponent + right.exponent }
    }

    /// The square root of a number that is not negative.
    #[inline]
    pub(crate) fn root(self) -> Self {
        if self.exponent == 0 {
            return self.value.sqrt().into();
        }
        let Self { value, exponent } = self.normalized();
        Self { value: (value * f64::from(1 + (exponent & 1))).sqrt(), exponent: exponent >> 1 }
    }

    /// Scales `parts` by a common power of two so that the largest is near 1. A part that is not zero stays so.
    #[inline]
    pub(crate) fn proportions(parts: [Self; 3]) -> Vec3 {
        let is_moderate = |part: &Self| {
            part.exponent == 0 && (part.is_zero() || (1e-100..1e100).contains(&part.value.abs()))
        };
        let values = Vec3::new(parts[0].value, parts[1].value, parts[2].value);
        if parts.iter().all(is_moderate) {
            // Nothing can underflow, so one multiplication is exact. It brings the largest to between 0.5 and 1.
            return values * normalizing_power(values.max_abs());
        }
        Self::proportions_at_any_scale(parts)
    }

    #[cold]
    pub(super) fn proportions_at_any_scale(parts: [Self; 3]) -> Vec3 {
        let parts = parts.map(Self::normalized);
        let top = parts.iter().filter(|part| !part.is_zero()).map(|part| part.exponent).max().unwrap_or(0);
        parts.map(|part| Self { exponent: part.exponent - top, ..part }.to_f64()).into()
    }

    fn normalized(self) -> Self {
        let (value, exponent) = libm::frexp(self.value);
        Self { value, exponent: self.exponent + exponent }
    }
}

impl From<f64> for ExtendedF64 {
    #[inline]
    fn from(value: f64) -> Self {
        Self { value, exponent: 0 }
    }
}
