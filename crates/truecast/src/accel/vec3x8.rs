//! Eight 3D vectors in `f32`, in structure-of-arrays (SoA) form, for the kernels that bound distances and
//! times of impact.
//!
//! This code avoids closures, because they would not be compiled for the instruction set that was chosen at
//! run time.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::leaf::Leaf;
use super::node::{Axis, Node};
use crate::math::Vec3;

/// Added to a squared length that is used as a divisor, to keep it from being zero. It can only lower a
/// bound, and it is far larger than anything that underflow loses.
pub(super) const TINY: f32 = 1e-36;

/// Rounds a vector to `f32`.
#[inline(always)]
pub(super) fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

/// The x, y and z components of eight vectors.
#[derive(Clone, Copy)]
pub(super) struct Vec3x8<S: Simd>(pub(super) f32x8<S>, pub(super) f32x8<S>, pub(super) f32x8<S>);

impl<S: Simd> Vec3x8<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self(f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z))
    }

    #[inline(always)]
    fn load(simd: S, [x, y, z]: [&[f32; 8]; 3]) -> Self {
        Self(f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z))
    }

    /// The minimum and maximum corner of each of a node's boxes.
    #[inline(always)]
    pub(super) fn boxes(simd: S, node: &Node) -> [Self; 2] {
        let [x0, x1, y0, y1, z0, z1] = &node.planes;
        [Self::load(simd, [x0, y0, z0]), Self::load(simd, [x1, y1, z1])]
    }

    /// The vertices of a leaf's triangles, relative to `origin`.
    #[inline(always)]
    pub(super) fn corners(simd: S, leaf: Leaf<'_>, origin: [f32; 3]) -> [Self; 3] {
        let (x, y, z) = (
            leaf.coordinates(simd, Axis::X),
            leaf.coordinates(simd, Axis::Y),
            leaf.coordinates(simd, Axis::Z),
        );
        let origin = Self::splat(simd, origin);
        [
            Self(x[0], y[0], z[0]).minus(origin),
            Self(x[1], y[1], z[1]).minus(origin),
            Self(x[2], y[2], z[2]).minus(origin),
        ]
    }

    /// The minimum and maximum corner of each triangle's AABB.
    #[inline(always)]
    pub(super) fn triangle_boxes([a, b, c]: [Self; 3]) -> [Self; 2] {
        [
            Self(a.0.min(b.0).min(c.0), a.1.min(b.1).min(c.1), a.2.min(b.2).min(c.2)),
            Self(a.0.max(b.0).max(c.0), a.1.max(b.1).max(c.1), a.2.max(b.2).max(c.2)),
        ]
    }

    /// Returns `self + other * factor`.
    #[inline(always)]
    pub(super) fn plus_scaled(self, other: Self, factor: f32x8<S>) -> Self {
        Self(
            other.0.mul_add(factor, self.0),
            other.1.mul_add(factor, self.1),
            other.2.mul_add(factor, self.2),
        )
    }

    #[inline(always)]
    pub(super) fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x8<S> {
        self.0.mul_add(other.0, self.1.mul_add(other.1, self.2 * other.2))
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        Self(
            self.1.mul_sub(other.2, self.2 * other.1),
            self.2.mul_sub(other.0, self.0 * other.2),
            self.0.mul_sub(other.1, self.1 * other.0),
        )
    }

    /// The length, which [`TINY`] keeps above zero so that it is safe to divide by.
    #[inline(always)]
    pub(super) fn length(self) -> f32x8<S> {
        (self.dot(self) + TINY).sqrt()
    }

    /// The shorter of the two vectors in each lane.
    #[inline(always)]
    pub(super) fn shorter(self, other: Self) -> Self {
        let keep = self.dot(self).simd_le(other.dot(other));
        Self(keep.select(self.0, other.0), keep.select(self.1, other.1), keep.select(self.2, other.2))
    }

    /// The point of the box from `low` to `high` that is closest to the origin.
    #[inline(always)]
    pub(super) fn closest_in_box(low: Self, high: Self) -> Self {
        Self(high.0.min(0.0).max(low.0), high.1.min(0.0).max(low.1), high.2.min(0.0).max(low.2))
    }

    /// The point of the box from `low` to `high` that is closest to `self`.
    #[inline(always)]
    pub(super) fn clamped(self, low: Self, high: Self) -> Self {
        Self(high.0.min(self.0).max(low.0), high.1.min(self.1).max(low.1), high.2.min(self.2).max(low.2))
    }

    /// The least dot product with any point of the box from `low` to `high`.
    #[inline(always)]
    pub(super) fn least_dot_in_box(self, low: Self, high: Self) -> f32x8<S> {
        let Self(x, y, z) = self;
        (x * low.0).min(x * high.0) + (y * low.1).min(y * high.1) + (z * low.2).min(z * high.2)
    }

    /// The point of the segment from `self` to `self + edge` that is closest to the origin.
    #[inline(always)]
    pub(super) fn closest_on_segment(self, edge: Self) -> Self {
        let fraction = (-self.dot(edge) / (edge.dot(edge) + TINY)).max(0.0).min(1.0);
        self.plus_scaled(edge, fraction)
    }
}
