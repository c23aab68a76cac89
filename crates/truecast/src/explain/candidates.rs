//! Shortlists the objects that a query may have been meant to hit. A diagnosis runs many queries, so it is
//! too slow to make for every object of a large scene.
//!
//! The shortlist takes a few objects from each of several groups, so that one kind of cause cannot crowd out
//! another.
//!
//! In a large scene, enabled objects come from the TLAS. It has neither disabled objects, nor the poses at which
//! objects were or are drawn. Those are found by a pass over all objects, with a box test for each such pose.

use super::closest_approach::QueryPath;
use super::context::Explainer;
use crate::math::Transform;
use crate::scene::record::{BvhLocation, Record};
use crate::scene::{Candidate, Filter};

/// How many objects are taken from each group.
const PER_GROUP: usize = 8;

/// In a scene of up to this many objects, it is quicker to test the box of each than to search the TLAS.
const FEW_OBJECTS: usize = 1024;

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

/// The [`PER_GROUP`] objects that are missed most narrowly of those offered, in order.
#[derive(Default)]
struct Group<'a>(Vec<(BoxMiss, &'a Record)>);

impl<'a> Group<'a> {
    fn offer(&mut self, miss: BoxMiss, record: &'a Record) {
        let rank = |(miss, record): &(BoxMiss, &Record)| (miss.relative_gap, miss.distance, record.id);
        let is_better = |other: &(BoxMiss, &Record)| rank(other) < rank(&(miss, record));
        if !self.0.get(PER_GROUP - 1).is_some_and(is_better) {
            self.0.insert(self.0.partition_point(is_better), (miss, record));
            self.0.truncate(PER_GROUP);
        }
    }
}

fn is_in_tlas(record: &Record) -> bool {
    record.object.is_enabled() && record.location != BvhLocation::Absent
}

impl<'a> Explainer<'a> {
    /// The shortlist among the `expected` objects, which are sorted by id, or else among all. It may name an object
    /// more than once.
    pub(super) fn candidates(&self, expected: Option<&[&'a Record]>) -> Vec<&'a Record> {
        // First come the objects on the query's line, whatever the filter: the nearest few ahead, and one
        // behind.
        let (unbounded, open) = (self.query.unbounded(), Filter::two_sided().simple(self.filter.simple));
        let may_be_meant = |id| expected.is_none_or(|all| all.binary_search_by_key(&id, |it| it.id).is_ok());
        let keep = |hit: &Candidate| may_be_meant(hit.object);
        let meant = if expected.is_some() { open.predicate(&keep) } else { open };
        // Repeated first hits stop early. A query for all hits would test every triangle along the line.
        let mut on_line = Vec::new();
        while on_line.len() < PER_GROUP
            && let Some(hit) = unbounded.first_hit(self.scene, &meant.ignore(&on_line))
        {
            on_line.push(hit.object);
        }
        let behind = unbounded.reversed().and_then(|back| back.first_hit(self.scene, &open));
        on_line.extend(behind.map(|hit| hit.object).filter(|&id| may_be_meant(id)));
        let mut candidates: Vec<_> = on_line.into_iter().filter_map(|id| self.scene.record(id)).collect();

        // The other groups are judged by bounding boxes. A box that the query crosses says nothing about the
        // gap to the object, so such boxes are kept apart from those that it passes.
        let path = QueryPath::of(&unbounded);
        let mut groups: [Group<'a>; 5] = Default::default();
        let [disabled, crossed_in_other_pose, crossed_in_local_space, crossed, passed] = &mut groups;
        let mut offer_at_own_pose = |record: &'a Record| {
            let miss = BoxMiss::new(&path, record, record.object.transform());
            match (record.object.is_enabled(), miss.is_crossed()) {
                (false, _) => disabled.offer(miss, record),
                (true, true) => crossed.offer(miss, record),
                (true, false) => passed.offer(miss, record),
            }
            if self.query_hit.is_none() && BoxMiss::new(&path, record, &Transform::IDENTITY).is_crossed() {
                crossed_in_local_space.offer(miss, record);
            }
        };
        let uses_tlas = expected.is_none() && self.scene.len() > FEW_OBJECTS;
        if uses_tlas {
            self.objects_near(&path).into_iter().for_each(&mut offer_at_own_pose);
        }
        let offer = |record: &'a Record| {
            if !(uses_tlas && is_in_tlas(record)) {
                offer_at_own_pose(record);
            }
            let object = &record.object;
            for pose in [object.previous_transform(), object.drawn_transform()].into_iter().flatten() {
                let miss = BoxMiss::new(&path, record, pose);
                if miss.is_crossed() {
                    crossed_in_other_pose.offer(miss, record);
                }
            }
        };
        match expected {
            Some(expected) => expected.iter().copied().for_each(offer),
            None => self.scene.records().for_each(offer),
        }
        candidates.extend(groups.iter().flat_map(|group| &group.0).map(|&(_, record)| record));
        candidates
    }
}
