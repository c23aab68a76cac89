//! What a shape hit or touches.

use std::cmp::Ordering;

use crate::math::Vec3;
use crate::scene::record::Record;
use crate::scene::{Candidate, Filter, ObjectId};
use crate::shape::convex::{Feature, Touch};
use crate::shape::sweep::{Piece, Stop, Sweep};
use crate::shape::without_minus_zero;

/// Where a sweep is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepHit {
    /// How far the mover travels, in world units.
    pub distance: f64,
    /// That as a share of the sweep's length; zero if it has no end.
    pub fraction: f64,
    /// Where the mover's origin is then.
    pub position: Vec3,
    /// The point touched, on the object. Where they touch along a line or a face, it is one of many.
    pub point: Vec3,
    /// From the object to the mover, of unit length. In an overlap it is the way out.
    pub normal: Vec3,
    /// The outward normal of the face touched, whichever side was hit. At an edge or a corner it is that of
    /// the face that agrees best with `normal`.
    pub face_normal: Vec3,
    /// The part touched.
    pub feature: Feature,
    /// The object.
    pub object: ObjectId,
    /// The triangle's number within the object, on a mesh or a hull.
    pub triangle: Option<u32>,
    /// The mover starts in the object, deeper than the contact tolerance. Then `distance` is zero.
    pub overlap: bool,
    /// How far along `normal` the mover must go to leave, if it starts sunk in this piece; otherwise zero.
    pub depth: f64,
    /// If not, the search was cut short: nothing is touched before `distance`, and perhaps nothing there.
    pub converged: bool,
}

/// A place where a mover overlaps an object, touches it or is near it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The gap along `normal`. In an overlap it is negative, and its size is the depth.
    pub distance: f64,
    /// On the object. The mover's own point is `distance` further along `normal`.
    pub point: Vec3,
    /// From the object to the mover, of unit length: the way out.
    pub normal: Vec3,
    /// The outward normal of the face there, as in [`SweepHit`].
    pub face_normal: Vec3,
    /// The part of the object that is nearest.
    pub feature: Feature,
    /// The object.
    pub object: ObjectId,
    /// The triangle's number within the object, on a mesh or a hull.
    pub triangle: Option<u32>,
    /// If not, the search was cut short, and the true gap may be greater.
    pub converged: bool,
}

impl Contact {
    pub(super) fn new(record: &Record, piece: &Piece<'_>, touch: &Touch, origin: Vec3) -> Self {
        Self {
            distance: touch.gap.distance + 0.0,
            point: without_minus_zero(origin + touch.gap.point),
            normal: without_minus_zero(touch.gap.normal),
            face_normal: without_minus_zero(touch.face_normal),
            feature: touch.feature,
            object: record.id,
            triangle: piece.triangle.or(touch.triangle),
            converged: touch.gap.converged,
        }
    }
}

/// A stop on an object.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) stop: Stop,
    pub(super) object: ObjectId,
    pub(super) triangle: Option<u32>,
    priority: i32,
}

impl Found {
    #[inline]
    pub(super) fn new(record: &Record, piece: &Piece<'_>, stop: Stop) -> Self {
        let triangle = piece.triangle.or(stop.touch.triangle);
        Self { stop, object: record.id, triangle, priority: record.object.priority }
    }

    /// The order of hits: rank, then higher priority, then lower object and triangle.
    #[inline]
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let rest = |found: &Self| (found.object, found.triangle);
        (self.stop.rank + 0.0)
            .total_cmp(&(other.stop.rank + 0.0))
            .then(other.priority.cmp(&self.priority))
            .then(rest(self).cmp(&rest(other)))
    }

    /// Becomes `best` if it comes before it. Returns how far a search for the first still has to go.
    #[inline]
    pub(super) fn contest(self, best: &mut Option<Self>) -> f64 {
        match best {
            Some(best) if best.order(&self).is_le() => best.stop.horizon(),
            _ => best.insert(self).stop.horizon(),
        }
    }

    pub(super) fn hit(&self, sweep: &Sweep<'_>) -> SweepHit {
        let Stop { travel, touch, overlap, depth, .. } = self.stop;
        SweepHit {
            distance: travel,
            fraction: if travel > 0.0 { travel / sweep.length } else { 0.0 },
            position: sweep.position_at(travel),
            point: without_minus_zero(sweep.mover.position() + (sweep.direction * travel + touch.gap.point)),
            normal: without_minus_zero(touch.gap.normal),
            face_normal: without_minus_zero(touch.face_normal),
            feature: touch.feature,
            object: self.object,
            triangle: self.triangle,
            overlap,
            depth,
            converged: touch.gap.converged,
        }
    }
}

impl Filter<'_> {
    /// Whether a piece may be met by a mover that comes along `approach`. Solids have only fronts.
    #[inline]
    pub(super) fn admits_approach(&self, piece: &Piece<'_>, approach: Vec3) -> bool {
        self.admits_face(piece.front().is_none_or(|front| front.dot(approach) <= 0.0))
    }

    /// Whether a stop passes, for a mover that goes along `direction`, or zero, and is then at `position`.
    #[inline]
    pub(super) fn admits_stop(
        &self,
        record: &Record,
        piece: &Piece<'_>,
        stop: &Stop,
        direction: Vec3,
        position: Vec3,
    ) -> bool {
        let approach = if direction == Vec3::ZERO { -stop.touch.gap.normal } else { direction };
        self.admits_approach(piece, approach) && self.keeps_touch(record, piece, &stop.touch, position)
    }

    /// The predicate's verdict on a contact whose point is relative to `origin`.
    #[inline]
    pub(super) fn keeps_touch(
        &self,
        record: &Record,
        piece: &Piece<'_>,
        touch: &Touch,
        origin: Vec3,
    ) -> bool {
        self.predicate.is_none_or(|keep| {
            let (triangle, point) =
                (piece.triangle.or(touch.triangle), without_minus_zero(origin + touch.gap.point));
            let barycentrics = triangle.map_or([0.0; 2], |triangle| {
                weights(
                    record.shape(self.simple).witness_points(Some(triangle)),
                    record.pose.local_point(point),
                )
            });
            keep(&Candidate { object: record.id, triangle, barycentrics, point })
        })
    }
}

/// The weights of a triangle's second and third corners at a point on it.
fn weights([a, b, c]: [Vec3; 3], point: Vec3) -> [f64; 2] {
    let normal = (b - a).cross(c - a);
    let share = |area: Vec3| (area.dot(normal) / normal.dot(normal)).max(0.0);
    let second = share((point - a).cross(c - a)).min(1.0);
    [second, share((b - a).cross(point - a)).min(1.0 - second)]
}
