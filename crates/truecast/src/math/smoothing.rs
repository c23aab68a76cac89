//! Damping and smoothing at a rate per second.
//!
//! A fixed factor each frame damps twice as hard at twice the frame rate. Here two steps of half the time come
//! to the same as one.

use super::{Quat, Vec2, Vec3};

/// The share of a difference that is left after `seconds` of damping at `rate` per second: `exp(-rate * seconds)`.
///
/// It is 1 unless both are positive, so an infinite rate for no time changes nothing. For a half-life `h` the
/// rate is `ln 2 / h`.
#[inline]
pub fn decay(rate: f64, seconds: f64) -> f64 {
    if rate > 0.0 && seconds > 0.0 { libm::exp(-rate * seconds) } else { 1.0 }
}

/// `value` after `seconds` of closing on `target` at `rate` per second. See [`decay`].
///
/// ```
/// let after_a_second = |hz: u32| (0..hz).fold(0.0, |x, _| truecast::smooth(x, 1.0, 3.0, 1.0 / f64::from(hz)));
/// assert!((after_a_second(30) - after_a_second(240)).abs() < 1e-12);
/// ```
#[inline]
pub fn smooth(value: f64, target: f64, rate: f64, seconds: f64) -> f64 {
    blend(value, target, decay(rate, seconds))
}

/// Exact at both ends, and where the two are equal.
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

    /// The unit vector turned from this direction towards `target`, so that the angle between them
    /// [decays](decay).
    ///
    /// If one of them has no direction the result is the other's, and if neither has it is zero. Opposite
    /// directions turn about a fixed axis at right angles to them.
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

    /// Some unit vector at right angles to this unit vector.
    pub(crate) fn perpendicular(self) -> Self {
        let across = self.cross(if self.x.abs() < 0.5 { Self::X } else { Self::Y });
        across / across.length()
    }
}

impl Quat {
    /// The rotation turned from this one towards `target` by the shorter way, so that the angle between them
    /// [decays](decay).
    pub fn smooth(self, target: Self, rate: f64, seconds: f64) -> Self {
        target.slerp(self, decay(rate, seconds))
    }
}
