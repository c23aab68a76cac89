//! Pairs of curves in degenerate and nearly degenerate positions.

use std::f64::consts::{FRAC_PI_2, PI};

use truecast::planar::Kind::{Crossing, Overlap, Tangent, Touch};
use truecast::planar::{Curve, CurveSet, Ends, Rules};

use super::{assert_about, assert_at, kinds, segment, within};

#[test]
fn a_crossing_that_lies_on_neither_segment_still_splits_both() {
    let (a, b) = (segment([0.0, 0.0], [3.0, 1.0]), segment([1.0, -1.0], [1.0, 1.0]));
    assert_eq!(a.intersections(&b, Rules::EXACT)[0].along, [1.0 / 3.0, 2.0 / 3.0]);
    let pieces = CurveSet::new(vec![a, b]).split(Rules::EXACT);
    assert_eq!((pieces[0].len(), pieces[1].len()), (2, 2));
    let shared = [pieces[0][0].at(1.0), pieces[0][1].at(0.0), pieces[1][0].at(1.0), pieces[1][1].at(0.0)];
    assert_eq!(shared, [[1.0, 1.0 / 3.0].into(); 4]);
}

#[test]
fn a_tangent_gives_one_point_however_it_rounds() {
    for (radius, height) in [(0.3, 0.4), (0.2, 0.3)] {
        let circle = Curve::circle([0.0, 0.1], radius).unwrap();
        let line = Curve::line([-1.0, height], [1.0, 0.0]).unwrap();
        for rules in [within(1e-9), Rules::EXACT] {
            let found = circle.intersections(&line, rules);
            assert_eq!(kinds(&found), [Tangent]);
            assert_at(found[0].point, [0.0, height], 1e-15);
        }
    }
}

#[test]
fn a_positive_bulge_turns_anticlockwise() {
    let arc = Curve::bulged([0.0, 0.0], [4.0, 0.0], 0.5).unwrap();
    assert_about(arc.sweep().to_degrees(), 106.26, 0.005);
    assert_about(arc.radius().unwrap(), 2.5, 1e-15);
    assert_at(arc.center().unwrap(), [2.0, 1.5], 1e-15);
    assert_at(arc.at(0.5), [2.0, -1.0], 1e-15);
    assert_at(arc.bounds().unwrap()[0], [0.0, -1.0], 1e-15);
}

#[test]
fn circles_cross_graze_nest_and_coincide() {
    let unit = Curve::circle([0.0, 0.0], 1.0).unwrap();
    let against =
        |x: f64, radius| kinds(&unit.intersections(&Curve::circle([x, 0.0], radius).unwrap(), within(1e-9)));
    assert_eq!(against(1.0, 1.0), [Crossing, Crossing]);
    assert_eq!(against(1.3, 0.3), [Tangent]);
    assert_eq!(against(0.7, 0.3), [Tangent]);
    assert_eq!(against(0.0, 0.5), []);
    assert_eq!(against(1e-10, 1.0), [Overlap]);
}

#[test]
fn arcs_of_one_circle_overlap_twice_or_touch_twice() {
    let arc = |start: f64, sweep| Curve::arc([3.0, 4.0], 2.0, start, sweep).unwrap();
    assert_eq!(kinds(&arc(0.0, 5.0).intersections(&arc(4.0, 3.0), Rules::EXACT)), [Overlap, Overlap]);
    assert_eq!(kinds(&arc(0.0, PI).intersections(&arc(0.0, -PI), Rules::EXACT)), [Touch, Touch]);
    let over_the_start =
        Curve::circle([3.0, 4.0], 2.0).unwrap().intersections(&arc(FRAC_PI_2, -PI), Rules::EXACT);
    assert_eq!(kinds(&over_the_start), [Overlap]);
    assert_at(over_the_start[0].spans[0].into(), [0.75, 0.25], 1e-15);
}

#[test]
fn a_fillet_touches_its_lines_once() {
    let fillet = Curve::arc([0.1, 0.3], 0.2, -FRAC_PI_2, FRAC_PI_2).unwrap();
    for line in [segment([-1.0, 0.1], [0.1, 0.1]), segment([-1.0, 0.1], [1.0, 0.1])] {
        assert_eq!(kinds(&fillet.intersections(&line, within(1e-9))), [Touch]);
    }
}

#[test]
fn an_open_end_hides_only_its_own_touch() {
    let (stem, bar) = (segment([0.0, 0.0], [0.0, 1.0]), segment([-1.0, 1.0], [1.0, 1.0]));
    for rules in [Rules::EXACT, within(0.01)] {
        let count = |ours, theirs| stem.intersections(&bar, rules.with_ends(ours, theirs)).len();
        assert_eq!([count(Ends::Closed, Ends::Open), count(Ends::EndOnly, Ends::Open)], [1, 1]);
        assert_eq!([count(Ends::Open, Ends::Closed), count(Ends::StartOnly, Ends::Closed)], [0, 0]);
    }
}

#[test]
fn the_tolerance_is_a_length() {
    let wall = segment([0.0, 0.0], [100.0, 0.0]);
    let stem = |end: f64| kinds(&segment([5.0, 1.0], [5.0, end]).intersections(&wall, within(0.01)));
    assert_eq!([0.011, 0.009, -0.009, -0.011].map(stem), [vec![], vec![Touch], vec![Touch], vec![Crossing]]);
    let beside = segment([50.0, 0.004], [150.0, -0.008]).intersections(&wall, within(0.01));
    assert_eq!((kinds(&beside), beside[0].spans[1]), (vec![Overlap], [0.5, 1.0]));
}

#[test]
fn rays_and_lines_overlap_without_end() {
    let line = Curve::line([0.0, 0.0], [2.0, 2.0]).unwrap();
    let (back, on) =
        (Curve::ray([4.0, 4.0], [-1.0, -1.0]).unwrap(), Curve::ray([1.0, 1.0], [3.0, 3.0]).unwrap());
    for rules in [Rules::EXACT, within(0.1)] {
        assert_eq!(
            line.intersections(&back, rules)[0].spans,
            [[f64::NEG_INFINITY, 2.0], [f64::INFINITY, 0.0]]
        );
        assert_eq!(on.intersections(&back, rules)[0].spans, [[0.0, 1.0], [3.0, 0.0]]);
    }
    assert_about(line.gap(&Curve::line([0.0, 1.0], [-1.0, -1.0]).unwrap()).distance, 0.5_f64.sqrt(), 1e-15);
    let pieces = CurveSet::new(vec![line, segment([0.0, 2.0], [2.0, 0.0])]).split(Rules::EXACT);
    assert_eq!(pieces[0], [-2.0, 2.0].map(|way| Curve::ray([1.0, 1.0], [way, way]).unwrap()));
}

#[test]
fn one_bit_decides_a_straight_case() {
    let diagonal = segment([0.1, 0.1], [1e7, 1e7]);
    let stem = |end: f64| kinds(&segment([0.3, 5.0], [0.3, end]).intersections(&diagonal, Rules::EXACT));
    assert_eq!(
        [0.3_f64.next_up(), 0.3, 0.3_f64.next_down()].map(stem),
        [vec![], vec![Touch], vec![Crossing]]
    );
}

#[test]
fn bad_curves_are_refused() {
    assert!(
        Curve::segment([1.0, 1.0], [1.0, 1.0]).is_err() && Curve::ray([0.0; 2], [f64::NAN, 1.0]).is_err()
    );
    assert!(Curve::circle([0.0; 2], 0.0).is_err() && Curve::arc([0.0; 2], 1.0, 0.0, 7.0).is_err());
    assert!(Curve::bulged([0.0; 2], [1.0; 2], f64::INFINITY).is_err() && Rules::within(-1.0).is_err());
}
