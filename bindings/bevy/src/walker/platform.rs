//! Moving platforms: tells the scene how each has moved since the walkers' last step.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_reflect::prelude::*;
use bevy_time::Time;
use truecast::{Motion, ObjectId, Transform};

use crate::SpatialQuery;
use crate::query::SyncParams;

/// Makes the colliders of this entity and its descendants carry, turn and push walkers as they move.
///
/// Move it by its own `Transform` or an ancestor's. A collider without this component is treated as teleporting when
/// it moves.
#[doc(alias = "moving platform", alias = "kinematic body")]
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct Platform;

/// A run condition that stays true for one run after the last platform is gone, so that its motion is cleared.
pub(crate) fn has_or_had_platforms(platforms: Query<(), With<Platform>>, mut has: Local<bool>) -> bool {
    std::mem::replace(&mut *has, !platforms.is_empty()) || *has
}

pub(crate) fn set_platform_motions(
    mut spatial: SpatialQuery,
    time: Res<Time>,
    platforms: Query<Entity, With<Platform>>,
    mut last: Local<HashMap<ObjectId, Transform>>,
) {
    if time.delta().is_zero() {
        return;
    }
    let SyncParams { colliders, hierarchy, .. } = &mut spatial.0;
    let objects: Vec<_> = platforms.iter().flat_map(|it| colliders.objects_under(it, hierarchy)).collect();
    let scene = &mut colliders.bypass_change_detection().scene;
    let earlier = std::mem::take(&mut *last);
    for &object in earlier.keys() {
        scene.set_motion(object, None).ok();
    }
    for object in objects {
        let Some(&now) = scene.get(object).map(|object| object.transform()) else { continue };
        last.insert(object, now);
        if let Some(&then) = earlier.get(&object).filter(|&&then| then != now) {
            // `Motion::new` refuses a change of scale, which is not a rigid motion. The move then counts as a
            // teleport.
            scene.set_motion(object, Motion::new(then, now, time.delta_secs_f64()).ok()).ok();
        }
    }
}
