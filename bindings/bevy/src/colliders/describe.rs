//! Reads an entity's components and assets into the description of its collider, which is everything but its
//! transform.

use std::sync::Arc;

use bevy_asset::{AssetId, Assets};
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Mesh, Mesh3d};

use super::deform::Deformer;
use super::meshes::MeshData;
use super::resource::{ColliderEntry, ColliderShape, Colliders, Description};
use crate::problem::ProblemLog;
use crate::{Collider, ColliderLayers, Problem};

/// Updates an entity's entry from the world. The entry is removed if the entity is no longer a collider, or no longer
/// exists.
pub(super) fn describe(world: &mut World, entity: Entity) {
    let asset = world.get_entity(entity).ok().and_then(|entity| match entity.get::<Collider>()? {
        Collider::Mesh | Collider::Hull => entity.get::<Mesh3d>().map(|mesh| mesh.id()),
        Collider::Proxy(handle) => Some(handle.id()),
        _ => None,
    });
    let source = asset.and_then(|asset| source(world, asset));
    let description = world.get_entity(entity).ok().and_then(|found| {
        let mut disabling =
            world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(|it| it.disabling_ids());
        Some(Description {
            geometry: geometry(world, found, found.get::<Collider>()?, source),
            name: found.get::<Name>().map_or_else(|| entity.to_string(), |name| format!("{name} ({entity})")),
            layers: found.get::<ColliderLayers>().copied().unwrap_or_default().0,
            is_enabled: !disabling.any(|component| found.contains_id(component)),
            asset,
        })
    });
    if let Some(mut colliders) = world.get_resource_mut::<Colliders>() {
        match description {
            Some(description) => colliders.insert_entry(entity, description),
            None => colliders.remove_entry(entity),
        }
    }
}

fn source(world: &mut World, asset: AssetId<Mesh>) -> Option<Result<Arc<MeshData>, Problem>> {
    let known = world.get_resource::<Colliders>()?.meshes.get(&asset);
    if let Some(known) = known.filter(|known| !matches!(known, Err(Problem::NotLoaded))) {
        return Some(known.clone());
    }
    let source =
        MeshData::read(world.get_resource::<Assets<Mesh>>().and_then(|assets| assets.get(asset)), None);
    world.get_resource_mut::<Colliders>()?.meshes.insert(asset, source.clone());
    Some(source)
}

fn geometry(
    world: &World,
    entity: EntityRef<'_>,
    collider: &Collider,
    source: Option<Result<Arc<MeshData>, Problem>>,
) -> Result<ColliderShape, Problem> {
    let source = source.unwrap_or(Err(Problem::NoMesh));
    let source = match collider {
        Collider::Mesh | Collider::Proxy(_) => source?,
        Collider::Hull => return source?.hull().map(ColliderShape::Fixed),
        _ => return collider.shape().map(ColliderShape::Fixed),
    };
    let skin = match entity.get::<SkinnedMesh>().filter(|_| !source.influences.is_empty()) {
        Some(skin) => {
            let assets = world.get_resource::<Assets<SkinnedMeshInverseBindposes>>();
            let bind_poses = assets.and_then(|assets| assets.get(&skin.inverse_bindposes));
            Some((&skin.joints[..], &bind_poses.ok_or(Problem::NotLoaded)?[..]))
        }
        None if source.displacements.is_empty() => return Ok(ColliderShape::Mesh(source)),
        None => None,
    };
    Deformer::new(source, skin).map(ColliderShape::Deformed)
}

impl Colliders {
    fn insert_entry(&mut self, entity: Entity, new: Description) {
        match new.geometry {
            Ok(ColliderShape::Deformed(_)) => self.deformed.insert(entity),
            _ => self.deformed.remove(&entity),
        };
        self.described.push(entity);
        let Some(entry) = self.entries.get_mut(&entity) else {
            let entry = ColliderEntry {
                description: new,
                object: None,
                has_new_shape: false,
                log: ProblemLog::default(),
            };
            self.entries.insert(entity, entry);
            return;
        };
        let old = std::mem::replace(&mut entry.description, new);
        entry.has_new_shape |= match (&old.geometry, &entry.description.geometry) {
            (Ok(ColliderShape::Mesh(old)), Ok(ColliderShape::Mesh(new))) => !Arc::ptr_eq(old, new),
            _ => true,
        };
        // The library cannot rename an object, so it is removed here and added again by the next sync.
        if old.name != entry.description.name {
            self.remove_object(entity);
        }
    }

    fn remove_entry(&mut self, entity: Entity) {
        self.remove_object(entity);
        self.entries.remove(&entity);
        self.deformed.remove(&entity);
    }
}
