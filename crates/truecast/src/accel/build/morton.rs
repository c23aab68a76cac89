//! Builds a binary tree by sorting along a Morton curve (Lauterbach et al., "Fast BVH Construction on GPUs", 2009).

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::binary::{Builder, SERIAL_SUBTREE};
use super::collapse::{Branch, Subtree};
use super::extent::{LEAST_SIZE, Reference, Spread};
use super::{RUN, filled};
use crate::accel::node::WIDTH;
use crate::threads;

const BITS_PER_AXIS: u32 = 10;

/// Puts two zeros between each of a number's ten bits and the next.
#[inline(always)]
fn spread_bits(cell: u32) -> u32 {
    let bits = (cell | cell << 16) & 0x0300_00ff;
    let bits = (bits | bits << 8) & 0x0300_f00f;
    let bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

/// The references in the curve's order, and their codes. Cells are cubes, so that boxes stay compact.
pub(super) fn sorted(references: &[Reference], spread: &Spread) -> (Vec<Reference>, Vec<u32>) {
    let (low, size) = (spread.middles.low(), spread.middles.size());
    let rate = ((1 << BITS_PER_AXIS) as f32 - 0.5) / size.into_iter().fold(LEAST_SIZE, f32::max);
    let key = |(place, reference): (usize, &Reference)| {
        let cell = |axis: usize| spread_bits(((reference.0.middle(axis) - low[axis]) * rate) as u32) << axis;
        u64::from(cell(0) | cell(1) | cell(2)) << 32 | place as u64
    };
    let mut keys: Vec<u64> = references.par_iter().enumerate().with_min_len(RUN).map(key).collect();
    let mut other = filled(keys.len(), 0);
    for digit in 0..3 {
        sort_by_digit(&keys, &mut other, 32 + digit * BITS_PER_AXIS);
        std::mem::swap(&mut keys, &mut other);
    }
    keys.par_iter()
        .with_min_len(RUN)
        .map(|&key| (references[key as u32 as usize], (key >> 32) as u32))
        .unzip()
}

/// One stable pass of a radix sort.
fn sort_by_digit(keys: &[u64], sorted: &mut [u64], shift: u32) {
    let digit = |key: u64| (key >> shift) as usize % (1 << BITS_PER_AXIS);
    let mut places = [0u32; 1 << BITS_PER_AXIS];
    keys.iter().for_each(|&key| places[digit(key)] += 1);
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    for &key in keys {
        sorted[places[digit(key)] as usize] = key;
        places[digit(key)] += 1;
    }
}

impl<S: Simd> Builder<'_, S> {
    /// Splits sorted references where their codes first differ.
    pub(super) fn build_sorted<'r>(
        &self,
        references: &'r mut [Reference],
        codes: &[u32],
        depth: usize,
    ) -> Subtree<'r> {
        let (len, differing) = (codes.len(), codes[0] ^ codes[codes.len() - 1]);
        if len <= WIDTH || differing == 0 {
            // Detail that is finer than the cells, beside a huge floor say, gets the usual splits.
            let spread = self.simd.vectorize(
                #[inline(always)]
                || Spread::of(self.simd, references),
            );
            return self.build(references, len, &spread, depth);
        }
        let bit = differing.ilog2();
        let below = codes.partition_point(|code| code >> bit & 1 == 0);
        let ((first, second), codes) = (references.split_at_mut(below), codes.split_at(below));
        let side = |references, codes| self.build_sorted(references, codes, depth + 1);
        let sides = if len > SERIAL_SUBTREE {
            threads::join(|| side(first, codes.0), || side(second, codes.1))
        } else {
            (side(first, codes.0), side(second, codes.1))
        };
        Branch::join(sides.into(), bit as usize % 3)
    }
}
