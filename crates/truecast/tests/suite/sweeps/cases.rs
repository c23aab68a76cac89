//! Bugs that shape casts commonly have, each tested in a small scene.

use truecast::{
    Channel, Cull, Error, Feature, Filter, Mover, Object, Quat, Response, Scene, Shape, Sweep, Transform,
    Vec3,
};

use super::{at, block, first, sweep, unit_movers};
use crate::support::{
    assert_near, assert_near_point, ball_at, merged_scene_of, placed, scene_of, scene_of_shape, soups,
};

fn ball(radius: f64) -> Shape {
    Shape::sphere(radius).unwrap()
}

/// The floor `y = 0` from -2 to 2 in X, built from each kind of shape and placed by `transform`.
pub(super) fn floors(transform: Transform) -> Vec<Scene> {
    let tile = |x: f64| soups::mapped(&soups::cube(), |corner| corner + Vec3::new(x, -1.0, 0.0));
    let meshes = || [-1.0, 1.0].map(|x| placed(soups::mesh(&tile(x)), transform));
    let solids =
        |shape: Shape| scene_of([-1.0, 1.0].map(|x| placed(shape.clone(), transform * at([x, -1.0, 0.0]))));
    vec![
        scene_of([placed(Shape::plane(), transform)]),
        solids(Shape::cuboid([2.0; 3]).unwrap()),
        solids(Shape::hull(soups::cube().concat()).unwrap()),
        scene_of([placed(soups::mesh(&[tile(-1.0), tile(1.0)].concat()), transform)]),
        scene_of(meshes()),
        merged_scene_of(meshes()),
        scene_of([placed(Shape::height_field([0.0; 45], 9, [4.0, 2.0]).unwrap(), transform)]),
    ]
}

#[test]
fn overlap_at_the_start_has_a_depth_and_a_way_out() {
    for floor in floors(Transform::IDENTITY) {
        for shape in &unit_movers() {
            let hit = first(&floor, &sweep(shape, [0.0, 0.3, 0.0], [1.0, -1.0, 0.0])).unwrap();
            assert!(hit.overlap && hit.fraction == 0.0 && hit.normal == Vec3::Y, "{hit:?} {shape:?}");
            assert_near(hit.depth, 0.2, 1e-15);
        }
    }
}

#[test]
fn resting_contact_blocks_only_the_way_into_it() {
    for floor in floors(Transform::IDENTITY) {
        for (shape, (height, tolerance)) in
            unit_movers().iter().flat_map(|shape| [(shape, (0.502, 0.005)), (shape, (0.5, 0.0))])
        {
            let moved = |motion: [f64; 3]| {
                first(&floor, &sweep(shape, [0.0, height, 0.0], motion).with_tolerance(tolerance).unwrap())
            };
            assert_eq!([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]].map(moved), [None; 3], "{shape:?}");
            let hit = moved([0.0, -1.0, 0.0]).unwrap();
            assert!(!hit.overlap && hit.normal == Vec3::Y && hit.face_normal == Vec3::Y, "{hit:?} {shape:?}");
            assert_near(hit.fraction, height - 0.5, 1e-15);
        }
    }
}

#[test]
fn a_shallow_approach_has_the_walls_own_normal() {
    let wall = scene_of([block([-0.05, 0.0, 0.0], [0.1, 10.0, 10.0])]);
    let hit = first(&wall, &sweep(&ball(0.5), [0.51, 0.0, 0.0], [-0.02, 0.0, 4.0])).unwrap();
    assert_near(hit.fraction, 0.5, 1e-13);
    assert_near_point(hit.position, [0.5, 0.0, 2.0], 1e-12);
    assert_eq!((hit.normal, hit.feature), (Vec3::X, Feature::Face));
}

#[test]
fn seams_of_flush_pieces_give_no_ghost_hits() {
    let tilted = Quat::from_axis_angle([1.0, 2.0, 3.0], 0.7).unwrap();
    for (position, rotation) in
        [(Vec3::ZERO, Quat::IDENTITY), (Vec3::splat(3.3), tilted), (Vec3::splat(1e6), tilted)]
    {
        let place = Transform::from_parts(position, rotation, [1.0; 3]);
        for (floor, shape) in floors(place).iter().flat_map(|floor| unit_movers().map(|shape| (floor, shape)))
        {
            let moved = |from: [f64; 3], motion: [f64; 3], tolerance: f64| {
                let mover = Mover::new(&shape, place.point(from)).unwrap().with_rotation(rotation);
                first(
                    floor,
                    &Sweep::new(mover, place.vector(motion)).unwrap().with_tolerance(tolerance).unwrap(),
                )
            };
            for x in [-1.0, -0.4995, -0.01] {
                assert_eq!(moved([x, 0.499, 0.0], [2.0, 0.0, 0.0], 0.005), None, "{shape:?} {floor:?}");
                assert_eq!(moved([x, 0.5, 0.1], [2.0, 0.0, 0.3], 0.0), None, "{shape:?} {floor:?}");
                let pressed = moved([x, 0.499, 0.0], [2.0, -0.1, 0.0], 0.005).unwrap();
                assert_near_point(pressed.normal, place.vector(Vec3::Y), 1e-8);
            }
            assert_eq!(moved([-4.0, 0.5, 0.0], [8.0, 0.0, 0.0], 0.0), None, "skimming on: {shape:?}");
            for x in [-0.5, 0.0, 0.5] {
                let landing = moved([x - 1.0, 1.5, 0.0], [2.0, -2.0, 0.0], 0.0).unwrap();
                assert_near_point(landing.normal, place.vector(Vec3::Y), 1e-8);
            }
        }
    }
}

#[test]
fn a_step_above_the_tolerance_still_blocks() {
    for (shape, rise) in unit_movers().iter().flat_map(|shape| [(shape, 0.003), (shape, 0.006)]) {
        let scene = scene_of([block([-1.0, -1.0, 0.0], [2.0; 3]), block([1.0, rise - 1.0, 0.0], [2.0; 3])]);
        let hit =
            first(&scene, &sweep(shape, [-1.0, 0.499, 0.0], [2.0, 0.0, 0.0]).with_tolerance(0.005).unwrap());
        assert_eq!(hit.is_some(), rise > 0.005, "{shape:?}");
    }
}

#[test]
fn a_ball_hits_what_every_ray_on_its_path_misses() {
    let hit = first(
        &scene_of([ball_at([5.0, 0.25, 0.0], 0.2)]),
        &Sweep::along(Mover::new(&ball(0.1), Vec3::ZERO).unwrap(), [3.0, 0.0, 0.0]).unwrap(),
    );
    assert_near(hit.unwrap().distance, 5.0 - 0.0275f64.sqrt(), 1e-13);
}

#[test]
fn a_face_that_is_met_head_on_along_a_diagonal_is_hit() {
    let slope = scene_of_shape(soups::mesh(&soups::octahedron(0)));
    for (shape, step) in unit_movers().iter().flat_map(|shape| (1..40).map(move |step| (shape, step))) {
        let from = Vec3::splat(1.0 + f64::from(step) * 0.37);
        let hit =
            first(&slope, &sweep(shape, from, -from)).unwrap_or_else(|| panic!("{shape:?} from {from}"));
        assert!(hit.normal.dot(from) > 0.0 && hit.position.x > 1.0 / 3.0, "{hit:?}");
    }
}

#[test]
fn faces_edges_and_corners_are_named() {
    let cubes = [
        Shape::cuboid([2.0; 3]).unwrap(),
        Shape::hull(soups::cube().concat()).unwrap(),
        soups::mesh(&soups::cube()).into(),
    ];
    for (cube, mirror) in cubes.iter().flat_map(|cube| [(cube, 1.0), (cube, -1.0)]) {
        let scene = scene_of([placed(cube.clone(), Transform::from_scale([1.0, mirror, 1.0]))]);
        for (x, z, feature) in
            [(0.3, 0.3, Feature::Face), (1.1, 0.3, Feature::Edge), (1.1, 1.1, Feature::Vertex)]
        {
            let hit = first(&scene, &sweep(&ball(0.5), [x, 3.0, z], [0.0, -3.0, 0.0])).unwrap();
            assert_eq!(
                (hit.feature, hit.face_normal, hit.triangle.is_some()),
                (feature, Vec3::Y, cube.as_mesh().is_some())
            );
            assert_near_point(hit.point, Vec3::new(x, 1.0, z).min(Vec3::splat(1.0)), 1e-14);
        }
    }
}

#[test]
fn a_sweep_that_ends_in_touch_hits() {
    let (floor, shape) = (scene_of_shape(Shape::plane()), ball(0.5));
    let fall = sweep(&shape, [0.0, 2.0, 0.0], [0.0, -1.5, 0.0]);
    assert_eq!(first(&floor, &fall).map(|hit| hit.fraction), Some(1.0));
    assert_eq!(first(&floor, &fall.with_max(1.499).unwrap()), None);
}

#[test]
fn a_one_way_platform_is_passed_from_below() {
    let (platform, shape) =
        (scene_of_shape(Shape::height_field([0.0; 4], 2, [4.0, 4.0]).unwrap()), ball(0.5));
    let one_way = Filter::new().cull(Cull::Back);
    for height in [-2.0, -0.2, 0.2] {
        assert!(!platform.sweep_any(&sweep(&shape, [0.0, height, 0.0], [0.0, 4.0, 0.0]), &one_way));
    }
    assert!(platform.sweep_any(&sweep(&shape, [0.0, 2.0, 0.0], [0.0, -4.0, 0.0]), &one_way));
    let from_below = first(&platform, &sweep(&shape, [0.0, -2.0, 0.0], [0.0, 4.0, 0.0])).unwrap();
    assert_eq!((from_below.normal.y, from_below.face_normal.y), (-1.0, 1.0));
}

#[test]
fn a_closed_mesh_is_a_room_unless_it_is_asked_to_be_solid() {
    let (separation, shape) = (scene_of_shape(soups::mesh(&soups::cube())), ball(0.25));
    let inside = sweep(&shape, [0.5, 0.1, 0.0], [-4.0, 0.0, 0.0]);
    assert_eq!(first(&separation, &inside).map(|hit| (hit.distance, hit.normal)), Some((1.25, Vec3::X)));
    let buried = separation.sweep(&inside, &Filter::new().solid(true)).unwrap();
    assert_eq!((buried.overlap, buried.depth, buried.normal), (true, 0.75, Vec3::X));

    let hull = Shape::hull(soups::cube().concat()).unwrap();
    let hulls = merged_scene_of([0.0, 5.0, 9.0].map(|x| placed(hull.clone(), at([x, 0.0, 0.0]))));
    assert_eq!(first(&hulls, &inside).map(|hit| (hit.depth, hit.normal)), Some((0.75, Vec3::X)));
}

#[test]
fn a_trace_reports_triggers_up_to_the_blocker() {
    let channel = Channel::new(2).unwrap();
    let at_x = |x: f64, response| ball_at([x, 0.0, 0.0], 0.5).with_response(channel, response);
    let scene = scene_of([
        at_x(9.0, Response::Overlap),
        at_x(6.0, Response::Block),
        at_x(3.0, Response::Overlap),
        at_x(2.0, Response::Ignore),
    ]);
    let (shape, mut hits) = (ball(0.5), Vec::new());
    let shot = sweep(&shape, Vec3::ZERO, [16.0, 0.0, 0.0]);
    assert_eq!(
        scene.sweep_trace(&shot, channel, &Filter::new(), &mut hits).map(|hit| hit.distance),
        Some(5.0)
    );
    assert_eq!(hits.iter().map(|hit| hit.distance).collect::<Vec<_>>(), [2.0]);
    scene.sweep_all(&shot, &Filter::new(), &mut hits);
    assert_eq!(hits.iter().map(|hit| hit.distance).collect::<Vec<_>>(), [1.0, 2.0, 5.0, 8.0]);
}

#[test]
fn bad_values_are_refused_and_extreme_ones_answered() {
    let shape = ball(1.0);
    assert_eq!(Mover::new(&Shape::plane(), Vec3::ZERO).unwrap_err(), Error::NotAMover);
    assert_eq!(Mover::new(&soups::mesh(&soups::cube()).into(), Vec3::ZERO).unwrap_err(), Error::NotAMover);
    assert!(Mover::new(&shape, [f64::NAN; 3]).is_err());
    let mover = Mover::new(&shape, Vec3::ZERO).unwrap();
    assert!(Sweep::new(mover, [f64::INFINITY; 3]).is_err() && Sweep::along(mover, Vec3::ZERO).is_err());
    let still = Sweep::new(mover, Vec3::ZERO).unwrap();
    assert!(still.with_tolerance(-1.0).is_err() && still.with_max(f64::NAN).is_err());

    let sizes = [1e-29, 1e-9, 1.0, 1e12, 1e28];
    for (size, mover_size) in sizes.into_iter().flat_map(|size| sizes.map(|mover_size| (size, mover_size))) {
        let targets = [
            Shape::cuboid([2.0; 3]).unwrap(),
            ball(1.0),
            Shape::cylinder(1.0, 2.0).unwrap(),
            soups::mesh(&soups::cube()).into(),
        ];
        for (target, shape) in targets.iter().flat_map(|target| {
            [(target, ball(mover_size)), (target, Shape::cuboid([2.0 * mover_size; 3]).unwrap())]
        }) {
            let scene =
                scene_of([Object::new("", target.clone()).with_transform(Transform::from_scale([size; 3]))]);
            let reach = size + mover_size;
            let hit = first(&scene, &sweep(&shape, [0.0, 3.0 * reach, 0.0], [0.0, -9.0 * reach, 0.0]));
            let hit = hit.unwrap_or_else(|| panic!("{shape:?} passed {target:?} of size {size:e}"));
            assert!(hit.point.is_finite() && hit.normal.y > 0.99, "{hit:?} {shape:?} {target:?} {size:e}");
            assert_near(hit.distance / reach, 2.0, 1e-6);
        }
    }
}
