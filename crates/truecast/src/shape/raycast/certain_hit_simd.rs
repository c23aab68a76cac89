//! A SIMD version of [`CertainHit::on_triangle`] for a single ray. The four triple products of the triangle test are
//! computed in the four lanes of one vector.
//!
//! Every value comes from the same operations in the same order as in `triangle_error_bound.rs`, apart from exact
//! changes of sign. The accuracy check here is slightly stricter. So any hit that is accepted here would be
//! accepted there, with the same bits.

use super::CertainHit;
use super::triangle_error_bound::{BARYCENTRIC_ERROR, TRIPLE_ERROR, UNDERFLOW};
use crate::accel::{Double4, InstanceTransform, PARAMETER_ERROR, Simd, WorldRay, transpose};
use crate::math::Reals;

/// Computes the hit on a triangle. Each corner holds x, y and z in its first three lanes.
#[inline(always)]
pub(crate) fn certain_triangle_hit<S: Simd>(
    simd: S,
    ray: &WorldRay<f64>,
    transform: &InstanceTransform,
    [a, b, c]: [Double4<S>; 3],
) -> CertainHit<f64> {
    let [origin, direction] = transform.ray_in_lanes(simd, ray);
    // The four lanes hold the edge from `a` to `b`, the edge from `a` to `c`, the offset from the origin to `a`,
    // and the direction.
    let [x, y, z] = transpose([b - a, c - a, a - origin, direction]);
    // These lanes hold the normal, its negative, the moment `offset x direction`, and its negative.
    let (other_x, other_y, other_z) = (swap_neighbours(x), swap_neighbours(y), swap_neighbours(z));
    let (nx, ny, nz) = (y * other_z - z * other_y, z * other_x - x * other_z, x * other_y - y * other_x);
    // These lanes hold the height, then the negatives of the determinant and of the weights of `c` and `b`.
    let products = swap_halves(x) * nx + swap_halves(y) * ny + swap_halves(z) * nz;
    let [minus_t, _, v, u] = (products / products.pick::<1, 1, 1, 1>()).lanes();

    let sizes = x.abs().greater(y.abs()).greater(z.abs());
    let errors = sizes * swap_neighbours(sizes) * swap_halves(sizes);
    // The weights' error bound is twice the sum of the last three lanes, so each of those may use a sixth of the
    // allowance. Using 7 instead of 6, and 6 instead of 5 for `t`, covers the rounding of this check itself.
    let (for_t, for_weights) = (6.0 / PARAMETER_ERROR, 7.0 / BARYCENTRIC_ERROR);
    let strictness = Double4::new(simd, [for_t, for_t, for_weights, for_weights]);
    let least = errors * (strictness * Double4::new(simd, [TRIPLE_ERROR; 4]))
        + strictness * Double4::new(simd, [UNDERFLOW; 4]);
    let (sx, sy, sz) = (nx.mix::<0, 1, 2, 7>(x), ny.mix::<0, 1, 2, 7>(y), nz.mix::<0, 1, 2, 7>(z));
    let squares = sx * sx + sy * sy + sz * sz;
    let is_accurate = least.is_below(products.pick::<0, 1, 1, 1>().abs()) & (squares.lanes()[0] > UNDERFLOW);
    let margin = 2.0 * BARYCENTRIC_ERROR;
    let is_settled = is_accurate & (u > margin) & (v > margin) & (u + v < 1.0 - margin);

    let (lengths, zero) = (squares.sqrt(), Double4::new(simd, [0.0; 4]));
    let normal = nx.mix::<0, 4, 2, 6>(ny).mix::<0, 1, 4, 5>(nz) / lengths.pick::<0, 0, 0, 0>();
    let (point, normal, direction_length) = if transform.is_identity() {
        let point = origin - direction * Double4::new(simd, [minus_t; 4]);
        (point.greater(a.lesser(b).lesser(c)).lesser(a.greater(b).greater(c)), normal, lengths.lanes()[3])
    } else {
        let direction = ray.direction();
        let point = Double4::of(simd, ray.origin.0.into())
            - Double4::of(simd, direction.0.into()) * Double4::new(simd, [minus_t; 4]);
        (point, transform.world_normal_in_lanes(simd, normal), direction.dot(direction).sqrt())
    };
    let ([x, y, z, _], [nx, ny, nz, _]) = ((point + zero).lanes(), (normal + zero).lanes());
    CertainHit {
        is_settled,
        is_front: products.lanes()[1] > 0.0,
        distance: -minus_t * direction_length,
        point: Reals([x, y, z]),
        normal: Reals([nx, ny, nz]),
        barycentrics: [u, v],
    }
}

#[inline(always)]
fn swap_neighbours<S: Simd>(values: Double4<S>) -> Double4<S> {
    values.pick::<1, 0, 3, 2>()
}

#[inline(always)]
fn swap_halves<S: Simd>(values: Double4<S>) -> Double4<S> {
    values.pick::<2, 3, 0, 1>()
}
