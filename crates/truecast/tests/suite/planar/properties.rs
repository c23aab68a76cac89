//! Property tests that compare curves and their index with slow but simple reference implementations.

use truecast::Vec2;
use truecast::planar::{Curve, CurveSet, Kind, Rules};

use super::{any_curve, assert_about, assert_at, kinds, point, within};
use crate::support::for_seeds;

const SAMPLES: usize = 400;

fn samples(curve: &Curve) -> Vec<Vec2> {
    (0..=SAMPLES).map(|step| curve.at(step as f64 / SAMPLES as f64)).collect()
}

/// Classifies the intersection of two segments with integer coordinates, in integer arithmetic.
fn lattice_kind([a, b, c, d]: [[i64; 2]; 4]) -> Option<Kind> {
    let side = |p: [i64; 2], q: [i64; 2], r: [i64; 2]| {
        ((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])).signum()
    };
    let (ours, theirs) = (side(a, b, c) * side(a, b, d), side(c, d, a) * side(c, d, b));
    if side(a, b, c) == 0 && side(a, b, d) == 0 {
        let (first, last) = (a.min(b).max(c.min(d)), a.max(b).min(c.max(d)));
        return (first <= last).then_some(if first < last { Kind::Overlap } else { Kind::Touch });
    }
    (ours <= 0 && theirs <= 0).then_some(if ours * theirs == 0 { Kind::Touch } else { Kind::Crossing })
}

#[test]
fn lattice_segments_meet_as_whole_numbers_say_also_at_survey_coordinates() {
    for_seeds(3000, |rng| {
        let points = [(); 4].map(|()| [rng.integer(2) as i64, rng.integer(2) as i64]);
        let origin = rng.pick(&[0.0, 5_432_109.0, -1e12]);
        let [a, b, c, d] = points.map(|point| point.map(|whole| origin + whole as f64 / 1024.0));
        let (Ok(ours), Ok(theirs)) = (Curve::segment(a, b), Curve::segment(c, d)) else { return };
        for rules in [Rules::EXACT, within(1e-9)] {
            assert_eq!(
                kinds(&ours.intersections(&theirs, rules)),
                Vec::from_iter(lattice_kind(points)),
                "{points:?}"
            );
        }
    });
}

#[test]
fn curves_cross_where_their_samples_change_side() {
    let mut total = 0;
    for_seeds(700, |rng| {
        let [a, b] = [(); 2].map(|()| any_curve(rng, Vec2::ZERO, 1.0));
        let found = a.intersections(&b, Rules::EXACT);
        let side = |point: Vec2| {
            let foot = b.nearest(point);
            let (ahead, away) = (b.direction(foot.along), point - foot.point);
            (ahead.dot(away).abs() < 1e-9 && foot.distance < 0.1)
                .then_some(ahead.x * away.y > ahead.y * away.x)
        };
        for (step, pair) in samples(&a).windows(2).enumerate() {
            if let (Some(before), Some(after)) = (side(pair[0]), side(pair[1])) {
                let here =
                    found.iter().filter(|found| (found.along[0] * SAMPLES as f64) as usize == step).count();
                let is_one_place = (b.nearest(pair[0]).point - b.nearest(pair[1]).point).length() < 0.05;
                assert!(!is_one_place || (before != after) == (here == 1), "{a:?} {b:?}");
            }
        }
        for found in &found {
            assert_at(a.at(found.along[0]), found.point, 1e-13);
            assert_at(b.at(found.along[1]), found.point, 1e-13);
        }
        assert_eq!(b.intersections(&a, Rules::EXACT).len(), found.len());
        total += found.len();
    });
    assert!(total > 150);
}

#[test]
fn distances_are_the_least_of_any_samples() {
    for_seeds(150, |rng| {
        let [a, b] = [(); 2].map(|()| any_curve(rng, Vec2::ZERO, 1.0));
        let (gap, target) = (a.gap(&b), point(rng, 2.0));
        let least =
            |distance: &dyn Fn(Vec2) -> f64| samples(&a).into_iter().map(distance).fold(f64::MAX, f64::min);
        for (ours, sampled) in [
            (a.nearest(target).distance, least(&|point| (point - target).length())),
            (gap.distance, least(&|point| b.nearest(point).distance)),
        ] {
            assert!(ours <= sampled + 1e-13 && sampled <= ours + a.length() / SAMPLES as f64);
        }
        assert_about((gap.points[0] - gap.points[1]).length(), gap.distance, 1e-13);
    });
}

#[test]
fn survey_coordinates_change_no_parameter() {
    for_seeds(300, |rng| {
        let [p, q, r] = [(); 3].map(|()| Vec2::new(rng.integer(999), rng.integer(999)) / 1024.0);
        let (radius, bulge) = (rng.between(0.1, 1.0), rng.between(-2.0, 2.0));
        let [near, far] = [Vec2::ZERO, Vec2::new(500_000.0, 9_000_000.0)].map(|origin| {
            let arc = Curve::arc(origin + p, radius, 1.0, 5.0).unwrap();
            arc.intersections(&Curve::bulged(origin + q, origin + r, bulge).unwrap(), Rules::EXACT)
        });
        assert_eq!(kinds(&near), kinds(&far));
        near.iter().zip(&far).for_each(|(near, far)| assert_at(near.along.into(), far.along, 1e-12));
    });
}

#[test]
fn the_index_finds_what_trying_every_pair_finds() {
    for_seeds(8, |rng| {
        let rules = within(rng.pick(&[0.0, 0.05]));
        let mut curves = vec![Curve::line(point(rng, 5.0), point(rng, 1.0)).unwrap()];
        for _ in 0..rng.below(150) {
            let near = point(rng, 8.0) * rng.pick(&[1.0, 1.0, 0.1, 1e6]);
            curves.push(any_curve(rng, near, 1.0));
        }
        let (set, few) = (CurveSet::new(curves.clone()), CurveSet::new(curves[..curves.len() / 3].to_vec()));
        let meetings =
            |a: usize, b: usize| curves[a].intersections(&curves[b], rules).into_iter().map(move |_| [a, b]);
        let pairs = || (0..curves.len()).flat_map(|a| (0..curves.len()).map(move |b| (a, b)));
        for (found, wanted) in [
            (set.intersections(rules), &(|a, b| a < b) as &dyn Fn(usize, usize) -> bool),
            (few.intersections_with(&set, rules), &|a, _| a < few.curves().len()),
        ] {
            let mut found: Vec<_> = found.iter().map(|pair| pair.curves).collect();
            found.sort_unstable();
            let expected: Vec<_> =
                pairs().filter(|&(a, b)| wanted(a, b)).flat_map(|(a, b)| meetings(a, b)).collect();
            assert_eq!(found, expected);
        }
        let probe = any_curve(rng, Vec2::ZERO, 3.0);
        let near = (0..curves.len()).filter(|&number| probe.gap(&curves[number]).distance <= 0.5);
        assert_eq!(set.near(&probe, 0.5), near.collect::<Vec<_>>());
    });
    assert_eq!(CurveSet::new(Vec::new()).intersections(Rules::EXACT), []);
}

#[test]
fn split_pieces_chain_up_keep_their_length_and_cross_nothing() {
    for_seeds(40, |rng| {
        let curves: Vec<_> = (0..8).map(|_| any_curve(rng, Vec2::ZERO, 1.0)).collect();
        let split = CurveSet::new(curves.clone()).split(Rules::EXACT);
        for (curve, pieces) in curves.iter().zip(&split) {
            assert_about(pieces.iter().map(Curve::length).sum(), curve.length(), 1e-12);
            assert!(pieces.windows(2).all(|pair| pair[0].at(1.0) == pair[1].at(0.0)));
        }
        let left = CurveSet::new(split.concat()).intersections(within(1e-10));
        assert!(left.iter().all(|pair| pair.intersection.kind == Kind::Touch));
    });
}
