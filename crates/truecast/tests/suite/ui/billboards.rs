//! The orientation, size and avoidance of billboards.

use truecast::gizmo::{Color, Gizmos};
use truecast::ui::{Billboard, Facing};
use truecast::{Camera, Filter, Handedness, Object, Shape, Transform, Vec3};

use super::cameras::any_camera;
use super::square;
use crate::support::{
    assert_near, assert_near_point, ball_at, first, for_seeds, placed, ray, scene_of_shape,
};

fn looking(forward: Vec3, up: Vec3, degrees: f64, pixels: [u32; 2]) -> Camera {
    Camera::perspective(Vec3::ZERO, forward, up, degrees.to_radians(), pixels).unwrap()
}

#[test]
fn a_sprite_is_picked_at_the_size_that_it_is_drawn() {
    let (camera, mut scene) = (looking(Vec3::Z, Vec3::Y, 90.0, [1000, 1000]), scene_of_shape(square(0.3)));
    let id = scene.find("").unwrap();
    let mut sprite = Billboard::new(Facing::View, [0.3, 0.3]).unwrap().with_screen_height(50.0).unwrap();
    for depth in [10.0, 20.0] {
        let pose = sprite.place(&mut scene, id, &camera, Vec3::Z * depth, &Filter::new(), 0.01).unwrap();
        assert_near(pose.size.x, depth / 10.0, 1e-12);
        assert_near(Gizmos::new().billboard(&pose, Color::HIT).bounds().size().x, pose.size.x, 1e-12);
        assert_near(Gizmos::new().camera(&camera, depth, Color::HIT).bounds().size().x, 2.0 * depth, 1e-12);
        let fronts = [0.4, 0.6].map(|x| first(&scene, &ray(Vec3::ZERO, [x, 0.0, 10.0])).map(|hit| hit.front));
        assert_eq!(fronts, [Some(true), None]);
    }
}

#[test]
fn an_upright_label_ignores_the_turn_of_the_head_and_keeps_its_yaw_overhead() {
    for_seeds(50, |rng| {
        let head = looking(rng.point(1.0), rng.point(1.0), 90.0, [9, 9]);
        let mut label = Billboard::new(Facing::Upright, [1.0, 1.0]).unwrap();
        for target in [[3.0, 2.0, 4.0], [0.0, 2.0, 0.0], [0.0, 0.0, 0.0]] {
            let [_, up, front] = label.update(&head, target, 1.0).unwrap().transform.columns();
            assert_near_point(front, [-0.6, 0.0, -0.8], 1e-12);
            assert_near_point(up, Vec3::Y, 1e-12);
        }
    });
}

#[test]
fn a_pixel_offset_is_in_pixels_in_either_handedness() {
    for (handedness, forward) in [(Handedness::Right, -Vec3::Z), (Handedness::Left, Vec3::Z)] {
        let camera = looking(forward, Vec3::Y, 60.0, [1920, 1080]).with_handedness(handedness);
        let mut label =
            Billboard::new(Facing::View, [1.0, 1.0]).unwrap().with_pixel_offset([10.0, 0.0]).unwrap();
        let pose = label.update(&camera, forward * 2.0, 0.0).unwrap();
        assert_near_point(pose.transform.translation(), forward * 2.0 + Vec3::X * 0.0214, 1e-4);
        assert_near_point(pose.transform.vector(Vec3::X), Vec3::X, 1e-12);
    }
}

#[test]
fn no_billboard_is_mirrored_on_the_screen() {
    for_seeds(600, |rng| {
        let (camera, facing) = (any_camera(rng), rng.pick(&[Facing::View, Facing::Eye, Facing::Upright]));
        let mut label = Billboard::new(facing, [1.0, 1.0]).unwrap().with_up(rng.point(1.0)).unwrap();
        let place = label.update(&camera, camera.to_world([300.0, 150.0], 5.0), 0.0).unwrap().transform;
        let [middle, right, top] =
            [Vec3::ZERO, Vec3::X, Vec3::Y].map(|it| camera.to_screen(place.point(it * 0.01)).unwrap());
        let (right, top) = (right - middle, top - middle);
        assert!(right.x * top.y < right.y * top.x);
        assert!(place.vector(Vec3::Z).dot(camera.ray(middle).unwrap().direction()) < 0.0);
    });
}

#[test]
fn passing_overhead_or_through_the_eye_never_exceeds_the_turn_rate() {
    for_seeds(100, |rng| {
        let camera = looking(rng.point(1.0), Vec3::Y, 60.0, [9, 9]);
        let (facing, rate) = (rng.pick(&[Facing::Eye, Facing::Upright]), rng.between(4.0, 12.0));
        let mut label = Billboard::new(facing, [1.0, 1.0]).unwrap().with_turn_rate(rate).unwrap();
        let (height, aside, seconds) =
            (rng.integer(2), rng.pick(&[0.0, 1e-9, 0.03]), rng.pick(&[1.0 / 30.0, 1.0 / 90.0]));
        let target = |step: i32| Vec3::new(f64::from(step.min(50)) * 0.04, height, aside);
        let mut last = label.update(&camera, target(-50), seconds).unwrap();
        for step in -49..150 {
            let pose = label.update(&camera, target(step), seconds).unwrap();
            assert!(last.rotation.angle_to(pose.rotation) <= rate * seconds + 1e-12);
            assert!(facing == Facing::Eye || (pose.rotation * Vec3::Y).y > 1.0 - 1e-12);
            last = pose;
        }
        assert!((last.rotation * Vec3::Y).y > 0.7 && (last.rotation * Vec3::Z).x < -0.7);
    });
}

#[test]
fn a_label_in_a_wall_is_pulled_out_smoothly_at_any_frame_rate() {
    let camera = looking(-Vec3::Z, Vec3::Y, 60.0, [9, 9]);
    for hz in [30, 240] {
        let (mut scene, filter) = (scene_of_shape(square(0.4)), Filter::new());
        let (id, target) = (scene.find("").unwrap(), [0.0, 0.0, -5.0]);
        let fresh = Billboard::new(Facing::Eye, [0.4, 0.4]).unwrap().with_avoidance(0.01, 2.0, 3.0).unwrap();
        let mut label = fresh;
        assert_eq!(
            label.place(&mut scene, id, &camera, target, &filter, 0.1).unwrap().transform.translation().z,
            -5.0
        );
        // The wall intersects only the label's edge, so a ray to the label's centre would not find it.
        let wall: Object =
            placed(Shape::cuboid([1.0; 3]).unwrap(), Transform::from_translation([0.65, 0.0, -5.0]));
        scene.add(wall).unwrap();
        for _ in 0..hz {
            label.place(&mut scene, id, &camera, target, &filter, 1.0 / f64::from(hz)).unwrap();
        }
        assert_near(
            scene.get(id).unwrap().transform().translation().z,
            -5.0 + 0.51 * (1.0 - libm::exp(-3.0)),
            1e-6,
        );
    }
}

#[test]
fn a_far_label_is_pulled_out_of_what_cuts_it_and_not_past_what_else_is_on_the_way() {
    let (camera, mut scene) = (looking(-Vec3::Z, Vec3::Y, 60.0, [9, 9]), scene_of_shape(square(0.4)));
    let id = scene.find("").unwrap();
    scene.add_all([-100.0, -95.0].map(|z| ball_at([0.0, 0.0, z], 0.5))).unwrap();
    let mut label =
        Billboard::new(Facing::Eye, [0.4, 0.4]).unwrap().with_avoidance(0.0, f64::INFINITY, 1.0).unwrap();
    let pose = label.place(&mut scene, id, &camera, [0.0, 0.0, -100.0], &Filter::new(), 0.0).unwrap();
    assert_near(pose.transform.translation().z, -99.5, 1e-6);
}

#[test]
fn a_label_of_one_angular_height_keeps_its_size_as_the_head_turns() {
    for_seeds(50, |rng| {
        let head = looking(rng.point(1.0), rng.point(1.0), 90.0, [9, 9]);
        let mut label = Billboard::new(Facing::Eye, [4.0, 2.0]).unwrap().with_angular_height(0.1).unwrap();
        let top = label.update(&head, [3.0, 0.0, 4.0], 0.0).unwrap().transform.point(Vec3::Y);
        assert_near(libm::atan2(top.y, 5.0), 0.05, 1e-12);
    });
}

#[test]
fn a_label_of_one_screen_height_can_be_placed_beside_or_at_the_eye() {
    let (camera, mut scene) = (looking(-Vec3::Z, Vec3::Y, 60.0, [9, 9]), scene_of_shape(square(0.4)));
    let (id, label) = (scene.find("").unwrap(), Billboard::new(Facing::Eye, [0.4, 0.4]).unwrap());
    let mut label = label.with_screen_height(2.0).unwrap().with_avoidance(0.01, 1.0, 1.0).unwrap();
    for (x, z) in [0.0, 1e-17, -1e-40, 1e-300, 1.0].into_iter().flat_map(|z| [(0.0, z), (1.0, z)]) {
        let pose = label.place(&mut scene, id, &camera, [x, 0.0, z], &Filter::new(), 0.1).unwrap();
        assert!(pose.transform.point(Vec3::splat(1.0)).is_finite());
    }
}

#[test]
fn a_label_against_a_wall_comes_clear_from_every_side() {
    let wall =
        placed(Shape::cuboid([6.0, 2.8, 0.3]).unwrap(), Transform::from_translation([0.0, 1.2, -2.15]));
    let (mut scene, plate) = (scene_of_shape(square(0.4)), Shape::rectangle([1.1, 0.34]).unwrap());
    let (id, target) = (scene.find("").unwrap(), Vec3::new(1.9, 1.9, -1.95));
    scene.add(wall).unwrap();
    for facing in [Facing::View, Facing::Eye, Facing::Upright] {
        let label = Billboard::new(facing, [1.1, 0.34]).unwrap();
        let mut label = label.with_avoidance(0.04, 2.0, f64::INFINITY).unwrap();
        for (degrees, height) in
            [1.9, 5.0].into_iter().flat_map(|height| (0..72).map(move |step| (5 * step, height)))
        {
            let (sine, cosine) = libm::sincos(f64::from(degrees).to_radians());
            let camera =
                Camera::perspective([9.0 * sine, height, 9.0 * cosine], Vec3::Y, Vec3::Y, 0.8, [9, 9])
                    .unwrap();
            let pose = label.place(&mut scene, id, &camera, target, &Filter::new(), 1.0).unwrap();
            let middle = pose.transform.translation();
            let mover = truecast::Mover::new(&plate, middle).unwrap().with_rotation(pose.rotation);
            assert!(!pose.is_cut && !scene.overlap_any(&mover, &Filter::new().ignore(&[id])), "{degrees}°");
            assert!((middle - target).length() <= 2.0);
        }
    }
}

#[test]
fn a_label_that_is_left_cut_says_so() {
    let (camera, mut scene) = (looking(-Vec3::Z, Vec3::Y, 60.0, [9, 9]), scene_of_shape(square(0.4)));
    let (id, plain) = (scene.find("").unwrap(), Billboard::new(Facing::Eye, [0.4, 0.4]).unwrap());
    scene.add(ball_at([0.0, 0.0, -5.0], 1.0)).unwrap();
    let mut is_cut = |label: &mut Billboard, z: f64, seconds: f64| {
        label.place(&mut scene, id, &camera, [0.0, 0.0, z], &Filter::new(), seconds).unwrap().is_cut
    };
    let [mut short, mut slow] = [0.5, 2.0].map(|most| plain.with_avoidance(0.0, most, 1.0).unwrap());
    assert!(is_cut(&mut plain.clone(), -5.0, 0.1) && !is_cut(&mut plain.clone(), -3.0, 0.1));
    assert!(is_cut(&mut short, -5.0, 0.1));
    assert_eq!(
        [(-3.0, 0.1), (-5.0, 0.1), (-5.0, f64::INFINITY)].map(|(z, dt)| is_cut(&mut slow, z, dt)),
        [false, true, false]
    );
}
