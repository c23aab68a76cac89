//! Rounds a hit's barycentric coordinates and position so that they stay on the triangle.

use crate::math::{Real, Reals, Vec3, greater, lesser};

/// Normalises the weights of a triangle's three corners, and returns those of the second and the third. The weights
/// must not have opposite signs, and must not all be zero.
///
/// The rounded result is on an edge exactly when one of the weights is zero. Spawned rays rely on that.
pub(super) fn barycentrics(weights: Vec3) -> [f64; 2] {
    let weights = weights.abs();
    let share = |weight: f64| {
        if weight == 0.0 { 0.0 } else { greater(weight / weights.dot(Vec3::splat(1.0)), f64::MIN_POSITIVE) }
    };
    let (second, third) = (share(weights.y), share(weights.z));
    let (mut smaller, mut larger) = (lesser(second, third), greater(second, third));
    if weights.x == 0.0 {
        // The two results must add up to exactly 1, and `1 - x` is exact for `x` from 0.5 to 1.
        larger = larger.clamp(0.5, if smaller == 0.0 { 1.0 } else { 1f64.next_down() });
        smaller = 1.0 - larger;
    } else {
        while smaller + larger >= 1.0 {
            larger = larger.next_down();
        }
    }
    if second < third { [smaller, larger] } else { [larger, smaller] }
}

/// Clamps a point to its triangle's AABB, so that a hit on a level floor has exactly the floor's height.
#[inline(always)]
pub(crate) fn clamp_to_triangle_bounds<R: Real>(point: Reals<R>, [a, b, c]: [Reals<R>; 3]) -> Reals<R> {
    point.greater(a.lesser(b).lesser(c)).lesser(a.greater(b).greater(c))
}
