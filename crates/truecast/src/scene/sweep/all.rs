//! All hits of a sweep, and channel traces.

use super::SweepHit;
use super::hit::Found;
use crate::scene::{Channel, Filter, Response, Scene};
use crate::shape::sweep::Sweep;

impl Scene {
    /// Each place where a mover that nothing stops would run into an object, nearest first.
    ///
    /// A convex shape is hit once. A mesh is hit again only after the mover has been clear of it, so a wall is one
    /// hit however many triangles it has, and the way out of a closed mesh is none. The first hit is what
    /// [`sweep`](Self::sweep) gives. `hits` is cleared first.
    pub fn sweep_all(&self, sweep: &Sweep<'_>, filter: &Filter<'_>, hits: &mut Vec<SweepHit>) {
        let mut spans: Vec<(Found, f64)> = Vec::new();
        self.search_stops(sweep, filter, &mut |found, piece| {
            let is_whole = piece.triangle.is_none();
            spans.push((
                found,
                if is_whole { f64::INFINITY } else { sweep.clear_of(piece, found.stop.travel) },
            ));
            f64::INFINITY
        });
        spans.sort_unstable_by(|(a, _), (b, _)| a.object.cmp(&b.object).then_with(|| a.order(b)));
        spans.dedup_by(|(next, next_end), (run, end)| {
            let is_from_within = || {
                let middle = sweep.position_at(next.stop.travel) + sweep.mover.convex.inner_point();
                self.record(run.object).is_some_and(|record| self.encloses(record, filter.simple, middle))
            };
            let joins = next.object == run.object && (next.stop.travel <= *end || is_from_within());
            if joins {
                *end = end.max(*next_end);
            }
            joins
        });
        self.list_hits(spans.into_iter().map(|span| span.0).collect(), sweep, filter, hits);
    }

    /// Of [`sweep_all`](Self::sweep_all)'s hits, the first on each object.
    pub(crate) fn sweep_each(&self, sweep: &Sweep<'_>, filter: &Filter<'_>, hits: &mut Vec<SweepHit>) {
        let mut stops: Vec<Found> = Vec::new();
        self.search_stops(sweep, filter, &mut |found, _| {
            match stops.last_mut().filter(|last| last.object == found.object) {
                Some(last) if found.order(last).is_lt() => *last = found,
                Some(_) => {}
                None => stops.push(found),
            }
            f64::INFINITY
        });
        stops.sort_unstable_by(|a, b| a.object.cmp(&b.object).then_with(|| a.order(b)));
        stops.dedup_by_key(|found| found.object);
        self.list_hits(stops, sweep, filter, hits);
    }

    fn list_hits(
        &self,
        mut stops: Vec<Found>,
        sweep: &Sweep<'_>,
        filter: &Filter<'_>,
        hits: &mut Vec<SweepHit>,
    ) {
        stops.sort_unstable_by(Found::order);
        hits.clear();
        let mut distance = 0.0f64;
        hits.extend(stops.into_iter().map(|found| {
            // Of stops within rounding of each other a face's comes first, and distances must not contradict that.
            let hit = self.with_way_out(found, sweep, filter).hit(sweep);
            distance = distance.max(hit.distance);
            SweepHit { distance, ..hit }
        }));
    }

    /// A sweep on a channel: returns the first object that blocks it, and gives `overlaps` the first hit on each
    /// object that overlaps it, up to there.
    pub fn sweep_trace(
        &self,
        sweep: &Sweep<'_>,
        channel: Channel,
        filter: &Filter<'_>,
        overlaps: &mut Vec<SweepHit>,
    ) -> Option<SweepHit> {
        let blocker = self.sweep(sweep, &filter.channel(channel));
        self.sweep_each(sweep, &Filter { channel: Some((channel, Response::Overlap)), ..*filter }, overlaps);
        overlaps.retain(|hit| blocker.is_none_or(|blocker| hit.distance <= blocker.distance));
        blocker
    }
}
