//! Compares two engines' answers, so that neither wins by doing less.

use contest::Answer;
use glam::{Vec2, Vec3};

/// The share of pairs for which `same` is false.
pub fn differing<T>(ours: &[T], theirs: &[T], same: impl Fn(&T, &T) -> bool) -> f64 {
    assert_eq!(ours.len(), theirs.len(), "both sides answer every ray");
    ours.iter().zip(theirs).filter(|(a, b)| !same(a, b)).count() as f64 / ours.len() as f64
}

/// Whether both miss, or both hit at one distance. On one triangle, the normals and barycentrics must match too.
/// Different triangles are a tie, which engines may settle as they like.
pub fn same_hit(ours: &Answer, theirs: &Answer, slack: f32) -> bool {
    if !ours.is_hit() || !theirs.is_hit() {
        return ours.is_hit() == theirs.is_hit();
    }
    let alignment =
        Vec3::from(ours.normal).as_dvec3().normalize().dot(Vec3::from(theirs.normal).as_dvec3().normalize());
    let drift = Vec2::from(ours.barycentrics).distance(theirs.barycentrics.into());
    let same_surface = alignment.abs() > 0.999 && (theirs.barycentrics[0].is_nan() || drift < 0.05);
    (ours.distance - theirs.distance).abs() <= slack && (ours.triangle != theirs.triangle || same_surface)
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
        let hit = Answer { distance: 2.0, triangle: 3, barycentrics: [0.1, 0.6], normal: [0.0, 1.0, 0.0] };
        assert!(same_hit(&hit, &Answer { normal: [0.0, -5.0, 0.0], ..hit }, 0.01));
        assert!(same_hit(&Answer::MISS, &Answer::MISS, 0.01));
        let wrong = [
            Answer::MISS,
            Answer { distance: 2.1, ..hit },
            Answer { barycentrics: [0.6, 0.1], ..hit },
            Answer { normal: [1.0, 1.0, 0.0], ..hit },
        ];
        assert_eq!(differing(&[hit; 4], &wrong, |a, b| same_hit(a, b, 0.01)), 1.0);
    }
}
