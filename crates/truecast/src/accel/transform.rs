//! Takes rays into an instance's space.
//!
//! This is done in `f64`, by the very operations of `Pose::local_point` and `Pose::local_vector`, so the kernels cull
//! for the same local ray that hits are decided on. No error bound is needed for the step, whatever the scale or skew,
//! and an instance far from the ray's origin keeps all the precision of its own frame.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::node::Axis;
use super::quad::{Quad, transpose};
use super::ray::WorldRay;
use crate::math::{Pose, Real, Reals, Vec3};

/// The world-to-local map `matrix * (point - translation)`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct InstanceTransform {
    /// Each ends with a zero, so that it loads as one vector.
    columns: [[f64; 4]; 3],
    translation: [f64; 3],
    /// At least `Pose::drift`.
    drift: f32,
    pub(crate) is_identity: bool,
}

/// One ray or a vector of rays, in an instance's space. `t` means what it does in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalRay<R> {
    pub(crate) origin: Reals<R>,
    /// Zero if rounding has shrunk a segment to a point, which then hits nothing.
    pub(crate) direction: Reals<R>,
}

/// One local ray with x, y and z in the first three lanes of each vector, and zero in the last.
#[derive(Clone, Copy)]
pub(super) struct PackedRay<S: Simd> {
    pub(super) origin: f64x4<S>,
    pub(super) direction: f64x4<S>,
    pub(super) origin_error: f64,
}

impl<S: Simd> PackedRay<S> {
    /// The ray in the space that it is given in.
    #[inline(always)]
    pub(super) fn of(simd: S, ray: &WorldRay<f64>, origin_error: f64) -> Self {
        let ([x, y, z], [u, v, w]) = (ray.origin.0, ray.aim.0);
        let (origin, aim) =
            (f64x4::load_array(simd, [x, y, z, 0.0]), f64x4::load_array(simd, [u, v, w, 0.0]));
        Self { origin, direction: if ray.is_segment() { aim - origin } else { aim }, origin_error }
    }
}

impl Default for InstanceTransform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl InstanceTransform {
    pub(crate) const IDENTITY: Self = Self {
        columns: [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.]],
        translation: [0.0; 3],
        drift: 0.0,
        is_identity: true,
    };

    #[inline]
    pub(crate) fn of(pose: &Pose) -> Self {
        let [a, b, c] = pose.inverse_rows();
        Self {
            columns: [[a.x, b.x, c.x, 0.0], [a.y, b.y, c.y, 0.0], [a.z, b.z, c.z, 0.0]],
            translation: pose.transform().translation().to_array(),
            // The factor outweighs the rounding to `f32`.
            drift: (pose.drift() * 1.001) as f32,
            is_identity: pose.is_identity(),
        }
    }

    /// The same map, but with its results in another order. The identity is left as it is.
    #[inline(always)]
    pub(super) fn with_rows_in_order(&self, axes: [Axis; 3]) -> Self {
        let [x, y, z] = if self.is_identity { [0, 1, 2] } else { axes.map(|axis| axis as usize) };
        let [a, b, c] = &self.columns;
        Self { columns: [[a[x], a[y], a[z], 0.0], [b[x], b[y], b[z], 0.0], [c[x], c[y], c[z], 0.0]], ..*self }
    }

    #[inline(always)]
    fn column<R: Real>(&self, like: R, column: usize) -> Reals<R> {
        let [x, y, z, _] = self.columns[column];
        Reals::constant(like, Vec3::new(x, y, z))
    }

    #[inline(always)]
    fn vector<R: Real>(&self, Reals([x, y, z]): Reals<R>) -> Reals<R> {
        self.column(x, 0).scaled(x).plus_scaled(self.column(x, 1), y).plus_scaled(self.column(x, 2), z)
    }

    /// A segment's ends are mapped one by one, so that chains of segments stay joined.
    #[inline(always)]
    pub(crate) fn ray<R: Real>(&self, ray: &WorldRay<R>) -> LocalRay<R> {
        if self.is_identity {
            return LocalRay { origin: ray.origin, direction: ray.direction() };
        }
        let translation = Reals::constant(ray.segment, self.translation.into());
        let origin = self.vector(ray.origin.minus(translation));
        let aim = self.vector(ray.aim.minus(translation.scaled(ray.segment)));
        LocalRay { origin, direction: aim.minus(origin.scaled(ray.segment)) }
    }

    /// [`ray`](Self::ray) and [`origin_error`](Self::origin_error) for one ray, with its axes in the lanes.
    #[inline(always)]
    pub(super) fn packed_ray<S: Simd>(
        &self,
        simd: S,
        ray: &WorldRay<f64>,
        origin_error: f64,
    ) -> PackedRay<S> {
        let origin_error = self.origin_error(ray.origin, origin_error);
        if self.is_identity {
            return PackedRay::of(simd, ray, origin_error);
        }
        let origin = self.packed_vector(simd, ray.origin.minus(Reals(self.translation)));
        let direction = match ray.is_segment() {
            true => self.packed_vector(simd, ray.aim.minus(Reals(self.translation))) - origin,
            false => self.packed_vector(simd, ray.aim),
        };
        PackedRay { origin, direction, origin_error }
    }

    #[inline(always)]
    fn packed_vector<S: Simd>(&self, simd: S, Reals([x, y, z]): Reals<f64>) -> f64x4<S> {
        let [a, b, c] = &self.columns;
        f64x4::load_array_ref(simd, a) * x
            + f64x4::load_array_ref(simd, b) * y
            + f64x4::load_array_ref(simd, c) * z
    }

    /// How far, locally, an `origin` that is off by `error` in the world can be from a surface that it is truly on.
    ///
    /// It is the local length of the tolerance within which a spawned ray passes over an object, so no hit within that
    /// is ever taken for certain.
    #[inline(always)]
    pub(super) fn origin_error<R: Real>(&self, origin: Reals<R>, error: f64) -> R {
        let like = origin.0[0];
        if error.to_bits() == 0 {
            return like.constant(0.0);
        }
        let [x, y, z] = [0, 1, 2].map(|column| Vec3::from(self.column(0.0, column).0).abs());
        let distance = origin.minus(Reals::constant(like, self.translation.into())).max_abs();
        distance.times(4.0 * f64::from(self.drift)).plus(2.0 * error).times((x + y + z).max_abs())
    }

    /// The origin and the direction of [`ray`](Self::ray), for deciding code that works on one ray in lanes.
    #[inline(always)]
    pub(crate) fn ray_in_lanes<S: Simd>(&self, simd: S, ray: &WorldRay<f64>) -> [Quad<S>; 2] {
        let local = self.packed_ray(simd, ray, 0.0);
        [Quad(local.origin), Quad(local.direction)]
    }

    /// [`world_normal`](Self::world_normal) with the axes in the lanes.
    #[inline(always)]
    pub(crate) fn world_normal_in_lanes<S: Simd>(&self, simd: S, normal: Quad<S>) -> Quad<S> {
        let [a, b, c] = self.columns;
        let [x, y, z] = transpose([
            Quad::new(simd, a) * normal,
            Quad::new(simd, b) * normal,
            Quad::new(simd, c) * normal,
            normal,
        ]);
        let normal = x + y + z;
        let squares = normal * normal;
        normal
            / (squares.pick::<0, 0, 0, 0>() + squares.pick::<1, 1, 1, 1>() + squares.pick::<2, 2, 2, 2>())
                .sqrt()
    }

    /// Maps a local unit normal to the world, with the operations of `Pose::world_normal`.
    #[inline(always)]
    pub(crate) fn world_normal<R: Real>(&self, normal: Reals<R>) -> Reals<R> {
        let like = normal.0[0];
        let [x, y, z] = [self.column(like, 0), self.column(like, 1), self.column(like, 2)];
        let normal = Reals([x.dot(normal), y.dot(normal), z.dot(normal)]);
        normal.over(normal.dot(normal).sqrt())
    }
}
