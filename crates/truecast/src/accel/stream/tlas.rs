//! A stream's steps in the top level: starting a ray, TLAS nodes, primitives, and entering and leaving a BLAS.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::Run;
use crate::accel::frame_ray::FrameRay;
use crate::accel::index::Tlas;
use crate::accel::instance::{InstanceKey, Surface};
use crate::accel::intersector::TriangleIntersector;
use crate::accel::node::Child;
use crate::accel::prefetch::prefetch_all;
use crate::accel::ray::HitRef;
use crate::accel::rows::lanes;
use crate::accel::stack::far_to_near;
use crate::accel::tile::TILE;
use crate::accel::transform::PackedRay;
use crate::math::lesser;

impl<S: Simd> Run<'_, S> {
    /// Gives `free` lanes the next of the `waiting` rays.
    #[inline(always)]
    pub(super) fn start_rays(&mut self, free: u64, waiting: &mut Range<usize>) {
        let tlas = self.tlas;
        for (number, ray) in lanes(free).zip(waiting) {
            let (lane, tile, stack) =
                (&mut self.lanes[number], &self.tiles[ray / TILE], &mut self.stacks[number]);
            (lane.ray, lane.unculled_done) = (ray as u32, tile.unculled_done as u32);
            stack.set_end_mark(0);
            self.stack_len[number] = 1;
            if let Some(tlas) = tlas {
                let ray = tile.ray(ray);
                let world = PackedRay::of(self.simd, &ray.line, ray.origin_error);
                let in_frame = FrameRay::new(&tlas.frame, &world);
                let range = in_frame.range(&ray);
                (lane.tlas_boxes, lane.tlas_scale) = (in_frame.boxes, in_frame.scale);
                (lane.tlas_near, lane.tlas_limit) = (range.near, range.limit);
                stack.set(1, Child::ROOT, range.near);
                self.stack_len[number] = 2;
            }
            self.advance(number);
        }
    }

    /// Moves a lane on to its next unculled instance, or else to what is on its stack.
    #[inline(always)]
    fn advance(&mut self, number: usize) {
        let lane = &mut self.lanes[number];
        if let Some(key) = self.scene.unculled.get(lane.unculled_done as usize) {
            lane.unculled_done += 1;
            self.next[number] = Child::instance(key.0).0;
        } else {
            self.pop(number);
        }
    }

    #[inline(always)]
    pub(super) fn visit_tlas_nodes(&mut self, tlas: &Tlas, at_nodes: u64) {
        let (nodes, layers) = (tlas.nodes.as_slice(), self.scene.query.objects.layers());
        for number in lanes(at_nodes) {
            let (lane, child) = (&self.lanes[number], Child(self.next[number]));
            let node = &nodes[child.index()];
            let (entry, exit) = lane.tlas_boxes.spans(self.simd, node, lane.tlas_near, lane.tlas_limit);
            let exit = tlas.on_layers(child, layers, exit);
            let children = far_to_near(node, lane.tlas_boxes.order_shift, entry, exit);
            self.stack_len[number] = self.stacks[number].push(self.stack_len[number], children);
        }
        // In a loop of its own, the pop finds its push stored already.
        for number in lanes(at_nodes) {
            let child = self.pop(number);
            if tlas.outgrows_cache() {
                // An address outside the scene would cost a walk of the page tables.
                prefetch_all(&tlas.nodes[select(child.is_node(), child.index(), 0)..][..1]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn visit_instances(&mut self, at_instances: u64) {
        let (bvh, query) = (self.scene.bvh, *self.scene.query);
        let (mut at_blases, mut at_primitives) = (0, 0);
        for number in lanes(at_instances) {
            let instance = bvh.instance(InstanceKey(Child(self.next[number]).key()));
            prefetch_all(std::slice::from_ref(&instance.transform));
            let (is_admitted, surface) =
                (query.objects.admits(&instance.label), instance.surface(query.simple));
            at_blases |= u64::from(is_admitted & matches!(surface, Surface::Blas(_))) << number;
            at_primitives |= u64::from(is_admitted & matches!(surface, Surface::Primitive(_))) << number;
        }
        for number in lanes(at_blases) {
            self.enter_blas(number);
        }
        self.in_blas |= at_blases;
        let mut shortened = 0;
        for number in lanes(at_primitives) {
            shortened |= u64::from(self.test_primitive(number)) << number;
        }
        for number in lanes(shortened) {
            self.follow_tile(number);
        }
        for number in lanes(at_instances & !at_blases) {
            self.advance(number);
        }
    }

    #[inline(always)]
    fn enter_blas(&mut self, number: usize) {
        let (key, query, lane) =
            (InstanceKey(Child(self.next[number]).key()), self.scene.query, &mut self.lanes[number]);
        let instance = self.scene.bvh.instance(key);
        let surface = instance.surface(query.simple);
        let Surface::Blas(blas) = surface else { return };
        let ray = self.tiles[lane.ray as usize / TILE].ray(lane.ray as usize);
        let local = instance.transform.packed_ray(self.simd, &ray.line, ray.origin_error);
        let in_frame = FrameRay::new(&blas.bvh.frame, &local);
        lane.triangles =
            TriangleIntersector::new(&in_frame, in_frame.range(&ray), query.faces_of(blas.is_one_sided));
        (lane.boxes, lane.scale) = (in_frame.boxes, in_frame.scale);
        (lane.instance, lane.floor) = (key, self.stack_len[number]);
        self.stacks[number].set_end_mark(lane.floor);
        let is_over = in_frame.is_point() | ray.is_finished();
        (self.next[number], self.stack_len[number]) =
            if is_over { (Child::END.0, lane.floor) } else { (Child::ROOT.0, lane.floor + 1) };
        self.bvhs[number] = &blas.bvh;
        self.prefetches |= blas.bvh.outgrows_cache();
        if let Some(filter) = self.scene.bvh.member_filter(blas, &query.objects) {
            self.member_filters[number] = Some(filter);
            self.filtering |= 1 << number;
        }
    }

    /// Returns whether the ray may have been shortened.
    #[inline(always)]
    fn test_primitive(&mut self, number: usize) -> bool {
        let (key, query) = (InstanceKey(Child(self.next[number]).key()), self.scene.query);
        let (instance, at) = (self.scene.bvh.instance(key), self.lanes[number].ray as usize);
        let (surface, transform) = (instance.surface(query.simple), &instance.transform);
        let Surface::Primitive(primitive) = surface else { return false };
        let (tile, at) = (&mut self.tiles[at / TILE], at % TILE);
        let mut ray = tile.ray(at);
        let local = (&transform.ray(&ray.line), transform.origin_error(ray.line.origin, ray.origin_error));
        let test = primitive.test(local, query, [ray.near, ray.far, ray.defer_before]);
        let hit = HitRef::on_primitive(key, test.is_back);
        if ray.is_finished() {
            return false;
        } else if test.is_certain {
            ray.defer(hit, test.bounds, query.stops_at_any_hit);
        } else if test.is_doubtful {
            ray.far = lesser(self.collector.intersect(tile.first + at, hit), ray.far);
        } else {
            return false;
        }
        tile.update(at, &ray);
        true
    }

    /// Takes lanes that have popped the end mark of a BLAS back to the TLAS.
    #[inline(always)]
    pub(super) fn leave_blases(&mut self, leaving: u64) {
        for number in lanes(leaving & self.shortened) {
            let Self { lanes, tiles, scene, .. } = self;
            let (lane, at) = (&lanes[number], lanes[number].ray as usize);
            if let Some(triangle) = lane.triangles.deferred() {
                let (range, tile) = (lane.triangles.range, &mut tiles[at / TILE]);
                let (mut ray, bounds) =
                    (tile.ray(at), lane.scale.parameters(range.defer_before.into(), range.limit.into()));
                ray.defer(HitRef::on_triangle(lane.instance, triangle), bounds, scene.query.stops_at_any_hit);
                tile.update(at, &ray);
            }
            self.follow_tile(number);
        }
        for number in lanes(leaving) {
            self.advance(number);
        }
        self.in_blas &= !leaving;
        self.shortened &= !leaving;
        self.filtering &= !leaving;
    }

    /// Shortens a lane's way through the TLAS to what its ray has reached in the tile.
    #[inline(always)]
    fn follow_tile(&mut self, number: usize) {
        if self.tlas.is_some() {
            let lane = &mut self.lanes[number];
            let far = self.tiles[lane.ray as usize / TILE].far[lane.ray as usize % TILE];
            lane.tlas_limit = lane.tlas_scale.limit(far) as f32;
            self.stack_len[number] =
                self.stacks[number].drop_beyond(self.simd, 0, self.stack_len[number], lane.tlas_limit);
        }
    }
}
