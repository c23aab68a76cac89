//! All hits along a ray, a contact at a time, and channel traces.

use std::ops::Deref;

use super::Hit;
use super::context::{Found, Goal, HitCollector, Place, RayContext};
use super::first::{ClosestHit, OneHitCollector};
use crate::accel::HitRef;
use crate::math::Ray;
use crate::scene::record::Record;
use crate::scene::{Channel, Filter, ObjectId, Response, Scene};
use crate::shape::{Encounter, Parameter};

/// What a ray does at a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CrossingKind {
    /// It passes from the front of the surface to the back.
    Enter,
    /// It passes from the back to the front.
    Exit,
    /// It stays on the side that it came from.
    Touch,
}

/// One contact of a ray with an object, however many triangles share in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The contact's first point in range.
    pub hit: Hit,
    /// What the ray does there. Range and filters do not change it.
    pub kind: CrossingKind,
}

/// Which of the contacts along a ray to keep.
///
/// ```
/// # use truecast::{HitList, Keep};
/// let two_objects = HitList::new().with_keep(Keep::new().first_per_object(true).nearest(2));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Keep {
    first_per_object: bool,
    most: Option<usize>,
}

impl Keep {
    /// Every contact.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether so few contacts are wanted that a ray is likely to stop before its end.
    pub(super) fn stops_early(self) -> bool {
        self.most.is_some_and(|most| most < 16)
    }

    /// Keeps only each object's first contact.
    pub fn first_per_object(self, first_per_object: bool) -> Self {
        Self { first_per_object, ..self }
    }

    /// Keeps only the nearest `count` contacts, and looks no further than it must. `None` sets no limit.
    pub fn nearest(self, count: impl Into<Option<usize>>) -> Self {
        Self { most: count.into(), ..self }
    }
}

/// The contacts along one ray, nearest first. It derefs to a slice.
///
/// Use one for many rays: once it has grown, filling it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct HitList {
    crossings: Vec<Crossing>,
    keep: Keep,
    pieces: Vec<Piece>,
    contacts: Vec<(Found, CrossingKind)>,
}

/// One meeting, which counts towards its contact's kind even if it may not be reported.
#[derive(Clone, Copy, Debug)]
struct Piece {
    object: ObjectId,
    triangle: Option<u32>,
    start: Parameter,
    end: Option<Parameter>,
    winding: i8,
    found: Option<Found>,
}

impl Piece {
    fn place(&self, parameter: Parameter) -> Place {
        (self.object, self.triangle, parameter)
    }
}

impl HitList {
    /// A list that keeps every contact.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets which contacts it keeps.
    pub fn with_keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// Finds the contacts, up to and including the place of `last` if there is one. `candidates` is all that the
    /// ray may hit, if a batch has found that already.
    pub(super) fn fill(
        &mut self,
        context: &RayContext<'_>,
        last: Option<&Found>,
        candidates: Option<&[HitRef]>,
    ) {
        let far = last.map_or(context.interval.far(), |last| last.at.t);
        let next_check = self.keep.most.map_or(usize::MAX, |most| most.max(1));
        let mut collector = AllHits { list: self, near: context.interval.near(), far, next_check };
        collector.list.pieces.clear();
        match candidates {
            Some(candidates) => candidates.iter().for_each(|&hit| _ = context.intersect(hit, &mut collector)),
            None => _ = context.search(&mut collector),
        }
        // A run along a mesh can join pieces from beyond the range, and they have a say in its kind.
        if collector.list.pieces.iter().any(|piece| piece.end.is_some() && piece.triangle.is_some()) {
            (collector.near, collector.far, collector.next_check) =
                (f64::NEG_INFINITY, f64::INFINITY, usize::MAX);
            collector.list.pieces.clear();
            context.search(&mut collector);
        }
        self.merge(context);
        context.starts_inside(|found| self.contacts.push((found, CrossingKind::Enter)));
        if let Some(last) = last {
            let place = |found: &Found| (found.hit.object, found.hit.triangle, found.at);
            self.contacts.retain(|contact| context.compare(place(&contact.0), place(last)).is_le());
        }
        self.select(context);

        self.crossings.clear();
        let mut distance = f64::NEG_INFINITY;
        for &(Found { hit, .. }, kind) in &self.contacts {
            // The order is exact, and rounded distances must not contradict it.
            distance = distance.max(hit.distance);
            self.crossings.push(Crossing { hit: Hit { distance, ..hit }, kind });
        }
    }

    /// Joins the pieces of each object that share a point into contacts.
    fn merge(&mut self, context: &RayContext<'_>) {
        self.pieces.sort_unstable_by(|a, b| {
            let by_place = || context.compare(a.place(a.start), b.place(b.start));
            a.object.cmp(&b.object).then_with(by_place).then(a.triangle.cmp(&b.triangle))
        });
        self.pieces.dedup_by(|a, b| a.triangle.is_some() && (a.object, a.triangle) == (b.object, b.triangle));
        self.contacts.clear();
        let mut pieces = self.pieces.iter().peekable();
        while let Some(first) = pieces.next() {
            let (mut end, mut winding, mut best) =
                (first.place(first.end.unwrap_or(first.start)), i64::from(first.winding), first.found);
            while let Some(piece) = pieces.next_if(|piece| {
                piece.object == first.object && context.compare(piece.place(piece.start), end).is_le()
            }) {
                end = piece
                    .end
                    .map(|at| piece.place(at))
                    .filter(|&further| context.compare(further, end).is_gt())
                    .unwrap_or(end);
                winding += i64::from(piece.winding);
                best = best.into_iter().chain(piece.found).min_by(|a, b| context.order(a, b));
            }
            let kind = match winding {
                ..0 => CrossingKind::Enter,
                0 => CrossingKind::Touch,
                1.. => CrossingKind::Exit,
            };
            self.contacts.extend(best.map(|best| (best, kind)));
        }
    }

    /// Sorts the contacts, and drops those that are not wanted.
    fn select(&mut self, context: &RayContext<'_>) {
        if self.keep.first_per_object {
            self.contacts.sort_unstable_by(|a, b| {
                a.0.hit.object.cmp(&b.0.hit.object).then_with(|| context.order(&a.0, &b.0))
            });
            self.contacts.dedup_by_key(|contact| contact.0.hit.object);
        }
        self.contacts.sort_unstable_by(|a, b| context.order(&a.0, &b.0));
        self.contacts.truncate(self.keep.most.unwrap_or(usize::MAX));
    }
}

impl Deref for HitList {
    type Target = [Crossing];

    fn deref(&self) -> &[Crossing] {
        &self.crossings
    }
}

impl<'a> IntoIterator for &'a HitList {
    type Item = &'a Crossing;
    type IntoIter = std::slice::Iter<'a, Crossing>;

    fn into_iter(self) -> Self::IntoIter {
        self.crossings.iter()
    }
}

struct AllHits<'a> {
    list: &'a mut HitList,
    near: f64,
    far: f64,
    /// With this many pieces, see whether there are contacts enough to shorten the ray.
    next_check: usize,
}

impl HitCollector for AllHits<'_> {
    const GOAL: Goal = Goal::All;

    fn near(&self, _: &RayContext<'_>) -> f64 {
        self.near
    }

    fn far(&self) -> f64 {
        self.far
    }

    fn take(&mut self, context: &RayContext<'_>, record: &Record, encounter: &Encounter<'_>) {
        let (meeting, list) = (&encounter.meeting, &mut *self.list);
        let found = context.report(record, encounter).filter(|found| context.keeps(found));
        let (start, end, winding) = (meeting.start, meeting.end, meeting.winding);
        list.pieces.push(Piece {
            object: record.id,
            triangle: encounter.triangle,
            start,
            end,
            winding,
            found,
        });
        if list.pieces.len() >= self.next_check {
            self.next_check = list.pieces.len() * 3 / 2 + 1;
            list.merge(context);
            list.select(context);
            if let Some((last, _)) =
                list.contacts.last().filter(|_| Some(list.contacts.len()) == list.keep.most)
            {
                self.far = last.at.t;
            }
        }
    }
}

impl Scene {
    /// Fills `hits` with the contacts along a ray, nearest first. The first is what [`cast`](Self::cast) gives.
    ///
    /// A ray through an edge or a corner makes one contact, and so does a run along a face. On a closed mesh
    /// the ways in and out always alternate.
    pub fn cast_all(&self, ray: &Ray, filter: &Filter<'_>, hits: &mut HitList) {
        RayContext::with(self, ray, filter, |context| hits.fill(context, None, None));
    }

    /// Returns the first hit on an object that blocks `channel`, and fills `overlaps` with the first contact
    /// of each object that overlaps it, up to and including exactly that place.
    pub fn trace(
        &self,
        ray: &Ray,
        channel: Channel,
        filter: &Filter<'_>,
        overlaps: &mut HitList,
    ) -> Option<Hit> {
        let blocker =
            RayContext::with(self, ray, &filter.channel(channel), |context| ClosestHit::find(context).best);
        let keep = overlaps.keep;
        overlaps.keep = keep.first_per_object(true);
        let filter = Filter { channel: Some((channel, Response::Overlap)), ..*filter };
        RayContext::with(self, ray, &filter, |context| overlaps.fill(context, blocker.as_ref(), None));
        overlaps.keep = keep;
        blocker.map(|blocker| blocker.hit)
    }
}
