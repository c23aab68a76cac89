//! The scene that mirrors the world's colliders.
//!
//! Observers (`watch`) read an entity's components and assets as soon as they change (`describe`). A sync (`sync`)
//! then needs nothing but transforms and morph weights, so a system that queries is free to write all else.

mod deform;
mod describe;
mod meshes;
mod sync;
pub(crate) mod watch;

use std::collections::BTreeSet;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use truecast::{ObjectId, Scene};

use crate::Problem;
use crate::hierarchy::Hierarchy;
use crate::problem::Status;
pub(crate) use deform::MorphWeightsParam;
use describe::Description;
use meshes::Meshes;

/// Every collider, and the queries over them.
///
/// Ask through [`SpatialQuery`](crate::SpatialQuery), which brings it up to date first. As `Res<Colliders>` it is as
/// of the last sync, but it can share a system with `&mut Transform`, and such systems run in parallel. Chain
/// [`sync_colliders`](crate::sync_colliders) before them.
#[derive(Resource, Default)]
pub struct Colliders {
    pub(crate) scene: Scene,
    entries: EntityHashMap<Entry>,
    entities: HashMap<ObjectId, Entity>,
    meshes: Meshes,
    /// The colliders that are skinned or morphed.
    deformed: BTreeSet<Entity>,
    /// The colliders that were described since the last sync.
    described: Vec<Entity>,
    /// The entities that have since gained or lost a parent, or lost their transform. No tick shows that.
    rearranged: Vec<Entity>,
    /// Transforms that were written no later than this are in the scene.
    synced: Tick,
}

struct Entry {
    description: Description,
    /// `None` until the first sync, and while there is a problem.
    object: Option<ObjectId>,
    /// The object has a shape other than the description's.
    is_reshaped: bool,
    status: Status,
}

impl Colliders {
    /// The library's own scene, for the rest of its queries: batches, contacts, balls, pointers and recorders.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The entity of an object of the [scene](Self::scene).
    pub fn entity(&self, object: ObjectId) -> Option<Entity> {
        self.entities.get(&object).copied()
    }

    /// The object of the [scene](Self::scene) that stands for an entity, or why there is none.
    ///
    /// The id changes if the entity is renamed, or has a problem for a while.
    pub fn object(&self, entity: Entity) -> Result<ObjectId, Problem> {
        let entry = self.entries.get(&entity).ok_or(Problem::NoCollider)?;
        entry.object.ok_or_else(|| entry.status.problem().cloned().unwrap_or(Problem::NotLoaded))
    }

    /// The objects of an entity and its descendants, in the order added.
    pub(crate) fn objects_under(&self, entity: Entity, hierarchy: &Hierarchy<'_, '_>) -> Vec<ObjectId> {
        let family = hierarchy.families(vec![entity]);
        let mut objects: Vec<_> =
            family.iter().filter_map(|member| self.entries.get(member)?.object).collect();
        objects.sort_unstable();
        objects
    }

    /// Takes an entity's object out of the scene, if it has one.
    fn withdraw(&mut self, entity: Entity) {
        if let Some(object) = self.entries.get_mut(&entity).and_then(|entry| entry.object.take()) {
            self.entities.remove(&object);
            self.scene.remove(object).ok();
        }
    }
}
