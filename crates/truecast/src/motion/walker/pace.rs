//! How a walker's own velocity follows the input.

use crate::Vec3;

/// The velocity after `dt`, and its mean over that time.
///
/// It goes straight towards `wanted`: at `braking` for as long as that slows it, and then at `acceleration`.
pub(super) fn approach(start: Vec3, wanted: Vec3, acceleration: f64, braking: f64, dt: f64) -> (Vec3, Vec3) {
    let Some(way) = (wanted - start).try_normalize().filter(|_| dt > 0.0) else { return (start, start) };
    let slowing = -start.dot(way);
    let slowest = if slowing >= (wanted - start).dot(way) { wanted } else { start + way * slowing.max(0.0) };
    let (mut velocity, mut left, mut travel) = (start, dt, Vec3::ZERO);
    for (goal, rate) in [(slowest, braking), (wanted, acceleration)] {
        if goal != velocity {
            let needed = (goal - velocity).length() / rate;
            let (next, time) =
                if needed <= left { (goal, needed) } else { (velocity + way * (rate * left), left) };
            travel += (velocity + next) * (time / 2.0);
            (velocity, left) = (next, left - time);
            if next != goal {
                break;
            }
        }
    }
    (velocity, if left == dt { velocity } else { (travel + velocity * left) / dt })
}
