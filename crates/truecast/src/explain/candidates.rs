//! Shortlists the objects that a query may have been meant to hit. A diagnosis runs many queries, so it is
//! too slow to make for every object of a large scene.
//!
//! The shortlist takes a few objects from each of several groups, so that one kind of cause cannot crowd out
//! another.

use super::closest_approach::QueryPath;
use super::context::Explainer;
use super::query::QueryHit;
use crate::math::Transform;
use crate::scene::Filter;
use crate::scene::record::Record;

/// How many objects are taken from each group.
const PER_GROUP: usize = 8;

/// A cheap estimate of how narrowly a query misses an object, from the object's bounding box.
#[derive(Clone, Copy)]
struct BoxMiss {
    /// A lower bound on the gap to the box, divided by `distance`. It is zero if the query may cross the box.
    relative_gap: f64,
    /// The distance from the query's origin to the centre of the box.
    distance: f64,
}

impl BoxMiss {
    fn new(path: &QueryPath<'_>, record: &Record, transform: &Transform) -> Self {
        let bounds = record.shape(false).bounds().union(record.shape(true).bounds());
        let distance = (transform.point(bounds.center()) - path.origin).length();
        let relative_gap = path.box_lower_bound(bounds, transform, None) / distance;
        // The infinite box of a plane gives NaN, and counts as crossed.
        let [relative_gap, distance] = [relative_gap, distance].map(|it| if it.is_nan() { 0.0 } else { it });
        Self { relative_gap, distance }
    }

    fn is_crossed(self) -> bool {
        self.relative_gap == 0.0
    }
}

impl<'a> Explainer<'a> {
    /// The shortlist among the objects that `may_be_meant`. It may name an object more than once.
    pub(super) fn candidates(&self, may_be_meant: &dyn Fn(&Record) -> bool) -> Vec<&'a Record> {
        // First come the objects on the query's line, whatever the filter: the nearest few ahead, and one
        // behind.
        let (unbounded, open) = (self.query.unbounded(), Filter::two_sided().simple(self.filter.simple));
        let record = |hit: QueryHit| self.scene.record(hit.object).filter(|record| may_be_meant(record));
        let behind = unbounded.reversed().and_then(|back| back.first_hit(self.scene, &open));
        let ahead = unbounded.first_hit_per_object(self.scene, &open).into_iter().filter_map(record);
        let mut candidates: Vec<_> = ahead.take(PER_GROUP).chain(behind.and_then(record)).collect();

        // The other groups are judged by bounding boxes. A box that the query crosses says nothing about the
        // gap to the object, so such boxes are kept apart from those that it passes.
        let path = QueryPath::of(&unbounded);
        let mut groups: [Vec<(BoxMiss, &Record)>; 5] = Default::default();
        let [disabled, crossed_in_other_pose, crossed_in_local_space, crossed, passed] = &mut groups;
        for record in self.scene.records().filter(|record| may_be_meant(record)) {
            let object = &record.object;
            let miss_at = |transform: &Transform| BoxMiss::new(&path, record, transform);
            let miss = miss_at(object.transform());
            if !object.is_enabled() {
                disabled.push((miss, record));
            } else if miss.is_crossed() {
                crossed.push((miss, record));
            } else {
                passed.push((miss, record));
            }
            let other_poses = [object.previous_transform(), object.drawn_transform()].into_iter().flatten();
            let crossings = other_poses.map(miss_at).filter(|miss| miss.is_crossed());
            crossed_in_other_pose.extend(crossings.map(|miss| (miss, record)));
            if self.query_hit.is_none() && miss_at(&Transform::IDENTITY).is_crossed() {
                crossed_in_local_space.push((miss, record));
            }
        }
        for mut group in groups {
            if group.len() > PER_GROUP {
                group.select_nth_unstable_by(PER_GROUP, |(a, first), (b, second)| {
                    let by_gap = a.relative_gap.total_cmp(&b.relative_gap);
                    by_gap.then(a.distance.total_cmp(&b.distance)).then(first.id.cmp(&second.id))
                });
            }
            candidates.extend(group.iter().take(PER_GROUP).map(|&(_, record)| record));
        }
        candidates
    }
}
