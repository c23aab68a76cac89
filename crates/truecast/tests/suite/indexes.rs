//! Every kind of spatial index gives the same answers as testing each object in turn, through any sequence of
//! edits.

use truecast::{Filter, IndexKind, Keep, Ray, Scene, Shape, Transform, Vec3};

use crate::support::{Rng, all, assert_same_bits, first, for_seeds, placed, rays, scenes, soups};

/// A transform near `center`. It is a general affine one, an exact one that keeps lattice rays degenerate, or
/// a rotation with a uniform scale.
fn pose(rng: &mut Rng, center: Vec3) -> Transform {
    let local = match rng.below(4) {
        0 => rng.transform(10.0),
        1 => Transform::from_translation(rng.lattice_point(8)) * rng.lattice_transform(),
        _ => Transform::from_parts(rng.point(10.0), rng.rotation(), Vec3::splat(rng.pick(&[1.0, 1.0, 3.0]))),
    };
    Transform::from_translation(center) * local
}

/// A point at the boundary of a random object: a vertex of a mesh, or a corner of a primitive's box.
fn boundary_point(rng: &mut Rng, scene: &Scene) -> Vec3 {
    let (_, object) = scene.iter().nth(rng.below(scene.len())).unwrap();
    let local = match object.shape().as_mesh() {
        Some(mesh) => mesh.vertex(rng.below(mesh.vertex_count())),
        None => object.shape().bounds().max.min(Vec3::splat(2.0)),
    };
    object.transform().point(local)
}

/// Checks that the scenes agree bit for bit, and that they find the hits of each object's shape alone.
fn check(scenes: &[Scene; 3], rays: &[Ray]) {
    let crossings = |scene, ray| all(scene, ray, &Filter::new(), Keep::new());
    let mut batch = Vec::new();
    for scene in scenes {
        scene.cast_batch(rays, &Filter::new(), &mut batch);
        for (ray, &batched) in rays.iter().zip(&batch) {
            assert_same_bits(first(scene, ray), first(&scenes[0], ray), ray);
            assert_same_bits(batched, first(scene, ray), ray);
            assert_eq!(crossings(scene, ray), crossings(&scenes[0], ray), "{ray:?}");
        }
    }
    for ray in rays {
        let found = crossings(&scenes[0], ray);
        for (id, object) in scenes[0].iter() {
            let alone = object.shape().cast(ray, object.transform()).unwrap();
            let indexed = found.iter().find(|crossing| crossing.hit.object == id);
            assert_eq!(indexed.map(|found| found.hit.distance), alone.map(|hit| hit.distance), "{ray:?}");
        }
    }
}

#[test]
fn every_index_finds_what_each_object_would_alone() {
    for_seeds(3, |rng| {
        let center = rng.pick(&[Vec3::ZERO, Vec3::splat(1e7)]);
        let soup = soups::bumpy_sphere(rng, 0);
        let mesh = Shape::from(soups::mesh(&soup));
        let object = |rng: &mut Rng| {
            placed(if rng.one_in(2) { mesh.clone() } else { scenes::primitive(rng) }, pose(rng, center))
        };
        let objects: Vec<_> = (0..60).map(|_| object(rng)).collect();
        let mut scenes = [IndexKind::Tree, IndexKind::Grid, IndexKind::Octree].map(Scene::with_index);
        scenes.iter_mut().for_each(|scene| drop(scene.add_all(objects.clone()).unwrap()));

        for _ in 0..12 {
            for id in scenes[0].iter().map(|(id, _)| id).collect::<Vec<_>>() {
                let now = scenes[0].get(id).unwrap();
                let is_mesh = now.shape().as_mesh().is_some();
                let nudged = Transform::from_translation(rng.point(0.2)) * *now.transform();
                let (choice, new, teleported) = (rng.below(12), object(rng), pose(rng, center));
                let growth = rng.between(0.5, 2.0);
                for scene in &mut scenes {
                    match choice {
                        0 => scene.remove(id).and_then(|_| scene.add(new.clone())).map(drop),
                        1 if is_mesh => {
                            scene.set_vertices(id, soups::vertices(&soups::mapped(&soup, |at| at * growth)))
                        }
                        2..5 => scene.set_transform(id, teleported),
                        _ => scene.set_transform(id, nudged),
                    }
                    .unwrap();
                }
            }
            let aimed = |_| {
                let to = boundary_point(rng, &scenes[0]);
                let from = if rng.one_in(2) {
                    boundary_point(rng, &scenes[0])
                } else {
                    to + rng.lattice_direction(1)
                };
                rays::through(rng, from, to)
            };
            check(&scenes, &(0..24).filter_map(aimed).collect::<Vec<_>>());
        }
    });
}
