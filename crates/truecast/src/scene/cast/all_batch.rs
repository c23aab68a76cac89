//! All the hits of many rays at once. Packets and streams list what each ray may hit, and each list is then decided as
//! for one ray.

use rayon::prelude::*;

use super::chunk::{self, CHUNK, Chunk};
use super::context::Goal;
use super::{Crossing, HitList, Keep, RayArrays};
use crate::accel::{HitRef, Tile, TileCollector};
use crate::scene::{Filter, Scene};

impl Scene {
    /// [`cast_all`](Self::cast_all) for many rays. `hits` gets each contact that is kept, with its ray's
    /// index, in order.
    pub fn cast_all_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        keep: Keep,
        hits: &mut Vec<(usize, Crossing)>,
    ) {
        self.all_hits(rays.into(), filter, keep, hits);
    }

    /// It is not generic, so that the work is compiled once, here, whoever calls it.
    fn all_hits(
        &self,
        rays: RayArrays<'_>,
        filter: &Filter<'_>,
        keep: Keep,
        hits: &mut Vec<(usize, Crossing)>,
    ) {
        let fill_chunk = |number: usize, found: &mut Vec<_>| {
            let (range, mut list) =
                (number * CHUNK..rays.len().min((number + 1) * CHUNK), HitList::new().with_keep(keep));
            // A ray that stops at its nearest contacts gains more from that than from the batch kernels.
            if keep.stops_early() || !chunk::is_worth_batching(self, range.len()) {
                for index in range {
                    self.cast_all(&rays.ray(index), filter, &mut list);
                    found.extend(list.iter().map(|&crossing| (index, crossing)));
                }
                return;
            }
            let chunk = Chunk::new(self, rays, filter, range.clone(), Goal::All);
            let job = chunk.job(Goal::All);
            let mut candidates = Candidates { chunk, found: Vec::new(), last: [END; CHUNK] };
            chunk::traverse(job, &mut candidates);
            let mut own = Vec::new();
            for (ray, index) in range.enumerate() {
                own.clear();
                own.extend(candidates.of(ray));
                list.fill(&candidates.chunk.context(ray), None, Some(&own));
                found.extend(list.iter().map(|&crossing| (index, crossing)));
            }
        };
        hits.clear();
        let chunks = 0..rays.len().div_ceil(CHUNK);
        if chunks.len() <= 1 || rayon::current_num_threads() == 1 {
            return chunks.for_each(|number| fill_chunk(number, hits));
        }
        let mut lists = vec![Vec::new(); chunks.len()];
        lists.par_iter_mut().enumerate().for_each(|(number, found)| fill_chunk(number, found));
        hits.reserve(lists.iter().map(Vec::len).sum());
        lists.into_iter().for_each(|found| hits.extend(found));
    }
}

/// Ends a ray's list.
const END: usize = usize::MAX;

/// What the rays of a chunk may hit, as a linked list for each.
struct Candidates<'a> {
    chunk: Chunk<'a>,
    /// Each comes with the place of its ray's one before.
    found: Vec<(HitRef, usize)>,
    /// The place of each ray's last one.
    last: [usize; CHUNK],
}

impl Candidates<'_> {
    fn of(&self, ray: usize) -> impl Iterator<Item = HitRef> {
        std::iter::successors(self.found.get(self.last[ray]), |(_, before)| self.found.get(*before))
            .map(|link| link.0)
    }
}

impl TileCollector for Candidates<'_> {
    fn load(&mut self, tile: &mut Tile) {
        self.chunk.load(tile);
    }

    fn intersect(&mut self, ray: usize, hit: HitRef) -> f64 {
        let before = std::mem::replace(&mut self.last[ray], self.found.len());
        self.found.push((hit, before));
        f64::INFINITY
    }

    fn finish(&mut self, _: &Tile) {}
}
