//! Drives the traversal of a batch of rays, which is divided into *tiles* of 64 rays.
//!
//! Each tile is first tried as a packet (`packet/`). The tiles whose rays turn out to be incoherent are
//! collected, and finish their traversal together as a stream (`stream/`).

use super::instance::InstanceKey;
use super::packet::{self, PacketBuffers};
use super::query::RayQuery;
use super::ray::TraversalRay;
use super::soa::TILE;
use super::stream::{Root, Stream};
use super::tile::{BatchScene, NO_INSTANCE, TILES, Tile, TileCollector};
use super::two_level::TwoLevelBvh;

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
        bvh.index.is_tlas_kind()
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
        self.always_visited
            .sort_by_key(|&key| bvh.instance(key).as_blas(key, query.uses_simple_shapes).is_some());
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
            .map(|&key| bvh.instance(key).as_blas(key, query.uses_simple_shapes).map(Root::Blas));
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
