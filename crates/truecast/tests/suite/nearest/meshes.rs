//! Checks the closest point on one triangle against rational arithmetic, and whole scenes against their triangles
//! taken one at a time.

use std::cmp::Reverse;

use num_rational::BigRational as Exact;
use num_traits::{One, Signed, ToPrimitive, Zero};
use truecast::{Filter, NearestPoint, ObjectId, PointQuery, Scene, Shape, Transform, Vec3};

use super::{at, nearest};
use crate::support::soups::{self, Triangle};
use crate::support::{Rng, assert_near, assert_near_point, for_seeds, magnitude, placed, scene_of_shape};
use crate::support::{rays, scene_of, scenes};

/// The exact squared distance, from the normal equations of the face and of each edge. Returns `None` if the
/// triangle has no area.
fn exact_squared_distance(triangle: Triangle, point: Vec3) -> Option<Exact> {
    type Triple = [Exact; 3];
    let exact = |vector: Vec3| vector.to_array().map(|value| Exact::from_float(value).unwrap());
    let plus = |a: &Triple, b: &Triple, factor: &Exact| [0, 1, 2].map(|axis| &a[axis] + &b[axis] * factor);
    let minus = |a: &Triple, b: &Triple| plus(a, b, &-Exact::one());
    let dot = |a: &Triple, b: &Triple| a.iter().zip(b).map(|(a, b)| a * b).sum::<Exact>();
    let [a, b, c] = triangle.map(|corner| minus(&exact(corner), &exact(point)));
    let (u, v) = (minus(&b, &a), minus(&c, &a));
    let (uu, uv, vv, au, av) = (dot(&u, &u), dot(&u, &v), dot(&v, &v), dot(&a, &u), dot(&a, &v));
    let area = Some(&uu * &vv - &uv * &uv).filter(|area| !area.is_zero())?;
    let (s, t) = (&uv * &av - &vv * &au, &uv * &au - &uu * &av);
    if !s.is_negative() && !t.is_negative() && &s + &t <= area {
        return Some(dot(&a, &a) + (s * au + t * av) / area);
    }
    let to_edge = |(from, to): (&Triple, &Triple)| {
        let edge = minus(to, from);
        let closest =
            plus(from, &edge, &(-dot(from, &edge) / dot(&edge, &edge)).clamp(Exact::zero(), Exact::one()));
        dot(&closest, &closest)
    };
    [(&a, &b), (&b, &c), (&c, &a)].into_iter().map(to_edge).min()
}

fn point_near(rng: &mut Rng, soup: &[Triangle]) -> Vec3 {
    let reach = rng.pick(&[0.0, 1e-12, 1e-7, 1e-3, 0.3, 1.0, 3.0, 1e3]);
    if rng.one_in(4) { rng.lattice_point(5) * 0.5 } else { rays::target(rng, soup) + rng.point(reach) }
}

#[test]
fn one_triangle_is_right_to_rounding_however_thin() {
    for_seeds(400, |rng| {
        let soup = soups::any(rng, 8);
        let triangle @ [a, b, c] = rng.pick(&soup);
        let point = point_near(rng, &[triangle]);
        let found = scene_of_shape(soups::mesh(&[triangle])).nearest(&at(point), &Filter::new());
        let expected = exact_squared_distance(triangle, point);
        assert_eq!(found.is_some(), expected.is_some());
        let (Some(found), Some(expected)) = (found, expected) else { return };
        let size = triangle.map(|corner| magnitude(corner - point)).into_iter().fold(0.0, f64::max);
        assert_near(found.distance, expected.to_f64().unwrap().sqrt(), 4e-15 * size);
        let ([u, v], tolerance) = (found.barycentrics, 4e-15 * (size + magnitude(point)));
        assert!(u >= 0.0 && v >= 0.0 && u + v <= 1.0 + f64::EPSILON);
        assert_near_point(a + (b - a) * u + (c - a) * v, found.point, 8.0 * tolerance);
        assert_near((found.point - point).length(), found.distance, tolerance);
    });
}

#[test]
fn a_point_on_a_slanted_face_or_edge_is_at_no_distance() {
    for_seeds(200, |rng| {
        let [a, b, c] = [(); 3].map(|()| rng.lattice_point(1000));
        let scene = scene_of_shape(soups::mesh(&[[a, b, c].map(|corner| corner * 7.0)]));
        for point in [a * 7.0, a * 3.0 + b * 4.0, a + b * 2.0 + c * 4.0] {
            let found = scene.nearest(&at(point).with_max(0.0).unwrap(), &Filter::new()).unwrap();
            assert_eq!((found.distance, found.point), (0.0, point));
        }
    });
}

/// A reference that keeps each triangle and primitive in a scene of its own, so that no BVH can cull any of them.
struct BruteForce(Vec<(Scene, i32, ObjectId, Option<u32>)>);

impl BruteForce {
    fn of(scene: &Scene, simple: bool) -> Self {
        let mut parts = Vec::new();
        for (id, object) in scene.iter().filter(|(_, object)| object.is_enabled()) {
            let shape = object.simple_shape().filter(|_| simple).unwrap_or(object.shape());
            let mut add = |shape: Shape, triangle| {
                parts.push((scene_of([placed(shape, *object.transform())]), object.priority(), id, triangle));
            };
            match shape.as_mesh() {
                Some(mesh) => (0..mesh.triangles().len())
                    .for_each(|at| add(soups::mesh(&[mesh.corners(at)]).into(), Some(at as u32))),
                None => add(shape.clone(), None),
            }
        }
        Self(parts)
    }

    fn nearest(&self, query: &PointQuery) -> Option<NearestPoint> {
        let found = self.0.iter().filter_map(|&(ref scene, priority, object, triangle)| {
            let mut found = scene.nearest(&at(query.point()), &Filter::new())?;
            (found.object, found.triangle) = (object, triangle);
            Some(((found.distance.to_bits(), Reverse(priority), object, triangle), found))
        });
        found.min_by_key(|found| found.0).map(|found| found.1).filter(|found| found.distance <= query.max())
    }
}

#[test]
fn trees_and_batches_change_no_bit() {
    for_seeds(150, |rng| {
        let ((scene, soup), simple) = (scenes::any(rng, 130), rng.one_in(4));
        let (brute_force, filter) = (BruteForce::of(&scene, simple), Filter::new().simple(simple));
        let query = |_| at(point_near(rng, &soup)).with_max(rng.pick(&[0.0, 0.5, 1e9, 1e9, 1e9])).unwrap();
        let (queries, mut answers): (Vec<_>, _) = ((0..24).map(query).collect(), Vec::new());
        scene.nearest_batch(&queries, &filter, &mut answers);
        assert_eq!(answers, queries.iter().map(|query| brute_force.nearest(query)).collect::<Vec<_>>());
    });
}

#[test]
fn no_scale_stretch_or_distance_hides_the_nearest_triangle() {
    for_seeds(150, |rng| {
        let (size, offset) = (rng.pick(&[1e-20, 1.0, 1.0, 1e15]), rng.pick(&[0.0, 0.0, 1e3, 1e7, 1e11]));
        let shift = rng.point(offset);
        let soup = soups::mapped(&soups::any(rng, 130), |corner| (corner + shift) * size);
        let stretch = Transform::from_scale([1.0, rng.pick(&[1.0, 1e-4, 300.0]), 1.0]);
        let placings =
            [Transform::IDENTITY, stretch, rng.transform(1e6 * size) * stretch * rng.transform(0.0)];
        let transform = rng.pick(&placings);
        let scene =
            scene_of([placed(soups::mesh(&soup).with_quality(rng.pick(&soups::QUALITIES)), transform)]);
        let brute_force = BruteForce::of(&scene, false);
        for _ in 0..16 {
            let reach = size * rng.pick(&[0.0, 1e-6, 1.0, 1.0, 1e4, 1e9]);
            let query = at(transform.point(rays::target(rng, &soup)) + rng.point(reach));
            assert_eq!(scene.nearest(&query, &Filter::new()), brute_force.nearest(&query));
        }
    });
}

#[test]
fn a_far_point_finds_the_nearest_triangle_among_near_ties() {
    for_seeds(150, |rng| {
        let ((scene, _), filter) = (scenes::any(rng, 130), Filter::new());
        let brute_force = BruteForce::of(&scene, false);
        for _ in 0..16 {
            // Along a lattice direction, whole faces and edges are almost equally far.
            let direction = if rng.one_in(2) { rng.lattice_direction(1) } else { rng.point(1.0) };
            let query =
                at(rng.point(2.0) + direction * rng.pick(&[30.0, 300.0, 1e4, 1e6, 1e9, 1e13, 1e16, 1e29]));
            let expected = brute_force.nearest(&query);
            assert_eq!(scene.nearest(&query, &filter), expected);
            let just_in_range = query.with_max(expected.map_or(0.0, |it| it.distance)).unwrap();
            assert_eq!(scene.nearest(&just_in_range, &filter), expected);
        }
    });
}

#[test]
fn a_placed_mesh_is_as_near_as_its_moved_vertices() {
    for_seeds(40, |rng| {
        let (soup, transform) = (soups::bumpy_sphere(rng, 2), rng.transform(3.0));
        let moved = soups::mapped(&soup, |corner| transform.point(corner));
        let (scene, baked) =
            (scene_of([placed(soups::mesh(&soup), transform)]), scene_of_shape(soups::mesh(&moved)));
        for point in [(); 20].map(|()| rng.point(6.0)) {
            let (found, expected) = (nearest(&scene, point), nearest(&baked, point));
            assert_near(found.distance, expected.distance, 1e-13);
            assert_near_point(found.point, expected.point, 1e-12);
            let [a, b, c] = moved[found.triangle.unwrap() as usize];
            let outward = (b - a).cross(c - a) * transform.determinant();
            assert_near_point(found.normal, outward.try_normalize().unwrap(), 1e-12);
        }
    });
}
