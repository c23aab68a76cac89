//! Checks that a flat surface gives the same answers as a plane, however it is cut into triangles or tiles.

use truecast::{Filter, Flight, Mover, Quat, Scene, Shape, Sweep, Transform, Vec3};

use super::brute_force::{self, BruteShape};
use super::cases::floors;
use super::{at, block, first, sweep};
use crate::support::{
    Rng, assert_near, assert_near_point, for_seeds, placed, scene_of, scene_of_shape, soups,
};

/// The floor `y = 0` from -4 to 4, in triangles or tiles that may be much smaller than a mover.
fn cut_floor(rng: &mut Rng, place: Transform) -> Scene {
    let count: usize = rng.pick(&[2, 5, 16]);
    let size = 8.0 / count as f64;
    let along = |index: usize| (index as f64 + 0.5) * size - 4.0;
    let centers = (0..count * count).map(|tile| Vec3::new(along(tile % count), -2.0, along(tile / count)));
    let stretch = Transform::from_scale([size / 2.0, 2.0, size / 2.0]);
    let tiles = [
        Shape::cuboid([2.0; 3]).unwrap(),
        Shape::hull(soups::cube().concat()).unwrap(),
        soups::mesh(&soups::cube()).into(),
    ];
    match tiles.get(rng.below(5)) {
        Some(tile) => scene_of(centers.map(|center| placed(tile.clone(), place * at(center) * stretch))),
        None => {
            let side = 2 * count + 1;
            scene_of([placed(Shape::height_field(vec![0.0; side * side], side, [8.0, 8.0]).unwrap(), place)])
        }
    }
}

#[test]
fn any_mover_lands_on_and_slides_over_any_cut_floor_as_on_a_plane() {
    for_seeds(60, |rng| {
        let turn = if rng.one_in(2) { Quat::IDENTITY } else { rng.rotation() };
        let place = Transform::from_parts(rng.point(1.0) * rng.pick(&[0.0, 5.0, 1e6]), turn, [1.0; 3]);
        let (floor, shape, up) = (cut_floor(rng, place), brute_force::mover(rng, 1.0), place.vector(Vec3::Y));
        for _ in 0..8 {
            let tilt = if rng.one_in(2) { Quat::IDENTITY } else { rng.rotation() };
            let height = BruteShape::of(&shape, &Transform::from_rotation(tilt), Vec3::ZERO).extent(-Vec3::Y);
            let level = |point: Vec3| Vec3 { y: 0.0, ..point };
            let spot = level(if rng.one_in(2) { rng.lattice_point(2) * 0.5 } else { rng.point(1.0) });
            let way = level(if rng.one_in(2) { rng.lattice_point(1) } else { rng.point(1.5) });
            let moved = |from: Vec3, motion: Vec3, tolerance: f64| {
                let mover = Mover::new(&shape, place.point(from + Vec3::Y * height))
                    .unwrap()
                    .with_rotation(turn * tilt);
                let sweep =
                    Sweep::new(mover, place.vector(motion)).unwrap().with_tolerance(tolerance).unwrap();
                (first(&floor, &sweep), sweep)
            };
            let (landing, sweep) = moved(spot - way + Vec3::Y, (way - Vec3::Y) * 2.0, 0.0);
            let landing = landing.unwrap();
            assert!((landing.normal - up).length() < 1e-7, "{landing:?}\n{sweep:?}");
            assert_near(landing.fraction, 0.5, 1e-8);
            for (sunk, tolerance) in [(0.0, 0.0), (0.004, 0.005), (-0.004, 0.005)] {
                let (hit, sweep) = moved(spot - Vec3::Y * sunk, way, tolerance);
                assert_eq!(hit, None, "{sweep:?}");
            }
        }
    });
}

#[test]
fn the_way_out_of_a_floor_is_up_and_never_into_the_next_piece() {
    let tall = [Shape::capsule(0.3, 1.8), Shape::cuboid([0.3, 1.8, 0.3]), Shape::cylinder(0.2, 1.8)]
        .map(Result::unwrap);
    let mut contacts = Vec::new();
    for (floor, shape) in
        floors(Transform::IDENTITY).iter().flat_map(|floor| tall.iter().map(move |shape| (floor, shape)))
    {
        for x in [-0.3, -0.1, 0.0, 0.05] {
            let sunk = sweep(shape, [x, 0.4, 0.1], Vec3::X);
            let hit = first(floor, &sunk).unwrap();
            assert!(hit.overlap && hit.normal == Vec3::Y, "{hit:?} {shape:?} {floor:?}");
            assert_near(hit.depth, 0.5, 1e-15);
            let flight = Flight::new(*sunk.mover(), Vec3::X, 1.0).unwrap();
            assert_eq!(
                floor.impact(&flight, &Filter::new()).map(|(_, it)| (it.normal, it.depth)),
                Some((hit.normal, hit.depth))
            );
            floor.contacts(sunk.mover(), 0.0, &Filter::new(), &mut contacts).unwrap();
            assert!(
                contacts.iter().all(|contact| contact.normal == Vec3::Y),
                "{contacts:?} {shape:?} {floor:?}"
            );
            assert_near(contacts[0].distance, -0.5, 1e-15);
        }
    }
    for_seeds(100, |rng| {
        let place = Transform::from_parts(rng.point(5.0), rng.rotation(), [1.0; 3]);
        let (floor, shape, tilt) = (cut_floor(rng, place), brute_force::mover(rng, 1.0), rng.rotation());
        let (solid, up) =
            (BruteShape::of(&shape, &Transform::from_rotation(tilt), Vec3::ZERO), place.vector(Vec3::Y));
        let depth = (solid.extent(up) + solid.extent(-up)) * rng.between(0.0, 0.45);
        let position = place.point(Vec3 { y: solid.extent(-up) - depth, ..rng.point(1.0) });
        let sunk = Sweep::new(Mover::new(&shape, position).unwrap().with_rotation(tilt), Vec3::ZERO).unwrap();
        let hit = first(&floor, &sunk).unwrap();
        assert!((hit.normal * hit.depth - up * depth).length() < 1e-9, "{hit:?}\n{sunk:?}\n{depth} {up}");
    });
}

#[test]
fn a_rim_is_still_a_way_out_and_what_stands_on_a_floor_is_no_seam() {
    let post = Shape::cuboid([0.3, 1.8, 0.3]).unwrap();
    let plank = scene_of_shape(Shape::height_field([0.0; 4], 2, [0.2, 9.0]).unwrap());
    let hit = first(&plank, &sweep(&post, [0.02, 0.1, 0.0], Vec3::ZERO)).unwrap();
    assert!(hit.normal.y == 0.0 && hit.depth < 0.3, "{hit:?}");
    let freed = Vec3::new(0.02, 0.1, 0.0) + hit.normal * hit.depth;
    assert_eq!(first(&plank, &sweep(&post, freed, Vec3::ZERO)), None);

    let walled =
        scene_of([block([0.0, -0.05, 0.0], [9.0, 0.1, 9.0]), block([0.0, 1.5, 0.0], [0.1, 3.0, 9.0])]);
    let hit = first(&walled, &sweep(&post, [0.01, 0.4, 0.0], Vec3::ZERO)).unwrap();
    assert_near_point(hit.normal * hit.depth, [0.0, 0.5, 0.0], 1e-15);
}
