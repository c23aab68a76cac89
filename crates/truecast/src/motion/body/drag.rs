//! Closed-form integration of motion under a constant force and linear drag.
//!
//! With `v' = f - rate * v`, the acceleration keeps its direction and decays as `exp(-rate * t)`. The
//! velocity and the position therefore follow from the initial acceleration `a`, for any rate and any time:
//!
//! ```text
//! v(t) = v + a * gain(t)
//! x(t) = x + (v + a * mean_gain(t)) * t
//! ```
//!
//! Without drag, `gain(t)` is `t` and `mean_gain(t)` is `t / 2`.

/// If rate times time is below this, the closed form of the mean gain loses digits to cancellation, while its
/// Taylor series is accurate to rounding error.
const SERIES_LIMIT: f64 = 0.01;

/// A linear drag coefficient, per second.
#[derive(Clone, Copy)]
pub(super) struct Drag(pub(super) f64);

impl Drag {
    /// The velocity gained in `time` for each unit of initial acceleration.
    pub(super) fn gain(self, time: f64) -> f64 {
        let decay = self.0 * time;
        if decay > 0.0 { time * (-libm::expm1(-decay) / decay) } else { time }
    }

    /// The average of [`gain`](Self::gain) from zero to `time`.
    pub(super) fn mean_gain(self, time: f64) -> f64 {
        let decay = self.0 * time;
        if decay < SERIES_LIMIT {
            time / 2.0 * [7.0, 6.0, 5.0, 4.0, 3.0].into_iter().fold(1.0, |rest, n| 1.0 - decay / n * rest)
        } else {
            (1.0 - self.gain(time) / time) / self.0
        }
    }

    /// The inverse of [`gain`](Self::gain). It is infinite if drag keeps the gain from ever growing that
    /// large.
    pub(super) fn time_to_gain(self, gain: f64) -> f64 {
        match self.0 * gain {
            fraction if fraction >= 1.0 => f64::INFINITY,
            fraction if fraction > 0.0 => -libm::log1p(-fraction) / self.0,
            _ => gain,
        }
    }

    /// For how long a path with this initial acceleration stays within `sag` of its chord. The path deviates
    /// by at most `acceleration * t² / 8`, and never by more than `acceleration / rate²`.
    pub(super) fn time_to_sag(self, sag: f64, acceleration: f64) -> f64 {
        if acceleration <= sag * self.0 * self.0 { f64::INFINITY } else { (8.0 * sag / acceleration).sqrt() }
    }

    /// The time at which a `gap` closes, if it opens at `speed` and an initial acceleration `pull` acts to
    /// close it. A result that is not strictly between 0 and `limit` means that the gap does not close in
    /// that time.
    pub(super) fn time_to_close(self, gap: f64, speed: f64, pull: f64, limit: f64) -> f64 {
        if self.0 == 0.0 {
            let root = (speed * speed + 2.0 * pull * gap).sqrt();
            return if speed < 0.0 { 2.0 * gap / (root - speed) } else { (speed + root) / pull };
        }
        // With drag there is no solution in elementary functions. The gap's second derivative never changes
        // sign, so there is only one root in the interval, and bisection finds it.
        let is_open = |time: f64| gap + (speed - pull * self.mean_gain(time)) * time > 0.0;
        let (mut open, mut closed) = (0.0, limit);
        if is_open(limit) {
            return limit;
        }
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = f64::midpoint(open, closed);
            *if is_open(middle) { &mut open } else { &mut closed } = middle;
        }
        open
    }
}
