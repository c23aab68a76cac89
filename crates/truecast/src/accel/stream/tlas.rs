//! A stream's steps in the top level: starting a ray, TLAS nodes, primitives, and entering and leaving a BLAS.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::stack::Stacks;
use super::{LANES, Run};
use crate::accel::frame_ray::FrameRay;
use crate::accel::index::Tlas;
use crate::accel::instance::{BlasInstance, Instance, InstanceKey, Surface};
use crate::accel::intersector::TriangleIntersector;
use crate::accel::node::Child;
use crate::accel::prefetch::prefetch_all;
use crate::accel::primitive::Primitive;
use crate::accel::ray::HitRef;
use crate::accel::rows::{fill_where, lanes, lanes_where};
use crate::accel::stack::far_to_near;
use crate::accel::tile::TILE;
use crate::accel::transform::PackedRay;
use crate::math::lesser;

impl<'a, S: Simd> Run<'a, S> {
    /// Gives `free` lanes the next of the `waiting` rays.
    #[inline(always)]
    pub(super) fn start_rays(&mut self, free: u64, waiting: &mut Range<usize>) {
        let tlas = self.tlas;
        for (number, ray) in lanes(free).zip(waiting) {
            let (lane, tile, bottom) =
                (&mut self.lanes[number], &self.tiles[ray / TILE], Stacks::bottom(number));
            (lane.ray, self.unculled_done[number]) = (ray as u32, tile.unculled_done as u32);
            self.before_tlas |= 1 << number;
            self.stacks.set_end_mark(bottom);
            self.stack_end[number] = bottom + 1;
            if let Some(tlas) = tlas {
                let ray = tile.ray(ray);
                let world = PackedRay::of(self.simd, &ray.line, ray.origin_error);
                let in_frame = FrameRay::new(&tlas.frame, &world);
                let range = in_frame.range(&ray);
                (lane.tlas_boxes, lane.tlas_scale) = (in_frame.boxes, in_frame.scale);
                (lane.tlas_near, lane.tlas_limit) = (range.near, range.limit);
                self.stacks.set(bottom + 1, Child::ROOT, range.near);
                self.stack_end[number] = bottom + 2;
            }
        }
    }

    /// Takes rays through the instances that are outside the TLAS, until they enter a BLAS or there are no more.
    #[inline(always)]
    pub(super) fn visit_unculled(&mut self) {
        let (scene, count) = (self.scene, self.scene.unculled.len());
        for (done, &key) in scene.unculled.iter().enumerate() {
            let (arriving, instance) =
                (self.with_unculled_done(done) & !self.in_blas, scene.bvh.instance(key));
            fill_where(self.simd, &mut self.unculled_done, arriving, done as u32 + 1);
            match instance.surface(scene.query.simple) {
                Surface::Blas(blas) => self.enter_blases(
                    arriving,
                    #[inline(always)]
                    |_| Some(BlasInstance { key, instance, blas }),
                ),
                Surface::Primitive(primitive) => {
                    self.test_primitives(
                        arriving,
                        #[inline(always)]
                        |_| Some((key, instance, primitive)),
                    );
                }
                Surface::Empty => {}
            }
        }
        let finished = self.with_unculled_done(count);
        self.before_tlas &= !finished;
        self.pop(finished & !self.in_blas);
    }

    #[inline(always)]
    fn with_unculled_done(&self, done: usize) -> u64 {
        self.before_tlas
            & lanes_where(
                self.simd,
                &self.unculled_done,
                #[inline(always)]
                |row| row.simd_eq(done as u32),
            )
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
            self.stack_end[number] = self.stacks.push(self.stack_end[number], children) - 1;
        }
        for number in lanes(at_nodes) {
            let child = self.read_popped(number);
            if tlas.outgrows_cache() {
                // An address outside the scene would cost a walk of the page tables.
                prefetch_all(&tlas.nodes[select(child.is_node(), child.index(), 0)..][..1]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn visit_instances(&mut self, at_instances: u64) {
        let (bvh, query) = (self.scene.bvh, *self.scene.query);
        let (mut at_blases, mut at_primitives, mut targets) = (0, 0, [None; LANES]);
        for number in lanes(at_instances) {
            let instance = bvh.instance(InstanceKey(Child(self.next[number]).key()));
            prefetch_all(std::slice::from_ref(&instance.transform));
            let (is_admitted, surface) =
                (query.objects.admits(&instance.label), instance.surface(query.simple));
            at_blases |= u64::from(is_admitted & matches!(surface, Surface::Blas(_))) << number;
            at_primitives |= u64::from(is_admitted & matches!(surface, Surface::Primitive(_))) << number;
            targets[number] = Some(instance);
        }
        let keys = self.next;
        let key = |number: usize| InstanceKey(Child(keys[number]).key());
        self.enter_blases(
            at_blases,
            #[inline(always)]
            |number| targets[number]?.as_blas(key(number), query.simple),
        );
        self.test_primitives(
            at_primitives,
            #[inline(always)]
            |number| match targets[number]?.surface(query.simple) {
                Surface::Primitive(primitive) => Some((key(number), targets[number]?, primitive)),
                _ => None,
            },
        );
        self.pop(at_instances & !at_blases);
    }

    #[inline(always)]
    fn enter_blases(&mut self, entering: u64, target: impl Fn(usize) -> Option<BlasInstance<'a>>) {
        let (scene, query) = (self.scene, *self.scene.query);
        for number in lanes(entering) {
            let (Some(BlasInstance { key, instance, blas }), lane) =
                (target(number), &mut self.lanes[number])
            else {
                continue;
            };
            let ray = self.tiles[lane.ray as usize / TILE].ray(lane.ray as usize);
            let local = instance.transform.packed_ray(self.simd, &ray.line, ray.origin_error);
            let (in_frame, floor) = (FrameRay::new(&blas.bvh.frame, &local), self.stack_end[number]);
            lane.triangles =
                TriangleIntersector::new(&in_frame, in_frame.range(&ray), query.faces_of(blas.is_one_sided));
            (lane.boxes, lane.scale, lane.instance, lane.floor) =
                (in_frame.boxes, in_frame.scale, key, floor);
            self.bvhs[number] = &blas.bvh;
            self.prefetches |= blas.bvh.outgrows_cache();
            if in_frame.is_point() || ray.is_finished() {
                self.next[number] = Child::END.0;
                continue;
            }
            self.stacks.set_end_mark(floor);
            (self.next[number], self.stack_end[number]) = (Child::ROOT.0, floor + 1);
            if let Some(filter) = scene.bvh.member_filter(blas, &scene.query.objects) {
                self.member_filters[number] = Some(filter);
                self.filtering |= 1 << number;
            }
        }
        self.in_blas |= entering;
    }

    #[inline(always)]
    fn test_primitives(
        &mut self,
        testing: u64,
        target: impl Fn(usize) -> Option<(InstanceKey, &'a Instance, &'a Primitive)>,
    ) {
        let (query, mut shortened) = (self.scene.query, 0);
        for number in lanes(testing) {
            let Some((key, Instance { transform, .. }, primitive)) = target(number) else { continue };
            let at = self.lanes[number].ray as usize;
            let (tile, at) = (&mut self.tiles[at / TILE], at % TILE);
            let mut ray = tile.ray(at);
            let local =
                (&transform.ray(&ray.line), transform.origin_error(ray.line.origin, ray.origin_error));
            let test = primitive.test(local, query, [ray.near, ray.far, ray.defer_before]);
            let hit = HitRef::on_primitive(key, test.is_back);
            if ray.is_finished() {
                continue;
            } else if test.is_certain {
                ray.defer(hit, test.bounds, query.stops_at_any_hit);
            } else if test.is_doubtful {
                ray.far = lesser(self.collector.intersect(tile.first + at, hit), ray.far);
            } else {
                continue;
            }
            tile.update(at, &ray);
            shortened |= 1 << number;
        }
        self.follow_tiles(shortened);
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
        }
        self.follow_tiles(leaving & self.shortened);
        self.pop(leaving & !self.before_tlas);
        self.in_blas &= !leaving;
        self.shortened &= !leaving;
        self.filtering &= !leaving;
    }

    /// Shortens each lane's way through the TLAS to what its ray has reached in the tile.
    #[inline(always)]
    fn follow_tiles(&mut self, shortened: u64) {
        for number in lanes(if self.tlas.is_some() { shortened } else { 0 }) {
            let (lane, end) = (&mut self.lanes[number], &mut self.stack_end[number]);
            let far = self.tiles[lane.ray as usize / TILE].far[lane.ray as usize % TILE];
            lane.tlas_limit = lane.tlas_scale.limit(far) as f32;
            *end = self.stacks.drop_beyond(self.simd, Stacks::bottom(number), *end, lane.tlas_limit);
        }
    }
}
