//! Suppresses ghost collisions at the seams of a surface that a mover slides on.
//!
//! A mover that is sunk slightly into a floor would hit the buried side of the next tile. With a contact tolerance,
//! a hit is ignored if its piece intrudes into the mover, along the floor's normal, by no more than that tolerance.

use std::cell::Cell;

use crate::math::Vec3;
use crate::scene::{Filter, Scene};
use crate::shape::sweep::{ConvexPiece, Sweep};

/// The surfaces that a mover rests on at the start of a sweep. They are only searched for once something is hit.
pub(super) struct RestingSurfaces<'a> {
    scene: &'a Scene,
    sweep: &'a Sweep<'a>,
    filter: &'a Filter<'a>,
    /// Whether it is known that no resting contact applies.
    is_absent: Cell<bool>,
    /// The normal of the contact that last hid a piece. It is tried first, as it is likely to hide the next one
    /// too.
    normal: Cell<Option<Vec3>>,
}

impl<'a> RestingSurfaces<'a> {
    /// With a tolerance of zero, nothing is ever hidden. The mover can then be sunk only by rounding, which the
    /// test on each piece already allows for.
    #[inline]
    pub(super) fn new(scene: &'a Scene, sweep: &'a Sweep<'a>, filter: &'a Filter<'a>) -> Self {
        Self { scene, sweep, filter, is_absent: Cell::new(sweep.tolerance == 0.0), normal: Cell::new(None) }
    }

    /// Whether a hit on `piece` should be ignored, because the piece intrudes into the mover from a resting surface
    /// by no more than the tolerance.
    #[inline]
    pub(super) fn hides(&self, piece: &ConvexPiece<'_>) -> bool {
        let hides = |normal| self.sweep.is_within_tolerance_of(piece, normal);
        !self.is_absent.get() && (self.normal.get().is_some_and(hides) || self.find(&hides))
    }

    fn find(&self, hides: &dyn Fn(Vec3) -> bool) -> bool {
        let Self { scene, sweep, filter, .. } = *self;
        let mut is_found = false;
        self.is_absent.set(true);
        scene.for_each_piece_in(
            &sweep.mover.swept_volume(sweep.tolerance),
            filter,
            0.0,
            &mut |record, piece| {
                if let Some(rest) = sweep.resting_contact(piece)
                    && filter.admits_approach(piece, -rest.gap.normal)
                    && filter.predicate_accepts(record, piece, &rest, sweep.mover.position())
                {
                    self.is_absent.set(false);
                    if hides(rest.gap.normal) {
                        self.normal.set(Some(rest.gap.normal));
                        is_found = true;
                    }
                }
                if is_found { f64::NEG_INFINITY } else { 0.0 }
            },
        );
        is_found
    }
}
