//! Lookups, copies and edits whose cost could grow with the size of the scene.

use harness::{Measurement, cpu_seconds};
use truecast::{Filter, Flight, Motion, Mover, Shape, Transform, Vec3};

use super::mean_time;
use super::scenes::{boxes, object, point, random, scene_of, sphere};

fn count(is_awkward: bool) -> usize {
    if is_awkward { 100_000 } else { 1_000 }
}

pub fn find(is_awkward: bool) -> Measurement {
    let scene = boxes(count(is_awkward));
    mean_time(random(200, |rng| format!("box {}", rng.usize(..1_000))), move |name| scene.find(name))
}

pub fn moving_objects(is_awkward: bool) -> Measurement {
    let (mut scene, ball) = (boxes(count(is_awkward)), Shape::sphere(0.3).expect("the size is valid"));
    for (id, from) in scene.iter().map(|(id, it)| (id, *it.transform())).collect::<Vec<_>>() {
        let motion = Motion::new(from, Transform::from_translation(Vec3::X) * from, 1.0);
        scene.set_motion(id, motion.expect("the motion is valid")).expect("the object exists");
    }
    mean_time(random(200, |rng| point(rng) * 20.0), move |&at| {
        let flight = Mover::new(&ball, at).and_then(|mover| Flight::new(mover, Vec3::Y, 1.0));
        scene.impact(&flight.expect("the flight is valid"), &Filter::new())
    })
}

/// The tidy case is a scene of only the 100 objects that would move in a tick.
pub fn snapshot(is_awkward: bool) -> Measurement {
    mean_time(vec![boxes(if is_awkward { 5_000 } else { 100 })], Clone::clone)
}

/// The slowest move or removal of a member of a level of a million triangles. The tidy figure is 1% of its build.
pub fn worst_edit(is_awkward: bool) -> Measurement {
    Box::new(move || {
        let (objects, mut scene) = (random(100, |rng| object(sphere(71, point(rng)))), None);
        let build = cpu_seconds(|| scene = Some(scene_of(objects)));
        let Some(mut scene) = scene.filter(|_| is_awkward) else { return build / 100.0 };
        let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
        let edit = |(number, id)| {
            cpu_seconds(|| match number % 2 {
                0 => scene.remove(id).map(Some),
                _ => scene.set_transform(id, Transform::from_translation(Vec3::X)).map(|()| None),
            })
        };
        ids.into_iter().enumerate().map(edit).fold(0.0, f64::max)
    })
}
