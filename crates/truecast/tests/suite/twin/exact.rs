//! Exact binary numbers, fractions and vectors for the reference, on top of big integers.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_traits::{Float, ToPrimitive, Zero};
use truecast::Vec3;

/// `digits * 2^exponent`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exact {
    digits: BigInt,
    exponent: i64,
}

impl Exact {
    pub(crate) fn power_of_two(exponent: i64) -> Self {
        Self { digits: 1.into(), exponent }
    }

    pub(crate) fn sign(&self) -> Ordering {
        self.digits.sign().cmp(&num_bigint::Sign::NoSign)
    }

    fn combine(&self, other: &Self, operation: fn(&BigInt, &BigInt) -> BigInt) -> Self {
        let (a, b, gap) = (&self.digits, &other.digits, self.exponent - other.exponent);
        let (digits, exponent) = match gap {
            _ if b.is_zero() => (a.clone(), self.exponent),
            _ if a.is_zero() || gap == 0 => (operation(a, b), other.exponent),
            1.. => (operation(&(a << gap), b), other.exponent),
            _ => (operation(a, &(b << -gap)), self.exponent),
        };
        Self { digits, exponent }
    }

    /// The leading digits and their exponent, which may be far outside the range of `f64`.
    fn leading(&self) -> (f64, i64) {
        let excess = self.digits.bits().saturating_sub(64);
        ((&self.digits >> excess).to_f64().unwrap(), self.exponent + excess as i64)
    }
}

impl From<f64> for Exact {
    fn from(value: f64) -> Self {
        assert!(value.is_finite());
        let (digits, exponent, sign) = value.integer_decode();
        let zeros = digits.trailing_zeros() % 64;
        Self {
            digits: ((digits >> zeros) as i64 * i64::from(sign)).into(),
            exponent: i64::from(exponent) + i64::from(zeros),
        }
    }
}

impl Add for &Exact {
    type Output = Exact;
    fn add(self, other: Self) -> Exact {
        self.combine(other, |a, b| a + b)
    }
}

impl Sub for &Exact {
    type Output = Exact;
    fn sub(self, other: Self) -> Exact {
        self.combine(other, |a, b| a - b)
    }
}

impl Mul for &Exact {
    type Output = Exact;
    fn mul(self, other: Self) -> Exact {
        Exact { digits: &self.digits * &other.digits, exponent: self.exponent.saturating_add(other.exponent) }
    }
}

impl Neg for Exact {
    type Output = Self;
    fn neg(self) -> Self {
        Self { digits: -self.digits, ..self }
    }
}

/// A fraction that is never reduced. A zero denominator stands for an infinity.
#[derive(Clone, Debug)]
pub(crate) struct Ratio {
    pub(crate) numerator: Exact,
    /// This is never negative.
    pub(crate) denominator: Exact,
}

impl Ratio {
    pub(crate) fn new(numerator: Exact, denominator: Exact) -> Self {
        if denominator.sign().is_lt() {
            Self { numerator: -numerator, denominator: -denominator }
        } else {
            Self { numerator, denominator }
        }
    }

    /// `x |x|`, which keeps the order and makes distances rational.
    pub(crate) fn signed_square(&self) -> Self {
        let square = &self.numerator * &self.numerator;
        Self::new(
            if self.numerator.sign().is_lt() { -square } else { square },
            &self.denominator * &self.denominator,
        )
    }

    pub(crate) fn times(&self, factor: &Exact) -> Self {
        Self::new(&self.numerator * factor, self.denominator.clone())
    }

    /// Undoes [`signed_square`](Self::signed_square), to within a few roundings.
    pub(crate) fn signed_root(&self) -> f64 {
        let ((numerator, up), (denominator, down)) = (self.numerator.leading(), self.denominator.leading());
        let square = numerator / denominator * if (up - down) % 2 == 0 { 1.0 } else { 2.0 };
        libm::scalbn(square.abs().sqrt().copysign(square), (up - down).div_euclid(2) as i32)
    }
}

impl From<f64> for Ratio {
    fn from(value: f64) -> Self {
        let (numerator, denominator) = if value.is_finite() { (value, 1.0) } else { (value.signum(), 0.0) };
        Self::new(numerator.into(), denominator.into())
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_sign = self.numerator.sign().cmp(&other.numerator.sign());
        by_sign.then_with(|| {
            (&(&self.numerator * &other.denominator) - &(&other.numerator * &self.denominator)).sign()
        })
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ratio {}

#[derive(Clone, Debug)]
pub(crate) struct Vector(pub(crate) [Exact; 3]);

impl Vector {
    pub(crate) fn dot(&self, other: &Self) -> Exact {
        let ([a, b, c], [x, y, z]) = (&self.0, &other.0);
        &(&(a * x) + &(b * y)) + &(c * z)
    }

    pub(crate) fn cross(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        Self([(1, 2), (2, 0), (0, 1)].map(|(i, j)| &(&a[i] * &b[j]) - &(&a[j] * &b[i])))
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self([0, 1, 2].map(|axis| &self.0[axis] - &other.0[axis]))
    }

    /// The unit vector in this direction, rounded to `f64`. The vector must not be zero.
    pub(crate) fn unit(&self) -> Vec3 {
        let share = |value: &Exact| {
            let square = Ratio::new(value.clone(), 1.0.into()).signed_square().numerator;
            Ratio::new(square, self.dot(self)).signed_root()
        };
        self.0.each_ref().map(share).into()
    }
}

impl From<Vec3> for Vector {
    fn from(vector: Vec3) -> Self {
        Self(vector.to_array().map(Exact::from))
    }
}
