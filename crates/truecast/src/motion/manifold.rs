//! Contact reduction: chooses a few of a mover's contacts to stand for all of them.
//!
//! A ball in a socket that fits it touches every triangle. The solvers iterate over their contacts and the walker tries
//! pairs of them, so their cost has to be bounded. Leaving a contact out is safe, because every move is checked by a
//! sweep, which adds the contact back if it matters.

use super::tuning::MAX_CONTACTS;
use super::world::Contacts;
use crate::Contact;

/// Reduces `contacts` to at most [`MAX_CONTACTS`], in their order, and returns the others.
///
/// It keeps the deepest, and then repeatedly the one that is least like any kept so far (farthest-point sampling).
#[inline]
pub(super) fn reduce(contacts: &mut Contacts) -> Vec<Contact> {
    if contacts.len() <= MAX_CONTACTS { Vec::new() } else { reduce_many(contacts) }
}

#[cold]
fn reduce_many(contacts: &mut Contacts) -> Vec<Contact> {
    // For each contact, its least difference from a kept one. It is negative for the kept ones themselves.
    let mut differences = vec![f64::INFINITY; contacts.len()];
    let deepest = contacts.iter().enumerate().min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    let mut next = deepest.map_or(0, |(index, _)| index);
    for _ in 0..MAX_CONTACTS {
        let (kept, mut greatest) = (contacts[next], -1.0);
        differences[next] = -1.0;
        for (index, (contact, least)) in contacts.iter().zip(&mut differences).enumerate() {
            // Another object may move differently, so it differs by as much as an opposite normal does.
            let turn = contact.normal - kept.normal;
            *least = least.min(turn.dot(turn) + if contact.object == kept.object { 0.0 } else { 4.0 });
            if *least > greatest {
                (next, greatest) = (index, *least);
            }
        }
    }
    let (mut kept, mut omitted) = (Contacts::new(), Vec::with_capacity(contacts.len()));
    for (&contact, difference) in contacts.iter().zip(differences) {
        if difference < 0.0 { kept.push(contact) } else { omitted.push(contact) }
    }
    *contacts = kept;
    omitted
}
