//! Recording, replay, the file format and shrinking.

mod files;
mod memory;
mod replay;
mod shrinking;

use truecast::capture::{Answer, Capture, Recorder};
use truecast::{Candidate, Cull, Filter, Mover, ObjectId, Query, Scene, Shape, Sweep, Vec3};

use crate::support::soups::Triangle;
use crate::support::{Rng, rays, scenes};

fn ids(scene: &Scene) -> Vec<ObjectId> {
    scene.iter().map(|(id, _)| id).collect()
}

fn through_bytes(capture: &Capture) -> Capture {
    Capture::from_bytes(&capture.to_bytes()).unwrap()
}

/// A predicate like an alpha-tested texture, which keeps some parts of a triangle and rejects others.
fn stripes(hit: &Candidate) -> bool {
    (hit.point.x * 3.0 + hit.point.y * 5.0 + hit.barycentrics[0]).rem_euclid(2.0) < 1.0
}

fn any_filter<'a>(rng: &mut Rng, ignored: &'a [ObjectId]) -> Filter<'a> {
    let changes: [fn(Filter<'a>) -> Filter<'a>; 7] = [
        |filter| filter.cull(Cull::Back),
        |filter| filter.cull(Cull::Front),
        |filter| filter.layers(2),
        |filter| filter.channel(scenes::channel()),
        |filter| filter.simple(true),
        |filter| filter.solid(true),
        |filter| filter.predicate(&stripes),
    ];
    let filter = if rng.one_in(4) { Filter::new().ignore(ignored) } else { Filter::new() };
    changes.into_iter().fold(filter, |filter, change| if rng.one_in(4) { change(filter) } else { filter })
}

fn movers(rng: &mut Rng) -> Vec<Shape> {
    let points: Vec<_> = (0..9).map(|_| rng.point(0.3)).collect();
    let shapes =
        [Shape::sphere(0.2), Shape::capsule(0.1, 0.5), Shape::cuboid([0.2, 0.3, 0.1]), Shape::hull(points)];
    shapes.map(Result::unwrap).to_vec()
}

/// A random ray of any kind, a spawned ray, or a sweep.
fn any_query<'a>(rng: &mut Rng, scene: &Scene, targets: &[Triangle], movers: &'a [Shape]) -> Query<'a> {
    let ray = rays::aimed(rng, targets, 1.0);
    match (rng.below(4), scene.cast(&ray, &Filter::new())) {
        (0, Some(hit)) => hit.spawn(rng.point(1.0)).unwrap().into(),
        (1, _) => {
            let mover = Mover::new(&movers[rng.below(movers.len())], rng.point(4.0)).unwrap();
            let mover = if rng.one_in(2) { mover.with_rotation(rng.rotation()) } else { mover };
            let motion = if rng.one_in(9) { Vec3::ZERO } else { rng.point(2.0) - mover.position() };
            Sweep::new(mover, motion).unwrap().with_tolerance(rng.pick(&[0.0, 0.01])).unwrap().into()
        }
        _ => ray.into(),
    }
}

/// Runs a query through the recorder, and checks that the result equals that of the plain query.
fn ask(recorder: &Recorder, scene: &Scene, query: Query<'_>, filter: &Filter<'_>, is_any: bool) -> Answer {
    let (recorded, plain) = match (query, is_any) {
        (Query::Ray(it), false) => {
            (Answer::Cast(recorder.cast(scene, &it, filter)), Answer::Cast(scene.cast(&it, filter)))
        }
        (Query::Ray(it), true) => {
            (Answer::Any(recorder.cast_any(scene, &it, filter)), Answer::Any(scene.cast_any(&it, filter)))
        }
        (Query::Sweep(it), false) => {
            (Answer::Sweep(recorder.sweep(scene, &it, filter)), Answer::Sweep(scene.sweep(&it, filter)))
        }
        (Query::Sweep(it), true) => {
            (Answer::Any(recorder.sweep_any(scene, &it, filter)), Answer::Any(scene.sweep_any(&it, filter)))
        }
        _ => unreachable!(),
    };
    assert_eq!(recorded, plain);
    recorded
}

/// The answers of a replay, each checked against the one recorded.
fn replayed(capture: &Capture) -> Vec<Answer> {
    let (mut replay, mut answers) = (capture.replay(), Vec::new());
    while let Some(call) = replay.next_call() {
        let answer = call.answer();
        assert!(answer.is_identical(call.recorded()), "{call:?}\nnow {answer:?}");
        answers.push(answer);
    }
    answers
}
