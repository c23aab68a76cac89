//! The projection toolkit and smoothing.

use truecast::{Quat, Vec2, Vec3, decay, smooth};

use crate::support::{assert_near, assert_near_point, for_seeds};

#[test]
fn normals_of_any_length_give_the_same_parts() {
    for_seeds(50, |rng| {
        let (vector, unit) = (rng.point(5.0), rng.point(1.0).try_normalize().unwrap());
        let (normal, length) = (unit * rng.pick(&[1e-300, 1e-3, 7.0, 1e300]), vector.dot(unit));
        let (along, across) = vector.split(normal);
        assert_near(vector.length_along(normal), length, 1e-14);
        assert_near_point(along, unit * length, 1e-14);
        assert_near_point(across, vector - unit * length, 1e-14);
        assert_eq!((vector.project_onto(normal), vector.project_on_plane(normal)), (along, across));
        assert_near_point(vector.reflect(normal), across - along, 1e-14);
        assert_near(vector.distance_to_plane(unit * 2.0, normal), length - 2.0, 1e-14);
    });
    assert_eq!(Vec2::new(3.0, -4.0).reflect([0.0, 9.0]), Vec2::new(3.0, 4.0));
}

#[test]
fn a_normal_without_a_direction_removes_nothing() {
    let vector = Vec3::new(1.0, -2.0, 3.0);
    for normal in [Vec3::ZERO, Vec3::splat(f64::NAN), Vec3::new(f64::INFINITY, 0.0, 0.0)] {
        assert_eq!(vector.split(normal), (Vec3::ZERO, vector));
        assert_eq!((vector.reflect(normal), vector.bounce(normal, 0.5)), (vector, vector));
        assert_eq!((vector.length_along(normal), vector.distance_to_plane(Vec3::X, normal)), (0.0, 0.0));
        assert_eq!(normal.smooth_direction(Vec3::Y * 3.0, 1.0, 1.0), Vec3::Y);
        assert_eq!(Vec3::Y.smooth_direction(normal, 1.0, 1.0), Vec3::Y);
        assert_eq!(normal.smooth_direction(normal, 1.0, 1.0), Vec3::ZERO);
    }
    assert_eq!(vector.bounce(Vec3::Y, f64::NAN), Vec3::new(1.0, 0.0, 3.0));
    for (rate, seconds) in [(f64::INFINITY, 0.0), (0.0, f64::INFINITY), (f64::NAN, 1.0), (-1.0, -1.0)] {
        assert_eq!(smooth(0.1, 7.0, rate, seconds), 0.1);
    }
    assert_eq!(smooth(0.1, 7.0, f64::INFINITY, 0.01), 7.0);
}

#[test]
fn a_bounce_does_not_turn_back_a_departing_body() {
    assert_eq!(Vec3::new(4.0, -10.0, 0.0).bounce(Vec3::Y, 0.3), Vec3::new(4.0, 3.0, 0.0));
    assert_eq!(Vec3::new(4.0, 3.0, 0.0).bounce(Vec3::Y, 0.3), Vec3::new(4.0, 3.0, 0.0));
}

#[test]
fn smoothing_does_not_depend_on_the_frame_rate() {
    let (rate, left) = (1.2122, 0.29754);
    let turn = |radians| Quat::from_axis_angle(Vec3::Z, radians).unwrap();
    for hz in [1, 30, 60, 144] {
        let dt = 1.0 / f64::from(hz);
        assert_near((0..hz).map(|_| decay(rate, dt)).product(), left, 1e-5);
        let point = (0..hz).fold(Vec3::X, |point, _| point.smooth(Vec3::Y, rate, dt));
        assert_near_point(point, [left, 1.0 - left, 0.0], 1e-5);
        let point = (0..hz).fold(Vec2::ZERO, |point, _| point.smooth([1.0, 2.0], rate, dt));
        assert_near(point.y, 2.0 * (1.0 - left), 1e-5);
        let rotation = (0..hz).fold(turn(4.0), |rotation, _| rotation.smooth(turn(6.0), rate, dt));
        assert_near_point(rotation * Vec3::X, turn(6.0 - 2.0 * left) * Vec3::X, 1e-5);
        for angle in [2.0, std::f64::consts::PI] {
            let start = if angle == 2.0 { turn(angle) * Vec3::X } else { -Vec3::X };
            let normal = (0..hz).fold(start, |normal, _| normal.smooth_direction(Vec3::X, rate, dt));
            assert_near(normal.length(), 1.0, 1e-15);
            assert_near(normal.x, libm::cos(angle * left), 1e-5);
        }
    }
}

#[test]
fn a_rotation_comes_back_from_its_components_bit_for_bit() {
    for_seeds(2000, |rng| {
        let turn = Quat::from_axis_angle(rng.point(1.0), rng.point(7.0).x).unwrap();
        for rotation in [turn, rng.rotation(), turn * rng.rotation(), turn.slerp(rng.rotation(), 0.3)] {
            let [x, y, z, w] = rotation.to_xyzw();
            assert_eq!(Quat::from_xyzw(x, y, z, w), Ok(rotation));
        }
    });
}
