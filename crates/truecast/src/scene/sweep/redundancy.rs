//! Decides whether a contact is redundant, which it is if keeping the mover out of the plane of a deeper contact also
//! keeps it out of this one.

use super::Contact;
use super::depenetration::SEAM;
use super::plane_tree::{PlaneQuery, PlaneTree};
use crate::math::{ROUNDING, greater};
use crate::shape::convex::Feature;
use crate::shape::sweep::{ConvexPiece, Mover};

/// Up to this many kept contacts, comparing with each of them is quicker than building a tree.
pub(super) const MAX_SCANNED: usize = 48;

/// A list of contacts that is being reduced in place. Those that have been kept so far are at its front.
pub(super) struct KeptContacts<'a> {
    mover: &'a Mover<'a>,
    contacts: &'a mut [Contact],
    count: usize,
    max_scanned: usize,
    tree: Option<PlaneTree>,
}

impl<'a> KeptContacts<'a> {
    /// A tree is built once more than `max_scanned` contacts are kept. That does not change any answer.
    pub(super) fn new(mover: &'a Mover<'a>, contacts: &'a mut [Contact], max_scanned: usize) -> Self {
        Self { mover, contacts, count: 0, max_scanned, tree: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The contact at `index`, which must be after the last one that was kept.
    pub(super) fn candidate(&self, index: usize) -> Contact {
        self.contacts[index]
    }

    /// Keeps `contact` in place of the candidate at `index`.
    pub(super) fn keep(&mut self, index: usize, contact: Contact) {
        let (mover, kept) = (self.mover, self.count);
        self.contacts[kept] = contact;
        self.count += 1;
        if let Some(tree) = &mut self.tree {
            tree.keep(index, kept, &contact, plane_offset(&contact, mover));
        } else if self.count > self.max_scanned {
            let tree = self.tree.insert(PlaneTree::new(self.contacts, mover));
            for (kept, contact) in self.contacts[..self.count].iter().enumerate() {
                tree.keep(kept, kept, contact, plane_offset(contact, mover));
            }
        }
    }

    /// Returns the number of contacts that were kept.
    pub(super) fn finish(self) -> usize {
        self.tree.into_iter().for_each(PlaneTree::recycle);
        self.count
    }

    /// Whether any kept contact makes `contact`, which is on `piece`, redundant.
    #[inline]
    pub(super) fn make_redundant(&self, contact: &Contact, piece: &ConvexPiece<'_>) -> bool {
        let convex = &self.mover.convex;
        let (pair, touch_tolerance) = piece.against(convex);
        let normal_tolerance = touch_tolerance / convex.max_extent;
        // A mesh that is meant to be flat bends slightly at its seams, because its vertices are rounded.
        let max_rise =
            touch_tolerance + if piece.triangle.is_some() { SEAM * piece.convex.max_extent } else { 0.0 };
        let test = |kept: usize| {
            #[cfg(test)]
            super::tests::count_work();
            let deeper = &self.contacts[kept];
            if (deeper.normal - contact.normal).max_abs() <= normal_tolerance {
                return deeper.object == contact.object;
            }
            let is_all_behind = deeper.distance - pair.separation_along(deeper.normal) <= max_rise;
            // An edge or vertex contact is also redundant if its point is behind the plane. But a flat-sided mover
            // that stands on the plane can touch a post at its base, which is on the plane too, so the point proves
            // nothing then.
            let is_point_conclusive = convex.radius > 0.0 || deeper.distance > touch_tolerance;
            let is_point_behind = (contact.point - deeper.point).dot(deeper.normal) <= touch_tolerance;
            is_all_behind || (contact.feature != Feature::Face && is_point_conclusive && is_point_behind)
        };
        let Some(tree) = &self.tree else { return (0..self.count).any(test) };
        // If all of the piece is behind a plane, then so is the contact's point, which is on the piece to within the
        // touch tolerance and the rounding of world coordinates.
        let origin = self.mover.position();
        let rounding =
            4.0 * pair.rounding_error() + 16.0 * ROUNDING * (origin.max_abs() + contact.point.max_abs());
        let query = PlaneQuery {
            object: contact.object,
            normal: contact.normal,
            normal_tolerance,
            point: contact.point - origin,
            slack: max_rise + touch_tolerance + rounding,
        };
        tree.any(&query, &test)
    }
}

/// The offset of a contact's plane along its normal, from the mover's origin. The distance and the point each define
/// such a plane, and this is the one that has more behind it.
fn plane_offset(contact: &Contact, mover: &Mover<'_>) -> f64 {
    greater(
        -mover.convex.extent(-contact.normal) - contact.distance,
        (contact.point - mover.position()).dot(contact.normal),
    )
}
