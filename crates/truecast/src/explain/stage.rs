//! One object on its own, for the real queries to be asked about.

use std::borrow::Cow;

use super::query::{Answer, Query};
use crate::math::{Transform, Vec3, is_supported};
use crate::scene::record::{Home, Record};
use crate::scene::{Candidate, Filter, Object, ObjectId, Scene};

/// A scene in which one object is enabled, and the only one that can be hit.
pub(super) struct Stage<'a> {
    scene: Cow<'a, Scene>,
    /// The object's id in `scene`, and in the user's.
    id: ObjectId,
    original: ObjectId,
    simple: bool,
}

impl<'a> Stage<'a> {
    /// The object where it is. It stays in its scene if it is merged, which spares building a BVH for it, or
    /// if the query is a spawned ray, whose start only that scene knows.
    pub(super) fn of(scene: &'a Scene, record: &Record, simple: bool, query: &Query<'_>) -> Option<Self> {
        if record.object.is_enabled() && (matches!(record.home, Home::Merged { .. }) || query.is_spawned()) {
            Some(Self { scene: Cow::Borrowed(scene), id: record.id, original: record.id, simple })
        } else {
            Self::posed(record, simple, record.object.transform())
        }
    }

    pub(super) fn posed(record: &Record, simple: bool, transform: &Transform) -> Option<Self> {
        let mut scene = Scene::new();
        let id = scene.add(Object::new("", record.shape(simple).clone()).with_transform(*transform)).ok()?;
        Some(Self { scene: Cow::Owned(scene), id, original: record.id, simple })
    }

    /// The first hit under the rules that `filter` has for faces, insides and single hits.
    pub(super) fn first(&self, query: &Query<'_>, filter: &Filter<'_>) -> Option<Answer> {
        let (id, object, predicate) = (self.id, self.original, filter.predicate);
        let keep = |candidate: &Candidate| {
            candidate.object == id && predicate.is_none_or(|keep| keep(&Candidate { object, ..*candidate }))
        };
        let rules = Filter::new().cull(filter.cull).solid(filter.solid).simple(self.simple).predicate(&keep);
        let rules = Filter { two_sided: filter.two_sided, ..rules };
        let query = if matches!(self.scene, Cow::Owned(_)) { query.unspawned() } else { *query };
        query.first(&self.scene, &rules).map(|answer| Answer { object, ..answer })
    }

    /// The first hit on any face, however far.
    pub(super) fn ahead(&self, query: &Query<'_>) -> Option<Answer> {
        self.first(&query.endless(), &Filter::open())
    }

    pub(super) fn encloses(&self, point: Vec3) -> bool {
        let encloses = |record| self.scene.encloses(record, self.simple, point);
        is_supported(point) && self.scene.record(self.id).is_some_and(encloses)
    }
}
