//! Tests the picking backend, from pointer input to pointer events.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{NormalizedRenderTarget, RenderTarget};
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput};

use super::*;

struct Fixture {
    app: App,
    camera: Entity,
    window: Entity,
    target: NormalizedRenderTarget,
}

/// The mouse is in the middle of a camera that looks along `ray(0, 0)`.
fn fixture() -> Fixture {
    let mut app = app();
    let camera = app.spawn((bevy::camera(Projection::default()), at(0.0, 0.0, 10.0)));
    let window = app.world_mut().query_filtered::<Entity, With<Window>>().single(app.world()).unwrap();
    app.spawn(PointerId::Mouse);
    let mut fixture =
        Fixture { app, camera, window, target: RenderTarget::default().normalize(Some(window)).unwrap() };
    fixture.send(PointerAction::Move { delta: Vec2::ONE });
    fixture
}

impl Fixture {
    fn send(&mut self, action: PointerAction) {
        let location =
            Location { target: self.target.clone(), position: Vec2::splat(bevy::PIXELS as f32 / 2.0) };
        self.app.world_mut().write_message(PointerInput::new(PointerId::Mouse, location, action));
        self.app.update();
    }

    /// What is hovered in the next frame, nearest first.
    fn next(&mut self) -> Vec<Entity> {
        self.app.update();
        let hovered = &self.app.world().resource::<HoverMap>()[&PointerId::Mouse];
        let mut hits: Vec<_> = hovered.iter().filter(|hit| *hit.0 != self.window).collect();
        hits.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
        hits.into_iter().map(|hit| *hit.0).collect()
    }

    fn settings(&mut self) -> Mut<'_, TruecastPickingSettings> {
        self.app.world_mut().resource_mut()
    }
}

#[test]
fn a_click_reaches_the_parent_of_a_mesh_which_despawns_and_bares_the_next() {
    let mut fixture = fixture();
    let mesh = fixture.app.mesh(Cuboid::from_length(2.0));
    let behind = fixture.app.spawn((ball(), at(0.0, 0.0, -5.0)));
    let parent = fixture.app.spawn((at(0.0, 0.0, 0.0), Visibility::default()));
    let child = fixture.app.spawn((Collider::Mesh, Mesh3d(mesh), ChildOf(parent)));
    fixture.app.edit(parent).observe(move |click: On<Pointer<Click>>, mut commands: Commands| {
        assert_near(click.hit.position.unwrap(), Vec3::Z, 1e-5);
        let hit = click.hit.extra_as::<RayHit>().unwrap();
        assert_eq!((hit.entity, hit.normal, hit.triangle.is_some()), (child, Vec3::Z, true));
        commands.entity(click.entity).despawn();
    });
    fixture.app.update();
    assert_eq!(fixture.next(), [child]);
    fixture.send(PointerAction::Press(PointerButton::Primary));
    fixture.send(PointerAction::Release(PointerButton::Primary));
    assert!(fixture.app.world().get_entity(child).is_err());
    assert_eq!(fixture.next(), [behind]);
}

#[test]
fn picking_sees_moves_of_colliders_and_cameras_that_have_not_propagated() {
    let mut fixture = fixture();
    let [holder, rig] = [(); 2].map(|()| fixture.app.spawn((at(0.0, 0.0, 0.0), Visibility::default())));
    let first = fixture.app.spawn((ball(), ChildOf(holder)));
    let second = fixture.app.spawn((ball(), at(20.0, 0.0, 0.0)));
    assert_eq!(fixture.next(), [first]);
    fixture.app.edit(holder).insert(at(5.0, 0.0, 0.0));
    assert_eq!(fixture.next(), []);
    fixture.app.edit(first).insert(ChildOf(rig));
    assert_eq!(fixture.next(), [first]);
    fixture.app.edit(holder).insert(at(20.0, 0.0, 0.0));
    fixture.app.edit(fixture.camera).insert(ChildOf(holder));
    assert_eq!(fixture.next(), [second]);
}

#[test]
fn a_move_in_update_is_picked_in_the_very_next_frame() {
    let mut fixture = fixture();
    let entity = fixture.app.spawn(ball());
    let hop =
        |mut ball: Single<&mut Transform, With<Collider>>| ball.translation.x = 5.0 - ball.translation.x;
    fixture.app.add_systems(Update, hop);
    assert_eq!([(); 4].map(|()| fixture.next()), [vec![entity], vec![], vec![entity], vec![]]);
}

#[test]
fn pickable_says_what_blocks_and_what_is_hovered() {
    let mut fixture = fixture();
    let [near, middle, _] = [0.0, -3.0, -6.0].map(|z| fixture.app.spawn((ball(), at(0.0, 0.0, z))));
    for (should_block_lower, is_hoverable, expected) in [
        (true, true, vec![near]),
        (false, true, vec![near, middle]),
        (true, false, vec![]),
        (false, false, vec![middle]),
    ] {
        fixture.app.edit(near).insert(Pickable { should_block_lower, is_hoverable });
        assert_eq!(fixture.next(), expected);
    }
}

#[test]
fn what_the_camera_does_not_draw_is_not_picked() {
    let mut fixture = fixture();
    let behind = fixture.app.spawn((ball(), at(0.0, 0.0, -5.0), RenderLayers::from_layers(&[0, 3])));
    let parent = fixture.app.spawn((at(0.0, 0.0, 0.0), Visibility::Hidden));
    let near = fixture.app.spawn((ball(), Visibility::Inherited, ChildOf(parent)));
    fixture.app.update();
    assert_eq!(fixture.next(), [behind]);
    fixture.settings().hidden = true;
    assert_eq!(fixture.next(), [near]);
    fixture.app.edit(fixture.camera).insert(RenderLayers::layer(3));
    assert_eq!(fixture.next(), [behind]);

    fixture.app.edit(behind).insert(Collider::from(Sphere::new(50.0)));
    assert_eq!(fixture.next(), []);
    fixture.settings().back_faces = true;
    assert_eq!(fixture.next(), [behind]);
}

#[test]
fn markers_and_layers_narrow_what_is_picked() {
    let mut fixture = fixture();
    fixture.app.spawn(ball());
    let marked = fixture.app.spawn((ball(), at(0.0, 0.0, -5.0), Pickable::default(), ColliderLayers(2)));
    fixture.app.insert_resource(TruecastPickingSettings { require_markers: true, ..Default::default() });
    assert_eq!(fixture.next(), []);
    fixture.app.edit(fixture.camera).insert(TruecastPickingCamera);
    assert_eq!(fixture.next(), [marked]);
    fixture.settings().layers = 1;
    assert_eq!(fixture.next(), []);
}
