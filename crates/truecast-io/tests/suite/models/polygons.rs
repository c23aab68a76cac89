//! Triangulating polygon faces.

use std::collections::HashMap;
use std::fmt::Write;

use truecast::{Summary, Vec3};

use super::*;

type Point = [i32; 2];

fn face(points: &[Point], place: impl Fn(Point) -> [i32; 3]) -> String {
    let mut text = String::new();
    points.iter().map(|&point| place(point)).for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
    (1..=points.len()).rev().fold(text + "f", |text, back| text + &format!(" -{back}")) + "\n"
}

/// Checks the count and the sides, and returns the sum of the triangles' unsigned areas, doubled.
fn split(points: &[Point]) -> f64 {
    let triangles = triangles(&clean("a.obj", face(points, |[x, y]| [x, y, 0])));
    assert_eq!(triangles.len(), points.len() - 2);
    let mut net = HashMap::<[Point; 2], i32>::new();
    let mut add = |ring: &[Point], sign: i32| {
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            *net.entry([a.min(b), a.max(b)]).or_default() += sign * a.cmp(&b) as i32;
        }
    };
    add(points, -1);
    triangles.iter().for_each(|corners| add(&corners.map(|[x, y, _]| [x as i32, y as i32]), 1));
    assert!(net.values().all(|&count| count == 0), "the rim changed: {points:?}");
    triangles
        .iter()
        .map(|corners| corners.map(Vec3::from))
        .map(|[a, b, c]| (b - a).cross(c - a).length())
        .sum()
}

fn doubled_area(points: &[Point]) -> f64 {
    let sides = points.iter().zip(points.iter().cycle().skip(1));
    sides
        .map(|(a, b)| f64::from(a[0]) * f64::from(b[1]) - f64::from(a[1]) * f64::from(b[0]))
        .sum::<f64>()
        .abs()
}

#[test]
fn a_concave_face_is_not_filled() {
    let mut points = [[0, 0], [2, 1], [4, 0], [2, 3]];
    for _ in 0..4 {
        let scene = clean("a.obj", face(&points, |[x, y]| [x, y, 0]));
        assert_eq!(Summary::of(&scene).area, 4.0);
        assert!(cast(&scene, [2.0, 0.5, 1.0], DOWN_Z).is_none());
        assert_eq!(cast(&scene, [2.0, 2.0, 1.0], DOWN_Z).unwrap().distance, 1.0);
        points.rotate_left(1);
    }
}

/// The outline of a random tree of grid cells, with bridges where its branches meet. Such a face has many
/// collinear corners, repeated vertices and holes.
fn random_rim(random: &mut fastrand::Rng) -> Vec<Point> {
    let (mut rim, mut cells) = (vec![[0, 0], [1, 0], [1, 1], [0, 1]], vec![[1, 1]]);
    for _ in 0..random.usize(..60) {
        let side = random.usize(..rim.len());
        let (a, b) = (rim[side], rim[(side + 1) % rim.len()]);
        let out = [b[1] - a[1], a[0] - b[0]];
        let doubled_center = [0, 1].map(|axis| a[axis] + b[axis] + out[axis]);
        if !cells.contains(&doubled_center) {
            cells.push(doubled_center);
            rim.splice(side + 1..side + 1, [a, b].map(|p| [p[0] + out[0], p[1] + out[1]]));
        }
    }
    rim
}

#[test]
fn faces_that_touch_themselves_are_covered_exactly_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let shear = random.i32(-2..3);
        let mut rim: Vec<_> = random_rim(&mut random).into_iter().map(|[x, y]| [x + shear * y, y]).collect();
        if random.bool() {
            rim.reverse();
        }
        assert_eq!(split(&rim), doubled_area(&rim), "{rim:?}");
    }
}

#[test]
fn a_keyhole_stays_open_from_any_starting_corner() {
    let mut rim = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0], [3, 3], [3, 6], [6, 6], [6, 3], [3, 3]];
    for _ in 0..rim.len() {
        assert_eq!(split(&rim), 144.0);
        rim.rotate_left(1);
    }
}

#[test]
fn faces_that_cross_themselves_keep_their_rim() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let rim: Vec<_> = (0..random.usize(4..20)).map(|_| [random.i32(0..5), random.i32(0..5)]).collect();
        assert!(split(&rim) >= doubled_area(&rim));
    }
}

#[test]
fn corners_on_a_straight_side_open_no_crack() {
    let rim = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [1, 1], [0, 2], [0, 1]];
    let reversed: Vec<_> = rim.into_iter().rev().collect();
    let mut text = face(&rim, |[x, y]| [1, x, y]) + &face(&reversed, |[x, y]| [0, x, y]);
    for (a, b) in rim.iter().zip(rim.iter().cycle().skip(1)) {
        text += &face(&[[0, 0], [0, 1], [1, 1], [1, 0]], |[x, end]| {
            [x, [a, b][end as usize][0], [a, b][end as usize][1]]
        });
    }
    let summary = Summary::of(&clean("a.obj", text));
    assert_eq!((summary.closed, summary.miswound_edges, summary.zero_area_triangles), (true, 0, 0));
}
