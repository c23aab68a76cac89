//! Depenetration of a walker that overlaps something.
//!
//! Contacts give the way out as long as no surface crosses the capsule's axis. Once one does, different
//! triangles push in different directions, so nearby positions are searched for a free one instead.

use super::context::WalkerContext;
use crate::Vec3;
use crate::motion::placement::Placement;
use crate::motion::tuning::{
    MAX_FLOOR_LIFT, MAX_SEARCH_RINGS, SEARCH_DOWN_SCALE, SEARCH_RANGE, SEARCH_SPACING, SEARCH_UP_SCALE,
};

impl WalkerContext<'_> {
    /// Depenetrates a walker at the start of a step, when it may be deep inside something. There is no search
    /// if the walker `was_crushed` in the last step, or if it touches a moving object.
    pub(super) fn depenetrate_deep(&mut self, position: Vec3, height: f64, was_crushed: bool) -> Placement {
        let placement = self.contacts_at(position);
        if placement.is_clear(&self.collider) {
            return placement;
        }
        let is_pressed =
            placement.contacts.iter().any(|contact| self.world.motion_of(contact.object).is_some());
        let may_search = !was_crushed && !is_pressed;
        let is_pierced = placement.depth >= self.walker.radius - self.collider.tolerance;
        if may_search
            && is_pierced
            && let Some(clear) = self.search_free_placement(&placement, height)
        {
            return clear;
        }
        let placement = self.depenetrate(placement);
        let is_stuck = may_search && !is_pierced && placement.is_crushed(&self.collider);
        is_stuck.then(|| self.search_free_placement(&placement, height)).flatten().unwrap_or(placement)
    }

    /// Resolves a shallow overlap. The walker leaves walkable ground straight upwards, because pushing it
    /// along the normal would make it creep downhill.
    pub(super) fn depenetrate(&mut self, placement: Placement) -> Placement {
        let walker = self.walker;
        if placement.is_clear(&self.collider) {
            return placement;
        }
        let floors = placement.contacts.iter().filter(|contact| walker.is_walkable(contact.normal));
        let lift = floors.map(|floor| -floor.distance / walker.vertical(floor.normal)).fold(0.0, f64::max);
        if lift >= placement.depth && lift <= MAX_FLOOR_LIFT * walker.radius {
            let lifted = self.contacts_at(placement.position + walker.up * lift);
            if lifted.is_clear(&self.collider) {
                return lifted;
            }
        }
        placement.depenetrate(&self.world, &self.collider, self.dt, self.scratch)
    }

    /// Searches outwards for a free placement that the capsule's centre can reach without entering the front
    /// of a surface. The search prefers up to down, since a walker that is sunk in a floor belongs on top of
    /// it.
    fn search_free_placement(&mut self, stuck: &Placement, height: f64) -> Option<Placement> {
        let walker = self.walker;
        let (up, farthest) = (walker.up, height.min(SEARCH_RANGE * stuck.depth));
        let (a, b) = (up.perpendicular(), up.cross(up.perpendicular()));
        let horizontal =
            [a, -a, b, -b, a + b, a - b, b - a, -a - b].map(|direction| direction / direction.length());
        let rings = (farthest / (SEARCH_SPACING * walker.radius)).ceil().min(MAX_SEARCH_RINGS);
        let center = stuck.position + self.collider.center;
        for ring in 1..=rings as u32 {
            let distance = farthest * f64::from(ring) / rings;
            let sideways = horizontal.into_iter().chain(horizontal.map(|direction| direction + up));
            for direction in
                [up * SEARCH_UP_SCALE].into_iter().chain(sideways).chain([up * -SEARCH_DOWN_SCALE])
            {
                let delta = direction * distance;
                if walker.vertical(delta) > height
                    || self
                        .world
                        .cast(center, center + delta)
                        .is_some_and(|hit| hit.front && hit.distance > 0.0)
                {
                    continue;
                }
                // A shallow overlap is good enough, since the contacts then give the way out.
                let near = self.contacts_at(stuck.position + delta);
                if near.depth < SEARCH_SPACING * walker.radius
                    && let Some(clear) = near.pushed_out(&self.world, &self.collider, self.dt, self.scratch)
                {
                    let back = stuck.position - clear.position;
                    let obstacle = self.sweep(clear.position, back);
                    return Some(self.end_of_move(clear.position, back, obstacle.as_ref()));
                }
            }
        }
        None
    }
}
