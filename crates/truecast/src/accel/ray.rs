//! The ray that traversal works on, the state of its search, and compact references to its hits.

use std::num::NonZeroU64;

use super::instance::InstanceKey;
use super::leaf::TriangleRef;
use super::node::Child;
use super::simd::load_scalar;
use crate::math::{Real, Reals, Vec3, lesser};

/// The largest relative error allowed in the values of `t` that a caller supplies, both in a ray's range and
/// as limits returned by `intersect`.
pub(crate) const PARAMETER_ERROR: f64 = 1.0 / (1u64 << 31) as f64;

/// The line of one ray, or of a vector of rays: the points `origin + t direction`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WorldRay<R> {
    pub(crate) origin: Reals<R>,
    /// The end point of a segment, or the nonzero direction of any other ray.
    pub(crate) aim: Reals<R>,
    /// 1 for a segment and 0 for any other ray, so that `aim - segment * origin` is the direction of either.
    pub(crate) segment: R,
}

impl<R: Real> WorldRay<R> {
    #[inline(always)]
    pub(crate) fn direction(&self) -> Reals<R> {
        self.aim.minus(self.origin.scaled(self.segment))
    }
}

impl WorldRay<f64> {
    /// Copies the ray with [scalar loads](load_scalar), which avoids a store-forwarding stall.
    #[inline(always)]
    pub(crate) fn read(&self) -> Self {
        let read = |Reals([x, y, z]): &Reals<f64>| Reals([load_scalar(x), load_scalar(y), load_scalar(z)]);
        Self { origin: read(&self.origin), aim: read(&self.aim), segment: self.segment }
    }

    #[inline(always)]
    pub(crate) fn is_segment(&self) -> bool {
        self.segment.to_bits() != 0
    }

    #[inline(always)]
    pub(crate) fn new(origin: Vec3, direction: Vec3, end: Option<Vec3>) -> Self {
        Self {
            origin: origin.into(),
            aim: end.unwrap_or(direction).into(),
            segment: f64::from(end.is_some()),
        }
    }
}

/// A ray with the state of its search.
///
/// Traversal classifies what the ray may hit as certain misses, certain hits and doubtful hits. The caller's
/// `intersect` function decides each doubtful hit exactly, at once. It returns the `t` beyond which nothing
/// can change the result, or minus infinity to stop the search. The nearest certain hit is instead *deferred*
/// until traversal ends, so an ordinary ray pays for only one `f64` intersection, however many instances it
/// meets.
///
/// `near`, `far` and `defer_before` are deliberately not adjacent in memory. If they were, the compiler would
/// load two at once, and that load would stall on the separate stores that wrote them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct TraversalRay {
    /// No hit outside `near` to `far` matters. `near` may be minus infinity.
    pub(crate) near: f64,
    pub(crate) line: WorldRay<f64>,
    pub(crate) far: f64,
    pub(crate) deferred: Option<HitRef>,
    /// Only a hit that is certainly before this is deferred: at first `far`, and then a lower bound on the deferred
    /// hit. At minus infinity every possible hit goes to `intersect`.
    pub(crate) defer_before: f64,
    /// How far the true origin may lie from the line's, along each axis.
    pub(crate) origin_error: f64,
}

impl TraversalRay {
    /// A ray with an exact origin, at the start of its search.
    #[inline(always)]
    pub(crate) fn new(line: WorldRay<f64>, [near, far]: [f64; 2]) -> Self {
        Self { line, origin_error: 0.0, near, far, defer_before: far, deferred: None }
    }

    /// Turns deferral off, so that every possible hit goes to `intersect`.
    #[inline(always)]
    pub(crate) fn defer_nothing(&mut self) {
        self.defer_before = f64::NEG_INFINITY;
    }

    /// Whether `intersect` will almost certainly be needed: either deferral is off, or the ray starts on a
    /// surface, which is then a doubtful hit.
    #[inline(always)]
    pub(crate) fn expects_doubtful_hits(&self) -> bool {
        self.defer_before.to_bits() == f64::NEG_INFINITY.to_bits() || self.origin_error.to_bits() != 0
    }

    /// Defers a hit whose `t` is between `low` and `high`, and shortens the ray to it. If `stops` is set, the
    /// search ends.
    #[inline(always)]
    pub(super) fn defer(&mut self, hit: HitRef, [low, high]: [f64; 2], stops: bool) {
        self.far = if stops { f64::NEG_INFINITY } else { lesser(self.far, high) };
        (self.defer_before, self.deferred) = (low, Some(hit));
    }

    #[inline(always)]
    pub(crate) fn is_finished(&self) -> bool {
        self.far == f64::NEG_INFINITY
    }
}

/// A reference to one triangle of an instance, or to an instance's primitive. It is packed into 64 bits so
/// that it is passed in a register.
///
/// From the most significant bit down, it holds the triangle's leaf (32 bits), a 1, the instance's key (28
/// bits) and the triangle's lane (3 bits). For a primitive, the lane is 1 if a deferred hit is on a back
/// face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HitRef(NonZeroU64);

impl HitRef {
    #[inline(always)]
    pub(super) fn on_triangle(instance: InstanceKey, TriangleRef { leaf, lane }: TriangleRef) -> Self {
        const MARK: NonZeroU64 = NonZeroU64::new(1 << 31).unwrap();
        Self(MARK | u64::from(leaf.0) << 32 | u64::from(instance.0 << 3 | lane))
    }

    #[inline(always)]
    pub(super) fn on_primitive(instance: InstanceKey, is_back: bool) -> Self {
        Self::on_triangle(instance, TriangleRef { leaf: Child(0), lane: is_back.into() })
    }

    #[inline(always)]
    pub(crate) fn instance(self) -> InstanceKey {
        InstanceKey((self.0.get() as u32) << 1 >> 4)
    }

    /// Meaningful if the instance is a BLAS.
    #[inline(always)]
    pub(crate) fn triangle(self) -> TriangleRef {
        TriangleRef { leaf: Child((self.0.get() >> 32) as u32), lane: self.0.get() as u32 & 7 }
    }

    /// Meaningful for a deferred hit on a primitive.
    #[inline(always)]
    pub(crate) fn is_on_back_face(self) -> bool {
        self.triangle().lane == 1
    }
}
