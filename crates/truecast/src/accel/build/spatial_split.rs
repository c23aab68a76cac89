//! Spatial splits, as in an SBVH (Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume
//! Hierarchies", 2009).
//!
//! A triangle that crosses the split plane is clipped, and gets a reference on each side. That stops long,
//! thin triangles from inflating the boxes of their nodes.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::aabb::{Aabb, MIN_BINNED_SIZE, Reference};
use super::binned_sah::{cheapest_plane, leaves_for};
use crate::accel::frame::ROUNDING_F32;

const BINS: usize = 16;

/// Returns the vertices, in the BVH's frame, of the triangle with a given id.
pub(super) type Corners<'a> = &'a (dyn Fn(u32) -> [[f32; 3]; 3] + Sync);

/// A split plane, with the estimated box and reference count of its lower and upper side.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpatialSplit {
    pub(super) axis: usize,
    pub(super) cost: f32,
    plane: f32,
    bounds: [Aabb; 2],
    counts: [u32; 2],
}

/// A triangle that is prepared for clipping against planes.
struct TriangleClipper<S: Simd> {
    corners: [[f32; 3]; 3],
    /// Each corner as an [`Aabb`] of zero size.
    points: [f32x8<S>; 3],
    /// How much each clipped box is grown to stay conservative. With `u` the unit roundoff of `f32`, a
    /// computed point on an edge is off by under `8 u` of the corners' magnitude, and the true corners are up
    /// to `u` from the rounded ones. The growth is `16 u` of that magnitude.
    growth: f32x8<S>,
}

impl<S: Simd> TriangleClipper<S> {
    #[inline(always)]
    fn new(simd: S, corners: [[f32; 3]; 3]) -> Self {
        let point = |corner: usize| Aabb::of_point(corners[corner]).load(simd);
        let [a, b, c] = [point(0), point(1), point(2)];
        Self { corners, points: [a, b, c], growth: a.abs().max(b.abs()).max(c.abs()) * (16.0 * ROUNDING_F32) }
    }

    /// Returns the boxes of the triangle's parts below and above a plane, limited to `whole`, which is the
    /// box of the reference being split. Either may be empty.
    #[inline(always)]
    fn clip(&self, whole: Aabb, axis: usize, plane: f32) -> [Aabb; 2] {
        let simd = self.growth.simd;
        let (mut below, mut above) = (Aabb::EMPTY.load(simd), Aabb::EMPTY.load(simd));
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (start, end, point) = (self.corners[from][axis], self.corners[to][axis], self.points[from]);
            if start > plane {
                above = above.max(point);
            } else {
                below = below.max(point);
            }
            if (start > plane) != (end > plane) {
                let crossing = point + (self.points[to] - point) * ((plane - start) / (end - start));
                (below, above) = (below.max(crossing), above.max(crossing));
            }
        }
        let whole = whole.load(simd);
        [Aabb((below + self.growth).min(whole).to_array()), Aabb((above + self.growth).min(whole).to_array())]
    }
}

impl SpatialSplit {
    /// Returns the cheapest split across the longest axis, provided that it adds at most `spare` references.
    /// Trying the other axes too would double the build time without giving better BVHs.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        simd: S,
        references: &[Reference],
        bounds: &Aabb,
        spare: usize,
        corners: Corners<'_>,
    ) -> Option<Self> {
        let size = bounds.size();
        let axis = (0..3)
            .filter(|&axis| size[axis] > MIN_BINNED_SIZE)
            .max_by(|&a, &b| size[a].total_cmp(&size[b]))?;
        let (start, step) = (bounds.low()[axis], size[axis] / BINS as f32);
        let plane_below = |bin: usize| start + step * bin as f32;
        let bin_of = |coordinate: f32| (((coordinate - start) / step) as usize).min(BINS - 1);
        let (mut boxes, mut starts, mut ends) = ([Aabb::EMPTY; BINS], [0; BINS], [0; BINS]);
        for reference in references {
            let (first, last) = (bin_of(reference.0.low()[axis]), bin_of(reference.0.high()[axis]));
            let mut rest = reference.0;
            if first < last {
                let triangle = TriangleClipper::new(simd, corners(reference.id()));
                for (bin, aabb) in boxes.iter_mut().enumerate().take(last).skip(first) {
                    let [below, above] = triangle.clip(rest, axis, plane_below(bin + 1));
                    (*aabb, rest) = (aabb.union(below), above);
                }
            }
            boxes[last] = boxes[last].union(rest);
            starts[first] += 1;
            ends[last] += 1;
        }
        let (cost, bin) = cheapest_plane(simd, &boxes, &starts, &ends);
        let counts = [starts[..bin].iter().sum::<u32>(), ends[bin..].iter().sum()];
        let fits = (counts[0] + counts[1]) as usize <= references.len() + spare;
        (bin > 0 && fits).then(|| {
            let bounds = [&boxes[..bin], &boxes[bin..]]
                .map(|side| side.iter().fold(Aabb::EMPTY, |all, &one| all.union(one)));
            Self { axis, cost, plane: plane_below(bin), bounds, counts }
        })
    }

    /// Replaces the first `len` references by those below the plane followed by those above it, and returns
    /// both counts. If a side would be empty or `buffer` is too short, it changes nothing and returns `None`.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        buffer: &mut [Reference],
        len: usize,
        corners: Corners<'_>,
    ) -> Option<[usize; 2]> {
        let mut sides = self.counts.map(|count| Vec::with_capacity(count as usize));
        let leaves = self.counts.map(leaves_for);
        // This is the paper's reference unsplitting: a triangle stays whole on one side if enlarging that
        // side's box costs less than the second reference.
        let growth = |side: usize, whole: Aabb| {
            (self.bounds[side].union(whole).area() - self.bounds[side].area()) * leaves[side]
        };
        let saving = |side: usize| self.bounds[side].area() * leaves[side] / self.counts[side] as f32;
        for &reference in &buffer[..len] {
            let whole = reference.0;
            if whole.high()[self.axis] <= self.plane {
                sides[0].push(reference);
            } else if whole.low()[self.axis] >= self.plane {
                sides[1].push(reference);
            } else {
                let changes = [growth(0, whole) - saving(1), growth(1, whole) - saving(0)];
                let parts =
                    TriangleClipper::new(simd, corners(reference.id())).clip(whole, self.axis, self.plane);
                if changes[0].min(changes[1]) < 0.0 || parts.iter().all(Aabb::is_empty) {
                    sides[usize::from(changes[1] < changes[0])].push(reference);
                } else {
                    for (side, part) in sides.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty()) {
                        side.push(Reference::new(part, reference.id()));
                    }
                }
            }
        }
        let [below, above] = [sides[0].len(), sides[1].len()];
        (below > 0 && above > 0 && below + above <= buffer.len()).then(|| {
            buffer[..below].copy_from_slice(&sides[0]);
            buffer[below..below + above].copy_from_slice(&sides[1]);
            [below, above]
        })
    }
}
