//! The walker among moving objects.

use std::f64::consts::FRAC_PI_2;

use truecast::motion::{WalkInput, WalkerState};
use truecast::{Motion, Vec3};

use super::{RATES, Walk, block, floor, person};
use crate::support::{assert_near, assert_near_point};

fn deck(is_mesh: bool) -> truecast::Object {
    block([-4.0, -0.5, -4.0], [4.0, 0.0, 4.0], is_mesh)
}

impl Walk {
    /// Moves the first object, and then steps.
    fn ride(&mut self, velocity: [f64; 3], spin: [f64; 3], input: WalkInput) -> WalkerState {
        let (id, from) = self.scene.iter().next().map(|(id, object)| (id, *object.transform())).unwrap();
        let to = *Motion::from_velocity(from, velocity, spin, 1.0 / self.hz).unwrap().end();
        self.scene.move_to(id, to, 1.0 / self.hz).unwrap();
        self.step(input)
    }

    fn ride_for(&mut self, velocity: [f64; 3], spin: [f64; 3], seconds: f64) -> Vec<WalkerState> {
        (0..(seconds * self.hz).round() as usize)
            .map(|_| self.ride(velocity, spin, WalkInput::default()))
            .collect()
    }
}

#[test]
fn it_neither_sinks_into_a_lift_nor_bounces_on_it() {
    for is_mesh in [false, true] {
        let mut walk = Walk::new([deck(is_mesh)], person(), [0.0; 3], 50.0);
        let mut expected = Vec3::ZERO;
        for velocity in [[0.0, 2.0, 0.0], [1.0, -3.0, 0.0], [-40.0, 30.0, 0.0]] {
            for state in walk.ride_for(velocity, [0.0; 3], 1.0) {
                expected += Vec3::from(velocity) * 0.02;
                assert_near_point(state.position, expected, 1e-9);
                assert_near_point(state.velocity, velocity, 1e-9);
                assert!(state.ground.is_some() && !state.crushed);
            }
        }
    }
}

#[test]
fn it_does_not_drift_on_a_turntable() {
    let mut walk = Walk::new([deck(true)], person(), [2.0, 0.0, 0.0], 50.0);
    let turn: f64 = walk.ride_for([0.0; 3], [0.0, FRAC_PI_2, 0.0], 1.0).iter().map(|state| state.turn).sum();
    assert_near_point(walk.state.position, [0.0, 0.0, -2.0], 1e-9);
    assert_near(turn, FRAC_PI_2, 1e-9);
}

#[test]
fn a_platform_may_be_moved_after_the_step_or_never() {
    let mut walk = Walk::new([deck(true)], person(), [2.0, 0.0, 0.0], 50.0);
    let (id, filter) = (walk.scene.find("").unwrap(), truecast::Filter::new());
    for _ in 0..50 {
        let from = *walk.scene.get(id).unwrap().transform();
        let motion = Motion::from_velocity(from, [0.0, 1.0, 0.0], [0.0, FRAC_PI_2, 0.0], 0.02).unwrap();
        walk.scene.set_motion(id, motion).unwrap();
        walk.state = walk
            .walker
            .step(&walk.scene, &filter, &walk.state, &WalkInput::default(), 0.02, &mut walk.contacts)
            .unwrap();
        walk.scene.set_transform(id, *motion.end()).unwrap();
    }
    assert_near_point(walk.state.position, [0.0, 1.0, -2.0], 1e-9);

    let belt =
        Motion::from_velocity(*walk.scene.get(id).unwrap().transform(), [1.5, 0.0, 0.0], [0.0; 3], 1.0);
    walk.scene.set_motion(id, belt.unwrap()).unwrap();
    assert_near_point(walk.go_grounded([0.0, 0.0, 1.0], 1.0), [1.5, 1.0, -1.0], 1e-9);
}

#[test]
fn it_keeps_its_place_on_a_tilting_deck_until_that_is_too_steep() {
    for hz in RATES {
        let mut walk = Walk::new([deck(true)], person(), [2.0, 0.0, 0.0], hz);
        assert!(walk.ride_for([0.0; 3], [0.0, 0.0, 0.7], 1.0).iter().all(|state| state.ground.is_some()));
        let on_deck = |walk: &Walk| {
            let deck = walk.scene.iter().next().unwrap().1.transform().try_inverse().unwrap();
            deck.point(walk.state.position + Vec3::Y * 0.3)
        };
        assert_near_point(on_deck(&walk), [2.0, 0.3, 0.0], 1e-9);
        walk.ride_for([0.0; 3], [0.0, 0.0, 0.3], 0.9);
        assert!(walk.state.ground.is_none() && on_deck(&walk).x < 1.5, "{hz} Hz: {:?}", walk.state);
    }
}

#[test]
fn a_jump_on_a_moving_deck_comes_down_where_it_left() {
    for hz in RATES {
        let (mut walk, velocity) = (Walk::new([deck(false)], person(), [0.0; 3], hz), [5.0, 6.0, 0.0]);
        walk.ride(velocity, [0.0; 3], WalkInput::default().with_jump(3.0));
        walk.ride_for(velocity, [0.0; 3], 0.3 - 1.0 / hz);
        assert_near_point(walk.state.position, [1.5, 1.8 + 0.9 - super::G * 0.045, 0.0], 1e-9);
        walk.ride_for(velocity, [0.0; 3], 0.7);
        assert_near_point(walk.state.position, [5.0, 6.0, 0.0], 1e-6);
    }
}

#[test]
fn a_moving_wall_pushes_it_however_fast() {
    for (hz, speed) in RATES.into_iter().zip([30.0, 1.0, 200.0, 3.0]) {
        let wall = block([-1.0, 0.0, -5.0], [-0.99, 3.0, 5.0], true);
        let mut walk = Walk::new([wall, floor()], person(), [0.0; 3], hz);
        assert!(walk.ride_for([speed, 0.0, 0.0], [0.0; 3], 1.0).iter().all(|state| !state.crushed));
        assert_near_point(walk.state.position, [speed - 0.69, 0.0, 0.0], 1e-6);
    }
}

#[test]
fn a_swinging_door_sweeps_it_aside() {
    for hz in RATES {
        let door = block([0.0, 0.0, -0.02], [3.0, 3.0, 0.02], true);
        let mut walk = Walk::new([door, floor()], person(), [1.0, 0.0, -0.5], hz);
        walk.ride_for([0.0; 3], [0.0, FRAC_PI_2, 0.0], 1.0);
        assert_near(walk.state.position.x, -0.32, 1e-6);
    }
}

#[test]
fn a_press_crushes_it_but_never_pushes_it_through_the_level() {
    for hz in RATES {
        let slab = |min, max| block(min, max, true);
        for (press, velocity) in [
            (slab([-3.0, 2.0, -3.0], [3.0, 3.0, 3.0]), [0.0, -1.0, 0.0]),
            (slab([-1.5, 0.0, -3.0], [-0.5, 3.0, 3.0]), [1.0, 0.0, 0.0]),
        ] {
            let level =
                [slab([-9.0, -0.01, -9.0], [9.0, 0.0, 9.0]), slab([0.3, 0.0, -9.0], [0.31, 9.0, 9.0])];
            let mut walk = Walk::new([press].into_iter().chain(level), person(), [0.0; 3], hz);
            for (tick, state) in walk.ride_for(velocity, [0.0; 3], 0.4).iter().enumerate() {
                assert_eq!(state.crushed, (tick + 1) as f64 / hz > 0.201, "{hz} Hz: {state:?}");
                assert_near_point(state.position, [0.0; 3], 1e-6);
            }
            walk.ride_for(velocity.map(|speed| -speed), [0.0; 3], 0.4);
            assert!(!walk.state.crushed && walk.state.ground.is_some());
        }
    }
}

#[test]
fn a_still_wall_scrapes_it_along_its_platform() {
    for hz in RATES {
        let mut walk =
            Walk::new([deck(true), block([1.0, 0.1, -9.0], [1.01, 3.0, 9.0], true)], person(), [0.0; 3], hz);
        assert!(walk.ride_for([3.0, 0.0, 1.0], [0.0; 3], 1.0).iter().all(|state| !state.crushed));
        assert_near_point(walk.state.position, [0.7, 0.0, 1.0], 1e-6);
    }
}
