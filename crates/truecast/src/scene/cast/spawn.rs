//! Rays that leave a hit.
//!
//! A rounded hit point lies a little off its surface, so a ray from it could hit that surface again, or start
//! behind a neighbouring one. A ray that leaves a mesh therefore starts from an [`TrianglePoint`], exactly on the
//! triangle, and what it meets at exactly 0 is the contact that it left. That works for every mesh under the
//! same transform. Other objects see the rounded point, and pass over only what is within its rounding.

use super::context::{Goal, HitCollector, Place, RayContext};
use crate::accel::CLEARANCE;
use crate::math::{Bounds, ROUNDING, Ray, SpawnContact, Vec3};
use crate::scene::record::Record;
use crate::scene::{Cull, Filter, ObjectId, Scene};
use crate::shape::{FaceSide, Parameter, RawHit, RayLine, Shape, TrianglePoint, triangle};

pub(super) struct Spawn<'a> {
    /// `None` if the object has since changed or gone, or the query sees its other shape.
    source: Option<Source<'a>>,
    /// The ray's origin in the world, and how far it may be from the surface along each axis.
    pub(super) origin: Vec3,
    pub(super) origin_error: f64,
}

struct Source<'a> {
    record: &'a Record,
    /// The origin in the object's space.
    origin: Vec3,
    surface: SourceSurface,
}

enum SourceSurface {
    Primitive {
        heads_inward: bool,
    },
    /// `run_end` is where the contact ends, if the ray runs along the surface.
    Triangle {
        number: u32,
        triangle_origin: TrianglePoint,
        run_end: Option<Place>,
    },
}

impl<'a> Spawn<'a> {
    /// The contact that a ray leaves, if it is a spawned one.
    #[inline(always)]
    pub(super) fn of(scene: &'a Scene, ray: &Ray, filter: &Filter<'_>) -> Option<Self> {
        ray.spawn_contact().map(|spawn_contact| Self::complete(scene, ray, filter.simple, spawn_contact))
    }

    #[inline(never)]
    fn complete(scene: &'a Scene, ray: &Ray, simple: bool, spawn_contact: &SpawnContact) -> Self {
        let mut spawn = Self::resolve(scene, ray, simple, spawn_contact);
        if spawn.may_run_along_surface(ray) {
            spawn.find_end_of_run(scene, ray, simple);
        }
        spawn
    }

    /// The result is complete unless the ray [may run along the surface](Self::may_run_along_surface).
    #[inline(always)]
    pub(super) fn resolve(scene: &'a Scene, ray: &Ray, simple: bool, spawn_contact: &SpawnContact) -> Self {
        let line = RayLine::of(ray);
        let record = ObjectId::from_bits(spawn_contact.object).and_then(|id| scene.record(id));
        let source = match record {
            Some(record) if record.stamp(simple) == spawn_contact.stamp && !record.pose.is_collapsed() => {
                Source::find(record, simple, spawn_contact, &line)
            }
            _ => None,
        };
        let Some(source) = source else {
            return Self {
                source: None,
                origin: line.origin,
                origin_error: 8.0 * ROUNDING * line.origin.max_abs(),
            };
        };
        let (pose, shape) = (&source.record.pose, source.record.shape(simple));
        let origin = pose.transform().point(source.origin);
        let extent = match &source.surface {
            SourceSurface::Triangle { triangle_origin: TrianglePoint { corners: [a, b, c], .. }, .. } => {
                Bounds { min: a.min(*b).min(*c), max: a.max(*b).max(*c) }
            }
            SourceSurface::Primitive { .. } if shape.bounds().min.is_finite() => shape.bounds(),
            SourceSurface::Primitive { .. } => Bounds::around(source.origin, Vec3::ZERO),
        };
        // An triangle_origin is off by up to 22 roundings of its corners, and `position_error` covers 8.
        Self {
            source: Some(source),
            origin,
            origin_error: 4.0 * pose.position_error(extent) + f64::MIN_POSITIVE,
        }
    }

    /// Whether the ray starts on an edge of its triangle or lies in that triangle's plane, so that it may stay on the
    /// mesh for some way.
    #[inline(always)]
    pub(super) fn may_run_along_surface(&self, ray: &Ray) -> bool {
        let Some(Source { record, surface: SourceSurface::Triangle { triangle_origin, .. }, .. }) =
            &self.source
        else {
            return false;
        };
        let [u, v] = triangle_origin.barycentrics;
        let is_inside = u > 0.0 && v > 0.0 && u + v < 1.0;
        !is_inside || triangle::is_edge_on(&RayLine::of(ray).local(&record.pose), &triangle_origin.corners)
    }

    /// Finds how far the ray stays on the surface that it leaves.
    #[cold]
    fn find_end_of_run(&mut self, scene: &Scene, ray: &Ray, simple: bool) {
        let Some(Source { record, .. }) = self.source else { return };
        let mut run = Run { end: (record.id, None, Parameter::given(0.0)), has_grown: true };
        let filter = Filter::new().simple(simple);
        let follower = RayContext::new(scene, ray, &filter, Some(self));
        while std::mem::take(&mut run.has_grown) {
            follower.search_object(record, &mut run);
        }
        if let Some(Source { surface: SourceSurface::Triangle { run_end, .. }, .. }) = &mut self.source {
            *run_end = run.end.1.map(|_| run.end);
        }
    }

    pub(super) fn leaves(&self, record: &Record) -> bool {
        self.source.as_ref().is_some_and(|source| source.record.id == record.id)
    }

    /// Whether all that the ray passes over is at its very origin, so that a hit which traversal finds certain is one.
    ///
    /// A run along a mesh reaches further. So does the inside of a primitive, whose far side counts only for a ray that
    /// heads inward, and traversal comes to that side first if the near one is culled or out of range.
    #[inline(always)]
    pub(super) fn leaves_only_its_origin(&self, context: &RayContext<'_>) -> bool {
        match self.source.as_ref().map(|source| &source.surface) {
            Some(SourceSurface::Triangle { run_end, .. }) => run_end.is_none(),
            Some(SourceSurface::Primitive { heads_inward }) => {
                *heads_inward || context.filter.cull != Cull::Front && context.interval.near() <= 0.0
            }
            None => true,
        }
    }

    /// The slot of the object and the triangle that the ray starts on, if it leaves a mesh. That triangle needs no test.
    #[inline(always)]
    pub(super) fn triangle(&self) -> Option<(usize, u32)> {
        match self.source {
            Some(Source { record, surface: SourceSurface::Triangle { number, .. }, .. }) => {
                Some((record.id.slot(), number))
            }
            _ => None,
        }
    }

    /// Gives the local line its exact origin, for the objects that can use it.
    pub(super) fn adjust<'s>(&'s self, line: RayLine<'s>, record: &Record, simple: bool) -> RayLine<'s> {
        let Some(source) = &self.source else { return line };
        match &source.surface {
            SourceSurface::Primitive { .. } if source.record.id == record.id => {
                RayLine { origin: source.origin, ..line }
            }
            SourceSurface::Triangle { triangle_origin, .. }
                if record.shape(simple).as_mesh().is_some()
                    && record.pose.transform() == source.record.pose.transform() =>
            {
                RayLine { origin: source.origin, triangle_origin: Some(triangle_origin), ..line }
            }
            _ => line,
        }
    }

    /// How far from an object's surface, in the world, rounding can put an origin that is truly on it.
    /// `InstanceTransform::origin_error` keeps traversal from taking a hit within this for certain.
    fn tolerance(&self, context: &RayContext<'_>, record: &Record) -> f64 {
        let offset = context.interval.line.origin - record.pose.transform().translation();
        2.0 * self.origin_error + 4.0 * record.pose.round_trip_error() * offset.max_abs()
    }

    /// Whether a intersection is part of the contact that the ray leaves, or behind it.
    #[inline(never)]
    pub(super) fn has_left(&self, context: &RayContext<'_>, record: &Record, raw_hit: &RawHit<'_>) -> bool {
        let intersection = &raw_hit.intersection;
        if intersection.start.t <= 0.0 {
            return true;
        }
        match self
            .source
            .as_ref()
            .filter(|source| source.record.id == record.id)
            .map(|source| &source.surface)
        {
            // Primitives are convex: all that is left to hit is the far side, from within.
            Some(SourceSurface::Primitive { heads_inward }) => {
                !heads_inward || intersection.facing != FaceSide::Back
            }
            Some(SourceSurface::Triangle { run_end, .. }) => run_end.is_some_and(|end| {
                context.compare((record.id, raw_hit.triangle, intersection.start), end).is_le()
            }),
            None if raw_hit.line.triangle_origin.is_some() => false,
            None => {
                // Below this slope to the surface, a intersection is too far along to be the place that was left.
                const SHALLOWEST: f64 = 1.0 / CLEARANCE;
                let step = context.interval.line.direction * intersection.start.t;
                let height = step.dot(record.pose.world_normal(intersection.normal)).abs();
                height.max(step.max_abs() * SHALLOWEST) <= self.tolerance(context, record)
            }
        }
    }
}

impl<'a> Source<'a> {
    #[inline(always)]
    fn find(
        record: &'a Record,
        simple: bool,
        spawn_contact: &SpawnContact,
        world: &RayLine<'_>,
    ) -> Option<Self> {
        let shape = record.shape(simple);
        let Some(mesh) = shape.as_mesh() else {
            let local = world.local(&record.pose);
            let mut origin = shape.project_to_surface(local.origin);
            if spawn_contact.part == SpawnContact::BACK_INSIDE
                && slips_out(shape, RayLine { origin, ..local })
            {
                // Primitives are convex about their centre, so this is strictly inside, whatever snapping rounded.
                origin = origin * (1.0 - 16.0 * ROUNDING);
            }
            return Some(Self {
                record,
                origin,
                surface: SourceSurface::Primitive {
                    heads_inward: spawn_contact.part != SpawnContact::OUTWARD,
                },
            });
        };
        // A hit's fields are public, and it may be another scene's.
        let is_valid = (spawn_contact.part as usize) < mesh.triangles().len()
            && spawn_contact.barycentrics.iter().all(|weight| (0.0..=1.0).contains(weight));
        if !is_valid {
            return None;
        }
        let triangle_origin =
            TrianglePoint::new(mesh.corners(spawn_contact.part as usize), spawn_contact.barycentrics);
        Some(Self {
            record,
            origin: triangle_origin.rounded(),
            surface: SourceSurface::Triangle { number: spawn_contact.part, triangle_origin, run_end: None },
        })
    }
}

/// Whether a line from the surface of a finite solid has no way out ahead, as from a corner it may not.
fn slips_out(shape: &Shape, line: RayLine<'_>) -> bool {
    let is_exit = |it: &RawHit<'_>| it.intersection.facing == FaceSide::Back && it.intersection.start.t > 0.0;
    shape.is_solid()
        && shape.bounds().min.is_finite()
        && !shape.intersect_primitive(line).any(|raw_hit| is_exit(&raw_hit))
}

/// Grows the run along one object that starts at the origin, by the triangles that continue it.
struct Run {
    end: Place,
    has_grown: bool,
}

impl HitCollector for Run {
    const GOAL: Goal = Goal::All;
    const SEES_WHAT_WAS_LEFT: bool = true;

    fn near(&self, _: &RayContext<'_>) -> f64 {
        self.end.2.t
    }

    fn far(&self) -> f64 {
        self.end.2.t
    }

    fn take(&mut self, context: &RayContext<'_>, record: &Record, raw_hit: &RawHit<'_>) {
        let place = |parameter| (record.id, raw_hit.triangle, parameter);
        if record.id == self.end.0
            && let Some(end) = raw_hit.intersection.end
            && context.compare(place(raw_hit.intersection.start), self.end).is_le()
            && context.compare(place(end), self.end).is_gt()
        {
            (self.end, self.has_grown) = (place(end), true);
        }
    }
}
