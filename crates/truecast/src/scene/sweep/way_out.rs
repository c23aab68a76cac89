//! The way out of an overlap, where the least move out of one piece would cross a seam.
//!
//! A capsule that stands through a floor leaves each triangle or tile soonest sideways, straight into the next.
//! Neighbours are found by a search, so no adjacency is needed, and they may be separate objects.

use super::hit::Found;
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::scene::{Filter, Scene};
use crate::shape::convex::{Convex, Feature, Gap, Pair, Side, Touch};
use crate::shape::sweep::{Mover, Piece, Sweep, Trail};

/// Pieces that are meant to be flush part where their `f32` vertices were rounded: by this share of their reach.
pub(super) const SEAM: f64 = 1.0 / (1u64 << 20) as f64;

impl Scene {
    /// `found` with the [way out](Self::way_out), if the mover starts sunk in it.
    #[inline]
    pub(super) fn with_way_out(&self, mut found: Found, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Found {
        if found.stop.depth > 0.0
            && let Some((record, piece)) = self.piece_of(found.object, found.triangle, &sweep.mover, filter)
            && let Some(touch) = self.way_out(&sweep.mover, filter, record, &piece)
            && (found.stop.overlap || -touch.gap.distance <= sweep.tolerance)
        {
            (found.stop.touch, found.stop.depth) = (touch, -touch.gap.distance);
            found.triangle = piece.triangle.or(touch.triangle);
        }
        found
    }

    /// If the least move out of `piece` leads into a neighbour, the least through a face or a rim that does not.
    pub(super) fn way_out(
        &self,
        mover: &Mover<'_>,
        filter: &Filter<'_>,
        record: &Record,
        piece: &Piece<'_>,
    ) -> Option<Touch> {
        let (pair, slack) = piece.against(&mover.convex);
        let least = pair.gap();
        // Until the cores meet, the deepest piece is the nearest, and nothing lies between it and the mover.
        if least.distance > (slack - mover.convex.radius).min(-slack)
            || self.is_from_within(mover, filter, record, piece)
            || !self.is_barred(mover, filter, piece, &leave(&pair, pair.touch(least, slack / 2.0)), false)
        {
            return None;
        }
        let mut best: Option<Touch> = None;
        pair.for_each_side(&mut |Side { normal, room: distance, is_rim }| {
            // What stands on a floor is no reason to leave by the floor's bottom, or by its far end.
            let is_near_side =
                || is_rim || distance >= pair.room_along(-normal) || !filter.admits_approach(piece, normal);
            let width = mover.convex.extent(normal) + mover.convex.extent(-normal);
            if distance > best.map_or(-2.0 * width, |best| best.gap.distance)
                && is_near_side()
                && filter.admits_approach(piece, -normal)
                && let gap = (Gap { distance, normal, ..least })
                && let feature = if is_rim { Feature::Edge } else { Feature::Face }
                && let way = leave(&pair, Touch { gap, feature, ..pair.touch(gap, slack / 2.0) })
                && !self.is_barred(mover, filter, piece, &way, is_rim)
            {
                // A hull's face is named by the point, which is only now known.
                best = Some(if is_rim { way } else { pair.touch(way.gap, slack / 2.0) });
            }
        });
        best
    }

    /// Whether a mover that has left `piece` by `way` is in another, which meets `piece` where it left. Past a
    /// rim it may be some way from the piece, so there any other counts.
    fn is_barred(
        &self,
        mover: &Mover<'_>,
        filter: &Filter<'_>,
        piece: &Piece<'_>,
        way: &Touch,
        is_rim: bool,
    ) -> bool {
        let moved = mover.convex.shifted(way.gap.normal * -way.gap.distance);
        let door = if is_rim { moved } else { dot(way.gap.point) };
        let margin = piece.against(&moved).1 + SEAM * piece.convex.reach;
        let mut is_barred = false;
        self.search_trail(
            &Trail { convex: &door, margin, ..mover.trail(0.0) },
            filter,
            0.0,
            &mut |_, other| {
                let (pair, slack) = other.against(&moved);
                is_barred =
                    Pair { mover: &door, ..pair }.gap().distance <= margin && pair.gap().distance < -slack;
                if is_barred { f64::NEG_INFINITY } else { 0.0 }
            },
        );
        is_barred
    }
}

/// `way` with the point at which the mover leaves. On a face that is the one nearest to the mover's middle,
/// rather than one at the edge of a broad contact, where a wall may stand.
fn leave(pair: &Pair<'_>, way: Touch) -> Touch {
    let moved = pair.mover.shifted(way.gap.normal * -way.gap.distance);
    let probe = if way.feature == Feature::Face { dot(moved.inner_point()) } else { moved };
    Touch { gap: Gap { point: Pair { mover: &probe, ..*pair }.gap().point, ..way.gap }, ..way }
}

fn dot(point: Vec3) -> Convex<'static> {
    Convex::capsule(point, Vec3::ZERO, 0.0)
}
