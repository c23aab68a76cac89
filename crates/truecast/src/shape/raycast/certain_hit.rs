//! Computes the reported values of a hit that BVH traversal has already proved, for one ray or a SIMD vector of
//! rays.
//!
//! Such a hit is well inside its face and well within range, so the special cases of the general path cannot arise.
//! This file repeats the arithmetic of `triangle::intersect`, `cuboid::intersect` and `RawHit::shape_hit` without
//! their branches. It keeps their order of operations, so the results have the same bits.

use super::triangle_error_bound::F64TriangleTest;
use super::triangle_point::clamp_to_triangle_bounds;
use crate::accel::{InstanceTransform, PARAMETER_ERROR, WorldRay};
use crate::math::{Bounds, Real, Reals};

#[derive(Clone, Copy)]
pub(crate) struct CertainHit<R: Real> {
    /// Whether `f64` was accurate enough. If not, the other fields are meaningless, and the caller must use the
    /// general path.
    pub(crate) is_settled: R::Mask,
    pub(crate) is_front: R::Mask,
    pub(crate) distance: R,
    pub(crate) point: Reals<R>,
    pub(crate) normal: Reals<R>,
    pub(crate) barycentrics: [R; 2],
}

impl<R: Real> CertainHit<R> {
    /// The hit on a triangle. `corners` and `origin_error` are in the object's local space.
    #[inline(always)]
    pub(crate) fn on_triangle(
        ray: &WorldRay<R>,
        origin_error: f64,
        transform: &InstanceTransform,
        corners: [Reals<R>; 3],
    ) -> Self {
        let local = transform.ray(ray);
        let test = F64TriangleTest::new(local.origin, local.direction, origin_error, corners);
        let mut hit = Self::at(ray, transform, test.t, test.normal, [test.is_hit, test.is_front]);
        if transform.is_identity() {
            hit.point = clamp_to_triangle_bounds(hit.point, corners).without_minus_zero();
        }
        Self { barycentrics: test.barycentrics, ..hit }
    }

    /// The point where the ray enters a box, a rectangle or a plane, or where it leaves if `is_back`. This is a
    /// slab test.
    #[inline(always)]
    pub(crate) fn on_box(
        ray: &WorldRay<R>,
        transform: &InstanceTransform,
        bounds: &Bounds,
        is_back: R::Mask,
    ) -> Self {
        let (local, zero) = (transform.ray(ray), ray.segment.constant(0.0));
        // The exit point is the entry point of the reversed ray.
        let sense = R::select(is_back, zero.constant(-1.0), zero.constant(1.0));
        let (mut crossings, mut outward) = ([zero; 3], [zero; 3]);
        for axis in 0..3 {
            let step = local.direction.0[axis] * sense;
            outward[axis] = -step.sign();
            let plane = R::select(
                outward[axis].is_below(zero),
                zero.constant(bounds.min[axis]),
                zero.constant(bounds.max[axis]),
            );
            crossings[axis] = (plane - local.origin.0[axis]) / step;
        }
        let [x, y, z] = crossings;
        // The entry is the last of the three crossings. It is certain only if it is clearly later than the second
        // last.
        let (last, second) = (x.greater(y).greater(z), x.lesser(y).greater(x.greater(y).lesser(z)));
        let is_settled = second.is_below(last - last.abs().times(2.0 * PARAMETER_ERROR))
            & zero.constant(f64::MIN_POSITIVE / PARAMETER_ERROR).is_below(last.abs());
        for axis in 0..3 {
            outward[axis] = R::select(second.is_below(crossings[axis]), outward[axis], zero);
        }
        Self::at(ray, transform, last * sense, Reals(outward), [is_settled, !is_back])
    }

    #[inline(always)]
    fn at(
        ray: &WorldRay<R>,
        transform: &InstanceTransform,
        t: R,
        normal: Reals<R>,
        [is_settled, is_front]: [R::Mask; 2],
    ) -> Self {
        let direction = ray.direction();
        let normal = if transform.is_identity() { normal } else { transform.world_normal(normal) };
        Self {
            is_settled,
            is_front,
            distance: t * direction.dot(direction).sqrt(),
            point: ray.origin.plus_scaled(direction, t).without_minus_zero(),
            normal: normal.without_minus_zero(),
            barycentrics: [t.constant(0.0); 2],
        }
    }
}
