//! Builds a binary BVH from the top down, by recursively partitioning triangle references.
//!
//! Each node takes the best object split by the surface area heuristic (SAH). If the two sides overlap and
//! there is spare capacity for more references, a spatial split is tried as well. A median split is the
//! fallback when the centroids coincide or the depth limit is near.

use fearless_simd::prelude::*;

use super::aabb::{CentroidBounds, Reference};
use super::binned_sah::ObjectSplit;
use super::collapse::{Branch, Subtree};
use super::parallel::SERIAL_SUBTREE;
use super::spatial_split::{Corners, SpatialSplit};
use crate::accel::node::{MAX_DEPTH, WIDTH};
use crate::threads;

/// A spatial split is tried only if the two sides of the object split overlap by more than this share of the
/// root's area. This is the parameter alpha of Stich et al. (2009).
const MIN_OVERLAP_FOR_SPATIAL_SPLIT: f32 = 1e-5;

/// A spatial split is used only if it costs less than this share of the object split. The SAH overrates
/// spatial splits, because it ignores that a ray tests the same triangle again in each leaf that holds a part
/// of it.
const SPATIAL_SPLIT_GAIN: f32 = 0.9;

/// Triangles that fit in one leaf are still split if the two sides together have at most this share of the
/// leaf's area.
const LEAF_SPLIT_GAIN: f32 = 0.7;

/// Splitting a leaf is considered only if its area exceeds this many times the root's area per triangle. Few
/// rays reach smaller leaves.
pub(super) const LARGE_LEAF: f32 = 32.0;

/// The settings that all nodes of one build share.
pub(super) struct Builder<'a, S> {
    pub(super) simd: S,
    /// The area above which splitting a leaf is considered. See [`LARGE_LEAF`].
    pub(super) large_leaf_area: f32,
    pub(super) root_area: f32,
    pub(super) corners: Corners<'a>,
}

/// The result of a split. The references of the lower side come first in their array, directly followed by
/// those of the upper side.
struct Partition {
    axis: usize,
    counts: [usize; 2],
    side_bounds: [CentroidBounds; 2],
}

impl<S: Simd> Builder<'_, S> {
    /// Builds a subtree over the first `len` references of `buffer`, where `len` is at least 1. The rest of
    /// `buffer` is spare capacity for spatial splits.
    pub(super) fn build<'r>(
        &self,
        buffer: &'r mut [Reference],
        len: usize,
        set_bounds: &CentroidBounds,
        depth: usize,
    ) -> Subtree<'r> {
        let partition = self.simd.vectorize(
            #[inline(always)]
            || self.partition_node(buffer, len, set_bounds, depth),
        );
        let Some(Partition { axis, counts: [below, above], side_bounds }) = partition else {
            return Subtree::leaf(set_bounds.bounds, &buffer[..len]);
        };
        // The spare capacity is shared between the sides in proportion to their sizes.
        let gap = ((buffer.len() - below - above) as u64 * below as u64 / (below + above) as u64) as usize;
        if gap > 0 {
            buffer.copy_within(below..below + above, below + gap);
        }
        let (first, second) = buffer.split_at_mut(below + gap);
        let side = |buffer, len, side: usize| self.build(buffer, len, &side_bounds[side], depth + 1);
        let sides = if len > SERIAL_SUBTREE {
            threads::join(|| side(first, below, 0), || side(second, above, 1))
        } else {
            (side(first, below, 0), side(second, above, 1))
        };
        Branch::join(sides.into(), axis)
    }

    /// Chooses a split and applies it to the references. Returns `None` if they should become a leaf.
    #[inline(always)]
    fn partition_node(
        &self,
        buffer: &mut [Reference],
        len: usize,
        set_bounds: &CentroidBounds,
        depth: usize,
    ) -> Option<Partition> {
        let simd = self.simd;
        // Median splits need at most `log2(len)` more levels. Switching to them in time keeps the depth
        // within `MAX_DEPTH`, however unbalanced the splits above were.
        let needs_median = depth + len.next_power_of_two().ilog2() as usize >= MAX_DEPTH;
        if len <= WIDTH && (len == 1 || needs_median || set_bounds.bounds.area() <= self.large_leaf_area) {
            return None;
        }
        let (references, centroids) = (&buffer[..len], &set_bounds.centroids);
        let split = if needs_median {
            None
        } else if len <= 16 {
            ObjectSplit::find::<S, 8>(simd, references, centroids)
        } else if len <= 128 {
            ObjectSplit::find::<S, 16>(simd, references, centroids)
        } else {
            ObjectSplit::find::<S, 32>(simd, references, centroids)
        };
        if len <= WIDTH && split.is_none_or(|split| split.cost > set_bounds.bounds.area() * LEAF_SPLIT_GAIN) {
            return None;
        }
        let Some(split) = split else { return Some(self.split_at_median(&mut buffer[..len], set_bounds)) };
        if len > WIDTH
            && buffer.len() > len
            && let Some(partition) = self.try_spatial_split(buffer, len, set_bounds, &split)
        {
            return Some(partition);
        }
        let (below, side_bounds) = split.apply(simd, &mut buffer[..len]);
        Some(Partition { axis: split.axis, counts: [below, len - below], side_bounds })
    }

    /// Applies a spatial split if there is one that is clearly cheaper than the object `split`.
    #[inline(never)]
    fn try_spatial_split(
        &self,
        buffer: &mut [Reference],
        len: usize,
        set_bounds: &CentroidBounds,
        split: &ObjectSplit,
    ) -> Option<Partition> {
        let overlap = split.bounds[0].intersection(split.bounds[1]);
        if overlap.is_empty() || overlap.area() <= MIN_OVERLAP_FOR_SPATIAL_SPLIT * self.root_area {
            return None;
        }
        let (references, spare) = (&buffer[..len], buffer.len() - len);
        let spatial = self.simd.vectorize(
            #[inline(always)]
            || SpatialSplit::find(self.simd, references, &set_bounds.bounds, spare, self.corners),
        );
        let spatial = spatial.filter(|spatial| spatial.cost < split.cost * SPATIAL_SPLIT_GAIN)?;
        let counts = self.simd.vectorize(
            #[inline(always)]
            || spatial.apply(self.simd, buffer, len, self.corners),
        )?;
        Some(self.bound_sides(buffer, spatial.axis, counts))
    }

    /// Splits near the median along the centroids' longest axis. The lower side gets a whole number of full
    /// leaves.
    #[cold]
    fn split_at_median(&self, references: &mut [Reference], set_bounds: &CentroidBounds) -> Partition {
        let size = set_bounds.centroids.size();
        let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap_or(0);
        let below = references.len().div_ceil(WIDTH) / 2 * WIDTH;
        references
            .select_nth_unstable_by(below, |a, b| a.0.centroid_x2(axis).total_cmp(&b.0.centroid_x2(axis)));
        self.bound_sides(references, axis, [below, references.len() - below])
    }

    /// Computes the bounds of both sides of references that are already partitioned.
    fn bound_sides(&self, references: &[Reference], axis: usize, counts: [usize; 2]) -> Partition {
        let sides = references[..counts[0] + counts[1]].split_at(counts[0]);
        let side_bounds = self.simd.vectorize(
            #[inline(always)]
            || [CentroidBounds::of(self.simd, sides.0), CentroidBounds::of(self.simd, sides.1)],
        );
        Partition { axis, counts, side_bounds }
    }
}
