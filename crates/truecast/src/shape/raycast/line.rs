//! A ray's supporting line in one shape's local space, with exact forms of its origin and direction.

use super::triangle_error_bound::{TRIPLE_ERROR, UNDERFLOW};
use crate::accel::WorldRay;
use crate::math::exact::{ACCURACY, ExactVec3, ExtendedF64, Number, accurate, exact_sign};
use crate::math::{Pose, ROUNDING, Ray, Vec3};

/// The points `origin + t direction`, in a shape's local space. A point has the same `t` in every space.
///
/// `origin` is rounded if the ray was spawned from a triangle, and `direction` is rounded if it is a segment.
/// Decisions use [`exact_origin`](Self::exact_origin) and [`exact_direction`](Self::exact_direction) instead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RayLine<'a> {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    /// A segment's end, where `t` is 1.
    pub(crate) end: Option<Vec3>,
    /// The exact origin of a ray that was spawned from a triangle.
    pub(crate) triangle_origin: Option<&'a TrianglePoint>,
}

/// A point that is exactly on a triangle, stored as barycentric coordinates. A point with `f64` coordinates would
/// nearly always be slightly above or below it. Spawned rays start from such a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TrianglePoint {
    pub(crate) corners: [Vec3; 3],
    pub(crate) barycentrics: [f64; 2],
    /// A bound on the error of each coordinate of [`rounded`](Self::rounded).
    pub(crate) error: f64,
}

impl TrianglePoint {
    #[inline(always)]
    pub(crate) fn new(corners: [Vec3; 3], barycentrics: [f64; 2]) -> Self {
        let [a, b, c] = corners;
        let extent = (b - a).max_abs() + (c - a).max_abs();
        // Each edge's term is rounded three times, and the final sum once. The last term covers underflow.
        Self {
            corners,
            barycentrics,
            error: ROUNDING * (2.0 * a.max_abs() + 5.0 * extent) + f64::MIN_POSITIVE,
        }
    }

    #[inline(always)]
    pub(crate) fn rounded(&self) -> Vec3 {
        let ([a, b, c], [u, v]) = (self.corners, self.barycentrics);
        a + ((b - a) * u + (c - a) * v)
    }
}

impl RayLine<'_> {
    #[inline(always)]
    pub(crate) fn of(ray: &Ray) -> Self {
        Self { origin: ray.origin(), direction: ray.direction(), end: ray.end(), triangle_origin: None }
    }

    #[inline(always)]
    pub(crate) fn for_traversal(&self) -> WorldRay<f64> {
        WorldRay::new(self.origin, self.direction, self.end)
    }

    /// Maps the line into the local space of `pose`. A segment's ends are mapped separately, so that segments that
    /// share an end in the world still share it.
    #[inline(always)]
    pub(crate) fn local(&self, pose: &Pose) -> Self {
        if pose.is_identity() {
            return *self;
        }
        let (origin, end) = (pose.local_point(self.origin), self.end.map(|end| pose.local_point(end)));
        let direction = end.map_or_else(|| pose.local_vector(self.direction), |end| end - origin);
        Self { origin, direction, end, triangle_origin: None }
    }

    /// Whether rounding has collapsed a segment to a point. It can then be skipped, because the segments before and
    /// after it in a chain include that point.
    #[inline(always)]
    pub(crate) fn is_point(&self) -> bool {
        self.direction == Vec3::ZERO
    }

    #[inline(always)]
    pub(crate) fn origin_error(&self) -> f64 {
        self.triangle_origin.map_or(0.0, |triangle_origin| triangle_origin.error)
    }

    #[inline(always)]
    pub(crate) fn at(&self, t: f64) -> Vec3 {
        match self.end {
            Some(end) if t == 1.0 => end,
            _ => self.origin + self.direction * t,
        }
    }

    pub(crate) fn exact_origin<N: Number>(&self) -> ExactVec3<N> {
        let Some(&TrianglePoint { corners: [a, b, c], barycentrics: [u, v], .. }) = self.triangle_origin
        else {
            return self.origin.into();
        };
        ExactVec3::from(a)
            .plus_scaled(&ExactVec3::between(a, b), u.into())
            .plus_scaled(&ExactVec3::between(a, c), v.into())
    }

    pub(crate) fn exact_direction<N: Number>(&self) -> ExactVec3<N> {
        self.end.map_or_else(|| self.direction.into(), |end| ExactVec3::between(self.origin, end))
    }

    /// Whether `point` lies exactly on the line.
    pub(crate) fn passes_through(&self, point: Vec3) -> bool {
        (0..3)
            .all(|axis| exact_sign!(self.exact_offset(point).cross_at(&self.exact_direction(), axis)).is_eq())
    }

    /// The edge function of the edge from `from` to `to`, with an exact sign. The sign says on which side the line
    /// passes the edge, and it is zero if the two are coplanar.
    #[inline]
    pub(crate) fn edge_function(&self, (from, to): (Vec3, Vec3)) -> ExtendedF64 {
        self.triple_product(self.direction, from - self.origin, to - from).unwrap_or_else(|| {
            accurate!(
                self.exact_direction().dot(&self.exact_offset(from).cross(&ExactVec3::between(from, to)))
            )
        })
    }

    /// `x . (y x z)` for differences of this line's and a triangle's coordinates, or `None` if it may be inaccurate.
    ///
    /// This is a cheaper form of the first stage of [`accurate!`]. It does the same operations, and its bound (step 1
    /// in `triangle_error_bound.rs`) is never smaller than that stage's running one, so it gives the same bits.
    #[inline(always)]
    pub(super) fn triple_product(&self, x: Vec3, y: Vec3, z: Vec3) -> Option<ExtendedF64> {
        let value = x.dot(y.cross(z));
        let error = x.max_abs() * TRIPLE_ERROR * (y.max_abs() * z.max_abs()) + UNDERFLOW;
        (self.triangle_origin.is_none() && error < value.abs() * (ACCURACY / 2.0)).then(|| value.into())
    }

    /// One component of `x x y`, in the manner of [`triple_product`](Self::triple_product). Each of its two terms is
    /// rounded at most four times.
    #[inline(always)]
    pub(super) fn cross_component(&self, x: Vec3, y: Vec3, axis: usize) -> Option<ExtendedF64> {
        let (left, right) = match axis {
            0 => (x.y * y.z, x.z * y.y),
            1 => (x.z * y.x, x.x * y.z),
            _ => (x.x * y.y, x.y * y.x),
        };
        let (value, error) = (left - right, (left.abs() + right.abs()) * (5.0 * ROUNDING) + UNDERFLOW);
        (self.triangle_origin.is_none() && error < value.abs() * (ACCURACY / 2.0)).then(|| value.into())
    }

    /// `point - origin`, using the exact origin.
    pub(crate) fn exact_offset<N: Number>(&self, point: Vec3) -> ExactVec3<N> {
        ExactVec3::from(point).minus(&self.exact_origin())
    }
}
