//! One mover against one convex target, checked by brute force.

use truecast::{Feature, Geometry, Mover, Quat, Shape, Sweep, Transform, Vec3};

use super::brute::{self, Solid, unit};
use super::{at, first};
use crate::support::{Dice, assert_near, for_seeds, placed, scene_of};

const SIZES: [f64; 8] = [1e-3, 0.1, 1.0, 1.0, 3.0, 100.0, 1e4, 1e4];

fn rotation(dice: &mut Dice) -> Quat {
    if dice.one_in(3) { Quat::IDENTITY } else { dice.rotation() }
}

/// A start and a motion that end near `aim`: head on, or at a tiny angle to a face with `normal`.
fn approach(dice: &mut Dice, mover: &Solid, aim: Vec3, normal: Vec3) -> (Vec3, Vec3) {
    let length = dice.pick(&[2.0, 5.0, 300.0]);
    if dice.one_in(2) {
        let way = if dice.one_in(3) { dice.lattice_direction(1) } else { unit(dice) };
        return (aim + dice.point(1.0) * dice.pick(&[0.0, 0.6]) - way * length, way * (2.0 * length));
    }
    let way =
        normal.cross(unit(dice)).try_normalize().unwrap() - normal * dice.pick(&[1e-2, 1e-4, 1e-6, 1e-8]);
    (aim + normal * mover.extent(-normal) - way * length, way * (2.0 * length))
}

/// Sweeps a mover of size 1 at targets near `origin`, and checks each answer to `tolerance`.
fn check_sweeps(origin: Vec3, tolerance: f64) {
    let mut counts = [0; 3];
    for_seeds(700, |dice| {
        let size = dice.pick(&SIZES);
        let (shape, rotation, (target, transform)) =
            (brute::mover(dice, 1.0), rotation(dice), brute::target(dice, size));
        let transform = at(origin) * transform;
        let scene = scene_of([placed(target.clone(), transform)]);
        let (mover, outline) = (
            Solid::of(&shape, &Transform::from_rotation(rotation), Vec3::ZERO),
            Solid::of(&target, &transform, origin),
        );
        let (normal, inner) = (outline.any_normal(dice), outline.sample(dice));
        let (from, motion) =
            approach(dice, &mover, inner + normal * (outline.extent(normal) - inner.dot(normal)), normal);
        let from = origin + from;
        let sweep = Sweep::new(Mover::new(&shape, from).unwrap().with_rotation(rotation), motion).unwrap();
        let solid = Solid::of(&target, &transform, from);

        let Some(hit) = first(&scene, &sweep) else {
            counts[0] += 1;
            let least = mover.least_gap(motion, &solid);
            return assert!(least >= -tolerance, "missed, but sank {least} in {target:?}\n{sweep:?}");
        };
        let report = format!("{hit:?}\n{sweep:?}\n{target:?} {transform:?}");
        let shift = sweep.direction() * hit.distance;
        let (gap, point) = (mover.gap(shift, &solid), Solid::point(hit.point - from));
        let room = shift.dot(hit.normal) - mover.extent(-hit.normal) - solid.extent(hit.normal);
        assert!(hit.converged && (hit.normal.length() - 1.0).abs() < 1e-14, "{report}");
        assert!(
            (gap + hit.depth).abs() <= tolerance && (room + hit.depth).abs() <= tolerance,
            "{gap} {room} {report}"
        );
        assert!(point.gap(Vec3::ZERO, &solid) <= tolerance, "the point is off the target: {report}");
        counts[1 + usize::from(hit.overlap)] += 1;
        if !hit.overlap {
            // A parting plane that the mover is closing on proves that nothing was touched earlier.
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
    check_sweeps(Vec3::ZERO, 1e-9);
}

#[test]
fn far_from_the_origin_they_hold_to_the_rounding_of_the_coordinates() {
    check_sweeps(Vec3::new(1e6, -1e6, 0.5e6), 8.0 * 1e6 * f64::EPSILON);
}

#[test]
fn separations_match_brute_force() {
    for_seeds(1500, |dice| {
        let size = dice.pick(&SIZES);
        let ((a, mut place_a), (b, place_b)) = (brute::target(dice, 1.0), brute::target(dice, size));
        let solid_b = Solid::of(&b, &place_b, Vec3::ZERO);
        let offset = if dice.one_in(2) { dice.lattice_point(2) * 0.25 } else { dice.point(1.5) };
        place_a = at(solid_b.sample(dice) + offset) * place_a;
        let origin = place_a.translation();
        let (solid_a, solid_b) = (Solid::of(&a, &place_a, origin), Solid::of(&b, &place_b, origin));
        let apart = a.separation(&place_a, &b, &place_b).unwrap().unwrap();
        let report = format!("{apart:?}\n{a:?} {place_a:?}\n{b:?} {place_b:?}");
        let (gap, room) = (
            solid_a.gap(Vec3::ZERO, &solid_b),
            -solid_a.extent(-apart.normal) - solid_b.extent(apart.normal),
        );
        assert!(
            apart.converged && (apart.distance - gap).abs() <= 1e-9 && (room - gap).abs() <= 1e-9,
            "{gap} {room} {report}"
        );
        for (point, solid) in apart.points.into_iter().zip([solid_a, solid_b]).filter(|_| gap > 0.0) {
            assert!(Solid::point(point - origin).gap(Vec3::ZERO, &solid) <= 1e-9, "{report}");
        }
    });
}

/// A cylinder, or a stretched sphere or capsule: its extent along a direction, and how far a point is outside.
struct Curved {
    shape: Shape,
    transform: Transform,
}

impl Curved {
    fn sizes(&self) -> (f64, f64, bool) {
        match self.shape.geometry() {
            Geometry::Sphere { radius } => (radius, 0.0, false),
            Geometry::Capsule { radius, height } => (radius, height / 2.0 - radius, false),
            Geometry::Cylinder { radius, height } => (radius, height / 2.0, true),
            _ => unreachable!(),
        }
    }

    fn extent(&self, direction: Vec3) -> f64 {
        let ((radius, half, is_flat), [x, y, z]) =
            (self.sizes(), self.transform.columns().map(|axis| axis.dot(direction)));
        half * y.abs() + radius * Vec3::new(x, if is_flat { 0.0 } else { y }, z).length()
    }

    fn excess(&self, point: Vec3) -> f64 {
        let ((radius, half, is_flat), local) =
            (self.sizes(), self.transform.try_inverse().unwrap().point(point));
        let beyond = (local.y.abs() - half).max(0.0);
        if is_flat {
            (Vec3 { y: 0.0, ..local }.length() - radius).max(beyond)
        } else {
            Vec3 { y: beyond, ..local }.length() - radius
        }
    }
}

#[test]
fn cylinders_and_stretched_round_shapes_are_met_to_a_millionth() {
    let mut hits = 0;
    for_seeds(900, |dice| {
        let size = dice.pick(&SIZES);
        let shapes = [
            Shape::sphere(size),
            Shape::capsule(size / 2.0, 2.0 * size),
            Shape::cylinder(size, size),
            Shape::cylinder(size / 8.0, size),
        ];
        let transform =
            if dice.one_in(3) { Transform::from_scale([1.0, 2.0, 1.0]) } else { dice.transform(0.0) };
        let target = Curved { shape: dice.pick(&shapes).unwrap(), transform };
        let (shape, rotation) = (brute::mover(dice, 1.0), rotation(dice));
        let mover = Solid::of(&shape, &Transform::from_rotation(rotation), Vec3::ZERO);
        // A point of the mover is aimed at a point within the target, so it has to hit.
        let aim = transform.point(dice.point(size / 16.0)) - mover.sample(dice);
        let way = if dice.one_in(3) { dice.lattice_direction(1) } else { unit(dice) } * (4.0 * size + 3.0);
        let sweep = Sweep::new(Mover::new(&shape, aim - way).unwrap().with_rotation(rotation), way).unwrap();
        let scene = scene_of([placed(target.shape.clone(), transform)]);
        let hit = first(&scene, &sweep).unwrap();
        let report = format!("{hit:?}\n{sweep:?}\n{:?} {transform:?}", target.shape);
        let room = |position: Vec3, normal: Vec3| {
            position.dot(normal) - mover.extent(-normal) - target.extent(normal)
        };
        assert!(hit.converged && !hit.overlap && hit.normal.dot(way) < 0.0, "{report}");
        assert!(room(hit.position, hit.normal) >= -1e-6 && target.excess(hit.point) <= 1e-6, "{report}");
        assert!(mover.gap(hit.position, &Solid::point(hit.point)) <= 1e-6, "{report}");

        let depth = 0.01 * size.min(1.0);
        let sunk =
            Sweep::new(sweep.mover().at(hit.position + sweep.direction() * depth).unwrap(), way).unwrap();
        let overlap = first(&scene, &sunk).unwrap();
        assert!(
            overlap.overlap && overlap.depth <= -depth * hit.normal.dot(sweep.direction()) + 1e-6,
            "{overlap:?}\n{report}"
        );
        assert_near(room(overlap.position, overlap.normal), -overlap.depth, 1e-6);
        hits += usize::from(overlap.converged);
    });
    assert!(hits > 800, "{hits}");
}
