//! Small `f64` helpers that behave in the same way on every CPU.

/// The unit roundoff, 2^-53: the largest relative error of one `f64` operation. Error bounds in this crate are
/// counted in these "roundings".
pub(crate) const ROUNDING: f64 = f64::EPSILON / 2.0;

/// The minimum. Unlike `f64::min`, it chooses between `0.0` and `-0.0` in the same way on every CPU, and it
/// compiles to one instruction.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The maximum, with the same properties as [`lesser`].
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The power of two that scales a positive, finite `value` into `[0.5, 1)`. Its exponent is clamped to ±1000, so
/// that it is always a normal number.
pub(crate) fn normalizing_power(value: f64) -> f64 {
    libm::scalbn(1.0, (-libm::frexp(value).1).clamp(-1000, 1000))
}
