//! For each reason, a scene in which its remedy makes the query hit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use truecast::Reason::*;
use truecast::{Candidate, Mover, Sweep};
use truecast::{Channel, Cull, Error, Filter, Object, Quat, Ray, Remedy, Response, Shape, Transform, Vec3};

use super::Setup;
use crate::support::{assert_near_point, ball_at, merged_scene_of, ray, scene_of, soups};

fn at(x: f64, z: f64) -> Transform {
    Transform::from_translation([x, 0.0, z])
}

fn ball(x: f64, z: f64) -> Object {
    Object::new("ball", Shape::sphere(1.0).unwrap()).with_transform(at(x, z))
}

fn setup(objects: impl IntoIterator<Item = Object>) -> Setup {
    Setup::new(scene_of(objects))
}

/// The setup as a ray and as three sweeps, each with the half extent of its shape along X and Z.
fn each_kind(setup: Setup) -> impl Iterator<Item = (Setup, f64)> {
    let movers = [Shape::sphere(0.25), Shape::capsule(0.25, 2.0), Shape::cuboid([0.5, 1.0, 0.5])];
    let sweeps = movers.map(|mover| (Setup { mover: mover.ok(), ..setup.clone() }, 0.25));
    std::iter::once((setup, 0.0)).chain(sweeps)
}

#[test]
fn a_hit_says_how_far() {
    for (setup, reach) in each_kind(setup([ball(0.0, 5.0)])) {
        setup.assert_remedied(&[(Hit, Some(4.0 - reach))], 0);
    }
}

#[test]
fn every_blocker_is_named() {
    for (setup, _) in each_kind(setup([ball(0.0, 9.0), ball(0.0, 6.0), ball(0.0, 3.0), ball(0.0, 12.0)])) {
        let (first, second) = (setup.id(2), setup.id(1));
        let found = setup.assert_remedied(&[(Blocked, Some(6.0))], 1).remove(0);
        assert_eq!((found.other, found.remedy), (Some(first), Some(Remedy::Ignore(vec![first, second]))));
        assert_near_point(found.on_other.unwrap(), [0.0, 0.0, 2.0], 1e-7);
    }
}

#[test]
fn a_lost_tie_is_a_block() {
    let found =
        setup([ball(0.0, 5.0), ball(0.0, 5.0).with_priority(1)]).assert_remedied(&[(Blocked, Some(0.0))], 1);
    assert!(found[0].to_string().contains("wins the tie"));
}

#[test]
fn a_short_range_needs_the_rest() {
    for (setup, reach) in each_kind(Setup { range: (0.0, 3.0), ..setup([ball(0.0, 5.0)]) }) {
        setup.assert_remedied(&[(OutOfRange, Some(1.0 - reach))], 1);
    }
    Setup { range: (7.0, 9.0), ..setup([ball(0.0, 5.0)]) }.assert_remedied(&[(OutOfRange, Some(3.0))], 1);
}

#[test]
fn a_segment_stops_short() {
    let (setup, segment) = (setup([ball(0.0, 5.0)]), Ray::segment(Vec3::ZERO, [0.0, 0.0, 3.5]).unwrap());
    let why = setup.scene.explain(segment, &Filter::new(), [setup.id(0)]).unwrap();
    assert_eq!(why.to_string(), "\"ball\" is 0.5 beyond the end of the range; let the query reach 4");
}

#[test]
fn an_object_behind_needs_the_query_reversed() {
    for (setup, reach) in each_kind(setup([ball(0.0, -5.0)])) {
        setup.assert_remedied(&[(Behind, Some(4.0 - reach))], 1);
    }
    let found = setup([ball(1.5, -5.0)]).assert_remedied(&[(Behind, Some(5.0)), (NearMiss, Some(0.5))], 2);
    assert!(!found[0].after_turning && found[1].to_string().starts_with("after that, missed"));
}

#[test]
fn a_culled_face() {
    let sheet = Object::new("", Shape::rectangle([1.0, 1.0]).unwrap()).with_transform(at(0.0, 5.0));
    for (setup, _) in each_kind(Setup { cull: Cull::Back, ..setup([sheet]) }) {
        setup.assert_remedied(&[(BackFace, None)], 1);
    }
}

#[test]
fn a_hit_tells_of_the_culled_face_that_it_passed() {
    let found = Setup { cull: Cull::Front, ..setup([ball(0.0, 5.0)]) }
        .assert_remedied(&[(Hit, Some(6.0)), (BackFace, None)], 0);
    assert_near_point(found[1].on_object.unwrap(), [0.0, 0.0, 4.0], 0.0);
}

#[test]
fn what_a_wider_mask_lets_in_blocks_too() {
    let scene =
        setup([ball(0.0, 9.0).with_layers(2), ball(0.0, 5.0).with_layers(2), ball(0.0, 2.0).with_layers(4)]);
    Setup { layers: 1, ..scene }.assert_remedied(&[(Filtered, None), (Blocked, Some(4.0))], 2);
}

#[test]
fn a_close_pass_ahead_comes_before_the_part_that_is_behind() {
    let cube = |x, z| soups::mapped(&soups::cube(), |corner| corner + Vec3::new(x, 0.0, z));
    let room = Object::new("", soups::mesh(&[cube(1.01, 5.0), cube(0.0, -5.0)].concat()));
    setup([room]).assert_remedied(&[(NearMiss, Some(0.01)), (Behind, Some(4.0))], 1);
}

#[test]
fn every_cause_is_listed() {
    let channel = Channel::new(3).unwrap();
    let target = ball(0.0, 9.0).with_layers(4).with_enabled(false).with_response(channel, Response::Overlap);
    let base = setup([target, ball(0.0, 6.0)]);
    let (ignored, rejected) = (vec![base.id(0)], Some(base.id(0)));
    let all = Setup { layers: 1, channel: Some(channel), ignored, rejected, range: (0.0, 2.0), ..base };
    for (setup, _) in each_kind(all) {
        let reasons = [Disabled, Filtered, Filtered, Filtered, Filtered, OutOfRange, Blocked];
        setup.assert_remedied(&reasons.map(|reason| (reason, None)), 7);
    }
}

#[test]
fn a_disabled_member_of_a_shared_tree() {
    let cube = |z| Object::new("", soups::mesh(&soups::cube())).with_transform(at(0.0, z));
    let scene = merged_scene_of([cube(5.0).with_enabled(false), cube(9.0)]);
    Setup::new(scene).assert_remedied(&[(Disabled, None)], 1);
}

#[test]
fn an_object_scaled_to_nothing() {
    let mut setup =
        setup([ball(0.0, 5.0).with_transform(at(0.0, 5.0) * Transform::from_scale([1.0, 0.0, 1.0]))]);
    let found = setup.findings_on(setup.id(0)).remove(0);
    assert_eq!((found.reason, found.remedy), (Disabled, Some(Remedy::GiveSize)));
    setup.scene.set_transform(setup.id(0), at(0.0, 5.0)).unwrap();
    assert!(setup.hit().is_some());
}

#[test]
fn a_start_inside() {
    let inside = setup([ball_at([0.0, 0.0, 1.0], 2.0)]);
    let culled = Setup { cull: Cull::Back, ..inside.clone() };
    culled.assert_remedied(&[(StartedInside, Some(3.0)), (BackFace, None)], 1);
    Setup { range: (0.0, 1.0), ..inside.clone() }
        .assert_remedied(&[(StartedInside, None), (OutOfRange, Some(2.0))], 1);
    inside.clone().assert_remedied(&[(Hit, Some(3.0)), (StartedInside, Some(3.0))], 0);
    let sunk = Setup { mover: Shape::sphere(0.5).ok(), ..inside };
    sunk.assert_remedied(&[(Hit, Some(0.0)), (StartedInside, Some(1.5))], 0);
}

#[test]
fn a_near_miss_has_both_ends_of_its_gap() {
    for (setup, reach) in each_kind(setup([ball(1.5, 5.0)])) {
        let found = setup.assert_remedied(&[(NearMiss, Some(0.5 - reach))], 1).remove(0);
        assert_near_point(found.on_object.unwrap(), [0.5, 0.0, 5.0], 1e-6);
        assert_near_point(found.on_query.unwrap(), [reach, 0.0, 5.0], 1e-6);
    }
}

#[test]
fn a_near_miss_far_from_the_origin() {
    let far = Setup { from: Vec3::new(1e7, 0.0, 0.0), ..setup([ball(1e7 + 1.003, 5.0)]) };
    far.assert_remedied(&[(NearMiss, Some(0.003))], 1);
}

#[test]
fn an_aim_works_as_printed_however_small_the_target() {
    for (size, offset) in [(1.0, 0.0), (1e-9, 0.0), (1e-6, 1e7)] {
        let target = ball_at([offset + 1.5 * size, 0.123_456_789, 5.0], size);
        let mut setup = Setup { from: Vec3::new(offset, 0.123_456_789, 0.0), ..setup([target]) };
        let said = setup.findings_on(setup.id(0))[0].to_string();
        let typed: Vec<f64> =
            said.split_once("aim at ").unwrap().1.split(',').map(|it| it.parse().unwrap()).collect();
        setup.direction = Vec3::new(typed[0], typed[1], typed[2]) - setup.from;
        assert!(setup.hit().is_some(), "{said}");
    }
}

#[test]
fn a_ray_along_a_floor() {
    let floor = Object::new("", Shape::plane());
    Setup { from: Vec3::Y, ..setup([floor]) }.assert_remedied(&[(NearMiss, Some(1.0))], 1);
}

#[test]
fn an_object_that_has_just_moved() {
    let mut moved = setup([ball(0.0, 5.0)]);
    for _ in 0..2 {
        moved.scene.set_transform(moved.id(0), at(1.5, 5.0)).unwrap();
    }
    for (setup, reach) in each_kind(moved) {
        let found = setup.assert_remedied(&[(Moved, Some(1.5)), (NearMiss, Some(0.5 - reach))], 1);
        assert_eq!(found[0].pose, Some(at(0.0, 5.0)));
    }
}

#[test]
fn a_collider_that_lags_behind_its_picture() {
    let mut lagging = setup([ball(1.003_1, 5.0)]);
    lagging.scene.set_drawn_transform(lagging.id(0), Some(at(0.991_1, 5.0))).unwrap();
    let found = lagging.assert_remedied(&[(Moved, Some(0.012)), (NearMiss, Some(0.003_1))], 1);
    let said: Vec<_> = found.iter().map(|finding| finding.in_units("mm", 1000.0).to_string()).collect();
    assert!(
        said[0].starts_with("would have hit \"ball\" where it is drawn, 12 mm from its collider"),
        "{said:?}"
    );
    assert!(said[1].starts_with("missed \"ball\" by 3.1 mm"), "{said:?}");

    let ghost = setup([ball(0.0, 5.0).with_drawn_transform(at(3.0, 5.0))]);
    ghost.assert_remedied(&[(Hit, None), (Moved, Some(3.0))], 0);
}

#[test]
fn a_query_in_the_objects_own_space() {
    let turn = Quat::from_axis_angle(Vec3::Y, 1.0).unwrap();
    let object =
        ball(0.0, 0.0).with_transform(Transform::from_parts([20.0, 0.0, 0.0], turn, Vec3::splat(2.0)));
    for (setup, _) in each_kind(Setup { from: Vec3::new(0.0, 0.0, -5.0), ..setup([object]) }) {
        setup.assert_remedied(&[(WrongSpace, None), (NearMiss, None)], 1);
    }
}

#[test]
fn shapes_that_disagree() {
    let coarse = ball(1.5, 5.0).with_simple_shape(Shape::sphere(2.0).unwrap());
    for (setup, reach) in each_kind(setup([coarse])) {
        let gap = Some(0.5 - reach);
        Setup { simple: true, ..setup.clone() }.assert_remedied(&[(Hit, None), (ColliderMismatch, gap)], 0);
        let found = setup.assert_remedied(&[(ColliderMismatch, gap), (NearMiss, gap)], 1);
        assert!(found[0].to_string().starts_with("meets the simple shape"));
    }
}

#[test]
fn a_spawned_ray_is_not_said_to_hit_what_it_left() {
    let setup = setup([ball(0.0, 5.0), ball(0.0, -5.0)]);
    let hit = setup.scene.cast(&ray(Vec3::ZERO, Vec3::Z), &Filter::new()).unwrap();
    let back = hit.spawn(-Vec3::Z).unwrap().with_max(7.0).unwrap();
    let why = setup.scene.explain(back, &Filter::new(), [setup.id(1)]).unwrap();
    assert_eq!((why.hit, why.findings.len(), why.findings[0].by), (None, 1, Some(1.0)));
}

#[test]
fn bad_ids_and_poses_are_refused() {
    let (mut setup, nowhere) = (setup([ball(0.0, 5.0)]), at(f64::NAN, 0.0));
    let id = setup.id(0);
    assert!(setup.scene.set_drawn_transform(id, Some(nowhere)).is_err());
    assert!(setup.scene.add(ball(0.0, 0.0).with_previous_transform(nowhere)).is_err());
    setup.scene.remove(id).unwrap();
    let why = setup.scene.explain(ray(Vec3::ZERO, Vec3::Z), &Filter::new(), Some(id));
    assert!(matches!(why, Err(Error::NoSuchObject)));
    assert_eq!(setup.explain(None).to_string(), "hit nothing: the scene is empty");
}

#[test]
fn a_predicate_is_reported_where_there_is_no_way_out_to_hit() {
    let mut setup = Setup::new(crate::support::scene_of_shape(Shape::plane()));
    (setup.from, setup.direction, setup.rejected) = (-Vec3::Y, -Vec3::Y, Some(setup.id(0)));
    setup.assert_remedied(&[(Filtered, None), (StartedInside, None)], 2);
}

#[test]
fn a_sweep_along_a_fine_floor_is_not_followed_beyond_its_hit() {
    let floor = Object::new("", Shape::height_field(vec![0.0; 40_000], 200, [10.0, 10.0]).unwrap());
    let (scene, ball) = (scene_of([floor]), Shape::sphere(0.2).unwrap());
    let sweep = Sweep::along(Mover::new(&ball, [-4.0, 0.21, 0.0]).unwrap(), [1.0, -0.02, 0.0]).unwrap();
    let calls = AtomicUsize::new(0);
    let count = |_: &Candidate| calls.fetch_add(1, Relaxed) < usize::MAX;
    let ignored = [scene.iter().next().unwrap().0];
    let why = scene.explain(sweep, &Filter::new().ignore(&ignored).predicate(&count), None).unwrap();
    assert_eq!(why.findings[0].reason, Filtered);
    assert!(calls.load(Relaxed) < 200, "{calls:?}");
}
