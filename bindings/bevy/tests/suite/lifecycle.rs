//! Tests adding, changing and removing colliders.

use bevy::ecs::entity_disabling::Disabled;
use bevy_truecast::Reason;

use super::*;

#[test]
fn a_despawned_family_is_gone_at_once_even_without_a_sync() {
    let mut app = app();
    let behind = app.spawn((ball(), at(0.0, 0.0, -5.0)));
    let parent = app.spawn((ball(), children![(ball(), at(0.0, 0.0, 2.0))]));
    assert_eq!(app.first_hit(0.0, 0.0).unwrap().1, 7.0);
    app.edit(parent).despawn();
    let colliders = app.world().resource::<Colliders>();
    assert_eq!(colliders.cast(ray(0.0, 0.0), 99.0, &SpatialFilter::new()).unwrap().entity, behind);
    assert_eq!(colliders.scene().len(), 1);
}

#[test]
fn a_collider_is_replaced_and_removed() {
    let mut app = app();
    let entity = app.spawn(ball());
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 9.0)));
    app.edit(entity).insert(Collider::from(Cuboid::from_length(6.0)));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 7.0)));
    app.edit(entity).remove::<Collider>();
    assert_eq!((app.first_hit(0.0, 0.0), app.problem(entity)), (None, Some(Problem::NoCollider)));
}

#[test]
fn primitives_have_bevys_sizes() {
    let mut app = app();
    let cases: [(Collider, [f32; 2]); 6] = [
        (Sphere::new(2.0).into(), [2.0, 2.0]),
        (Cuboid::new(1.0, 2.0, 3.0).into(), [1.0, 1.5]),
        (Capsule3d::new(0.5, 3.0).into(), [2.0, 0.5]),
        (Cylinder::new(0.5, 3.0).into(), [1.5, 0.5]),
        (Rectangle::new(1.0, 4.0).into(), [2.0, 0.0]),
        (Collider::Plane, [0.0, 10.0]),
    ];
    for (collider, expected) in cases {
        let entity = app.spawn(collider.clone());
        let reach = [Vec3::Y, Vec3::Z].map(|axis| {
            let nearest =
                app.run_query(|spatial| spatial.nearest(axis * 10.0, f32::MAX, &SpatialFilter::new()));
            10.0 - nearest.unwrap().distance
        });
        assert_eq!(reach, expected, "{collider:?}");
        app.edit(entity).despawn();
    }
}

#[test]
fn disabled_entities_are_missed_and_say_so() {
    #[derive(Component, Clone)]
    #[component(storage = "SparseSet")]
    struct Pooled;

    fn check(app: &mut App, marker: impl Component + Clone) {
        let entity = app.spawn(ball());
        assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 9.0)));
        app.edit(entity).insert(marker.clone());
        assert_eq!(app.first_hit(0.0, 0.0), None);
        let why =
            app.run_query(|spatial| spatial.explain(ray(0.0, 0.0), 99.0, &SpatialFilter::new(), entity));
        assert_eq!(why.unwrap().findings[0].reason, Reason::Disabled);
        app.edit(entity).insert(at(0.0, 0.0, 1.0));
        app.update();
        fn remove<C: Component>(mut entity: EntityWorldMut, _: C) {
            entity.remove::<C>();
        }
        remove(app.edit(entity), marker);
        assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 8.0)));
        app.edit(entity).insert(at(0.0, 0.0, 2.0));
        assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 7.0)));
        app.edit(entity).despawn();
    }

    let mut app = bevy::headless();
    app.add_plugins(TruecastPlugin::default()).world_mut().register_disabling_component::<Pooled>();
    app.finish();
    check(&mut app, Disabled);
    check(&mut app, Pooled);
}

#[test]
fn bad_values_are_reported_and_mended_ones_come_back() {
    let mut app = app();
    let entity = app.spawn(Collider::from(Sphere::new(-1.0)));
    assert!(app.problem(entity).unwrap().to_string().contains("radius"));
    app.edit(entity).insert(ball());
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 9.0)));

    app.edit(entity).insert(at(f32::NAN, 0.0, 0.0));
    assert!(matches!(app.problem(entity), Some(Problem::Refused(_))));
    assert_eq!(app.first_hit(0.0, 0.0), None);
    app.edit(entity).insert(Transform::from_scale(Vec3::ZERO));
    assert_eq!((app.first_hit(0.0, 0.0), app.problem(entity)), (None, None));
    app.edit(entity).insert(Transform::from_scale(vec3(1.0, 1.0, -3.0)));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 7.0)));
}

#[test]
fn a_loop_of_parents_is_reported() {
    let mut app = app();
    let first = app.spawn(ball());
    let second = app.spawn((at(0.0, 0.0, 0.0), ChildOf(first)));
    app.edit(first).insert(ChildOf(second));
    assert_eq!(app.problem(first), Some(Problem::HierarchyLoop));
}

#[test]
fn a_server_needs_no_other_plugin_and_may_have_spawned_already() {
    let mut app = App::new();
    let entity = app.spawn(ball());
    app.add_plugins(TruecastPlugin::default()).frames(2);
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 9.0)));
}

#[test]
fn components_are_registered_for_reflection_and_a_clone_is_a_collider_of_its_own() {
    let mut app = app();
    let original = app.spawn((ball(), Walker::default(), ColliderLayers(4)));
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    for name in ["Collider", "ColliderLayers", "Walker", "WalkerState"] {
        let registry = registry.read();
        let component = registry.get_with_short_type_path(name).unwrap().data::<ReflectComponent>().unwrap();
        assert!(component.reflect(app.world().entity(original)).is_some(), "{name}");
    }
    let clone = app.edit(original).clone_and_spawn();
    app.edit(clone).insert(at(5.0, 0.0, 0.0));
    assert_eq!(
        [app.first_hit(0.0, 0.0), app.first_hit(5.0, 0.0)],
        [Some((original, 9.0)), Some((clone, 9.0))]
    );
}

#[test]
fn a_query_without_the_plugin_says_what_to_add() {
    let error = App::new().world_mut().run_system_cached(sync_colliders).unwrap_err();
    assert!(error.to_string().contains("add TruecastPlugin"), "{error}");
}
