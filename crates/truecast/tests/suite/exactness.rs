//! Checks raycasts against meshes with the exact oracle, on inputs that are built to produce ties.

use truecast::{MAX_COORDINATE, Object, Ray, Scene, Transform, Vec3};

use crate::support::soups::{self, QUALITIES, Triangle};
use crate::support::{Rng, for_seeds, magnitude, merged_scene_of, rays, scene_of};
use crate::twin::ExactOracle;

/// Distributes the triangles over up to four objects, with random build qualities and priorities.
fn objects(rng: &mut Rng, soup: &[Triangle]) -> Vec<Object> {
    let pieces = soup.chunks(soup.len().div_ceil(rng.pick(&[1, 1, 2, 4])));
    let object = |piece| {
        Object::new("", soups::mesh(piece).with_quality(rng.pick(&QUALITIES)))
            .with_priority(rng.pick(&[0, 0, 1, -1]))
    };
    pieces.map(object).collect()
}

fn scene(rng: &mut Rng, objects: Vec<Object>) -> Scene {
    if rng.one_in(2) { scene_of(objects) } else { merged_scene_of(objects) }
}

/// Checks rays against the triangle soups that `make` generates, and that enough of them hit for the test to be
/// meaningful.
fn check(
    seeds: u64,
    make: impl Fn(&mut Rng) -> (Vec<Triangle>, f64),
    aim: impl Fn(&mut Rng, &[Triangle], f64) -> Option<Ray>,
) {
    let (mut cast, mut hit) = (0, 0);
    for_seeds(seeds, |rng| {
        let (soup, size) = make(rng);
        let objects = objects(rng, &soup);
        let scene = scene(rng, objects);
        let oracle = ExactOracle::of(&scene);
        for ray in (0..25).filter_map(|_| aim(rng, &soup, size)) {
            (cast, hit) = (cast + 1, hit + usize::from(oracle.check(&ray) > 0));
        }
    });
    assert!(hit * 4 > cast, "only {hit} of {cast} rays hit");
}

fn aimed(rng: &mut Rng, soup: &[Triangle], size: f64) -> Option<Ray> {
    Some(rays::aimed(rng, soup, size))
}

fn near_the_origin(rng: &mut Rng) -> (Vec<Triangle>, f64) {
    (soups::any(rng, 32), 1.0)
}

#[test]
fn lattice_rays_at_lattice_meshes() {
    check(24, |rng| (soups::lattice(rng, 30), 1.0), |rng, _, _| Some(rays::lattice(rng)));
}

#[test]
fn lattice_rays_at_lattices_whose_spacing_is_not_a_power_of_two() {
    for lattice in [|n| n * 0.1, |n| f64::from(n as f32 * 0.1)] as [fn(f64) -> f64; 2] {
        let on = |point: Vec3| Vec3::from(point.to_array().map(lattice));
        let make = |rng: &mut Rng| (soups::lattice(rng, 30).iter().map(|it| it.map(on)).collect(), 0.1);
        check(12, make, |rng, _, _| {
            let (target, step) = (rng.lattice_point(2) * 0.5, rng.lattice_direction(1));
            let from = on(target - step * rng.pick(&[0.0, 1.0, 3.0, 17.0]));
            if rng.one_in(3) { Ray::segment(from, on(target + step)) } else { Ray::new(from, step) }.ok()
        });
    }
}

#[test]
fn rays_aimed_at_corners_edges_and_along_faces() {
    check(30, near_the_origin, aimed);
}

#[test]
fn meshes_deep_enough_for_several_levels_of_boxes() {
    check(3, |rng| (soups::any(rng, 512), 1.0), aimed);
}

#[test]
fn scenes_ten_thousand_kilometres_from_the_origin() {
    let far_off = |rng: &mut Rng| {
        let offset = rng.lattice_direction(1) * 1e7;
        (soups::mapped(&soups::any(rng, 32), |corner| corner + offset), 1.0)
    };
    check(10, far_off, aimed);
}

#[test]
fn rays_from_very_far_away() {
    check(10, near_the_origin, |rng, soup, _| {
        let (to, step) = (rays::target(rng, soup), rng.lattice_direction(1));
        let from = to - step * rng.pick(&[1e4, 1e8, 1e12, 1e15, 1e20, 1e30]);
        if rng.one_in(2) { Ray::new(from, step).ok() } else { rays::through(rng, from, to) }
    });
}

#[test]
fn the_largest_and_smallest_supported_scenes() {
    let scaled = |rng: &mut Rng| {
        let size = rng.pick(&[MAX_COORDINATE / 32.0, 1e-28, 1e19, 1e-19]);
        (soups::mapped(&soups::any(rng, 32), |corner| corner * size), size)
    };
    check(10, scaled, aimed);
}

#[test]
fn meshes_far_smaller_than_any_segment() {
    let scaled = |rng: &mut Rng| {
        let size = rng.pick(&[1e-45, 1e-70, 1e-110, 1e-160, 1e-290]);
        (soups::mapped(&soups::any(rng, 16), |corner| corner * size), size)
    };
    check(8, scaled, aimed);
}

#[test]
fn tiny_detail_beside_a_huge_floor() {
    let mixed = |rng: &mut Rng| {
        let (size, offset) = (rng.pick(&[1e-3, 1e-6, 1e-10]), rng.lattice_point(1));
        let mut soup = soups::mapped(&soups::any(rng, 24), |corner| corner * size + offset);
        soup.extend(soups::mapped(&soups::cube()[..4], |corner| corner * 1e3));
        (soup, size)
    };
    check(10, mixed, aimed);
}

#[test]
fn minus_zero_and_subnormal_components() {
    fn sprinkled(rng: &mut Rng, vector: Vec3) -> Vec3 {
        let crumbs = [0.0, -0.0, -0.0, 5e-324, -5e-324, 1e-310, -1e-200, 1e-45, -1e-39, 1e-17, -1e-17];
        vector.to_array().map(|value| if value == 0.0 { rng.pick(&crumbs) } else { value }).into()
    }
    let make = |rng: &mut Rng| {
        let (soup, sprinkle) = (soups::lattice(rng, 16), rng.one_in(3));
        let corner = |&corner| if sprinkle { sprinkled(rng, corner) } else { corner };
        let corners: Vec<_> = soup.as_flattened().iter().map(corner).collect();
        (corners.as_chunks().0.to_vec(), 1.0)
    };
    check(8, make, |rng, _, _| {
        let (to, step) = (rng.lattice_point(2) * 0.5, rng.lattice_direction(1));
        let from = to - step * rng.pick(&[0.0, 1.0, 3.0]);
        let from = sprinkled(rng, from);
        let ray = match rng.below(3) {
            0 => Ray::segment(from, sprinkled(rng, to + step)),
            _ => Ray::new(from, sprinkled(rng, step)),
        };
        ray.ok()
    });
}

#[test]
fn directions_of_any_length() {
    check(4, near_the_origin, |rng, soup, size| {
        let (from, to) = rays::aimed_pair(rng, soup, size);
        let factor = libm::scalbn(1.0, rng.pick(&[-900, -101, -97, 96, 101, 1000]));
        Ray::new(from, (to - from) * factor).ok().filter(|_| magnitude(to - from) > 1e-20)
    });
}

#[test]
fn objects_that_are_swapped_mirrored_and_stretched() {
    for_seeds(16, |rng| {
        let soup = soups::lattice(rng, 24);
        let objects = objects(rng, &soup);
        let objects = objects.into_iter().map(|it| it.with_transform(rng.lattice_transform())).collect();
        let scene = scene(rng, objects);
        let oracle = ExactOracle::of(&scene);
        for _ in 0..25 {
            oracle.check(&rays::lattice(rng));
        }
    });
}

#[test]
fn scenes_after_moves_removals_and_refits() {
    for_seeds(4, |rng| {
        let mut scene = Scene::new();
        for _ in 0..20 {
            edit(rng, &mut scene);
            let oracle = ExactOracle::of(&scene);
            for _ in 0..4 {
                oracle.check(&rays::lattice(rng));
            }
        }
    });
}

fn edit(rng: &mut Rng, scene: &mut Scene) {
    let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
    let soup = soups::lattice(rng, 16);
    if ids.len() < 3 {
        scene.add_all(objects(rng, &soup)).unwrap();
        return;
    }
    let id = rng.pick(&ids);
    match rng.below(8) {
        0 => drop(scene.remove(id).unwrap()),
        1 => scene.set_transform(id, Transform::from_scale([1.0, 0.0, 1.0])).unwrap(),
        2 | 3 => scene.set_transform(id, rng.lattice_transform()).unwrap(),
        4 => scene.set_enabled(id, !scene.get(id).unwrap().is_enabled()).unwrap(),
        5 => scene.set_shape(id, soups::mesh(&soup)).unwrap(),
        6 => scene.set_priority(id, rng.integer(1) as i32).unwrap(),
        _ => {
            let truecast::Geometry::Mesh(mesh) = scene.get(id).unwrap().shape().geometry() else { panic!() };
            let moved = (0..mesh.vertex_count()).map(|_| (rng.lattice_point(4) * 0.5).to_array());
            scene.set_vertices(id, moved.collect::<Vec<_>>()).unwrap();
        }
    }
}
