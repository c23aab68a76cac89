//! From a hit that traversal found certain to the numbers that are reported, for one ray or a vector of them.
//!
//! Such a hit is well inside its face and well within range. So of `triangle::meet`, `slab::meet` and
//! `Encounter::report` only the arithmetic is left, which is done here in their order and gives their bits.

use super::encounter::confine;
use super::triangle::Plain;
use crate::accel::{InstanceTransform, PARAMETER_ERROR, WorldRay};
use crate::math::{Bounds, Real, Reals};

#[derive(Clone, Copy)]
pub(crate) struct PlainHit<R: Real> {
    /// Plain `f64` has settled the hit. If not, the other fields mean nothing, and exact arithmetic has to.
    pub(crate) is_settled: R::Mask,
    pub(crate) is_front: R::Mask,
    pub(crate) distance: R,
    pub(crate) point: Reals<R>,
    pub(crate) normal: Reals<R>,
    pub(crate) barycentrics: [R; 2],
}

impl<R: Real> PlainHit<R> {
    /// `corners` are in the object's space, and so is the `origin_error`.
    #[inline(always)]
    pub(crate) fn on_triangle(
        ray: &WorldRay<R>,
        origin_error: f64,
        transform: &InstanceTransform,
        corners: [Reals<R>; 3],
    ) -> Self {
        let local = transform.ray(ray);
        let plain = Plain::new(local.origin, local.direction, origin_error, corners);
        let mut hit = Self::at(ray, transform, plain.t, plain.normal, [plain.is_hit, plain.is_front]);
        if transform.is_identity() {
            hit.point = confine(hit.point, corners).without_minus_zero();
        }
        Self { barycentrics: plain.barycentrics, ..hit }
    }

    /// The way into a box, a rectangle or a plane, or the way out if `is_back`.
    #[inline(always)]
    pub(crate) fn on_box(
        ray: &WorldRay<R>,
        transform: &InstanceTransform,
        bounds: &Bounds,
        is_back: R::Mask,
    ) -> Self {
        let (local, zero) = (transform.ray(ray), ray.segment.constant(0.0));
        // The way out is the way in of the reversed ray.
        let sense = R::select(is_back, zero.constant(-1.0), zero.constant(1.0));
        let (mut crossings, mut outward) = ([zero; 3], [zero; 3]);
        for axis in 0..3 {
            let step = local.direction.0[axis] * sense;
            outward[axis] = -step.sign();
            let wall = R::select(
                outward[axis].is_below(zero),
                zero.constant(bounds.min[axis]),
                zero.constant(bounds.max[axis]),
            );
            crossings[axis] = (wall - local.origin.0[axis]) / step;
        }
        let [x, y, z] = crossings;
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
