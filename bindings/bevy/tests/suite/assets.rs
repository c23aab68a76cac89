//! Tests meshes of every kind, and assets that load late, change or are removed.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};

use super::*;

fn cube(side: f32) -> Mesh {
    Cuboid::from_length(side).into()
}

fn meshes(app: &mut App) -> Mut<'_, Assets<Mesh>> {
    app.world_mut().resource_mut()
}

fn raw(topology: PrimitiveTopology, corners: &[[f32; 2]], indices: Option<Indices>) -> Mesh {
    let positions: Vec<_> = corners.iter().map(|&[x, y]| [x, y, 0.0]).collect();
    let mut mesh = Mesh::new(topology, RenderAssetUsages::default());
    mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, positions);
    indices.into_iter().for_each(|indices| mesh.insert_indices(indices));
    mesh
}

#[test]
fn a_mesh_loads_late_changes_goes_and_comes_back() {
    let mut app = app();
    let handle = meshes(&mut app).reserve_handle();
    let entities = [0.0, 9.0].map(|x| app.spawn((Collider::Mesh, Mesh3d(handle.clone()), at(x, 0.0, 0.0))));
    let check = |app: &mut App, distance: Option<f32>| {
        app.update();
        assert_eq!(
            [app.first_hit(0.0, 0.0), app.first_hit(9.0, 0.0)],
            entities.map(|it| Some(it).zip(distance))
        );
        assert_eq!(app.problem(entities[0]), distance.is_none().then_some(Problem::NotLoaded));
    };
    check(&mut app, None);
    meshes(&mut app).insert(&handle, cube(2.0)).unwrap();
    check(&mut app, Some(9.0));
    meshes(&mut app).get_mut(&handle).unwrap().translate_by(Vec3::Z * 3.0);
    check(&mut app, Some(6.0));
    meshes(&mut app).insert(&handle, Rectangle::new(1.0, 1.0).into()).unwrap();
    check(&mut app, Some(10.0));
    meshes(&mut app).remove(&handle);
    check(&mut app, None);
    meshes(&mut app).insert(&handle, cube(4.0)).unwrap();
    check(&mut app, Some(8.0));
}

#[test]
fn the_collider_follows_the_entitys_mesh_component() {
    let mut app = app();
    let [small, large] = [2.0, 4.0].map(|side| app.mesh(cube(side)));
    let entity = app.spawn(Collider::Mesh);
    assert_eq!(app.problem(entity), Some(Problem::NoMesh));
    app.edit(entity).insert(Mesh3d(small.clone()));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 9.0)));
    app.edit(entity).get_mut::<Mesh3d>().unwrap().0 = large;
    app.update();
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 8.0)));
    app.edit(entity).remove::<Mesh3d>();
    assert_eq!(app.first_hit(0.0, 0.0), None);
    app.edit(entity).insert(Collider::Proxy(small));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 9.0)));
}

#[test]
fn a_system_can_query_and_add_meshes_that_the_next_one_hits() {
    let mut app = app();
    app.register_required_components::<Mesh3d, Collider>();
    let add = |_: SpatialQuery, mut meshes: ResMut<Assets<Mesh>>, mut commands: Commands| {
        commands.spawn(Mesh3d(meshes.add(cube(2.0))));
    };
    app.world_mut().run_system_cached(add).unwrap();
    assert_eq!(app.first_hit(0.0, 0.0).unwrap().1, 9.0);
}

#[test]
fn entities_with_one_mesh_share_its_tree() {
    let bytes = |count: u8| {
        let mut app = app();
        let mesh = app.mesh(Sphere::new(1.0).mesh().uv(64, 64));
        for number in 0..count {
            app.spawn((Collider::Mesh, Mesh3d(mesh.clone()), at(3.0 * f32::from(number), 0.0, 0.0)));
        }
        assert!(app.first_hit(3.0 * f32::from(count - 1), 0.0).is_some());
        app.run_query(|spatial| spatial.scene().memory_bytes())
    };
    assert!(bytes(50) < bytes(1) * 5 / 4);
}

#[test]
fn the_pieces_of_a_level_move_apart_and_a_bad_one_spoils_no_other() {
    for is_spoilt in [false, true] {
        let mut app = app();
        let [first, second, third] = [0.0, 3.0, if is_spoilt { f32::NAN } else { 6.0 }].map(|x| {
            let mesh = app.mesh(cube(2.0));
            app.spawn((Collider::Mesh, Mesh3d(mesh), at(x, 0.0, 0.0)))
        });
        assert_eq!(app.problem(third).is_some(), is_spoilt);
        app.edit(first).insert(at(0.0, 0.0, 1.0));
        assert_eq!(
            [app.first_hit(0.0, 0.0), app.first_hit(3.0, 0.0)],
            [Some((first, 8.0)), Some((second, 9.0))]
        );
    }
}

#[test]
fn lists_and_strips_face_forward_in_every_index_format() {
    use PrimitiveTopology::{TriangleList, TriangleStrip};
    // Two squares side by side, with a gap between them.
    let corners =
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [2.0, 0.0], [3.0, 0.0], [2.0, 1.0], [3.0, 1.0]];
    let list = [0u16, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7];
    let both = [Some(0), Some(1), None, Some(2), Some(3)];
    let cases = [
        (raw(TriangleList, &corners, Some(Indices::U16(list.to_vec()))), both),
        (raw(TriangleList, &corners, Some(Indices::U32(list.map(u32::from).to_vec()))), both),
        (raw(TriangleList, &list.map(|corner| corners[usize::from(corner)]), None), both),
        (raw(TriangleStrip, &corners, Some(Indices::U16(vec![0, 1, 2, 3, u16::MAX, 4, 5, 6, 7]))), both),
        (raw(TriangleStrip, &corners, Some(Indices::U32(vec![0, 1, 2, 3, u32::MAX, 4, 5, 6, 7]))), both),
        (raw(TriangleStrip, &corners[..4], None), [Some(0), Some(1), None, None, None]),
        (raw(TriangleList, &corners[..5], None), [Some(0), None, None, None, None]),
    ];
    let mut app = app();
    for (number, (mesh, expected)) in cases.into_iter().enumerate() {
        let mesh = app.mesh(mesh);
        let entity = app.spawn(Collider::Proxy(mesh));
        let found = [0.25, 0.75, 1.5, 2.25, 2.75].map(|x| {
            app.run_query(|spatial| spatial.cast(ray(x, 0.5), 99.0, &SpatialFilter::new().cull(Cull::Back)))?
                .triangle
        });
        assert_eq!(found, expected, "case {number}");
        app.edit(entity).despawn();
    }
}

#[test]
fn meshes_that_cannot_be_hit_say_why() {
    use PrimitiveTopology::{LineList, LineStrip, PointList, TriangleList};
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let mut taken = cube(1.0);
    taken.take_gpu_data().unwrap();
    let cases = [
        (raw(PointList, &corners, None), "lines or points"),
        (raw(LineList, &corners, None), "lines or points"),
        (raw(LineStrip, &corners, None), "lines or points"),
        (raw(TriangleList, &corners, Some(Indices::U16(vec![0, 1, 7]))), "7"),
        (raw(TriangleList, &[[f32::NAN; 2]; 3], None), "vertex 0"),
        (Mesh::new(TriangleList, RenderAssetUsages::default()), "no positions"),
        (taken, "MAIN_WORLD"),
    ];
    let mut app = app();
    for (mesh, expected) in cases {
        let mesh = app.mesh(mesh);
        let entity = app.spawn(Collider::Proxy(mesh));
        app.update();
        let problem = app.problem(entity).unwrap().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_mesh_that_was_read_outlives_its_move_to_the_renderer() {
    let mut app = app();
    let mesh = app.mesh(cube(2.0));
    let first = app.spawn(Collider::Proxy(mesh.clone()));
    app.update();
    meshes(&mut app).get_mut(&mesh).unwrap().take_gpu_data().unwrap();
    app.edit(first).despawn();
    app.update();
    let second = app.spawn(Collider::Proxy(mesh));
    assert_eq!(app.first_hit(0.0, 0.0), Some((second, 9.0)));
}

#[test]
fn a_hull_fills_a_ring() {
    let mut app = app();
    let mesh = app.mesh(Torus::new(1.0, 2.0));
    let entity = app.spawn((Collider::Mesh, Mesh3d(mesh), Transform::default().looking_to(Dir3::Y, Dir3::Z)));
    assert_eq!(app.first_hit(0.0, 0.0), None);
    app.edit(entity).insert(Collider::Hull);
    assert!((app.first_hit(0.0, 0.0).unwrap().1 - 9.5).abs() < 1e-5);
}

#[test]
fn an_empty_mesh_is_no_fault_and_is_hit_once_it_is_filled() {
    let mut app = app();
    let mesh = app.mesh(raw(PrimitiveTopology::TriangleList, &[], None));
    let chunk = app.spawn((Collider::Mesh, Mesh3d(mesh.clone())));
    assert_eq!((app.first_hit(0.0, 0.0), app.problem(chunk)), (None, None));
    meshes(&mut app).insert(&mesh, cube(2.0)).unwrap();
    app.update();
    assert_eq!(app.first_hit(0.0, 0.0), Some((chunk, 9.0)));
}
