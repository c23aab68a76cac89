//! Tests with meshes that can make a BVH builder overflow its stack, run slowly or give different results between
//! runs.

use truecast::{Ray, Scene, Vec3};

use crate::support::soups::{self, QUALITIES, Triangle};
use crate::support::{Rng, first, ray, rays, scene_of_shape};

fn level_triangle(corner: Vec3, size: f64) -> Triangle {
    [corner, corner + Vec3::X * size, corner + Vec3::Y * size]
}

/// A ray straight down onto a [`level_triangle`], from a height equal to its width.
fn ray_onto([a, b, c]: Triangle) -> Ray {
    ray(a * 0.5 + (b + c) * 0.25 + Vec3::Z * (b.x - a.x), -Vec3::Z)
}

/// Checks that every `stride`th triangle is hit, and returns the greatest traversal cost of any of those rays.
fn check_each_is_found(soup: &[Triangle], stride: usize) -> u32 {
    let costs = QUALITIES.map(|quality| {
        let scene = scene_of_shape(soups::mesh(soup).with_quality(quality));
        let cost = |number: usize| {
            let hit = first(&scene, &ray_onto(soup[number]));
            assert_eq!(hit.and_then(|hit| hit.triangle), Some(number as u32), "{quality:?}");
            scene.cast_cost(&ray_onto(soup[number]))
        };
        (0..soup.len()).step_by(stride).map(cost).max().unwrap()
    });
    costs.into_iter().max().unwrap()
}

#[test]
fn all_triangles_identical() {
    check_each_is_found(&vec![level_triangle(Vec3::X, 1.0); 20_000], 20_000);
}

#[test]
fn all_triangles_one_point() {
    for quality in QUALITIES {
        let scene = scene_of_shape(soups::mesh(&[[Vec3::X; 3]; 5000]).with_quality(quality));
        assert_eq!(first(&scene, &ray(Vec3::ZERO, Vec3::X)), None);
    }
}

#[test]
fn one_huge_triangle_among_very_many_tiny() {
    let tiny =
        |at: i32| level_triangle(Vec3::new(f64::from(at % 200), f64::from(at / 200), 0.0) * 1e-3, 9e-4);
    let huge = level_triangle(Vec3::new(-100.0, -100.0, -1.0), 1000.0);
    let soup: Vec<_> = std::iter::once(huge).chain((0..30_000).map(tiny)).collect();
    let cost = check_each_is_found(&soup, 997);
    assert!(cost < 60, "a ray visited {cost} nodes and leaves");
}

#[test]
fn sizes_in_geometric_progression() {
    for (ratio, count) in [(0.5, 900), (0.98, 5000)] {
        let sizes = std::iter::successors(Some(1e29), |size| Some(size * ratio)).take(count);
        let soup: Vec<_> =
            sizes.map(|size| level_triangle(Vec3::splat(size), size * (1.0 - ratio))).collect();
        check_each_is_found(&soup, 97);
    }
}

#[test]
fn the_tree_is_the_same_on_any_number_of_threads() {
    let rng = &mut Rng::new(1);
    let soup = soups::bumpy_sphere(rng, 6);
    let rays: Vec<_> = (0..500).map(|_| rays::aimed(rng, &soup, 1.0)).collect();
    // A BVH's structure is private, so compare its memory use and the work that rays do in it.
    let outline =
        |scene: Scene| (scene.memory_bytes(), rays.iter().map(|it| scene.cast_cost(it)).collect::<Vec<_>>());
    for quality in QUALITIES {
        let [alone, together] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            outline(pool.install(|| scene_of_shape(soups::mesh(&soup).with_quality(quality))))
        });
        assert!(alone == together, "{quality:?}");
    }
}
