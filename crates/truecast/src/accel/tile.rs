//! Drives the traversal of a batch of rays, which is divided into *tiles* of 64 rays.
//!
//! Each tile is first tried as a packet (`packet/`). The tiles whose rays turn out to be incoherent are
//! collected, and finish their traversal together as a stream (`stream/`).

use fearless_simd::prelude::*;

use super::dispatch;
use super::instance::InstanceKey;
use super::leaf::TriangleRef;
use super::node::{Axis, Child};
use super::packet::{self, PacketBuffers};
use super::query::RayQuery;
use super::ray::{HitRef, TraversalRay, WorldRay};
use super::simd::level;
use super::simd_real::SimdReal;
use super::soa::{lanes, lanes_where};
use super::stream::{Root, Stream};
use super::top_level_traversal::Traversal;
use super::two_level::TwoLevelBvh;
use crate::math::{Reals, greater, lesser};

/// Rays in a tile: eight by eight pixels.
pub(crate) const TILE: usize = 64;

/// The most tiles in one stream: enough to keep its lanes busy, and few enough to stay in the cache.
pub(crate) const TILES: usize = 16;

/// The value of `Tile::deferred_instance` for a ray that has no deferred hit.
pub(super) const NO_INSTANCE: u32 = u32::MAX;

/// Up to [`TILE`] [`TraversalRay`]s as a structure of arrays.
///
/// The lanes from `len` on hold valid rays that are already finished, so kernels can process whole vectors.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Tile {
    pub(crate) origin: [[f64; TILE]; 3],
    pub(crate) aim: [[f64; TILE]; 3],
    pub(crate) segment: [f64; TILE],
    pub(crate) near: [f64; TILE],
    pub(crate) far: [f64; TILE],
    pub(crate) defer_before: [f64; TILE],
    /// The fields of each deferred `HitRef`.
    pub(super) deferred_instance: [u32; TILE],
    pub(super) deferred_leaf: [u32; TILE],
    pub(super) deferred_lane: [u32; TILE],
    /// The largest origin error of any of the rays.
    pub(crate) origin_error: f64,
    /// The index of the tile's first ray among those given to [`BatchTraversal::run`], and the number of rays
    /// in the tile.
    pub(crate) first: usize,
    pub(crate) len: usize,
    /// How many of the instances in `BatchScene::always_visited` the tile has visited as a packet.
    pub(super) always_visited_done: usize,
}

impl Tile {
    const EMPTY: Self = Self {
        origin: [[0.0; TILE]; 3],
        aim: [[0.0; TILE]; 3],
        segment: [0.0; TILE],
        near: [0.0; TILE],
        far: [0.0; TILE],
        defer_before: [0.0; TILE],
        deferred_instance: [NO_INSTANCE; TILE],
        deferred_leaf: [0; TILE],
        deferred_lane: [0; TILE],
        origin_error: 0.0,
        first: 0,
        len: 0,
        always_visited_done: 0,
    };

    /// Loads the vector of rays that starts at lane `start`.
    #[inline(always)]
    pub(crate) fn lines<W: SimdReal>(&self, zero: W, start: usize) -> WorldRay<W> {
        let (origin, aim) = (zero.load_rows(&self.origin, start), zero.load_rows(&self.aim, start));
        WorldRay { origin, aim, segment: zero.load(&self.segment, start) }
    }

    /// Loads the `near`, `far` and `defer_before` of the vector of rays that starts at lane `start`.
    #[inline(always)]
    pub(super) fn ends<W: SimdReal>(&self, zero: W, start: usize) -> [W; 3] {
        [zero.load(&self.near, start), zero.load(&self.far, start), zero.load(&self.defer_before, start)]
    }

    /// [`lines`](Self::lines) with their axes in another order.
    #[inline(always)]
    pub(super) fn lines_in_order<W: SimdReal>(&self, zero: W, axes: [Axis; 3], start: usize) -> WorldRay<W> {
        let ([x, y, z], Self { origin, aim, .. }) = (axes.map(|axis| axis as usize), self);
        WorldRay {
            origin: Reals([
                zero.load(&origin[x], start),
                zero.load(&origin[y], start),
                zero.load(&origin[z], start),
            ]),
            aim: Reals([zero.load(&aim[x], start), zero.load(&aim[y], start), zero.load(&aim[z], start)]),
            segment: zero.load(&self.segment, start),
        }
    }

    #[inline(always)]
    pub(crate) fn line(&self, lane: usize) -> WorldRay<f64> {
        let lane = lane % TILE;
        let gather = |[x, y, z]: &[[f64; TILE]; 3]| Reals([x[lane], y[lane], z[lane]]);
        WorldRay { origin: gather(&self.origin), aim: gather(&self.aim), segment: self.segment[lane] }
    }

    /// One ray, without its deferred hit.
    #[inline(always)]
    pub(super) fn ray(&self, lane: usize) -> TraversalRay {
        let (lane, origin_error) = (lane % TILE, self.origin_error);
        let (near, far, defer_before) = (self.near[lane], self.far[lane], self.defer_before[lane]);
        TraversalRay { line: self.line(lane), origin_error, near, far, defer_before, deferred: None }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, ray: &TraversalRay) {
        for axis in 0..3 {
            (self.origin[axis][lane], self.aim[axis][lane]) = (ray.line.origin.0[axis], ray.line.aim.0[axis]);
        }
        (self.segment[lane], self.near[lane]) = (ray.line.segment, ray.near);
        self.origin_error = greater(self.origin_error, ray.origin_error);
        self.update(lane, ray);
    }

    /// Copies back the state of a ray that was traversed on its own.
    #[inline(always)]
    pub(super) fn update(&mut self, lane: usize, ray: &TraversalRay) {
        let lane = lane % TILE;
        (self.far[lane], self.defer_before[lane]) = (ray.far, ray.defer_before);
        if let Some(hit) = ray.deferred {
            self.set_deferred(lane, hit);
        }
    }

    /// [`TraversalRay::defer`] for one ray.
    #[inline(always)]
    pub(super) fn defer(&mut self, lane: usize, hit: HitRef, [low, high]: [f64; 2], stops: bool) {
        self.far[lane] =
            lesser(self.far[lane], lesser(high, if stops { f64::NEG_INFINITY } else { f64::INFINITY }));
        self.defer_before[lane] = low;
        self.set_deferred(lane, hit);
    }

    #[inline(always)]
    fn set_deferred(&mut self, lane: usize, hit: HitRef) {
        self.deferred_instance[lane] = hit.instance().0;
        (self.deferred_leaf[lane], self.deferred_lane[lane]) = (hit.triangle().leaf.0, hit.triangle().lane);
    }

    #[inline(always)]
    pub(crate) fn deferred(&self, lane: usize) -> Option<HitRef> {
        let (instance, lane) = (self.deferred_instance[lane % TILE], lane % TILE);
        let triangle = TriangleRef { leaf: Child(self.deferred_leaf[lane]), lane: self.deferred_lane[lane] };
        (instance != NO_INSTANCE).then_some(HitRef::on_triangle(InstanceKey(instance), triangle))
    }

    /// A bit for each ray that has a deferred hit.
    #[inline(always)]
    pub(crate) fn with_deferred_hits(&self) -> u64 {
        !self.deferred_on(InstanceKey(NO_INSTANCE))
    }

    /// A bit for each ray whose deferred hit is on this instance.
    #[inline]
    pub(crate) fn deferred_on(&self, key: InstanceKey) -> u64 {
        dispatch!(level(), simd => lanes_where(simd, &self.deferred_instance, #[inline(always)] |keys| keys.simd_eq(key.0)))
    }

    /// A bit for each ray whose deferred hit, if it is on a primitive, is on a back face.
    #[inline]
    pub(crate) fn on_back_faces(&self) -> u64 {
        dispatch!(level(), simd => lanes_where(simd, &self.deferred_lane, #[inline(always)] |lanes| lanes.simd_eq(1)))
    }
}

/// Supplies the rays of a batch and receives their hits. Rays are numbered from 0.
pub(crate) trait TileCollector {
    /// Fills the tile with the `tile.len` rays that start at `tile.first`.
    fn load(&mut self, tile: &mut Tile);
    /// Decides a doubtful hit of one ray, as [`TraversalRay`] describes.
    fn intersect(&mut self, ray: usize, hit: HitRef) -> f64;
    /// Receives a tile whose traversal is complete, with its deferred hits. Tiles may finish in any order.
    fn finish(&mut self, tile: &Tile);
}

/// What all the rays of a batch share.
#[derive(Clone, Copy)]
pub(super) struct BatchScene<'a> {
    pub(super) bvh: &'a TwoLevelBvh,
    pub(super) query: &'a RayQuery<'a>,
    /// The instances that rays visit without a box test, less those that the filter rejects. Primitives come
    /// first, because a tile tests them in vectors whether or not it is coherent.
    pub(super) always_visited: &'a [InstanceKey],
    /// The instance that every ray visits last, if there is one. Rays need not be shortened to the hits found
    /// there.
    pub(super) last: Option<InstanceKey>,
}

impl BatchScene<'_> {
    /// Runs `work` on a single-ray traversal for each ray in the bit mask `rays`, and copies the results back
    /// to the tile.
    #[inline(always)]
    pub(super) fn one_by_one(
        self,
        tile: &mut Tile,
        rays: u64,
        collector: &mut dyn TileCollector,
        work: impl Fn(&mut Traversal<'_>),
    ) {
        for lane in lanes(rays) {
            let number = tile.first + lane;
            let intersect = &mut |hit| collector.intersect(number, hit);
            let mut traversal = Traversal::new(self.bvh, tile.ray(lane), *self.query, intersect);
            work(&mut traversal);
            tile.update(lane, &traversal.ray);
        }
    }
}

/// The working memory of batch traversal, of about 0.7 MB.
pub(crate) struct BatchTraversal {
    tiles: Box<[Tile; TILES]>,
    always_visited: Vec<InstanceKey>,
    packets: Box<PacketBuffers>,
    /// Allocated on first use, because it is large.
    stream: Option<Stream>,
}

impl BatchTraversal {
    pub(crate) fn new() -> Self {
        Self {
            tiles: vec![Tile::EMPTY; TILES].try_into().expect("the length is the array's"),
            always_visited: Vec::new(),
            packets: Box::new(PacketBuffers::EMPTY),
            stream: None,
        }
    }

    /// Whether the batch kernels support this scene. They do unless its index is a grid or an octree.
    pub(crate) fn serves(bvh: &TwoLevelBvh) -> bool {
        bvh.index.has_tlas()
    }

    /// Traverses a scene that it [supports](Self::serves) with up to [`TILES`] tiles of rays. The results are
    /// the same as those of a `Traversal` for each ray.
    pub(crate) fn run(
        &mut self,
        bvh: &TwoLevelBvh,
        query: &RayQuery<'_>,
        rays: usize,
        collector: &mut dyn TileCollector,
    ) {
        let always_visited = bvh.index.always_visited().iter().map(|&key| InstanceKey(key));
        self.always_visited.clear();
        self.always_visited
            .extend(always_visited.filter(|&key| query.objects.admits(&bvh.instance(key).header)));
        self.always_visited.sort_by_key(|&key| bvh.instance(key).as_blas(key, query.simple).is_some());
        let last = self.always_visited.last().copied().filter(|_| bvh.has_few_instances());
        let (scene, mut waiting) = (BatchScene { bvh, query, always_visited: &self.always_visited, last }, 0);
        for first in (0..rays).step_by(TILE) {
            let tile = &mut self.tiles[waiting];
            (tile.first, tile.len, tile.always_visited_done) = (first, TILE.min(rays - first), 0);
            (tile.origin_error, tile.deferred_instance) = (0.0, [NO_INSTANCE; TILE]);
            collector.load(tile);
            for lane in tile.len..TILE {
                tile.set(lane, &TraversalRay { far: f64::NEG_INFINITY, ..tile.ray(0) });
            }
            if packet::traverse(scene, &mut self.packets, tile, collector) {
                finish(scene, tile, collector);
            } else {
                waiting += 1;
            }
        }
        if waiting == 0 {
            return;
        }
        let always_visited = scene
            .always_visited
            .iter()
            .map(|&key| bvh.instance(key).as_blas(key, query.simple).map(Root::Blas));
        for (number, root) in always_visited.chain([bvh.index.tlas().map(Root::Tlas)]).enumerate() {
            let Some(root) = root else { continue };
            let has_arrived = |tile: &usize| self.tiles[*tile].always_visited_done <= number;
            let chosen = (0..waiting).filter(has_arrived).fold(0, |chosen, tile| chosen | 1 << tile);
            self.stream.get_or_insert_with(Stream::new).traverse(
                scene,
                root,
                (&mut self.tiles, chosen),
                collector,
            );
        }
        self.tiles[..waiting].iter_mut().for_each(|tile| finish(scene, tile, collector));
    }
}

/// Visits the outliers with each ray in turn, and passes the finished tile to the collector.
fn finish(scene: BatchScene<'_>, tile: &mut Tile, collector: &mut dyn TileCollector) {
    if scene.bvh.index.outliers().is_some() {
        let rays = u64::MAX >> (TILE - tile.len);
        scene.one_by_one(tile, rays, collector, |traversal| traversal.run_outliers());
    }
    collector.finish(tile);
}
