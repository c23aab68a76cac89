//! One step of a walker, from start to end.

use super::{WalkInput, Walker, WalkerState, pace};
use crate::math::check_point;
use crate::motion::Ground;
use crate::motion::figure::Figure;
use crate::motion::overlap::Spot;
use crate::motion::world::{Contacts, Move, Stop, World};
use crate::shape::sweep::check_length;
use crate::shape::without_minus_zero;
use crate::{Contact, Error, Filter, Scene, Vec3};

/// A step ends after this many legs, or this many in a row that take next to no time. In the first case the
/// walker has gone less far than it should, and its state says so. In the second it is blocked.
const MOST_LEGS: usize = 4096;
const MOST_STALLS: usize = 16;

/// However long a step is, its legs may be as long as this share of it.
pub(super) const LEAST_LEG: f64 = 1.0 / 1024.0;

/// The fixed parts of a step, and the queries of a walker in the world as it is at the step's end.
pub(super) struct Tick<'a> {
    pub(super) walker: &'a Walker,
    pub(super) world: World<'a>,
    pub(super) figure: Figure,
    pub(super) dt: f64,
    pub(super) scratch: &'a mut Vec<Contact>,
    /// How deep the walker is in what crushes it.
    pub(super) sunk: f64,
}

/// The parts of a step that change from leg to leg.
pub(super) struct Progress {
    pub(super) spot: Spot,
    pub(super) ground: Option<Ground>,
    pub(super) fall: Vec3,
    /// What walls left of the walker's own velocity in the last leg, and what slopes then made of that.
    pub(super) walk: Vec3,
    pub(super) velocity: Vec3,
    /// All that has stopped a leg.
    pub(super) met: Contacts,
}

impl Walker {
    /// The state after `dt`. `contacts` is cleared, and gets what the walker touches then and what it met on the way.
    ///
    /// Objects that have a [motion](Scene::set_motion) make it during the step. One that is at its motion's start
    /// goes on from there; any other is taken to be where the step leaves it. So is an object that
    /// [`Scene::move_to`] has moved since the last step of this state.
    ///
    /// It fails only if `dt`, the state or the input holds a number that is out of range.
    pub fn step(
        &self,
        scene: &Scene,
        filter: &Filter<'_>,
        state: &WalkerState,
        input: &WalkInput,
        dt: f64,
        contacts: &mut Vec<Contact>,
    ) -> Result<WalkerState, Error> {
        let (dt, jump) = (check_length("the time step", dt)?, check_length("the jump", input.jump)?);
        let (start, wanted) = (
            check_point("the walker's position", state.position)?,
            check_point("the wanted velocity", input.velocity)?,
        );
        let mut speed = wanted.length() + jump + self.gravity * dt;
        for part in [state.walk, state.fall, state.inherited] {
            speed += check_point("the walker's velocity", part)?.length();
        }
        let wanted_height = input.height.unwrap_or(self.height);
        let mut height = if wanted_height >= state.height { state.height } else { wanted_height };
        let reach = 2.0 * (wanted_height + speed * dt) + self.step_height + self.snap;
        let moves = scene.moves.pending(state.moves_seen, state.ground.map(|ground| ground.object));
        let moves_seen = |ground: Option<Ground>| moves.after(dt, ground.map(|ground| ground.object));
        let (world, figure) =
            (World::new(scene, filter, moves, dt, start, reach), self.figure(height, start)?);
        let mut tick = Tick { walker: self, world, figure, dt, scratch: contacts, sunk: 0.0 };
        if jump == 0.0
            && wanted_height == state.height
            && let Some(next) = tick.glide(state, wanted)
        {
            return Ok(WalkerState { cut_short: false, moves_seen: moves_seen(next.ground), ..next });
        }

        let ride = tick.ride(state, height)?;
        let spot = tick.recover(ride.position, height, state.crushed);
        let is_crushed = spot.is_crushed(&tick.figure);
        tick.sunk = spot.depth;
        let mut now = Progress {
            spot,
            ground: None,
            fall: state.fall,
            walk: Vec3::ZERO,
            velocity: Vec3::ZERO,
            met: ride.met,
        };
        if wanted_height > height {
            let taller = self.figure(wanted_height, start)?;
            if !is_crushed && tick.sweep(now.spot.position, self.up * (wanted_height - height)).is_none() {
                (tick.figure, height) = (taller, wanted_height);
                now.spot = tick.spot(now.spot.position);
            }
        }
        match ride.ground {
            Some(ground) => tick.regain(&mut now, &ground, ride.is_tilted),
            None => tick.touch_down(&mut now),
        }
        let mut walk = state.walk;
        if now.ground.is_some() {
            if self.braking.is_finite() && state.ground.is_none() {
                walk += self.level(now.fall);
            }
            now.fall = self.up * jump;
        }
        let mut platform = now.ground.map(|ground| tick.platform_velocity(&ground, now.spot.position));
        now.ground = now.ground.filter(|_| jump == 0.0);

        let (mut walk, mean) = pace::approach(self, platform.is_some(), walk, wanted, dt);
        let mut smoothed_normal = state.smoothed_normal;
        let (mut left, mut stalls, mut momentum) = (dt, 0, Vec3::ZERO);
        for _ in 0..MOST_LEGS {
            if left <= 0.0 || stalls == MOST_STALLS {
                break;
            }
            let was_flying = now.ground.is_none();
            let time =
                if was_flying { tick.fly(&mut now, mean, left) } else { tick.walk(&mut now, mean, left) };
            if let Some(ground) = &now.ground {
                let velocity = tick.platform_velocity(ground, now.spot.position);
                if was_flying {
                    momentum +=
                        std::mem::take(&mut now.fall) + platform.unwrap_or(state.inherited) - velocity;
                }
                platform = Some(velocity);
            }
            smoothed_normal = self.smoothed(smoothed_normal, now.ground.as_ref(), time);
            (left, stalls) = (left - time, if time < dt * LEAST_LEG / 16.0 { stalls + 1 } else { 0 });
        }

        // What a wall has stopped is gone, and what is left of a flight has to be braked.
        if let Some(blocked) =
            Some(mean - now.walk).filter(|lost| lost.max_abs() > mean.max_abs() * LEAST_LEG)
        {
            walk = walk.bounce(-blocked, 0.0);
        }
        if self.braking.is_finite() {
            walk += self.level(momentum);
        }
        let mut inherited = platform.unwrap_or(state.inherited);
        let velocity = now.velocity + now.fall + inherited;
        if now.ground.is_some() {
            inherited = Vec3::ZERO;
        } else if platform.is_none() && !now.met.is_empty() {
            now.fall += std::mem::take(&mut inherited);
        }
        let crushed = ride.is_crushed || now.spot.is_crushed(&tick.figure);
        now.report(contacts);
        Ok(WalkerState {
            position: without_minus_zero(now.spot.position),
            height,
            ground: now.ground,
            smoothed_normal,
            velocity: without_minus_zero(velocity),
            turn: ride.turn,
            crushed,
            walk,
            fall: now.fall,
            inherited,
            cut_short: left > 0.0 && stalls < MOST_STALLS,
            moves_seen: moves_seen(now.ground),
        })
    }

    /// The smoothed normal after `time`. It follows the face, since the normal at an edge would wobble on every stair.
    pub(super) fn smoothed(&self, normal: Vec3, ground: Option<&Ground>, time: f64) -> Vec3 {
        let face = ground.map(|ground| ground.face_normal).filter(|&face| self.is_walkable(face));
        normal.smooth_direction(face.unwrap_or(self.up), self.smoothing, time)
    }
}

impl Progress {
    fn report(&self, contacts: &mut Vec<Contact>) {
        contacts.clear();
        for contact in self.spot.contacts.iter().chain(&self.met) {
            let is_same = |known: &Contact| {
                known.object == contact.object
                    && (known.triangle.is_some() && known.triangle == contact.triangle
                        || (known.normal - contact.normal).max_abs() < LEAST_LEG)
            };
            if !contacts.iter().any(is_same) {
                contacts.push(*contact);
            }
        }
    }
}

impl Tick<'_> {
    pub(super) fn sweep(&self, from: Vec3, by: Vec3) -> Option<Stop> {
        self.world.sweep(&self.figure, &Move { from, by, times: [self.dt; 2], sunk: self.sunk })
    }

    /// The contacts at a position, as they are.
    pub(super) fn look(&mut self, position: Vec3) -> Spot {
        Spot::at(&self.world, &self.figure, position, self.dt, self.scratch)
    }

    /// The spot at a position that a sweep has reached, less the little that it may have sunk in.
    pub(super) fn spot(&mut self, position: Vec3) -> Spot {
        let spot = self.look(position);
        self.freed(spot)
    }

    /// The spot where a move ends, given what stops it.
    pub(super) fn arrive(&mut self, from: Vec3, by: Vec3, stop: Option<&Stop>) -> Spot {
        let Some(stop) = stop else { return self.spot(from + by) };
        let mut spot = self.spot(from + by * stop.fraction);
        // After a graze the sweep's contact is well ahead, and is none of this spot's.
        if stop.fraction == 0.0 || -by.dot(stop.contact.normal) > LEAST_LEG * by.length() {
            spot.add(stop.contact);
        }
        spot
    }

    fn platform_velocity(&self, ground: &Ground, feet: Vec3) -> Vec3 {
        self.world.velocity_at(ground.object, feet + self.walker.up * self.walker.radius, self.dt)
    }
}
