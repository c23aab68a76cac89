//! Packet traversal of the two-level BVH, for a tile of rays that run together.
//!
//! Nodes are tested against a frustum around the rays, and then each box that it meets against the rays themselves.
//! The packet is transformed once for each instance, and only the rays that met the instance's box go in.

mod course;
mod frustum;
mod leaves;
mod rays;
mod traversal;

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::dispatch;
use super::index::Tlas;
use super::instance::{Blas, InstanceKey, Surface};
use super::primitive::Primitive;
use super::ray::HitRef;
use super::rows::{extent, fill_where, lanes, vectors_with};
use super::simd::{level, outlined};
use super::stack::StackSpace;
use super::tile::{BatchScene, TILE, Tile, TileCollector};
use super::transform::InstanceTransform;
use super::wide::{Lanes, Wide};
use crate::math::{Real, lesser};
use course::{Course, Extent};
use leaves::LeafTest;
use rays::PacketRays;
use traversal::PacketTraversal;

/// Up to this many rays cross a BLAS faster one at a time.
const FEW_RAYS: u32 = 3;

/// Working memory: the tile's rays in the frame of each level.
pub(super) struct Packets {
    top: PacketRays,
    bottom: PacketRays,
}

impl Packets {
    pub(super) const EMPTY: Self = Self { top: PacketRays::EMPTY, bottom: PacketRays::EMPTY };
}

/// Takes a tile through the scene for as long as its rays run together, and returns whether that was to the end. If
/// not, the tile says where a stream has to go on from.
pub(super) fn traverse(
    scene: BatchScene<'_>,
    packets: &mut Packets,
    tile: &mut Tile,
    collector: &mut dyn TileCollector,
) -> bool {
    dispatch!(level(), simd => {
        let mut packet = Packet { simd, scene, rays: &mut packets.bottom, tile, collector };
        while let Some(&key) = scene.unculled.get(packet.tile.unculled_done) {
            if !packet.instance(key, packet.unfinished()) {
                return false;
            }
            packet.tile.unculled_done += 1;
        }
        match scene.bvh.index.tlas() {
            Some(tlas) => packet.tlas(tlas, &mut packets.top),
            None => true,
        }
    })
}

struct Packet<'a, S> {
    simd: S,
    scene: BatchScene<'a>,
    /// For the BLAS that it is in.
    rays: &'a mut PacketRays,
    tile: &'a mut Tile,
    collector: &'a mut dyn TileCollector,
}

impl<S: Simd> Packet<'_, S> {
    #[inline(always)]
    fn unfinished(&self) -> u64 {
        let (zero, mut rays) = (Lanes::zero(self.simd), 0);
        for start in (0..TILE).step_by(Lanes::<S>::LANES) {
            let is_unfinished = zero.constant(f64::NEG_INFINITY).is_below(zero.load(&self.tile.far, start));
            rays |= Lanes::<S>::bits(is_unfinished) << start;
        }
        rays
    }

    /// Returns `false`, having done nothing, if the rays do not run together.
    #[inline(always)]
    fn tlas(&mut self, tlas: &Tlas, top: &mut PacketRays) -> bool {
        let (simd, active, layers) = (self.simd, self.unfinished(), self.scene.query.objects.layers);
        if active == 0 {
            return true;
        }
        let Some(shear) = top.load(simd, self.tile, active, &InstanceTransform::IDENTITY, &tlas.frame) else {
            return false;
        };
        let Some(course) = Course::of(simd, top, shear, Extent::of_tlas(tlas, &shear)) else { return false };
        let mut space = StackSpace::new();
        let mut traversal = PacketTraversal::new(simd, &tlas.nodes, &course, top, &mut space);
        let mask_by_layers = {
            #[inline(always)]
            |node, exit| tlas.mask_by_layers(node, layers, exit)
        };
        while let Some((child, rays)) = traversal.next_leaf(top, mask_by_layers, |_| {}) {
            let key = InstanceKey(child.key());
            if !self.scene.query.objects.admits(&self.scene.bvh.instance(key).label) {
                continue;
            }
            if !self.instance(key, rays) {
                self.one_by_one(key, rays);
            }
            top.follow_tile(simd, self.tile, rays);
            traversal.far = extent(simd, &top.progress.limit).1;
        }
        true
    }

    /// Takes some `rays` through an instance that the query sees. Returns `false`, having done nothing, if they do not
    /// run together there.
    #[inline(always)]
    fn instance(&mut self, key: InstanceKey, rays: u64) -> bool {
        outlined(
            self.simd,
            #[inline(always)]
            move || {
                let instance = self.scene.bvh.instance(key);
                match instance.surface(self.scene.query.simple) {
                    Surface::Empty => {}
                    Surface::Primitive(primitive) => {
                        self.primitive(key, primitive, &instance.transform, rays)
                    }
                    Surface::Blas(_) if rays.count_ones() <= FEW_RAYS => self.one_by_one(key, rays),
                    Surface::Blas(blas) => return self.blas(key, blas, &instance.transform, rays),
                }
                true
            },
        )
    }

    #[inline(never)]
    fn one_by_one(&mut self, key: InstanceKey, rays: u64) {
        self.scene.one_by_one(self.tile, rays, self.collector, |traversal| traversal.run_instance(key));
    }

    #[inline(always)]
    fn blas(&mut self, key: InstanceKey, blas: &Blas, transform: &InstanceTransform, rays: u64) -> bool {
        let (simd, bvh, BatchScene { bvh: scene, query, .. }) = (self.simd, &*blas.bvh, self.scene);
        let Some(shear) = self.rays.load(simd, self.tile, rays, transform, &bvh.frame) else { return false };
        let Some(course) = Course::of(simd, self.rays, shear, Extent::FRAME) else { return false };
        let (tile, collector) = (&mut *self.tile, &mut *self.collector);
        let intersect = &mut |lane: usize, triangle| {
            let far = collector.intersect(tile.first + lane, HitRef::on_triangle(key, triangle));
            tile.far[lane] = lesser(far, tile.far[lane]);
            far
        };
        let mut test = LeafTest::new(
            simd,
            bvh,
            &course,
            query.faces_of(blas.is_one_sided),
            query.stops_at_any_hit,
            intersect,
        );
        let (members, mut space) = (scene.member_filter(blas, query.objects), StackSpace::new());
        let mut traversal = PacketTraversal::new(simd, &bvh.nodes, &course, self.rays, &mut space);
        let prefetch = {
            #[inline(always)]
            |child| bvh.prefetch(child)
        };
        while let Some((child, rays)) = traversal.next_leaf(
            self.rays,
            #[inline(always)]
            |_, exit| exit,
            prefetch,
        ) {
            let leaf = bvh.leaf(child);
            let triangles = match &members {
                Some(members) => members.admitted(leaf, leaf.lanes()),
                None => leaf.lanes(),
            };
            if test.run(self.rays, (child, triangles), rays, traversal.far) {
                traversal.far = extent(simd, &self.rays.progress.limit).1;
            }
        }
        self.rays.progress.defer_in_tile(simd, 0, (self.tile, rays), key, self.scene.last == Some(key));
        true
    }

    #[inline(always)]
    fn primitive(
        &mut self,
        key: InstanceKey,
        primitive: &Primitive,
        transform: &InstanceTransform,
        rays: u64,
    ) {
        let (simd, tile, zero) = (self.simd, &mut *self.tile, Lanes::zero(self.simd));
        let cap =
            zero.constant(if self.scene.query.stops_at_any_hit { f64::NEG_INFINITY } else { f64::INFINITY });
        let (mut certain, mut doubtful, mut back) = (0, 0, 0);
        for start in vectors_with(rays, Lanes::<S>::LANES) {
            let lines = tile.lines(zero, start);
            let local = (&transform.ray(&lines), transform.origin_error(lines.origin, tile.origin_error));
            let (far, defer_before) = (zero.load(&tile.far, start), zero.load(&tile.defer_before, start));
            let test =
                primitive.test(local, self.scene.query, [zero.load(&tile.near, start), far, defer_before]);
            let (is_certain, [low, high]) = (test.is_certain & zero.mask(rays >> start), test.bounds);
            Lanes::<S>(is_certain.select(low.0, defer_before.0)).store(&mut tile.defer_before, start);
            Lanes::<S>(is_certain.select(far.lesser(high).lesser(cap).0, far.0)).store(&mut tile.far, start);
            certain |= Lanes::<S>::bits(is_certain) << start;
            doubtful |= Lanes::<S>::bits(test.is_doubtful) << start;
            back |= Lanes::<S>::bits(test.is_back) << start;
        }
        fill_where(simd, &mut tile.deferred_instance, certain, key.0);
        fill_where(simd, &mut tile.deferred_lane, certain, 0);
        fill_where(simd, &mut tile.deferred_lane, certain & back, 1);
        for lane in lanes(doubtful & rays) {
            let far = self.collector.intersect(tile.first + lane, HitRef::on_primitive(key, false));
            tile.far[lane] = lesser(far, tile.far[lane]);
        }
    }
}
