//! A line against a triangle, decided exactly.
//!
//! The edge function of an edge from `a` to `b` is `d . ((a - o) x (b - o))`. The line meets the closed
//! triangle if no two of the three have opposite signs. A triangle without area is never met.

use std::cmp::Ordering;

use super::Line;
use super::coplanar;
use super::meeting::{Facing, Meeting};
use super::parameter::{Locus, Parameter, Witness, exact_normal};
use crate::accel::PARAMETER_ERROR;
use crate::math::exact::{Scaled, Triple, accurate, exact_sign};
use crate::math::{ROUNDING, Real, Reals, Vec3, greater, lesser};

/// The error allowed in barycentrics before exact arithmetic takes over. The usual error is near 1e-15.
pub(super) const BARYCENTRIC_ERROR: f64 = 1.0 / (1u64 << 26) as f64;

/// Covers underflow, which supported magnitudes keep far below this.
pub(super) const UNDERFLOW: f64 = 1e-200;

/// The error of a triple product, relative to the product of its vectors' largest components. See [`Plain::new`].
pub(super) const TRIPLE_ERROR: f64 = 50.0 * ROUNDING;

/// The test in plain `f64`, without a branch, for one ray and triangle or a vector of each.
#[derive(Clone, Copy)]
pub(crate) struct Plain<R: Real> {
    /// The line surely passes strictly inside, and the values below are accurate.
    pub(crate) is_hit: R::Mask,
    is_miss: R::Mask,
    /// It surely meets the triangle's plane at a negative `t`.
    is_behind: R::Mask,
    pub(crate) is_front: R::Mask,
    pub(crate) t: R,
    pub(crate) barycentrics: [R; 2],
    pub(crate) normal: Reals<R>,
}

impl<R: Real> Plain<R> {
    /// # Error bound
    /// Each quantity is a triple product: six terms, none larger than the product of the three vectors'
    /// largest components. A term suffers at most eight roundings, one in each vector and five in the
    /// product, so the error is under 48 roundings of that product; we use 50. An error `e` in the origin
    /// adds `6 e` times the other two. The third weight is a difference of the rest and inherits their
    /// errors; doubling the sum covers its own two roundings.
    #[inline(always)]
    pub(crate) fn new(
        origin: Reals<R>,
        direction: Reals<R>,
        origin_error: f64,
        [a, b, c]: [Reals<R>; 3],
    ) -> Self {
        let (ab, ac, offset) = (b.minus(a), c.minus(a), a.minus(origin));
        let (normal, moment) = (ab.cross(ac), offset.cross(direction));
        let (height, total) = (offset.dot(normal), direction.dot(normal));
        let sign = total.sign();
        let (size, weight_b, weight_c) = (total.abs(), ac.dot(moment) * sign, ab.dot(moment) * -sign);
        let weight_a = size - weight_b - weight_c;

        let (edge, edges, speed) =
            (ab.max_abs() + ac.max_abs(), ab.max_abs() * ac.max_abs(), direction.max_abs());
        let offset_error = offset.max_abs().times(TRIPLE_ERROR).plus(7.0 * origin_error);
        let height_error = (offset_error * edges).plus(UNDERFLOW);
        let total_error = (speed.times(TRIPLE_ERROR) * edges).plus(UNDERFLOW);
        let weight_error = (total_error + offset_error * speed * edge).times(2.0);

        let least = weight_a.lesser(weight_b.lesser(weight_c));
        let most = weight_a.greater(weight_b.greater(weight_c));
        let area_squared = normal.dot(normal);
        let is_accurate = height_error.is_below(height.abs().times(PARAMETER_ERROR / 5.0))
            & total_error.is_below(size.times(PARAMETER_ERROR / 5.0))
            & weight_error.is_below(size.times(BARYCENTRIC_ERROR))
            & size.constant(UNDERFLOW).is_below(area_squared);
        let area = area_squared.sqrt();
        Self {
            is_hit: weight_error.is_below(least) & is_accurate,
            is_miss: least.is_below(-weight_error) & weight_error.is_below(most),
            is_behind: (height * sign).is_below(-height_error) & total_error.is_below(size),
            is_front: total.is_below(total.constant(0.0)),
            t: height / total,
            barycentrics: [weight_b / size, weight_c / size],
            normal: Reals([normal.0[0] / area, normal.0[1] / area, normal.0[2] / area]),
        }
    }
}

#[inline(always)]
pub(crate) fn reals(&[a, b, c]: &[Vec3; 3]) -> [Reals<f64>; 3] {
    [a.into(), b.into(), c.into()]
}

/// Whether plain `f64` shows that a line can meet a triangle only behind its origin.
///
/// A ray that starts just off a surface is too near it for `t` to be accurate, but not for its sign to be certain.
#[inline(always)]
pub(crate) fn is_behind(line: &Line<'_>, corners: &[Vec3; 3]) -> bool {
    Plain::new(line.origin.into(), line.direction.into(), line.origin_error(), reals(corners)).is_behind
}

/// Where a whole line meets a triangle.
#[inline(always)]
pub(crate) fn meet(line: &Line<'_>, corners: &[Vec3; 3]) -> Option<Meeting> {
    let plain = Plain::new(line.origin.into(), line.direction.into(), line.origin_error(), reals(corners));
    if plain.is_hit {
        let (facing, winding) = if plain.is_front { (Facing::Front, -1) } else { (Facing::Back, 1) };
        let start = Parameter { t: plain.t, locus: Locus::Face };
        Some(Meeting {
            start,
            end: None,
            normal: plain.normal.0.into(),
            barycentrics: plain.barycentrics,
            facing,
            winding,
        })
    } else if plain.is_miss {
        None
    } else {
        meet_carefully(line, corners)
    }
}

#[cold]
#[inline(never)]
fn meet_carefully(line: &Line<'_>, corners: &[Vec3; 3]) -> Option<Meeting> {
    // Only exact arithmetic can show an edge function to be zero, but a line through a corner makes two so.
    let pierced = corners.iter().position(|&corner| line.passes_through(corner));
    let opposite_edge = |corner: usize| (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
    let (mut weights, mut side) = ([Scaled::ZERO; 3], Ordering::Equal);
    for (corner, weight) in weights.iter_mut().enumerate() {
        if pierced.is_none_or(|pierced| pierced == corner) {
            *weight = line.edge_function(opposite_edge(corner));
        }
        side = side.then(weight.sign());
        if weight.sign() == side.reverse() && side.is_ne() {
            return None;
        }
    }
    let normal = unit_normal(corners)?;
    if side.is_eq() {
        return coplanar::meet(line, corners, normal);
    }
    let passes = (0..3)
        .all(|corner| !weights[corner].is_zero() || side_after_tie(line, opposite_edge(corner)) == side);
    Some(Meeting {
        start: Witness::locate(line, *corners, Locus::Face).parameter,
        end: None,
        normal,
        barycentrics: barycentrics(Scaled::proportions(weights)),
        facing: if side.is_lt() { Facing::Front } else { Facing::Back },
        winding: if passes { side as i8 } else { 0 },
    })
}

/// The tie rule: the sign that a zero edge function takes once the origin moves by `(e, e², e³)`.
///
/// That adds `(e, e², e³) . ((from - to) x d)`. It depends on the edge alone, so the triangles on both sides
/// agree without knowing of each other.
fn side_after_tie(line: &Line<'_>, (from, to): (Vec3, Vec3)) -> Ordering {
    let component = |axis| exact_sign!(Triple::between(to, from).cross_at(&line.exact_direction(), axis));
    (0..3).map(component).find(|sign| sign.is_ne()).unwrap_or(Ordering::Equal)
}

/// The unit normal, or `None` if the triangle has exactly no area.
pub(crate) fn unit_normal(&[a, b, c]: &[Vec3; 3]) -> Option<Vec3> {
    let component = |axis| accurate!(Triple::between(a, b).cross_at(&Triple::between(a, c), axis));
    Scaled::proportions([0, 1, 2].map(component)).try_normalize()
}

/// Whether a line is parallel to a triangle.
#[inline(always)]
pub(crate) fn is_edge_on(line: &Line<'_>, corners: &[Vec3; 3]) -> bool {
    // The triple product and its error bound are those of `Plain`.
    let (ab, ac) = (corners[1] - corners[0], corners[2] - corners[0]);
    let error = line.direction.max_abs() * TRIPLE_ERROR * (ab.max_abs() * ac.max_abs()) + UNDERFLOW;
    line.direction.dot(ab.cross(ac)).abs() <= error && is_exactly_edge_on(line, corners)
}

#[cold]
fn is_exactly_edge_on(line: &Line<'_>, corners: &[Vec3; 3]) -> bool {
    exact_sign!(line.exact_direction().dot(&exact_normal(corners))).is_eq()
}

/// The weights of corners 1 and 2, from all three corners' weights, which share a sign and are not all zero.
///
/// The point that they name is on an edge exactly if a weight is zero, which spawned rays rely on.
pub(super) fn barycentrics(weights: Vec3) -> [f64; 2] {
    let weights = weights.abs();
    let share = |weight: f64| {
        if weight == 0.0 { 0.0 } else { greater(weight / weights.dot(Vec3::splat(1.0)), f64::MIN_POSITIVE) }
    };
    let (second, third) = (share(weights.y), share(weights.z));
    let (mut smaller, mut larger) = (lesser(second, third), greater(second, third));
    if weights.x == 0.0 {
        // From a half up, one minus a number is exact.
        larger = larger.clamp(0.5, if smaller == 0.0 { 1.0 } else { 1f64.next_down() });
        smaller = 1.0 - larger;
    } else {
        while smaller + larger >= 1.0 {
            larger = larger.next_down();
        }
    }
    if second < third { [smaller, larger] } else { [larger, smaller] }
}
