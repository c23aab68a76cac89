//! Exponential damping and smoothing that do not depend on the frame rate.
//!
//! Multiplying by a fixed factor in each frame damps twice as fast at twice the frame rate. With these functions,
//! two steps of half the time give the same result as one step.

use super::{Quat, Vec2, Vec3};

/// The fraction of a difference that remains after `seconds` of damping at `rate` per second:
/// `exp(-rate * seconds)`.
///
/// It is 1 unless both arguments are positive, so an infinite rate for zero time changes nothing. For a half-life
/// `h`, the rate is `ln 2 / h`.
#[inline]
pub fn decay(rate: f64, seconds: f64) -> f64 {
    if rate > 0.0 && seconds > 0.0 { libm::exp(-rate * seconds) } else { 1.0 }
}

/// Moves `value` toward `target` for `seconds`, at `rate` per second. See [`decay`].
///
/// ```
/// let after_a_second = |hz: u32| (0..hz).fold(0.0, |x, _| truecast::smooth(x, 1.0, 3.0, 1.0 / f64::from(hz)));
/// assert!((after_a_second(30) - after_a_second(240)).abs() < 1e-12);
/// ```
#[doc(alias("damp", "smooth_nudge"))]
#[inline]
pub fn smooth(value: f64, target: f64, rate: f64, seconds: f64) -> f64 {
    blend(value, target, decay(rate, seconds))
}

/// Interpolates so that the fraction `left` of the difference remains. The result is exact when `left` is 0 or 1,
/// and when the two values are equal.
#[inline]
fn blend(value: f64, target: f64, left: f64) -> f64 {
    if left == 1.0 { value } else { target + (value - target) * left }
}

impl Vec2 {
    /// [`smooth`] for each component.
    pub fn smooth(self, target: impl Into<Self>, rate: f64, seconds: f64) -> Self {
        let (target, left) = (target.into(), decay(rate, seconds));
        Self::new(blend(self.x, target.x, left), blend(self.y, target.y, left))
    }
}

impl Vec3 {
    /// [`smooth`] for each component. For a normal, use [`smooth_direction`](Self::smooth_direction).
    pub fn smooth(self, target: impl Into<Self>, rate: f64, seconds: f64) -> Self {
        let (target, left) = (target.into(), decay(rate, seconds));
        [0, 1, 2].map(|axis| blend(self[axis], target[axis], left)).into()
    }

    /// Rotates this direction towards `target` so that the angle between them [decays](decay), and returns a unit
    /// vector.
    ///
    /// If one of the two is zero or not finite, the result is the other's direction, and if both are, it is zero.
    /// Opposite directions rotate about a fixed axis perpendicular to them.
    pub fn smooth_direction(self, target: impl Into<Self>, rate: f64, seconds: f64) -> Self {
        let (from, to) = match (self.try_normalize(), target.into().try_normalize()) {
            (Some(from), Some(to)) if from != to => (from, to),
            (from, to) => return from.or(to).unwrap_or(Self::ZERO),
        };
        let axis = to.cross(from);
        let (sine, cosine) = libm::sincos(libm::atan2(axis.length(), to.dot(from)) * decay(rate, seconds));
        let side = axis.cross(to).try_normalize().unwrap_or_else(|| to.perpendicular());
        to * cosine + side * sine
    }
}

impl Quat {
    /// Rotates towards `target` along the shortest arc, so that the angle between the two [decays](decay).
    pub fn smooth(self, target: Self, rate: f64, seconds: f64) -> Self {
        target.slerp(self, decay(rate, seconds))
    }
}
