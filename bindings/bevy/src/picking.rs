//! A backend for `bevy_picking`, which casts each pointer's ray at the colliders.

use bevy_app::{App, Plugin, PreUpdate};
use bevy_camera::Camera;
use bevy_camera::visibility::{InheritedVisibility, RenderLayers};
use bevy_ecs::prelude::*;
use bevy_math::Ray3d;
use bevy_picking::backend::ray::RayMap;
use bevy_picking::backend::{HitData, PointerHits};
use bevy_picking::pointer::{PointerId, PointerLocation};
use bevy_picking::{Pickable, PickingSystems};
use bevy_reflect::prelude::*;
use bevy_transform::components::GlobalTransform;

use crate::{Cull, SpatialFilter, SpatialQuery};

/// Sends pointer events to entities that have a [`Collider`](crate::Collider). Add it beside
/// [`TruecastPlugin`](crate::TruecastPlugin).
///
/// Each hit's `extra` is a [`RayHit`](crate::RayHit).
#[doc(alias = "MeshPickingPlugin", alias = "mouse picking")]
#[derive(Clone, Copy, Debug, Default)]
pub struct TruecastPickingPlugin;

impl Plugin for TruecastPickingPlugin {
    fn build(&self, app: &mut App) {
        let has_rays = |rays: Option<Res<RayMap>>| rays.is_some_and(|rays| !rays.map.is_empty());
        app.init_resource::<TruecastPickingSettings>()
            .register_type::<(TruecastPickingSettings, TruecastPickingCamera)>()
            .add_systems(PreUpdate, pick.run_if(has_rays).in_set(PickingSystems::Backend));
    }
}

/// What pointers can pick.
#[derive(Resource, Clone, Copy, Debug, Reflect)]
#[reflect(Resource, Clone, Debug, Default)]
pub struct TruecastPickingSettings {
    /// Whether to pick only entities with `Pickable`, and only through cameras with [`TruecastPickingCamera`]. Off by
    /// default.
    pub require_markers: bool,
    /// Whether to pick hidden colliders too. Off by default.
    pub hidden: bool,
    /// Whether to pick back faces, which Bevy does not draw by default. Off by default.
    pub back_faces: bool,
    /// The [layers](crate::ColliderLayers) to pick. All by default.
    pub layers: u32,
}

impl Default for TruecastPickingSettings {
    fn default() -> Self {
        Self { require_markers: false, hidden: false, back_faces: false, layers: u32::MAX }
    }
}

/// Marks a camera that picks under [`TruecastPickingSettings::require_markers`].
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct TruecastPickingCamera;

fn pick(
    spatial: SpatialQuery,
    settings: Res<TruecastPickingSettings>,
    rays: Res<RayMap>,
    pointers: Query<(&PointerId, &PointerLocation)>,
    cameras: Query<(&Camera, &GlobalTransform, Option<&RenderLayers>, Has<TruecastPickingCamera>)>,
    targets: Query<(Option<&Pickable>, Option<&InheritedVisibility>, Option<&RenderLayers>)>,
    mut messages: MessageWriter<PointerHits>,
) {
    for (id, &(mut ray)) in rays.iter() {
        let Ok((camera, propagated, camera_layers, is_marked)) = cameras.get(id.camera) else { continue };
        if settings.require_markers && !is_marked {
            continue;
        }
        if let Some(now) = spatial.transform(id.camera).filter(|now| now != propagated) {
            let pointer = pointers.iter().find(|pointer| *pointer.0 == id.pointer);
            ray = pointer
                .and_then(|pointer| recompute_ray(ray, camera, pointer.1, propagated, &now))
                .unwrap_or(ray);
        }
        let can_be_picked = |entity| {
            targets.get(entity).is_ok_and(|(pickable, visibility, layers)| {
                pickable.map_or(!settings.require_markers, |pickable| *pickable != Pickable::IGNORE)
                    && (settings.hidden || visibility.is_none_or(|visibility| visibility.get()))
                    && camera_layers.unwrap_or_default().intersects(layers.unwrap_or_default())
            })
        };
        let cull = if settings.back_faces { Cull::None } else { Cull::Back };
        let filter = SpatialFilter::new().layers(settings.layers).cull(cull).predicate(&can_be_picked);

        let (mut picks, mut passed) = (Vec::new(), Vec::new());
        while let Some(hit) = spatial.cast(ray, f32::INFINITY, &filter.ignore(&passed)) {
            let data =
                HitData::new_with_extra(id.camera, hit.distance, Some(hit.point), Some(hit.normal), hit);
            picks.push((hit.entity, data));
            if !matches!(targets.get(hit.entity), Ok((Some(Pickable { should_block_lower: false, .. }), ..)))
            {
                break;
            }
            passed.push(hit.entity);
        }
        if !picks.is_empty() {
            messages.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}

/// Recomputes a pointer's ray from the camera's present transform. Bevy computes it from `GlobalTransform`, which is
/// stale if the camera has moved since the last `PostUpdate`. Returns `None` for a ray that was put in the `RayMap`
/// in some other way, such as that of a hand in VR.
fn recompute_ray(
    ray: Ray3d,
    camera: &Camera,
    pointer: &PointerLocation,
    propagated: &GlobalTransform,
    now: &GlobalTransform,
) -> Option<Ray3d> {
    let position = pointer.location()?.position;
    camera.viewport_to_world(propagated, position).ok().filter(|&stale| stale == ray)?;
    camera.viewport_to_world(now, position).ok()
}
