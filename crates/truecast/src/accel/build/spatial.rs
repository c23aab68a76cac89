//! Splits that cut through triangles, so that long thin ones stop inflating boxes (Stich, Friedrich and
//! Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009).

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::binning::{cheapest_plane, leaves_for};
use super::extent::{Extent, LEAST_SIZE, Reference};
use crate::accel::frame::ROUNDING_F32;

const BINS: usize = 16;

/// A triangle's corners in the frame, by its id.
pub(super) type Corners<'a> = &'a (dyn Fn(u32) -> [[f32; 3]; 3] + Sync);

#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub(super) axis: usize,
    pub(super) cost: f32,
    plane: f32,
    bounds: [Extent; 2],
    counts: [u32; 2],
}

/// A triangle that is to be cut, with each corner as a box of no size.
struct Cuttable<S: Simd> {
    corners: [[f32; 3]; 3],
    points: [f32x8<S>; 3],
    /// A point on an edge is off by under `8 u` of the corners' magnitude, and the true corners are up to `u`
    /// from these, so each part is grown by `16 u` of it.
    growth: f32x8<S>,
}

impl<S: Simd> Cuttable<S> {
    #[inline(always)]
    fn new(simd: S, corners: [[f32; 3]; 3]) -> Self {
        let point = |corner: usize| Extent::of_point(corners[corner]).load(simd);
        let [a, b, c] = [point(0), point(1), point(2)];
        Self { corners, points: [a, b, c], growth: a.abs().max(b.abs()).max(c.abs()) * (16.0 * ROUNDING_F32) }
    }

    /// The parts of `whole`, a box around some of the triangle, below and above a plane. Either may be empty.
    #[inline(always)]
    fn clip(&self, whole: Extent, axis: usize, plane: f32) -> [Extent; 2] {
        let simd = self.growth.simd;
        let (mut below, mut above) = (Extent::EMPTY.load(simd), Extent::EMPTY.load(simd));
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
        [
            Extent((below + self.growth).min(whole).to_array()),
            Extent((above + self.growth).min(whole).to_array()),
        ]
    }
}

impl Cut {
    /// The cheapest cut across the longest axis, if it makes at most `spare` more references. Trying the other axes
    /// would double the time of a build, for trees that are no better.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        simd: S,
        references: &[Reference],
        bounds: &Extent,
        spare: usize,
        corners: Corners<'_>,
    ) -> Option<Self> {
        let size = bounds.size();
        let axis =
            (0..3).filter(|&axis| size[axis] > LEAST_SIZE).max_by(|&a, &b| size[a].total_cmp(&size[b]))?;
        let (start, step) = (bounds.low()[axis], size[axis] / BINS as f32);
        let plane_below = |bin: usize| start + step * bin as f32;
        let bin_of = |coordinate: f32| (((coordinate - start) / step) as usize).min(BINS - 1);
        let (mut boxes, mut starts, mut ends) = ([Extent::EMPTY; BINS], [0; BINS], [0; BINS]);
        for reference in references {
            let (first, last) = (bin_of(reference.0.low()[axis]), bin_of(reference.0.high()[axis]));
            let mut rest = reference.0;
            if first < last {
                let triangle = Cuttable::new(simd, corners(reference.id()));
                for (bin, extent) in boxes.iter_mut().enumerate().take(last).skip(first) {
                    let [below, above] = triangle.clip(rest, axis, plane_below(bin + 1));
                    (*extent, rest) = (extent.union(below), above);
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
                .map(|side| side.iter().fold(Extent::EMPTY, |all, &one| all.union(one)));
            Self { axis, cost, plane: plane_below(bin), bounds, counts }
        })
    }

    /// Rewrites the first `len` references as those below the cut, then those above, and returns both counts.
    /// If a side would be empty, or `room` too short, nothing changes.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        room: &mut [Reference],
        len: usize,
        corners: Corners<'_>,
    ) -> Option<[usize; 2]> {
        let mut sides = self.counts.map(|count| Vec::with_capacity(count as usize));
        let leaves = self.counts.map(leaves_for);
        // Cutting a triangle is not worth a second reference if a side can take it whole for less.
        let growth = |side: usize, whole: Extent| {
            (self.bounds[side].union(whole).area() - self.bounds[side].area()) * leaves[side]
        };
        let saving = |side: usize| self.bounds[side].area() * leaves[side] / self.counts[side] as f32;
        for &reference in &room[..len] {
            let whole = reference.0;
            if whole.high()[self.axis] <= self.plane {
                sides[0].push(reference);
            } else if whole.low()[self.axis] >= self.plane {
                sides[1].push(reference);
            } else {
                let changes = [growth(0, whole) - saving(1), growth(1, whole) - saving(0)];
                let parts = Cuttable::new(simd, corners(reference.id())).clip(whole, self.axis, self.plane);
                if changes[0].min(changes[1]) < 0.0 || parts.iter().all(Extent::is_empty) {
                    sides[usize::from(changes[1] < changes[0])].push(reference);
                } else {
                    for (side, part) in sides.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty()) {
                        side.push(Reference::new(part, reference.id()));
                    }
                }
            }
        }
        let [below, above] = [sides[0].len(), sides[1].len()];
        (below > 0 && above > 0 && below + above <= room.len()).then(|| {
            room[..below].copy_from_slice(&sides[0]);
            room[below..below + above].copy_from_slice(&sides[1]);
            [below, above]
        })
    }
}
