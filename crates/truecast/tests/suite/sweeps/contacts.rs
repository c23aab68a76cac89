//! Tests of overlaps, contacts and distances.

use truecast::{Contact, Error, Feature, Filter, Mover, Quat, Scene, Shape, Transform, Vec3};

use super::brute_force::{self, BruteShape};
use super::cases::floors;
use super::{at, block, unit_movers};
use crate::support::{assert_near, assert_near_point, for_seeds, placed, scene_of, scene_of_shape, soups};

fn contacts(scene: &Scene, shape: &Shape, position: impl Into<Vec3>, margin: f64) -> Vec<Contact> {
    let mut contacts = Vec::new();
    scene.contacts(&Mover::new(shape, position).unwrap(), margin, &Filter::new(), &mut contacts).unwrap();
    contacts
}

#[test]
fn a_flat_floor_gives_its_own_normal_however_it_is_cut() {
    for (floor, shape) in
        floors(Transform::IDENTITY).iter().flat_map(|floor| unit_movers().map(|shape| (floor, shape)))
    {
        for (x, height) in [-0.55, -0.4995, -0.1, 0.0]
            .into_iter()
            .flat_map(|x| [0.45, 0.499, 0.5, 0.53].map(|height| (x, height)))
        {
            let found = contacts(floor, &shape, [x, height, 0.1], 0.1);
            assert!((1..=floor.len()).contains(&found.len()), "{found:?} {shape:?} {x} {height}");
            for contact in found {
                assert_near_point(contact.normal, Vec3::Y, 1e-15);
                assert_near(contact.distance, height - 0.5, 1e-8);
            }
        }
    }
}

#[test]
fn a_corner_gives_a_contact_for_each_wall() {
    let separation = scene_of_shape(soups::mesh(&soups::cube()));
    for shape in [Shape::sphere(0.5).unwrap(), Shape::cuboid([1.0; 3]).unwrap()] {
        let found = contacts(&separation, &shape, [-0.6, -0.5, 0.45], 0.1);
        assert_eq!(
            found.iter().map(|contact| contact.normal).collect::<Vec<_>>(),
            [Vec3::X, Vec3::Y, -Vec3::Z]
        );
        for (contact, distance) in found.iter().zip([-0.1, 0.0, 0.05]) {
            assert_near(contact.distance, distance, 1e-15);
        }
    }
}

#[test]
fn a_floor_does_not_hide_a_post_or_a_step() {
    let post =
        Transform::from_parts([1.2, 1.0, 0.0], Quat::from_axis_angle(Vec3::Y, 0.7).unwrap(), [1.0, 2.0, 1.0]);
    for obstacle in [placed(Shape::cuboid([1.0; 3]).unwrap(), post), block([1.0, 0.0, 0.0], [0.98, 0.6, 1.0])]
    {
        let scene = scene_of([placed(Shape::plane(), Transform::IDENTITY), obstacle]);
        for shape in [Shape::sphere(0.5).unwrap(), Shape::cuboid([1.0; 3]).unwrap()] {
            let found = contacts(&scene, &shape, [0.0, 0.5, 0.0], 0.1);
            assert_eq!(found.len(), 2, "{found:?}");
            assert!(found.iter().any(|contact| contact.normal.x < -0.9));
        }
    }
}

#[test]
fn overlaps_match_brute_force() {
    let mut overlaps = 0;
    for_seeds(100, |rng| {
        let targets: Vec<_> = (0..6).map(|_| brute_force::target(rng, 1.0)).collect();
        let targets: Vec<_> =
            targets.into_iter().map(|(shape, transform)| (shape, at(rng.point(1.0)) * transform)).collect();
        let scene = scene_of(targets.iter().map(|(shape, transform)| placed(shape.clone(), *transform)));
        let (shape, position, mut found) = (brute_force::mover(rng, 1.0), rng.point(1.0), Vec::new());
        let (mover, solid) =
            (Mover::new(&shape, position).unwrap(), BruteShape::of(&shape, &Transform::IDENTITY, Vec3::ZERO));
        let gaps: Vec<_> = targets
            .iter()
            .map(|(shape, transform)| solid.gap(Vec3::ZERO, &BruteShape::of(shape, transform, position)))
            .collect();
        scene.overlap_all(&mover, &Filter::new(), &mut found);
        assert!(
            scene
                .iter()
                .zip(&gaps)
                .filter(|(_, gap)| **gap <= 0.0)
                .map(|((id, _), _)| id)
                .eq(found.iter().copied())
        );
        assert_eq!(scene.overlap_any(&mover, &Filter::new()), !found.is_empty());
        // If the minimum translation out of one object leads into another, the reported depth is greater.
        let (deepest, least) =
            (contacts(&scene, &shape, position, 9.0)[0].distance, gaps.into_iter().fold(9.0, f64::min));
        assert!(
            deepest <= least + 1e-12 && (deepest >= least - 1e-12 || found.len() > 1),
            "{deepest} {least}"
        );
        overlaps += found.len();
    });
    assert!(overlaps > 20);
}

#[test]
fn inside_a_solid_mesh_the_one_contact_is_the_way_out() {
    let (scene, shape, mut found) =
        (scene_of_shape(soups::mesh(&soups::cube())), Shape::sphere(0.25).unwrap(), Vec::new());
    let mover = Mover::new(&shape, [0.0, 0.875, 0.5]).unwrap();
    scene.contacts(&mover, 0.5, &Filter::new().solid(true), &mut found).unwrap();
    assert_eq!(
        found.iter().map(|it| (it.distance, it.normal, it.feature)).collect::<Vec<_>>(),
        [(-0.375, Vec3::Y, Feature::Face)]
    );
    let deep = mover.at(Vec3::ZERO).unwrap();
    assert!(
        scene.overlap_any(&deep, &Filter::new().solid(true)) && !scene.overlap_any(&deep, &Filter::new())
    );
}

#[test]
fn any_two_shapes_have_a_distance_but_two_planes() {
    let (cube, spike): (Shape, Shape) =
        (soups::mesh(&soups::cube()).into(), soups::mesh(&soups::octahedron(0)).into());
    let (here, above) = (Transform::IDENTITY, at([0.25, 5.0, 0.5]));
    let apart = cube.separation(&here, &spike, &above).unwrap().unwrap();
    assert_eq!((apart.distance, apart.normal), (3.0, -Vec3::Y));
    assert_near_point(apart.points[0], [0.25, 1.0, 0.5], 1e-15);
    assert_near_point(apart.points[1], [0.25, 4.0, 0.5], 1e-15);
    assert_eq!(
        Shape::plane().separation(&here, &spike, &above).unwrap().map(|apart| apart.distance),
        Some(4.0)
    );
    assert_eq!(cube.separation(&Transform::from_scale(Vec3::ZERO), &spike, &above), Ok(None));
    assert_eq!(Shape::plane().separation(&here, &Shape::plane(), &above), Err(Error::TwoPlanes));
}
