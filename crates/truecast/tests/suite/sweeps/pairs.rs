//! Sweeps one mover against one convex target, and checks the result by brute force.

use truecast::{Feature, Mover, Quat, Sweep, Transform, Vec3};

use super::brute_force::{self, BruteShape, unit};
use super::{at, first};
use crate::support::{Rng, for_seeds, magnitude, placed, scene_of};

pub(super) const SIZES: [f64; 8] = [1e-3, 0.1, 1.0, 1.0, 3.0, 100.0, 1e4, 1e4];

pub(super) fn rotation(rng: &mut Rng) -> Quat {
    if rng.one_in(3) { Quat::IDENTITY } else { rng.rotation() }
}

/// Returns a start and a motion that end near `aim`, either head-on or at a tiny angle to a face with this
/// `normal`.
fn approach(rng: &mut Rng, mover: &BruteShape, aim: Vec3, normal: Vec3) -> (Vec3, Vec3) {
    let length = rng.pick(&[2.0, 5.0, 300.0]);
    if rng.one_in(2) {
        let way = if rng.one_in(3) { rng.lattice_direction(1) } else { unit(rng) };
        return (aim + rng.point(1.0) * rng.pick(&[0.0, 0.6]) - way * length, way * (2.0 * length));
    }
    let way = normal.cross(unit(rng)).try_normalize().unwrap() - normal * rng.pick(&[1e-2, 1e-4, 1e-6, 1e-8]);
    (aim + normal * mover.extent(-normal) - way * length, way * (2.0 * length))
}

/// Sweeps movers at targets near `origin`, and checks each answer to 1e-9 of the mover's size, or to the rounding
/// of the coordinates.
fn check_sweeps(origin: Vec3) {
    let mut counts = [0; 3];
    for_seeds(900, |rng| {
        let (shape, rotation) = (brute_force::mover(rng, 1.0), rotation(rng));
        let width = magnitude(shape.bounds().size());
        let (size, tolerance) = (width * rng.pick(&SIZES), (1e-9 * width).max(8.0 * f64::EPSILON * origin.x));
        let (target, transform) = brute_force::target(rng, size);
        let transform = at(origin) * transform;
        let scene = scene_of([placed(target.clone(), transform)]);
        let (mover, outline) = (
            BruteShape::of(&shape, &Transform::from_rotation(rotation), Vec3::ZERO),
            BruteShape::of(&target, &transform, origin),
        );
        let (normal, inner) = (outline.any_normal(rng), outline.sample(rng));
        let (from, motion) =
            approach(rng, &mover, inner + normal * (outline.extent(normal) - inner.dot(normal)), normal);
        let from = origin + from;
        let sweep = Sweep::new(Mover::new(&shape, from).unwrap().with_rotation(rotation), motion).unwrap();
        let solid = BruteShape::of(&target, &transform, from);

        let Some(hit) = first(&scene, &sweep) else {
            counts[0] += 1;
            let least = mover.least_gap(motion, &solid);
            return assert!(least >= -tolerance, "missed, but sank {least} in {target:?}\n{sweep:?}");
        };
        let report = format!("{hit:?}\n{sweep:?}\n{target:?} {transform:?}");
        let shift = sweep.direction() * hit.distance;
        let (gap, point) = (mover.gap(shift, &solid), BruteShape::point(hit.point - from));
        let separation = shift.dot(hit.normal) - mover.extent(-hit.normal) - solid.extent(hit.normal);
        assert!(hit.converged && (hit.normal.length() - 1.0).abs() < 1e-14, "{report}");
        assert!(
            (gap + hit.depth).abs() <= tolerance && (separation + hit.depth).abs() <= tolerance,
            "{gap} {separation} {report}"
        );
        assert!(point.gap(Vec3::ZERO, &solid) <= tolerance, "the point is off the target: {report}");
        counts[1 + usize::from(hit.overlap)] += 1;
        if !hit.overlap {
            // If the mover is approaching a separating plane at the hit, nothing can have been touched earlier.
            assert!(hit.normal.dot(motion) < 0.0, "{report}");
            assert!(mover.gap(shift, &point) <= tolerance, "the point is off the mover: {report}");
            assert!(
                hit.feature != Feature::Face || hit.normal.cross(hit.face_normal) == Vec3::ZERO,
                "{report}"
            );
            let again = Sweep::new(sweep.mover().at(hit.position).unwrap(), hit.normal).unwrap();
            assert_eq!(first(&scene, &again), None, "it cannot leave: {report}");
        }
    });
    assert!(counts.iter().all(|&count| count > 20), "misses, hits and overlaps: {counts:?}");
}

#[test]
fn the_gap_is_zero_at_the_hit_and_nothing_is_touched_earlier() {
    check_sweeps(Vec3::ZERO);
}

#[test]
fn far_from_the_origin_they_hold_to_the_rounding_of_the_coordinates() {
    check_sweeps(Vec3::new(1e6, -1e6, 0.5e6));
}

#[test]
fn separations_match_brute_force() {
    for_seeds(1500, |rng| {
        let size = rng.pick(&SIZES);
        let ((a, mut place_a), (b, place_b)) =
            (brute_force::target(rng, 1.0), brute_force::target(rng, size));
        let solid_b = BruteShape::of(&b, &place_b, Vec3::ZERO);
        let offset = if rng.one_in(2) { rng.lattice_point(2) * 0.25 } else { rng.point(1.5) };
        place_a = at(solid_b.sample(rng) + offset) * place_a;
        let origin = place_a.translation();
        let (solid_a, solid_b) = (BruteShape::of(&a, &place_a, origin), BruteShape::of(&b, &place_b, origin));
        let apart = a.separation(&place_a, &b, &place_b).unwrap().unwrap();
        let report = format!("{apart:?}\n{a:?} {place_a:?}\n{b:?} {place_b:?}");
        let (gap, separation) = (
            solid_a.gap(Vec3::ZERO, &solid_b),
            -solid_a.extent(-apart.normal) - solid_b.extent(apart.normal),
        );
        assert!(
            apart.converged && (apart.distance - gap).abs() <= 1e-9 && (separation - gap).abs() <= 1e-9,
            "{gap} {separation} {report}"
        );
        for (point, solid) in apart.points.into_iter().zip([solid_a, solid_b]).filter(|_| gap > 0.0) {
            assert!(BruteShape::point(point - origin).gap(Vec3::ZERO, &solid) <= 1e-9, "{report}");
        }
    });
}
