//! Runs the real queries against a single object, as if the rest of the scene were not there.

use std::borrow::Cow;

use super::query::{Query, QueryHit};
use crate::math::{Transform, Vec3, is_supported};
use crate::scene::record::{BvhLocation, Record};
use crate::scene::{Candidate, Filter, Object, ObjectId, Scene};

/// A scene in which one object is enabled and is the only one that can be hit.
pub(super) struct IsolatedObject<'a> {
    scene: Cow<'a, Scene>,
    /// The object's id in `scene`.
    id: ObjectId,
    /// The object's id in the user's scene, which predicates and results use.
    original: ObjectId,
    simple: bool,
}

impl<'a> IsolatedObject<'a> {
    /// Isolates the object at its present pose. It is usually copied into a new scene. An enabled object
    /// stays in the user's scene in two cases: if it is part of a merged BLAS, which saves building a BVH for
    /// it, or if the query is a spawned ray, whose starting surface exists only in that scene.
    pub(super) fn of(scene: &'a Scene, record: &Record, simple: bool, query: &Query<'_>) -> Option<Self> {
        if record.object.is_enabled()
            && (matches!(record.location, BvhLocation::Merged { .. }) || query.is_spawned())
        {
            Some(Self { scene: Cow::Borrowed(scene), id: record.id, original: record.id, simple })
        } else {
            Self::posed(record, simple, record.object.transform())
        }
    }

    /// Copies the object's simple or detailed shape into a new scene, at any pose.
    pub(super) fn posed(record: &Record, simple: bool, transform: &Transform) -> Option<Self> {
        let mut scene = Scene::new();
        let id = scene.add(Object::new("", record.shape(simple).clone()).with_transform(*transform)).ok()?;
        Some(Self { scene: Cow::Owned(scene), id, original: record.id, simple })
    }

    /// The first hit on the object, with the filter's culling, solidity and predicate. Its layers, channel
    /// and ignore list are not applied.
    pub(super) fn first_hit(&self, query: &Query<'_>, filter: &Filter<'_>) -> Option<QueryHit> {
        let (id, object, predicate) = (self.id, self.original, filter.predicate);
        let keep = |candidate: &Candidate| {
            candidate.object == id && predicate.is_none_or(|keep| keep(&Candidate { object, ..*candidate }))
        };
        let rules = Filter::new().cull(filter.cull).solid(filter.solid).simple(self.simple).predicate(&keep);
        let rules = Filter { two_sided: filter.two_sided, ..rules };
        let query = if matches!(self.scene, Cow::Owned(_)) { query.unspawned() } else { *query };
        query.first_hit(&self.scene, &rules).map(|query_hit| QueryHit { object, ..query_hit })
    }

    /// The first hit on either side of any face, at any distance ahead.
    pub(super) fn first_hit_ahead(&self, query: &Query<'_>) -> Option<QueryHit> {
        self.first_hit(&query.unbounded(), &Filter::two_sided())
    }

    pub(super) fn encloses(&self, point: Vec3) -> bool {
        let encloses = |record| self.scene.encloses(record, self.simple, point);
        is_supported(point) && self.scene.record(self.id).is_some_and(encloses)
    }
}
