//! One thread's share of a batch: its rays as traversal loads them, and each one's context for deciding.

use std::cell::Cell;
use std::ops::Range;

use super::RayArrays;
use super::context::{Goal, RayContext};
use super::spawn::Spawn;
use crate::accel::{BatchTraversal, HitRef, RayQuery, TILE, TILES, Tile, TileCollector, vectorized};
use crate::scene::{Cull, Filter, Scene};

/// The rays of one thread's job, at most.
pub(super) const CHUNK: usize = TILES * TILE;

/// Rays are numbered from the chunk's start.
pub(super) struct Chunk<'a> {
    pub(super) scene: &'a Scene,
    pub(super) filter: &'a Filter<'a>,
    rays: RayArrays<'a>,
    range: Range<usize>,
    /// Whether traversal culls faces, and whether it defers certain hits.
    culls: bool,
    defers: bool,
    /// The contact that each ray leaves. It ends at the last spawned ray that has been loaded.
    spawns: Vec<Option<Spawn<'a>>>,
}

thread_local!(static SPARE: Cell<Option<BatchTraversal>> = const { Cell::new(None) });

impl<'a> Chunk<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        rays: RayArrays<'a>,
        filter: &'a Filter<'a>,
        range: Range<usize>,
        goal: Goal,
    ) -> Self {
        let is_short = |index| {
            let ray = rays.ray(index);
            ray.end().is_some() && scene.is_too_short_to_cull(ray.direction().max_abs())
        };
        let has_short_segment =
            filter.cull != Cull::None && scene.is_too_short_to_cull(0.0) && range.clone().any(is_short);
        let culls = goal != Goal::All && !has_short_segment;
        Self {
            scene,
            filter,
            rays,
            range,
            culls,
            defers: culls && filter.predicate.is_none(),
            spawns: Vec::new(),
        }
    }

    /// What [`traverse`] needs, so that the chunk itself can go into the collector.
    pub(super) fn job(&self, goal: Goal) -> (&'a Scene, RayQuery<'a>, usize) {
        (self.scene, self.filter.ray_query(goal, self.culls), self.range.len())
    }

    /// The ray has been loaded.
    #[inline(always)]
    pub(super) fn context(&self, ray: usize) -> RayContext<'_> {
        let spawn = self.spawns.get(ray).and_then(Option::as_ref);
        RayContext::new(self.scene, &self.rays.ray(self.range.start + ray), self.filter, spawn)
    }

    /// Does the work of [`TileCollector::load`].
    pub(super) fn load(&mut self, tile: &mut Tile) {
        if self.rays.load(self.range.start + tile.first, tile) {
            tile.defer_before = if self.defers { tile.far } else { [f64::NEG_INFINITY; TILE] };
            return;
        }
        vectorized(
            #[inline(always)]
            || {
                for (lane, number) in (tile.first..tile.first + tile.len).enumerate() {
                    let (ray, simple) = (self.rays.ray(self.range.start + number), self.filter.simple);
                    if let Some(departure) = ray.departure() {
                        self.spawns.reserve_exact(self.range.len() - self.spawns.len());
                        self.spawns.resize_with(number + 1, || None);
                        // It is made in its place, as moving it would cost as much as making it.
                        let spawn =
                            self.spawns[number].insert(Spawn::resolve(self.scene, &ray, simple, departure));
                        spawn.follow_run(self.scene, &ray, simple);
                    }
                    let spawn = self.spawns.get(number).and_then(Option::as_ref);
                    let context = RayContext::new(self.scene, &ray, self.filter, spawn);
                    let mut ray = context.interval.for_traversal();
                    context.leave_surface(&mut ray);
                    if !self.defers {
                        ray.defer_nothing();
                    }
                    tile.set(lane, &ray);
                }
            },
        );
    }

    /// Whether a hit is on the very triangle that a loaded ray leaves. Nearly every spawned ray reports that one.
    #[inline(always)]
    pub(super) fn is_start(&self, ray: usize, hit: HitRef) -> bool {
        let Some(Some(spawn)) = self.spawns.get(ray) else { return false };
        let key = hit.instance();
        let target = self.scene.bvh.instance(key).as_blas(key, self.filter.simple);
        let owner = target.and_then(|it| it.blas.owner(key, it.blas.bvh.id(hit.triangle())));
        owner.is_some_and(|(slot, triangle)| spawn.starts_on(slot, triangle))
    }
}

/// Takes a chunk's rays through the scene.
pub(super) fn traverse(
    (scene, query, rays): (&Scene, RayQuery<'_>, usize),
    collector: &mut dyn TileCollector,
) {
    // The working memory is kept, as clearing a new one would push the scene out of the cache. It is taken out
    // meanwhile, since a predicate may cast a batch of its own.
    let mut traversal = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(BatchTraversal::new);
    traversal.run(&scene.bvh, &query, rays, collector);
    _ = SPARE.try_with(|spare| spare.set(Some(traversal)));
}

/// Whether so many rays repay setting up the batch kernels, in a scene that they serve.
pub(super) fn is_worth_batching(scene: &Scene, rays: usize) -> bool {
    rays >= TILE && BatchTraversal::serves(&scene.bvh)
}
