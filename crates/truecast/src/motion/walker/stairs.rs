//! A leg up a stair: up, across and down.
//!
//! The least lift that may do is tried first, so a low doorway with a sill is passed. The leg is no longer than
//! the walker wants, and usually ends perched on the stair's edge, so speed is kept at any tick rate.

use super::footing::{HEIGHT_SLACK, Landing};
use super::tick::{LEAST_LEG, Progress, Tick};
use crate::motion::Ground;
use crate::motion::planes::{self, Plane, Planes};
use crate::{Contact, Feature, Vec3};

/// The longest leg as a share of the radius: too short to pass one stair and land on the next.
const LONGEST: f64 = 0.25;

/// How far past a limit a probe goes, as a share of the radius.
const BEYOND: f64 = 1.0 / 256.0;

/// A leg up has to gain this share of the wanted speed over one that stays down.
const WORTHWHILE: f64 = 1.0 / (1u64 << 24) as f64;

const MOST_TRIES: usize = 4;
const MOST_PROBES: usize = 6;

impl Tick<'_> {
    /// Climbs what keeps `velocity` down to `along`, if it is a stair, for up to `time`. Returns the time taken.
    pub(super) fn climb(
        &mut self,
        now: &mut Progress,
        ground: &Ground,
        velocity: Vec3,
        along: Vec3,
        time: f64,
    ) -> Option<f64> {
        let (walker, start) = (self.walker, now.spot.position);
        let to_beat = along.dot(velocity) + WORTHWHILE * velocity.dot(velocity);
        if to_beat >= velocity.dot(velocity) {
            return None;
        }
        let time = time.min((LONGEST * walker.radius / velocity.length()).max(LEAST_LEG * self.dt));
        for index in 0..now.spot.contacts.len() {
            let stair = now.spot.contacts[index];
            let room = walker.step_height - walker.height_above(ground, stair.point);
            let limit = stair.point + walker.up * room;
            // What holds the walker back need not face it: a wall can turn it into a stair.
            let is_binding = stair.normal.dot(along) <= WORTHWHILE * velocity.length();
            if walker.is_walkable(stair.normal) || !is_binding || room < -HEIGHT_SLACK * walker.radius {
                continue;
            }
            for lift in self.lifts(start, &stair, limit, velocity.length() * time).into_iter().flatten() {
                let (raised, mut walls) = (self.raise(start, lift), Planes::new());
                // A lift that slid along an overhang has to be made good.
                let aside = walker.level(raised - start);
                for _ in 0..MOST_TRIES {
                    let (by, fraction) = self.cross(raised, velocity * time - aside, &mut walls);
                    let level = (by + aside) / time;
                    if level.dot(velocity) <= to_beat || (by * fraction + aside).dot(velocity) <= 0.0 {
                        break;
                    }
                    let reached = self.spot(raised + by * fraction);
                    match self.land(start, ground, velocity, reached, Some(limit)) {
                        Landing::On(spot, top) if self.is_within(top.point, limit) => {
                            (now.spot, now.ground) = (spot, Some(top));
                            (now.walk, now.velocity) = (level, level);
                            return Some(time * fraction);
                        }
                        Landing::Barred(normal) => walls.push(Plane::facing(walker.level(normal))),
                        _ => break,
                    }
                }
            }
        }
        None
    }

    /// Whether a walker on a `steep` contact could go on over it to a place to stand, no higher than `limit`.
    pub(super) fn has_top(&mut self, from: Vec3, steep: &Contact, limit: Vec3) -> bool {
        let walker = self.walker;
        let lifts = if self.is_within(steep.point, limit) {
            self.lifts(from, steep, limit, walker.radius)
        } else {
            [None; 2]
        };
        for lift in lifts.into_iter().flatten() {
            let (mut at, mut normal) = (self.raise(from, lift), steep.normal);
            for probe in 0..MOST_PROBES {
                // An edge is walkable once the walker is this much nearer to it. A face takes more.
                let outward = walker.level(normal);
                let share =
                    (outward.length() - walker.sine + BEYOND).max(if probe > 0 { LONGEST } else { 0.0 });
                let (wanted, mut walls) =
                    (outward * (-share * walker.radius / outward.length()), Planes::new());
                let (before, mut left) = (at, 1.0);
                for _ in 0..MOST_TRIES {
                    let (by, fraction) = self.cross(at, wanted * left, &mut walls);
                    (at, left) = (at + by * fraction, left * (1.0 - fraction));
                    if left == 0.0 {
                        break;
                    }
                }
                let height = walker.rise(at - from) + self.figure.tolerance;
                let Some(spot) = (at != before).then(|| self.drop(at, height)).flatten() else { break };
                match (walker.standing(&spot.contacts), walker.most_upright(&spot.contacts)) {
                    (Some(top), _) if self.is_within(top.point, limit) => return true,
                    (None, Some(next)) if self.is_within(next.point, limit) => normal = next.normal,
                    _ => break,
                }
            }
        }
        false
    }

    fn is_within(&self, point: Vec3, limit: Vec3) -> bool {
        self.walker.rise(point - limit) <= HEIGHT_SLACK * self.walker.radius
    }

    /// The lifts worth trying: enough to go `ahead` over the top of `stair` if that can be seen, and to `limit`.
    /// None for a wall.
    fn lifts(&self, feet: Vec3, stair: &Contact, limit: Vec3, ahead: f64) -> [Option<f64>; 2] {
        let walker = self.walker;
        let (slack, beyond) = (HEIGHT_SLACK * walker.radius, BEYOND * walker.radius);
        let (outward, most) = (walker.level(stair.normal), walker.rise(limit - feet));
        let Some(inward) = (-outward).try_normalize() else { return [None; 2] };
        let mut top = Some(stair.point).filter(|_| walker.rise(stair.normal) > 0.0);
        if stair.feature == Feature::Face {
            // Two rays spare most of the sweeps against a wall or a long slope: is it still there at the limit?
            let room = walker.rise(limit - stair.point) + 2.0 * slack;
            let run = room * walker.rise(stair.normal).max(0.0) / outward.length();
            let (eye, over) = (feet + walker.up * (most + 2.0 * slack), stair.point + walker.up * room);
            let is_steep = |normal: Vec3| walker.rise(normal).abs() < walker.cosine;
            if self.world.cast(eye, over + inward * (run + beyond)).is_some_and(|hit| is_steep(hit.normal)) {
                return [None; 2];
            }
            let tread =
                self.world.cast(over + inward * beyond, stair.point + inward * beyond - walker.up * slack);
            top = tread.filter(|hit| !is_steep(hit.normal)).map(|hit| hit.point);
        }
        // The lower sphere rolls round the edge, and is then this much of its radius short of being on top.
        let out = (outward.length() - ahead / walker.radius).max(0.0);
        let short = 1.0 - (1.0 - out * out).max(0.0).sqrt();
        let least = top.map(|top| walker.rise(top - feet) - short * walker.radius);
        let least = least.filter(|&least| least > 0.0 && least < most - slack);
        [least, Some(most + slack).filter(|&most| most > 0.0)]
    }

    /// As far up as the walker gets by `lift`, sliding along what leans over it.
    fn raise(&self, from: Vec3, lift: f64) -> Vec3 {
        let (mut at, mut left, mut planes) = (from, lift, Planes::new());
        for _ in 0..MOST_TRIES {
            let by = planes::slide(self.walker.up * left, &planes);
            if by == Vec3::ZERO {
                break;
            }
            let Some(stop) = self.sweep(at, by) else { return at + by };
            (at, left) = (at + by * stop.fraction, left * (1.0 - stop.fraction));
            if self.walker.is_walkable(-stop.contact.normal) {
                break;
            }
            planes.push(Plane::facing(stop.contact.normal));
        }
        at
    }

    /// A level move along the `walls` that are in the way, and how much of it is free. It adds to them.
    fn cross(&self, from: Vec3, wanted: Vec3, walls: &mut Planes) -> (Vec3, f64) {
        for _ in 0..MOST_TRIES {
            let by = planes::slide(wanted, walls);
            let Some(stop) = (by != Vec3::ZERO).then(|| self.sweep(from, by)).flatten() else {
                return (by, 1.0);
            };
            walls.push(Plane::facing(self.walker.level(stop.contact.normal)));
            if stop.fraction > 0.0 {
                return (by, stop.fraction);
            }
        }
        (Vec3::ZERO, 1.0)
    }
}
