//! Double-double arithmetic (about 106 bits), with a running error bound.
//!
//! This stage decides rays that are aimed at an edge or a vertex, whose edge functions are within a few roundings
//! of zero, and any formula on small integers. It uses Knuth's two-sum and Dekker's two-product (1971), which need
//! no FMA.

use std::ops::{Add, Mul, Sub};

use super::scaled::ExtendedF64;
use crate::math::ROUNDING;

/// The number `high + low`, which is within `error` of the true value. `low` is no larger than the rounding error
/// of `high`.
#[derive(Clone, Copy)]
pub(crate) struct DoubleDouble {
    high: f64,
    low: f64,
    error: f64,
}

impl DoubleDouble {
    /// Returns `high` if the relative error is at most `tolerance`, not counting the dropped `low`. Returns `None`
    /// if it is not, or if the value overflowed.
    #[inline]
    pub(super) fn within(self, tolerance: f64) -> Option<ExtendedF64> {
        (self.error <= self.high.abs() * tolerance && self.high.is_finite()).then(|| self.high.into())
    }

    #[inline]
    fn normalized(high: f64, low: f64, error: f64) -> Self {
        let (high, low) = two_sum(high, low);
        Self { high, low, error }
    }
}

/// Returns the rounded sum and its rounding error, which add up to the exact sum.
#[inline]
pub(crate) fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// Returns the rounded product and its rounding error, which add up to the exact product unless the error
/// underflows.
#[inline]
fn two_product(a: f64, b: f64) -> (f64, f64) {
    let split = |value: f64| {
        let lifted = value * ((1 << 27) + 1) as f64;
        let upper = lifted - (lifted - value);
        (upper, value - upper)
    };
    let (product, (a_upper, a_lower), (b_upper, b_lower)) = (a * b, split(a), split(b));
    (product, ((a_upper * b_upper - product) + a_upper * b_lower + a_lower * b_upper) + a_lower * b_lower)
}

impl From<f64> for DoubleDouble {
    #[inline]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0, error: 0.0 }
    }
}

impl Add for DoubleDouble {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let ((high, carry), lows) = (two_sum(self.high, other.high), self.low + other.low);
        // If the low parts add up to zero nothing is rounded, so the difference of two inputs has no error.
        let rounded = if lows == 0.0 { 0.0 } else { 2.0 * lows.abs() + carry.abs() };
        Self::normalized(high, carry + lows, self.error + other.error + rounded * ROUNDING)
    }
}

impl Sub for DoubleDouble {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.add(Self { high: -other.high, low: -other.low, ..other })
    }
}

impl Mul for DoubleDouble {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        /// If a product is larger than this, no part of `two_product` underflows.
        const SAFE: f64 = 1e-280;
        let (high, carry) = two_product(self.high, other.high);
        let (first, second) = (self.high * other.low, self.low * other.high);
        let (left, right) = (self.high.abs() + self.error, other.high.abs() + other.error);
        let is_exact =
            self.low.abs() + other.low.abs() + self.error + other.error == 0.0 && high.abs() > SAFE;
        // The cross terms are rounded three times. The product of the low parts is dropped, and is smaller than one
        // more such rounding.
        let rounded = 4.0 * (first.abs() + second.abs()) + carry.abs();
        let own_error = if is_exact || left == 0.0 || right == 0.0 {
            0.0
        } else {
            rounded * ROUNDING + f64::MIN_POSITIVE
        };
        Self::normalized(high, carry + (first + second), left * other.error + right * self.error + own_error)
    }
}

#[cfg(test)]
mod tests {
    use num_rational::BigRational;
    use num_traits::Signed;

    use super::*;

    /// Builds a random expression, and evaluates it both in double-double and exactly. Its leaves differ only in
    /// their last bits, so that sums cancel.
    fn formula(random: &mut fastrand::Rng, leaves: &[f64; 2], depth: u32) -> (DoubleDouble, BigRational) {
        if depth == 0 {
            let leaf = f64::from_bits(leaves[random.usize(..2)].to_bits() + random.u64(..3));
            return (leaf.into(), BigRational::from_float(leaf).unwrap());
        }
        let ((a, exact_a), (b, exact_b)) =
            (formula(random, leaves, depth - 1), formula(random, leaves, depth - 1));
        match random.u8(..4) {
            0 => (a + b, exact_a + exact_b),
            1 => (a * b, exact_a * exact_b),
            _ => (a - b, exact_a - exact_b),
        }
    }

    #[test]
    fn the_bound_covers_cancellation_and_underflow() {
        let (random, mut settled) = (&mut fastrand::Rng::with_seed(1), 0);
        for round in 0..600 {
            let exponent = [0, 0, -260, -510][round % 4];
            let leaves = [(); 2].map(|()| libm::scalbn(random.f64() - 0.5, exponent - random.i32(0..30)));
            let (found, truth) = formula(random, &leaves, 1 + round as u32 % 3);
            let [high, low, error] =
                [found.high, found.low, found.error].map(|it| BigRational::from_float(it).unwrap());
            let margin = BigRational::from_float(1.001).unwrap();
            assert!((high + low - truth).abs() <= error * margin, "round {round}");
            settled += usize::from(found.within(1e-20).is_some());
        }
        assert!(settled > 300, "{settled} were more precise than `f64`");
    }
}
