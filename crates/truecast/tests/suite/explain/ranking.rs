//! With no object named, the likeliest one is reported first, however many others there are.

use truecast::Reason::*;
use truecast::{Filter, IndexKind, Object, Reason, Scene, Transform, Vec3};

use super::Setup;
use crate::support::{Rng, ball_at, for_seeds, merged_scene_of, ray};

/// The object's index and the reason of each finding, for a scene of `objects` and `others` that are far
/// from the ray.
fn ranked(objects: impl IntoIterator<Item = Object>, others: usize, max: f64) -> Vec<(usize, Reason)> {
    let mut rng = Rng::new(1);
    let crowd = (0..others).map(|_| ball_at(Vec3::new(30.0, 0.0, 0.0) + rng.point(20.0), 0.5));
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
    for ((object, reason), others) in
        cases.iter().cloned().flat_map(|case| [(case.clone(), 300), (case, 3000)])
    {
        let found = ranked([object], others, 20.0);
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
    let found: Vec<_> =
        ranked(objects, 300, 20.0).into_iter().filter(|found| found.1 != WrongSpace).collect();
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

#[test]
fn a_large_scene_reports_what_a_look_at_every_object_would() {
    for_seeds(6, |rng| {
        let mut scene =
            Scene::with_index(rng.pick(&[IndexKind::default(), IndexKind::Grid, IndexKind::Octree]));
        let extent = rng.pick(&[Vec3::splat(50.0), Vec3::new(300.0, 1.0, 300.0)]);
        let inside = |rng: &mut Rng| Vec3::from([0, 1, 2].map(|axis| rng.point(extent[axis]).x));
        let balls = (0..4000).map(|_| ball_at(inside(rng), 0.3).with_enabled(!rng.one_in(20)));
        let ids = scene.add_all(balls).unwrap();
        for _ in 0..20 {
            let origin = inside(rng) * rng.pick(&[1.0, 1.0, 30.0]);
            let ray = ray(origin, inside(rng) * 0.5 - origin);
            // Every expected object has its box tested.
            let [found, expected] = [Vec::new(), ids.clone()].map(|ids| {
                let why = scene.explain(ray, &Filter::new(), ids).unwrap();
                why.findings.iter().find(|finding| Some(finding.object) != why.hit).cloned()
            });
            assert_eq!(found, expected);
        }
    });
}
