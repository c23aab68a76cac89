//! Where a mover is and what it touches there, once it is pushed out of all that it overlaps.

use super::figure::Figure;
use super::planes::{self, Plane, Planes};
use super::world::{Contacts, World};
use crate::math::greater;
use crate::{Contact, Vec3};

const MOST_PUSHES: usize = 12;

/// A wedge that would squirt a mover out by this many times its depth is taken to crush it.
pub(super) const MOST_LEVERAGE: f64 = 32.0;

/// An overlap of this many tolerances is more than the rounding of a tight fit.
const CRUSHING: f64 = 16.0;

#[derive(Clone)]
pub(super) struct Spot {
    pub(super) position: Vec3,
    pub(super) contacts: Contacts,
    /// That of the deepest overlap, or zero.
    pub(super) depth: f64,
}

impl Spot {
    pub(super) fn at(
        world: &World<'_>,
        figure: &Figure,
        position: Vec3,
        time: f64,
        scratch: &mut Vec<Contact>,
    ) -> Self {
        let contacts = world.contacts(figure, position, time, scratch);
        let depth = contacts.iter().fold(0.0, |depth, contact| greater(-contact.distance, depth));
        Self { position, contacts, depth }
    }

    pub(super) fn is_clear(&self, figure: &Figure) -> bool {
        self.depth <= figure.tolerance / 4.0
    }

    pub(super) fn is_crushed(&self, figure: &Figure) -> bool {
        self.depth > CRUSHING * figure.tolerance
    }

    /// A plane for each contact, that allows moves along it and away.
    pub(super) fn planes(&self) -> Planes {
        self.contacts.iter().map(|contact| Plane::facing(contact.normal)).collect()
    }

    /// Notes what stopped a sweep here, unless it is known. Contacts leave out the slightest creases.
    pub(super) fn add(&mut self, met: Contact) {
        if !self.contacts.iter().any(|known| known.object == met.object && is_alike(known.normal, met.normal))
        {
            self.contacts.push(met);
        }
    }

    /// The nearest clear spot, by leaving all overlaps together. `None` if they leave no way out.
    pub(super) fn pushed_out(
        &self,
        world: &World<'_>,
        figure: &Figure,
        time: f64,
        scratch: &mut Vec<Contact>,
    ) -> Option<Self> {
        let mut spot = self.clone();
        for _ in 0..MOST_PUSHES {
            if spot.is_clear(figure) {
                return Some(spot);
            }
            let plane = |contact: &Contact| Plane { normal: contact.normal, least: -contact.distance };
            let push = planes::solve(Vec3::ZERO, &spot.contacts.iter().map(plane).collect::<Planes>())?.point;
            let length = Some(push.length()).filter(|&length| length <= MOST_LEVERAGE * spot.depth)?;
            // Half a radius cannot take the figure's middle through a surface that it has not met yet.
            let push = push * (figure.radius / 2.0 / length).min(1.0);
            spot = Self::at(world, figure, spot.position + push, time, scratch);
        }
        None
    }

    /// Pushed out of everything if it can be. Otherwise still objects win, so that nothing is pressed through a level.
    pub(super) fn freed(
        self,
        world: &World<'_>,
        figure: &Figure,
        time: f64,
        scratch: &mut Vec<Contact>,
    ) -> Self {
        if self.is_clear(figure) {
            return self;
        }
        if let Some(clear) = self.pushed_out(world, figure, time, scratch) {
            return clear;
        }
        if world.moving.is_empty() {
            return self;
        }
        let still = world.still();
        let clear =
            Self::at(&still, figure, self.position, time, scratch).pushed_out(&still, figure, time, scratch);
        clear.map_or(self, |clear| Self::at(world, figure, clear.position, time, scratch))
    }
}

/// Whether two unit normals are so near that sliding along one sinks into the other by less than any tolerance.
pub(super) fn is_alike(a: Vec3, b: Vec3) -> bool {
    (a - b).max_abs() <= 1.0 / (1u64 << 30) as f64
}
