//! Tests the gizmo lines that reach Bevy's renderer.

use std::any::TypeId;

use bevy::gizmos::GizmoHandles;
use bevy_truecast::TruecastGizmos;

use super::*;

/// The ends of the lines that a group draws in the next frame.
fn drawn<Group: 'static>(app: &mut App) -> Vec<Vec3> {
    app.update();
    let handle = app.world().resource::<GizmoHandles>().handles()[&TypeId::of::<Group>()].as_ref();
    let asset = handle.and_then(|handle| app.world().resource::<Assets<GizmoAsset>>().get(handle));
    asset.map_or(Vec::new(), |asset| asset.buffer().list_positions.clone())
}

#[test]
fn what_is_marked_is_drawn_where_it_is_in_that_frame() {
    let mut app = app();
    app.spawn(bevy::camera(Projection::default()));
    let cube = app.spawn(Collider::from(Cuboid::from_length(2.0)));
    app.spawn((Walker::default(), at(20.0, 0.0, 0.0)));
    app.spawn(Billboard { offset: Vec3::Z * -20.0, ..Billboard::default() });
    assert_eq!(drawn::<TruecastGizmos>(&mut app), []);

    app.edit(cube).insert((ShowGizmo, at(5.0, 0.0, 0.0)));
    let ends = drawn::<TruecastGizmos>(&mut app);
    assert_eq!(ends.len(), 24);
    assert!(ends.iter().all(|&end| (end - Vec3::X * 5.0).abs() == Vec3::ONE));

    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<TruecastGizmos>().1.draw_all = true;
    let ends = drawn::<TruecastGizmos>(&mut app);
    assert!(ends.iter().any(|end| end.x > 19.0) && ends.iter().any(|end| end.z < -19.0));
}

#[test]
fn an_explanation_draws_the_gap() {
    let mut app = app();
    let entity = app.spawn(ball());
    app.add_systems(Update, move |spatial: SpatialQuery, mut gizmos: Gizmos| {
        gizmos
            .truecast(&spatial.explain(ray(1.25, 0.0), 99.0, &SpatialFilter::new(), entity).unwrap().gizmos);
    });
    let ends = drawn::<DefaultGizmoConfigGroup>(&mut app);
    let gap = [Vec3::X, Vec3::X * 1.25];
    assert!(ends.chunks(2).any(|line| gap.iter().all(|end| line.iter().any(|it| it.distance(*end) < 1e-4))));
}

#[test]
fn a_walker_or_a_billboard_that_is_removed_is_no_longer_drawn() {
    let mut app = app();
    app.spawn((bevy::camera(Projection::default()), at(0.0, 0.0, 10.0)));
    let cube = Collider::from(Cuboid::default());
    let entity = app.spawn((cube, ShowGizmo, Walker::default(), Billboard::default()));
    assert!(drawn::<TruecastGizmos>(&mut app).len() > 24);
    app.edit(entity).remove::<(Walker, Billboard)>();
    assert_eq!(drawn::<TruecastGizmos>(&mut app).len(), 24);
}
