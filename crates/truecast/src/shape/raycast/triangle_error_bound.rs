//! The ray-triangle test in `f64`, and the derivation of its error bound.
//!
//! This is a floating-point filter. It computes the test with ordinary rounding, and also a bound on how wrong each
//! value can be. It reports a hit or a miss only if no error within the bounds could change that answer. Otherwise
//! `triangle.rs` decides with exact arithmetic. (BVH traversal has an earlier, coarser `f32` filter with a bound of
//! its own, in the `accel` module.)
//!
//! # The test
//!
//! The triangle has the corners `a`, `b` and `c`, and the line has the origin `o` and the direction `d`. With
//! `ab = b - a`, `ac = c - a` and `offset = a - o`, Cramer's rule gives the same quantities as in the Möller-Trumbore
//! test:
//!
//! ```text
//! height      = offset . (ab x ac)
//! determinant =      d . (ab x ac)        t = height / determinant
//! weight_b    =     ac . (offset x d)     u = weight_b / determinant
//! weight_c    =    -ab . (offset x d)     v = weight_c / determinant
//! weight_a    = determinant - weight_b - weight_c
//! ```
//!
//! The three weights are the edge functions of the edges opposite each corner. The code multiplies them by the
//! determinant's sign, so that all three are positive when the line passes inside the triangle.
//!
//! # The error bound
//!
//! Here `|x|` is the largest absolute component of `x`, and one *rounding* is a relative error of 2^-53.
//!
//! 1. **A triple product.** The first four quantities have the form `x . (y x z)`. That expands into six terms, and
//!    none exceeds `|x| |y| |z|`. A term is rounded at most eight times: once in each of the three vectors, which are
//!    differences of inputs, twice in the cross product, and three times in the dot product. So the error is at most
//!    6 × 8 = 48 roundings of `|x| |y| |z|`. [`TRIPLE_ERROR`] is 50 roundings, which also covers the higher-order
//!    terms and the rounding of the bound itself. [`UNDERFLOW`] is added for products that underflow.
//! 2. **An inexact origin.** A spawned ray starts exactly on a triangle, so each coordinate of its `f64` origin may be
//!    off by some `e`. That adds up to `6 e` times the other two norms to each product that contains `offset`, and we
//!    use `7 e`. For other rays `e` is zero. With `offset_error = TRIPLE_ERROR |offset| + 7 e`, the bounds are:
//!
//!    ```text
//!    height:       offset_error |ab| |ac|
//!    determinant:  TRIPLE_ERROR |d| |ab| |ac|
//!    weight_b:     offset_error |d| |ac|
//!    weight_c:     offset_error |d| |ab|
//!    ```
//!
//! 3. **The third weight.** `weight_a` inherits the errors of the determinant and of the other two weights. Doubling
//!    their sum covers its own two subtractions. The result, `weight_error`, serves as the bound for all three weights.
//! 4. **A certain miss.** If one weight is below `-weight_error` and another is above `weight_error`, their true signs
//!    differ. This holds even if the determinant's sign is wrong, because that flips all three.
//! 5. **A certain hit.** If all three weights exceed `weight_error`, the line passes strictly inside. The hit is only
//!    accepted if its values are accurate too. The height and the determinant must each have a relative error below a
//!    fifth of [`PARAMETER_ERROR`], which keeps their quotient `t` within half of it. `weight_error` must be below
//!    [`BARYCENTRIC_ERROR`] times the determinant, and the squared length of the normal must not underflow.
//!
//! Apart from the term for underflow, every bound is proportional to the inputs, so there is no epsilon to tune. What
//! remains undecided is mostly a line that passes within rounding of an edge, is nearly parallel to the triangle,
//! starts almost in its plane, or meets a sliver.

use crate::accel::PARAMETER_ERROR;
use crate::math::{ROUNDING, Real, Reals};

/// The largest error bound that is accepted for barycentric coordinates. Their actual error is usually near 1e-15.
pub(super) const BARYCENTRIC_ERROR: f64 = 1.0 / (1u64 << 26) as f64;

/// An absolute term in each bound, which covers underflow. With supported magnitudes, underflow loses far less.
pub(super) const UNDERFLOW: f64 = 1e-200;

/// The error of a triple product, relative to the product of its three vectors' norms (step 1).
pub(super) const TRIPLE_ERROR: f64 = 50.0 * ROUNDING;

/// The outcome of the `f64` test, for one ray and triangle or for a SIMD vector of them. If neither `is_hit` nor
/// `is_miss` is set, the test could not decide.
#[derive(Clone, Copy)]
pub(crate) struct F64TriangleTest<R: Real> {
    /// The line certainly passes strictly inside the triangle, and `t`, `barycentrics` and `normal` are accurate.
    pub(crate) is_hit: R::Mask,
    /// The line certainly misses the triangle.
    pub(super) is_miss: R::Mask,
    /// The line certainly crosses the triangle's plane at a negative `t`.
    pub(super) is_behind: R::Mask,
    pub(crate) is_front: R::Mask,
    pub(crate) t: R,
    pub(crate) barycentrics: [R; 2],
    pub(crate) normal: Reals<R>,
}

impl<R: Real> F64TriangleTest<R> {
    /// Runs the test, without any branch. `origin_error` bounds the error in each coordinate of `origin`. The steps
    /// are those of the derivation at the top of this file.
    #[inline(always)]
    pub(crate) fn new(
        origin: Reals<R>,
        direction: Reals<R>,
        origin_error: f64,
        [a, b, c]: [Reals<R>; 3],
    ) -> Self {
        let (ab, ac, offset) = (b.minus(a), c.minus(a), a.minus(origin));
        let (normal, moment) = (ab.cross(ac), offset.cross(direction));
        let (height, determinant) = (offset.dot(normal), direction.dot(normal));
        let sign = determinant.sign();
        let (abs_determinant, weight_b, weight_c) =
            (determinant.abs(), ac.dot(moment) * sign, ab.dot(moment) * -sign);
        let weight_a = abs_determinant - weight_b - weight_c;

        // Steps 1 to 3: the error bounds.
        let (edge_sum, edge_product, direction_norm) =
            (ab.max_abs() + ac.max_abs(), ab.max_abs() * ac.max_abs(), direction.max_abs());
        let offset_error = offset.max_abs().times(TRIPLE_ERROR).plus(7.0 * origin_error);
        let height_error = (offset_error * edge_product).plus(UNDERFLOW);
        let determinant_error = (direction_norm.times(TRIPLE_ERROR) * edge_product).plus(UNDERFLOW);
        let weight_error = (determinant_error + offset_error * direction_norm * edge_sum).times(2.0);

        // Steps 4 and 5: what the bounds prove.
        let least = weight_a.lesser(weight_b.lesser(weight_c));
        let most = weight_a.greater(weight_b.greater(weight_c));
        let area_squared = normal.dot(normal);
        let is_accurate = height_error.is_below(height.abs().times(PARAMETER_ERROR / 5.0))
            & determinant_error.is_below(abs_determinant.times(PARAMETER_ERROR / 5.0))
            & weight_error.is_below(abs_determinant.times(BARYCENTRIC_ERROR))
            & abs_determinant.constant(UNDERFLOW).is_below(area_squared);
        let area = area_squared.sqrt();
        Self {
            is_hit: weight_error.is_below(least) & is_accurate,
            is_miss: least.is_below(-weight_error) & weight_error.is_below(most),
            is_behind: (height * sign).is_below(-height_error) & determinant_error.is_below(abs_determinant),
            is_front: determinant.is_below(determinant.constant(0.0)),
            t: height / determinant,
            barycentrics: [weight_b / abs_determinant, weight_c / abs_determinant],
            normal: Reals([normal.0[0] / area, normal.0[1] / area, normal.0[2] / area]),
        }
    }
}
