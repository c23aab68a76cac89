//! What a mover overlaps, touches or is near.

use super::Contact;
use super::way_out::SEAM;
use crate::Error;
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::convex::{Feature, Touch};
use crate::shape::sweep::{Mover, Piece, check_length};

impl Scene {
    /// Whether a mover overlaps anything. Shapes are closed sets, so touching counts. It allocates nothing.
    pub fn overlap_any(&self, mover: &Mover<'_>, filter: &Filter<'_>) -> bool {
        let mut is_found = false;
        self.search_touches(mover, 0.0, filter, &mut |_, _, _| {
            is_found = true;
            f64::NEG_INFINITY
        });
        is_found
    }

    /// The objects that a mover overlaps or touches, in the order added. `objects` is cleared first.
    pub fn overlap_all(&self, mover: &Mover<'_>, filter: &Filter<'_>, objects: &mut Vec<ObjectId>) {
        objects.clear();
        self.search_touches(mover, 0.0, filter, &mut |record, _, _| {
            objects.extend(Some(record.id).filter(|id| objects.last() != Some(id)));
            0.0
        });
        objects.sort_unstable();
        objects.dedup();
    }

    /// The contacts of a mover with all that is within `margin` of it, deepest first: a plane to keep it out of
    /// each surface. `contacts` is cleared first; once it has grown, filling it allocates nothing.
    ///
    /// A contact that a deeper one covers is left out, so a flat floor gives one, with its true normal,
    /// however it is cut into triangles. Each of several flush objects that the mover is over gives one.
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
    pub fn contacts(
        &self,
        mover: &Mover<'_>,
        margin: f64,
        filter: &Filter<'_>,
        contacts: &mut Vec<Contact>,
    ) -> Result<(), Error> {
        let margin = check_length("the contact margin", margin)?;
        contacts.clear();
        self.search_touches(mover, margin, filter, &mut |record, piece, touch| {
            contacts.push(Contact::new(record, piece, touch, mover.position()));
            0.0
        });
        let place = |contact: &Contact| (contact.feature != Feature::Face, contact.object, contact.triangle);
        let order =
            |a: &Contact, b: &Contact| a.distance.total_cmp(&b.distance).then(place(a).cmp(&place(b)));
        contacts.sort_unstable_by(order);

        let mut kept = 0;
        for index in 0..contacts.len() {
            let mut contact = contacts[index];
            let Some((record, piece)) = self.piece_of(contact.object, contact.triangle, mover, filter) else {
                continue;
            };
            let is_covered = |contact: &Contact| {
                contacts[..kept].iter().any(|deeper| covers(deeper, contact, &piece, mover))
            };
            if is_covered(&contact) {
                continue;
            }
            // The fringe of a flat-sided mover's overlap is all seams, whose planes say little of its depth.
            if contact.distance < -mover.convex.radius / 2.0
                && (kept == 0 || mover.convex.radius > 0.0)
                && let Some(touch) = self.way_out(mover, filter, record, &piece)
            {
                contact = Contact::new(record, &piece, &touch, mover.position());
                if is_covered(&contact) {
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

    /// Gives `take` each contact within `margin` that passes the filter. It returns zero, or minus infinity to stop.
    fn search_touches(
        &self,
        mover: &Mover<'_>,
        margin: f64,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(&Record, &Piece<'_>, &Touch) -> f64,
    ) {
        let (origin, mut far) = (mover.position(), 0.0);
        self.search_enclosing(mover, filter, &mut |record, piece, touch| {
            if filter.keeps_touch(record, piece, &touch, origin) {
                far = take(record, piece, &touch);
            }
        });
        self.search_trail(&mover.trail(margin), filter, far, &mut |record, piece| {
            let (pair, slack) = piece.against(&mover.convex);
            let gap = pair.gap();
            if gap.distance <= margin + slack
                && let touch = pair.touch(gap, slack / 2.0)
                && filter.admits_approach(piece, -touch.gap.normal)
                && filter.keeps_touch(record, piece, &touch, origin)
                && !self.is_from_within(mover, filter, record, piece)
            {
                far = take(record, piece, &touch);
            }
            far
        });
    }
}

/// Whether keeping a mover out of the plane of a `deeper` contact also keeps it out of `contact`, on `piece`.
fn covers(deeper: &Contact, contact: &Contact, piece: &Piece<'_>, mover: &Mover<'_>) -> bool {
    let (pair, slack) = piece.against(&mover.convex);
    if (deeper.normal - contact.normal).max_abs() * mover.convex.reach <= slack {
        return deeper.object == contact.object;
    }
    let rise = deeper.distance - pair.room_along(deeper.normal);
    // A mesh that is meant to be flat bends a little at its seams.
    let is_all_behind =
        rise <= slack + if piece.triangle.is_some() { SEAM * piece.convex.reach } else { 0.0 };
    // A flat-sided mover that is on the plane can touch a post at its foot, which is on the plane as well.
    let is_point_telling = mover.convex.radius > 0.0 || deeper.distance > slack;
    let is_point_behind = (contact.point - deeper.point).dot(deeper.normal) <= slack;
    is_all_behind || (contact.feature != Feature::Face && is_point_telling && is_point_behind)
}
