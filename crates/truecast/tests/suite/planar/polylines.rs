//! Intersections of polylines at their vertices.

use truecast::Vec2;
use truecast::planar::Kind::{Crossing, Overlap, Tangent, Touch};
use truecast::planar::{Curve, Ends, Polyline, Rules};

use super::{assert_about, assert_at, kinds, path, within};
use crate::support::for_seeds;

#[test]
fn a_vertex_on_a_wall_crosses_only_if_the_side_changes() {
    let wall = path(&[[-9.0, 0.0], [9.0, 0.0]]);
    for (rules, off) in [(Rules::EXACT, 0.0), (within(0.01), 0.004), (within(0.01), -0.004)] {
        for (end, expected) in [(-1.0, Crossing), (1.0, Touch)] {
            let wire = path(&[[-1.0, 1.0], [0.0, off], [1.0, end]]);
            assert_eq!(
                kinds(&wire.intersections(&wall, rules.with_ends(Ends::Open, Ends::Open))),
                [expected]
            );
            assert_eq!(kinds(&wall.intersections(&wire, rules)), [expected]);
        }
    }
}

#[test]
fn a_shallow_crossing_beside_a_vertex_is_one_crossing() {
    let (wire, wall) = (path(&[[-5.0, 0.1], [0.0, -0.005], [1.0, -1.0]]), path(&[[-9.0, 0.0], [9.0, 0.0]]));
    assert_eq!(kinds(&wire.intersections(&wall, within(0.01))), [Crossing]);
}

#[test]
fn a_rectangle_has_no_ends() {
    let room = Polyline::rectangle([2.0, 2.0], [0.0, 0.0]).unwrap();
    let against = |points: &[[f64; 2]]| {
        kinds(&room.intersections(&path(points), Rules::EXACT.with_ends(Ends::Open, Ends::Open)))
    };
    assert_eq!(against(&[[-1.0, -1.0], [3.0, 3.0]]), [Crossing, Crossing]);
    assert_eq!(against(&[[-1.0, 1.0], [1.0, -1.0]]), [Touch]);
    assert_eq!(against(&[[-1.0, -1.0], [0.0, 0.0]]), []);
    let round_the_start = room.intersections(&path(&[[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]), Rules::EXACT);
    assert_eq!((kinds(&round_the_start), round_the_start[0].spans[0]), (vec![Overlap], [3.5, 0.5]));
    assert_eq!(room.gap(&path(&[[5.0, 9.0], [5.0, 6.0]])).distance, 5.0);
}

#[test]
fn curves_that_leave_a_vertex_together_are_told_apart_by_their_bends() {
    let (axis, quarter) = (path(&[[-9.0, 0.0], [9.0, 0.0]]), 2_f64.sqrt() - 1.0);
    for (side, expected) in [(-1.0, Crossing), (1.0, Touch)] {
        let vertices = [([-1.0, 1.0], quarter), ([0.0, 0.0], side * quarter), ([1.0, side], 0.0)];
        let bend = Polyline::new(&vertices.map(|(point, bulge)| (point.into(), bulge)), false).unwrap();
        assert_eq!(kinds(&bend.intersections(&axis, within(1e-9))), [expected]);
    }
    let circle = Polyline::from_curve(Curve::circle([0.0, 1.0], 1.0).unwrap()).unwrap();
    assert_eq!(kinds(&circle.intersections(&axis, within(1e-9))), [Tangent]);
}

#[test]
fn a_path_crosses_an_outline_an_odd_number_of_times_to_get_in() {
    let outline = [[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [0.0, 0.0], [-2.0, 2.0]];
    let outline = Polyline::new(&outline.map(|point| (point.into(), 0.0)), true).unwrap();
    let (mut at_vertices, mut overlaps) = (0, 0);
    for_seeds(1000, |rng| {
        let middle = [(); 3].map(|()| [rng.integer(3), rng.integer(3)]);
        let wire = path(&[&[[5.0, 4.0]][..], &middle, &[[0.0, -1.0]]].concat());
        let found = wire.intersections(&outline, within(rng.pick(&[0.0, 1e-6])));
        let crossings = found.iter().filter(|found| found.kind == Crossing);
        at_vertices +=
            crossings.clone().filter(|found| found.along.iter().any(|at| at.fract() == 0.0)).count();
        overlaps += usize::from(kinds(&found).contains(&Overlap));
        assert_eq!(crossings.count() % 2, 1, "{middle:?}");
    });
    assert!(at_vertices > 200 && overlaps > 50);
}

#[test]
fn parts_and_vertices_keep_the_shape() {
    let vertices = [([0.0, 0.0], 0.0), ([0.0, 0.0], 1.0), ([2.0, 0.0], 0.0), ([2.0, 3.0], 0.0)];
    let shape = Polyline::new(&vertices.map(|(point, bulge)| (point.into(), bulge)), true).unwrap();
    assert_about(Polyline::new(&shape.vertices(), true).unwrap().length(), shape.length(), 1e-14);
    let part = shape.part(shape.along_at(shape.length() - 1.0), 0.5).unwrap();
    assert_about(part.length(), 1.0 + std::f64::consts::FRAC_PI_2, 1e-14);
    assert_at(part.at(2.0), [1.0, -1.0], 1e-15);
    assert!(Polyline::new(&[(Vec2::ZERO, 0.0); 3], true).is_err());
}
