//! Where wires run nearer to obstacles than a clearance.

use std::collections::BTreeMap;

use super::{Meeting, Meetings, Plan};
use crate::math::check_size;
use crate::planar::distance::union;
use crate::planar::{Gap, Kind, Pair, Polyline, RESOLUTION, joints};
use crate::{Error, Vec2};

/// Beyond the stretch or the lead by which it connects, a wire has this many clearances of length to get clear: enough
/// to leave at 15°.
const DEPARTURE: f64 = 4.0;

/// A stretch of a wire that runs too near a device.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TooClose {
    /// The number of the wire among the items.
    pub wire: usize,
    /// The number of the obstacle that it comes nearest to.
    pub other: usize,
    /// How near, less half of the obstacle's width, and where on each centre line.
    pub gap: Gap,
    /// The places on the wire between which it is too near.
    pub stretch: [f64; 2],
}

/// A stretch of a wire near one device.
pub(super) struct Approach {
    pub(super) near: TooClose,
    pub(super) crosses: bool,
    /// Whether it is the way by which an end of the wire connects to the device.
    connects: bool,
    /// Whether another wire ends on it.
    pub(super) is_junction: bool,
}

impl Approach {
    pub(super) fn is_connection(&self) -> bool {
        self.connects || self.is_junction
    }
}

/// A stretch of a piece of a wire near a piece of an obstacle.
struct Near {
    stretch: [f64; 2],
    piece: usize,
    obstacle: usize,
}

impl Plan {
    /// Finds each stretch of a wire that is nearer to a device than `clearance`, less the tolerance.
    ///
    /// A stretch that crosses the device is left to [`Plan::meetings`]. One that ends on it is a connection as
    /// far as its last piece is near the piece that it ends on, and for four clearances of length beyond.
    pub fn too_close(&self, clearance: f64) -> Result<Vec<TooClose>, Error> {
        let (limit, mut found) = (self.limit(check_size("a clearance", clearance)?), Vec::new());
        for (wire, item) in self.items.iter().enumerate().filter(|(_, item)| item.is_wire) {
            let faults = self.approaches(wire, &item.path, limit);
            let faults = faults.iter().filter(|fault| !fault.crosses && !fault.is_connection());
            let is_ours = |near: &TooClose| near.other < wire || !self.are_mutual(wire, near.other);
            found.extend(faults.map(|fault| fault.near).filter(is_ours));
        }
        // An approach knows of one device only, so a crossing at a joint is a touch to it.
        let is_touch = |near: &TooClose| self.touches(near.gap.points[0], near.gap.distance);
        if found.iter().any(is_touch) {
            let Meetings { crossings, hopped, .. } = self.meetings();
            let is_crossed = |near: &TooClose, crossings: &[Meeting]| {
                let key = |meeting: &Meeting| (meeting.wire, meeting.intersection.along[0]);
                let first = crossings.partition_point(|meeting| key(meeting) < (near.wire, near.stretch[0]));
                let within = crossings[first..]
                    .iter()
                    .take_while(|meeting| key(meeting) <= (near.wire, near.stretch[1]));
                let mut points = within.map(|meeting| meeting.intersection.point);
                points.any(|point| {
                    self.touches(point, self.items[near.other].path.nearest(point).distance / 2.0)
                })
            };
            found.retain(|near| {
                !(is_touch(near) && (is_crossed(near, &crossings) || is_crossed(near, &hopped)))
            });
        }
        Ok(found)
    }

    /// How far inside the clearance a detour may stray. Tangents to circles are found to about half of the digits.
    pub(super) fn leeway(&self, clearance: f64) -> f64 {
        let wires = self.items.iter().filter(|item| item.is_wire);
        let size = wires.map(|item| item.path.at(0.0).max_abs() + item.path.length()).fold(0.0, f64::max);
        (2.5e-7 * clearance).max(RESOLUTION * size).min(clearance / 8.0)
    }

    /// The distance under which a wire is too close.
    pub(super) fn limit(&self, clearance: f64) -> f64 {
        clearance - self.rules.tolerance.clamp(4.0 * self.leeway(clearance), clearance / 2.0)
    }

    /// The stretches of `path`, standing in for a wire, that are within `distance` of a device, in order.
    pub(super) fn approaches(&self, wire: usize, path: &Polyline, distance: f64) -> Vec<Approach> {
        let mut devices = BTreeMap::<Option<usize>, Vec<Near>>::new();
        for (piece, curve) in path.pieces().iter().enumerate() {
            for obstacle in self.obstacles.near(curve, distance) {
                let item = self.obstacles.owners[obstacle].0;
                if item != wire {
                    let stretches = curve.stretches_near(
                        self.obstacles.curve(obstacle),
                        distance + self.obstacles.margin(obstacle),
                    );
                    let near = |stretch: [f64; 2]| Near {
                        stretch: stretch.map(|along| along + piece as f64),
                        piece,
                        obstacle,
                    };
                    devices
                        .entry(self.items[item].device)
                        .or_default()
                        .extend(stretches.into_iter().map(near));
                }
            }
        }
        let mut found = Vec::new();
        for mut nears in devices.into_values() {
            nears.sort_by(|a, b| a.stretch[0].total_cmp(&b.stretch[0]));
            for stretch in union(nears.iter().map(|near| near.stretch).collect()) {
                let before = |along: f64| nears.partition_point(|near| near.stretch[0] < along);
                let nears = &nears[before(stretch[0])..before(stretch[1])];
                let [from, to] = self.unconnected(path, stretch, nears, distance);
                let parts = match from < to {
                    true => vec![([stretch[0], from], true), ([from, to], false), ([to, stretch[1]], true)],
                    false => vec![(stretch, true)],
                };
                for (part, connects) in parts.into_iter().filter(|(part, _)| part[0] < part[1]) {
                    let approach = self.approach(wire, path, part, nears);
                    found.extend(approach.map(|approach| Approach { connects, ..approach }));
                }
            }
        }
        found.sort_by(|a, b| a.near.stretch[0].total_cmp(&b.near.stretch[0]));
        found
    }

    /// Whether something at `distance` from an end of a wire touches it.
    pub(super) fn touches(&self, end: Vec2, distance: f64) -> bool {
        distance <= self.rules.tolerance + RESOLUTION * end.max_abs()
    }

    /// The places between which a stretch near a device is no connection. They are out of order if there are none.
    fn unconnected(&self, path: &Polyline, stretch: [f64; 2], nears: &[Near], distance: f64) -> [f64; 2] {
        let allowance = |way: usize| {
            let (along, piece) = [(0.0, 0), (path.end(), path.pieces().len() - 1)][way];
            let end = path.at(along);
            let ends_on = |near: &&Near| {
                near.piece == piece
                    && self.touches(
                        end,
                        self.obstacles.curve(near.obstacle).nearest(end).distance
                            - self.obstacles.margin(near.obstacle),
                    )
            };
            let reach = |near: &Near| {
                let length = (path.length_to(near.stretch[1 - way]) - path.length_to(along)).abs();
                // A wire that ends within a wide wall has to leave it, and may not run along inside.
                let margin = self.obstacles.margin(near.obstacle);
                if margin > 0.0 { length.min(DEPARTURE * margin) } else { length }
            };
            let joint = nears.iter().filter(ends_on).map(reach).reduce(f64::max);
            let joint = joint.filter(|_| !path.is_closed() && stretch[way] == along);
            (joint.is_some() || self.in_leads(path, stretch[way])[way])
                .then_some(joint.unwrap_or(0.0).max(self.lead) + DEPARTURE * distance)
        };
        [
            allowance(0).map_or(stretch[0], |length| path.along_at(length)),
            allowance(1).map_or(stretch[1], |length| path.along_at(path.length() - length)),
        ]
    }

    fn approach(&self, wire: usize, path: &Polyline, stretch: [f64; 2], nears: &[Near]) -> Option<Approach> {
        let (mut nearest, mut pairs) = (None::<TooClose>, BTreeMap::<usize, Vec<Pair>>::new());
        let mut is_junction = false;
        for near in nears {
            let (theirs, (other, their_piece)) =
                (self.obstacles.curve(near.obstacle), self.obstacles.owners[near.obstacle]);
            let within = near.stretch.map(|along| along.clamp(stretch[0], stretch[1]));
            let (whole, [from, to]) =
                (&path.pieces()[near.piece], within.map(|along| along - near.piece as f64));
            let Some(ours) = whole.part(from, to) else { continue };
            let mut gap = ours.gap(theirs);
            gap.distance = (gap.distance - self.obstacles.margin(near.obstacle)).max(0.0);
            if nearest.is_none_or(|nearest| gap.distance < nearest.gap.distance) {
                let along = [within[0] + gap.along[0] * (to - from), their_piece as f64 + gap.along[1]];
                nearest = Some(TooClose { wire, other, gap: Gap { along, ..gap }, stretch });
            }
            whole.meet(theirs, self.rules, &mut |intersection| {
                if (from..=to).contains(&intersection.along[0]) {
                    pairs
                        .entry(other)
                        .or_default()
                        .push(Pair { curves: [near.piece, their_piece], intersection });
                }
            });
            let other = &self.items[other];
            for end in [0.0, other.path.end()].map(|along| other.path.at(along)) {
                is_junction |=
                    other.is_wire && !other.path.is_closed() && self.touches(end, ours.nearest(end).distance);
            }
        }
        let crosses = pairs.into_iter().any(|(other, pairs)| {
            let found = joints::join([path, &self.items[other].path], pairs, self.rules);
            found.iter().any(|found| found.kind == Kind::Crossing && !self.is_entry(path, other, found.along))
        });
        Some(Approach { near: nearest?, crosses, connects: false, is_junction })
    }
}
