//! Frees a walker that overlaps something.
//!
//! Contacts tell the way out until a surface crosses the capsule's axis. Then each triangle tells a different one,
//! so clear places round about are tried instead.

use super::tick::Tick;
use crate::Vec3;
use crate::motion::overlap::Spot;

/// Distances are tried in steps of this share of the radius, up to this many times the depth and no more than
/// the walker's height.
const SPACING: f64 = 0.25;
const FARTHEST: f64 = 8.0;
const MOST_RINGS: f64 = 32.0;

impl Tick<'_> {
    /// The spot of a walker that may be deep in something. One that `was_crushed` is not sent looking again.
    pub(super) fn recover(&mut self, position: Vec3, height: f64, was_crushed: bool) -> Spot {
        let spot = self.look(position);
        if spot.is_clear(&self.figure) {
            return spot;
        }
        let is_pressed = spot.contacts.iter().any(|contact| self.world.motion_of(contact.object).is_some());
        let may_search = !was_crushed && !is_pressed;
        let is_pierced = spot.depth >= self.walker.radius - self.figure.tolerance;
        if may_search
            && is_pierced
            && let Some(clear) = self.search(&spot, height)
        {
            return clear;
        }
        let spot = self.freed(spot);
        let is_stuck = may_search && !is_pierced && spot.is_crushed(&self.figure);
        is_stuck.then(|| self.search(&spot, height)).flatten().unwrap_or(spot)
    }

    /// Out of walkable ground the way is straight up: along the normal would be a creep downhill.
    pub(super) fn freed(&mut self, spot: Spot) -> Spot {
        let walker = self.walker;
        if spot.is_clear(&self.figure) {
            return spot;
        }
        let floors = spot.contacts.iter().filter(|contact| walker.is_walkable(contact.normal));
        let lift = floors.map(|floor| -floor.distance / walker.rise(floor.normal)).fold(0.0, f64::max);
        if lift >= spot.depth && lift <= 2.0 * walker.radius {
            let lifted = self.look(spot.position + walker.up * lift);
            if lifted.is_clear(&self.figure) {
                return lifted;
            }
        }
        spot.freed(&self.world, &self.figure, self.dt, self.scratch)
    }

    /// The nearest clear spot that the capsule's centre can reach without going in through the front of a
    /// surface. Up counts as half as far, and down as twice, since a walker that is sunk in a floor belongs on it.
    fn search(&mut self, stuck: &Spot, height: f64) -> Option<Spot> {
        let walker = self.walker;
        let (up, farthest) = (walker.up, height.min(FARTHEST * stuck.depth));
        let (a, b) = (up.perpendicular(), up.cross(up.perpendicular()));
        let level = [a, -a, b, -b, a + b, a - b, b - a, -a - b].map(|way| way / way.length());
        let rings = (farthest / (SPACING * walker.radius)).ceil().min(MOST_RINGS);
        let center = stuck.position + self.figure.center;
        for ring in 1..=rings as u32 {
            let distance = farthest * f64::from(ring) / rings;
            let sideways = level.into_iter().chain(level.map(|way| way + up));
            for way in [up * 2.0].into_iter().chain(sideways).chain([up * -0.5]) {
                let by = way * distance;
                if walker.rise(by) > height
                    || self.world.cast(center, center + by).is_some_and(|hit| hit.front && hit.distance > 0.0)
                {
                    continue;
                }
                // A place that is nearly clear will do, since contacts tell the rest.
                let near = self.look(stuck.position + by);
                if near.depth < SPACING * walker.radius
                    && let Some(clear) = near.pushed_out(&self.world, &self.figure, self.dt, self.scratch)
                {
                    let back = stuck.position - clear.position;
                    let stop = self.sweep(clear.position, back);
                    return Some(self.arrive(clear.position, back, stop.as_ref()));
                }
            }
        }
        None
    }
}
