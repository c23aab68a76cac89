//! Overlap tests and contact generation for a mover that stands still.
//!
//! Contacts are first collected from every nearby convex piece. They are then reduced, deepest first, by dropping
//! each one that a deeper contact's plane makes redundant. That removes the ghost contacts at a mesh's internal
//! edges.

use super::Contact;
use super::depenetration::SEAM;
use crate::Error;
use crate::math::check_length;
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::convex::{ConvexContact, Feature};
use crate::shape::sweep::{ConvexPiece, Mover};

impl Scene {
    /// Whether a mover overlaps anything. Shapes include their surfaces, so touching counts. It does not allocate.
    #[doc(alias("CheckSphere", "CheckCapsule", "CheckBox", "intersection_test"))]
    pub fn overlap_any(&self, mover: &Mover<'_>, filter: &Filter<'_>) -> bool {
        let mut is_found = false;
        self.for_each_contact(mover, 0.0, filter, &mut |_, _, _| {
            is_found = true;
            f64::NEG_INFINITY
        });
        is_found
    }

    /// The objects that a mover overlaps or touches, in the order added. `objects` is cleared first.
    #[doc(alias("OverlapSphere", "OverlapCapsule", "OverlapBox", "OverlapMulti"))]
    pub fn overlap_all(&self, mover: &Mover<'_>, filter: &Filter<'_>, objects: &mut Vec<ObjectId>) {
        objects.clear();
        self.for_each_contact(mover, 0.0, filter, &mut |record, _, _| {
            objects.extend(Some(record.id).filter(|id| objects.last() != Some(id)));
            0.0
        });
        objects.sort_unstable();
        objects.dedup();
    }

    /// Finds a mover's contacts with everything within `margin` of it, deepest first. Each is a plane that keeps
    /// the mover out of one surface. `contacts` is cleared first, and nothing is allocated once it is large enough.
    ///
    /// A contact is left out if a deeper one makes it redundant. So a flat floor gives one contact, with its true
    /// normal, however it is cut into triangles. If the mover is over several flush objects, each gives one.
    ///
    /// ```
    /// # use truecast::{Filter, Mover, Object, Scene, Shape};
    /// let mut scene = Scene::new();
    /// scene.add(Object::new("floor", Shape::plane()))?;
    ///
    /// let (ball, mut contacts) = (Shape::sphere(0.5)?, Vec::new());
    /// scene.contacts(&Mover::new(&ball, [0.0, 0.25, 0.0])?, 0.0, &Filter::new(), &mut contacts)?;
    /// assert_eq!((contacts[0].distance, contacts[0].normal.y), (-0.25, 1.0));
    /// # Ok::<(), truecast::Error>(())
    /// ```
    #[doc(alias("CollideShape", "ComputePenetration", "depenetration", "contact manifold"))]
    pub fn contacts(
        &self,
        mover: &Mover<'_>,
        margin: f64,
        filter: &Filter<'_>,
        contacts: &mut Vec<Contact>,
    ) -> Result<(), Error> {
        let margin = check_length("the contact margin", margin)?;
        contacts.clear();
        self.for_each_contact(mover, margin, filter, &mut |record, piece, convex_contact| {
            contacts.push(Contact::new(record, piece, convex_contact, mover.position()));
            0.0
        });
        let tie_key =
            |contact: &Contact| (contact.feature != Feature::Face, contact.object, contact.triangle);
        let order =
            |a: &Contact, b: &Contact| a.distance.total_cmp(&b.distance).then(tie_key(a).cmp(&tie_key(b)));
        contacts.sort_unstable_by(order);

        let mut kept = 0;
        for index in 0..contacts.len() {
            let mut contact = contacts[index];
            let Some((record, piece)) = self.piece_of(contact.object, contact.triangle, mover, filter) else {
                continue;
            };
            let is_redundant = |contact: &Contact| {
                contacts[..kept].iter().any(|deeper| makes_redundant(deeper, contact, &piece, mover))
            };
            if is_redundant(&contact) {
                continue;
            }
            // A deep contact may point across a seam, so look for a better way out. For a mover without a radius,
            // do so only for the deepest contact. Its shallower ones are at seams around the edge of the overlap,
            // and their planes say little about the depth.
            if contact.distance < -mover.convex.radius / 2.0
                && (kept == 0 || mover.convex.radius > 0.0)
                && let Some(convex_contact) = self.depenetration(mover, filter, record, &piece)
            {
                contact = Contact::new(record, &piece, &convex_contact, mover.position());
                if is_redundant(&contact) {
                    continue;
                }
            }
            contacts[kept] = contact;
            kept += 1;
        }
        contacts.truncate(kept);
        contacts.sort_unstable_by(order);
        Ok(())
    }

    /// Calls `take` for each contact within `margin` that passes the filter. `take` returns zero to continue, or
    /// minus infinity to end the search.
    fn for_each_contact(
        &self,
        mover: &Mover<'_>,
        margin: f64,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(&Record, &ConvexPiece<'_>, &ConvexContact) -> f64,
    ) {
        let (origin, mut far) = (mover.position(), 0.0);
        self.for_each_enclosing_mesh(mover, filter, &mut |record, piece, convex_contact| {
            if filter.predicate_accepts(record, piece, &convex_contact, origin) {
                far = take(record, piece, &convex_contact);
            }
        });
        self.for_each_piece_in(&mover.swept_volume(margin), filter, far, &mut |record, piece| {
            let (pair, touch_tolerance) = piece.against(&mover.convex);
            let gap = pair.gap();
            if gap.distance <= margin + touch_tolerance
                && let convex_contact = pair.contact(gap, touch_tolerance / 2.0)
                && filter.admits_approach(piece, -convex_contact.gap.normal)
                && filter.predicate_accepts(record, piece, &convex_contact, origin)
                && !self.is_from_within(mover, filter, record, piece)
            {
                far = take(record, piece, &convex_contact);
            }
            far
        });
    }
}

/// Whether `contact`, which is on `piece`, is redundant: keeping the mover out of the plane of the `deeper` contact
/// also keeps it out of this one.
fn makes_redundant(deeper: &Contact, contact: &Contact, piece: &ConvexPiece<'_>, mover: &Mover<'_>) -> bool {
    let (pair, touch_tolerance) = piece.against(&mover.convex);
    if (deeper.normal - contact.normal).max_abs() * mover.convex.max_extent <= touch_tolerance {
        return deeper.object == contact.object;
    }
    let rise = deeper.distance - pair.separation_along(deeper.normal);
    // A mesh that is meant to be flat bends slightly at its seams, because its vertices are rounded.
    let is_all_behind =
        rise <= touch_tolerance + if piece.triangle.is_some() { SEAM * piece.convex.max_extent } else { 0.0 };
    // An edge or vertex contact is also redundant if its point is behind the plane. But a flat-sided mover that
    // stands on the plane can touch a post at its base, which is on the plane too, so the point proves nothing
    // then.
    let is_point_conclusive = mover.convex.radius > 0.0 || deeper.distance > touch_tolerance;
    let is_point_behind = (contact.point - deeper.point).dot(deeper.normal) <= touch_tolerance;
    is_all_behind || (contact.feature != Feature::Face && is_point_conclusive && is_point_behind)
}
