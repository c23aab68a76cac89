//! Rerouting, compared with lengths that are known in closed form and with a brute-force search.

use std::f64::consts::TAU;

use truecast::Vec2;
use truecast::planar::wiring::{Item, Plan, Unrepaired};
use truecast::planar::{Curve, Polyline};

use super::wiring::{plan, repaired};
use super::{any_curve, assert_about, assert_at, heading, path, point};
use crate::support::for_seeds;

fn detour(wire: Polyline, obstacles: &[Polyline], clearance: f64) -> Result<Polyline, Unrepaired> {
    let before = plan(std::slice::from_ref(&wire), obstacles);
    let repairs = before.reroute(clearance).unwrap();
    let path = repairs.first().map_or(Ok(vec![wire]), |repair| repair.outcome.clone())?.remove(0);
    let after = repaired(&before, repairs);
    assert_eq!((after.too_close(clearance).unwrap(), after.meetings().crossings), (vec![], vec![]));
    Ok(path)
}

fn rectangle(min: [f64; 2], max: [f64; 2]) -> Polyline {
    Polyline::rectangle(min, max).unwrap()
}

#[test]
fn the_way_round_a_circle_is_two_tangents_and_an_arc_also_far_from_the_origin() {
    for [x, y] in [[0.0, 0.0], [500_000.0, 9_000_000.0]] {
        let whole = Polyline::from_curve(Curve::circle([x, y], 0.75).unwrap()).unwrap();
        let quarters = [[0.75, 0.0], [0.0, 0.75], [-0.75, 0.0], [0.0, -0.75]];
        let quarters = quarters.map(|[dx, dy]| (Vec2::new(x + dx, y + dy), 2_f64.sqrt() - 1.0));
        for pillar in [whole, Polyline::new(&quarters, true).unwrap()] {
            let found = detour(path(&[[x - 2.0, y], [x + 2.0, y]]), &[pillar], 0.25).unwrap();
            assert_about(found.length(), 2.0 * 3_f64.sqrt() + TAU / 6.0, 1e-7);
        }
    }
}

#[test]
fn a_door_is_used_only_if_the_clearance_fits_through() {
    let walls = [path(&[[5.0, 2.0], [5.0, -30.0]]), path(&[[5.0, 3.0], [5.0, 20.0]])];
    let top = |clearance| detour(path(&[[0.0, 0.0], [10.0, 0.0]]), &walls, clearance).unwrap().bounds()[1].y;
    assert_about(top(0.5), 2.5, 1e-9);
    assert_about(top(0.51), 20.51, 1e-9);
}

#[test]
fn connections_and_clear_vertices_are_kept() {
    let obstacles = [rectangle([-2.0, -1.0], [0.0, 1.0]), rectangle([3.0, -2.0], [9.0, 3.0])];
    let wire = path(&[[0.0, 0.0], [5.0, 0.0], [7.0, 0.0], [12.0, 0.0], [12.0, 9.0]]);
    let vertices = detour(wire, &obstacles, 0.5).unwrap().vertices();
    for (vertex, expected) in [(0, [0.0, 0.0]), (1, [0.5, 0.0]), (6, [12.0, 0.0]), (7, [12.0, 9.0])] {
        assert_at(vertices[vertex].0, expected, 1e-12);
    }
}

#[test]
fn a_terminal_on_the_far_side_of_its_device_is_reached_from_outside() {
    for ends in [[[-9.0, 0.0], [2.0, 1.0]], [[2.0, 1.0], [-9.0, 0.0]]] {
        let found = detour(path(&ends), &[rectangle([-2.0, -2.0], [2.0, 2.0])], 0.5).unwrap();
        assert_at(found.bounds()[1], [2.5, 2.5], 1e-9);
        assert_about(found.nearest([2.25, 1.0]).distance, 0.0, 1e-12);
    }
}

#[test]
fn it_says_when_there_is_no_detour() {
    let room = [rectangle([-2.0, -2.0], [2.0, 2.0])];
    assert_eq!(detour(path(&[[9.0, 0.0], [0.0, 0.0]]), &room, 0.5), Err(Unrepaired::NoDetour));
    assert_eq!(detour(path(&[[-9.0, 0.0], [2.2, 0.0]]), &room, 0.5), Err(Unrepaired::EndBlocked));
}

#[test]
fn a_closed_wire_is_led_round_wherever_it_begins() {
    let circle = Polyline::from_curve(Curve::circle([0.0, 0.0], 9.0).unwrap()).unwrap();
    let lamps = [rectangle([8.0, -1.0], [10.0, 1.0]), rectangle([-10.0, -10.0], [-8.0, -8.0])];
    for ring in [circle, rectangle([-9.0, -9.0], [9.0, 9.0])] {
        let found = detour(ring, &lamps, 0.5).unwrap();
        assert!(found.is_closed() && found.nearest([0.0, 9.0]).distance < 1e-12);
    }
}

#[test]
fn wires_that_are_obstacles_are_rerouted_as_if_one_at_a_time() {
    let mut moved = 0;
    for_seeds(16, |rng| {
        let wire = |device| {
            let near = point(rng, 7.0);
            let mut item = Item::wire(Polyline::from_curve(any_curve(rng, near, 2.0)).unwrap());
            item.device = Some(device);
            item
        };
        let mut items: Vec<_> = (0..20).map(wire).collect();
        for repair in Plan::new(items.clone(), 1e-9).unwrap().reroute(0.1).unwrap().into_iter().rev() {
            items.iter_mut().enumerate().for_each(|(number, item)| item.is_fixed = number != repair.wire);
            let alone = Plan::new(items.clone(), 1e-9).unwrap().reroute(0.1).unwrap();
            match (&alone.iter().find(|one| one.wire == repair.wire).unwrap().outcome, repair.outcome) {
                (Ok(slow), Ok(mut ours)) => {
                    assert_about(ours[0].length(), slow[0].length(), 1e-9);
                    items[repair.wire].path = ours.remove(0);
                    moved += 1;
                }
                (slow, ours) => assert_eq!(*slow, ours),
            }
        }
    });
    assert!(moved > 20, "{moved}");
}

/// The length of the shortest path by Dijkstra's algorithm, through sample points that lie just outside the clearance
/// of the obstacles' ends and arcs.
fn among_points(ends: [Vec2; 2], obstacles: &[Curve], clearance: f64) -> f64 {
    let mut points = ends.to_vec();
    for curve in obstacles {
        let round = curve.center().zip(curve.radius()).filter(|(_, radius)| *radius < 9.0);
        for (center, radius) in [(curve.at(0.0), 0.0), (curve.at(1.0), 0.0)].into_iter().chain(round) {
            points
                .extend((0..16).map(|step| {
                    center + heading(TAU * f64::from(step) / 16.0) * (radius + clearance) * 1.02
                }));
        }
    }
    let mut open: Vec<_> =
        points.iter().map(|&point| (if point == ends[0] { 0.0 } else { f64::INFINITY }, point)).collect();
    loop {
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (length, here) = open.pop().unwrap();
        if here == ends[1] || length.is_infinite() {
            return length;
        }
        for (best, next) in &mut open {
            let Ok(step) = Curve::segment(here, *next) else { continue };
            if length + step.length() < *best
                && obstacles.iter().all(|curve| step.gap(curve).distance >= clearance)
            {
                *best = length + step.length();
            }
        }
    }
}

#[test]
fn no_path_through_many_points_is_shorter() {
    let mut bent = 0;
    for_seeds(25, |rng| {
        let curves = [(); 4].map(|()| {
            let near = point(rng, 2.0);
            any_curve(rng, near, 1.5)
        });
        let (ends, obstacles) =
            ([[-9.0, 0.1], [9.0, -0.1]], curves.map(|curve| Polyline::from_curve(curve).unwrap()));
        let (ours, slow) =
            (detour(path(&ends), &obstacles, 0.3).unwrap(), among_points(ends.map(Vec2::from), &curves, 0.3));
        assert!(ours.length() <= slow + 1e-9, "{} > {slow}", ours.length());
        assert!(obstacles.iter().all(|obstacle| ours.gap(obstacle).distance >= 0.3 * (1.0 - 1e-6)));
        bent += usize::from(ours.pieces().len() > 1);
    });
    assert!(bent > 15);
}

#[test]
fn a_wide_wall_is_kept_clear_of_by_its_face_and_may_be_ended_on() {
    let with_wide_wall = |wire: &[[f64; 2]]| {
        let mut wall = Item::obstacle(path(&[[0.0, 0.0], [0.0, 20.0]]), 0);
        wall.width = 1.5;
        let post = Item::obstacle(path(&[[9.0, 0.0], [9.0, 1.0]]), 1);
        Plan::new(vec![Item::wire(path(wire)), wall, post], 1e-9).unwrap()
    };
    let before = with_wide_wall(&[[-2.0, 0.0], [2.0, 0.0]]);
    let after = repaired(&before, before.reroute(0.25).unwrap());
    // A tangent and an arc lead round each corner of the flat end.
    let round_corner = 1.5_f64.sqrt() + 0.25 * libm::asin(0.2);
    assert_about(after.items()[0].path.length(), 2.0 * round_corner + 1.5, 1e-7);
    assert_eq!(after.too_close(0.25).unwrap(), []);
    for (wire, distances) in [
        ([[0.75, 2.0], [0.75, 18.0]], &[0.0][..]),
        ([[-5.0, -0.125], [5.0, -0.125]], &[0.125]),
        ([[0.875, 2.0], [0.875, 18.0]], &[0.125]),
        ([[1.0, 2.0], [1.0, 18.0]], &[]),
        ([[-5.0, 5.0], [5.0, 5.0]], &[]),
        ([[0.0, 5.0], [5.0, 5.0]], &[]),
        ([[0.75, 5.0], [5.0, 5.0]], &[]),
    ] {
        let near = with_wide_wall(&wire).too_close(0.25).unwrap();
        assert_eq!(Vec::from_iter(near.iter().map(|near| near.gap.distance)), distances, "{wire:?}");
    }
}
