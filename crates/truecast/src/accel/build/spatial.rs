//! Splits that cut through triangles, so that long thin ones stop inflating boxes (Stich, Friedrich and
//! Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009).

use fearless_simd::prelude::*;

use super::binning::{cheapest_plane, leaves_for};
use super::extent::{Extent, Reference};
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

/// The parts of `whole`, a box around part of `triangle`, below and above a plane. Either may be empty.
///
/// A point on an edge is off by under `8 u` of the corners' magnitude, and the true corners are up to `u`
/// from these, so each part is grown by `16 u` of it.
#[inline(always)]
fn clip(triangle: &[[f32; 3]; 3], whole: Extent, axis: usize, plane: f32) -> [Extent; 2] {
    let mut parts = [Extent::EMPTY; 2];
    for (from, to) in [(triangle[0], triangle[1]), (triangle[1], triangle[2]), (triangle[2], triangle[0])] {
        let side = usize::from(from[axis] > plane);
        parts[side] = parts[side].union(Extent::of_point(from));
        if (from[axis] > plane) != (to[axis] > plane) {
            let share = (plane - from[axis]) / (to[axis] - from[axis]);
            let crossing = Extent::of_point([0, 1, 2].map(|at| from[at] + (to[at] - from[at]) * share));
            parts = [parts[0].union(crossing), parts[1].union(crossing)];
        }
    }
    let all = Extent::of_triangle(*triangle).0;
    let grown = |part: Extent| {
        Extent(std::array::from_fn(|lane| {
            part.0[lane] + all[lane].abs().max(all[lane ^ 4].abs()) * (16.0 * ROUNDING_F32)
        }))
    };
    [grown(parts[0]).intersection(whole), grown(parts[1]).intersection(whole)]
}

impl Cut {
    /// The cheapest cut that makes at most `spare` more references.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        simd: S,
        references: &[Reference],
        bounds: &Extent,
        spare: usize,
        corners: Corners<'_>,
    ) -> Option<Self> {
        let mut best: Option<Self> = None;
        for axis in (0..3).filter(|&axis| bounds.size()[axis] > 1e-30) {
            let (start, step) = (bounds.low()[axis], bounds.size()[axis] / BINS as f32);
            let plane_below = |bin: usize| start + step * bin as f32;
            let bin_of = |coordinate: f32| (((coordinate - start) / step) as usize).min(BINS - 1);
            let (mut boxes, mut starts, mut ends) = ([Extent::EMPTY; BINS], [0; BINS], [0; BINS]);
            for reference in references {
                let (first, last) = (bin_of(reference.0.low()[axis]), bin_of(reference.0.high()[axis]));
                let mut rest = reference.0;
                if first < last {
                    let triangle = corners(reference.id());
                    for (bin, extent) in boxes.iter_mut().enumerate().take(last).skip(first) {
                        let [below, above] = clip(&triangle, rest, axis, plane_below(bin + 1));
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
            if bin > 0 && fits && best.is_none_or(|best| cost < best.cost) {
                let bounds = [&boxes[..bin], &boxes[bin..]]
                    .map(|side| side.iter().fold(Extent::EMPTY, |all, &one| all.union(one)));
                best = Some(Self { axis, cost, plane: plane_below(bin), bounds, counts });
            }
        }
        best
    }

    /// Rewrites the first `len` references as those below the cut, then those above, and returns both counts.
    /// If a side would be empty, or `room` too short, nothing changes.
    pub(super) fn apply(
        &self,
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
                let parts = clip(&corners(reference.id()), whole, self.axis, self.plane);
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
