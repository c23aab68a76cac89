//! Checks exact signs and accurate values against rational arithmetic.

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use super::*;

fn volume<N: Number>([a, b, c, d]: [Vec3; 4]) -> N {
    ExactVec3::between(a, b).cross(&ExactVec3::between(a, c)).dot(&ExactVec3::between(a, d))
}

fn rational_volume(points: [Vec3; 4]) -> BigRational {
    let at = |point: usize, axis: usize| {
        BigRational::from_float(points[point][axis]).unwrap()
            - BigRational::from_float(points[0][axis]).unwrap()
    };
    (0..3)
        .map(|i| {
            at(3, i) * (at(1, (i + 1) % 3) * at(2, (i + 2) % 3) - at(1, (i + 2) % 3) * at(2, (i + 1) % 3))
        })
        .sum()
}

#[test]
fn signs_and_values_match_rationals_from_subnormal_to_huge() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut zeros = 0;
    for round in 0..600 {
        let lowest = [0, -60, -1074][round % 3];
        let mut coordinate = || match round % 4 {
            0 => f64::from(random.i32(-1..=1)),
            _ => libm::scalbn(random.f64() - 0.5, random.i32(lowest..=60)),
        };
        let [a, b, c] = [(); 3].map(|()| Vec3::new(coordinate(), coordinate(), coordinate()));
        let points = [a, b, c, a + (b - a) * 0.25 + (c - a) * coordinate().clamp(-1.0, 1.0)];
        let truth = rational_volume(points);
        assert_eq!(exact_sign!(volume(points)), truth.cmp(&BigRational::zero()), "{points:?}");

        let value = accurate!(volume(points));
        let found = BigRational::from_float(value.value).unwrap()
            * BigRational::from_integer(2.into()).pow(value.exponent);
        if truth.is_zero() {
            zeros += 1;
            assert!(found.is_zero());
        } else {
            assert!(((found - &truth) / truth).abs().to_f64().unwrap() <= ACCURACY, "{points:?}");
        }
    }
    assert!(zeros > 50);
}

#[test]
fn quotients_survive_operands_beyond_the_range_of_f64() {
    fn cube<N: Number>(value: f64) -> N {
        N::from(value).squared() * value.into()
    }
    let tiny = libm::scalbn(1.0, -700);
    assert_eq!(accurate!(cube(3.0 * tiny)).over(accurate!(cube(tiny))), 27.0);
    assert!(accurate!(cube(-tiny)).to_f64() < 0.0);
}

#[test]
fn proportions_of_moderate_numbers_match_the_general_scaling() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let part = |()| libm::scalbn(f64::from(random.i32(-2..=2)) * random.f64(), random.i32(-340..340));
        let parts = [(); 3].map(part).map(ExtendedF64::from);
        let bits = |vector: Vec3| vector.to_array().map(f64::to_bits);
        assert_eq!(bits(ExtendedF64::proportions(parts)), bits(ExtendedF64::proportions_at_any_scale(parts)));
    }
}
