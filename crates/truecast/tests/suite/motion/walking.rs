//! The walker among walls, slopes and ceilings.

use truecast::motion::{WalkInput, Walker};
use truecast::{Filter, Quat, Transform, Vec3};

use super::{G, RATES, Walk, block, extruded, floor, lathe, person, slope, tilted};
use crate::support::{assert_near, assert_near_point};

const SLOPE: [f64; 3] = [-0.6, 0.8, 0.0];

fn wide_walker() -> Walker {
    Walker::new(0.5, 2.0).unwrap()
}

#[test]
fn it_slides_along_a_wall() {
    for is_mesh in [false, true] {
        let wall = || block([1.0, -50.0, -9.0], [2.0, 9.0, 9.0], is_mesh);
        let mut walk = Walk::new([floor(), wall()], wide_walker(), [0.0; 3], 1.0);
        assert_near_point(walk.go([1.0, 0.0, 1.0], 1.0), [0.5, 0.0, 1.0], 1e-12);
        for step in 1..9 {
            assert_near_point(walk.go([0.1, 0.0, 0.1], 1.0), [0.5, 0.0, 1.0 + 0.1 * f64::from(step)], 1e-12);
        }
        assert_eq!(
            walk.contacts.iter().map(|contact| contact.normal).fold(Vec3::ZERO, |a, b| a + b),
            Vec3::Y - Vec3::X
        );
        for hz in RATES {
            let mut fall = Walk::new([wall()], wide_walker(), [0.0; 3], hz);
            assert_near_point(fall.go([1.0, 0.0, 1.0], 1.0), [0.5, -G / 2.0, 1.0], 1e-3);
        }
    }
}

#[test]
fn it_rests_in_an_acute_corner() {
    for (hz, z) in RATES.into_iter().zip([0.0, 0.2, -0.1, 0.3]) {
        let walls = [-0.96, 0.96].map(|z| slope([0.0; 3], [-0.28, 0.0, z]));
        let mut walk = Walk::new(walls.into_iter().chain([floor()]), wide_walker(), [-3.0, 0.0, z], hz);
        assert_near_point(walk.go([2.0, 0.0, 0.0], 1.0), [-0.5 / 0.28, 0.0, 0.0], 1e-9);
        walk.assert_stays([2.0, 0.0, 0.0]);
        walk.assert_stays([2.0, 0.0, 1.0]);
        assert_near_point(walk.go([-1.0, 0.0, 0.0], 0.5), [-0.5 / 0.28 - 0.5, 0.0, 0.0], 1e-9);
    }
}

#[test]
fn a_slope_keeps_the_heading_and_the_stick_its_strength() {
    for hz in RATES {
        for (is_surface_speed, expected) in [(false, [3.0, 2.25, 4.0]), (true, [2.7358, 2.0518, 3.6477])] {
            let walker = person().with_surface_speed(is_surface_speed);
            let mut walk = Walk::new([slope([0.0; 3], SLOPE)], walker, [0.0; 3], hz);
            let start = walk.go([0.0; 3], 0.1);
            assert_near_point(start, [0.0, 0.3 / 0.8 - 0.3, 0.0], 1e-12);
            assert_near_point(walk.go_grounded([3.0, 0.0, 4.0], 1.0) - start, expected, 1e-4);
            assert_near_point(walk.state.velocity, expected, 1e-4);
            assert_near_point(
                walk.go_grounded([-0.3, 0.0, -0.4], 1.0) - start,
                Vec3::from(expected) * 0.9,
                1e-4,
            );
        }
    }
}

#[test]
fn it_does_not_creep_on_a_slope_but_slides_off_a_steep_one() {
    for hz in RATES {
        let mut walk = Walk::new([slope([0.0; 3], SLOPE)], person(), [0.0, 0.075, 0.0], hz);
        let start = walk.go([0.0; 3], 0.1);
        walk.assert_stays([0.0; 3]);
        walk.walker = person().with_max_slope(30f64.to_radians()).unwrap();
        walk.state = walk.walker.state_at(start);
        // Pushing uphill neither climbs nor slows the slide.
        let slide = walk.go([3.0, 0.0, 0.0], 1.0) - start;
        assert_near_point(slide, Vec3::new(-0.48, -0.36, 0.0) * (G / 2.0), 1e-9);
        assert_eq!(walk.state.ground, None);
    }
}

#[test]
fn it_snaps_down_a_slope_but_not_out_of_the_air() {
    let mut walk = Walk::new([slope([0.0; 3], SLOPE)], person(), [0.0, 0.075, 0.0], 1.0);
    assert_near_point(walk.go_grounded([-0.2, 0.0, 0.0], 1.0), [-0.2, 0.075 - 0.15, 0.0], 1e-12);

    let mut fall = Walk::new([floor()], person().with_gravity(0.1).unwrap(), [0.0, 0.25, 0.0], 1.0);
    assert_near_point(fall.go([0.0; 3], 1.0), [0.0, 0.2, 0.0], 1e-12);
    assert_eq!(fall.state.ground, None);

    for hz in RATES {
        let crest = extruded(&[[-9.0, -8.0], [0.0, 0.0], [9.0, -8.0]]);
        let mut run = Walk::new([crest], person(), [-3.0, -2.6, 0.0], hz);
        assert_near(run.go_grounded([8.0, 0.0, 0.0], 1.0).x, 5.0, 1e-6);
    }
}

#[test]
fn it_brakes_downhill_as_on_the_flat() {
    for hz in RATES {
        let walker = person().with_acceleration(8.0, 16.0).unwrap();
        let mut walk = Walk::new([slope([0.0; 3], SLOPE)], walker, [0.0, 0.075, 0.0], hz);
        assert_near(walk.go_grounded([-3.0, 0.0, 0.0], 1.0).x, -(3.0 - 9.0 / 16.0), 1e-9);
        assert_near(walk.go_grounded([0.0; 3], 0.5).x, -(3.0 - 9.0 / 16.0) - 9.0 / 32.0, 1e-9);
        walk.assert_stays([0.0; 3]);
    }
}

#[test]
fn a_blow_along_the_ground_is_braked() {
    for hz in RATES {
        let mut walk = Walk::new([floor()], person().with_acceleration(9.0, 8.0).unwrap(), [0.0; 3], hz);
        walk.go([0.0; 3], 0.1);
        walk.state = walk.state.launched([4.0, 0.0, 0.0]);
        assert_near_point(walk.go_grounded([0.0; 3], 1.0), [1.0, 0.0, 0.0], 1e-9);
    }
}

#[test]
fn a_jump_is_the_same_arc_at_any_rate_and_ends_at_a_ceiling() {
    for hz in RATES {
        let mut walk = Walk::new([floor()], person(), [0.0; 3], hz);
        walk.step(WalkInput::new([1.0, 0.0, 0.0]).with_jump(5.0));
        // A second jump in the air is ignored.
        walk.step(WalkInput::new([1.0, 0.0, 0.0]).with_jump(5.0));
        assert_near_point(walk.go([1.0, 0.0, 0.0], 0.8 - 2.0 / hz), [0.8, 4.0 - G * 0.32, 0.0], 1e-9);
        assert_near_point(walk.go([1.0, 0.0, 0.0], 0.7), [1.5, 0.0, 0.0], 1e-6);

        let mut low = Walk::new([floor(), slope([0.0, 2.0, 0.0], -Vec3::Y)], person(), [0.0; 3], hz);
        low.step(WalkInput::default().with_jump(5.0));
        let bump = (5.0 - (25.0 - 2.0 * G * 0.2).sqrt()) / G;
        assert_near(low.go([0.0; 3], 0.2 - 1.0 / hz).y, 0.2 - G / 2.0 * (0.2 - bump) * (0.2 - bump), 2e-3);
    }
}

#[test]
fn jumping_does_not_climb_a_steep_slope() {
    for (hz, degrees) in RATES.into_iter().zip([50.0, 70.0, 60.0, 46.0]) {
        let top = [9.0, -9.0 * tilted(degrees).x / tilted(degrees).y];
        let mut walk = Walk::new([extruded(&[[-9.0, 0.0], [0.0, 0.0], top])], person(), [-1.0, 0.0, 0.0], hz);
        let foot = walk.go_grounded([4.0, 0.0, 0.0], 1.0);
        assert_near(foot.y, 0.0, 1e-9);
        walk.assert_stays([4.0, 0.0, 0.0]);
        let heights = (0..3 * hz as usize)
            .map(|_| walk.step(WalkInput::new([6.0, 0.0, 1.0]).with_jump(4.0)).position.y);
        assert_near(heights.fold(0.0, f64::max), 8.0 / G, 0.02);
    }
}

#[test]
fn a_doorway_just_wide_enough_is_passed() {
    for (hz, is_mesh) in RATES.into_iter().zip([true, false, true, false]) {
        for (half, passes) in [(0.3, true), (0.301, true), (0.299, false)] {
            let sides =
                [[half, 5.0], [-5.0, -half]].map(|[a, b]| block([0.0, 0.0, a], [0.5, 3.0, b], is_mesh));
            let lintel = block([0.0, 1.8, -1.0], [0.5, 3.0, 1.0], is_mesh);
            let mut walk =
                Walk::new(sides.into_iter().chain([lintel, floor()]), person(), [-1.0, 0.0, 0.1], hz);
            let end = walk.go_grounded([2.0, 0.0, 0.0], 1.5);
            assert_eq!(end.x > 1.5, passes, "{hz} Hz, {half}: {end}");
            if !passes {
                walk.assert_stays([2.0, 0.0, 0.0]);
            }
        }
    }
}

#[test]
fn it_rests_under_a_ceiling_that_slopes_to_the_floor() {
    for (hz, degrees) in RATES.into_iter().zip([30.0, 2.0, 60.0, 10.0]) {
        let normal = -tilted(-degrees);
        let stop = (0.3 - 1.5 * normal.y) / normal.x;
        let mut walk = Walk::new([floor(), slope([0.0; 3], normal)], person(), [stop - 1.0, 0.0, 0.0], hz);
        assert_near_point(walk.go_grounded([3.0, 0.0, 0.0], 1.0), [stop, 0.0, 0.0], 1e-5);
        walk.assert_stays([3.0, 0.0, 0.0]);
        assert!(walk.step(WalkInput::new([200.0, 0.0, 0.0]).with_jump(3.0)).ground.is_some());
        assert_near_point(walk.go_grounded([3.0, 0.0, 1.0], 1.0), [stop, 0.0, 1.0], 1e-5);
        assert_near(walk.go_grounded([-1.0, 0.0, 0.0], 1.0).x, stop - 1.0, 1e-5);
    }
}

#[test]
fn it_comes_to_stand_in_a_funnel_and_can_jump_there() {
    for (hz, sides) in RATES.into_iter().zip([4, 48, 7, 16]) {
        let mut walk = Walk::new([lathe(sides, &[[0.0, 0.0], [3.0, 6.0]])], person(), [0.7, 3.0, 0.2], hz);
        let bottom = walk.go([0.0; 3], 2.0);
        assert!(bottom.y < 0.7 && bottom.project_on_plane(Vec3::Y).length() < 1e-6, "{hz} Hz: {bottom}");
        walk.assert_stays([0.0; 3]);
        walk.assert_stays([1.0, 0.0, 0.3]);
        assert!(walk.step(WalkInput::default().with_jump(3.0)).position.y > bottom.y);
    }
}

#[test]
fn it_walks_along_a_steep_groove() {
    for hz in RATES {
        let mut walk =
            Walk::new([extruded(&[[-1.0, 2.0], [0.0, 0.0], [1.0, 3.0]])], person(), [0.0, 1.0, 0.0], hz);
        let bottom = walk.go([0.0; 3], 1.0);
        assert_near_point(walk.go_grounded([0.5, 0.0, 2.0], 1.0), bottom + Vec3::Z * 2.0, 1e-6);
    }
}

#[test]
fn it_stands_up_only_where_there_is_room() {
    let mut walk =
        Walk::new([floor(), block([1.0, 1.2, -5.0], [3.0, 2.0, 5.0], true)], person(), [0.0; 3], 30.0);
    assert_near(walk.go([2.0, 0.0, 0.0], 1.0).x, 0.7, 1e-9);
    (0..20).for_each(|_| _ = walk.step(WalkInput::new([2.0, 0.0, 0.0]).with_height(1.0)));
    for state in walk.path([2.0, 0.0, 0.0], 1.0) {
        assert_eq!(state.height, if state.position.x < 3.3 + 1.0 / 15.0 { 1.0 } else { 1.8 }, "{state:?}");
    }
}

#[test]
fn it_recovers_from_starting_in_an_overlap() {
    let tiles =
        || super::grid_mesh(30, 30, |x, z| Vec3::new(z as f64 * 0.2 - 3.0, 0.0, x as f64 * 0.2 - 3.0));
    for depth in [0.01, 0.3, 0.6, 0.9] {
        for ground in [floor(), tiles(), block([-9.0, -0.1, -9.0], [9.0, 0.0, 9.0], true)] {
            let mut walk = Walk::new([ground], person(), [0.05, -depth, 0.05], 60.0);
            assert_near_point(walk.go_grounded([0.0; 3], 0.1), [0.05, 0.0, 0.05], 1e-6);
        }
    }
    let mut corner = Walk::new([floor(), slope([0.0; 3], Vec3::X)], wide_walker(), [0.4, -0.1, 0.0], 60.0);
    assert_near_point(corner.go_grounded([0.0; 3], 0.1), [0.5, 0.0, 0.0], 1e-12);
    let post = block([-0.1, 0.0, -0.1], [0.1, 3.0, 0.1], true);
    let mut inside = Walk::new([floor(), post], person(), [0.02, 0.0, 0.0], 60.0);
    assert!(!inside.step(WalkInput::default()).crushed && inside.state.position.length() < 0.5);
}

#[test]
fn it_says_when_there_is_no_room_and_can_still_leave() {
    let mut walk =
        Walk::new([floor(), block([-2.0, 1.7, -2.0], [2.0, 5.0, 2.0], false)], person(), [0.0; 3], 30.0);
    assert!(walk.step(WalkInput::default()).crushed);
    assert_near_point(walk.go([3.0, 0.0, 0.0], 1.0), [3.0, 0.0, 0.0], 0.3);
    assert!(!walk.state.crushed);
}

#[test]
fn the_smoothed_normal_follows_the_ground_at_its_rate() {
    for hz in RATES {
        let walker = person().with_smoothing(2.0).unwrap();
        let mut walk = Walk::new([slope([0.0; 3], tilted(30.0))], walker, [0.0; 3], hz);
        walk.go([0.0; 3], 0.5);
        let ground = walk.state.ground.unwrap();
        assert_eq!(Some(ground.object), walk.scene.find(""));
        assert_near_point(ground.normal, tilted(30.0), 1e-12);
        assert_near_point(walk.state.smoothed_normal, tilted(30.0 - 30.0 / std::f64::consts::E), 1e-9);
    }
}

#[test]
fn a_walk_is_the_same_with_any_up_at_any_scale_and_far_away() {
    let end = |rotation: Quat, scale: f64, origin: f64| {
        let place = Transform::from_parts(Vec3::splat(origin), rotation, Vec3::splat(scale));
        let level = [
            extruded(&[
                [-9.0, 0.0],
                [1.0, 0.0],
                [1.0, 0.2],
                [2.0, 0.2],
                [3.0, 0.7],
                [3.5, 0.7],
                [3.5, -1.0],
                [9.0, -1.0],
            ]),
            block([-9.0, -9.0, 1.0], [9.0, 9.0, 2.0], true),
        ];
        let walker = Walker::new(0.3 * scale, 1.8 * scale).unwrap().with_gravity(G * scale).unwrap();
        let walker = walker.with_up(rotation * Vec3::Y).unwrap();
        let mut walk =
            Walk::new(level.map(|it| it.with_transform(place)), walker, place.point([0.0; 3]), 60.0);
        place.try_inverse().unwrap().point(walk.go(place.vector([3.0, 0.0, 1.0]), 2.0))
    };
    let turns = [0.0, 90.0, 180.0, 37.0]
        .map(|degrees: f64| Quat::from_axis_angle([1.0, 0.0, 2.0], degrees.to_radians()));
    for (rotation, (scale, origin)) in
        turns.into_iter().zip([(1.0, 1e7), (1e-3, 0.0), (100.0, 5.0), (1.0, 1e4)])
    {
        assert_near_point(end(rotation.unwrap(), scale, origin), [6.0, -1.0, 0.7], 1e-4);
    }
}

#[test]
fn a_step_allocates_nothing_and_refuses_bad_numbers() {
    let mut walk =
        Walk::new([floor(), block([1.0, 0.0, -9.0], [2.0, 0.2, 9.0], true)], person(), [0.0; 3], 60.0);
    walk.contacts.reserve(16);
    let (filter, input) = (Filter::new(), WalkInput::new([3.0, 0.0, 1.0]));
    let mut step =
        |state, input, dt| walk.walker.step(&walk.scene, &filter, &state, &input, dt, &mut walk.contacts);
    let heap = allocation_counter::measure(|| _ = step(walk.state, input, 1.0).unwrap());
    assert_eq!(heap.count_total, 0);
    assert_eq!(step(walk.state, input, 0.0).unwrap().position, Vec3::ZERO);
    for bad in [f64::NAN, f64::INFINITY, -1e31] {
        let inputs = [WalkInput::new([bad, 0.0, 0.0]), input.with_jump(bad), input.with_height(bad)];
        assert!(inputs.into_iter().all(|input| step(walk.state, input, 0.1).is_err()));
        assert!(
            step(walk.state, input, bad).is_err() && step(person().state_at([bad; 3]), input, 0.1).is_err()
        );
    }
}

#[test]
fn a_step_that_runs_out_of_substeps_says_so() {
    // Each facet of a concave floor ends a substep.
    let hollow: Vec<_> = (-1..6000).map(f64::from).map(|x| [x, x * x / 20_000.0]).collect();
    let mut walk = Walk::new([super::extruded(&hollow)], person(), [0.0; 3], 1.0);
    assert!(!walk.step(WalkInput::new([1.0, 0.0, 0.0])).cut_short);
    let state = walk.step(WalkInput::new([5000.0, 0.0, 0.0]));
    assert!(state.cut_short && state.position.x < 4999.0, "{state:?}");
    assert!(!walk.step(WalkInput::default()).cut_short);
}
