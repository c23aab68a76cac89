//! A replay gives the results that the program saw, however the scene was edited between queries.

use truecast::capture::{Answer, Recorder};
use truecast::{Filter, Reason, Response, Scene, Transform, Vec3};

use super::{any_filter, any_query, ask, ids, movers, replayed, through_bytes};
use crate::support::{Rng, ball_at, for_seeds, placed, ray, scene_of, scenes};

/// Makes one random edit, of any kind that a scene allows.
fn edit(rng: &mut Rng, scene: &mut Scene) {
    let id = rng.pick(&ids(scene));
    let mesh = scene.get(id).unwrap().shape().as_mesh();
    let outcome = match (rng.below(12), mesh) {
        (0, _) => scene.add(placed(scenes::primitive(rng), rng.transform(2.0))).map(drop),
        (1, _) if scene.len() > 1 => scene.remove(id).map(drop),
        (2, _) => scene.set_shape(id, scenes::primitive(rng)),
        (3, _) => scene.set_simple_shape(id, rng.one_in(2).then(|| scenes::primitive(rng))),
        (4, _) => scene.set_enabled(id, rng.one_in(2)),
        (5, _) => scene.set_layers(id, rng.pick(&[1, 2])),
        (6, _) => scene.set_priority(id, rng.integer(2) as i32),
        (7, _) => scene.set_response(id, scenes::channel(), rng.pick(&[Response::Block, Response::Ignore])),
        (8, _) => scene.set_drawn_transform(id, Some(rng.transform(1.0))),
        (9, Some(mesh)) => {
            let vertices: Vec<_> =
                (0..mesh.vertex_count()).map(|vertex| mesh.vertex(vertex) * 1.01).collect();
            scene.set_vertices(id, vertices)
        }
        _ => scene.set_transform(id, rng.transform(1.0)),
    };
    outcome.unwrap();
}

fn describe(scene: &Scene) -> String {
    let shape = |shape: &truecast::Shape| format!("{:?} {:?}", shape.geometry(), shape.bounds());
    let objects = scene.iter().map(|(id, it)| {
        let poses = (it.transform(), it.previous_transform(), it.drawn_transform());
        let settings = (it.is_enabled(), it.layers(), it.priority(), it.response(scenes::channel()));
        format!("{id:?} {poses:?} {settings:?} {} {:?}\n", shape(it.shape()), it.simple_shape().map(shape))
    });
    objects.collect()
}

#[test]
fn each_query_replays_bit_for_bit_in_the_scene_that_it_saw() {
    let (mut hits, mut trimmed) = (0, 0);
    for_seeds(60, |rng| {
        let ((mut scene, targets), movers) = (scenes::any(rng, 60), movers(rng));
        let recorder = Recorder::new(rng.pick(&[0, 9000, 1 << 30, 1 << 30]));
        let mut seen = Vec::new();
        for _ in 0..25 {
            // Chosen before the edits, so that a spawned ray may leave an object that has changed or gone.
            let (query, ignored) = (any_query(rng, &scene, &targets, &movers), [rng.pick(&ids(&scene))]);
            (0..rng.pick(&[0, 0, 0, 1, 1, 4])).for_each(|_| edit(rng, &mut scene));
            if rng.one_in(20) {
                scene = scene.clone();
            }
            let answer = ask(&recorder, &scene, query, &any_filter(rng, &ignored), rng.one_in(4));
            seen.push((answer, describe(&scene)));
        }
        let capture = through_bytes(&recorder.capture());
        let first = capture.numbers().start as usize;
        assert_eq!(capture.numbers().end, 25);
        assert!(replayed(&capture).iter().eq(seen[first..].iter().map(|seen| &seen.0)));
        let mut replay = capture.replay();
        while let Some(call) = replay.next_call() {
            assert_eq!(describe(call.scene()), seen[call.number() as usize].1);
        }
        assert_eq!(capture.to_bytes(), recorder.capture().to_bytes());
        hits += seen[first..].iter().filter(|seen| seen.0.is_hit()).count();
        trimmed += usize::from(first > 0);
    });
    assert!(hits > 200 && trimmed > 10, "{hits} hits, {trimmed} trimmed");
}

#[test]
fn no_change_is_lost_however_many_come_between_two_queries() {
    let mut scene = scene_of((0..300).map(|x| ball_at([f64::from(x), 0.0, 0.0], 0.25)));
    let (recorder, all) = (Recorder::new(1 << 30), ids(&scene));
    for count in [0, 255, 256, 257, 300] {
        for (x, &id) in (0..count).zip(&all) {
            scene.set_transform(id, Transform::from_translation([x, count, 0].map(f64::from))).unwrap();
        }
        let hit = recorder.cast(&scene, &ray([0.0, -1.0, 0.0], Vec3::Y), &Filter::new());
        assert_eq!(hit.unwrap().distance, f64::from(count) + 0.75);
    }
    assert_eq!(replayed(&recorder.capture()).len(), 5);
}

#[test]
fn threads_share_a_recorder() {
    let (scene, recorder) = (scene_of([ball_at(Vec3::ZERO, 1.0)]), Recorder::new(1 << 30));
    let cast =
        |step: i32| recorder.cast(&scene, &ray([f64::from(step) / 50.0, 0.0, -3.0], Vec3::Z), &Filter::new());
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| (0..100).filter_map(cast).count());
        }
    });
    let answers = replayed(&recorder.capture());
    assert_eq!((answers.len(), answers.iter().filter(|answer| answer.is_hit()).count()), (400, 4 * 51));
}

#[test]
fn a_replay_can_be_explained_with_the_predicate_long_gone() {
    let (scene, recorder) = (scene_of([ball_at(Vec3::ZERO, 1.0)]), Recorder::new(1 << 20));
    recorder.cast(&scene, &ray([0.0, 0.0, -3.0], Vec3::Z), &Filter::new().predicate(&|_| false));
    let capture = through_bytes(&recorder.capture());
    let mut replay = capture.replay();
    let call = replay.next_call().unwrap();
    assert_eq!(call.answer(), Answer::Cast(None));
    let why = call.scene().explain(call.query(), &call.filter(), ids(&scene)).unwrap();
    assert_eq!(why.findings[0].reason, Reason::Filtered);
}

#[test]
fn a_material_is_kept() {
    let felt =
        truecast::Material::new().with_friction(0.1).and_then(|it| it.with_restitution(0.2)?.with_drag(0.3));
    let felt = felt.and_then(|it| it.with_rolling_resistance(0.4)).unwrap();
    let (mut scene, recorder) =
        (crate::support::scene_of_shape(truecast::Shape::plane()), Recorder::new(1 << 20));
    let id = ids(&scene)[0];
    for material in [None, Some(felt)] {
        scene.set_material(id, material).unwrap();
        recorder.cast(&scene, &crate::support::ray([0.0; 3], [1.0; 3]), &truecast::Filter::new());
    }
    let capture = through_bytes(&recorder.capture());
    let mut replay = capture.replay();
    for material in [None, Some(&felt)] {
        assert_eq!(replay.next_call().unwrap().scene().get(id).unwrap().material(), material);
    }
}
