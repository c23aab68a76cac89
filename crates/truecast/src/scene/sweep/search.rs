//! The search that every query with a shape shares.

use crate::accel::Beam;
use crate::math::{Pose, Vec3};
use crate::scene::group::Group;
use crate::scene::placement::Entry;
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
        self.entries_along(trail, far, |entry, mut far| {
            match entry {
                Entry::Object(slot) => {
                    if let Some(record) = self.record_at(slot).filter(|record| filter.admits(record)) {
                        trail.pieces(record.shape(filter.simple), &record.pose, far, &mut |piece| {
                            far = visit(record, piece);
                            far
                        });
                    }
                }
                Entry::Group(number) => {
                    if let Some(group) = &self.groups[number] {
                        far = self.search_group(group, trail, filter, far, visit);
                    }
                }
            }
            far
        });
    }

    fn search_group(
        &self,
        group: &Group,
        trail: &Trail<'_>,
        filter: &Filter<'_>,
        mut far: f64,
        visit: &mut Visit<'_>,
    ) -> f64 {
        let tree = &group.tree;
        let is_verbatim = tree.is_verbatim() && group.is_untransformed;
        trail.through(tree, &Pose::IDENTITY, group.bounds, far, &mut |slot| {
            if let Some((owner, number)) = group.owner(tree.id(slot))
                && let Some(record) = self.record_at(owner).filter(|record| filter.admits(record))
            {
                let corners = if is_verbatim {
                    tree.corners(slot)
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
    fn entries_along(&self, trail: &Trail<'_>, mut far: f64, mut visit: impl FnMut(Entry, f64) -> f64) {
        let mut step = |entry, far: &mut f64| {
            if *far != f64::NEG_INFINITY {
                *far = far.min(visit(entry, *far));
            }
        };
        self.direct.iter().for_each(|&entry| step(entry, &mut far));
        if !self.index.is_empty() && far != f64::NEG_INFINITY {
            let (shape, is_still) = (trail.world_envelope(), trail.direction == Vec3::ZERO);
            let (direction, end) = if is_still { (Vec3::Y, 0.0) } else { (trail.direction, far) };
            let beam = Beam { origin: shape.center, direction, near: 0.0, far: end, blur: 0.0 };
            self.index.along(&beam, shape.half + Vec3::splat(shape.blur), &mut |key| {
                step(Entry::of_key(key), &mut far);
                far.min(end)
            });
        }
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
        let mut check = |slot: usize| {
            if let Some(record) = self.record_at(slot).filter(|record| filter.admits(record))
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
        self.entries_along(&mover.trail(0.0), 0.0, |entry, far| {
            match entry {
                Entry::Object(slot) => check(slot),
                Entry::Group(number) => {
                    let members = self.groups[number].iter().flat_map(|group| group.members.iter().flatten());
                    members.for_each(|&slot| check(slot as usize));
                }
            }
            far
        });
    }
}
