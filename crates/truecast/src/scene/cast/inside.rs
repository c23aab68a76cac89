//! Exact point-in-solid tests, and the hits of a ray that starts inside an object.
//!
//! A point is inside if its winding number is positive. That is computed by casting a ray from the point and
//! counting the signed crossings of the object's surface.

use super::Hit;
use super::context::{Goal, HitCollector, OrderedHit, RayContext};
use crate::math::{Ray, Vec3, is_supported, without_minus_zero};
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::{RawHit, ShapeHit};

impl RayContext<'_> {
    /// If the filter treats shapes as solid, passes `take` a hit for each object that strictly contains the
    /// start of the ray's range.
    #[inline(always)]
    pub(super) fn starts_inside(&self, mut take: impl FnMut(OrderedHit)) {
        if self.filter.solid {
            self.find_enclosing(&mut take);
        }
    }

    #[inline(never)]
    fn find_enclosing(&self, take: &mut dyn FnMut(OrderedHit)) {
        let Some((at, distance)) = self.interval.start() else { return };
        let (line, simple) = (&self.interval.line, self.filter.simple);
        let point = without_minus_zero(line.at(at.t));
        let normal = without_minus_zero(-line.direction / self.interval.length);
        let mut check = |record: &Record| {
            // A spawned ray starts exactly on the surface that it leaves, even if its rounded origin is just
            // inside.
            let is_source = at.t == 0.0 && self.spawn.is_some_and(|spawn| spawn.starts_on(record));
            if self.filter.admits(record) && !is_source && self.scene.encloses(record, simple, point) {
                let hit = ShapeHit {
                    distance,
                    point,
                    normal,
                    front: false,
                    triangle: None,
                    barycentrics: [0.0; 2],
                };
                let found = OrderedHit {
                    hit: Hit { started_inside: true, ..Hit::new(hit, record, simple) },
                    at,
                    is_run: false,
                };
                if self.keeps(&found) {
                    take(found);
                }
            }
        };
        if is_supported(point) {
            self.scene.bvh.around(point, 0.0, self.filter.objects.layers, |key| {
                self.scene.for_objects_of(key, &mut check);
                0.0
            });
        }
    }
}

impl Scene {
    /// Whether `point` is strictly inside an enabled object, decided exactly. Its coordinates must be in the
    /// supported range.
    pub(crate) fn encloses(&self, record: &Record, simple: bool, point: Vec3) -> bool {
        let shape = record.shape(simple);
        shape.bounds().contains(record.pose.local_point(point))
            && shape.is_solid()
            && self.signed_crossings(record, simple, point).is_some_and(|sum| sum > 0)
    }

    /// The winding number of an enabled object around `point`: the number of exits minus the number of
    /// entries along a ray from it. Returns `None` if the point is on the surface. Its coordinates must be in
    /// the supported range.
    pub(crate) fn signed_crossings(&self, record: &Record, simple: bool, point: Vec3) -> Option<i64> {
        // The ray follows the object's local Y axis. That is a plane's normal, so the ray is sure to leave
        // the half-space below a plane.
        let ray = Ray::unchecked(point, record.pose.transform().vector(Vec3::Y), false);
        let (mut sum, mut pass) = (0, WindingCounter::from_triangle(record.id, 0));
        loop {
            RayContext::with(self, &ray, &Filter::new().simple(simple), |context| {
                context.search_object(record, &mut pass)
            });
            sum +=
                pass.sum + pass.crossed[..pass.len].iter().map(|crossed| i64::from(crossed.1)).sum::<i64>();
            if pass.is_on_surface || pass.len < TRIANGLES_PER_PASS {
                return (!pass.is_on_surface).then_some(sum);
            }
            pass = WindingCounter::from_triangle(record.id, pass.crossed[TRIANGLES_PER_PASS - 1].0 + 1);
        }
    }
}

/// The number of triangles that one pass of a [`WindingCounter`] can count.
const TRIANGLES_PER_PASS: usize = 32;

/// Sums the signed crossings of one object along a ray.
///
/// Traversal may report a triangle twice. To count each only once without allocating, a pass remembers just
/// the lowest triangle indices from `first` on. If its array fills up, another pass starts after the last of
/// them.
struct WindingCounter {
    object: ObjectId,
    first: u32,
    /// The indices and windings of the triangles crossed, sorted by index. The extra element lets an
    /// insertion push the highest one out.
    crossed: [(u32, i8); TRIANGLES_PER_PASS + 1],
    len: usize,
    /// The sum of the windings, if the object is a primitive.
    sum: i64,
    is_on_surface: bool,
}

impl WindingCounter {
    fn from_triangle(object: ObjectId, first: u32) -> Self {
        Self {
            object,
            first,
            crossed: [(0, 0); TRIANGLES_PER_PASS + 1],
            len: 0,
            sum: 0,
            is_on_surface: false,
        }
    }
}

impl HitCollector for WindingCounter {
    const GOAL: Goal = Goal::All;

    fn far(&self) -> f64 {
        f64::INFINITY
    }

    fn take(&mut self, _: &RayContext<'_>, record: &Record, raw_hit: &RawHit<'_>) {
        let intersection = &raw_hit.intersection;
        if record.id != self.object || intersection.last().t < 0.0 {
            return;
        }
        self.is_on_surface |= intersection.start.t <= 0.0;
        let Some(triangle) = raw_hit.triangle else {
            self.sum += i64::from(intersection.winding);
            return;
        };
        if triangle >= self.first
            && let Err(position) =
                self.crossed[..self.len].binary_search_by_key(&triangle, |crossed| crossed.0)
        {
            self.crossed.copy_within(position..self.len, position + 1);
            self.crossed[position] = (triangle, intersection.winding);
            self.len = TRIANGLES_PER_PASS.min(self.len + 1);
        }
    }
}
