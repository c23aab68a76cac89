//! Checks the closed form for segments and triangles against GJK and EPA.

use super::{Convex, ConvexPair, Core, epa, gjk, segment_triangle};
use crate::math::Vec3;

#[test]
fn closed_forms_agree_with_gjk_and_epa() {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut overlaps = 0;
    for round in 0..20_000 {
        // Integer coordinates produce parallel edges, and ties between features.
        let is_whole = round % 3 == 0;
        let size = if is_whole { 1.0 } else { [1e-3, 1.0, 2.0, 1e4][rng.usize(..4)] };
        let mut number = || if is_whole { f64::from(rng.i8(-2..=2)) } else { rng.f64() * 2.0 - 1.0 };
        let mut point = || Vec3::new(number(), number(), number());
        let [a, b, c] = [point() * size, point() * size, point() * size];
        let near = [a, (a + b) * 0.5, (a + b + c + c) * 0.25, Vec3::ZERO][round / 3 % 4] + point();
        let mover = Convex::capsule(Vec3::ZERO, if round % 5 == 0 { Vec3::ZERO } else { point() }, 0.25);
        let target = Convex::triangle([a - near, b - near, c - near], false);
        let (Core::Triangle(front), pair) = (target.core, ConvexPair { mover: &mover, target: &target })
        else {
            continue;
        };
        let (closed, searched) =
            (segment_triangle::gap(&pair, front), gjk::gap(&pair).unwrap_or_else(|_| epa::overlap(&pair)));
        let error = (closed.distance - searched.distance).abs();
        assert!(
            searched.converged && error <= 4.0 * pair.rounding_error(),
            "{mover:?} {target:?}\n{closed:?}\n{searched:?}"
        );
        overlaps += usize::from(closed.distance < 0.0);
    }
    assert!(overlaps > 1000);
}
