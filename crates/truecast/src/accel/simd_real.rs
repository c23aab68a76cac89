//! Runs formulas that are generic over [`Real`] on the widest `f64` SIMD vectors that the CPU has, with one
//! ray in each lane.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::dispatch;
use super::simd::level;
use super::tile::TILE;
use crate::math::{Real, Reals};

/// A [`Real`] that is a SIMD vector, and can be loaded from and stored to the rows of a tile.
pub(crate) trait SimdReal: Real {
    const LANES: usize;

    /// Loads the lanes from `start`, which must be a multiple of `LANES`. `self` only selects the vector
    /// type.
    fn load(self, row: &[f64; TILE], start: usize) -> Self;
    fn load_f32(self, row: &[f32; TILE], start: usize) -> Self;
    fn store(self, row: &mut [f64; TILE], start: usize);
    /// Transposes eight vectors into a record for each lane.
    fn store_records(fields: [Self; 8], records: &mut [[f64; 8]; TILE], start: usize);
    fn bits(mask: Self::Mask) -> u64;
    /// Converts the lowest `LANES` bits to a lane mask.
    fn mask(self, bits: u64) -> Self::Mask;

    #[inline(always)]
    fn load_rows(self, [x, y, z]: &[[f64; TILE]; 3], start: usize) -> Reals<Self> {
        Reals([self.load(x, start), self.load(y, start), self.load(z, start)])
    }
}

/// A computation that [`run_simd_kernel`] compiles for each instruction set. Mark `run`, and everything that
/// it calls on vectors, `#[inline(always)]`.
pub(crate) trait SimdKernel {
    type Output;

    fn run<W: SimdReal>(self, zero: W) -> Self::Output;
}

#[inline(always)]
pub(crate) fn run_simd_kernel<K: SimdKernel>(kernel: K) -> K::Output {
    dispatch!(level(), simd => kernel.run(F64Vector::zero(simd)))
}

/// The widest native `f64` vector of the instruction set `S`.
#[derive(Clone, Copy)]
pub(super) struct F64Vector<S: Simd>(pub(super) S::f64s);

impl<S: Simd> F64Vector<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self(S::f64s::splat(simd, 0.0))
    }

    /// Rounds this vector and `next` to `f32`, and concatenates them.
    #[inline(always)]
    pub(super) fn narrow(self, next: Self) -> S::f32s {
        self.0.narrow(next.0)
    }

    /// Converts an `f32` vector to two `f64` vectors.
    #[inline(always)]
    pub(super) fn widen(values: S::f32s) -> [Self; 2] {
        let (first, second) = values.widen();
        [Self(first), Self(second)]
    }
}

/// An index into a table for each lane of a vector. Only the first `SimdReal::LANES` are used.
pub(super) type LaneIndices = [usize; 8];

/// Loads vectors from records that lie anywhere in memory. Whole records are loaded and then transposed, which is faster
/// than the processor's own gather.
impl<S: Simd> F64Vector<S> {
    /// Removes the lowest `LANES` set bits from a nonzero mask, and returns their indices. If there are too
    /// few, the last index is repeated.
    #[inline(always)]
    pub(super) fn take_lanes(bits: &mut u64) -> LaneIndices {
        let (last, mut numbers) = (1 << (*bits | 1).ilog2(), [0; 8]);
        for number in &mut numbers[..Self::LANES] {
            *number = (*bits | last).trailing_zeros() as usize % TILE;
            *bits &= bits.wrapping_sub(1);
        }
        numbers
    }

    /// Vector `i` of the result has field `i` of each lane's `record`.
    #[inline(always)]
    pub(super) fn gather<'a>(
        self,
        numbers: &LaneIndices,
        record: impl Fn(usize) -> &'a [f64; 8],
    ) -> [Self; 8] {
        let mut fields = [self; 8];
        for (vector, field) in fields.iter_mut().enumerate() {
            let (lane, start) = (vector * Self::LANES / 8, vector * Self::LANES % 8);
            field.0 =
                S::f64s::from_slice(self.0.token(), &record(numbers[lane] % TILE)[start..][..Self::LANES]);
        }
        for _ in 0..3 {
            let before = fields;
            for pair in 0..4 {
                (fields[pair].0, fields[pair + 4].0) =
                    before[2 * pair].0.deinterleave(before[2 * pair + 1].0);
            }
        }
        fields
    }

    /// Like [`gather`](Self::gather), for a few values that are not adjacent in memory.
    #[inline(always)]
    pub(super) fn collect<const N: usize>(
        self,
        numbers: &LaneIndices,
        values: impl Fn(usize) -> [f64; N],
    ) -> [Self; N] {
        let mut rows = [[0.0; 8]; N];
        for lane in 0..Self::LANES {
            for (row, value) in rows.iter_mut().zip(values(numbers[lane] % TILE)) {
                row[lane] = value;
            }
        }
        let mut fields = [self; N];
        for (field, row) in fields.iter_mut().zip(&rows) {
            field.0 = S::f64s::from_slice(self.0.token(), &row[..Self::LANES]);
        }
        fields
    }
}

/// Broadcasts each of the `values` to a vector. `like` only selects the vector type.
#[inline(always)]
pub(super) fn splat_all<R: Real, const N: usize>(like: R, values: &[f64; N]) -> [R; N] {
    let mut vectors = [like; N];
    for (vector, &value) in vectors.iter_mut().zip(values) {
        *vector = like.constant(value);
    }
    vectors
}

/// Implements arithmetic operators for a wrapper by forwarding them to the vector inside it.
macro_rules! operators {
    ($wrapper:ident: $($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for $wrapper<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
pub(super) use operators;

operators!(F64Vector: Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for F64Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Real for F64Vector<S> {
    type Mask = S::mask64s;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self(S::f64s::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn sign(self) -> Self {
        Self(self.constant(1.0).0.copysign(self.0))
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(mask.select(yes.0, no.0))
    }
}

impl<S: Simd> SimdReal for F64Vector<S> {
    const LANES: usize = S::f64s::LEN;

    #[inline(always)]
    fn load(self, row: &[f64; TILE], start: usize) -> Self {
        Self(S::f64s::from_slice(self.0.token(), &row[start & (TILE - Self::LANES)..][..Self::LANES]))
    }

    #[inline(always)]
    fn load_f32(self, row: &[f32; TILE], start: usize) -> Self {
        let values = &row[start & (TILE - Self::LANES)..][..Self::LANES];
        Self(S::f64s::from_fn(
            self.0.token(),
            #[inline(always)]
            |lane| values[lane].into(),
        ))
    }

    #[inline(always)]
    fn store(self, row: &mut [f64; TILE], start: usize) {
        self.0.store_slice(&mut row[start & (TILE - Self::LANES)..][..Self::LANES]);
    }

    #[inline(always)]
    fn store_records(mut fields: [Self; 8], records: &mut [[f64; 8]; TILE], start: usize) {
        // Three perfect shuffles transpose the values: each moves one bit of the field's index to the low end
        // of a value's position.
        for _ in 0..3 {
            let before = fields;
            for pair in 0..4 {
                (fields[2 * pair].0, fields[2 * pair + 1].0) = before[pair].0.interleave(before[pair + 4].0);
            }
        }
        let places = records[start & (TILE - Self::LANES)..][..Self::LANES].as_flattened_mut();
        for (field, places) in fields.into_iter().zip(places.chunks_exact_mut(Self::LANES)) {
            field.0.store_slice(places);
        }
    }

    #[inline(always)]
    fn bits(mask: Self::Mask) -> u64 {
        mask.to_bitmask()
    }

    #[inline(always)]
    fn mask(self, bits: u64) -> Self::Mask {
        S::mask64s::from_bitmask(self.0.token(), bits)
    }
}
