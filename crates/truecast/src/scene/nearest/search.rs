//! The search for the nearest point.
//!
//! The answer is the least of distances that are each worked out from one triangle or primitive alone. Trees and
//! the index only skip those that are surely greater, so their shape changes no bit of it.

use std::cmp::Reverse;

use super::{NearestPoint, PointQuery};
use crate::accel::{Bvh, InstanceKey, Members};
use crate::math::{ROUNDING, Vec3};
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::{Mesh, TriangleFoot, face_normal, without_minus_zero};

pub(super) fn nearest(scene: &Scene, query: &PointQuery, filter: &Filter<'_>) -> Option<NearestPoint> {
    let mut search = Search { scene, filter, point: query.point, limit: query.max, best: None };
    // A distance may be short of its object's box by its own rounding, which this covers.
    let padded = |limit: f64| limit * (1.0 + 64.0 * ROUNDING);
    scene.bvh.around(query.point, padded(search.limit), filter.layers, |key| {
        search.visit(key);
        padded(search.limit)
    });
    search.best.map(|best| best.report(query.point))
}

/// What settles a tie. The least wins.
type Rank = (Reverse<i32>, ObjectId, Option<u32>);

/// A candidate, with what is only worth working out for the winner left undone.
struct Found<'a> {
    record: &'a Record,
    distance: f64,
    /// In the object's space, of any length.
    normal: Vec3,
    spot: Spot,
}

/// Places are in the world, but taken from the object's origin, which keeps their digits far from the world's.
enum Spot {
    Within,
    Primitive(Vec3),
    Triangle { number: u32, corners: [Vec3; 3], foot: TriangleFoot },
}

fn rank(record: &Record, triangle: Option<u32>) -> Rank {
    (Reverse(record.object.priority), record.id, triangle)
}

impl Found<'_> {
    fn triangle(&self) -> Option<u32> {
        if let Spot::Triangle { number, .. } = self.spot { Some(number) } else { None }
    }

    #[inline]
    fn report(&self, point: Vec3) -> NearestPoint {
        let pose = &self.record.pose;
        let origin = pose.transform().translation();
        let (place, barycentrics) = match &self.spot {
            Spot::Within => (point, [0.0; 2]),
            Spot::Primitive(place) => (origin + *place, [0.0; 2]),
            Spot::Triangle { corners, foot, .. } => {
                (origin + foot.place(corners, point - origin), [foot.weights[1], foot.weights[2]])
            }
        };
        let started_inside = matches!(self.spot, Spot::Within);
        NearestPoint {
            distance: self.distance,
            point: without_minus_zero(place),
            normal: if started_inside { Vec3::ZERO } else { without_minus_zero(self.world_normal()) },
            barycentrics,
            object: self.record.id,
            triangle: self.triangle(),
            started_inside,
        }
    }

    #[inline]
    fn world_normal(&self) -> Vec3 {
        let (pose, unit) = (&self.record.pose, self.normal / self.normal.length());
        if pose.is_identity() { unit } else { pose.world_normal(unit) }
    }
}

struct Search<'a> {
    scene: &'a Scene,
    filter: &'a Filter<'a>,
    point: Vec3,
    /// The best distance so far, or the greatest allowed.
    limit: f64,
    best: Option<Found<'a>>,
}

impl<'a> Search<'a> {
    fn admitted(&self, slot: usize) -> Option<&'a Record> {
        self.scene.record_at(slot).filter(|record| self.filter.admits(record))
    }

    fn visit(&mut self, key: InstanceKey) {
        if let Some(merged) = self.scene.bvh.merged(key) {
            self.visit_merged(merged);
        } else if let Some(record) = self.admitted(key.index()) {
            self.look_within(record);
            match record.shape(self.filter.simple).as_mesh() {
                Some(mesh) => self.visit_mesh(record, mesh),
                None => self.visit_primitive(record),
            }
        }
    }

    fn look_within(&mut self, record: &'a Record) {
        if self.filter.solid
            && self.improves(0.0, record, None)
            && self.scene.encloses(record, self.filter.simple, self.point)
        {
            self.take(Found { record, distance: 0.0, normal: Vec3::ZERO, spot: Spot::Within }, Vec3::ZERO);
        }
    }

    fn visit_primitive(&mut self, record: &'a Record) {
        if let Some(foot) = record.shape(self.filter.simple).primitive_foot(&record.pose, self.point)
            && self.improves(foot.distance, record, None)
        {
            let offset = foot.place - (self.point - record.pose.transform().translation());
            let spot = Spot::Primitive(foot.place);
            self.take(Found { record, distance: foot.distance, normal: foot.normal, spot }, offset);
        }
    }

    fn visit_mesh(&mut self, record: &'a Record, mesh: &Mesh) {
        let (bvh, pose) = (mesh.bvh(), &record.pose);
        let (point, stretch, slack) = if pose.is_identity() || mesh.bounds().is_empty() {
            (self.point, None, 0.0)
        } else {
            // How far rounding can part the corners that are judged, and the point, from those that the tree sees.
            let away = (self.point - pose.transform().translation()).max_abs();
            let slack = 2.0 * (pose.displacement(mesh.bounds()) + pose.drift() * away);
            (pose.local_point(self.point), Some(pose.transform()), slack)
        };
        bvh.near_point(point, stretch, self.limit + slack, &mut |triangle| {
            self.measure(record, bvh.id(triangle), mesh.corners_at(bvh, triangle));
            self.limit + slack
        });
    }

    fn visit_merged(&mut self, (bvh, members): (&Bvh, &Members)) {
        if self.filter.solid {
            for slot in members.slots() {
                self.admitted(slot).into_iter().for_each(|record| self.look_within(record));
            }
        }
        let is_verbatim = bvh.is_verbatim() && members.is_untransformed;
        bvh.near_point(self.point, None, self.limit, &mut |triangle| {
            if let Some((owner, number)) = members.owner(bvh.id(triangle))
                && let Some(record) = self.admitted(owner)
            {
                let corners = if is_verbatim {
                    bvh.corners(triangle)
                } else {
                    record.shape(false).witness_points(Some(number))
                };
                self.measure(record, number, corners);
            }
            self.limit
        });
    }

    #[inline(always)]
    fn measure(&mut self, record: &'a Record, number: u32, local: [Vec3; 3]) {
        let transform = record.pose.transform();
        let (corners, point) = if record.pose.is_identity() {
            (local, self.point)
        } else {
            (local.map(|corner| transform.vector(corner)), self.point - transform.translation())
        };
        let foot = TriangleFoot::new(&corners, point);
        if self.improves(foot.distance, record, Some(number))
            && let Some(normal) = face_normal(&local)
        {
            let spot = Spot::Triangle { number, corners, foot };
            self.take(Found { record, distance: foot.distance, normal, spot }, foot.offset);
        }
    }

    #[inline(always)]
    fn improves(&self, distance: f64, record: &Record, triangle: Option<u32>) -> bool {
        let precedes = |best: &Found<'_>| rank(record, triangle) < rank(best.record, best.triangle());
        distance < self.limit || distance == self.limit && self.best.as_ref().is_none_or(precedes)
    }

    /// `offset` runs from the given point to the one found.
    #[inline(always)]
    fn take(&mut self, found: Found<'a>, offset: Vec3) {
        if !self.filter.picks_hits() || self.passes(&found, offset) {
            (self.limit, self.best) = (found.distance, Some(found));
        }
    }

    #[inline(never)]
    fn passes(&self, found: &Found<'_>, offset: Vec3) -> bool {
        let nearest = found.report(self.point);
        (nearest.started_inside || self.filter.admits_face(offset.dot(nearest.normal) <= 0.0))
            && self.filter.predicate.is_none_or(|keep| keep(&nearest.candidate()))
    }
}
