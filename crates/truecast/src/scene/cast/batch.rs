//! The first hit or any hit of many rays at once, on rayon's threads, with the same bits as one at a time.
//!
//! Rays traverse the scene in packets and streams. Doubtful hits are decided by the code that decides them for one ray,
//! and `resolve.rs` turns deferred ones into answers by the same `f64` operations, in vectors.

use rayon::prelude::*;

use super::chunk::{self, CHUNK, Chunk};
use super::context::{HitCollector, RayContext};
use super::first::{AnyHit, ClosestHit, OneHitCollector};
use super::resolve::{self, Resolved};
use super::{CompactHit, Hit, RayArrays};
use crate::accel::{HitRef, TILE, TILES, Tile, TileCollector, lanes};
use crate::math::Ray;
use crate::scene::{Filter, Scene};

impl Scene {
    /// [`cast`](Self::cast) for many rays. `hits` gets an answer for each, in order.
    ///
    /// Any order is right. The fastest has each 64 rays close together, as the ray generators give them.
    pub fn cast_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) {
        self.first_hits(rays.into(), filter, hits);
    }

    /// [`cast_batch`](Self::cast_batch) for callers who need only the distance, the object and the triangle. It is
    /// faster, as there is less to work out and to store.
    pub fn cast_compact_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        hits: &mut Vec<Option<CompactHit>>,
    ) {
        self.compact_hits(rays.into(), filter, hits);
    }

    /// [`cast_any`](Self::cast_any) for many rays. `hits` gets an answer for each, in order.
    pub fn cast_any_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        hits: &mut Vec<bool>,
    ) {
        self.any_hits(rays.into(), filter, hits);
    }

    // These three are not generic, so that the work is compiled once, here, whoever calls it.

    fn first_hits(&self, rays: RayArrays<'_>, filter: &Filter<'_>, hits: &mut Vec<Option<Hit>>) {
        self.answer_all(rays, filter, hits);
    }

    fn compact_hits(&self, rays: RayArrays<'_>, filter: &Filter<'_>, hits: &mut Vec<Option<CompactHit>>) {
        self.answer_all(rays, filter, hits);
    }

    fn any_hits(&self, rays: RayArrays<'_>, filter: &Filter<'_>, hits: &mut Vec<bool>) {
        self.answer_all(rays, filter, hits);
    }

    fn answer_all<A: Answer>(&self, rays: RayArrays<'_>, filter: &Filter<'_>, answers: &mut Vec<A>) {
        answers.resize(rays.len(), A::MISS);
        let answer_chunk = |(number, answers): (usize, &mut [A])| {
            let range = number * CHUNK..number * CHUNK + answers.len();
            if !chunk::is_worth_batching(self, answers.len()) {
                return range
                    .zip(answers)
                    .for_each(|(index, answer)| *answer = A::cast(self, &rays.ray(index), filter));
            }
            let chunk = Chunk::new(self, rays, filter, range, A::Collector::GOAL);
            let job = chunk.job(A::Collector::GOAL);
            let (collectors, places) = (Vec::new(), [0; CHUNK]);
            chunk::traverse(job, &mut Answers { chunk, answers, collectors, places, collecting: [0; TILES] });
        };
        if answers.len() < TILE {
            answer_chunk((0, answers));
        } else {
            answers.par_chunks_mut(CHUNK).enumerate().for_each(answer_chunk);
        }
    }
}

/// What a batch gives for each ray.
trait Answer: Copy + Send {
    type Collector: OneHitCollector;
    const MISS: Self;

    fn cast(scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> Self;
    /// `None` if the collector has found nothing.
    fn collected(collector: &Self::Collector) -> Option<Self>;
    /// Answers a tile from its deferred hits alone, and returns a bit for each of those that needs a collector.
    fn of_deferred_hits(chunk: &Chunk<'_>, tile: &Tile, answers: &mut [Self]) -> u64;
}

impl Answer for bool {
    type Collector = AnyHit;
    const MISS: Self = false;

    fn cast(scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> Self {
        scene.cast_any(ray, filter)
    }

    fn collected(collector: &AnyHit) -> Option<Self> {
        collector.is_hit().then_some(true)
    }

    fn of_deferred_hits(_: &Chunk<'_>, tile: &Tile, answers: &mut [Self]) -> u64 {
        answers
            .iter_mut()
            .take(TILE)
            .enumerate()
            .for_each(|(lane, answer)| *answer = tile.deferred(lane).is_some());
        0
    }
}

impl<H: Resolved> Answer for Option<H> {
    type Collector = ClosestHit;
    const MISS: Self = None;

    fn cast(scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> Self {
        scene.cast(ray, filter).map(H::from)
    }

    fn collected(collector: &ClosestHit) -> Option<Self> {
        collector.best.as_ref().map(|found| Some(found.hit.into()))
    }

    fn of_deferred_hits(chunk: &Chunk<'_>, tile: &Tile, answers: &mut [Self]) -> u64 {
        resolve::tile(chunk.scene, chunk.filter.simple, tile, answers)
    }
}

/// A chunk on its way through the scene. Few rays have a doubtful hit, and only those get a collector.
struct Answers<'a, A: Answer> {
    chunk: Chunk<'a>,
    answers: &'a mut [A],
    collectors: Vec<A::Collector>,
    /// A bit for each ray that has a collector, and its place in the list.
    collecting: [u64; TILES],
    places: [u16; CHUNK],
}

impl<A: Answer> Answers<'_, A> {
    #[inline(always)]
    fn collect<R>(&mut self, ray: usize, work: impl FnOnce(&RayContext<'_>, &mut A::Collector) -> R) -> R {
        self.chunk.with_context(ray, |context| {
            let bit = 1 << (ray % TILE);
            if self.collecting[ray / TILE] & bit == 0 {
                self.collecting[ray / TILE] |= bit;
                self.places[ray] = self.collectors.len() as u16;
                self.collectors.push(A::Collector::new(context));
            }
            work(context, &mut self.collectors[usize::from(self.places[ray])])
        })
    }
}

impl<A: Answer> TileCollector for Answers<'_, A> {
    fn load(&mut self, tile: &mut Tile) {
        self.chunk.load(tile);
        if !self.chunk.filter.solid {
            return;
        }
        for lane in 0..tile.len {
            tile.far[lane] = self.collect(tile.first + lane, |context, collector| {
                context.starts_inside(|found| collector.take_start(context, found));
                collector.far()
            });
        }
    }

    fn intersect(&mut self, ray: usize, hit: HitRef) -> f64 {
        if self.chunk.is_start(ray, hit) {
            return f64::INFINITY;
        }
        self.collect(ray, |context, collector| context.intersect(hit, collector))
    }

    fn finish(&mut self, tile: &Tile) {
        let unresolved = A::of_deferred_hits(&self.chunk, tile, &mut self.answers[tile.first..][..tile.len]);
        for lane in lanes(unresolved | self.collecting[tile.first / TILE]) {
            let (ray, is_resolved) = (tile.first + lane, unresolved >> lane & 1 == 0);
            if is_resolved && A::collected(&self.collectors[usize::from(self.places[ray])]).is_none() {
                continue;
            }
            self.answers[ray] = self.collect(ray, |context, collector| {
                tile.deferred(lane).inspect(|&hit| collector.take_deferred(context, hit));
                A::collected(collector).unwrap_or(A::MISS)
            });
        }
    }
}
