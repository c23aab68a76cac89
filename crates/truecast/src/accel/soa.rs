//! Helpers for rays stored as a structure of arrays (SoA). Each field is an array, called a *row*, with one
//! element for each ray. A set of rays is a `u64` bit mask.

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::tile::TILE;

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, row: &[f32], start: usize) -> S::f32s {
    S::f32s::from_slice(simd, &row[start..start + S::f32s::LEN])
}

#[inline(always)]
pub(super) fn store<S: Simd, V: SimdBase<S>>(row: &mut [V::Element], start: usize, values: V) {
    values.store_slice(&mut row[start..start + V::LEN]);
}

/// The minimum and the maximum of a row.
#[inline(always)]
pub(super) fn extent<S: Simd>(simd: S, row: &[f32; TILE]) -> (f32, f32) {
    let (mut least, mut greatest) = (load(simd, row, 0), load(simd, row, 0));
    for start in (S::f32s::LEN..TILE).step_by(S::f32s::LEN) {
        (least, greatest) = (least.min(load(simd, row, start)), greatest.max(load(simd, row, start)));
    }
    (least.reduce_min(), greatest.reduce_max())
}

/// A bit mask of the values that pass `test`. The row's length must be a multiple of 16, and at most 64.
#[inline(always)]
pub(super) fn lanes_where<S: Simd, const N: usize>(
    simd: S,
    row: &[u32; N],
    test: impl Fn(S::u32s) -> S::mask32s,
) -> u64 {
    let mut lanes = 0;
    for start in (0..N).step_by(S::u32s::LEN) {
        lanes |= test(S::u32s::from_slice(simd, &row[start..start + S::u32s::LEN])).to_bitmask() << start;
    }
    lanes
}

/// Divides a tile into vectors of `len` lanes, and yields the first index of each vector that has a bit set
/// in `lanes`.
#[inline(always)]
pub(crate) fn vectors_with(mut lanes: u64, len: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let start = (lanes != 0).then(|| lanes.trailing_zeros() as usize & (TILE - len))?;
            lanes &= !(u64::MAX >> (TILE - len) << start);
            Some(start)
        },
    )
}

/// The indices of the set bits, in ascending order.
#[inline(always)]
pub(crate) fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % TILE)?;
            bits &= bits - 1;
            Some(lane)
        },
    )
}

/// Sets the values of a row that have a bit in `lanes`.
#[inline(always)]
pub(super) fn fill_where<S: Simd>(simd: S, row: &mut [u32; TILE], lanes: u64, value: u32) {
    for start in (0..TILE).step_by(S::u32s::LEN) {
        let (mask, before) = (S::mask32s::from_bitmask(simd, lanes >> start), load_words(simd, row, start));
        store(row, start, mask.select(S::u32s::splat(simd, value), before));
    }
}

#[inline(always)]
pub(super) fn load_words<S: Simd>(simd: S, row: &[u32], start: usize) -> S::u32s {
    S::u32s::from_slice(simd, &row[start..start + S::u32s::LEN])
}
