//! Builds a linear BVH, or LBVH (Lauterbach et al., "Fast BVH Construction on GPUs", 2009).
//!
//! References are sorted by the Morton codes of their centroids, and each node is split at the highest bit in
//! which its codes differ.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::aabb::{CentroidBounds, MIN_BINNED_SIZE, Reference};
use super::collapse::{Branch, Subtree};
use super::parallel::{SERIAL_SUBTREE, TRIANGLES_PER_JOB, filled_in_parallel};
use super::top_down::Builder;
use crate::accel::node::WIDTH;
use crate::threads;

const BITS_PER_AXIS: u32 = 10;

/// Moves bit `i` of a ten-bit number to bit `3 i`, so that three such numbers can be interleaved.
#[inline(always)]
fn spread_bits(cell: u32) -> u32 {
    let bits = (cell | cell << 16) & 0x0300_00ff;
    let bits = (bits | bits << 8) & 0x0300_f00f;
    let bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

/// Returns the references in Morton order, and their codes. The grid's cells are cubes, which keeps the boxes
/// of nodes compact even if the mesh is long or flat.
pub(super) fn sorted(references: &[Reference], set_bounds: &CentroidBounds) -> (Vec<Reference>, Vec<u32>) {
    let (low, size) = (set_bounds.centroids.low(), set_bounds.centroids.size());
    let cells_per_unit =
        ((1 << BITS_PER_AXIS) as f32 - 0.5) / size.into_iter().fold(MIN_BINNED_SIZE, f32::max);
    // A sort key has the code in its high half and the reference's index in its low half.
    let key = |(index, reference): (usize, &Reference)| {
        let cell = |axis: usize| {
            spread_bits(((reference.0.centroid_x2(axis) - low[axis]) * cells_per_unit) as u32) << axis
        };
        u64::from(cell(0) | cell(1) | cell(2)) << 32 | index as u64
    };
    let mut keys: Vec<u64> =
        references.par_iter().enumerate().with_min_len(TRIANGLES_PER_JOB).map(key).collect();
    let mut other = filled_in_parallel(keys.len(), 0);
    for digit in 0..3 {
        sort_by_digit(&keys, &mut other, 32 + digit * BITS_PER_AXIS);
        std::mem::swap(&mut keys, &mut other);
    }
    keys.par_iter()
        .with_min_len(TRIANGLES_PER_JOB)
        .map(|&key| (references[key as u32 as usize], (key >> 32) as u32))
        .unzip()
}

/// One stable pass of a least-significant-digit radix sort, on the ten bits from `shift` up.
fn sort_by_digit(keys: &[u64], sorted: &mut [u64], shift: u32) {
    let digit = |key: u64| (key >> shift) as usize % (1 << BITS_PER_AXIS);
    let mut offsets = [0u32; 1 << BITS_PER_AXIS];
    keys.iter().for_each(|&key| offsets[digit(key)] += 1);
    offsets.iter_mut().fold(0, |start, index| start + std::mem::replace(index, start));
    for &key in keys {
        sorted[offsets[digit(key)] as usize] = key;
        offsets[digit(key)] += 1;
    }
}

impl<S: Simd> Builder<'_, S> {
    /// Builds a subtree over references that are in Morton order.
    pub(super) fn build_sorted<'r>(
        &self,
        references: &'r mut [Reference],
        codes: &[u32],
        depth: usize,
    ) -> Subtree<'r> {
        let (len, differing) = (codes.len(), codes[0] ^ codes[codes.len() - 1]);
        if len <= WIDTH || differing == 0 {
            // Codes cannot separate detail that is smaller than a cell, such as a small object on a huge
            // floor. The SAH builder takes over there, and also makes the leaves.
            let set_bounds = self.simd.vectorize(
                #[inline(always)]
                || CentroidBounds::of(self.simd, references),
            );
            return self.build(references, len, &set_bounds, depth);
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
