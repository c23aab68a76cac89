//! A conservative ray test for convex primitives, which answers as the triangle test does: a certain miss, a certain
//! hit within an interval, or doubtful.
//!
//! The ray is clipped to the shape grown by a padding, and to the shape shrunk by it. If it misses the outer shape it
//! misses the true one. If it passes through the inner shape, then by convexity it enters the true one between its
//! entries into the two, and leaves it likewise.
//!
//! # Error bound
//! Each computed crossing is exact for a ray and a shape that are moved by a few `f64` roundings of `|origin| + size`.
//! The `t` that deciding code gives is within `PARAMETER_ERROR` of the true one, which along the ray is at most that
//! share of the same length. The padding is eight times as much, plus an allowance for the origin's own error.

use super::query::RayQuery;
use super::ray::PARAMETER_ERROR;
use super::transform::LocalRay;
use super::wide::splat_all;
use crate::math::{Bounds, Real, Reals, Vec3};

/// No hit is certain within this many times the origin's error of the origin.
pub(crate) const CLEARANCE: f64 = (1u64 << 20) as f64;

/// Inverse directions are cut off at this size, so that no product is NaN. No hit is certain beyond `FARTHEST`, and up
/// to there the cut moves a ray by less than `LEAST_PADDING`. Only a plane can be hit so far away.
const LARGEST_INVERSE: f64 = 1e200;
const FARTHEST: f64 = 1e130;
const LEAST_PADDING: f64 = 1e-60;

/// A ray along a tube is tilted by this slope, which moves it by far less than the padding.
const LEAST_TILT: f64 = 1.0 / (1u64 << 60) as f64;

/// A shape about the origin of its own space.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Primitive {
    /// Its half-size.
    Cuboid(Vec3),
    /// In the XY plane, facing +Z. Rays pass through the back of a one-sided one.
    Rectangle {
        half: [f64; 2],
        is_one_sided: bool,
    },
    /// All below `y = 0`.
    Plane,
    /// All within `radius` of the Y axis from `-half` to `half`. With no `half` it is a sphere.
    Capsule {
        radius: f64,
        half: f64,
    },
    Cylinder {
        radius: f64,
        half: f64,
    },
}

/// What is known of the first hit in range, for one ray or a vector of them.
pub(super) struct PrimitiveTest<R: Real> {
    /// There is certainly a hit that can be deferred.
    pub(super) is_certain: R::Mask,
    pub(super) is_doubtful: R::Mask,
    /// Whether a certain hit is on a back face, and bounds on its `t`.
    pub(super) is_back: R::Mask,
    pub(super) bounds: [R; 2],
}

/// The parameters from which and to which a line is within a shape. It misses if `exit < entry`.
#[derive(Clone, Copy)]
struct Span<R> {
    entry: R,
    exit: R,
}

/// A line's spans in the outer and the inner shape.
#[derive(Clone, Copy)]
struct Spans<R> {
    outer: Span<R>,
    inner: Span<R>,
}

impl Primitive {
    /// The box that a cuboid, a rectangle or a plane fills.
    #[inline(always)]
    pub(crate) fn as_box(&self) -> Option<Bounds> {
        let far = f64::INFINITY;
        match *self {
            Self::Cuboid(half) => Some(Bounds { min: -half, max: half }),
            Self::Rectangle { half: [x, y], .. } => Some(Bounds::around(Vec3::ZERO, Vec3::new(x, y, 0.0))),
            Self::Plane => Some(Bounds { min: Vec3::splat(-far), max: Vec3::new(far, 0.0, far) }),
            Self::Capsule { .. } | Self::Cylinder { .. } => None,
        }
    }

    /// A small number that is the same for primitives which differ only in their [dimensions](Self::dimensions).
    #[inline(always)]
    pub(super) fn kind(&self) -> u32 {
        match *self {
            Self::Cuboid(_) => 0,
            Self::Rectangle { is_one_sided, .. } => 1 + u32::from(is_one_sided),
            Self::Plane => 3,
            Self::Capsule { half, .. } => 4 + u32::from(half == 0.0),
            Self::Cylinder { .. } => 6,
        }
    }

    /// The fields that are lengths, in their order, and then zeros.
    #[inline(always)]
    pub(super) fn dimensions(&self) -> [f64; 3] {
        match *self {
            Self::Cuboid(half) => half.to_array(),
            Self::Rectangle { half: [x, y], .. } => [x, y, 0.0],
            Self::Plane => [0.0; 3],
            Self::Capsule { radius, half } | Self::Cylinder { radius, half } => [radius, half, 0.0],
        }
    }

    /// `ends` are the `near`, `far` and `defer_before` of a `TraversalRay`.
    #[inline(always)]
    pub(super) fn test<R: Real>(
        &self,
        ray: (&LocalRay<R>, R),
        query: &RayQuery<'_>,
        ends: [R; 3],
    ) -> PrimitiveTest<R> {
        self.test_resized(splat_all(ends[0], &self.dimensions()), ray, query, ends)
    }

    /// [`test`](Self::test) for primitives of this [kind](Self::kind) with other `dimensions`, one for each ray.
    #[inline(always)]
    pub(super) fn test_resized<R: Real>(
        &self,
        dimensions: [R; 3],
        (ray, origin_error): (&LocalRay<R>, R),
        query: &RayQuery<'_>,
        [near, far, defer_before]: [R; 3],
    ) -> PrimitiveTest<R> {
        let (zero, [x, y, z]) = (near.constant(0.0), dimensions);
        let (yes, size) = (zero.is_below(zero.constant(1.0)), (x + y).greater(z));
        let padding = (ray.origin.max_abs() + size).times(8.0 * PARAMETER_ERROR)
            + origin_error.times(2.0 * CLEARANCE).plus(LEAST_PADDING);
        let (near_at_most, far_at_least) =
            (near.lesser(zero.constant(FARTHEST)), far.greater(zero.constant(-FARTHEST)));

        let (outer, passes_through, mut has_front, mut has_back, front, back);
        let faces = query.faces_of(matches!(self, Self::Rectangle { is_one_sided: true, .. }));
        if let Self::Rectangle { .. } = self {
            // It has no inner shape, so the ray has to cross the padded sheet within its shrunken sides.
            let sides = slab(ray, 0, [-x, x], padding).within(slab(ray, 1, [-y, y], padding));
            let sheet = slab(ray, 2, [zero; 2], padding).outer;
            outer = sides.outer.within(sheet);
            passes_through = sides.inner.entry.is_below(sheet.entry) & sheet.exit.is_below(sides.inner.exit);
            has_front = ray.direction.0[2].is_below(zero);
            (has_back, front, back) = (!has_front, [sheet.entry, sheet.exit], [sheet.entry, sheet.exit]);
        } else {
            let spans = self.spans(dimensions, ray, padding);
            let inner =
                spans.inner.within(Span { entry: zero.constant(-FARTHEST), exit: zero.constant(FARTHEST) });
            (outer, passes_through) = (spans.outer, inner.entry.is_below(inner.exit));
            (front, back) = ([outer.entry, spans.inner.entry], [spans.inner.exit, outer.exit]);
            (has_front, has_back) = (yes, yes);
        }
        if !faces.has(false) {
            has_front = !yes;
        }
        if !faces.has(true) {
            has_back = !yes;
        }

        let is_front = has_front & !front[1].is_below(near_at_most);
        let (low, high) = (R::select(is_front, front[0], back[0]), R::select(is_front, front[1], back[1]));
        let is_in_reach = !(outer.exit.is_below(outer.entry.greater(near_at_most))
            | far_at_least.is_below(outer.entry))
            & zero.is_below(ray.direction.max_abs());
        let may_hit_face = (is_front | has_back) & !far_at_least.is_below(low);
        let is_possible = is_in_reach & (may_hit_face | !passes_through);
        let is_certain = is_possible
            & passes_through
            & near.greater(zero.constant(-FARTHEST)).is_below(low)
            & high.is_below(defer_before.lesser(zero.constant(FARTHEST)));
        PrimitiveTest {
            is_certain,
            is_doubtful: is_possible & !is_certain,
            is_back: !is_front,
            bounds: [low, high],
        }
    }

    #[inline(always)]
    fn spans<R: Real>(&self, dimensions: [R; 3], ray: &LocalRay<R>, padding: R) -> Spans<R> {
        let ([x, y, z], [radius, half, _], zero) = (dimensions, dimensions, padding.constant(0.0));
        match *self {
            Self::Cuboid(_) => slab(ray, 0, [-x, x], padding)
                .within(slab(ray, 1, [-y, y], padding))
                .within(slab(ray, 2, [-z, z], padding)),
            Self::Rectangle { .. } => unreachable!("`test_resized` deals with it"),
            Self::Plane => slab(ray, 1, [zero.constant(f64::NEG_INFINITY), zero], padding),
            Self::Cylinder { .. } => tube(ray, radius, padding).within(slab(ray, 1, [-half, half], padding)),
            Self::Capsule { half: 0.0, .. } => ball(ray.origin, ray.direction, radius, padding),
            Self::Capsule { .. } => {
                let end = Reals([zero, half, zero]);
                let body = tube(ray, radius, padding).within(slab(ray, 1, [-half, half], zero));
                body.joined(ball(ray.origin.minus(end), ray.direction, radius, padding)).joined(ball(
                    ray.origin.plus_scaled(end, padding.constant(1.0)),
                    ray.direction,
                    radius,
                    padding,
                ))
            }
        }
    }
}

impl<R: Real> Span<R> {
    #[inline(always)]
    fn within(self, other: Self) -> Self {
        Self { entry: self.entry.greater(other.entry), exit: self.exit.lesser(other.exit) }
    }

    /// The span in the convex union of two shapes.
    #[inline(always)]
    fn joined(self, other: Self) -> Self {
        let (first, second) =
            (self.or_miss(self.entry.is_below(self.exit)), other.or_miss(other.entry.is_below(other.exit)));
        Self { entry: first.entry.lesser(second.entry), exit: first.exit.greater(second.exit) }
    }

    #[inline(always)]
    fn or_miss(self, is_hit: R::Mask) -> Self {
        let endless = self.entry.constant(f64::INFINITY);
        Self { entry: R::select(is_hit, self.entry, endless), exit: R::select(is_hit, self.exit, -endless) }
    }
}

impl<R: Real> Spans<R> {
    #[inline(always)]
    fn within(self, other: Self) -> Self {
        Self { outer: self.outer.within(other.outer), inner: self.inner.within(other.inner) }
    }

    #[inline(always)]
    fn joined(self, other: Self) -> Self {
        Self { outer: self.outer.joined(other.outer), inner: self.inner.joined(other.inner) }
    }
}

/// The space between two walls across an axis.
#[inline(always)]
fn slab<R: Real>(ray: &LocalRay<R>, axis: usize, [low, high]: [R; 2], padding: R) -> Spans<R> {
    let (origin, largest) = (ray.origin.0[axis], padding.constant(LARGEST_INVERSE));
    let inverse = (padding.constant(1.0) / ray.direction.0[axis]).greater(-largest).lesser(largest);
    let (low, high) = ((low - origin) * inverse, (high - origin) * inverse);
    let (entry, exit, margin) = (low.lesser(high), low.greater(high), padding * inverse.abs());
    Spans {
        outer: Span { entry: entry - margin, exit: exit + margin },
        inner: Span { entry: entry + margin, exit: exit - margin },
    }
}

/// The endless tube about Y.
#[inline(always)]
fn tube<R: Real>(ray: &LocalRay<R>, radius: R, padding: R) -> Spans<R> {
    let ([x, _, z], [dx, _, dz], zero) = (ray.origin.0, ray.direction.0, padding.constant(0.0));
    let dx = dx.abs().greater(ray.direction.max_abs().times(LEAST_TILT)) * dx.sign();
    ball(Reals([x, zero, z]), Reals([dx, zero, dz]), radius, padding)
}

/// Measuring from the point of closest approach avoids the cancellation of the textbook discriminant.
#[inline(always)]
fn ball<R: Real>(origin: Reals<R>, direction: Reals<R>, radius: R, padding: R) -> Spans<R> {
    let (zero, inverse) = (padding.constant(0.0), padding.constant(1.0) / direction.dot(direction));
    let middle = -origin.dot(direction) * inverse;
    let closest = origin.plus_scaled(direction, middle);
    let distance_squared = closest.dot(closest);
    Spans {
        outer: chord(middle, inverse, distance_squared, radius + padding),
        inner: chord(middle, inverse, distance_squared, (radius - padding).greater(zero)),
    }
}

#[inline(always)]
fn chord<R: Real>(middle: R, inverse_speed_squared: R, distance_squared: R, radius: R) -> Span<R> {
    let (zero, excess) = (radius.constant(0.0), radius * radius - distance_squared);
    let half = (excess.greater(zero) * inverse_speed_squared).sqrt();
    Span { entry: middle - half, exit: middle + half }.or_miss(zero.is_below(excess))
}
