//! One thread's share of a batch: its rays as traversal loads them, and each one's context for deciding.

use std::cell::Cell;
use std::ops::Range;

use super::RayArrays;
use super::context::{Goal, RayContext};
use super::spawn::Spawn;
use crate::accel::{
    BatchTraversal, HitRef, RayQuery, TILE, TILES, Tile, TileCollector, TraversalRay, vectorized,
};
use crate::scene::{Cull, Filter, Scene};
use crate::shape::RayInterval;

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
    /// The object's slot and the triangle that each spawned ray starts on. It is empty until one is loaded.
    starts: Vec<Option<(usize, u32)>>,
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
            starts: Vec::new(),
        }
    }

    /// What [`traverse`] needs, so that the chunk itself can go into the collector.
    pub(super) fn job(&self, goal: Goal) -> (&'a Scene, RayQuery<'a>, usize) {
        (self.scene, self.filter.ray_query(goal, self.culls), self.range.len())
    }

    /// Runs `work` on the context of one ray. Few rays need one, so it is made anew each time.
    #[inline(always)]
    pub(super) fn with_context<R>(&self, ray: usize, work: impl FnOnce(&RayContext<'_>) -> R) -> R {
        RayContext::with(self.scene, &self.rays.ray(self.range.start + ray), self.filter, work)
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
                    let mut ray = self.traversal_ray(number);
                    if !self.defers {
                        ray.defer_nothing();
                    }
                    tile.set(lane, &ray);
                }
            },
        );
    }

    /// Sets one ray up for traversal, and notes the triangle that it starts on.
    #[inline(always)]
    fn traversal_ray(&mut self, number: usize) -> TraversalRay {
        let ray = self.rays.ray(self.range.start + number);
        let Some(spawn_contact) = ray.spawn_contact() else { return RayInterval::of(&ray).for_traversal() };
        // The contact does not leave this function, so only the little that is read of it is worked out.
        let spawn = Spawn::resolve(self.scene, &ray, self.filter.simple, spawn_contact);
        self.starts.resize(self.range.len(), None);
        self.starts[number] = spawn.triangle();
        if spawn.may_run_along_surface(&ray) {
            return self.with_context(number, |context| context.traversal_ray());
        }
        RayContext::new(self.scene, &ray, self.filter, Some(&spawn)).traversal_ray()
    }

    /// Whether a hit is on the very triangle that a loaded ray leaves. Nearly every spawned ray reports that one.
    #[inline(always)]
    pub(super) fn is_start(&self, ray: usize, hit: HitRef) -> bool {
        let Some(&start @ Some(_)) = self.starts.get(ray) else { return false };
        let key = hit.instance();
        let target = self.scene.bvh.instance(key).as_blas(key, self.filter.simple);
        target.and_then(|it| it.blas.owner(key, it.blas.bvh.id(hit.triangle()))) == start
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
