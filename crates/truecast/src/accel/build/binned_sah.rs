//! Finds and applies object splits by the binned surface area heuristic, or SAH (Wald, "On fast Construction
//! of SAH-based Bounding Volume Hierarchies", 2007).
//!
//! References are sorted into bins by their centroids along each axis, and every plane between two bins is a
//! candidate. The cost of a side is its area times the number of leaves that it needs. It counts leaves and
//! not triangles, because one SIMD test handles a leaf however full it is.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4};

use super::aabb::{Aabb, CentroidBounds, MIN_BINNED_SIZE, Reference, centroid_x2_of};
use crate::accel::node::WIDTH;
use crate::threads;

/// A longer list is halved, and its halves are processed in parallel. The division depends only on the
/// length, so the result is the same on any number of threads.
const SERIAL_REFERENCES: usize = 1 << 12;

/// The number of leaves that `count` references need.
#[inline(always)]
pub(super) fn leaves_for(count: u32) -> f32 {
    count.div_ceil(WIDTH as u32) as f32
}

/// A plane between two bins. Each reference goes wholly to the side that its centroid is on.
#[derive(Clone, Copy, Debug)]
pub(super) struct ObjectSplit {
    pub(super) axis: usize,
    pub(super) cost: f32,
    /// The boxes of the lower and the upper side.
    pub(super) bounds: [Aabb; 2],
    /// A doubled centroid `c` belongs to the lower side if `(c - start) * bins_per_unit < bin`.
    start: f32,
    bins_per_unit: f32,
    bin: f32,
}

/// For each axis and bin, the box around the references in it, and their number.
struct Bins<const BINS: usize> {
    bounds: [[Aabb; BINS]; 3],
    counts: [[u32; BINS]; 3],
}

impl<const BINS: usize> Bins<BINS> {
    #[inline(always)]
    fn fill<S: Simd>(simd: S, references: &[Reference], start: [f32; 4], bins_per_unit: [f32; 4]) -> Self {
        let mut bins = Self { bounds: [[Aabb::EMPTY; BINS]; 3], counts: [[0; BINS]; 3] };
        let (start, bins_per_unit) = (f32x4::load_array(simd, start), f32x4::load_array(simd, bins_per_unit));
        for reference in references {
            let aabb = reference.0.load(simd);
            let (low, high) = aabb.split();
            let indices = ((high - low - start) * bins_per_unit).to_int::<i32x4<S>>().to_array();
            for (axis, index) in indices.into_iter().take(3).enumerate() {
                let bin = index as usize % BINS;
                bins.bounds[axis][bin] = Aabb(bins.bounds[axis][bin].load(simd).max(aabb).to_array());
                bins.counts[axis][bin] += 1;
            }
        }
        bins
    }

    fn fill_in_parallel<S: Simd>(
        simd: S,
        references: &[Reference],
        start: [f32; 4],
        bins_per_unit: [f32; 4],
    ) -> Self {
        if references.len() <= SERIAL_REFERENCES {
            return simd.vectorize(
                #[inline(always)]
                || Self::fill(simd, references, start, bins_per_unit),
            );
        }
        let (first, second) = references.split_at(references.len() / 2);
        let fill = |half| Self::fill_in_parallel(simd, half, start, bins_per_unit);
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

/// Returns the cost of the cheapest plane between bins, and the first bin above it. The bin is 0 if every
/// plane leaves one side empty.
///
/// `starts` and `ends` count the references that start and end in each bin. A reference counts below a plane
/// if it starts below it, and above if it ends above it. The two arrays differ only for spatial splits.
#[inline(always)]
pub(super) fn cheapest_plane<S: Simd, const BINS: usize>(
    simd: S,
    bounds: &[Aabb; BINS],
    starts: &[u32; BINS],
    ends: &[u32; BINS],
) -> (f32, usize) {
    let side_cost =
        |bounds: Aabb, count| if count == 0 { f32::INFINITY } else { bounds.area() * leaves_for(count) };
    let mut costs_above = [0.0; BINS];
    let (mut above, mut count) = (Aabb::EMPTY.load(simd), 0);
    for bin in (1..BINS).rev() {
        (above, count) = (above.max(bounds[bin].load(simd)), count + ends[bin]);
        costs_above[bin] = side_cost(Aabb(above.to_array()), count);
    }
    let (mut below, mut count, mut best) = (Aabb::EMPTY.load(simd), 0, (f32::INFINITY, 0));
    for bin in 1..BINS {
        (below, count) = (below.max(bounds[bin - 1].load(simd)), count + starts[bin - 1]);
        let cost = side_cost(Aabb(below.to_array()), count) + costs_above[bin];
        best = std::hint::select_unpredictable(cost < best.0, (cost, bin), best);
    }
    best
}

impl ObjectSplit {
    /// Returns the cheapest split, or `None` if all the centroids fall in one bin on every axis.
    #[inline(always)]
    pub(super) fn find<S: Simd, const BINS: usize>(
        simd: S,
        references: &[Reference],
        centroids: &Aabb,
    ) -> Option<Self> {
        let (low, size) = (centroids.low(), centroids.size());
        // The scale is just under `BINS`, so that the highest centroid stays in the last bin. The lower limit
        // on the size keeps it finite.
        let bins_per_unit_for =
            |size: f32| (BINS as f32 - 0.01) / if size > MIN_BINNED_SIZE { size } else { MIN_BINNED_SIZE };
        let start = [low[0], low[1], low[2], 0.0];
        let bins_per_unit =
            [bins_per_unit_for(size[0]), bins_per_unit_for(size[1]), bins_per_unit_for(size[2]), 0.0];
        let bins = if references.len() <= SERIAL_REFERENCES {
            Bins::<BINS>::fill(simd, references, start, bins_per_unit)
        } else {
            Bins::fill_in_parallel(simd, references, start, bins_per_unit)
        };
        let mut best = (f32::INFINITY, 0, 0);
        for axis in 0..3 {
            let (cost, bin) =
                cheapest_plane(simd, &bins.bounds[axis], &bins.counts[axis], &bins.counts[axis]);
            best = std::hint::select_unpredictable(cost < best.0, (cost, bin, axis), best);
        }
        let (cost, bin, axis) = best;
        let mut bounds = [Aabb::EMPTY; 2];
        for (index, aabb) in bins.bounds[axis].iter().enumerate() {
            let side = &mut bounds[usize::from(index >= bin)];
            *side = Aabb(side.load(simd).max(aabb.load(simd)).to_array());
        }
        (bin > 0).then_some(Self {
            axis,
            cost,
            bounds,
            start: start[axis],
            bins_per_unit: bins_per_unit[axis],
            bin: bin as f32,
        })
    }

    /// Moves the references below the plane to the front. Returns their number, and the bounds of each side.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        references: &mut [Reference],
    ) -> (usize, [CentroidBounds; 2]) {
        let (count, centroids) = if references.len() <= SERIAL_REFERENCES {
            self.partition(simd, references)
        } else {
            self.partition_in_parallel(simd, references)
        };
        (count, [0, 1].map(|side| CentroidBounds { bounds: self.bounds[side], centroids: centroids[side] }))
    }

    #[inline(always)]
    fn partition<S: Simd>(&self, simd: S, references: &mut [Reference]) -> (usize, [Aabb; 2]) {
        /// Adding the second of these to a centroid empties its box, which keeps it out of the other side's
        /// bounds without a branch.
        const EXCLUDE: [Aabb; 2] = [Aabb([0.0; 8]), Aabb([-64.0; 8])];
        let (mut below, mut above, mut count) = (Aabb::EMPTY.load(simd), Aabb::EMPTY.load(simd), 0);
        for index in 0..references.len() {
            // This repeats the operations of binning exactly, so that each reference goes to the side on
            // which it was counted.
            let is_below = usize::from(
                (references[index].0.centroid_x2(self.axis) - self.start) * self.bins_per_unit < self.bin,
            );
            let centroid = centroid_x2_of(references[index].0.load(simd));
            below = below.max(centroid + EXCLUDE[1 - is_below].load(simd));
            above = above.max(centroid + EXCLUDE[is_below].load(simd));
            references.swap(index, count);
            count += is_below;
        }
        (count, [Aabb(below.to_array()), Aabb(above.to_array())])
    }

    fn partition_in_parallel<S: Simd>(&self, simd: S, references: &mut [Reference]) -> (usize, [Aabb; 2]) {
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
        // Each half is now partitioned by itself. Swapping the first half's upper references with the second
        // half's lower ones partitions the whole.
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
