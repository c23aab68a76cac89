//! Checks the shortcuts for lines through edges and corners against the general exact formulas, and counts the big
//! numbers that such lines need.

use fastrand::Rng;

use super::edge_signs::CornerMoments;
use super::known_coordinates::KnownCoordinates;
use super::parameter::ExactFormula;
use super::{ExactParameter, Parameter, RawHit, RayLine, cuboid, triangle};
use crate::math::exact::{BIG_EVALUATIONS, ExactVec3, ExtendedF64, accurate};
use crate::math::{Bounds, Vec3};
use crate::shape::predicates::{exact_normal, unit_normal};

/// Maps a whole number to a coordinate.
type Lattice = fn(f64) -> f64;

/// Whole numbers, tenths in both precisions, survey coordinates, and two scales at which products underflow.
const LATTICES: [Lattice; 6] =
    [|n| n, |n| n * 0.1, |n| f64::from(n as f32 * 0.1), |n| 4e6 + n * 0.3, |n| n * 1.1e-69, |n| n * 1e-160];

fn point(random: &mut Rng, reach: i32) -> Vec3 {
    [(); 3].map(|()| f64::from(random.i32(-reach..=reach))).into()
}

fn on(lattice: Lattice, point: Vec3) -> Vec3 {
    point.to_array().map(lattice).into()
}

/// A line through a point of the lattice, or halfway between two, near the origin.
fn line(random: &mut Rng, lattice: Lattice) -> RayLine<'static> {
    let reach = [1, 1, 1, 3][random.usize(..4)];
    let step = std::iter::repeat_with(|| point(random, reach)).find(|&step| step != Vec3::ZERO).unwrap();
    let target = point(random, 1) * [1.0, 0.5][random.usize(..2)];
    let origin = on(lattice, target - step * f64::from(random.i32(0..40)));
    let end = random.bool().then(|| on(lattice, target + step * 3.0));
    let direction = end.map_or(step * [1.0, 0.7][random.usize(..2)], |end| end - origin);
    RayLine { origin, direction, end, triangle_origin: None }
}

/// A triangle near the origin, which is perpendicular to an axis half of the time.
fn corners(random: &mut Rng, lattice: Lattice) -> [Vec3; 3] {
    let (mut corners, axis) = ([(); 3].map(|()| point(random, 1)), random.usize(..6));
    if axis < 3 {
        (corners[1][axis], corners[2][axis]) = (corners[0][axis], corners[0][axis]);
    }
    corners.map(|corner| on(lattice, corner))
}

fn for_lines(count: usize, mut check: impl FnMut(&mut Rng, Lattice, RayLine<'static>)) {
    let random = &mut Rng::with_seed(1);
    for lattice in LATTICES.into_iter().cycle().take(count) {
        let line = line(random, lattice);
        check(random, lattice, line);
    }
}

#[test]
fn quick_signs_and_values_match_the_general_formulas() {
    let mut zeros = 0;
    for_lines(12_000, |random, lattice, line| {
        let corners = corners(random, lattice);
        let moments = CornerMoments::new(&line, &corners);
        for corner in 0..3 {
            let (from, to) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
            let value = accurate!(
                line.exact_direction().dot(&line.exact_offset(from).cross(&ExactVec3::between(from, to)))
            );
            assert_eq!(line.edge_function((from, to)).to_f64(), value.to_f64(), "{line:?} {corners:?}");
            let cross = accurate!(line.exact_offset(from).cross_at(&ExactVec3::between(from, to), corner));
            let quick = line.cross_component(from - line.origin, to - from, corner);
            assert!(quick.is_none_or(|quick| quick.to_f64() == cross.to_f64()), "{line:?} {corners:?}");
            let Some(moments) = &moments else { continue };
            assert!(
                moments.edge_sign(corner).is_none_or(|sign| sign == value.sign()),
                "{line:?} {corners:?}"
            );
            assert!(!moments.is_on_line(corner) || line.passes_through(corners[corner]));
            zeros += usize::from(moments.edge_sign(corner).is_some_and(|sign| sign.is_eq()));
        }
        let normal = [0, 1, 2].map(|axis| accurate!(exact_normal(&corners).0[axis]));
        assert_eq!(unit_normal(&corners), ExtendedF64::proportions(normal).try_normalize(), "{corners:?}");

        let slow = triangle::intersect_given(&line, &corners, [None; 3], [false; 3]);
        assert_eq!(format!("{:?}", triangle::intersect_exactly(&line, &corners)), format!("{slow:?}"));
    });
    assert!(zeros > 3000, "only {zeros} edge functions were proved zero");
}

#[test]
fn quick_orders_match_cross_multiplication() {
    let (mut ties, mut skipped) = (0, 0);
    for_lines(1500, |random, lattice, line| {
        let hits: Vec<_> =
            (0..12).filter_map(|_| RawHit::on_triangle(line, 0, corners(random, lattice))).collect();
        // A crossing of a face is described by the face's plane, whatever simpler formula was found for it.
        let general = |hit: &RawHit<'static>| {
            let start = hit.intersection.start;
            let formula = if hit.intersection.end.is_none() { ExactFormula::Face } else { start.formula };
            hit.exact_parameter(Parameter { formula, ..start })
        };
        for (a, b) in hits.iter().flat_map(|a| hits.iter().map(move |b| (a, b))) {
            let (first, second) = (a.intersection.start, b.intersection.start);
            let order = ExactParameter::compare_fractions(&general(a), &general(b));
            assert_eq!(
                first.compare(second, || [a.exact_parameter(first), b.exact_parameter(second)]),
                order
            );
            let known = KnownCoordinates::of(a, first);
            let is_skipped = known.is_some_and(|known| known.is_at_or_before(line.direction, &b.points));
            assert!(!is_skipped || order.is_le(), "{a:?} {b:?}");
            if a.points != b.points {
                (ties, skipped) = (ties + usize::from(order.is_eq()), skipped + usize::from(is_skipped));
            }
        }
    });
    assert!(ties > 500 && skipped > 500, "{ties} ties, {skipped} skipped");
}

#[test]
fn lines_through_the_corner_of_a_voxel_need_no_big_numbers() {
    let (random, mut hits) = (&mut Rng::with_seed(2), 0);
    for lattice in LATTICES[..3].iter().copied().cycle().take(600) {
        // The corner has equal coordinates, so that diagonals pass exactly through it on any of the lattices.
        let (corner, back) = (Vec3::splat(f64::from(random.i32(1..30))), f64::from(random.i32(1..90)));
        let step: Vec3 = [0, 1, 2].map(|axis| f64::from(axis == 0 || random.bool())).into();
        let origin = on(lattice, corner - step * back);
        let line = RayLine { origin, direction: step * 0.7, end: None, triangle_origin: None };
        let sides = [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)];
        let halves = sides.into_iter().flat_map(|(u, v)| [[Vec3::ZERO, u, u + v], [Vec3::ZERO, u + v, v]]);
        let faces = halves.map(|offsets| offsets.map(|offset| on(lattice, corner + offset)));
        let found: Vec<_> = faces.filter_map(|corners| RawHit::on_triangle(line, 0, corners)).collect();
        for pair in found.windows(2) {
            let [a, b] = [0, 1].map(|n| pair[n].exact_parameter(pair[n].intersection.start));
            assert!(a.parameter.compare(b.parameter, || [a, b]).is_eq());
        }
        let bounds = Bounds { min: on(lattice, corner), max: on(lattice, corner + Vec3::splat(1.0)) };
        hits += found.len() + usize::from(cuboid::intersect(&line, bounds)[0].is_some());
    }
    assert_eq!((hits, BIG_EVALUATIONS.get()), (600 * 7, 0));
}
