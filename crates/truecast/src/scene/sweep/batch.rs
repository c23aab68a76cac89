//! Many sweeps at once, on rayon's threads, with the same bits as one at a time.

use rayon::prelude::*;

use super::SweepHit;
use crate::scene::{Filter, Scene};
use crate::shape::sweep::Sweep;

/// Sweeps in one thread's job: enough to outweigh handing it over.
const CHUNK: usize = 64;

impl Scene {
    /// [`sweep`](Self::sweep) for many sweeps. `hits` gets an answer for each, in order.
    pub fn sweep_batch(&self, sweeps: &[Sweep<'_>], filter: &Filter<'_>, hits: &mut Vec<Option<SweepHit>>) {
        sweeps.par_iter().with_min_len(CHUNK).map(|sweep| self.sweep(sweep, filter)).collect_into_vec(hits);
    }

    /// [`sweep_any`](Self::sweep_any) for many sweeps. `hits` gets an answer for each, in order.
    pub fn sweep_any_batch(&self, sweeps: &[Sweep<'_>], filter: &Filter<'_>, hits: &mut Vec<bool>) {
        sweeps
            .par_iter()
            .with_min_len(CHUNK)
            .map(|sweep| self.sweep_any(sweep, filter))
            .collect_into_vec(hits);
    }

    /// [`sweep_all`](Self::sweep_all) for many sweeps. `hits` gets each hit with its sweep's index, in order.
    pub fn sweep_all_batch(
        &self,
        sweeps: &[Sweep<'_>],
        filter: &Filter<'_>,
        hits: &mut Vec<(usize, SweepHit)>,
    ) {
        hits.clear();
        hits.par_extend(sweeps.par_chunks(CHUNK).enumerate().flat_map_iter(|(chunk, sweeps)| {
            let (mut list, mut found) = (Vec::new(), Vec::new());
            for (index, sweep) in (chunk * CHUNK..).zip(sweeps) {
                self.sweep_all(sweep, filter, &mut list);
                found.extend(list.iter().map(|&hit| (index, hit)));
            }
            found
        }));
    }
}
