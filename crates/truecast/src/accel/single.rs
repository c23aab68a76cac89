//! Traversal of the top level by one ray: through the TLAS, nearest child first, and into each instance that it meets.

use fearless_simd::prelude::*;

use super::dispatch;
use super::frame_ray::{DepthRange, FrameRay};
use super::index::{SpatialIndex, Tlas};
use super::instance::{Blas, BlasInstance, Instance, InstanceKey, Surface};
use super::leaf::TriangleRef;
use super::merged::MemberFilter;
use super::node::Child;
use super::predictor::PathPredictor;
use super::primitive::Primitive;
use super::query::RayQuery;
use super::ray::{HitRef, TraversalRay, WorldRay};
use super::simd::{on_best_level, outlined};
use super::single_blas::{BlasRules, Counter, Doubts, nearest_child, traverse_blas};
use super::stack::{Stack, StackSpace};
use super::transform::PackedRay;
use super::two_level::TwoLevelBvh;
use crate::math::{Vec3, lesser};

/// One ray's search of a scene.
pub(crate) struct Traversal<'a> {
    scene: &'a TwoLevelBvh,
    pub(crate) ray: TraversalRay,
    query: RayQuery<'a>,
    /// Decides a doubtful hit, as [`TraversalRay`] describes.
    intersect: &'a mut dyn FnMut(HitRef) -> f64,
    /// It is not worth trying a BLAS [without `intersect`](BlasInstance::certain_hit) first.
    pub(crate) expects_doubts: bool,
    /// It runs like the thread's last ray, as far as is known, so the path predictor may help.
    may_be_predicted: bool,
}

impl<'a> Traversal<'a> {
    #[inline(always)]
    pub(crate) fn new(
        scene: &'a TwoLevelBvh,
        ray: TraversalRay,
        query: RayQuery<'a>,
        intersect: &'a mut dyn FnMut(HitRef) -> f64,
    ) -> Self {
        Self { scene, ray, query, intersect, expects_doubts: ray.expects_doubts(), may_be_predicted: true }
    }

    /// Finds what the ray may hit, roughly front to back.
    #[inline(never)]
    pub(crate) fn run(&mut self) {
        on_best_level!(simd => self.run_on(simd));
    }

    /// [`run`](Self::run), inlined into code that has chosen its instruction set.
    #[inline(always)]
    pub(crate) fn run_on<S: Simd>(&mut self, simd: S) {
        self.scene(simd, ());
    }

    /// [`run`](Self::run) for one instance, whether or not the top level holds it.
    #[inline(never)]
    pub(crate) fn run_instance(&mut self, key: InstanceKey) {
        if !self.ray.is_finished() {
            on_best_level!(simd => self.visit(simd, key, ()));
        }
    }

    /// How many nodes, leaves and primitives [`run`](Self::run) visits.
    pub(crate) fn cost(&mut self) -> u32 {
        let steps = std::cell::Cell::new(0);
        dispatch!(fearless_simd::Level::baseline(), simd => match self.scene.index.has_tlas() {
            true => self.scene(simd, &steps),
            false => self.walk_index(&self.scene.index, |traversal, key| _ = traversal.visit(simd, key, &steps)),
        });
        steps.get()
    }

    #[inline(always)]
    fn scene<S: Simd>(&mut self, simd: S, steps: impl Counter) {
        let index = &self.scene.index;
        if !index.has_tlas() {
            return self.walk_index(index, Self::run_instance);
        }
        for &key in index.unculled() {
            if !self.ray.is_finished() {
                self.visit(simd, InstanceKey(key), steps);
            }
        }
        if let Some(tlas) = index.tlas().filter(|_| !self.ray.is_finished()) {
            outlined(
                simd,
                #[inline(always)]
                || self.traverse_tlas(simd, tlas, steps),
            );
        }
        self.run_outliers();
    }

    /// [`run`](Self::run) for the instances that are too far away or too large for the TLAS.
    #[inline(always)]
    pub(super) fn run_outliers(&mut self) {
        if let Some(outliers) = self.scene.index.outliers() {
            self.walk_index(outliers, Self::run_instance);
        }
    }

    /// The grid and the octree have their own walks.
    #[inline(never)]
    fn walk_index(&mut self, index: &SpatialIndex, visit: impl Fn(&mut Self, InstanceKey)) {
        let TraversalRay { line, origin_error, near, far, .. } = self.ray;
        let path = (line.origin.0.into(), line.direction().0.into(), Vec3::splat(origin_error));
        index.along(|| path, [near, far], self.query.objects.layers, &mut |key| {
            visit(self, InstanceKey(key));
            self.ray.far
        });
    }

    #[inline(always)]
    fn traverse_tlas<S: Simd>(&mut self, simd: S, tlas: &Tlas, steps: impl Counter) {
        let line = self.ray.line.read();
        let ray = FrameRay::new(&tlas.frame, &PackedRay::of(simd, &line, self.ray.origin_error));
        let DepthRange { near, mut limit, .. } = ray.range(&self.ray);
        let (predictor, layers) = (PathPredictor::new(u32::MAX, &ray), self.query.objects.layers);
        self.may_be_predicted = predictor.guesses();
        let mut space = StackSpace::new();
        let (mut stack, mut child) = (Stack::new(&mut space), Child::ROOT);
        loop {
            while let Some(node) = tlas.nodes.get(child.index()) {
                steps.count();
                let (entry, exit) = ray.boxes.spans(simd, node, near, limit);
                let spans = [entry, tlas.mask_by_layers(child, layers, exit)];
                let next = nearest_child(node, &ray.boxes, spans, limit, &mut stack, |_| {});
                child = Child(predictor.follow(child.0, next.0));
            }
            if child == Child::END {
                return;
            }
            child = if self.visit(simd, InstanceKey(child.key()), steps) {
                limit = ray.scale.limit(self.ray.far) as f32;
                Child(predictor.follow(child.0, stack.skip_to_within(simd, limit).0))
            } else {
                stack.pop_within(limit)
            };
        }
    }

    /// Returns whether the ray may have been shortened.
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, key: InstanceKey, steps: impl Counter) -> bool {
        let instance = self.scene.instance(key);
        if !self.query.objects.admits(&instance.label) {
            return false;
        }
        let surface = instance.surface(self.query.simple);
        if let Surface::Blas(blas) = surface {
            return self.enter(simd, BlasInstance { key, instance, blas }, steps);
        }
        steps.count();
        outlined(
            simd,
            #[inline(always)]
            move || match surface {
                Surface::Primitive(primitive) => self.test_primitive(key, instance, primitive),
                _ => false,
            },
        )
    }

    #[inline(always)]
    fn test_primitive(
        &mut self,
        key: InstanceKey,
        Instance { transform, .. }: &Instance,
        primitive: &Primitive,
    ) -> bool {
        let (line, ray) = (self.ray.line.read(), &mut self.ray);
        let local = (&transform.ray(&line), transform.origin_error(line.origin, ray.origin_error));
        let test = primitive.test(local, &self.query, [ray.near, ray.far, ray.defer_before]);
        let hit = HitRef::on_primitive(key, test.is_back);
        if test.is_certain {
            ray.defer(hit, test.bounds, self.query.stops_at_any_hit);
        } else if test.is_doubtful {
            ray.far = lesser((self.intersect)(hit), ray.far);
        }
        test.is_certain | test.is_doubtful
    }

    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, target: BlasInstance<'_>, steps: impl Counter) -> bool {
        if !self.expects_doubts
            && let Ok(deferred) = target.traverse_certain(
                simd,
                self.scene,
                (&self.ray, &self.ray.line.read(), self.may_be_predicted),
                &self.query,
                steps,
            )
        {
            return self.defer(target.key, deferred);
        }
        self.enter_deciding(simd, target, steps);
        true
    }

    #[cold]
    #[inline(never)]
    fn enter_deciding<S: Simd>(&mut self, simd: S, target: BlasInstance<'_>, steps: impl Counter) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (BlasInstance { key, instance, blas }, ray, rules) =
                    (target, self.ray, target.rules(&self.query, self.may_be_predicted));
                let local = instance.transform.packed_ray(simd, &ray.line, ray.origin_error);
                let members = self.scene.member_filter(blas, self.query.objects);
                let mut doubts =
                    Decide { blas, key, members, intersect: self.intersect, far: &mut self.ray.far };
                let deferred = traverse_blas(&blas.bvh, &local, &ray, &rules, &mut doubts, steps);
                self.defer(key, deferred);
            },
        );
    }

    #[inline(always)]
    fn defer(&mut self, key: InstanceKey, deferred: Option<(TriangleRef, [f64; 2])>) -> bool {
        if let Some((triangle, bounds)) = deferred {
            self.ray.defer(HitRef::on_triangle(key, triangle), bounds, self.query.stops_at_any_hit);
        }
        deferred.is_some()
    }
}

/// A traversal gave up, as it met a hit that only deciding code can settle, or one that the query does not see.
pub(crate) struct Doubtful;

impl BlasInstance<'_> {
    /// The nearest hit of a ray that does not [expect doubts](TraversalRay::expects_doubts), on this instance alone.
    ///
    /// Most rays meet no doubtful hit. So a BLAS is first traversed by this loop, which has no call in it and keeps its
    /// vectors in registers, and only if that gives up is it traversed again with an `intersect` function.
    #[inline(always)]
    pub(crate) fn certain_hit<S: Simd>(
        self,
        simd: S,
        scene: &TwoLevelBvh,
        ray: &TraversalRay,
        query: &RayQuery<'_>,
    ) -> Result<Option<TriangleRef>, Doubtful> {
        Ok(self
            .traverse_certain(simd, scene, (ray, &ray.line, true), query, ())?
            .map(|(triangle, _)| triangle))
    }

    #[inline(always)]
    fn traverse_certain<S: Simd>(
        self,
        simd: S,
        scene: &TwoLevelBvh,
        (ray, line, may_be_predicted): (&TraversalRay, &WorldRay<f64>, bool),
        query: &RayQuery<'_>,
        steps: impl Counter,
    ) -> Result<Option<(TriangleRef, [f64; 2])>, Doubtful> {
        let members = scene.member_filter(self.blas, query.objects);
        if members.is_some_and(|filter| !filter.members.are_most_admitted(query.objects)) {
            return Err(Doubtful);
        }
        let (local, mut doubts) = (self.instance.transform.packed_ray(simd, line, 0.0), GiveUp(false));
        let deferred = traverse_blas(
            &self.blas.bvh,
            &local,
            ray,
            &self.rules(query, may_be_predicted),
            &mut doubts,
            steps,
        );
        // The nearest of all the triangles is also the nearest of those that the query sees, if it is one of them.
        let is_unseen = match (deferred, members) {
            (Some((TriangleRef { leaf, lane }, _)), Some(members)) => {
                members.admitted(self.blas.bvh.leaf(leaf), 1 << lane) == 0
            }
            _ => false,
        };
        if doubts.0 || is_unseen { Err(Doubtful) } else { Ok(deferred) }
    }

    #[inline(always)]
    fn rules(self, query: &RayQuery<'_>, may_be_predicted: bool) -> BlasRules {
        let faces = query.faces_of(self.blas.is_one_sided);
        BlasRules {
            number: may_be_predicted.then_some(self.key.0),
            faces,
            stops_at_any_hit: query.stops_at_any_hit,
        }
    }
}

/// Notes that there was a doubtful hit, and ends the traversal.
struct GiveUp(bool);

impl Doubts for GiveUp {
    #[inline(always)]
    fn intersect(&mut self, _: TriangleRef) -> f64 {
        self.0 = true;
        f64::NEG_INFINITY
    }
}

struct Decide<'a> {
    blas: &'a Blas,
    key: InstanceKey,
    members: Option<MemberFilter<'a>>,
    intersect: &'a mut dyn FnMut(HitRef) -> f64,
    far: &'a mut f64,
}

impl Doubts for Decide<'_> {
    #[inline(always)]
    fn admitted(&self, leaf: Child, triangles: u32) -> u32 {
        self.members.map_or(triangles, |members| members.admitted(self.blas.bvh.leaf(leaf), triangles))
    }

    #[cold]
    #[inline(never)]
    fn intersect(&mut self, triangle: TriangleRef) -> f64 {
        *self.far = lesser((self.intersect)(HitRef::on_triangle(self.key, triangle)), *self.far);
        *self.far
    }
}
