//! The systems that step walkers. One computes the steps and a second writes the transforms, because the first reads
//! every `Transform` and so cannot also write them.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;
use truecast::{Filter, motion};

use super::components::{Ground, Step, WalkInput, Walker, WalkerState};
use crate::query::SyncParams;
use crate::{Problem, SpatialQuery};

pub(crate) fn step(
    spatial: SpatialQuery,
    time: Res<Time>,
    mut walkers: Query<(Entity, NameOrEntity, &Walker, &mut WalkInput, &mut WalkerState), With<Transform>>,
) {
    // No time passes in the first frame or in a paused game. A pending jump is kept for a step that takes time.
    if time.delta().is_zero() {
        return;
    }
    for (entity, name, walker, mut input, mut state) in &mut walkers {
        let asked = *input;
        input.set_if_neq(WalkInput { jump: 0.0, launch: None, ..asked });
        let step = advance(&spatial.0, entity, walker, &asked, state.last.as_ref(), time.delta_secs_f64());
        let Some(step) = state.log.report(step, format_args!("walker {name} stands still")) else {
            continue;
        };
        state.ground = step.state.ground.and_then(|ground| {
            let (point, normal) = (ground.point.into(), ground.face_normal.into());
            Some(Ground { entity: spatial.entity(ground.object)?, point, normal })
        });
        state.velocity = step.state.velocity.into();
        state.height = step.state.height as f32;
        state.smoothed_normal = step.state.smoothed_normal.into();
        state.crushed = step.state.crushed;
        state.touching.clear();
        state.touching.extend(step.contacts.iter().filter_map(|contact| spatial.entity(contact.object)));
        state.touching.sort_unstable();
        state.touching.dedup();
        state.last = Some(step);
    }
}

fn advance(
    SyncParams { colliders, hierarchy, .. }: &SyncParams<'_, '_>,
    entity: Entity,
    settings: &Walker,
    asked: &WalkInput,
    last: Option<&Step>,
    seconds: f64,
) -> Result<Step, Problem> {
    let walker = settings.validated()?;
    let parent = hierarchy.world_transforms().of_parent(entity)?;
    let to_world = truecast::Transform::from(parent.affine());
    let to_parent = to_world.try_inverse().ok_or(Problem::FlatParent)?;
    let translation = hierarchy.local(entity).unwrap_or_default().translation;
    let mut state = match last.filter(|last| last.translation == translation) {
        Some(last) => {
            let mut state = last.state;
            if last.parent != parent {
                state.position = to_world.point(translation);
            }
            state
        }
        None => walker.state_at(to_world.point(translation)),
    };
    if let Some(velocity) = asked.launch {
        state = state.launched(velocity);
    }
    let mut input = motion::WalkInput::new(asked.velocity).with_jump(asked.jump.into());
    input.height = asked.height.map(f64::from);

    let (own, mut contacts) = (colliders.objects_under(entity, hierarchy), Vec::new());
    let filter = Filter::new().layers(settings.layers).ignore(&own);
    let state = walker.step(&colliders.scene, &filter, &state, &input, seconds, &mut contacts)?;
    let up = Vec3::from(to_parent.vector(walker.up())).normalize_or_zero();
    let turn = Quat::from_scaled_axis(up * state.turn as f32);
    Ok(Step { walker, state, contacts, parent, translation: to_parent.point(state.position).into(), turn })
}

pub(crate) fn write_transforms(
    time: Res<Time>,
    mut walkers: Query<(&WalkerState, &mut Transform), With<Walker>>,
) {
    if time.delta().is_zero() {
        return;
    }
    for (state, mut transform) in &mut walkers {
        if let Some(step) = state.last.as_ref().filter(|_| state.problem().is_none()) {
            let mut moved = transform.with_translation(step.translation);
            if step.turn != Quat::IDENTITY {
                moved.rotation = (step.turn * moved.rotation).normalize();
            }
            transform.set_if_neq(moved);
        }
    }
}
