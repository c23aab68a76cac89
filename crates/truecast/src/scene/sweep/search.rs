//! The search that every query with a shape shares.

use crate::accel::{Bvh, InstanceKey, Members};
use crate::math::{Pose, Vec3};
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::convex::{Convex, Feature, Gap, Pair, Touch};
use crate::shape::sweep::{Mover, Piece, Trail, nearest_piece};

/// Is given a piece of an object, and returns how far along the trail still matters, or minus infinity to stop.
pub(super) type Visit<'a> = dyn FnMut(&Record, &Piece<'_>) -> f64 + 'a;

impl Scene {
    /// Visits at least the pieces, of the objects that the filter admits, that a trail reaches by `far`.
    /// They come in no set order, and perhaps twice.
    pub(super) fn search_trail(
        &self,
        trail: &Trail<'_>,
        filter: &Filter<'_>,
        far: f64,
        visit: &mut Visit<'_>,
    ) {
        self.instances_along(trail, filter, far, |key, mut far| {
            if let Some(merged) = self.bvh.merged(key) {
                far = self.search_merged(merged, trail, filter, far, visit);
            } else if let Some(record) = self.record_at(key.index()).filter(|record| filter.admits(record)) {
                trail.pieces(record.shape(filter.simple), &record.pose, far, &mut |piece| {
                    far = visit(record, piece);
                    far
                });
            }
            far
        });
    }

    fn search_merged(
        &self,
        (bvh, members): (&Bvh, &Members),
        trail: &Trail<'_>,
        filter: &Filter<'_>,
        mut far: f64,
        visit: &mut Visit<'_>,
    ) -> f64 {
        let is_verbatim = bvh.is_verbatim() && members.is_untransformed;
        trail.through(bvh, &Pose::IDENTITY, members.bounds, far, &mut |triangle| {
            if let Some((owner, number)) = members.owner(bvh.id(triangle))
                && let Some(record) = self.record_at(owner).filter(|record| filter.admits(record))
            {
                let corners = if is_verbatim {
                    bvh.corners(triangle)
                } else {
                    record.shape(false).witness_points(Some(number))
                };
                if let Some(piece) = Piece::triangle(number, corners, &record.pose, trail.origin) {
                    far = visit(record, &piece);
                }
            }
            far
        });
        far
    }

    #[inline]
    fn instances_along(
        &self,
        trail: &Trail<'_>,
        filter: &Filter<'_>,
        mut far: f64,
        mut visit: impl FnMut(InstanceKey, f64) -> f64,
    ) {
        let (shape, is_still) = (trail.world_envelope(), trail.direction == Vec3::ZERO);
        let (direction, end) = if is_still { (Vec3::Y, 0.0) } else { (trail.direction, far) };
        let path = (shape.center, direction, shape.half + Vec3::splat(shape.blur));
        self.bvh.along(path, [0.0, end], filter.layers, |key| {
            if far != f64::NEG_INFINITY {
                far = far.min(visit(key, far));
            }
            far.min(end)
        });
    }

    /// The piece that a hit or a contact names, relative to the mover.
    pub(super) fn piece_of(
        &self,
        object: ObjectId,
        triangle: Option<u32>,
        mover: &Mover<'_>,
        filter: &Filter<'_>,
    ) -> Option<(&Record, Piece<'_>)> {
        let record = self.record(object)?;
        let (shape, pose, origin) = (record.shape(filter.simple), &record.pose, mover.position());
        let of_mesh = || Piece::triangle(triangle?, shape.witness_points(triangle), pose, origin);
        Some((record, Piece::whole(shape, pose, origin).or_else(of_mesh)?))
    }

    /// Whether `piece` is of a mesh that [`search_enclosing`](Self::search_enclosing) gives the one way out of.
    #[inline]
    pub(super) fn is_from_within(
        &self,
        mover: &Mover<'_>,
        filter: &Filter<'_>,
        record: &Record,
        piece: &Piece<'_>,
    ) -> bool {
        filter.solid
            && piece.triangle.is_some()
            && self.encloses(record, filter.simple, mover.position() + mover.convex.inner_point())
    }

    /// Under [`Filter::solid`], gives `take` each closed mesh that has the mover's middle inside it, with the
    /// way out through the triangle nearest to that.
    #[inline]
    pub(super) fn search_enclosing(
        &self,
        mover: &Mover<'_>,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(&Record, &Piece<'_>, Touch),
    ) {
        if !filter.solid {
            return;
        }
        let (origin, middle) =
            (mover.position(), Convex::capsule(mover.convex.inner_point(), Vec3::ZERO, 0.0));
        let mut check = |record: &Record| {
            if filter.admits(record)
                && let shape = record.shape(filter.simple)
                && shape.as_mesh().is_some()
                && shape.hull_points().is_none()
                && self.encloses(record, filter.simple, origin + middle.center)
                && let Some((gap, piece)) = nearest_piece(&middle, origin, shape, &record.pose, f64::INFINITY)
            {
                let (pair, slack) = piece.against(&mover.convex);
                let touch = Pair { mover: &middle, ..pair }.touch(gap, slack);
                let normal = if touch.feature == Feature::Face { touch.face_normal } else { -gap.normal };
                let distance = -mover.convex.extent(-normal) - gap.point.dot(normal);
                take(record, &piece, Touch { gap: Gap { distance, normal, ..gap }, ..touch });
            }
        };
        self.instances_along(&mover.trail(0.0), filter, 0.0, |key, far| {
            self.for_objects_of(key, &mut check);
            far
        });
    }
}
