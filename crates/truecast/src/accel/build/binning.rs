//! Splits a set of triangles by the binned surface area heuristic (Wald, "On fast Construction of SAH-based
//! Bounding Volume Hierarchies", 2007). Costs count leaves, since a leaf is tested at once however full.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4};

use super::extent::{Extent, LEAST_SIZE, Reference, Spread, middle_of};
use crate::accel::node::WIDTH;
use crate::threads;

/// Longer lists are halved for other threads. Halving at fixed places keeps the result the same on any pool.
const SERIAL_REFERENCES: usize = 1 << 12;

#[inline(always)]
pub(super) fn leaves_for(count: u32) -> f32 {
    count.div_ceil(WIDTH as u32) as f32
}

/// The plane between two bins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub(super) axis: usize,
    pub(super) cost: f32,
    pub(super) bounds: [Extent; 2],
    start: f32,
    rate: f32,
    bin: f32,
}

/// The boxes and counts of the references in each bin of each axis.
struct Bins<const BINS: usize> {
    bounds: [[Extent; BINS]; 3],
    counts: [[u32; BINS]; 3],
}

impl<const BINS: usize> Bins<BINS> {
    #[inline(always)]
    fn fill<S: Simd>(simd: S, references: &[Reference], start: [f32; 4], rate: [f32; 4]) -> Self {
        let mut bins = Self { bounds: [[Extent::EMPTY; BINS]; 3], counts: [[0; BINS]; 3] };
        let (start, rate) = (f32x4::load_array(simd, start), f32x4::load_array(simd, rate));
        for reference in references {
            let extent = reference.0.load(simd);
            let (low, high) = extent.split();
            let places = ((high - low - start) * rate).to_int::<i32x4<S>>().to_array();
            for (axis, place) in places.into_iter().take(3).enumerate() {
                let bin = place as usize % BINS;
                bins.bounds[axis][bin] = Extent(bins.bounds[axis][bin].load(simd).max(extent).to_array());
                bins.counts[axis][bin] += 1;
            }
        }
        bins
    }

    fn fill_in_parallel<S: Simd>(simd: S, references: &[Reference], start: [f32; 4], rate: [f32; 4]) -> Self {
        if references.len() <= SERIAL_REFERENCES {
            return simd.vectorize(
                #[inline(always)]
                || Self::fill(simd, references, start, rate),
            );
        }
        let (first, second) = references.split_at(references.len() / 2);
        let fill = |half| Self::fill_in_parallel(simd, half, start, rate);
        let (mut bins, other) = threads::join(|| fill(first), || fill(second));
        for axis in 0..3 {
            for bin in 0..BINS {
                bins.bounds[axis][bin] = bins.bounds[axis][bin].union(other.bounds[axis][bin]);
                bins.counts[axis][bin] += other.counts[axis][bin];
            }
        }
        bins
    }
}

/// The cheapest plane between bins: its cost, the first bin above it, and the two sides' boxes.
///
/// A reference counts below a plane if it starts there, and above if it ends there.
#[inline(always)]
pub(super) fn cheapest_plane<S: Simd, const BINS: usize>(
    simd: S,
    bounds: &[Extent; BINS],
    starts: &[u32; BINS],
    ends: &[u32; BINS],
) -> (f32, usize) {
    let side_cost =
        |bounds: Extent, count| if count == 0 { f32::INFINITY } else { bounds.area() * leaves_for(count) };
    let mut costs_above = [0.0; BINS];
    let (mut above, mut count) = (Extent::EMPTY.load(simd), 0);
    for bin in (1..BINS).rev() {
        (above, count) = (above.max(bounds[bin].load(simd)), count + ends[bin]);
        costs_above[bin] = side_cost(Extent(above.to_array()), count);
    }
    let (mut below, mut count, mut best) = (Extent::EMPTY.load(simd), 0, (f32::INFINITY, 0));
    for bin in 1..BINS {
        (below, count) = (below.max(bounds[bin - 1].load(simd)), count + starts[bin - 1]);
        let cost = side_cost(Extent(below.to_array()), count) + costs_above[bin];
        best = std::hint::select_unpredictable(cost < best.0, (cost, bin), best);
    }
    best
}

impl Split {
    /// The cheapest split, or `None` if all the centres fall in one bin.
    #[inline(always)]
    pub(super) fn find<S: Simd, const BINS: usize>(
        simd: S,
        references: &[Reference],
        middles: &Extent,
    ) -> Option<Self> {
        let (low, size) = (middles.low(), middles.size());
        // Just short of `BINS`, so that the highest centre stays in the last bin. The floor keeps it finite.
        let rate_for = |size: f32| (BINS as f32 - 0.01) / if size > LEAST_SIZE { size } else { LEAST_SIZE };
        let start = [low[0], low[1], low[2], 0.0];
        let rate = [rate_for(size[0]), rate_for(size[1]), rate_for(size[2]), 0.0];
        let bins = if references.len() <= SERIAL_REFERENCES {
            Bins::<BINS>::fill(simd, references, start, rate)
        } else {
            Bins::fill_in_parallel(simd, references, start, rate)
        };
        let mut best = (f32::INFINITY, 0, 0);
        for axis in 0..3 {
            let (cost, bin) =
                cheapest_plane(simd, &bins.bounds[axis], &bins.counts[axis], &bins.counts[axis]);
            best = std::hint::select_unpredictable(cost < best.0, (cost, bin, axis), best);
        }
        let (cost, bin, axis) = best;
        let mut bounds = [Extent::EMPTY; 2];
        for (place, extent) in bins.bounds[axis].iter().enumerate() {
            let side = &mut bounds[usize::from(place >= bin)];
            *side = Extent(side.load(simd).max(extent.load(simd)).to_array());
        }
        (bin > 0).then_some(Self {
            axis,
            cost,
            bounds,
            start: start[axis],
            rate: rate[axis],
            bin: bin as f32,
        })
    }

    /// Moves the references below the plane to the front. Returns their count and each side's spread.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, references: &mut [Reference]) -> (usize, [Spread; 2]) {
        let (count, middles) = if references.len() <= SERIAL_REFERENCES {
            self.partition(simd, references)
        } else {
            self.partition_in_parallel(simd, references)
        };
        (count, [0, 1].map(|side| Spread { bounds: self.bounds[side], middles: middles[side] }))
    }

    #[inline(always)]
    fn partition<S: Simd>(&self, simd: S, references: &mut [Reference]) -> (usize, [Extent; 2]) {
        /// Added to a centre to keep it out of the other side's box, without a branch.
        const EXCLUDE: [Extent; 2] = [Extent([0.0; 8]), Extent([-64.0; 8])];
        let (mut below, mut above, mut count) = (Extent::EMPTY.load(simd), Extent::EMPTY.load(simd), 0);
        for place in 0..references.len() {
            // The same operations as in binning, so that each reference lands on the side it was counted on.
            let is_below =
                usize::from((references[place].0.middle(self.axis) - self.start) * self.rate < self.bin);
            let middle = middle_of(references[place].0.load(simd));
            below = below.max(middle + EXCLUDE[1 - is_below].load(simd));
            above = above.max(middle + EXCLUDE[is_below].load(simd));
            references.swap(place, count);
            count += is_below;
        }
        (count, [Extent(below.to_array()), Extent(above.to_array())])
    }

    fn partition_in_parallel<S: Simd>(&self, simd: S, references: &mut [Reference]) -> (usize, [Extent; 2]) {
        if references.len() <= SERIAL_REFERENCES {
            return simd.vectorize(
                #[inline(always)]
                || self.partition(simd, references),
            );
        }
        let (first, second) = references.split_at_mut(references.len() / 2);
        let ((first_count, a), (second_count, b)) = threads::join(
            || self.partition_in_parallel(simd, first),
            || self.partition_in_parallel(simd, second),
        );
        let misplaced = (first.len() - first_count).min(second_count);
        swap_in_parallel(
            &mut first[first_count..][..misplaced],
            &mut second[second_count - misplaced..second_count],
        );
        (first_count + second_count, [a[0].union(b[0]), a[1].union(b[1])])
    }
}

fn swap_in_parallel(first: &mut [Reference], second: &mut [Reference]) {
    let pairs = first.chunks_mut(SERIAL_REFERENCES).zip(second.chunks_mut(SERIAL_REFERENCES));
    threads::for_each(pairs, |(first, second)| first.swap_with_slice(second));
}
