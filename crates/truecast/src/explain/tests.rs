//! Counts the work of explanations in scenes where a complete search would be slow.

use std::f64::consts::TAU;

use super::closest_approach::QueryPath;
use super::context::Explainer;
use super::{Query, Reason};
use crate::{Filter, Mesh, Mover, Object, Ray, Scene, Shape, Sweep, Transform, Vec3};

const SIDES: u32 = 400;

/// An open tube of 200,000 triangles around the Z axis, with its vertices at radius 1.
fn tube() -> Scene {
    const RINGS: u32 = 250;
    let vertex = |index: u32| {
        let angle = TAU * f64::from(index % SIDES) / f64::from(SIDES);
        [libm::cos(angle), libm::sin(angle), f64::from(index / SIDES) / 25.0]
    };
    let quad = |at: u32| {
        let next = at - at % SIDES + (at + 1) % SIDES;
        [[at, next, at + SIDES], [next, next + SIDES, at + SIDES]]
    };
    let vertices: Vec<_> = (0..(RINGS + 1) * SIDES).map(vertex).collect();
    let mut scene = Scene::new();
    scene
        .add(Object::new("", Mesh::new(vertices, (0..RINGS * SIDES).flat_map(quad).collect()).unwrap()))
        .unwrap();
    scene
}

#[test]
fn a_query_down_a_fine_tube_finds_the_gap_in_few_steps() {
    let (scene, filter, cube) = (tube(), Filter::new(), Shape::cuboid([0.5; 3]).unwrap());
    // The normal of the first side, and its distance from the axis.
    let half_angle = TAU / f64::from(2 * SIDES);
    let (normal, radius) =
        (Vec3::new(libm::cos(half_angle), libm::sin(half_angle), 0.0), libm::cos(half_angle));
    let cases: [(Query<'_>, f64); 3] = [
        (Ray::new(-Vec3::Z, Vec3::Z).unwrap().into(), radius),
        (Ray::new(normal * 0.001 + Vec3::Z, Vec3::Z).unwrap().into(), radius - 0.001),
        (
            Sweep::along(Mover::new(&cube, -Vec3::Z).unwrap(), Vec3::Z).unwrap().into(),
            radius * (1.0 - libm::sqrt(0.125)),
        ),
    ];
    for (query, gap) in cases {
        let explainer = Explainer::new(&scene, query, &filter);
        let findings = explainer.explain_any_object();
        let near_miss = findings.iter().find(|finding| finding.reason == Reason::NearMiss).unwrap();
        assert!((near_miss.by.unwrap() - gap).abs() < 1e-12, "{gap} {findings:#?}");
        assert!(explainer.budget.spent() < 400_000, "{}", explainer.budget.spent());
    }
}

#[test]
fn few_objects_of_a_large_scene_are_near_a_ray() {
    let (mut scene, ball) = (Scene::new(), Object::new("", Shape::sphere(0.1).unwrap()));
    let place =
        |index: u32| Transform::from_translation([index % 30, index / 30 % 30, index / 900].map(f64::from));
    scene.add_all((0..27_000).map(|index| ball.clone().with_transform(place(index)))).unwrap();
    for origin in [Vec3::splat(3.4), Vec3::new(-1e4, -2e3, -3e3)] {
        let (query, filter) = (Ray::new(origin, Vec3::splat(15.5) - origin).unwrap().into(), Filter::new());
        let count = Explainer::new(&scene, query, &filter).objects_near(&QueryPath::of(&query)).len();
        assert!(count < 5000, "{count}");
    }
}
