//! Rays in rows: a value to a row and a ray to a lane, as the batch kernels keep them.

use fearless_simd::prelude::*;

use super::beam::{Goal, Rebased, Slab};
use super::tile::{TILE, Tile};
use super::wide::{Lanes, Wide};

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, row: &[f32; TILE], start: usize) -> S::f32s {
    S::f32s::from_slice(simd, &row[start..start + S::f32s::LEN])
}

#[inline(always)]
pub(super) fn store<S: Simd, V: SimdBase<S>>(row: &mut [V::Element], start: usize, values: V) {
    values.store_slice(&mut row[start..start + V::LEN]);
}

/// The least and the greatest value.
#[inline(always)]
pub(super) fn extent<S: Simd>(simd: S, row: &[f32; TILE]) -> (f32, f32) {
    let (mut least, mut greatest) = (load(simd, row, 0), load(simd, row, 0));
    for start in (S::f32s::LEN..TILE).step_by(S::f32s::LEN) {
        (least, greatest) = (least.min(load(simd, row, start)), greatest.max(load(simd, row, start)));
    }
    (least.reduce_min(), greatest.reduce_max())
}

/// A bit for each value that passes `test`. The row's length is a multiple of 16, up to 64.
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

/// A vector of a tile's rays in `f32`. The fields mean what those of a `Sieve` do.
pub(super) struct Narrowed<S: Simd> {
    pub(super) base: [S::f32s; 2],
    pub(super) back_slope: [S::f32s; 2],
    pub(super) slabs: [Slab<S::f32s>; 2],
    pub(super) sign: S::f32s,
    pub(super) fuzz: S::f32s,
    pub(super) near: S::f32s,
    pub(super) limit: S::f32s,
    pub(super) sure_near: S::f32s,
    pub(super) sure_far: S::f32s,
}

impl<S: Simd> Narrowed<S> {
    /// From the two `f64` vectors of rays that begin at lane `start`.
    #[inline(always)]
    pub(super) fn new([a, b]: &[Rebased<Lanes<S>>; 2], tile: &Tile, start: usize, goal: Goal) -> Self {
        let (zero, next) = (a.sign, start + Lanes::<S>::LANES);
        let near =
            [a.ruler.bracket(zero.load(&tile.near, start)), b.ruler.bracket(zero.load(&tile.near, next))];
        let far = [zero.load(&tile.far, start), zero.load(&tile.far, next)];
        let sure_far = a.ruler.bracket(far[0])[0].narrow(b.ruler.bracket(far[1])[0]);
        let (sign, fuzz) = (a.sign.narrow(b.sign), a.ruler.fuzz.narrow(b.ruler.fuzz));
        let base = [a.base[0].narrow(b.base[0]), a.base[1].narrow(b.base[1])];
        let slope = [a.slope[0].narrow(b.slope[0]), a.slope[1].narrow(b.slope[1])];
        Self {
            base,
            back_slope: [-slope[0], -slope[1]],
            slabs: [Slab::new(base[0], slope[0] * sign, fuzz), Slab::new(base[1], slope[1] * sign, fuzz)],
            sign,
            fuzz,
            near: near[0][0].narrow(near[1][0]),
            limit: a.ruler.limit(far[0]).narrow(b.ruler.limit(far[1])),
            sure_near: near[0][1].narrow(near[1][1]),
            sure_far: sure_far.min(if goal == Goal::Each { f32::NEG_INFINITY } else { f32::INFINITY }),
        }
    }
}
