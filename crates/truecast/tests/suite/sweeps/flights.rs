//! Tests of times of impact, with and without rotation, and of parts that pass a sensor's beam.

use std::f64::consts::{FRAC_PI_2, TAU};

use truecast::{Error, Filter, Flight, Motion, Mover, Quat, Sensor, Shape, Transform, Vec3};

use super::brute_force::{self, BruteShape, unit};
use super::cases::floors;
use super::{at, unit_movers};
use crate::support::{assert_near, assert_near_point, ball_at, for_seeds, placed, scene_of, soups};

fn flight(shape: &Shape, from: impl Into<Vec3>, velocity: impl Into<Vec3>) -> Flight<'_> {
    Flight::new(Mover::new(shape, from).unwrap(), velocity, 1.0).unwrap()
}

#[test]
fn two_fast_movers_do_not_pass_through_each_other() {
    let ball = Shape::sphere(0.1).unwrap();
    let (shot, motion) = (
        flight(&ball, [-5.0, 0.0, 0.0], [20.0, 0.0, 0.0]),
        Motion::new(at([5.0, 0.0, 0.0]), at([-15.0, 0.0, 0.0]), 1.0).unwrap(),
    );
    let impact = shot.impact(&ball, &motion).unwrap();
    assert_near(impact.fraction, 0.245, 1e-15);
    assert_near_point(impact.position, [-0.1, 0.0, 0.0], 1e-14);
    assert_near_point(motion.transform_at(impact.time).translation(), [0.1, 0.0, 0.0], 1e-14);
    assert_near_point(impact.point, Vec3::ZERO, 1e-14);

    let mut scene = scene_of([ball_at([5.0, 0.0, 0.0], 0.1), ball_at([9.0, 0.0, 0.0], 0.1)]);
    let id = scene.iter().next().unwrap().0;
    scene.set_motion(id, motion).unwrap();
    assert_eq!(scene.impact(&shot, &Filter::new()), Some((id, impact)));
    scene.set_motion(id, None).unwrap();
    assert_near(scene.impact(&shot, &Filter::new()).unwrap().1.fraction, 0.49, 1e-15);
    scene.set_motion(id, motion).unwrap();
    scene.remove(id).unwrap();
    assert_eq!(scene.motions().len(), 0);
    assert_eq!(scene.set_motion(id, motion), Err(Error::NoSuchObject));
}

#[test]
fn a_blade_that_ends_where_it_began_still_strikes() {
    let blades = [Shape::cuboid([2.0; 3]).unwrap(), soups::mesh(&soups::cube()).into()];
    for (blade, turns) in blades.iter().flat_map(|blade| [(blade, 1.0), (blade, 50.0)]) {
        let motion = Motion::from_velocity(
            Transform::from_scale([3.0, 0.01, 0.5]),
            Vec3::ZERO,
            Vec3::Z * (TAU * turns),
            1.0,
        )
        .unwrap();
        let ball = Shape::sphere(0.09).unwrap();
        let impact = flight(&ball, [0.0, 2.0, 0.0], Vec3::ZERO).impact(blade, &motion).unwrap();
        assert_near(impact.time * TAU * turns, FRAC_PI_2 - libm::asin(0.05), 1e-10);
        assert_eq!(flight(&ball, [0.0, 3.1, 0.0], Vec3::ZERO).impact(blade, &motion), None);
    }
}

#[test]
fn resting_on_a_turntable_is_no_impact() {
    for (mut floor, shape) in unit_movers()
        .iter()
        .flat_map(|shape| floors(Transform::IDENTITY).into_iter().map(move |floor| (floor, shape)))
    {
        let objects: Vec<_> = floor.iter().map(|(id, object)| (id, *object.transform())).collect();
        for (id, transform) in objects {
            floor
                .set_motion(id, Motion::from_velocity(transform, Vec3::ZERO, Vec3::Y * 2.0, 1.0).unwrap())
                .unwrap();
        }
        let slide = flight(shape, [-0.7, 0.5, 0.1], [1.0, 0.0, 0.0]).with_spin(Vec3::Y * -3.0).unwrap();
        assert_eq!(floor.impact(&slide, &Filter::new()), None, "{shape:?} {floor:?}");
    }
}

#[test]
fn spinning_shapes_touch_at_the_impact_and_not_before() {
    let mut hits = 0;
    for_seeds(120, |rng| {
        let (shape, (mut target, start)) = (brute_force::mover(rng, 1.0), brute_force::target(rng, 2.0));
        if rng.one_in(6) {
            target = soups::mesh(&soups::bumpy_sphere(rng, 0)).into();
        }
        let spins = [(); 2].map(|()| unit(rng) * rng.pick(&[0.0, 1.0, 10.0]));
        let (from, rotation, drift) = (unit(rng) * 4.0, rng.rotation(), rng.point(1.0));
        let velocity = rng.point(1.0) - from * 2.0;
        let motion = Motion::from_velocity(start, drift, spins[1], 0.5).unwrap();
        let mover = Mover::new(&shape, from).unwrap().with_rotation(rotation);
        let flight = Flight::new(mover, velocity, 1.0).unwrap().with_spin(spins[0]).unwrap();
        let gap_at = |time: f64| {
            let turn = |spin: Vec3| {
                Transform::from_rotation(
                    Quat::from_axis_angle(spin, spin.length() * time).unwrap_or_default(),
                )
            };
            let mover =
                BruteShape::of(&shape, &(turn(spins[0]) * Transform::from_rotation(rotation)), Vec3::ZERO);
            let pieces = BruteShape::pieces(
                &target,
                &(at(drift * time) * turn(spins[1]) * start),
                from + velocity * time,
            );
            pieces.iter().map(|piece| mover.gap(Vec3::ZERO, piece)).fold(f64::INFINITY, f64::min)
        };
        let impact = flight.impact(&target, &motion);
        let end = impact.map_or(1.0, |impact| impact.time);
        if let Some(impact) = impact {
            assert!(
                impact.converged && (gap_at(end) + impact.depth).abs() <= 1e-9,
                "{} {impact:?}",
                gap_at(end)
            );
            hits += 1;
        }
        assert!(end == 0.0 || (0..30).all(|step| gap_at(end * f64::from(step) / 30.0) > -1e-9), "{impact:?}");

        let mut scene = scene_of([placed(target.clone(), at([99.0; 3]))]);
        scene.set_motion(scene.find("").unwrap(), motion).unwrap();
        assert_eq!(scene.impact(&flight, &Filter::new()).map(|found| found.1), impact);
    });
    assert!(hits > 40, "{hits}");
}

#[test]
fn a_motion_between_two_transforms_turns_the_short_way() {
    for_seeds(200, |rng| {
        let (from, turn, point) = (rng.transform(3.0), unit(rng) * rng.between(0.0, 3.1), rng.point(1.0));
        let to = *Motion::from_velocity(from, rng.point(2.0), turn / 2.0, 2.0).unwrap().end();
        let motion = Motion::new(from, to, 2.0).unwrap();
        assert_near_point(motion.angular_velocity(), turn / 2.0, 1e-13);
        assert_near_point(motion.carry(from.point(point), 2.0), to.point(point), 1e-13);
        let [before, now, after] = [0.999, 1.0, 1.001].map(|time| motion.transform_at(time).point(point));
        assert_near_point(motion.velocity_at(now, 1.0), (after - before) / 0.002, 1e-5);
        assert_eq!(
            Motion::new(from, to * Transform::from_scale([1.0, 1.01, 1.0]), 1.0),
            Err(Error::NotRigid)
        );
    });
}

#[test]
fn a_part_with_a_hole_breaks_the_beam_twice() {
    let ring: Vec<_> = (0..9)
        .filter(|&cell| cell != 4)
        .map(|cell| Vec3::new(f64::from(cell % 3), f64::from(cell / 3), 0.0))
        .collect();
    let part: Shape = soups::mesh(&soups::cubes(&ring)).into();
    let (bounds, start) = (part.bounds(), at([-7.0, 0.0, 0.0]));
    let (cell, middle, lead) = (bounds.size().x / 3.0, bounds.center().y, 7.0 - bounds.max.x);
    let passage = |y: f64, radius: f64| {
        let sensor = Sensor::new([0.0, y, -5.0], [0.0, y, 5.0]).unwrap().with_radius(radius).unwrap();
        sensor.passage(&part, &start, [2.0, 0.0, 0.0]).unwrap()
    };
    let assert_spans = |found: &[(f64, f64)], expected: &[(f64, f64)]| {
        assert_eq!(found.len(), expected.len(), "{found:?}");
        for (found, expected) in found.iter().zip(expected) {
            assert_near(found.0, (lead + expected.0 * cell) / 2.0, 1e-13);
            assert_near(found.1, (lead + expected.1 * cell) / 2.0, 1e-13);
        }
    };
    assert_spans(passage(middle, 0.0).spans(), &[(0.0, 1.0), (2.0, 3.0)]);
    assert_spans(passage(middle, 0.25 * cell).spans(), &[(-0.25, 1.25), (1.75, 3.25)]);
    assert_spans(passage(middle + cell, 0.0).spans(), &[(0.0, 3.0)]);
    assert_spans(passage(middle + cell / 2.0, 0.0).spans(), &[(0.0, 3.0)]);
    assert_eq!(passage(middle + 2.0 * cell, 0.0).enter(), None);

    // Each bar is in the beam for the time `bar`, and the bars are twice that apart. A trigger whose period equals
    // their spacing misses both or neither.
    let (both, bar) = (passage(middle, 0.0), cell / 2.0);
    assert_near(both.chance_of_miss(0.5 / bar, 0.0).unwrap(), 0.5, 1e-12);
    assert_near(both.chance_of_miss(0.25 / bar, 0.5 * bar).unwrap(), 0.75, 1e-12);
    assert!(!both.can_be_missed(0.75 / bar, 0.0).unwrap() && both.can_be_missed(1e3, 1.1 * bar).unwrap());
    assert!(both.can_be_missed(0.0, 0.0).is_err());
}

#[test]
fn beam_times_match_brute_force() {
    let mut passes = 0;
    for_seeds(200, |rng| {
        let ((part, transform), velocity) = (brute_force::target(rng, 1.0), unit(rng) * 3.0);
        let (half, middle, radius) = (unit(rng) * 2.0, rng.point(0.2), rng.pick(&[0.0, 0.05]));
        let sensor = Sensor::new(middle - half, middle + half).unwrap().with_radius(radius).unwrap();
        let (beam, solid) = (
            BruteShape::of_triangles(&[[-half, half, half]], radius),
            BruteShape::of(&part, &transform, middle),
        );
        let passage = sensor.passage(&part, &transform, velocity).unwrap();
        let gap = |time: f64| beam.gap(velocity * -time, &solid);
        match *passage.spans() {
            [] => assert!(
                beam.least_gap(velocity * 2.0, &solid).min(beam.least_gap(velocity * -2.0, &solid)) > 0.0
            ),
            [(enter, leave)] => {
                assert!(
                    gap(enter).abs().max(gap(leave).abs()) < 1e-12
                        && gap(enter - 1e-6).min(gap(leave + 1e-6)) > 0.0
                );
                passes += 1;
            }
            _ => panic!("a convex part passed twice: {passage:?}"),
        }
    });
    assert!(passes > 100);
}
