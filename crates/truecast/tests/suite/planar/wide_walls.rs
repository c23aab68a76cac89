//! Obstacles that have a width.

use truecast::Vec2;
use truecast::planar::wiring::{Item, Plan};
use truecast::planar::{Curve, Polyline};

use super::wiring::repaired;
use super::{any_curve, assert_about, path, point};
use crate::support::{Rng, for_seeds};

/// The wires, and a wall of width 2 that runs from the origin to (20, 0) and then to (20, 20).
fn corner_plan(wires: &[&[[f64; 2]]]) -> Plan {
    let mut wall = Item::obstacle(path(&[[0.0, 0.0], [20.0, 0.0], [20.0, 20.0]]), 0);
    wall.width = 2.0;
    Plan::new(wires.iter().map(|wire| Item::wire(path(wire))).chain([wall]).collect(), 1e-9).unwrap()
}

/// The numbers of crossings and of touches.
fn counts(wires: &[&[[f64; 2]]]) -> [usize; 2] {
    let meetings = corner_plan(wires).meetings();
    [meetings.crossings.len(), meetings.touches.len()]
}

/// Wires that go through the wall of `corner_plan`: squarely, along it, into it and out again, and across its mitre.
const THROUGH: [&[[f64; 2]]; 5] = [
    &[[5.0, -5.0], [5.0, 5.0]],
    &[[-5.0, -0.5], [25.0, -0.5]],
    &[[5.0, 5.0], [8.0, 0.5], [11.0, 5.0]],
    &[[16.9, -4.9], [24.9, 3.1]],
    &[[-5.0, 0.0], [10.0, 0.0], [10.0, -5.0]],
];

#[test]
fn a_wire_through_a_wide_wall_crosses_it_once_even_if_it_misses_the_centre_line() {
    for wire in THROUGH {
        assert_eq!(counts(&[wire])[0], 1, "{wire:?}");
    }
}

#[test]
fn every_repair_takes_a_wire_out_of_a_wide_wall() {
    for wire in THROUGH {
        let plan = corner_plan(&[wire]);
        for repairs in [plan.break_crossings(0.1), plan.hop_crossings(0.1), plan.reroute(0.5)] {
            assert_eq!(repaired(&plan, repairs.unwrap()).meetings().crossings, [], "{wire:?}");
        }
    }
    let plan = corner_plan(&THROUGH[..1]);
    let broken = repaired(&plan, plan.break_crossings(0.1).unwrap());
    assert_about(broken.items()[0].path.length() + broken.items()[1].path.length(), 8.0, 1e-12);
}

#[test]
fn a_wire_may_end_in_a_wide_wall_or_graze_it_but_may_not_run_inside() {
    for y in [0.0, 0.5, 1.0] {
        assert_eq!(counts(&[&[[5.0, 5.0], [5.0, y]]]), [0, 1], "{y}");
    }
    assert_eq!(counts(&[&[[2.0, 1.0], [15.0, 1.0]]]), [0, 1]);
    assert_eq!(counts(&[&[[2.0, 5.0], [5.0, 1.0], [8.0, 5.0]]]), [0, 1]);
    assert_eq!(counts(&[&[[-0.1, -5.0], [-0.1, 5.0]]]), [0, 0]);
    assert_eq!(counts(&[&[[2.0, 5.0], [2.0, 0.5], [15.0, 0.5]]]), [1, 0]);
    assert_eq!(counts(&[&[[2.0, 0.5], [3.0, 0.5]]]), [1, 0]);
}

#[test]
fn wires_that_join_inside_a_wide_wall_cross_it_unless_they_end_on_its_centre_line() {
    let dip = |y: f64| counts(&[&[[5.0, 5.0], [8.0, y]], &[[8.0, y], [11.0, 5.0]]])[0];
    assert!(dip(0.5) > 0);
    assert_eq!([dip(0.0), dip(1.0)], [0, 0]);
}

#[test]
fn a_hop_does_not_excuse_a_run_inside_a_wide_wall() {
    let vertices =
        [([2.0, 5.0], 0.0), ([2.0, 0.2], 1.0), ([2.0, -0.2], 0.0), ([2.0, -0.5], 0.0), ([25.0, -0.5], 0.0)];
    let wire = Polyline::new(&vertices.map(|(point, bulge)| (point.into(), bulge)), false).unwrap();
    let plan = Plan::new(vec![Item::wire(wire), corner_plan(&[]).items()[0].clone()], 1e-9).unwrap();
    assert_eq!([plan.meetings().hopped.len(), plan.meetings().crossings.len()], [1, 1]);
}

#[test]
fn a_wire_that_ends_in_a_wide_wall_is_rerouted_and_keeps_that_end() {
    let plan = corner_plan(&[&[[2.0, 5.0], [2.0, 0.5], [15.0, 0.5]]]);
    let after = repaired(&plan, plan.reroute(0.5).unwrap());
    assert_eq!(after.items()[0].path.at(1e9), Vec2::new(15.0, 0.5));
    assert!(after.meetings().crossings.is_empty() && after.too_close(0.5).unwrap().is_empty());
}

/// Whether a point is within the width of a curve, and whether that is too close to call.
fn is_covered(curve: &Curve, [start, end]: [f64; 2], point: Vec2) -> Option<bool> {
    let foot = curve.nearest(point);
    let excess = foot.distance - (start + (end - start) * foot.along) / 2.0;
    let is_beside = (0.001..0.999).contains(&foot.along);
    (excess.abs() > 1e-4 && (is_beside || foot.distance > start.max(end)))
        .then_some(is_beside && excess < 0.0)
}

#[test]
fn the_area_of_a_tapered_curve_is_what_lies_within_its_width_also_at_survey_coordinates() {
    let mut inside = 0;
    for_seeds(200, |rng: &mut Rng| {
        let origin = rng.pick(&[Vec2::ZERO, Vec2::new(5e5, 9e6)]);
        let curve = any_curve(rng, origin, 10.0);
        let most = curve.radius().unwrap_or(4.0).min(4.0);
        let start = rng.between(0.0, most);
        let other = rng.between(0.0, most);
        let widths = [start, rng.pick(&[start, other, 0.0])];
        let mut wall = Item::obstacle(Polyline::from_curve(curve).unwrap(), 0);
        (wall.width, wall.area) = (most, wall.path.stroked(&[widths]).unwrap());
        for _ in 0..20 {
            let probe = curve.at(rng.between(0.0, 1.0)) + point(rng, most);
            let Some(expected) = is_covered(&curve, widths, probe) else { continue };
            let wire = Item::wire(path(&[probe.into(), (probe + Vec2::splat(1e-5)).into()]));
            let crossings = Plan::new(vec![wire, wall.clone()], 1e-9).unwrap().meetings().crossings;
            assert_eq!(!crossings.is_empty(), expected, "{curve:?} {widths:?} {probe}");
            inside += usize::from(expected);
        }
    });
    assert!(inside > 300, "{inside}");
}

#[test]
fn a_rerouted_wire_keeps_its_clearance_from_every_outline_of_random_wide_walls() {
    let mut rerouted = 0;
    for_seeds(40, |rng| {
        let vertices = [(); 4].map(|()| (point(rng, 10.0), rng.pick(&[0.0, 0.0, 0.4, -1.0])));
        let mut wall = Item::obstacle(Polyline::new(&vertices, false).unwrap(), 0);
        wall.width = rng.between(0.1, 3.0);
        let wire = Item::wire(path(&[[-30.0, rng.between(-10.0, 10.0)], [30.0, rng.between(-10.0, 10.0)]]));
        let plan = Plan::new(vec![wire, wall], 1e-9).unwrap();
        let gap = |plan: &Plan| {
            let gaps = plan.items()[1].area.iter().map(|outline| outline.gap(&plan.items()[0].path).distance);
            gaps.fold(f64::MAX, f64::min)
        };
        assert_eq!(plan.meetings().crossings.is_empty(), gap(&plan) > 0.0);
        assert_eq!(repaired(&plan, plan.break_crossings(0.01).unwrap()).meetings().crossings, []);
        assert!(gap(&repaired(&plan, plan.reroute(0.5).unwrap())) >= 0.5 * (1.0 - 1e-5));
        rerouted += usize::from(gap(&plan) < 0.5);
    });
    assert!(rerouted > 15);
}

#[test]
fn bad_widths_are_refused() {
    let line = path(&[[0.0, 0.0], [1.0, 0.0]]);
    for widths in [&[][..], &[[1.0, -1.0]], &[[f64::NAN, 1.0]], &[[1.0; 2]; 2]] {
        assert!(line.stroked(widths).is_err(), "{widths:?}");
    }
}
