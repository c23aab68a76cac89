//! One ray in one scene: the search that every kind of cast shares.

use std::cmp::Ordering;

use super::Hit;
use super::spawn::Spawn;
use crate::accel::{Faces, HitRef, InstanceKey, RayQuery, Surface, Traversal, TraversalRay};
use crate::math::{Ray, Vec3, greater};
use crate::scene::record::{Home, Record};
use crate::scene::{Cull, Filter, ObjectId, Scene};
use crate::shape::{ExactParameter, Parameter, RawHit, RayInterval, RayLine, triangle};

/// A segment's ends are rounded into each object's space one by one, which turns it. If it is this many times as long as
/// they move, it strays across a whole frame by less than the triangle test has to spare.
const LEAST_SEGMENT: f64 = (1u64 << 28) as f64;

/// Which hits a collector wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    First,
    Any,
    /// Every intersection, on faces that the filter culls too.
    All,
}

/// Receives the intersections that a search finds, and says how far it still has to go.
pub(super) trait HitCollector {
    const GOAL: Goal;
    /// Whether it is also given the contact that a spawned ray leaves.
    const SEES_WHAT_WAS_LEFT: bool = false;

    /// The parameters that matter. The far one may shrink; minus infinity ends the search.
    fn near(&self, context: &RayContext<'_>) -> f64 {
        context.interval.near()
    }
    fn far(&self) -> f64;

    /// Takes an intersection with an object that the filter admits. It may be out of range, or come twice.
    fn take(&mut self, context: &RayContext<'_>, record: &Record, raw_hit: &RawHit<'_>);
}

impl<'a> Filter<'a> {
    /// What traversal can apply of the filter. Unless it `culls`, it leaves the choice of faces to deciding code.
    #[inline(always)]
    pub(super) fn ray_query(&'a self, goal: Goal, culls: bool) -> RayQuery<'a> {
        let faces = match if culls { self.cull } else { Cull::None } {
            Cull::None => Faces::BOTH,
            Cull::Back => Faces::FRONT,
            Cull::Front => Faces::BACK,
        };
        let (two_sided, stops_at_any_hit) = (self.two_sided | !culls, goal == Goal::Any);
        RayQuery { objects: &self.objects, faces, two_sided, simple: self.simple, stops_at_any_hit }
    }
}

impl Scene {
    /// What a ray is looking for. It keeps the ray from deferring hits that traversal cannot vouch for.
    #[inline(always)]
    pub(super) fn prepare<'a>(
        &self,
        ray: &mut TraversalRay,
        filter: &'a Filter<'a>,
        goal: Goal,
    ) -> RayQuery<'a> {
        let is_short = ray.line.is_segment()
            && filter.cull != Cull::None
            && self.is_too_short_to_cull(ray.line.direction().max_abs());
        let culls = goal != Goal::All && !is_short;
        if !culls || filter.predicate.is_some() {
            ray.defer_nothing();
        }
        filter.ray_query(goal, culls)
    }

    /// Whether a segment is so short that the world-space triangles of a merged BLAS cannot tell which face it meets.
    #[inline(always)]
    pub(super) fn is_too_short_to_cull(&self, length: f64) -> bool {
        length < LEAST_SEGMENT * self.merged_position_error
    }
}

/// A hit with its exact place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub(super) hit: Hit,
    pub(super) at: Parameter,
    /// Breaks the last tie: where a ray enters a box and runs along it, the face entered comes first.
    pub(super) is_run: bool,
}

pub(super) struct RayContext<'a> {
    pub(super) scene: &'a Scene,
    pub(super) filter: &'a Filter<'a>,
    pub(super) interval: RayInterval,
    pub(super) spawn: Option<&'a Spawn<'a>>,
}

impl<'a> RayContext<'a> {
    /// Runs `work` on the context for a ray.
    #[inline(always)]
    pub(super) fn with<R>(
        scene: &Scene,
        ray: &Ray,
        filter: &Filter<'_>,
        work: impl FnOnce(&RayContext<'_>) -> R,
    ) -> R {
        let spawn = Spawn::of(scene, ray, filter);
        work(&RayContext::new(scene, ray, filter, spawn.as_ref()))
    }

    /// `spawn` is what [`Spawn::of`] gives for the ray.
    #[inline(always)]
    pub(super) fn new(
        scene: &'a Scene,
        ray: &Ray,
        filter: &'a Filter<'a>,
        spawn: Option<&'a Spawn<'a>>,
    ) -> Self {
        let mut interval = RayInterval::of(ray);
        if let Some(spawn) = spawn {
            interval.line.origin = spawn.origin;
        }
        Self { scene, filter, interval, spawn }
    }

    /// The ray in an object's space.
    #[inline(always)]
    pub(super) fn line(&self, record: &Record) -> RayLine<'a> {
        let line = self.interval.line.local(&record.pose);
        match self.spawn {
            Some(spawn) => spawn.adjust(line, record, self.filter.simple),
            None => line,
        }
    }

    /// Runs `work` on a traversal that gives the collector its doubtful hits.
    #[inline(always)]
    pub(super) fn with_traversal<C: HitCollector, R>(
        &self,
        collector: &mut C,
        work: impl FnOnce(&mut Traversal<'_>) -> R,
    ) -> R {
        let mut ray =
            TraversalRay::new(self.interval.line.for_traversal(), [collector.near(self), collector.far()]);
        let query = self.scene.prepare(&mut ray, self.filter, C::GOAL);
        self.leave_surface(&mut ray);
        work(&mut Traversal::new(&self.scene.bvh, ray, query, &mut |hit| self.intersect(hit, collector)))
    }

    /// The ray over its whole range, at the start of its search.
    #[inline(always)]
    pub(super) fn traversal_ray(&self) -> TraversalRay {
        let mut ray = self.interval.for_traversal();
        self.leave_surface(&mut ray);
        ray
    }

    /// Adapts a ray's search to the contact that it leaves, if it is spawned.
    #[inline(always)]
    fn leave_surface(&self, ray: &mut TraversalRay) {
        if let Some(spawn) = self.spawn {
            // A spawned ray hits nothing behind its origin.
            (ray.origin_error, ray.near) = (spawn.origin_error, greater(ray.near, 0.0));
            if !spawn.leaves_only_its_origin(self) {
                ray.defer_nothing();
            }
        }
    }

    /// Gives the collector the doubtful hits, and returns the certain one that was deferred.
    #[inline(always)]
    pub(super) fn search<C: HitCollector>(&self, collector: &mut C) -> Option<HitRef> {
        self.with_traversal(collector, |traversal| {
            traversal.run();
            traversal.ray.deferred
        })
    }

    /// Gives a collector of all hits those on one enabled object. It may get some on its neighbours too.
    pub(super) fn search_object<C: HitCollector>(&self, record: &Record, collector: &mut C) {
        let key = match record.home {
            Home::Nowhere => return,
            Home::Boxed | Home::Unbounded => InstanceKey::object(record.id.slot()),
            Home::Merged { blas, .. } => blas,
        };
        self.with_traversal(collector, |traversal| traversal.run_instance(key));
    }

    /// Decides a hit that traversal found, and returns how far the search still has to go.
    #[inline(never)]
    pub(super) fn intersect<C: HitCollector>(&self, hit: HitRef, collector: &mut C) -> f64 {
        let (scene, simple) = (self.scene, self.filter.simple);
        if let Surface::Blas(blas) = scene.bvh.instance(hit.instance()).surface(simple) {
            if let Some((slot, number)) = blas.owner(hit.instance(), blas.bvh.id(hit.triangle()))
                && (C::SEES_WHAT_WAS_LEFT || self.spawn.and_then(Spawn::triangle) != Some((slot, number)))
                && let Some(record) = scene.record_at(slot)
                && let line = self.line(record)
                && !line.is_point()
            {
                let corners = match blas.is_verbatim() {
                    true => blas.bvh.corners(hit.triangle()),
                    false => record.shape(simple).defining_points(Some(number)),
                };
                if !(triangle::is_behind(&line, &corners) && collector.near(self) >= 0.0)
                    && let Some(raw_hit) = RawHit::on_triangle(line, number, corners)
                {
                    self.offer(record, &raw_hit, collector);
                }
            }
        } else if let Some(record) = scene.record_at(hit.instance().index()) {
            self.intersect_primitive(record, collector);
        }
        collector.far()
    }

    /// Traversal passes on no segment that is a point in the object's space.
    #[inline(never)]
    fn intersect_primitive<C: HitCollector>(&self, record: &Record, collector: &mut C) {
        let raw_hits = record.shape(self.filter.simple).intersect_primitive(self.line(record));
        raw_hits.for_each(|raw_hit| self.offer(record, &raw_hit, collector));
    }

    #[inline(always)]
    fn offer<C: HitCollector>(&self, record: &Record, raw_hit: &RawHit<'_>, collector: &mut C) {
        if C::SEES_WHAT_WAS_LEFT || self.spawn.is_none_or(|spawn| !spawn.has_left(self, record, raw_hit)) {
            collector.take(self, record, raw_hit);
        }
    }

    /// The hit that a intersection makes, if it is in range and not culled.
    #[inline(always)]
    pub(super) fn report(&self, record: &Record, raw_hit: &RawHit<'_>) -> Option<Found> {
        let (hit, at) = raw_hit.shape_hit(&self.interval, &record.pose)?;
        let found = Found {
            hit: Hit::new(hit, record, self.filter.simple),
            at,
            is_run: raw_hit.intersection.end.is_some(),
        };
        let has_face = hit.front || self.filter.two_sided || !record.shape(self.filter.simple).is_one_sided();
        (has_face && self.filter.admits_face(hit.front)).then_some(found)
    }

    /// Whether the predicate keeps a hit.
    #[inline(always)]
    pub(super) fn keeps(&self, found: &Found) -> bool {
        self.filter.predicate.is_none_or(|keep| keep(&found.hit.candidate()))
    }

    /// The order of hits: exact distance, then higher priority, then lower object and triangle.
    pub(super) fn order(&self, a: &Found, b: &Found) -> Ordering {
        let place = |found: &Found| (found.hit.object, found.hit.triangle, found.at);
        let priority =
            |found: &Found| self.scene.record(found.hit.object).map(|record| record.object.priority);
        let rest =
            |found: &Found| (found.hit.object, !found.hit.started_inside, found.hit.triangle, found.is_run);
        self.compare(place(a), place(b))
            .then_with(|| priority(b).cmp(&priority(a)))
            .then_with(|| rest(a).cmp(&rest(b)))
    }

    /// Orders two places exactly, each on an object and perhaps one of its triangles.
    #[inline]
    pub(super) fn compare(&self, a: Place, b: Place) -> Ordering {
        a.2.compare(b.2, || [self.exact_parameter(a), self.exact_parameter(b)])
    }

    fn exact_parameter(&self, (object, triangle, parameter): Place) -> ExactParameter<'a> {
        match self.scene.record(object) {
            Some(record) => ExactParameter {
                line: self.line(record),
                points: record.shape(self.filter.simple).defining_points(triangle),
                parameter,
            },
            None => ExactParameter {
                line: self.interval.line,
                points: [Vec3::ZERO; 3],
                parameter: Parameter::given(parameter.t),
            },
        }
    }
}

/// A place along the ray, with the object and triangle that it was found on.
pub(super) type Place = (ObjectId, Option<u32>, Parameter);
