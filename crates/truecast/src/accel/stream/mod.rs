//! Stream traversal of the two-level BVH, for rays that have nothing in common.
//!
//! One such ray spends most of its time on mispredicted branches and cache misses. Here 64 rays are in flight, each in
//! a *lane*, and each takes one step in turn. A step has no branch: it ends by noting the ray's next node, leaf or
//! instance and prefetching it. Lanes are then sorted by their kind of step with bit masks, so no step waits for another.

mod blas;
mod stack;
mod tlas;

use fearless_simd::prelude::*;

use super::bvh::Bvh;
use super::dispatch;
use super::frame_ray::{DepthRange, DepthScale};
use super::index::Tlas;
use super::instance::InstanceKey;
use super::intersector::{NOT_DEFERRED, TriangleIntersector};
use super::merged::MemberFilter;
use super::node::{Axis, Child};
use super::rows::{lanes, lanes_where};
use super::shear::Windings;
use super::simd::level;
use super::slab_test::BoxTest;
use super::tile::{BatchScene, TILE, Tile, TileCollector};
use blas::LeafHits;
use stack::{StackIndex, Stacks};

/// One for each bit of a mask.
const LANES: usize = u64::BITS as usize;

/// Node steps in each level for each step at its leaves: about their ratio along a ray, so that all loops are well filled.
const TLAS_STEPS: usize = 4;
const BLAS_STEPS: usize = 4;

/// A ray in flight. The rest of its state is in its tile.
#[derive(Clone)]
#[repr(C, align(64))]
struct Lane {
    /// These four are for the BLAS that it is in.
    boxes: BoxTest,
    triangles: TriangleIntersector,
    scale: DepthScale<f64>,
    instance: InstanceKey,
    /// Where the BLAS's part of the stack starts.
    floor: StackIndex,
    /// Its tile's number times [`TILE`], plus its lane there.
    ray: u32,
    tlas_scale: DepthScale<f64>,
    tlas_boxes: BoxTest,
    tlas_near: f32,
    tlas_limit: f32,
}

impl Default for Lane {
    fn default() -> Self {
        let triangles = TriangleIntersector {
            range: DepthRange::default(),
            axes: [Axis::X; 3],
            base: [0.0; 2],
            back_slope: [0.0; 2],
            sign: 0.0,
            delta: 0.0,
            windings: Windings::default(),
            deferred: NOT_DEFERRED,
        };
        let (boxes, scale) = (BoxTest::default(), DepthScale::default());
        Self {
            boxes,
            triangles,
            scale,
            instance: InstanceKey::default(),
            floor: 0,
            ray: 0,
            tlas_scale: scale,
            tlas_boxes: boxes,
            tlas_near: 0.0,
            tlas_limit: 0.0,
        }
    }
}

/// The working memory of stream traversal.
pub(super) struct Stream {
    lanes: Box<[Lane; LANES]>,
    stacks: Box<[u32; stack::WORDS]>,
    leaf_hits: Box<[LeafHits; LANES]>,
}

/// A stream at work. Each `u64` has a bit for each lane.
struct Run<'a, S> {
    simd: S,
    scene: BatchScene<'a>,
    tlas: Option<&'a Tlas>,
    tiles: &'a mut [Tile],
    collector: &'a mut dyn TileCollector,
    lanes: &'a mut [Lane; LANES],
    stacks: Stacks<'a>,
    leaf_hits: &'a mut [LeafHits; LANES],
    /// Each lane's next node, leaf or instance, or the end mark of the level that it is in.
    next: [u32; LANES],
    stack_end: [StackIndex; LANES],
    /// The lanes whose rays have unculled instances still to come, and how many of those each ray has begun.
    before_tlas: u64,
    unculled_done: [u32; LANES],
    in_blas: u64,
    /// Of those, the ones that have been shortened there, and the ones that must filter a merged BLAS's members.
    shortened: u64,
    filtering: u64,
    bvhs: [&'a Bvh; LANES],
    member_filters: [Option<MemberFilter<'a>>; LANES],
    /// Whether the BLASes are unlikely to stay in the cache.
    prefetches: bool,
}

/// Built on the heap, as it is too large for some threads' stacks.
fn boxed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("the length is the array's")
}

impl Stream {
    pub(super) fn new() -> Self {
        Self { lanes: boxed(), stacks: boxed(), leaf_hits: boxed() }
    }

    /// Takes each ray of the tiles on from where its tile has come to.
    pub(super) fn traverse(
        &mut self,
        scene: BatchScene<'_>,
        tiles: &mut [Tile],
        collector: &mut dyn TileCollector,
    ) {
        dispatch!(level(), simd => Run {
            simd,
            scene,
            tlas: scene.bvh.index.tlas(),
            tiles,
            collector,
            lanes: &mut self.lanes,
            stacks: Stacks(&mut self.stacks),
            leaf_hits: &mut self.leaf_hits,
            next: [Child::END.0; LANES],
            stack_end: [0; LANES],
            before_tlas: 0,
            unculled_done: [0; LANES],
            in_blas: 0,
            shortened: 0,
            filtering: 0,
            bvhs: [&super::bvh::NO_BVH; LANES],
            member_filters: [None; LANES],
            prefetches: false,
        }.finish());
    }
}

impl<S: Simd> Run<'_, S> {
    #[inline(always)]
    fn finish(&mut self) {
        let mut waiting = 0..self.tiles.len() * TILE;
        loop {
            self.leave_blases(self.at_end() & self.in_blas);
            let free = self.at_end() & !self.before_tlas;
            if free == u64::MAX && waiting.is_empty() {
                return;
            }
            self.start_rays(free, &mut waiting);
            self.visit_unculled();
            if let Some(tlas) = self.tlas {
                for _ in 0..TLAS_STEPS {
                    self.visit_tlas_nodes(tlas, self.at_nodes() & !self.in_blas);
                }
            }
            self.visit_instances(self.at_leaves() & !self.in_blas);
            for _ in 0..BLAS_STEPS {
                self.visit_blas_nodes(self.at_nodes() & self.in_blas);
            }
            self.visit_leaves(self.at_leaves() & self.in_blas);
        }
    }

    #[inline(always)]
    fn at_end(&self) -> u64 {
        lanes_where(
            self.simd,
            &self.next,
            #[inline(always)]
            |next| next.simd_eq(Child::END.0),
        )
    }

    #[inline(always)]
    fn at_nodes(&self) -> u64 {
        lanes_where(
            self.simd,
            &self.next,
            #[inline(always)]
            |next| next.simd_lt(1 << 31),
        )
    }

    #[inline(always)]
    fn at_leaves(&self) -> u64 {
        lanes_where(
            self.simd,
            &self.next,
            #[inline(always)]
            |next| (next + 1).simd_gt(1 << 31),
        )
    }

    #[inline(always)]
    fn pop(&mut self, popping: u64) {
        for number in lanes(popping) {
            self.stack_end[number] -= 1;
            self.read_popped(number);
        }
    }

    /// The second half of a pop. After a push it is done in a loop of its own, which finds the push stored already.
    #[inline(always)]
    fn read_popped(&mut self, number: usize) -> Child {
        self.next[number] = self.stacks.child(self.stack_end[number]).0;
        Child(self.next[number])
    }
}
