//! A leg under constant forces and drag: it is swept as a chord, and cut short where the arc meets or leaves a surface.

use super::forces::Forces;
use super::friction::{Twist, along};
use super::step::{Course, Touch};
use crate::motion::overlap::Spot;
use crate::motion::planes::{self, Plane, Planes};
use crate::motion::world::{Move, Stop};
use crate::{Contact, Feature, Quat, Vec3};

/// A contact is the same as one before a leg if its normal has turned by less than this angle.
const SAME_SURFACE: f64 = 1.0 / 8.0;

/// A leg is shortened to an impact this often before its chord is taken as it is.
const MOST_AIMS: usize = 3;

impl Course<'_> {
    /// Goes on along the contacts that it is `riding`, for as long as the same forces hold.
    pub(super) fn leg(&mut self, riding: &[Touch]) {
        self.ridden = riding.iter().map(|touch| touch.contact.normal).collect();
        self.pull = self.pull_on(riding);
        self.is_resting = self.come_to_rest(riding);
        if self.is_resting && self.world.moving.is_empty() {
            self.time = self.dt;
            return;
        }
        let (mut time, guess) =
            if self.is_resting { (self.dt - self.time, Twist::default()) } else { self.outlook(riding) };
        let mut forces = self.forces(riding, time, &guess);
        if self.is_resting {
            forces.acceleration = guess;
        }
        let (start, mut aims) = (self.spot.position, 0);
        loop {
            let by = self.chord(&forces, time);
            let path = Move { from: start, by, times: [self.time, self.time + time], sunk: self.spot.depth };
            let stop = (by != Vec3::ZERO || !self.world.moving.is_empty())
                .then(|| self.world.sweep(&self.figure, &path))
                .flatten();
            if let Some(stop) = &stop {
                if let Some(sooner) = self.aim(stop, &path, &forces).filter(|_| aims < MOST_AIMS) {
                    (time, aims) = (sooner, aims + 1);
                    continue;
                }
                if stop.fraction == 0.0 {
                    return self.spot.add(stop.contact);
                }
            }
            let taken = time * stop.map_or(1.0, |stop| stop.fraction);
            let end = if taken >= self.dt - self.time { self.dt } else { self.time + taken };
            let mut spot = self.spot_at(start + stop.map_or(by, |stop| stop.shift), end);
            stop.into_iter().for_each(|stop| spot.add(stop.contact));
            let mut twist = self.twist.plus(&forces.acceleration, forces.drag.gain(taken));
            let mean_gain = forces.drag.mean_gain(taken);

            let bearing = riding.iter().zip(forces.loads.iter().copied()).filter(|&(_, load)| load > 0.0);
            let lost = bearing.filter(|(touch, _)| !spot.contacts.iter().any(|now| self.is_same(now, touch)));
            let fall = lost.fold(Vec3::ZERO, |fall, (touch, load)| fall - touch.contact.normal * load)
                * (taken * mean_gain);
            if fall != Vec3::ZERO {
                match self.follow(riding, &spot, &twist, fall, end) {
                    Some(followed) => (spot, twist) = followed,
                    None if taken > self.least_leg() => {
                        (time, self.longest) = (taken / 2.0, taken / 2.0);
                        continue;
                    }
                    None => self.longest = self.dt,
                }
            }
            // The mean of the two spins, and what drag adds by bringing their change forward.
            let early = forces.acceleration.spin * (2.0 * mean_gain - forces.drag.gain(taken));
            let turn = (self.twist.spin + twist.spin + early) * (taken / 2.0 / self.body.radius);
            if let Ok(turn) = Quat::from_axis_angle(turn, turn.length()) {
                self.rotation = turn * self.rotation;
            }
            (self.spot, self.twist, self.time) = (spot, twist, end);
            return;
        }
    }

    /// The move in `time`. Where a surface turns, it ends on that rather than a little in it.
    fn chord(&self, forces: &Forces, time: f64) -> Vec3 {
        let by = (self.twist.linear + forces.acceleration.linear * forces.drag.mean_gain(time)) * time;
        if self.world.moving.iter().all(|moving| moving.spin == Vec3::ZERO) {
            return by;
        }
        let (now, end) = (self.time, self.time + time);
        let plane = |contact: &Contact| match self.world.motion_of(contact.object) {
            Some(moving) if moving.spin != Vec3::ZERO => {
                let normal = moving.swing(contact.normal, now, end);
                Some(Plane { normal, least: normal.dot(moving.shift(self.spot.position, now, end)) })
            }
            Some(_) => None,
            None => self.ridden.contains(&contact.normal).then_some(Plane::facing(contact.normal)),
        };
        let planes: Planes = self.spot.contacts.iter().filter_map(plane).collect();
        planes::solve(by, &planes).map_or(by, |solution| solution.point)
    }

    /// When the arc reaches the plane at which its chord was stopped, if that is a better end for the leg.
    fn aim(&self, stop: &Stop, path: &Move, forces: &Forces) -> Option<f64> {
        let (normal, time) = (stop.contact.normal, path.times[1] - path.times[0]);
        let surface = self.surface(&stop.contact, path.from, self.time);
        if surface.spin != Vec3::ZERO && stop.fraction > 0.0 {
            return None;
        }
        let gap = (-(path.by - surface.linear * time).dot(normal) * stop.fraction).max(0.0);
        let (speed, pull) =
            ((self.twist.linear - surface.linear).dot(normal), -forces.acceleration.linear.dot(normal));
        let sooner = forces.drag.time_to_close(gap, speed, pull, time);
        // In a straight line the chord is the arc.
        let is_better = (sooner - time * stop.fraction).abs() > time * f64::from(f32::EPSILON);
        (sooner > 0.0 && sooner < time && is_better).then_some(sooner)
    }

    /// Brings the body back onto a surface that has curved away, if it would have fallen that far in the leg.
    fn follow(
        &mut self,
        riding: &[Touch],
        spot: &Spot,
        twist: &Twist,
        fall: Vec3,
        time: f64,
    ) -> Option<(Spot, Twist)> {
        let (body, by) = (self.body, planes::slide(fall, &spot.planes()));
        // The sweep's thinner figure has that much further to go.
        let by = by + by.try_normalize()? * self.figure.tolerance;
        let stop = self
            .world
            .sweep(&self.figure, &Move { from: spot.position, by, times: [time; 2], sunk: spot.depth })?;
        let touch = riding.iter().find(|touch| self.is_same(&stop.contact, touch))?;
        let mut spot = self.spot_at(spot.position + stop.shift, time);
        spot.add(stop.contact);

        let (normal, frame) = (stop.contact.normal, self.surface(&stop.contact, spot.position, time));
        let relative = Twist { linear: twist.linear - frame.linear, ..*twist };
        // Round an edge the centre is on a circle of the body's own radius, on which gravity has to hold it.
        let (turn, parting) = ((normal - touch.contact.normal).length(), relative.linear.dot(normal));
        if stop.contact.feature != Feature::Face
            && parting * parting > turn * turn * body.radius * -body.gravity.dot(normal)
        {
            return None;
        }
        // Going over a crest takes some of the load off, so friction did less than was reckoned.
        let unloaded = parting.max(0.0) * relative.at(normal).length();
        let spared = if body.mobility > 0.0 { 0.0 } else { unloaded * touch.material.friction() };
        let energy = relative.energy(body.mobility) + body.gravity.dot(stop.shift) + spared;
        let speed = relative.linear.length();
        let linear = along(relative.linear, normal).try_normalize().map_or(Vec3::ZERO, |way| way * speed);
        let turned = Twist { linear, ..relative }.with_energy(energy, body.mobility);
        Some((spot, Twist { linear: turned.linear + frame.linear, ..turned }))
    }

    fn spot_at(&mut self, position: Vec3, time: f64) -> Spot {
        let (world, figure) = (&self.world, &self.figure);
        Spot::at(world, figure, position, time, self.scratch).freed(world, figure, time, self.scratch)
    }

    /// Whether a contact carries on from one before the leg, with the same forces.
    fn is_same(&self, contact: &Contact, before: &Touch) -> bool {
        let is_alike = || {
            let is_still = |contact: &Contact| self.world.motion_of(contact.object).is_none();
            is_still(contact) && is_still(&before.contact) && self.touch(contact).material == before.material
        };
        (contact.normal - before.contact.normal).length() <= SAME_SURFACE
            && (contact.object == before.contact.object || is_alike())
    }

    /// Spends the rest of a step that has run out of legs on whatever moves against the body, so as not to be
    /// passed through by it.
    pub(super) fn give_up(&mut self) {
        let met = self
            .spot
            .contacts
            .iter()
            .map(|contact| contact.object)
            .chain(self.strike.map(|strike| strike.object));
        let Some(moving) = met.filter_map(|object| self.world.motion_of(object)).next() else { return };
        let (from, by) = (self.spot.position, moving.shift(self.spot.position, self.time, self.dt));
        let path = Move { from, by, times: [self.dt; 2], sunk: self.spot.depth };
        let stop = self.world.still().sweep(&self.figure, &path);
        self.spot = self.spot_at(from + stop.map_or(by, |stop| stop.shift), self.dt);
    }
}
