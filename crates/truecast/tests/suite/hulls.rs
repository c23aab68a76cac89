//! Checks convex hulls against brute force in integers, and height fields against their definition.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use truecast::{Error, Filter, Geometry, Object, Ray, Scene, Shape, Transform, Vec3};

type Lattice = [i64; 3];

fn minus(a: Lattice, b: Lattice) -> Lattice {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn normal([a, b, c]: [Lattice; 3]) -> Lattice {
    let (u, v) = (minus(b, a), minus(c, a));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

fn height(triangle: [Lattice; 3], point: Lattice) -> i64 {
    normal(triangle).into_iter().zip(minus(point, triangle[0])).map(|(a, b)| a * b).sum()
}

/// The points that lie on three or more different supporting planes.
fn corners_by_brute_force(points: &BTreeSet<Lattice>) -> BTreeSet<Lattice> {
    let pairs = || points.iter().flat_map(|&b| points.iter().map(move |&c| (b, c)));
    let planes: BTreeSet<Vec<Lattice>> = (points.iter().flat_map(|&a| pairs().map(move |(b, c)| [a, b, c])))
        .filter(|&plane| normal(plane) != [0; 3] && points.iter().all(|&point| height(plane, point) <= 0))
        .map(|plane| points.iter().copied().filter(|&point| height(plane, point) == 0).collect())
        .collect();
    let is_corner = |point: &Lattice| planes.iter().filter(|plane| plane.contains(point)).count() >= 3;
    points.iter().copied().filter(is_corner).collect()
}

#[test]
fn hulls_of_repeated_collinear_and_coplanar_points_are_exact_or_refused() {
    let (mut random, mut refused) = (Rng::with_seed(1), 0);
    for round in 0..600 {
        let (span, count) = (random.i64(1..5), random.usize(0..24));
        let points: Vec<Lattice> = (0..count).map(|_| [(); 3].map(|()| random.i64(0..=span))).collect();
        // These maps are exact, but make volumes computed in `f64` lose every digit or underflow.
        let (scale, offset) = [(1.0, 0.0), (1.0, 4e15), (f64::from_bits(1 << 60), 0.0)][round % 3];
        let placed: Vec<_> = points.iter().map(|point| point.map(|x| x as f64 * scale + offset)).collect();
        let expected = corners_by_brute_force(&points.iter().copied().collect());
        let shape = match Shape::hull(placed) {
            Ok(shape) => shape,
            Err(error) => {
                assert!(expected.is_empty() && matches!(error, Error::FlatHull { .. }), "{points:?}");
                refused += 1;
                continue;
            }
        };
        let Geometry::Hull(mesh) = shape.geometry() else { panic!("not a hull") };
        let back = |vertex: Vec3| vertex.to_array().map(|x| ((x - offset) / scale) as i64);
        let found: BTreeSet<_> = (0..mesh.vertex_count()).map(|vertex| back(mesh.vertex(vertex))).collect();
        assert_eq!((&found, mesh.vertex_count()), (&expected, expected.len()));
        assert_eq!(mesh.triangles().len(), 2 * expected.len() - 4);
        let edges: HashSet<_> =
            mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(
            edges.len() == 3 * mesh.triangles().len() && edges.iter().all(|&(a, b)| edges.contains(&(b, a)))
        );
        for triangle in (0..mesh.triangles().len()).map(|triangle| mesh.corners(triangle).map(back)) {
            assert!(normal(triangle) != [0; 3] && points.iter().all(|&point| height(triangle, point) <= 0));
        }
    }
    assert!((50..300).contains(&refused));
}

#[test]
fn a_refused_hull_says_how_its_points_lie() {
    let refusal = |points: &[[f64; 3]]| Shape::hull(points.to_vec()).unwrap_err().to_string();
    assert!(refusal(&[]).ends_with("there are none"));
    assert!(refusal(&[[1.0; 3]; 5]).ends_with("all one point"));
    assert!(refusal(&[[1.0; 3], [2.0; 3], [4.0; 3], [8.0; 3]]).ends_with("on one line"));
    assert!(refusal(&[[0.0; 3], [1.0; 3], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).ends_with("in one plane"));
    assert!(refusal(&[[0.0; 3], [f64::NAN; 3]]).starts_with("vertex 1"));
}

#[test]
fn every_point_of_a_sphere_is_a_corner_and_no_ray_gets_out() {
    let mut random = Rng::with_seed(2);
    let mut unit = || Vec3::from([(); 3].map(|()| random.f64() - 0.5)).try_normalize().unwrap();
    let points: Vec<_> = (0..3000).map(|_| unit()).collect();
    let shape = Shape::hull(points.clone()).unwrap();
    assert_eq!(shape.as_mesh().unwrap().vertex_count(), points.len());
    for point in points {
        let hit = shape.cast(&Ray::new(Vec3::ZERO, point).unwrap(), &Transform::IDENTITY).unwrap().unwrap();
        assert!(!hit.front && (hit.distance - 1.0).abs() < 1e-14);
    }
}

#[test]
fn a_hull_whose_vertices_move_becomes_a_plain_mesh() {
    let (mut scene, corners) = (Scene::new(), vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    let id = scene.add(Object::new("", Shape::hull(corners.clone()).unwrap())).unwrap();
    scene.set_vertices(id, corners).unwrap();
    assert!(matches!(scene.get(id).unwrap().shape().geometry(), Geometry::Mesh(_)));
}

#[test]
fn a_height_field_has_its_heights_where_it_says() {
    let mut random = Rng::with_seed(3);
    let heights: Vec<_> = (0..5 * 4).map(|_| random.f64()).collect();
    let mut scene = Scene::new();
    scene.add(Object::new("", Shape::height_field(heights.clone(), 5, [8.0, 3.0]).unwrap())).unwrap();
    for _ in 0..500 {
        let (column, row, u, v) = (random.usize(0..4), random.usize(0..3), random.f64(), random.f64());
        let at = |across: usize, down: usize| heights[(row + down) * 5 + column + across];
        let expected = if u + v < 1.0 {
            at(0, 0) * (1.0 - u - v) + at(1, 0) * u + at(0, 1) * v
        } else {
            at(1, 1) * (u + v - 1.0) + at(1, 0) * (1.0 - v) + at(0, 1) * (1.0 - u)
        };
        let from = [2.0 * (column as f64 + u) - 4.0, 2.0, row as f64 + v - 1.5];
        let hit = scene.cast(&Ray::new(from, -Vec3::Y).unwrap(), &Filter::new()).unwrap();
        assert!(hit.front && (hit.point.y - expected).abs() < 1e-14);
        assert_eq!(hit.triangle, Some(2 * (row * 4 + column) as u32 + u32::from(u + v > 1.0)));
    }
}

#[test]
fn height_fields_that_are_not_a_grid_are_refused() {
    let refusal = |heights: &[f64], columns| {
        Shape::height_field(heights.to_vec(), columns, [1.0, 1.0]).unwrap_err().to_string()
    };
    assert!(refusal(&[0.0; 4], 0).contains("columns"));
    assert!(refusal(&[0.0; 4], usize::MAX).contains("rows"));
    assert!(refusal(&[0.0; 5], 2).contains("whole rows"));
    assert!(refusal(&[0.0, 0.0, f64::NAN, 0.0], 2).starts_with("vertex 2"));
}
