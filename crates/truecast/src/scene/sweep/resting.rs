//! Suppresses ghost collisions at the seams of a surface that a mover slides on.
//!
//! A mover that is sunk slightly into a floor would hit the buried side of the next tile. With a contact tolerance,
//! a hit is ignored if its piece intrudes into the mover, along the floor's normal, by no more than that tolerance.

use std::cell::{Cell, OnceCell};

use smallvec::SmallVec;

use crate::math::Vec3;
use crate::scene::{Filter, Scene};
use crate::shape::sweep::{ConvexPiece, Sweep, SweptVolume};

/// The list of resting normals stays on the stack up to this length.
const INLINE_NORMALS: usize = 256;

/// Neighbours in that list are alike, so it is read in passes with this stride. Each pass samples all of it.
const STRIDE: usize = 64;

/// The surfaces that a mover rests on at the start of a sweep. They are only searched for once something is hit.
pub(super) struct RestingSurfaces<'a> {
    scene: &'a Scene,
    sweep: &'a Sweep<'a>,
    filter: &'a Filter<'a>,
    /// The normal of the contact that last hid a piece. It is tried first, as it is likely to hide the next one
    /// too.
    last: Cell<Option<Vec3>>,
    /// The normals of the resting contacts all around the mover.
    all: OnceCell<SmallVec<[Vec3; INLINE_NORMALS]>>,
}

impl<'a> RestingSurfaces<'a> {
    #[inline]
    pub(super) fn new(scene: &'a Scene, sweep: &'a Sweep<'a>, filter: &'a Filter<'a>) -> Self {
        Self { scene, sweep, filter, last: Cell::new(None), all: OnceCell::new() }
    }

    /// Whether a hit on `piece` should be ignored, because the piece intrudes into the mover from a resting surface
    /// by no more than the tolerance.
    ///
    /// With a tolerance of zero, nothing is ever hidden. The mover can then be sunk only by rounding, which the
    /// test on each piece already allows for.
    #[inline]
    pub(super) fn hides(&self, piece: &ConvexPiece<'_>) -> bool {
        self.sweep.tolerance > 0.0 && self.has_hiding_contact(piece)
    }

    /// A mover may touch thousands of triangles and hit most of them, so it cannot search them all for each hit.
    /// If it fits them closely, only those near the hit are searched. Otherwise their normals are listed once.
    #[inline(never)]
    fn has_hiding_contact(&self, piece: &ConvexPiece<'_>) -> bool {
        let sweep = self.sweep;
        let mut hides = |normal: Vec3| {
            let is_hidden = sweep.is_within_tolerance_of(piece, normal);
            if is_hidden {
                self.last.set(Some(normal));
            }
            is_hidden
        };
        if self.last.get().is_some_and(&mut hides) {
            return true;
        }
        let around = sweep.mover.swept_volume(sweep.tolerance);
        if let Some(region) = sweep.region_of_hiding_contacts(piece) {
            return self.any_normal(&SweptVolume { convex: &region, margin: 0.0, ..around }, &mut hides);
        }
        let all = self.all.get_or_init(|| {
            let mut all = SmallVec::new();
            self.any_normal(&around, &mut |normal| {
                all.extend(Some(normal).filter(|normal| all.last() != Some(normal)));
                false
            });
            all
        });
        (0..STRIDE.min(all.len())).any(|first| all[first..].iter().step_by(STRIDE).copied().any(&mut hides))
    }

    /// Whether `test` holds for the normal of any resting contact with a piece in `volume`.
    fn any_normal(&self, volume: &SweptVolume<'_>, test: &mut dyn FnMut(Vec3) -> bool) -> bool {
        let Self { scene, sweep, filter, .. } = *self;
        let mut is_found = false;
        scene.for_each_piece_in(volume, filter, 0.0, &mut |record, piece| {
            #[cfg(test)]
            super::tests::count_work();
            is_found = sweep.resting_contact(piece).is_some_and(|rest| {
                filter.admits_approach(piece, -rest.gap.normal)
                    && filter.predicate_accepts(record, piece, &rest, sweep.mover.position())
                    && test(rest.gap.normal)
            });
            if is_found { f64::NEG_INFINITY } else { 0.0 }
        });
        is_found
    }
}
