//! Tests skinned and morphed meshes.

use bevy::mesh::VertexAttributeValues;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};

use super::*;

/// A square of side two. Its bottom follows joint 0, and its top is shared equally with `top`.
fn flag(top: u16) -> Mesh {
    let mesh = Mesh::from(Rectangle::new(2.0, 2.0));
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let weights =
        positions.iter().map(|it| if it[1] > 0.0 { [0.5, 0.5, 0.0, 0.0] } else { [1.0, 0.0, 0.0, 0.0] });
    let weights: Vec<_> = weights.collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights).with_inserted_attribute(
        Mesh::ATTRIBUTE_JOINT_INDEX,
        VertexAttributeValues::Uint16x4(vec![[0, top, 99, 0]; 4]),
    )
}

/// The first target lifts it by one along Z, and the second by four.
fn with_targets(mesh: Mesh) -> Mesh {
    let target = |z| [MorphAttributes::new(Vec3::Z * z, Vec3::ZERO, Vec3::ZERO); 4];
    mesh.with_morph_targets([target(1.0), target(4.0)].concat())
}

/// The root joint is at the origin, and the tip one unit above it.
fn rig(app: &mut App) -> SkinnedMesh {
    let root = app.spawn(at(0.0, 0.0, 0.0));
    let tip = app.spawn((at(0.0, 1.0, 0.0), ChildOf(root)));
    let mut assets = app.world_mut().resource_mut::<Assets<SkinnedMeshInverseBindposes>>();
    let inverse_bindposes = assets.add(vec![Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)]);
    SkinnedMesh { inverse_bindposes, joints: vec![root, tip] }
}

#[test]
fn a_skin_follows_its_joints_at_once_and_not_its_own_transform() {
    let mut app = app();
    let (mesh, skin, other_skin) = (app.mesh(flag(1)), rig(&mut app), rig(&mut app));
    let entity = app.spawn((Collider::Mesh, Mesh3d(mesh.clone()), skin.clone(), at(50.0, 0.0, 0.0)));
    app.edit(other_skin.joints[0]).insert(at(5.0, 0.0, 0.0));
    let twin = app.spawn((Collider::Mesh, Mesh3d(mesh), other_skin));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 10.0)));

    app.edit(skin.joints[1]).insert(at(0.0, 1.0, 8.0));
    assert_eq!(
        [app.first_hit(0.0, 1.0), app.first_hit(0.0, 0.0)],
        [Some((entity, 6.0)), Some((entity, 8.0))]
    );
    app.edit(skin.joints[0]).insert(at(0.0, 0.0, 1.0));
    assert_eq!([app.first_hit(0.0, 0.0), app.first_hit(5.0, 0.0)], [Some((entity, 7.0)), Some((twin, 10.0))]);

    let mut assets = app.world_mut().resource_mut::<Assets<SkinnedMeshInverseBindposes>>();
    assets.insert(&skin.inverse_bindposes, vec![Mat4::from_translation(Vec3::Z); 2].into()).unwrap();
    app.update();
    assert_eq!(app.first_hit(0.0, -1.0), Some((entity, 8.0)));

    app.edit(skin.joints[1]).despawn();
    assert_eq!(app.problem(entity), Some(Problem::MissingEntity(skin.joints[1])));
    app.edit(entity).remove::<SkinnedMesh>();
    assert_eq!(app.first_hit(50.0, 0.0), Some((entity, 10.0)));
}

#[test]
fn a_vertex_of_a_joint_that_the_skin_lacks_is_reported() {
    let mut app = app();
    let (mesh, skin) = (app.mesh(flag(2)), rig(&mut app));
    let entity = app.spawn((Collider::Mesh, Mesh3d(mesh), skin));
    assert!(app.problem(entity).unwrap().to_string().contains("names a joint"));
}

#[test]
fn morphs_follow_weights_of_either_kind_and_come_before_the_skin() {
    let mut app = app();
    let mesh = app.mesh(with_targets(flag(1)));
    let entity = app.spawn((Collider::Mesh, Mesh3d(mesh), at(0.0, 0.0, -1.0)));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 11.0)));
    app.edit(entity).insert(MeshMorphWeights::Value { weights: vec![1.0, 0.5] });
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 8.0)));

    let owner = app.spawn(MorphWeights::new(vec![0.0, 0.0], None).unwrap());
    app.edit(entity).insert(MeshMorphWeights::Reference(owner));
    for (weight, distance) in [(0.25, Some(10.0)), (f32::NAN, None), (1.0, Some(7.0))] {
        app.edit(owner).get_mut::<MorphWeights>().unwrap().weights_mut()[1] = weight;
        assert_eq!(app.first_hit(0.0, 0.0), Some(entity).zip(distance));
    }

    let skin = rig(&mut app);
    app.edit(skin.joints[0]).insert(Transform::from_scale(Vec3::splat(2.0)));
    app.edit(entity).insert(skin);
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 2.0)));
}

#[test]
fn a_skin_waits_for_its_bind_poses_and_follows_a_new_mesh_and_a_new_parent() {
    let mut app = app();
    let (mesh, mut skin) = (app.mesh(flag(1)), rig(&mut app));
    skin.inverse_bindposes = app.world().resource::<Assets<SkinnedMeshInverseBindposes>>().reserve_handle();
    let entity = app.spawn((Collider::Mesh, Mesh3d(mesh.clone()), skin.clone()));
    app.update();
    assert_eq!(app.problem(entity), Some(Problem::NotLoaded));
    let mut assets = app.world_mut().resource_mut::<Assets<SkinnedMeshInverseBindposes>>();
    assets.insert(&skin.inverse_bindposes, vec![Mat4::IDENTITY; 2].into()).unwrap();
    app.update();
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 10.0)));

    let horse = app.spawn(at(0.0, 0.0, 2.0));
    app.edit(skin.joints[0]).insert(ChildOf(horse));
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 8.0)));
    app.world_mut().resource_mut::<Assets<Mesh>>().get_mut(&mesh).unwrap().translate_by(Vec3::Z);
    app.update();
    assert_eq!(app.first_hit(0.0, 0.0), Some((entity, 7.0)));
}
