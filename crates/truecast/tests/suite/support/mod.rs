//! Generators of random input, shorthands and assertions that all the tests share.

pub(crate) mod levels;
pub(crate) mod rays;
mod rng;
pub(crate) mod scenes;
pub(crate) mod soups;

pub(crate) use rng::Rng;
use truecast::{
    Crossing, CrossingKind, Filter, Hit, HitList, Keep, Object, Ray, RayArrays, Scene, Shape, Transform, Vec3,
};

/// Runs a property test with `count` seeds, multiplied by the environment variable `TRUECAST_ROUNDS` if it is
/// set. If the test panics, the seed is printed.
pub(crate) fn for_seeds(count: u64, mut property: impl FnMut(&mut Rng)) {
    struct Seed(u64);
    impl Drop for Seed {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed on seed {} at SIMD level {}", self.0, truecast::simd_level());
            }
        }
    }
    let rounds = std::env::var("TRUECAST_ROUNDS").map_or(1, |rounds| rounds.parse().expect("a whole number"));
    for seed in (0..count * rounds).map(Seed) {
        property(&mut Rng::new(seed.0));
    }
}

pub(crate) fn ray(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Ray {
    Ray::new(origin, direction).unwrap()
}

pub(crate) fn placed(shape: impl Into<Shape>, transform: Transform) -> Object {
    Object::new("", shape).with_transform(transform)
}

pub(crate) fn ball_at(center: impl Into<Vec3>, radius: f64) -> Object {
    placed(Shape::sphere(radius).unwrap(), Transform::from_translation(center))
}

/// A scene whose objects were added one by one.
pub(crate) fn scene_of(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new();
    for object in objects {
        scene.add(object).unwrap();
    }
    scene
}

/// A scene whose objects were added together, so that crowded meshes are merged into one BLAS.
pub(crate) fn merged_scene_of(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new();
    scene.add_all(objects).unwrap();
    scene
}

/// A scene with one untransformed object.
pub(crate) fn scene_of_shape(shape: impl Into<Shape>) -> Scene {
    scene_of([Object::new("", shape)])
}

/// The closest hit, with no filter.
pub(crate) fn first(scene: &Scene, ray: &Ray) -> Option<Hit> {
    scene.cast(ray, &Filter::new())
}

pub(crate) fn distance(scene: &Scene, ray: &Ray) -> Option<f64> {
    first(scene, ray).map(|hit| hit.distance)
}

/// The contacts that `Scene::cast_all` finds.
pub(crate) fn all(scene: &Scene, ray: &Ray, filter: &Filter<'_>, keep: Keep) -> Vec<Crossing> {
    let mut list = HitList::new().with_keep(keep);
    scene.cast_all(ray, filter, &mut list);
    list.to_vec()
}

/// The kind and distance of every contact, with no filter.
pub(crate) fn contacts(scene: &Scene, ray: &Ray) -> Vec<(CrossingKind, f64)> {
    let crossings = all(scene, ray, &Filter::new(), Keep::new());
    crossings.iter().map(|crossing| (crossing.kind, crossing.hit.distance)).collect()
}

/// The bit patterns of a hit's fields, except for its object. Tests compare these because `==` treats 0.0 and
/// -0.0 as equal.
pub(crate) fn bits(hit: &Hit) -> [u64; 12] {
    let Hit { distance, point: p, normal: n, barycentrics: [u, v], .. } = *hit;
    let mut bits = [distance, p.x, p.y, p.z, n.x, n.y, n.z, u, v, 0.0, 0.0, 0.0].map(f64::to_bits);
    bits[9] = hit.triangle.map_or(u64::MAX, u64::from);
    (bits[10], bits[11]) = (hit.front.into(), hit.started_inside.into());
    bits
}

#[track_caller]
pub(crate) fn assert_same_bits(found: Option<Hit>, expected: Option<Hit>, ray: &Ray) {
    let identity = |hit: Hit| (hit.object, bits(&hit));
    assert!(
        found.map(identity) == expected.map(identity),
        "{ray:?}\n   found {found:?}\nexpected {expected:?}"
    );
}

/// Checks that every kind of batch gives exactly the results of single casts. `arrays` must hold the same
/// rays as `singles`, in any layout.
pub(crate) fn assert_batches_match_singles<'a>(
    scene: &Scene,
    arrays: impl Into<RayArrays<'a>>,
    singles: &[Ray],
    filter: &Filter<'_>,
) {
    // The output vectors start with stale contents, which a batch must replace.
    let (arrays, mut hits, mut any) = (arrays.into(), vec![first(scene, &singles[0]); 70], vec![true; 70]);
    let (mut compact, mut crossings) = (Vec::new(), Vec::new());
    scene.cast_batch(arrays, filter, &mut hits);
    scene.cast_any_batch(arrays, filter, &mut any);
    scene.cast_compact_batch(arrays, filter, &mut compact);
    scene.cast_all_batch(arrays, filter, Keep::new(), &mut crossings);
    assert_eq!([hits.len(), any.len(), compact.len()], [singles.len(); 3]);
    let mut crossings = crossings.into_iter().peekable();
    for (index, (ray, hit)) in singles.iter().zip(hits).enumerate() {
        assert_same_bits(hit, scene.cast(ray, filter), ray);
        assert_eq!(any[index], hit.is_some(), "{ray:?}");
        assert_eq!(
            compact[index].map(|it| (it.distance.to_bits(), it.object, it.triangle)),
            hit.map(|it| (it.distance.to_bits(), it.object, it.triangle)),
            "{ray:?}"
        );
        let of_this_ray: Vec<_> =
            std::iter::from_fn(|| crossings.next_if(|it| it.0 == index)).map(|it| it.1).collect();
        assert_eq!(of_this_ray, all(scene, ray, filter, Keep::new()), "{ray:?}");
    }
    assert_eq!(crossings.next(), None);
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found:?}, expected {expected:?} ± {tolerance:?}");
}

#[track_caller]
pub(crate) fn assert_near_point(found: Vec3, expected: impl Into<Vec3>, tolerance: f64) {
    let expected = expected.into();
    assert!((found - expected).length() <= tolerance, "found {found}, expected {expected} ± {tolerance:?}");
}

/// The largest absolute value of a component.
pub(crate) fn magnitude(vector: Vec3) -> f64 {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}

pub(crate) fn rounded_to_f32(vector: Vec3) -> Vec3 {
    vector.to_array().map(|value| value as f32).into()
}
