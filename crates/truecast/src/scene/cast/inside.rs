//! Which objects a ray starts inside.

use super::Hit;
use super::context::{Found, Goal, HitCollector, RayContext};
use crate::math::{Ray, Vec3, is_supported};
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::{Encounter, ShapeHit, without_minus_zero};

impl RayContext<'_> {
    /// Gives `take` a hit on each object that the range starts strictly inside, if the filter asks for that.
    #[inline(always)]
    pub(super) fn starts_inside(&self, mut take: impl FnMut(Found)) {
        if self.filter.solid {
            self.find_enclosing(&mut take);
        }
    }

    #[inline(never)]
    fn find_enclosing(&self, take: &mut dyn FnMut(Found)) {
        let Some((at, distance)) = self.interval.start() else { return };
        let (line, simple) = (&self.interval.line, self.filter.simple);
        let point = without_minus_zero(line.at(at.t));
        let normal = without_minus_zero(-line.direction / self.interval.length);
        let mut check = |record: &Record| {
            // A spawned ray starts on its source, though its rounded origin may not.
            let is_source = at.t == 0.0 && self.spawn.is_some_and(|spawn| spawn.leaves(record));
            if self.filter.admits(record) && !is_source && self.scene.encloses(record, simple, point) {
                let hit = ShapeHit {
                    distance,
                    point,
                    normal,
                    front: false,
                    triangle: None,
                    barycentrics: [0.0; 2],
                };
                let found = Found {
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
            self.scene.bvh.around(point, 0.0, self.filter.layers, |key| {
                self.scene.for_objects_of(key, &mut check);
                0.0
            });
        }
    }
}

impl Scene {
    /// Whether a supported point is strictly inside an enabled object, decided exactly.
    pub(crate) fn encloses(&self, record: &Record, simple: bool, point: Vec3) -> bool {
        let shape = record.shape(simple);
        shape.bounds().contains(record.pose.local_point(point))
            && shape.is_solid()
            && self.crossings_above(record, simple, point).is_some_and(|sum| sum > 0)
    }

    /// The ways out of an enabled object, less the ways in, along a ray from a supported point. `None` if the
    /// point is on its surface.
    pub(crate) fn crossings_above(&self, record: &Record, simple: bool, point: Vec3) -> Option<i64> {
        // Along the object's own Y, which is the one direction that is sure to leave a plane's inside.
        let ray = Ray::unchecked(point, record.pose.transform().vector(Vec3::Y), false);
        let (mut sum, mut pass) = (0, Winding::from_triangle(record.id, 0));
        loop {
            RayContext::with(self, &ray, &Filter::new().simple(simple), |context| {
                context.search_object(record, &mut pass)
            });
            sum +=
                pass.sum + pass.crossed[..pass.len].iter().map(|crossed| i64::from(crossed.1)).sum::<i64>();
            if pass.is_on_surface || pass.len < PASS {
                return (!pass.is_on_surface).then_some(sum);
            }
            pass = Winding::from_triangle(record.id, pass.crossed[PASS - 1].0 + 1);
        }
    }
}

const PASS: usize = 32;

/// Counts one object's ways out, less its ways in.
///
/// A tree may offer a triangle twice. To count each once without allocating, a pass keeps only the lowest
/// numbers from `first` on, and another pass follows if it filled up.
struct Winding {
    object: ObjectId,
    first: u32,
    /// Triangles with their windings, in order.
    crossed: [(u32, i8); PASS + 1],
    len: usize,
    /// Of a primitive's meetings.
    sum: i64,
    is_on_surface: bool,
}

impl Winding {
    fn from_triangle(object: ObjectId, first: u32) -> Self {
        Self { object, first, crossed: [(0, 0); PASS + 1], len: 0, sum: 0, is_on_surface: false }
    }
}

impl HitCollector for Winding {
    const GOAL: Goal = Goal::All;

    fn far(&self) -> f64 {
        f64::INFINITY
    }

    fn take(&mut self, _: &RayContext<'_>, record: &Record, encounter: &Encounter<'_>) {
        let meeting = &encounter.meeting;
        if record.id != self.object || meeting.last().t < 0.0 {
            return;
        }
        self.is_on_surface |= meeting.start.t <= 0.0;
        let Some(triangle) = encounter.triangle else {
            self.sum += i64::from(meeting.winding);
            return;
        };
        if triangle >= self.first
            && let Err(place) = self.crossed[..self.len].binary_search_by_key(&triangle, |crossed| crossed.0)
        {
            self.crossed.copy_within(place..self.len, place + 1);
            self.crossed[place] = (triangle, meeting.winding);
            self.len = PASS.min(self.len + 1);
        }
    }
}
