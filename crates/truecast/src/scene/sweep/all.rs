//! Sweeps that return every hit, and sweeps on a collision channel.

use super::SweepHit;
use super::hit::ObjectHit;
use crate::scene::{Channel, Filter, Response, Scene};
use crate::shape::sweep::Sweep;

impl Scene {
    /// Finds every place where the mover would run into an object if nothing stopped it, nearest first.
    ///
    /// A convex shape is hit once. A mesh is hit again only after the mover has been clear of it. So a wall is one
    /// hit however many triangles it has, and leaving a closed mesh is not a hit. The first hit is the one that
    /// [`sweep`](Self::sweep) returns. `hits` is cleared first.
    #[doc(alias("SphereCastAll", "CapsuleCastAll", "BoxCastAll", "SweepMulti"))]
    pub fn sweep_all(&self, sweep: &Sweep<'_>, filter: &Filter<'_>, hits: &mut Vec<SweepHit>) {
        // Each hit is paired with the travel at which the mover is clear of its piece. Hits on one object whose
        // intervals overlap are then merged into the first.
        let mut spans: Vec<(ObjectHit, f64)> = Vec::new();
        self.for_each_hit(sweep, filter, &mut |found, piece| {
            let is_whole = piece.triangle.is_none();
            spans.push((
                found,
                if is_whole { f64::INFINITY } else { sweep.clear_of(piece, found.piece_hit.travel) },
            ));
            f64::INFINITY
        });
        spans.sort_unstable_by(|(a, _), (b, _)| a.object.cmp(&b.object).then_with(|| a.order(b)));
        spans.dedup_by(|(next, next_end), (run, end)| {
            let is_from_within = || {
                let middle = sweep.position_at(next.piece_hit.travel) + sweep.mover.convex.inner_point();
                self.record(run.object).is_some_and(|record| self.encloses(record, filter.simple, middle))
            };
            let joins = next.object == run.object && (next.piece_hit.travel <= *end || is_from_within());
            if joins {
                *end = end.max(*next_end);
            }
            joins
        });
        self.list_hits(spans.into_iter().map(|span| span.0).collect(), sweep, filter, hits);
    }

    /// Like [`sweep_all`](Self::sweep_all), but keeps only the first hit on each object.
    pub(crate) fn sweep_each(&self, sweep: &Sweep<'_>, filter: &Filter<'_>, hits: &mut Vec<SweepHit>) {
        let mut object_hits: Vec<ObjectHit> = Vec::new();
        self.for_each_hit(sweep, filter, &mut |found, _| {
            match object_hits.last_mut().filter(|last| last.object == found.object) {
                Some(last) if found.order(last).is_lt() => *last = found,
                Some(_) => {}
                None => object_hits.push(found),
            }
            f64::INFINITY
        });
        object_hits.sort_unstable_by(|a, b| a.object.cmp(&b.object).then_with(|| a.order(b)));
        object_hits.dedup_by_key(|found| found.object);
        self.list_hits(object_hits, sweep, filter, hits);
    }

    fn list_hits(
        &self,
        mut object_hits: Vec<ObjectHit>,
        sweep: &Sweep<'_>,
        filter: &Filter<'_>,
        hits: &mut Vec<SweepHit>,
    ) {
        object_hits.sort_unstable_by(ObjectHit::order);
        hits.clear();
        let mut distance = 0.0f64;
        hits.extend(object_hits.into_iter().map(|found| {
            // Among hits within rounding of each other, a face contact sorts first even if its distance is slightly
            // greater. Raise the later distances, so that the list is still in order.
            let hit = self.with_depenetration(found, sweep, filter).hit(sweep);
            distance = distance.max(hit.distance);
            SweepHit { distance, ..hit }
        }));
    }

    /// Sweeps on a collision channel. Returns the first hit on an object that blocks the channel. `overlaps` gets
    /// the first hit on each object that overlaps the channel, up to that distance.
    #[doc(alias = "SweepMultiByChannel")]
    pub fn sweep_trace(
        &self,
        sweep: &Sweep<'_>,
        channel: Channel,
        filter: &Filter<'_>,
        overlaps: &mut Vec<SweepHit>,
    ) -> Option<SweepHit> {
        let blocker = self.sweep(sweep, &filter.channel(channel));
        self.sweep_each(sweep, &filter.requiring(channel, Response::Overlap), overlaps);
        overlaps.retain(|hit| blocker.is_none_or(|blocker| hit.distance <= blocker.distance));
        blocker
    }
}
