//! Finds wires that are buried in an obstacle, which means that they run inside it without crossing its boundary.
//!
//! A wire is cut where it meets the boundary of a filled region, and the even-odd rule classifies each part.

use std::collections::BTreeSet;

use super::item::Item;
use super::plan::Plan;
use super::results::Meeting;
use crate::Vec2;
use crate::planar::bvh::Aabb2;
use crate::planar::intervals::{complement, union};
use crate::planar::vector::unit_vector;
use crate::planar::{Curve, Intersection, Kind, Polyline, Rules};

/// The directions of the rays that test whether a point is in a region, in radians. The majority decides, since one
/// ray may hit a vertex or slip between two edges that do not quite join.
const RAY_ANGLES: [f64; 3] = [0.4, 2.5, 4.5];
/// An outline that is not filled may be a room or a wall. It is taken to be a wall where its perimeter is at least
/// this many times the way from one side to the other.
const WALL_PERIMETER_RATIO: f64 = 40.0;
/// Two sides of an outline face each other if the cosine of the angle between their directions is below this.
const OPPOSITE_COSINE: f64 = -0.9;

/// A stretch of a wire that is inside an obstacle. All positions are lengths from the start of the wire.
pub(super) struct InnerStretch {
    /// An item on the obstacle's boundary.
    item: usize,
    pub(super) stations: [f64; 2],
    /// The same stretch, extended by what runs along the boundary before and after it, and by the tolerance.
    pub(super) with_boundary: [f64; 2],
}

impl Plan {
    /// The stretches of `path` that are inside filled regions, or that pass through a wall drawn as an outline.
    pub(super) fn inner_stretches(&self, path: &Polyline) -> Vec<InnerStretch> {
        let (slack, length) = (self.slack(path), path.length());
        let mut regions = BTreeSet::new();
        for piece in path.pieces() {
            self.fills
                .index
                .for_each_overlapping(Aabb2::around(piece), &mut |region| _ = regions.insert(region));
        }
        let mut found = Vec::from_iter(self.face_to_face(path));
        for (item, diagonal) in regions.into_iter().map(|region| self.fills.regions[region]) {
            let mut contacts = Vec::new();
            for (number, piece) in path.pieces().iter().enumerate() {
                for edge in self.boundary_near(item, piece, slack) {
                    piece.intersect(edge, self.rules, &mut |contact| {
                        let [a, b] = contact.spans[0]
                            .map(|along| path.length_to(number as f64 + along.clamp(0.0, 1.0)));
                        contacts.push([(a.min(b) - slack).max(0.0), (a.max(b) + slack).min(length)]);
                    });
                }
            }
            let parts = complement(&union(contacts), length);
            for (number, &stations) in parts.iter().enumerate() {
                if self.is_in_region(
                    item,
                    diagonal,
                    path.at(path.along_at(stations[0].midpoint(stations[1]))),
                    slack,
                ) {
                    let from = number.checked_sub(1).map_or(0.0, |before| parts[before][1]);
                    let to = parts.get(number + 1).map_or(length, |after| after[0]);
                    found.push(InnerStretch { item, stations, with_boundary: [from, to] });
                }
            }
        }
        found
    }

    /// The pieces within `distance` of `curve` that bound the same region as `item`.
    fn boundary_near(&self, item: usize, curve: &Curve, distance: f64) -> impl Iterator<Item = &Curve> {
        let bounds_it =
            move |piece: &usize| self.items[self.obstacles.owners[*piece].0].fill == self.items[item].fill;
        self.obstacles
            .near(curve, distance)
            .into_iter()
            .filter(bounds_it)
            .map(|piece| self.obstacles.curve(piece))
    }

    /// Whether `point` is deeper than `slack` in the region that `item` bounds, whose box has this diagonal.
    fn is_in_region(&self, item: usize, diagonal: f64, point: Vec2, slack: f64) -> bool {
        let is_odd = |angle: &f64| {
            let Ok(ray) = Curve::segment(point, point + unit_vector(*angle) * (2.0 * diagonal)) else {
                return false;
            };
            let mut count = 0;
            for edge in self.boundary_near(item, &ray, slack) {
                if edge.nearest(point).distance <= slack {
                    return false;
                }
                ray.intersect(edge, Rules::default(), &mut |found| {
                    count += usize::from(found.kind == Kind::Crossing)
                });
            }
            count % 2 == 1
        };
        RAY_ANGLES.into_iter().filter(is_odd).count() >= 2
    }

    /// The whole of `path`, if it runs from one face to the other of a wall that is drawn as a closed outline.
    fn face_to_face(&self, path: &Polyline) -> Option<InnerStretch> {
        let (slack, length) = (self.slack(path), path.length());
        let (ends, middle) =
            ([0.0, path.end()].map(|along| path.at(along)), path.at(path.along_at(length / 2.0)));
        let is_wall = |item: &usize| {
            let Item { path: outline, is_wire, fill, area, .. } = &self.items[*item];
            let direction_at = |end: Vec2| {
                let foot = outline.nearest(end);
                let (piece, along) = outline.locate(foot.along);
                (foot.distance <= slack).then(|| outline.pieces()[piece].direction(along))
            };
            outline.is_closed()
                && !is_wire
                && fill.is_none()
                && area.is_empty()
                && outline.length() >= WALL_PERIMETER_RATIO * length
                && direction_at(ends[0])
                    .zip(direction_at(ends[1]))
                    .is_some_and(|(a, b)| a.dot(b) < OPPOSITE_COSINE)
                && outline.encloses(middle)
                && outline.nearest(middle).distance > slack
        };
        let near = self.obstacles.near(&path.pieces()[0], slack);
        let item = near.into_iter().map(|piece| self.obstacles.owners[piece].0).find(is_wall)?;
        Some(InnerStretch { item, stations: [slack, length - slack], with_boundary: [0.0, length] })
    }

    /// A crossing for each inner stretch that is outside the leads, and that no crossing in `known` leads into or out
    /// of. `known` is sorted by wire.
    pub(super) fn buried(&self, known: &[Meeting]) -> Vec<Meeting> {
        let mut found = Vec::new();
        for (wire, Item { path, .. }) in self.items.iter().enumerate().filter(|(_, item)| item.is_wire) {
            let [first, end] = [wire, wire + 1].map(|wire| known.partition_point(|known| known.wire < wire));
            let lead = if path.is_closed() { 0.0 } else { self.lead };
            for InnerStretch { item, stations, with_boundary } in self.inner_stretches(path) {
                let is_on_boundary = |known: &Meeting| {
                    let Intersection { kind, along, .. } = known.intersection;
                    let station = path.length_to(along[0]);
                    kind == Kind::Crossing
                        && !self.is_entry(path, known.other, along)
                        && (with_boundary[0]..=with_boundary[1]).contains(&station)
                        && (station <= stations[0] || stations[1] <= station)
                };
                let [from, to] = [stations[0].max(lead), stations[1].min(path.length() - lead)];
                if from < to && !known[first..end].iter().any(is_on_boundary) {
                    let along = path.along_at(from.midpoint(to));
                    let along = [along, self.items[item].path.nearest(path.at(along)).along];
                    let intersection = Intersection::at(Kind::Crossing, path.at(along[0]), along);
                    found.push(Meeting { wire, other: item, intersection });
                }
            }
        }
        found
    }
}
