//! Stream traversal of the two-level BVH, for incoherent rays.
//!
//! One such ray spends most of its time on mispredicted branches and cache misses. Here 64 rays are in flight, each in
//! a *lane*, and each takes one step in turn. A step has no branch: it ends by noting the ray's next node, leaf or
//! instance. Lanes are then sorted by their kind of step with bit masks, so no step waits for another.
//!
//! A ray that is done makes room for the next of the batch. Rays start, enter instances and test primitives a vector of
//! them at a time.

mod blas;
mod instances;
mod stack;
mod states;

use std::hint::select_unpredictable as select;

use fearless_simd::prelude::*;

use super::bvh::{Bvh, NO_BVH};
use super::dispatch;
use super::index::Tlas;
use super::instance::{BlasInstance, InstanceKey};
use super::merged::MemberFilter;
use super::node::Child;
use super::prefetch::prefetch_all;
use super::rows::{lanes, lanes_where};
use super::simd::{level, outlined};
use super::stack::far_to_near;
use super::tile::{BatchScene, TILE, TILES, Tile, TileCollector};
use crate::math::greater;
use blas::LeafHits;
use stack::{StackIndex, Stacks};
use states::RayStates;

/// One for each bit of a mask.
const LANES: usize = u64::BITS as usize;

/// Node steps in each level for each step at its leaves: about their ratio along a ray, so that all loops are well filled.
const TLAS_STEPS: usize = 4;
const BLAS_STEPS: usize = 4;

/// The BVH that every ray of a stream starts in.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    Tlas(&'a Tlas),
    /// That of an instance which is outside the TLAS.
    Blas(BlasInstance<'a>),
}

/// The rays in flight, with an element for each lane. The progress of a ray's search stays in its tile.
#[repr(C, align(64))]
struct Lanes {
    /// The ray's next node, leaf or instance, or the end mark of the level that it is in.
    next: [u32; LANES],
    stack_end: [StackIndex; LANES],
    /// Where the BLAS's part of the stack starts.
    floor: [StackIndex; LANES],
    /// The number of the ray's tile times [`TILE`], plus its lane there.
    ray: [u32; LANES],
    /// The instance whose BLAS the ray is in.
    instance: [InstanceKey; LANES],
    /// The origin, aim, segment flag and `near` of each ray of the stream, by its number.
    lines: [[f64; 8]; TILES * TILE],
    in_tlas: RayStates,
    in_blas: RayStates,
    leaf_hits: LeafHits,
}

/// The working memory of stream traversal.
pub(super) struct Stream {
    lanes: Box<Lanes>,
    stacks: Box<[u32; stack::WORDS]>,
}

/// A stream at work. Each `u64` has a bit for each lane.
struct StreamTraversal<'a, S> {
    simd: S,
    scene: BatchScene<'a>,
    root: Root<'a>,
    tiles: &'a mut [Tile; TILES],
    /// The greatest of the tiles'.
    origin_error: f64,
    collector: &'a mut dyn TileCollector,
    lanes: &'a mut Lanes,
    stacks: Stacks<'a>,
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
        // SAFETY: the fields are all arrays of plain numbers, and of `EntryRow`s, for which zero is valid too.
        #[allow(unsafe_code)]
        let mut lanes: Box<Lanes> = unsafe { Box::new_zeroed().assume_init() };
        lanes.next = [Child::END.0; LANES];
        Self { lanes, stacks: boxed() }
    }

    /// Takes the rays of the `chosen` tiles, a bit for each, through one BVH.
    pub(super) fn traverse(
        &mut self,
        scene: BatchScene<'_>,
        root: Root<'_>,
        (tiles, chosen): (&mut [Tile; TILES], u64),
        collector: &mut dyn TileCollector,
    ) {
        let origin_error = lanes(chosen).map(|number| tiles[number].origin_error).fold(0.0, greater);
        dispatch!(level(), simd => StreamTraversal {
            simd,
            scene,
            root,
            tiles,
            origin_error,
            collector,
            lanes: &mut self.lanes,
            stacks: Stacks(&mut self.stacks),
            in_blas: 0,
            shortened: 0,
            filtering: 0,
            bvhs: [&NO_BVH; LANES],
            member_filters: [None; LANES],
            prefetches: false,
        }.run(chosen));
    }
}

impl<S: Simd> StreamTraversal<'_, S> {
    #[inline(always)]
    fn run(&mut self, chosen: u64) {
        outlined(
            self.simd,
            #[inline(always)]
            || self.set_up_root(chosen),
        );
        let mut waiting = lanes(chosen).flat_map(|tile| tile * TILE..(tile + 1) * TILE);
        loop {
            if let Root::Tlas(_) = self.root {
                self.leave_blases(self.at_end() & self.in_blas);
            }
            let free = self.at_end();
            if self.start_rays(free, &mut waiting) == 0 && free == u64::MAX {
                break;
            }
            // Other work comes between each prefetch and the step that it is for.
            if let Root::Tlas(tlas) = self.root {
                for _ in 0..TLAS_STEPS {
                    self.visit_tlas_nodes(tlas, self.at_nodes() & !self.in_blas);
                }
                self.prefetch_instances(self.at_leaves() & !self.in_blas);
            }
            self.visit_leaves(self.at_leaves() & self.in_blas);
            self.visit_instances(self.at_leaves() & !self.in_blas);
            for _ in 0..BLAS_STEPS {
                self.visit_blas_nodes(self.at_nodes() & self.in_blas);
            }
            self.prefetch_leaves(self.at_leaves() & self.in_blas);
        }
        if let Root::Blas(BlasInstance { key, .. }) = self.root {
            for number in lanes(chosen) {
                let (tile, is_last) = ((&mut self.tiles[number], u64::MAX), self.scene.last == Some(key));
                self.lanes.in_blas.progress.defer_in_tile(self.simd, number * TILE, tile, key, is_last);
            }
        }
    }

    #[inline(always)]
    fn visit_tlas_nodes(&mut self, tlas: &Tlas, at_nodes: u64) {
        let (nodes, layers) = (tlas.nodes.as_slice(), self.scene.query.objects.layers);
        let (Lanes { next, stack_end, in_tlas, .. }, mut stacks) = (&mut *self.lanes, self.stacks.reborrow());
        for number in lanes(at_nodes) {
            let (slot, child) = (in_tlas.slot(number), Child(next[number]));
            let (node, boxes, range) =
                (&nodes[child.index()], in_tlas.box_test(slot), in_tlas.progress.range(slot));
            let (entry, exit) = boxes.spans(self.simd, node, range.near, range.limit);
            let children =
                far_to_near(node, boxes.order_shift, entry, tlas.mask_by_layers(child, layers, exit));
            stack_end[number] = stacks.push(stack_end[number], children) - 1;
        }
        self.read_popped(at_nodes);
        if tlas.outgrows_cache() {
            for child in lanes(at_nodes).map(|number| Child(self.lanes.next[number])) {
                // An address outside the scene would cost a walk of the page tables.
                prefetch_all(&nodes[select(child.is_node(), child.index(), 0)..][..1]);
            }
        }
    }

    #[inline(always)]
    fn at_end(&self) -> u64 {
        lanes_where(
            self.simd,
            &self.lanes.next,
            #[inline(always)]
            |next| next.simd_eq(Child::END.0),
        )
    }

    #[inline(always)]
    fn at_nodes(&self) -> u64 {
        lanes_where(
            self.simd,
            &self.lanes.next,
            #[inline(always)]
            |next| next.simd_lt(1 << 31),
        )
    }

    #[inline(always)]
    fn at_leaves(&self) -> u64 {
        lanes_where(
            self.simd,
            &self.lanes.next,
            #[inline(always)]
            |next| (next + 1).simd_gt(1 << 31),
        )
    }

    #[inline(always)]
    fn pop(&mut self, popping: u64) {
        let (Lanes { next, stack_end, .. }, stacks) = (&mut *self.lanes, self.stacks.reborrow());
        for number in lanes(popping) {
            stack_end[number] -= 1;
            next[number] = stacks.child(stack_end[number]).0;
        }
    }

    /// The second half of a pop. After a push it is done in a loop of its own, which finds the push stored already.
    #[inline(always)]
    fn read_popped(&mut self, popped: u64) {
        let (Lanes { next, stack_end, .. }, stacks) = (&mut *self.lanes, self.stacks.reborrow());
        for number in lanes(popped) {
            next[number] = stacks.child(stack_end[number]).0;
        }
    }
}

/// The tile that has a ray of the stream, and the ray's lane there.
#[inline(always)]
fn locate(tiles: &mut [Tile; TILES], ray: u32) -> (&mut Tile, usize) {
    (&mut tiles[ray as usize / TILE % TILES], ray as usize % TILE)
}
