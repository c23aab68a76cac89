//! Runs many sweeps on rayon's threads. The results have the same bits as single sweeps.

use rayon::prelude::*;

use super::SweepHit;
use crate::scene::{Filter, Scene};
use crate::shape::sweep::Sweep;

/// The number of sweeps in one parallel job, so that the work outweighs the cost of scheduling it.
const CHUNK: usize = 64;

impl Scene {
    /// Runs [`sweep`](Self::sweep) for many sweeps. `hits` gets one result for each, in order.
    pub fn sweep_batch(&self, sweeps: &[Sweep<'_>], filter: &Filter<'_>, hits: &mut Vec<Option<SweepHit>>) {
        sweeps.par_iter().with_min_len(CHUNK).map(|sweep| self.sweep(sweep, filter)).collect_into_vec(hits);
    }

    /// Runs [`sweep_any`](Self::sweep_any) for many sweeps. `hits` gets one result for each, in order.
    pub fn sweep_any_batch(&self, sweeps: &[Sweep<'_>], filter: &Filter<'_>, hits: &mut Vec<bool>) {
        sweeps
            .par_iter()
            .with_min_len(CHUNK)
            .map(|sweep| self.sweep_any(sweep, filter))
            .collect_into_vec(hits);
    }

    /// Runs [`sweep_all`](Self::sweep_all) for many sweeps. `hits` gets every hit with the index of its sweep, in
    /// order.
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
