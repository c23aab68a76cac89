//! Computes world transforms from `Transform` and `ChildOf`. `GlobalTransform` is not used, because it is out of date
//! until `PostUpdate`.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::Problem;

/// A longer chain of ancestors is taken to be a cycle, which Bevy does not forbid.
const MAX_DEPTH: usize = 1 << 16;

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    /// The filter means `Allow<Disabled>`, but is written in a form that `contiguous_iter` accepts.
    transforms: Query<'w, 's, (Entity, Ref<'static, Transform>), Or<(With<Disabled>, Without<Disabled>)>>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
}

impl Hierarchy<'_, '_> {
    pub(crate) fn local(&self, entity: Entity) -> Option<Transform> {
        self.transforms.get(entity).ok().map(|(_, transform)| *transform)
    }

    pub(crate) fn parent(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }

    /// Appends the entities whose own `Transform` was written after `since`.
    pub(crate) fn collect_changed(&self, since: Tick, now: Tick, entities: &mut Vec<Entity>) {
        let is_new = |tick: Tick| tick.is_newer_than(since, now);
        // This loop is the whole cost of syncing a still scene, so it reads only each table's column of change ticks.
        if let Ok(tables) = self.transforms.contiguous_iter() {
            for (rows, transforms) in tables {
                let ticks = transforms.changed_ticks_slice();
                if ticks.iter().fold(false, |any, &tick| any | is_new(tick)) {
                    entities.extend(rows.iter().zip(ticks).filter(|row| is_new(*row.1)).map(|row| *row.0));
                }
            }
        } else {
            entities
                .extend(self.transforms.iter().filter(|row| is_new(row.1.last_changed())).map(|row| row.0));
        }
    }

    /// Returns the given entities and all their descendants.
    pub(crate) fn with_descendants(&self, mut roots: Vec<Entity>) -> EntityHashSet {
        let mut found = EntityHashSet::with_capacity(roots.len());
        while let Some(entity) = roots.pop() {
            if found.insert(entity)
                && let Ok(children) = self.children.get(entity)
            {
                roots.extend(children);
            }
        }
        found
    }

    pub(crate) fn world_transforms(&self) -> WorldTransforms<'_> {
        WorldTransforms { hierarchy: self, known: EntityHashMap::new(), unknown: Vec::new() }
    }
}

/// Computes world transforms, and caches those of ancestors for their other descendants.
pub(crate) struct WorldTransforms<'a> {
    hierarchy: &'a Hierarchy<'a, 'a>,
    known: EntityHashMap<GlobalTransform>,
    unknown: Vec<Entity>,
}

impl WorldTransforms<'_> {
    /// Computes an entity's world transform. It multiplies from the root down in `f32`, as Bevy does, so the result
    /// is bit-identical to what `GlobalTransform` will be.
    pub(crate) fn of(&mut self, entity: Entity) -> Result<GlobalTransform, Problem> {
        Ok(self.of_parent(entity)?.mul_transform(self.hierarchy.local(entity).unwrap_or_default()))
    }

    pub(crate) fn of_existing(&mut self, entity: Entity) -> Result<GlobalTransform, Problem> {
        self.hierarchy.local(entity).ok_or(Problem::MissingEntity(entity))?;
        self.of(entity)
    }

    /// Computes the world transform of an entity's parent, which is the identity if it has none.
    pub(crate) fn of_parent(&mut self, entity: Entity) -> Result<GlobalTransform, Problem> {
        let (mut pose, mut next) = (GlobalTransform::IDENTITY, self.hierarchy.parent(entity));
        self.unknown.clear();
        while let Some(ancestor) = next {
            if let Some(&known) = self.known.get(&ancestor) {
                pose = known;
                break;
            }
            if self.unknown.len() == MAX_DEPTH {
                return Err(Problem::HierarchyLoop);
            }
            self.unknown.push(ancestor);
            next = self.hierarchy.parent(ancestor);
        }
        for &ancestor in self.unknown.iter().rev() {
            pose = pose.mul_transform(self.hierarchy.local(ancestor).unwrap_or_default());
            self.known.insert(ancestor, pose);
        }
        Ok(pose)
    }
}
