//! Where wires run nearer to obstacles than a clearance.

use std::collections::BTreeMap;

use super::Plan;
use crate::math::check_size;
use crate::planar::distance::union;
use crate::planar::{Gap, Kind, Pair, Polyline, RESOLUTION, joints};
use crate::{Error, Vec2};

/// A stretch of a wire that runs too near a device.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TooClose {
    /// The number of the wire among the items.
    pub wire: usize,
    /// The number of the obstacle that it comes nearest to.
    pub other: usize,
    /// How near, and where on each.
    pub gap: Gap,
    /// The places on the wire between which it is too near.
    pub stretch: [f64; 2],
}

/// A stretch of a wire near one device.
pub(super) struct Approach {
    pub(super) near: TooClose,
    pub(super) crosses: bool,
    /// Whether it leads to the wire's start, or its end, which lies on the device.
    pub(super) connects: [bool; 2],
    /// Whether another wire ends on it.
    is_junction: bool,
}

impl Approach {
    pub(super) fn is_connection(&self) -> bool {
        self.connects.contains(&true) || self.is_junction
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
    /// A stretch that crosses the device is left to [`Plan::meetings`]. One that ends on it is a connection.
    pub fn too_close(&self, clearance: f64) -> Result<Vec<TooClose>, Error> {
        let (limit, mut found) = (self.limit(check_size("a clearance", clearance)?), Vec::new());
        for (wire, item) in self.items.iter().enumerate().filter(|(_, item)| item.is_wire) {
            let faults = self.approaches(wire, &item.path, limit);
            let faults = faults.iter().filter(|fault| !fault.crosses && !fault.is_connection());
            let is_ours = |near: &TooClose| near.other < wire || !self.are_mutual(wire, near.other);
            found.extend(faults.map(|fault| fault.near).filter(is_ours));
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
            for obstacle in self.obstacles.set.near(curve, distance) {
                let item = self.obstacles.owners[obstacle].0;
                if item != wire {
                    let stretches = curve.stretches_near(&self.obstacles.set.curves()[obstacle], distance);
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
        for nears in devices.into_values() {
            for stretch in union(nears.iter().map(|near| near.stretch).collect()) {
                let within = nears
                    .iter()
                    .filter(|near| stretch[0] <= near.stretch[0] && near.stretch[1] <= stretch[1]);
                found.extend(self.approach(wire, path, stretch, &within.collect::<Vec<_>>()));
            }
        }
        found.sort_by(|a, b| a.near.stretch[0].total_cmp(&b.near.stretch[0]));
        found
    }

    fn approach(&self, wire: usize, path: &Polyline, stretch: [f64; 2], nears: &[&Near]) -> Option<Approach> {
        let (mut nearest, mut pairs) = (None::<TooClose>, BTreeMap::<usize, Vec<Pair>>::new());
        let (mut connects, mut is_junction) = ([false; 2], false);
        let touches =
            |end: Vec2, distance: f64| distance <= self.rules.tolerance + RESOLUTION * end.max_abs();
        for near in nears {
            let (theirs, (other, their_piece)) =
                (&self.obstacles.set.curves()[near.obstacle], self.obstacles.owners[near.obstacle]);
            let (whole, [from, to]) =
                (&path.pieces()[near.piece], near.stretch.map(|along| along - near.piece as f64));
            let Some(ours) = whole.part(from, to) else { continue };
            let gap = ours.gap(theirs);
            if nearest.is_none_or(|nearest| gap.distance < nearest.gap.distance) {
                let along = [near.stretch[0] + gap.along[0] * (to - from), their_piece as f64 + gap.along[1]];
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
            for (way, along) in [0.0, path.end()].into_iter().enumerate().filter(|_| !path.is_closed()) {
                let end = path.at(along);
                connects[way] |= stretch[way] == along && touches(end, theirs.nearest(end).distance);
            }
            let other = &self.items[other];
            for end in [0.0, other.path.end()].map(|along| other.path.at(along)) {
                is_junction |=
                    other.is_wire && !other.path.is_closed() && touches(end, ours.nearest(end).distance);
            }
        }
        let crosses = pairs.into_iter().any(|(other, pairs)| {
            let found = joints::join([path, &self.items[other].path], pairs, self.rules);
            found.iter().any(|found| found.kind == Kind::Crossing)
        });
        Some(Approach { near: nearest?, crosses, connects, is_junction })
    }
}
