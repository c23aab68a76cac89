//! A SIMD vector of four `f64`, for computing one ray's hit with x, y and z in the lanes. Each operation
//! rounds as the scalar one does, so the results have the same bits.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Select, f32x4, f64x4, u32x8, u64x4};

use super::shuffle::permute;
use super::simd_real::operators;
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct Double4<S: Simd>(pub(super) f64x4<S>);

operators!(Double4: Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Double4<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, lanes: [f64; 4]) -> Self {
        Self(f64x4::load_array(simd, lanes))
    }

    /// The vector `(x, y, z, z)`.
    #[inline(always)]
    pub(crate) fn of(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(simd, [x, y, z, z])
    }

    #[inline(always)]
    pub(super) fn widened(simd: S, lanes: [f32; 4]) -> Self {
        let lanes = f32x4::load_array(simd, lanes);
        Self(lanes.combine(lanes).widen().0)
    }

    /// `self * power + origin`. With a power of two the product is exact, so fusing changes no bit.
    #[inline(always)]
    pub(super) fn scaled_from(self, power: f64, origin: Vec3) -> Self {
        Self(self.0.mul_add(power, Self::of(self.0.simd, origin).0))
    }

    #[inline(always)]
    pub(crate) fn lanes(self) -> [f64; 4] {
        self.0.to_array()
    }

    /// A shuffle of two vectors. Indices 0 to 3 select lanes of `self`, and 4 to 7 select lanes of `other`.
    #[inline(always)]
    pub(crate) fn mix<const A: usize, const B: usize, const C: usize, const D: usize>(
        self,
        other: Self,
    ) -> Self {
        let numbers = u64x4::load_array(self.0.simd, [A as u64, B as u64, C as u64, D as u64]);
        let from_other = numbers.simd_eq(numbers | 4);
        Self(from_other.select(other.pick::<A, B, C, D>().0, self.pick::<A, B, C, D>().0))
    }

    /// A shuffle that selects the lanes with these indices.
    #[inline(always)]
    pub(crate) fn pick<const A: usize, const B: usize, const C: usize, const D: usize>(self) -> Self {
        let (simd, [a, b, c, d]) = (self.0.simd, [2 * A as u32, 2 * B as u32, 2 * C as u32, 2 * D as u32]);
        // The shuffle is on pairs of 32-bit lanes. If it moved single `f64` values, the optimiser would
        // scalarise it.
        let halves = u32x8::load_array(simd, [a, a + 1, b, b + 1, c, c + 1, d, d + 1]);
        Self(permute(self.0.bitcast(), halves).bitcast())
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    pub(crate) fn lesser(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    pub(crate) fn greater(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// Whether each lane is below the same lane of `other`.
    #[inline(always)]
    pub(crate) fn is_below(self, other: Self) -> bool {
        self.0.simd_lt(other.0).all_true()
    }
}

/// Transposes four 3D vectors into their x, y and z components.
#[inline(always)]
pub(crate) fn transpose<S: Simd>([a, b, c, d]: [Double4<S>; 4]) -> [Double4<S>; 3] {
    let (first, second) = (a.mix::<0, 4, 2, 6>(b), c.mix::<0, 4, 2, 6>(d));
    let y = a.mix::<1, 5, 3, 7>(b).mix::<0, 1, 4, 5>(c.mix::<1, 5, 3, 7>(d));
    [first.mix::<0, 1, 4, 5>(second), y, first.mix::<2, 3, 6, 7>(second)]
}
