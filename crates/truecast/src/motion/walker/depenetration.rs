//! Depenetration of a walker that overlaps something.
//!
//! Contacts give the way out as long as no surface crosses the capsule's axis. Once one does, different
//! triangles push in different directions, so nearby positions are searched for a free one instead.

use super::context::WalkerContext;
use crate::Vec3;
use crate::motion::free_search::FreeSearch;
use crate::motion::placement::Placement;
use crate::motion::tuning::{MAX_FLOOR_LIFT, SEARCH_RANGE};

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

    /// Finds a free placement near a walker that is stuck, and sweeps the walker back from there as far as it can go.
    fn search_free_placement(&mut self, stuck: &Placement, height: f64) -> Option<Placement> {
        let search = FreeSearch {
            up: self.walker.up,
            range: height.min(SEARCH_RANGE * stuck.depth),
            max_rise: height,
        };
        let clear = search.run(&self.world, &self.collider, stuck.position, self.dt, self.scratch)?;
        let back = stuck.position - clear.position;
        let obstacle = self.sweep(clear.position, back);
        Some(self.end_of_move(clear.position, back, obstacle.as_ref()))
    }
}
