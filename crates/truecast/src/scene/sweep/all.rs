//! All hits of a sweep, and channel traces.

use super::SweepHit;
use super::hit::Found;
use crate::scene::{Channel, Filter, Response, Scene};
use crate::shape::sweep::Sweep;

impl Scene {
    /// The first hit on each object along a sweep, as if the others were not in the way, nearest first.
    ///
    /// The first of them is what [`sweep`](Self::sweep) gives. `hits` is cleared first.
    pub fn sweep_all(&self, sweep: &Sweep<'_>, filter: &Filter<'_>, hits: &mut Vec<SweepHit>) {
        let mut stops: Vec<Found> = Vec::new();
        self.search_stops(sweep, filter, &mut |found| {
            match stops.last_mut().filter(|last| last.object == found.object) {
                Some(last) if found.order(last).is_lt() => *last = found,
                Some(_) => {}
                None => stops.push(found),
            }
            f64::INFINITY
        });
        stops.sort_unstable_by(|a, b| a.object.cmp(&b.object).then_with(|| a.order(b)));
        stops.dedup_by_key(|found| found.object);
        stops.sort_unstable_by(Found::order);

        hits.clear();
        let mut distance = 0.0f64;
        hits.extend(stops.iter().map(|found| {
            // Of stops within rounding of each other a face's comes first, and distances must not contradict that.
            let hit = found.hit(sweep);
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
        self.sweep_all(sweep, &Filter { channel: Some((channel, Response::Overlap)), ..*filter }, overlaps);
        overlaps.retain(|hit| blocker.is_none_or(|blocker| hit.distance <= blocker.distance));
        blocker
    }
}
