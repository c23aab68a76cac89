//! With no object named, the likeliest one is reported first, however many others there are.

use truecast::Reason::*;
use truecast::{Filter, Object, Reason, Transform, Vec3};

use super::Setup;
use crate::support::{Rng, ball_at, merged_scene_of, ray};

/// The object's index and the reason of each finding, for a scene of `objects` and 300 others that are far
/// from the ray.
fn ranked(objects: impl IntoIterator<Item = Object>, max: f64) -> Vec<(usize, Reason)> {
    let mut rng = Rng::new(1);
    let crowd = (0..300).map(|_| ball_at(Vec3::new(30.0, 0.0, 0.0) + rng.point(20.0), 0.5));
    let scene = merged_scene_of(objects.into_iter().chain(crowd));
    let setup = Setup { layers: 1, range: (0.0, max), from: Vec3::new(0.0, 0.0, -1.0), ..Setup::new(scene) };
    let place = |object| setup.scene.iter().position(|(id, _)| id == object).unwrap();
    setup.explain(None).findings.iter().map(|finding| (place(finding.object), finding.reason)).collect()
}

#[test]
fn one_fault_among_many_objects_is_found() {
    let ahead = || ball_at([0.0, 0.0, 9.0], 0.5);
    let away = || ball_at([25.0, 0.0, 9.0], 0.5);
    let cases = [
        (ahead().with_enabled(false), Disabled),
        (ahead().with_layers(2), Filtered),
        (ball_at([0.0, 0.0, 21.0], 0.5), OutOfRange),
        (ball_at([0.51, 0.0, 9.0], 0.5), NearMiss),
        (ball_at([0.0, 0.0, -9.0], 0.5), Behind),
        (away().with_previous_transform(*ahead().transform()), Moved),
        (away().with_drawn_transform(Transform::from_translation([0.0, 0.0, 3.0])), Moved),
    ];
    for (object, reason) in cases {
        let found = ranked([object], 20.0);
        let place = found.iter().position(|&finding| finding == (0, reason));
        // Any of the other objects would be hit in its local space, which ranks as likelier than a reversed
        // ray.
        assert!(place == Some(0) || (reason == Behind && place.is_some()), "{reason:?}: {found:?}");
    }
}

#[test]
fn the_hit_comes_first_and_then_what_was_passed_on_the_way() {
    let objects = [
        ball_at([0.55, 0.0, 5.0], 0.5),
        ball_at([0.0, 0.0, 3.0], 0.5).with_layers(2),
        ball_at([0.0, 0.0, 9.0], 0.5),
    ];
    let found: Vec<_> = ranked(objects, 20.0).into_iter().filter(|found| found.1 != WrongSpace).collect();
    assert_eq!(found, [(2, Hit), (1, Filtered), (0, NearMiss)]);
}

#[test]
fn of_many_expected_objects_the_likeliest_few_are_reported() {
    let row = (0..200).map(|x| ball_at([f64::from(x) - 70.6, 0.0, 5.0], 0.3));
    let scene = merged_scene_of(row.chain([ball_at([0.0, 0.0, 9.0], 1.0)]));
    let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
    let why = scene.explain(ray(Vec3::ZERO, Vec3::Z), &Filter::new(), ids[..200].to_vec()).unwrap();
    let objects: Vec<_> = why.findings.iter().map(|finding| finding.object).collect();
    assert_eq!(objects, [71, 70, 72, 69, 73, 200].map(|place| ids[place]));
}
