//! Depenetration of a body at the start of a step, when it may have been placed inside a wall.

use super::settings::BodySettings;
use crate::motion::collider::Collider;
use crate::motion::free_search::FreeSearch;
use crate::motion::placement::Placement;
use crate::motion::tuning::{BODY_SEARCH_RANGE, MAX_LEVERAGE, MAX_PUSH_LENGTH, MAX_PUSHES};
use crate::motion::world::{TimedMove, World};
use crate::{Contact, Vec3};

impl BodySettings {
    /// Pushes the body out of what it overlaps. If it is in a wall, where the contacts give no way out, it is moved to
    /// a free place beside the wall.
    pub(super) fn depenetrate_deep(
        &self,
        world: &World<'_>,
        collider: &Collider,
        position: Vec3,
        scratch: &mut Vec<Contact>,
    ) -> Placement {
        let stuck = Placement::new(world, collider, position, 0.0, scratch)
            .depenetrate(world, collider, 0.0, scratch);
        let is_pressed = stuck.contacts.iter().any(|contact| world.motion_of(contact.object).is_some());
        if is_pressed || !stuck.is_crushed(collider) {
            return stuck;
        }
        if let Some(clear) = pushed_from_deepest(&stuck, world, collider, scratch) {
            return clear;
        }
        if !is_in_wall(&stuck, collider) {
            return stuck;
        }
        let search = FreeSearch {
            up: (-self.gravity).try_normalize().unwrap_or(Vec3::Y),
            range: BODY_SEARCH_RANGE * self.radius,
            max_rise: f64::INFINITY,
        };
        let Some(clear) = search.run(world, collider, stuck.position, 0.0, scratch) else { return stuck };
        // The search may have gone farther than it had to, so the body is swept back to the wall.
        let (from, delta) = (clear.position, stuck.position - clear.position);
        let back = world.sweep(collider, &TimedMove { from, delta, times: [0.0; 2], penetration: 0.0 });
        back.and_then(|obstacle| {
            Placement::new(world, collider, from + obstacle.displacement, 0.0, scratch)
                .pushed_out(world, collider, 0.0, scratch)
        })
        .unwrap_or(clear)
    }
}

/// Moves the body along the normal of its deepest contact alone, until all its contacts together give a way out.
///
/// A hollow surface wraps more than half way around a body that is deep in it. The shallow contacts around the rim of
/// that overlap then push against each other, although the way out is open.
fn pushed_from_deepest(
    stuck: &Placement,
    world: &World<'_>,
    collider: &Collider,
    scratch: &mut Vec<Contact>,
) -> Option<Placement> {
    let mut placement = stuck.clone();
    for _ in 0..MAX_PUSHES {
        let deepest = placement.contacts.iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let to = placement.position + deepest.normal * placement.depth.min(MAX_PUSH_LENGTH * collider.radius);
        if world.cast(placement.position, to).is_some() {
            return None;
        }
        let next = Placement::new(world, collider, to, 0.0, scratch);
        if next.depth >= placement.depth {
            return None;
        }
        if let Some(clear) = next.pushed_out(world, collider, 0.0, scratch) {
            return Some(clear);
        }
        placement = next;
    }
    None
}

/// Whether the body's centre is on a surface, in a solid, or behind a face with the wall's other side opposite. A body
/// that is only squeezed, as by a socket that is slightly too tight, has to stay where it is.
fn is_in_wall(stuck: &Placement, collider: &Collider) -> bool {
    let is_back = |contact: &&Contact| contact.normal.dot(contact.face_normal) < 0.0;
    let is_between_faces = stuck.contacts.iter().filter(is_back).any(|back| {
        let mut opposite = stuck.contacts.iter().filter(|other| other.normal.dot(back.normal) < 0.0);
        opposite.any(|other| is_back(&other) || other.object == back.object)
    });
    // The way out through a face is the body's diameter, less its depth in that face.
    let is_deep = 2.0 * collider.radius - stuck.depth <= MAX_LEVERAGE * stuck.depth;
    stuck.depth >= collider.radius - collider.slack() || (is_between_faces && is_deep)
}
