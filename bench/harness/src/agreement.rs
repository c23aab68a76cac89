//! Compares the results of two engines, to make sure that neither is faster because it does less work.

use glam::{Vec2, Vec3};
use interface::FirstHit;

/// The share of pairs for which `same` is false.
pub fn differing<T>(ours: &[T], theirs: &[T], same: impl Fn(&T, &T) -> bool) -> f64 {
    assert_eq!(ours.len(), theirs.len(), "both sides answer every ray");
    ours.iter().zip(theirs).filter(|(a, b)| !same(a, b)).count() as f64 / ours.len() as f64
}

/// Whether both engines miss, or both hit at the same distance to within `tolerance`. If they hit the same
/// triangle, the normals and barycentrics must match too. Different triangles at one distance are a tie,
/// which engines may break as they like.
pub fn same_hit(ours: &FirstHit, theirs: &FirstHit, tolerance: f32) -> bool {
    if !ours.is_hit() || !theirs.is_hit() {
        return ours.is_hit() == theirs.is_hit();
    }
    let alignment =
        Vec3::from(ours.normal).as_dvec3().normalize().dot(Vec3::from(theirs.normal).as_dvec3().normalize());
    let barycentric_error = Vec2::from(ours.barycentrics).distance(theirs.barycentrics.into());
    let same_surface =
        alignment.abs() > 0.999 && (theirs.barycentrics[0].is_nan() || barycentric_error < 0.05);
    (ours.distance - theirs.distance).abs() <= tolerance && (ours.triangle != theirs.triangle || same_surface)
}

/// The share of items for which `test` is true.
pub fn share<T>(items: &[T], test: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| test(item)).count() as f64 / items.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wrong_field_is_noticed() {
        let hit = FirstHit { distance: 2.0, triangle: 3, barycentrics: [0.1, 0.6], normal: [0.0, 1.0, 0.0] };
        assert!(same_hit(&hit, &FirstHit { normal: [0.0, -5.0, 0.0], ..hit }, 0.01));
        assert!(same_hit(&FirstHit::MISS, &FirstHit::MISS, 0.01));
        let wrong = [
            FirstHit::MISS,
            FirstHit { distance: 2.1, ..hit },
            FirstHit { barycentrics: [0.6, 0.1], ..hit },
            FirstHit { normal: [1.0, 1.0, 0.0], ..hit },
        ];
        assert_eq!(differing(&[hit; 4], &wrong, |a, b| same_hit(a, b, 0.01)), 1.0);
    }
}
