//! A ray as one shape sees it.

use crate::accel::WorldRay;
use crate::math::exact::{Number, Scaled, Triple, accurate, exact_sign};
use crate::math::{Pose, ROUNDING, Ray, Vec3};

/// The points `origin + t direction`, in a shape's own space. `t` is the same in every space.
///
/// `origin` and `direction` may be rounded. Decisions are made on [`exact_origin`](Self::exact_origin) and
/// [`exact_direction`](Self::exact_direction).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Line<'a> {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    /// A segment's end, where `t` is 1.
    pub(crate) end: Option<Vec3>,
    pub(crate) anchor: Option<&'a Anchor>,
}

/// A point exactly on a triangle, which `f64` coordinates seldom are. Spawned rays start from one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor {
    pub(crate) corners: [Vec3; 3],
    pub(crate) barycentrics: [f64; 2],
    /// How far [`rounded`](Self::rounded) may be off, along each axis.
    pub(crate) error: f64,
}

impl Anchor {
    pub(crate) fn new(corners: [Vec3; 3], barycentrics: [f64; 2]) -> Self {
        let [a, b, c] = corners;
        let extent = (b - a).max_abs() + (c - a).max_abs();
        // Each edge's term rounds three times and the last sum once; underflow adds the floor.
        Self {
            corners,
            barycentrics,
            error: ROUNDING * (2.0 * a.max_abs() + 5.0 * extent) + f64::MIN_POSITIVE,
        }
    }

    pub(crate) fn rounded(&self) -> Vec3 {
        let ([a, b, c], [u, v]) = (self.corners, self.barycentrics);
        a + ((b - a) * u + (c - a) * v)
    }
}

impl Line<'_> {
    #[inline(always)]
    pub(crate) fn of(ray: &Ray) -> Self {
        Self { origin: ray.origin(), direction: ray.direction(), end: ray.end(), anchor: None }
    }

    #[inline(always)]
    pub(crate) fn for_traversal(&self) -> WorldRay<f64> {
        WorldRay::new(self.origin, self.direction, self.end)
    }

    /// The same line under a pose. A segment's ends are mapped one by one, so that chains stay joined.
    #[inline(always)]
    pub(crate) fn local(&self, pose: &Pose) -> Self {
        if pose.is_identity() {
            return *self;
        }
        let (origin, end) = (pose.local_point(self.origin), self.end.map(|end| pose.local_point(end)));
        let direction = end.map_or_else(|| pose.local_vector(self.direction), |end| end - origin);
        Self { origin, direction, end, anchor: None }
    }

    /// Whether rounding has shrunk a segment to a point. Its neighbours in a chain cover that point.
    #[inline(always)]
    pub(crate) fn is_point(&self) -> bool {
        self.direction == Vec3::ZERO
    }

    #[inline(always)]
    pub(crate) fn origin_error(&self) -> f64 {
        self.anchor.map_or(0.0, |anchor| anchor.error)
    }

    #[inline(always)]
    pub(crate) fn at(&self, t: f64) -> Vec3 {
        match self.end {
            Some(end) if t == 1.0 => end,
            _ => self.origin + self.direction * t,
        }
    }

    pub(crate) fn exact_origin<N: Number>(&self) -> Triple<N> {
        let Some(&Anchor { corners: [a, b, c], barycentrics: [u, v], .. }) = self.anchor else {
            return self.origin.into();
        };
        Triple::from(a)
            .plus_scaled(&Triple::between(a, b), u.into())
            .plus_scaled(&Triple::between(a, c), v.into())
    }

    pub(crate) fn exact_direction<N: Number>(&self) -> Triple<N> {
        self.end.map_or_else(|| self.direction.into(), |end| Triple::between(self.origin, end))
    }

    /// Whether `point` lies exactly on the line.
    pub(crate) fn passes_through(&self, point: Vec3) -> bool {
        (0..3)
            .all(|axis| exact_sign!(self.exact_offset(point).cross_at(&self.exact_direction(), axis)).is_eq())
    }

    /// The edge function of the edge from `from` to `to`. It is zero if the edge and the line lie in one plane.
    pub(crate) fn edge_function(&self, (from, to): (Vec3, Vec3)) -> Scaled {
        accurate!(self.exact_direction().dot(&self.exact_offset(from).cross(&Triple::between(from, to))))
    }

    /// `point - origin`, unrounded.
    pub(crate) fn exact_offset<N: Number>(&self, point: Vec3) -> Triple<N> {
        Triple::from(point).minus(&self.exact_origin())
    }
}
