//! Finds the exact signs of a triangle's edge functions in plain `f64`, for a line that passes through or very close
//! to its edges and corners. Rays along the lattice of a voxel world or a CAD model nearly all do.
//!
//! The bound in `triangle_error_bound.rs` is proportional to the distance from the origin, so it can never prove
//! that an edge function is zero. This filter evaluates the same function in another order, with a bound for each
//! term. The *moment* of a point `p` is `d x (p - o)`, which is zero if `p` is on the line. The edge function of the
//! edge from `a` to `b` is the dot product of `b - a` with the moment of either end.
//!
//! # The error bound
//!
//! 1. A component of a moment is the difference of two products. Its *magnitude* is the sum of their absolute
//!    values. Each product is rounded at most four times: in `d`, in `p - o`, and in the two operations.
//! 2. A *lattice direction* is one whose non-zero components have the same absolute value. It is parallel to an axis,
//!    or to a diagonal of a cube or of its face. Dividing by that value changes no sign and leaves only -1, 0 and 1,
//!    so the products are exact. `p - o` is split without error into its rounded value and the remainder, and each
//!    has a moment that is rounded once. Here the magnitude is the sum of those two moments' absolute values. It is
//!    taken after the cancellation, so it is zero for a point on the line, whatever the lattice's spacing.
//! 3. The edge and the dot product add four roundings. So the error is at most eight roundings of the dot product
//!    of the absolute edge with the magnitudes. [`EDGE_ERROR`] has two more, for the rounding of the bound itself.
//! 4. If the bound is zero then every term is exactly zero, provided that no product underflows. Inputs below
//!    [`LEAST_INPUT`] are therefore left to exact arithmetic.

use std::cmp::Ordering;

use super::RayLine;
use crate::math::exact::{ExactVec3, exact_sign, two_sum};
use crate::math::{ROUNDING, Vec3};

const EDGE_ERROR: f64 = 10.0 * ROUNDING;

/// Numbers of at least this size differ by 1e-86 or more, and a product of three such differences does not underflow.
const LEAST_INPUT: f64 = 1e-70;

/// The rounded moment of a point, and the magnitudes that bound its error.
#[derive(Clone, Copy)]
struct Moment {
    value: Vec3,
    magnitude: Vec3,
}

/// The moments of a triangle's corners about a line.
pub(super) struct CornerMoments<'a> {
    origin: Vec3,
    corners: &'a [Vec3; 3],
    moments: [Moment; 3],
    /// The signs of the direction's components, if it is a lattice direction.
    lattice_direction: Option<Vec3>,
}

impl<'a> CornerMoments<'a> {
    /// Returns `None` if the bound does not apply, because the line's origin is rounded or an input is tiny.
    #[inline(always)]
    pub(super) fn new(line: &RayLine<'_>, corners: &'a [Vec3; 3]) -> Option<Self> {
        let is_tiny = |value: f64| (value.abs() < LEAST_INPUT) & (value != 0.0);
        let has_tiny = |vector: Vec3| is_tiny(vector.x) | is_tiny(vector.y) | is_tiny(vector.z);
        let (origin, &[a, b, c]) = (line.origin, corners);
        let aim = line.end.unwrap_or(line.direction);
        if line.triangle_origin.is_some()
            | has_tiny(origin)
            | has_tiny(aim)
            | has_tiny(a)
            | has_tiny(b)
            | has_tiny(c)
        {
            return None;
        }
        let lattice_direction = lattice_direction(line);
        let moments = match lattice_direction {
            Some(signs) => [
                Moment::on_lattice(signs, origin, a),
                Moment::on_lattice(signs, origin, b),
                Moment::on_lattice(signs, origin, c),
            ],
            None => [Moment::new(line, a), Moment::new(line, b), Moment::new(line, c)],
        };
        Some(Self { origin, corners, moments, lattice_direction })
    }

    /// Whether a corner is known to lie exactly on the line. `false` means "not known".
    #[inline(always)]
    pub(super) fn is_on_line(&self, corner: usize) -> bool {
        self.moments[corner].magnitude == Vec3::ZERO
    }

    /// The exact sign of the edge function of the edge opposite `corner`, or `None` if this filter cannot tell.
    #[inline(always)]
    pub(super) fn edge_sign(&self, corner: usize) -> Option<Ordering> {
        let (from, to) = ((corner + 1) % 3, (corner + 2) % 3);
        let edge = self.corners[to] - self.corners[from];
        self.moments[from]
            .sign_along(edge)
            .or_else(|| self.moments[to].sign_along(edge))
            .or_else(|| self.cancelling_edge_sign(self.corners[from], self.corners[to]))
    }

    /// Decides an edge function whose terms cancel, as they do where a line crosses the diagonal of a square face.
    /// If the moment has no rounding error, what remains is of degree two, and double-double products hold it exactly.
    #[inline(never)]
    fn cancelling_edge_sign(&self, from: Vec3, to: Vec3) -> Option<Ordering> {
        let (signs, (offset, remainder)) = (self.lattice_direction?, split_difference(from, self.origin));
        let sum_or_nan = |a: f64, b: f64| match two_sum(a, b) {
            (sum, 0.0) => sum,
            _ => f64::NAN,
        };
        let component = |i: usize, j: usize| {
            let part = |vector: Vec3| sum_or_nan(signs[i] * vector[j], -signs[j] * vector[i]);
            sum_or_nan(part(offset), part(remainder))
        };
        let moment = Vec3::new(component(1, 2), component(2, 0), component(0, 1));
        moment.is_finite().then(|| exact_sign!(ExactVec3::between(from, to).dot(&moment.into())))
    }
}

impl Moment {
    /// Step 1 of the derivation.
    #[inline(always)]
    fn new(line: &RayLine<'_>, point: Vec3) -> Self {
        let offset = point - line.origin;
        let (d, p) = (line.direction.abs(), offset.abs());
        let magnitude = Vec3::new(d.y * p.z + d.z * p.y, d.z * p.x + d.x * p.z, d.x * p.y + d.y * p.x);
        Self { value: line.direction.cross(offset), magnitude }
    }

    /// Step 2 of the derivation.
    #[inline(always)]
    fn on_lattice(signs: Vec3, origin: Vec3, point: Vec3) -> Self {
        let (offset, remainder) = split_difference(point, origin);
        let (high, low) = (signs.cross(offset), signs.cross(remainder));
        Self { value: high + low, magnitude: high.abs() + low.abs() }
    }

    /// The sign of the dot product with `edge`, if it is certain (steps 3 and 4).
    #[inline(always)]
    fn sign_along(&self, edge: Vec3) -> Option<Ordering> {
        let (value, error) = (edge.dot(self.value), edge.abs().dot(self.magnitude) * EDGE_ERROR);
        (value.abs() >= error).then(|| (value > 0.0).cmp(&(value < 0.0)))
    }
}

/// `to - from` as its rounded value and the remainder, which add up to the exact difference.
#[inline(always)]
fn split_difference(to: Vec3, from: Vec3) -> (Vec3, Vec3) {
    let (x, y, z) = (two_sum(to.x, -from.x), two_sum(to.y, -from.y), two_sum(to.z, -from.z));
    (Vec3::new(x.0, y.0, z.0), Vec3::new(x.1, y.1, z.1))
}

/// The signs of the components of the line's exact direction, if it is a lattice direction.
#[inline(always)]
fn lattice_direction(line: &RayLine<'_>) -> Option<Vec3> {
    let (direction, size) = (line.direction, line.direction.max_abs());
    let sign = |value: f64| f64::from(i8::from(value > 0.0) - i8::from(value < 0.0));
    let signs = Vec3::new(sign(direction.x), sign(direction.y), sign(direction.z));
    // A segment's direction is rounded, so the remainders must be in the same proportions.
    let has_equal_remainders = |end: Vec3| {
        let (remainder, axis) = (split_difference(end, line.origin).1, direction.longest_axis());
        signs * (remainder[axis] * signs[axis]) == remainder
    };
    (signs * size == direction && line.end.is_none_or(has_equal_remainders)).then_some(signs)
}
