//! Checks raycasts against primitives. Flat ones are compared with meshes, and round ones with exact point tests.

use std::cmp::Ordering;

use truecast::CrossingKind::{Enter, Exit, Touch};
use truecast::{Filter, Geometry, Keep, Ray, Shape, Transform, Vec3};

use crate::support::{
    Dice, all, assert_near, assert_near_point, contacts, first, for_seeds, lone, placed, ray, rays, scene_of,
    scenes, soups,
};
use crate::twin::check_casts_agree;
use crate::twin::round::{Passage, Round};

/// A random ray: one on the integer lattice, one that is a rounding error away from that, or an arbitrary one.
fn probing_ray(dice: &mut Dice) -> Ray {
    let lattice = rays::lattice(dice);
    let shake = dice.pick(&[0.0, 0.0, 0.0, 2e-16, 1e-9, 1.0]);
    let from = lattice.origin() + dice.lattice_point(1) * (shake * dice.between(0.5, 1.0));
    let step = lattice.direction() + dice.lattice_point(1) * (shake * dice.between(0.0, 0.4));
    if shake == 0.0 { lattice } else { rays::through(dice, from, from + step).unwrap_or(lattice) }
}

#[test]
fn boxes_rectangles_and_planes_agree_with_meshes() {
    for_seeds(30, |dice| {
        let half = Vec3::from([(); 3].map(|()| dice.pick(&[0.5, 1.0, 1.5])));
        let fitted = |at: Vec3| Vec3::new(at.x * half.x, at.y * half.y, at.z * half.z);
        let top: Vec<_> = soups::cube().into_iter().filter(|it| it.iter().all(|at| at.z == 1.0)).collect();
        let (shape, soup) = match dice.below(4) {
            0 => (
                Shape::rectangle([2.0 * half.x, 2.0 * half.y]),
                soups::mapped(&top, |at| fitted(at - Vec3::Z)),
            ),
            1 => (Ok(Shape::plane()), soups::mapped(&top, |at| Vec3::new(at.x, 0.0, -at.y) * 1e28)),
            _ => (Shape::cuboid(half * 2.0), soups::mapped(&soups::cube(), fitted)),
        };
        let (shape, transform) = (shape.unwrap(), dice.lattice_transform());
        let geometry = shape.geometry();
        let [scene, twin] =
            [shape.clone(), soups::mesh(&soup).into()].map(|it| scene_of([placed(it, transform)]));
        for _ in 0..100 {
            let ray = probing_ray(dice);
            if matches!(geometry, Geometry::Plane) && ray.range().0 == f64::NEG_INFINITY {
                continue;
            }
            let (found, expected) = (contacts(&scene, &ray), contacts(&twin, &ray));
            assert_eq!(found.len(), expected.len(), "{geometry:?} {ray:?}");
            for (found, expected) in found.into_iter().zip(expected) {
                // On the border of an open mesh, symbolic perturbation may classify a crossing as a touch.
                let on_border = matches!(geometry, Geometry::Rectangle { .. }) && expected.0 == Touch;
                assert!(found.0 == expected.0 || on_border, "{geometry:?} {ray:?}");
                assert_near(found.1, expected.1, 1e-9 * expected.1.abs());
            }
        }
    });
}

fn round(dice: &mut Dice) -> (Shape, Round) {
    let (radius, half) = (dice.pick(&[0.5, 1.0, 1.5, 2.5]), dice.pick(&[0.5, 1.0]));
    let (shape, half, has_flat_ends) = match dice.below(4) {
        0 => (Shape::sphere(radius), 0.0, false),
        1 => (Shape::capsule(radius, 2.0 * (half + radius)), half, false),
        _ => (Shape::cylinder(radius, 2.0 * half), half, true),
    };
    (shape.unwrap(), Round { radius, half, has_flat_ends })
}

#[test]
fn lines_miss_touch_or_cross_round_shapes_as_exact_arithmetic_says() {
    let mut seen = [0; 3];
    for_seeds(30, |dice| {
        let (shape, twin) = round(dice);
        let scene = lone(shape);
        for _ in 0..80 {
            let probe = probing_ray(dice);
            let origin = probe.origin() - probe.direction() * dice.pick(&[0.0, 0.0, 0.0, 1048576.0]);
            let line = Ray::line(origin, probe.direction()).unwrap();
            let (found, passage) = (contacts(&scene, &line), twin.passage(&line));
            seen[found.len()] += 1;
            match (&passage, &found[..]) {
                (Passage::Miss, []) => {}
                (Passage::Touch(at), &[(Touch, start)]) => twin.assert_bounds(&line, at, start, -1.0),
                (Passage::Through(at), &[(Enter, start), (Exit, end)]) => {
                    twin.assert_bounds(&line, at, start, -1.0);
                    twin.assert_bounds(&line, at, end, 1.0);
                }
                _ => panic!("{twin:?} {line:?}\nfound {found:?}, expected {passage:?}"),
            }
        }
    });
    assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
}

/// A point on a round shape's surface, or as near as rounding allows.
fn surface_point(dice: &mut Dice, shape: &Shape) -> Vec3 {
    let direction = if dice.one_in(2) { dice.point(1.0) } else { dice.lattice_direction(2) };
    shape.cast(&ray(Vec3::ZERO, direction), &Transform::IDENTITY).unwrap().unwrap().point
}

#[test]
fn a_ray_from_a_round_surface_knows_which_side_it_starts_on() {
    for_seeds(20, |dice| {
        let (shape, twin) = round(dice);
        let scene = lone(shape.clone());
        for _ in 0..60 {
            let ray = ray(surface_point(dice, &shape), dice.lattice_direction(2));
            let (found, side) = (contacts(&scene, &ray), twin.side(ray.origin()));
            let is_right = match side {
                Ordering::Less => matches!(found[..], [(Exit, distance)] if distance > 0.0),
                Ordering::Equal => found.first().is_some_and(|contact| contact.1 == 0.0),
                Ordering::Greater => found.first().is_none_or(|contact| contact.0 != Exit && contact.1 > 0.0),
            };
            assert!(is_right, "{twin:?} {ray:?} starts {side:?}, but finds {found:?}");
            let solid = scene.cast(&ray, &Filter::new().solid(true));
            assert_eq!(solid.is_some_and(|hit| hit.started_inside), side.is_lt(), "{twin:?} {ray:?}");
        }
    });
}

#[test]
fn a_segment_hits_a_round_shape_if_its_ends_are_not_on_one_side() {
    for_seeds(20, |dice| {
        let (shape, twin) = round(dice);
        let scene = lone(shape.clone());
        for _ in 0..60 {
            let near = surface_point(dice, &shape);
            let [from, to] =
                [(); 2].map(|()| near + dice.lattice_point(1) * dice.pick(&[2e-16, 5e-16, 1e-8, 1.0]));
            let Ok(segment) = Ray::segment(from, to) else { continue };
            let (found, sides) = (contacts(&scene, &segment), [twin.side(from), twin.side(to)]);
            let kinds: Vec<_> = found.iter().map(|contact| contact.0).collect();
            let is_right = match sides {
                [Ordering::Less, Ordering::Less] => kinds.is_empty(),
                [Ordering::Less, _] => kinds == [Exit],
                [_, Ordering::Less] => kinds == [Enter],
                [Ordering::Greater, Ordering::Greater] => matches!(kinds[..], [] | [Touch] | [Enter, Exit]),
                _ => !kinds.is_empty(),
            };
            assert!(is_right, "{twin:?} {segment:?} has ends {sides:?}, but finds {found:?}");
        }
    });
}

#[test]
fn normals_point_out_of_the_surface_at_the_point_hit() {
    for_seeds(30, |dice| {
        let (shape, transform) = (scenes::primitive(dice), dice.transform(3.0));
        let scene = scene_of([placed(shape, transform)]);
        for _ in 0..10 {
            let (from, to) = (transform.point(dice.point(4.0)), transform.point(dice.point(0.2)));
            let Some(hit) = first(&scene, &ray(from, to - from)) else { continue };
            assert_near(hit.normal.length(), 1.0, 1e-15);
            assert_near_point(hit.point, ray(from, to - from).point_at(hit.distance), 1e-12);
            assert_eq!(hit.front, (to - from).dot(hit.normal) < 0.0);
            let beside = first(&scene, &ray(from, to - from + dice.point(1e-8))).unwrap();
            assert_near((beside.point - hit.point).try_normalize().unwrap().dot(hit.normal), 0.0, 1e-4);
        }
    });
}

#[test]
fn every_kind_of_cast_agrees_with_the_shape_alone() {
    for_seeds(40, |dice| {
        let shape =
            if dice.one_in(3) { soups::mesh(&soups::any(dice, 30)).into() } else { scenes::primitive(dice) };
        let choices = [Transform::IDENTITY, dice.lattice_transform(), dice.transform(1.0)];
        let transform = dice.pick(&choices);
        let (scene, filter) = (scene_of([placed(shape.clone(), transform)]), Filter::new());
        for _ in 0..40 {
            let ray = probing_ray(dice);
            check_casts_agree(&scene, &ray, &filter, &all(&scene, &ray, &filter, Keep::new()));
            let alone = shape.cast(&ray, &transform).unwrap();
            assert_eq!(
                alone.map(|it| (it.distance, it.point, it.normal, it.front, it.triangle, it.barycentrics)),
                first(&scene, &ray).map(|it| (
                    it.distance,
                    it.point,
                    it.normal,
                    it.front,
                    it.triangle,
                    it.barycentrics
                )),
                "{ray:?}"
            );
        }
    });
}
