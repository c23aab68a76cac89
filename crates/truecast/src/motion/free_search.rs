//! Searches nearby positions for a free one, for a mover whose contacts push in opposite directions and so give no way
//! out.

use super::collider::Collider;
use super::placement::Placement;
use super::tuning::{MAX_SEARCH_RINGS, SEARCH_DOWN_SCALE, SEARCH_SPACING, SEARCH_UP_SCALE};
use super::world::World;
use crate::{Contact, Vec3};

/// The region in which to search, around the mover.
pub(super) struct FreeSearch {
    pub(super) up: Vec3,
    /// How far the search goes sideways.
    pub(super) range: f64,
    /// The most that it goes up.
    pub(super) max_rise: f64,
}

impl FreeSearch {
    /// Searches outwards from `position` for a free placement that the mover's centre can reach without entering the
    /// front of a surface. The search prefers up to down, since a mover that is sunk in a floor belongs on top of it.
    pub(super) fn run(
        &self,
        world: &World<'_>,
        collider: &Collider,
        position: Vec3,
        time: f64,
        scratch: &mut Vec<Contact>,
    ) -> Option<Placement> {
        let (up, spacing) = (self.up, SEARCH_SPACING * collider.radius);
        let (a, b) = (up.perpendicular(), up.cross(up.perpendicular()));
        let horizontal =
            [a, -a, b, -b, a + b, a - b, b - a, -a - b].map(|direction| direction / direction.length());
        let rings = (self.range / spacing).ceil().min(MAX_SEARCH_RINGS);
        let center = position + collider.center;
        for ring in 1..=rings as u32 {
            let distance = self.range * f64::from(ring) / rings;
            let sideways = horizontal.into_iter().chain(horizontal.map(|direction| direction + up));
            for direction in
                [up * SEARCH_UP_SCALE].into_iter().chain(sideways).chain([up * -SEARCH_DOWN_SCALE])
            {
                let delta = direction * distance;
                if delta.dot(up) > self.max_rise
                    || world.cast(center, center + delta).is_some_and(|hit| hit.front && hit.distance > 0.0)
                {
                    continue;
                }
                // A shallow overlap is good enough, since the contacts then give the way out.
                let near = Placement::new(world, collider, position + delta, time, scratch);
                if near.depth < spacing
                    && let Some(clear) = near.pushed_out(world, collider, time, scratch)
                {
                    return Some(clear);
                }
            }
        }
        None
    }
}
