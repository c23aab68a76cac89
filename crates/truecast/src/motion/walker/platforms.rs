//! What moving objects do to a walker in a step: its ground carries it, and others push it.
//!
//! Most pushes are left to the overlap that they make. This only keeps the walker's core on the near side of
//! what is so fast that it would pass the middle, and keeps the walker out of still objects meanwhile.

use super::WalkerState;
use super::tick::Tick;
use crate::motion::Ground;
use crate::motion::figure::Figure;
use crate::motion::overlap::MOST_LEVERAGE;
use crate::motion::planes::{self, Plane, Planes};
use crate::motion::world::{Contacts, Move};
use crate::{Error, Vec3};

const MOST_SLIDES: usize = 8;

pub(super) struct Ride {
    pub(super) position: Vec3,
    /// The last step's ground, where it is now.
    pub(super) ground: Option<Ground>,
    pub(super) turn: f64,
    pub(super) is_tilted: bool,
    pub(super) is_crushed: bool,
    pub(super) met: Contacts,
}

impl Tick<'_> {
    pub(super) fn ride(&mut self, state: &WalkerState, height: f64) -> Result<Ride, Error> {
        let (walker, dt, start) = (self.walker, self.dt, state.position);
        let mut ride = Ride {
            position: start,
            ground: state.ground,
            turn: 0.0,
            is_tilted: false,
            is_crushed: false,
            met: Contacts::new(),
        };
        // A walker that was just put on a platform rides it from its first step.
        if state.ground.is_none()
            && state.fall == Vec3::ZERO
            && state.inherited == Vec3::ZERO
            && !self.world.moving.is_empty()
        {
            ride.ground = walker.standing(&self.world.contacts(&self.figure, start, 0.0, self.scratch));
        }
        let mut carried = if state.ground.is_none() { state.inherited * dt } else { Vec3::ZERO };
        if let Some(ground) = &mut ride.ground
            && let Some(platform) = self.world.motion_of(ground.object)
        {
            // The lower sphere's centre is the point that keeps its distance from a platform that tilts.
            carried = platform.shift(start + walker.up * walker.radius, 0.0, dt);
            ground.point = platform.carry(ground.point, 0.0, dt);
            ride.turn = walker.rise(platform.spin) * dt;
            ride.is_tilted = walker.level(platform.spin) != Vec3::ZERO;
        }
        if carried == Vec3::ZERO && self.world.moving.is_empty() {
            return Ok(ride);
        }

        let half = walker.radius / 2.0;
        let core = Figure::capsule(half, height - walker.radius, walker.up, walker.rotation, start)?;
        let path = Move { from: start + walker.up * half, by: carried, times: [0.0, dt], sunk: 0.0 };
        let (mut planes, mut longest) = (Planes::new(), carried.length());
        for object in &self.world.moving {
            if let Some(stop) = self.world.sweep_moving(object, &core, &path).filter(|stop| !stop.overlap) {
                let (time, before) = (stop.fraction * dt, carried * stop.fraction);
                let shift = before + object.shift(stop.contact.point + stop.contact.normal * half, time, dt);
                let normal = object.swing(stop.contact.normal, time, dt);
                planes.push(Plane { normal, least: normal.dot(shift) });
                longest = longest.max(shift.length());
            }
        }

        let (still, mut done) = (self.world.still(), Vec3::ZERO);
        for _ in 0..MOST_SLIDES {
            let goal = planes::solve(carried, &planes).map(|solution| solution.point);
            let Some(goal) = goal.filter(|goal| goal.length() <= MOST_LEVERAGE * longest) else {
                ride.is_crushed = true;
                break;
            };
            let path = Move { from: start + done, by: goal - done, times: [dt; 2], sunk: 0.0 };
            let Some(stop) = still.sweep(&self.figure, &path) else {
                done = goal;
                break;
            };
            done += path.by * stop.fraction;
            planes.push(Plane { normal: stop.contact.normal, least: stop.contact.normal.dot(done) });
            ride.met.push(stop.contact);
        }
        ride.position = start + done;
        Ok(ride)
    }
}
