//! The rolling ball.

use std::f64::consts::FRAC_PI_2;

use truecast::motion::{Ball, BallState};
use truecast::{Filter, Motion, Object, Scene, Transform, Vec3};

use super::sliders::{RATES, material, ring};
use super::{G, block, extruded, floor, grid_mesh, lathe, slope, tilted};
use crate::support::{assert_near, assert_near_point, scene_of};

fn ball(radius: f64, friction: f64) -> Ball {
    Ball::new(radius).unwrap().with_default_material(material(friction, 0.0))
}

fn path(scene: &Scene, ball: &Ball, mut state: BallState, seconds: f64, hz: f64) -> Vec<BallState> {
    let (filter, mut contacts) = (Filter::new(), Vec::new());
    let step = |_| {
        state = ball.step(scene, &filter, &state, 1.0 / hz, &mut contacts).unwrap();
        state
    };
    (0..(seconds * hz).round() as usize).map(step).collect()
}

fn end(
    objects: impl IntoIterator<Item = Object>,
    ball: &Ball,
    state: BallState,
    seconds: f64,
    hz: f64,
) -> BallState {
    *path(&scene_of(objects), ball, state, seconds, hz).last().unwrap()
}

#[test]
fn it_rolls_down_an_incline_at_five_sevenths() {
    let (normal, down) = (tilted(30.0), tilted(120.0));
    let tiles = || grid_mesh(3, 40, |z, x| down * (x as f64 * 0.1 - 1.0) + Vec3::Z * (z as f64 - 1.4));
    for hz in RATES {
        for ground in [slope([0.0; 3], normal), tiles()] {
            let start = BallState::new([0.0, 0.5 / normal.y, 0.0], [0.0; 3]);
            let last = end([ground], &ball(0.5, 0.5), start, 1.0, hz);
            assert_near_point(last.velocity, down * 3.5036, 1e-4);
            assert_near_point(last.position - start.position, down * (3.5036 / 2.0), 1e-4);
            assert_near_point(last.ground.unwrap().point, last.position - normal * 0.5, 1e-9);
        }
        let start = BallState::new(normal * 0.5, [0.0; 3]);
        let hollow =
            end([slope([0.0; 3], normal)], &ball(0.5, 0.5).with_inertia(2.0 / 3.0).unwrap(), start, 1.0, hz);
        assert_near_point(hollow.velocity, down * (0.3 * G), 1e-9);
        let skidding = end([slope([0.0; 3], normal)], &ball(0.5, 0.1), start, 1.0, hz);
        assert_near_point(skidding.velocity, down * (G * (0.5 - 0.1 * normal.y)), 1e-9);
    }
}

#[test]
fn a_skid_turns_into_a_roll_that_spins_the_right_way() {
    for hz in RATES {
        for radius in [0.5, 0.01] {
            let last = end(
                [floor()],
                &ball(radius, 0.3),
                BallState::new([0.0, radius, 0.0], [1.4, 0.0, 0.0]),
                1.0,
                hz,
            );
            let skid = 0.4 / (0.3 * G);
            assert_near_point(last.velocity, [1.0, 0.0, 0.0], 1e-9);
            assert_near_point(last.angular_velocity, [0.0, 0.0, -1.0 / radius], 1e-7);
            assert_near(last.position.x, 1.0 + 0.2 * skid, 1e-6);
            let (sine, cosine) = libm::sincos((1.0 - skid / 2.0) / radius);
            assert_near_point(last.rotation * Vec3::Y, [sine, cosine, 0.0], 1e-4);
        }
    }
}

#[test]
fn in_a_groove_it_rolls_on_two_points() {
    for hz in RATES {
        for half in [30f64, 45.0, 80.0] {
            let (up, down, (sine, cosine)) = (tilted(10.0), tilted(100.0), libm::sincos(half.to_radians()));
            let sides = [1.0, -1.0].map(|side| slope([0.0; 3], up * sine + Vec3::Z * (side * cosine)));
            let last = end(sides, &ball(0.2, 0.8), BallState::new(up * (0.2 / sine), [0.0; 3]), 1.0, hz);
            let expected = G * -up.x / (1.0 + 0.4 / (sine * sine));
            assert_near_point(last.velocity, down * expected, 1e-4 * expected);
            assert_near(last.angular_velocity.z * 0.2 * sine, expected, 1e-4 * expected);
        }
    }
}

#[test]
fn several_contacts_are_met_together() {
    let corner = || [floor(), slope([0.0; 3], Vec3::X)];
    let last = end(corner(), &ball(0.5, 0.5), BallState::new([0.4, 0.4, 0.0], [0.0; 3]), 0.1, 60.0);
    assert_eq!((last.position, last.resting), (Vec3::new(0.5, 0.5, 0.0), true));
    for hz in RATES {
        for (sides, friction) in [(3, 0.5), (4, 2.0), (24, 0.5)] {
            let cloth = material(friction, 0.3).with_rolling_resistance(0.1).unwrap();
            let funnel = lathe(sides, &[[0.0, 0.0], [3.0, 4.0]]).with_material(cloth);
            let last = end([funnel], &ball(0.2, 0.0), BallState::new([0.3, 1.5, 0.1], [0.0; 3]), 4.0, hz);
            assert!(
                last.resting && last.position.project_on_plane(Vec3::Y).length() < 1e-5,
                "{hz} Hz, {sides}: {last:?}"
            );
        }
    }
}

#[test]
fn without_losses_it_swings_on_in_a_bowl() {
    let arc = (0..=40).map(|ring| libm::sincos(FRAC_PI_2 * f64::from(ring) / 40.0));
    let bowl = scene_of([lathe(
        96,
        &arc.map(|(sine, cosine)| [2.0 * sine, 2.0 - 2.0 * cosine]).collect::<Vec<_>>(),
    )]);
    for hz in RATES {
        // The paths run along a crease and through the bottom, across the facets, and around the side.
        for (friction, way, sideways) in [(1.0, 0.0, 0.0), (0.0, 0.4, 0.0), (1.0, 0.4, 0.0), (1.0, 1.0, 1.5)]
        {
            let out = Vec3::new(libm::cos(way), 0.0, libm::sin(way));
            let center = Vec3::Y * 2.0 + (out * 0.8 - Vec3::Y * 0.6) * 1.7999;
            let energy = |state: &BallState| {
                let (v, w) = (state.velocity, state.angular_velocity * 0.2);
                G * (state.position.y - 0.2) + v.dot(v) / 2.0 + w.dot(w) / 5.0
            };
            let start = BallState::new(center, out.cross(Vec3::Y) * sideways);
            let states = path(&bowl, &ball(0.2, friction), start, 4.0, hz);
            assert!(states.windows(2).all(|pair| energy(&pair[1]) <= energy(&pair[0]) * (1.0 + 1e-12)));
            // After 0.3 s the initial skid is over, and the remaining time holds more than one full swing.
            let kept = energy(states.last().unwrap()) / energy(&states[(0.3 * hz) as usize]);
            assert!(kept > 0.995, "{hz} Hz, {friction}, {way}: {kept}");
            assert!(states.iter().any(|state| state.position.dot(out) < -1.3));
        }
    }
}

#[test]
fn it_loops_the_loop() {
    let energy = |state: &BallState| {
        let (v, w) = (state.velocity, state.angular_velocity * 0.1);
        G * state.position.y + v.dot(v) / 2.0 + w.dot(w) / 5.0
    };
    for hz in RATES {
        let start = BallState::new([0.0, 0.1, 0.0], [8.0, 0.0, 0.0]).with_spin([0.0, 0.0, -80.0]);
        let states = path(&scene_of([ring(48)]), &ball(0.1, 1.0), start, 1.0, hz);
        assert!(states.iter().any(|state| state.position.y > 1.85));
        let kept = energy(states.last().unwrap()) / energy(&states[0]);
        assert!((0.99..=1.0).contains(&kept), "{hz} Hz: {kept}");
    }
}

#[test]
fn rolling_resistance_stops_it_and_holds_it() {
    let cloth = Ball::new(0.1)
        .unwrap()
        .with_default_material(material(0.5, 0.0).with_rolling_resistance(0.1).unwrap());
    for hz in RATES {
        let start = BallState::new([0.0, 0.1, 0.0], [1.0, 0.0, 0.0]).with_spin([0.0, 0.0, -10.0]);
        let last = end([floor()], &cloth, start, 2.0, hz);
        assert_near(last.position.x, 0.7 / (0.1 * G), 1e-3);
        assert!(last.resting);
        for (degrees, stays) in [(5.0, true), (6.5, false)] {
            let start = BallState::new(tilted(degrees) * 0.1, [0.0; 3]);
            let last = end([slope([0.0; 3], tilted(degrees))], &cloth, start, 1.0, hz);
            assert_eq!(last.position == start.position, stays);
        }
    }
}

#[test]
fn off_a_table_it_falls_from_the_edge_at_any_rate() {
    for hz in RATES {
        let start = BallState::new([-1.01, 0.1, 0.0], [2.0, 0.0, 0.0]).with_spin([0.0, 0.0, -20.0]);
        let last = end([block([-2.0, -1.0, -1.0], [0.0, 0.0, 1.0], true)], &ball(0.1, 0.5), start, 1.0, hz);
        assert_near_point(last.position, [0.99, 0.1 - G / 2.0 * 0.495 * 0.495, 0.0], 0.004);
    }
}

#[test]
fn at_a_sharp_crease_it_collides() {
    let ramp = extruded(&[[-5.0, 0.0], [0.0, 0.0], [5.0, 5.0]]);
    let last = end(
        [ramp],
        &ball(0.1, 0.0).with_gravity([0.0; 3]).unwrap(),
        BallState::new([-1.0, 0.1, 0.0], [2.0, 0.0, 0.0]),
        1.0,
        30.0,
    );
    assert_near_point(last.velocity, [1.0, 1.0, 0.0], 1e-9);
}

#[test]
fn on_a_turntable_it_circles_at_two_sevenths_of_the_rate() {
    for hz in RATES {
        let mut scene = scene_of([floor()]);
        let turning = Motion::from_velocity(Transform::IDENTITY, [0.0; 3], [0.0, 3.5, 0.0], 0.1).unwrap();
        scene.set_motion(scene.find("floor").unwrap(), turning).unwrap();
        // The ball starts out rolling without slip, at the velocity that keeps it on a circle about the axis.
        let start = BallState::new([1.0, 0.1, 0.0], [0.0, 0.0, -1.0]).with_spin([25.0, 0.0, 0.0]);
        let last = *path(&scene, &ball(0.1, 1.0), start, 3.0, hz).last().unwrap();
        assert_near_point(last.position, [libm::cos(3.0), 0.1, -libm::sin(3.0)], 0.01);
    }
}

#[test]
fn it_rolls_down_a_board_that_tilts_under_it() {
    let ends = RATES.map(|hz| {
        let (mut scene, mut contacts) =
            (scene_of([block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0], true)]), Vec::new());
        let (id, mut state) = (scene.find("").unwrap(), BallState::new([0.0, 0.01, 0.0], [0.0; 3]));
        let tilting = Motion::from_velocity(Transform::IDENTITY, [0.0; 3], [0.0, 0.0, 0.2], 1.0).unwrap();
        for tick in 1..=hz as u32 {
            scene.move_to(id, tilting.transform_at(f64::from(tick) / hz), 1.0 / hz).unwrap();
            let bouncy = Ball::new(0.01).unwrap().with_default_material(material(1.0, 0.8));
            state = bouncy.step(&scene, &Filter::new(), &state, 1.0 / hz, &mut contacts).unwrap();
            assert!(state.ground.is_some() && state.strike.is_none(), "{hz} Hz: {state:?}");
        }
        state.position.length()
    });
    // While the tilt is small, the acceleration is 5/7 g times the tilt angle.
    ends.into_iter().for_each(|end| assert_near(end / (5.0 / 7.0 * G * 0.2 / 6.0), 1.0, 0.01));
}
