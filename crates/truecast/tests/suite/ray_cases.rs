//! Small inputs on which common ray casters give wrong answers, each checked against the right one.

use std::sync::atomic::{AtomicUsize, Ordering};

use truecast::CrossingKind::{Enter, Exit, Touch};
use truecast::{
    Candidate, Channel, Cull, Error, Filter, HitList, Keep, Mesh, Object, Quat, Response, Scene, Shape,
    Transform, Vec3,
};

use crate::support::{
    all, assert_near, assert_near_point, ball_at, contacts, distance, first, placed, ray, rounded_to_f32,
    scene_of, scene_of_shape, soups,
};

const SQUARE: [[f32; 3]; 5] = [[0., 0., 0.], [3., 0., 0.], [3., 3., 0.], [0., 3., 0.], [1., 1., 0.]];

fn box_at(center: [f64; 3], side: f64) -> Object {
    placed(Shape::cuboid([side; 3]).unwrap(), Transform::from_translation(center))
}

#[test]
fn a_ray_does_not_slip_through_a_shared_edge() {
    let scene = scene_of_shape(Mesh::new(SQUARE.to_vec(), vec![[1, 2, 0], [3, 0, 2]]).unwrap());
    let direction = rounded_to_f32(Vec3::new(6.0, 4.0, -1.0) / 53f64.sqrt());
    assert_near(distance(&scene, &ray([-4.0, -2.0, 1.0], direction)).unwrap(), 53f64.sqrt(), 1e-6);
}

#[test]
fn a_ray_does_not_slip_through_a_shared_corner() {
    let scene =
        scene_of_shape(Mesh::new(SQUARE.to_vec(), vec![[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]).unwrap());
    let direction = Vec3::new(5.0, 4.0, -3.0);
    for direction in [direction, rounded_to_f32(direction / 50f64.sqrt())] {
        assert_near(distance(&scene, &ray([-4.0, -3.0, 3.0], direction)).unwrap(), 50f64.sqrt(), 1e-6);
    }
}

#[test]
fn a_crossing_on_an_edge_is_reported_once() {
    let scene = scene_of_shape(soups::mesh(&soups::cube()));
    assert_eq!(contacts(&scene, &ray([0.0, 0.0, 5.0], -Vec3::Z)), [(Enter, 4.0), (Exit, 6.0)]);
}

#[test]
fn a_graze_is_not_a_crossing() {
    let (scene, solid) = (scene_of_shape(soups::mesh(&soups::octahedron(0))), Filter::new().solid(true));
    let (grazing, from_inside) = (ray([-3.0, 0.5, 0.5], Vec3::X), ray(Vec3::ZERO, Vec3::X));
    assert_eq!(contacts(&scene, &grazing), [(Touch, 3.0)]);
    assert!(!scene.cast(&grazing, &solid).unwrap().started_inside);
    assert_eq!(contacts(&scene, &from_inside), [(Exit, 1.0)]);
    assert!(scene.cast(&from_inside, &solid).unwrap().started_inside);
}

#[test]
fn a_ray_that_lies_in_a_box_face_hits_it() {
    let meshes = [Vec3::ZERO, Vec3::X].map(|cell| Object::new("", soups::mesh(&soups::cubes(&[cell]))));
    for scene in [scene_of([box_at([0.5; 3], 1.0), box_at([1.5, 0.5, 0.5], 1.0)]), scene_of(meshes)] {
        for (x, y) in [(0.0, 0.0), (-0.0, 0.0), (0.0, -0.0), (-0.0, -0.0)] {
            assert_eq!(contacts(&scene, &ray([1.0, 0.5, 5.0], [x, y, -1.0])).len(), 2);
            assert_eq!(distance(&scene, &ray([1.0, 0.5, 5.0], [x, y, -1.0])), Some(4.0));
            assert_eq!(distance(&scene, &ray([2.5, 0.5, 5.0], [x, y, -1.0])), None);
        }
    }
}

#[test]
fn a_small_triangle_is_hit_at_any_scale() {
    for scale in [1e-25, 1e-9, 1.0, 1e9, 1e29] {
        let scene = scene_of_shape(
            Shape::triangle(Vec3::ZERO, Vec3::X * 1e-4 * scale, Vec3::Y * 1e-4 * scale).unwrap(),
        );
        let hit = first(&scene, &ray(Vec3::new(2.5e-5, 2.5e-5, 1.0) * scale, -Vec3::Z)).unwrap();
        assert_near(hit.distance / scale, 1.0, 1e-15);
        hit.barycentrics.into_iter().for_each(|weight| assert_near(weight, 0.25, 1e-15));
    }
}

#[test]
fn every_shape_treats_an_origin_inside_it_alike() {
    let shapes = [
        (Shape::cylinder(1.0, 4.0).unwrap(), 0.5, 1.5),
        (Shape::sphere(1.0).unwrap(), 0.0, 1.0),
        (Shape::capsule(1.0, 4.0).unwrap(), 0.5, 1.5),
        (Shape::cuboid([2.0, 4.0, 2.0]).unwrap(), 0.5, 1.5),
        (Shape::plane(), -1.5, 1.5),
        (soups::mesh(&soups::cube()).into(), 0.5, 0.5),
    ];
    for (shape, height, exit_distance) in shapes {
        let (scene, ray) = (scene_of_shape(shape), ray([0.0, height, 0.0], Vec3::Y));
        let solid = scene.cast(&ray, &Filter::new().solid(true)).unwrap();
        assert_eq!((solid.distance, solid.started_inside), (0.0, true));
        let hit = first(&scene, &ray).unwrap();
        assert_eq!((hit.normal, hit.front, hit.started_inside), (Vec3::Y, false, false));
        assert_eq!(contacts(&scene, &ray), [(Exit, exit_distance)]);
    }
}

#[test]
fn mirroring_keeps_the_front_in_front() {
    let triangle = Shape::triangle([1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0, 0.0, 1.0]).unwrap();
    let scene = scene_of([placed(triangle, Transform::from_scale([-1.0, 1.0, 1.0]))]);
    let hit = scene.cast(&ray([-5.0, 0.25, 0.25], Vec3::X), &Filter::new().cull(Cull::Back)).unwrap();
    assert_eq!((hit.distance, hit.front, hit.normal), (4.0, true, -Vec3::X));
}

#[test]
fn distances_on_a_stretched_object_are_in_world_units() {
    let stretch = Transform::from_parts([10.0, 0.0, 0.0], Quat::IDENTITY, [4.0, 1.0, 1.0]);
    let scene = scene_of([placed(Shape::sphere(1.0).unwrap(), stretch), ball_at([4.0, 0.0, 0.0], 1.0)]);
    let ray = ray(Vec3::ZERO, Vec3::X);
    assert_eq!(contacts(&scene, &ray), [(Enter, 3.0), (Exit, 5.0), (Enter, 6.0), (Exit, 14.0)]);
    assert_eq!(contacts(&scene, &ray.with_max(5.0).unwrap()), [(Enter, 3.0), (Exit, 5.0)]);
}

#[test]
fn normals_stay_perpendicular_to_a_sheared_surface() {
    let turn = Quat::from_axis_angle(Vec3::Z, 45f64.to_radians()).unwrap();
    let shear = Transform::from_scale([2.0, 1.0, 1.0]) * Transform::from_rotation(turn);
    for cube in [Shape::cuboid([2.0; 3]).unwrap(), soups::mesh(&soups::cube()).into()] {
        let hit = first(&scene_of([placed(cube, shear)]), &ray([5.0, 0.5, 0.0], -Vec3::X)).unwrap();
        assert_near(hit.distance, 6.0 - 8f64.sqrt(), 1e-14);
        assert_near_point(hit.normal, Vec3::new(1.0, 2.0, 0.0) / 5f64.sqrt(), 1e-14);
    }
}

#[test]
fn a_ray_that_leaves_a_surface_does_not_hit_it() {
    let slope = Shape::triangle(Vec3::ZERO, [3.0, 0.0, 1.0], [0.0, 3.0, 1.0]).unwrap();
    let ceiling =
        placed(Shape::rectangle([20.0, 20.0]).unwrap(), Transform::from_translation([0.0, 0.0, 2.0]));
    let scene = scene_of([Object::new("slope", slope), ceiling]);
    let (origin, direction) = (rounded_to_f32([1.0, 1.5, 5.0 / 6.0].into()), Vec3::new(-1.0, -1.0, 3.0));
    let self_hit = first(&scene, &ray(origin, direction)).unwrap();
    assert_near(self_hit.distance, 1.8e-8, 1e-9);

    let source = [scene.find("slope").unwrap()];
    let ignoring = scene.cast(&ray(origin, direction), &Filter::new().ignore(&source));
    assert_near(ignoring.unwrap().distance, 1.2898, 1e-4);
    assert_near(distance(&scene, &self_hit.spawn(direction).unwrap()).unwrap(), 1.2898, 1e-4);
}

#[test]
fn the_next_query_sees_a_move_an_insert_or_a_removal() {
    let mut scene = Scene::new();
    let seen = |scene: &Scene| [0.0, 3.0].map(|x| distance(scene, &ray([x, 0.0, 0.0], Vec3::Z)));
    let ball = scene.add(ball_at([0.0, 0.0, 5.0], 1.0)).unwrap();
    assert_eq!(seen(&scene), [Some(4.0), None]);
    scene.set_transform(ball, Transform::from_translation([3.0, 0.0, 5.0])).unwrap();
    assert_eq!(seen(&scene), [None, Some(4.0)]);
    scene.add(ball_at([0.0, 0.0, 9.0], 1.0)).unwrap();
    assert_eq!(seen(&scene), [Some(8.0), Some(4.0)]);
    scene.remove(ball).unwrap();
    assert_eq!(seen(&scene), [Some(8.0), None]);
}

#[test]
fn one_bad_triangle_neither_crashes_nor_blanks_a_mesh() {
    let mut vertices = vec![[0f32, 0., 0.], [1., 0., 0.], [0., 1., 0.], [0.25, 0.25, 1.], [0.5, 0.5, 2.]];
    let (triangles, ray) = (vec![[3, 3, 3], [0, 3, 4], [0, 1, 2]], ray([0.25, 0.25, 2.0], -Vec3::Z));
    let hit = first(&scene_of_shape(Mesh::new(vertices.clone(), triangles.clone()).unwrap()), &ray).unwrap();
    assert_eq!((hit.distance, hit.triangle), (2.0, Some(2)));

    vertices.push([0.0, f32::NAN, 0.0]);
    let error = Mesh::new(vertices, [triangles, vec![[0, 1, 5]]].concat()).unwrap_err();
    assert!(matches!(error, Error::BadVertex { vertex: 5, .. }));
    assert!(error.to_string().contains("NaN"), "{error}");
    assert_eq!(first(&scene_of_shape(soups::mesh(&[])), &ray), None);
}

#[test]
fn neither_the_own_collider_nor_a_trigger_blocks_in_any_insertion_order() {
    let (channel, ray) = (Channel::new(0).unwrap(), ray(Vec3::ZERO, Vec3::X));
    let orders = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
    for order in orders.filter(|order| (0..4).all(|ball| order.contains(&ball))) {
        let scene = scene_of(order.map(|ball| {
            let response = if ball == 1 { Response::Overlap } else { Response::Block };
            ball_at([3.0 * f64::from(ball), 0.0, 0.0], 0.5).with_response(channel, response)
        }));
        let own = [first(&scene, &ray).unwrap().object];
        let (filter, mut overlaps) = (Filter::new().ignore(&own), HitList::new());
        assert_eq!(scene.cast(&ray, &filter.channel(channel)).unwrap().distance, 5.5);
        assert_eq!(scene.trace(&ray, channel, &filter, &mut overlaps).unwrap().distance, 5.5);
        assert_eq!(overlaps.iter().map(|it| it.hit.distance).collect::<Vec<_>>(), [2.5]);

        let kept =
            |keep| all(&scene, &ray, &filter, keep).iter().map(|it| it.hit.distance).collect::<Vec<_>>();
        assert_eq!(kept(Keep::new()), [2.5, 3.5, 5.5, 6.5, 8.5, 9.5]);
        assert_eq!(kept(Keep::new().first_per_object(true)), [2.5, 5.5, 8.5]);
        assert_eq!(kept(Keep::new().first_per_object(true).nearest(2)), [2.5, 5.5]);
    }
}

#[test]
fn a_shape_behind_the_origin_is_not_hit() {
    let scene = scene_of([ball_at([0.0, 0.0, -5.0], 1.0), box_at([0.0, 0.0, -5.0], 2.0)]);
    assert_eq!(first(&scene, &ray(Vec3::ZERO, Vec3::Z)), None);
    assert!(!scene.cast_any(&ray(Vec3::ZERO, Vec3::Z), &Filter::new()));
}

#[test]
fn the_length_of_the_direction_changes_nothing() {
    for length in [2.0, 0.125, 1e-300, 1e300] {
        let seen = |x| distance(&scene_of([ball_at([x, 0.0, 5.0], 1.0)]), &ray(Vec3::ZERO, Vec3::Z * length));
        assert_eq!(seen(3.0), None);
        assert_near(seen(0.0).unwrap(), 4.0, 1e-14);
    }
}

/// A floor of square cells in the plane y = 0, from the origin to `columns` along X and to 4 along Z. The cells of the
/// `gap` column are left out.
fn floor(columns: u32, gap: u32) -> Scene {
    let cell = |(x, z): (u32, u32)| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(u, v)| Vec3::new((x + u).into(), 0.0, (z + v).into()));
        [[a, b, c], [a, c, d]]
    };
    let cells = (0..columns).filter(|&x| x != gap).flat_map(|x| (0..4).map(move |z| (x, z)));
    scene_of_shape(soups::mesh(&cells.flat_map(cell).collect::<Vec<_>>()))
}

#[test]
fn all_hits_in_the_plane_of_a_floor_test_each_triangle_once() {
    let (scene, calls, mut hits) = (floor(500, 500), AtomicUsize::new(0), HitList::new());
    let count = |_: &Candidate| calls.fetch_add(1, Ordering::Relaxed) < usize::MAX;
    scene.cast_all(&ray([-1.0, 0.0, 1.5], Vec3::X), &Filter::new().predicate(&count), &mut hits);
    assert_eq!(hits.iter().map(|it| (it.kind, it.hit.distance)).collect::<Vec<_>>(), [(Touch, 1.0)]);
    assert_eq!(calls.into_inner(), 1000);
}

#[test]
fn the_nearest_contacts_in_the_plane_of_a_floor_are_whole_runs() {
    let (scene, along) = (floor(200, 150), ray([100.25, 0.0, 2.0], Vec3::X));
    assert_eq!(contacts(&scene, &along), [(Touch, 0.0), (Touch, 50.75)]);
    assert_eq!(all(&scene, &along, &Filter::new(), Keep::new().nearest(2)).len(), 2);
}
