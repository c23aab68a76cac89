//! Multiple-precision binary floating point of fixed capacity. It adds and multiplies without rounding and without
//! allocating, by the schoolbook algorithms.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

use super::scaled::ExtendedF64;

/// The number `±(limbs[0] + limbs[1] 2^64 + ...) 2^(64 low)`. Only the first `len` limbs are in use, and the first
/// and the last of those are not zero.
#[derive(Clone, Copy)]
pub(crate) struct BigFloat<const LIMBS: usize> {
    limbs: [u64; LIMBS],
    low: i32,
    len: u16,
    negative: bool,
    /// Set if a result needed more than `LIMBS` limbs. Like NaN, it propagates to everything computed from it.
    overflowed: bool,
}

impl<const LIMBS: usize> BigFloat<LIMBS> {
    const ZERO: Self = Self { limbs: [0; LIMBS], low: 0, len: 0, negative: false, overflowed: false };
    const OVERFLOWED: Self = Self { overflowed: true, ..Self::ZERO };

    /// The value rounded to 53 bits, or `None` if it overflowed.
    pub(super) fn to_scaled(self) -> Option<ExtendedF64> {
        if self.len == 0 {
            return (!self.overflowed).then_some(ExtendedF64::ZERO);
        }
        let top = self.high() - 1;
        let leading = u128::from(self.limb_at(top)) << 64 | u128::from(self.limb_at(top - 1));
        // The lowest bit is a sticky bit, set if any lower limb is not zero. With it, the rounding does not depend
        // on where the limb boundaries fall, so scaling a scene by a power of two scales the result exactly.
        let size = (leading | u128::from(self.len > 2)) as f64;
        Some(ExtendedF64 { value: if self.negative { -size } else { size }, exponent: 64 * (top - 1) })
    }

    #[inline]
    fn high(&self) -> i32 {
        self.low + i32::from(self.len)
    }

    #[inline]
    fn used(&self) -> &[u64] {
        &self.limbs[..usize::from(self.len)]
    }

    /// The limb whose weight is `2^(64 place)`, which is zero outside the stored range.
    #[inline]
    fn limb_at(&self, place: i32) -> u64 {
        self.used().get((place - self.low) as usize).copied().unwrap_or(0)
    }

    /// Sets the length from the first `len` limbs, dropping zeros at both ends.
    #[inline]
    fn trim(&mut self, mut len: usize) {
        while len > 0 && self.limbs[len - 1] == 0 {
            len -= 1;
        }
        let zeros = self.limbs[..len].iter().take_while(|&&limb| limb == 0).count();
        if zeros > 0 {
            self.limbs.copy_within(zeros..len, 0);
        }
        self.low += zeros as i32;
        self.len = (len - zeros) as u16;
    }

    /// Adds `other`, taking its sign to be `other_negative`.
    fn signed_sum(&self, other: &Self, other_negative: bool) -> Self {
        if self.overflowed || other.overflowed {
            return Self::OVERFLOWED;
        } else if other.len == 0 {
            return *self;
        } else if self.len == 0 {
            return Self { negative: other_negative, ..*other };
        }
        let places = self.low.min(other.low)..self.high().max(other.high());
        let len = places.len();
        if len >= LIMBS {
            return Self::OVERFLOWED;
        }
        let mut sum = Self { low: places.start, negative: self.negative, ..Self::ZERO };
        let mut carry = false;
        if self.negative == other_negative {
            for (limb, place) in sum.limbs.iter_mut().zip(places) {
                (*limb, carry) = self.limb_at(place).carrying_add(other.limb_at(place), carry);
            }
            sum.limbs[len] = u64::from(carry);
        } else {
            let mut orders = places.clone().rev().map(|place| self.limb_at(place).cmp(&other.limb_at(place)));
            let (mut larger, mut smaller) = (self, other);
            if orders.find(|order| order.is_ne()) == Some(Ordering::Less) {
                (larger, smaller, sum.negative) = (other, self, other_negative);
            }
            for (limb, place) in sum.limbs.iter_mut().zip(places) {
                (*limb, carry) = larger.limb_at(place).borrowing_sub(smaller.limb_at(place), carry);
            }
        }
        sum.trim(len + 1);
        sum
    }

    fn product(&self, other: &Self) -> Self {
        let len = usize::from(self.len + other.len);
        if self.overflowed || other.overflowed || len > LIMBS {
            return Self::OVERFLOWED;
        }
        let mut product =
            Self { low: self.low + other.low, negative: self.negative != other.negative, ..Self::ZERO };
        for (row, &left) in self.used().iter().enumerate() {
            let mut carry = 0;
            for (limb, &right) in product.limbs[row..].iter_mut().zip(other.used()) {
                (*limb, carry) = left.carrying_mul_add(right, *limb, carry);
            }
            product.limbs[row + usize::from(other.len)] = carry;
        }
        product.trim(len);
        product
    }
}

impl<const LIMBS: usize> From<f64> for BigFloat<LIMBS> {
    fn from(value: f64) -> Self {
        debug_assert!(value.is_finite());
        let bits = value.to_bits();
        let biased = (bits >> 52 & 0x7ff) as i32;
        let significand = bits & ((1 << 52) - 1) | u64::from(biased != 0) << 52;
        let exponent = biased.max(1) - 1075;
        let shifted = u128::from(significand) << exponent.rem_euclid(64);
        let mut big = Self { low: exponent.div_euclid(64), negative: value < 0.0, ..Self::ZERO };
        big.limbs[0] = shifted as u64;
        big.limbs[1] = (shifted >> 64) as u64;
        big.trim(2);
        big
    }
}

impl<const LIMBS: usize> Add for BigFloat<LIMBS> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.signed_sum(&other, other.negative)
    }
}

impl<const LIMBS: usize> Sub for BigFloat<LIMBS> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.signed_sum(&other, !other.negative)
    }
}

impl<const LIMBS: usize> Mul for BigFloat<LIMBS> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        self.product(&other)
    }
}
