//! Movers that start in a wall, or in a socket that fits them.

use std::sync::atomic::{AtomicUsize, Ordering};

use truecast::motion::{Ball, BallState, Slider, SliderState, WalkInput, Walker};
use truecast::{Candidate, Filter, Mover, Object, Scene, Shape, Vec3};

use super::{block, floor};
use crate::support::soups::{self, Triangle};
use crate::support::{assert_near, assert_near_point, for_seeds, scene_of, scene_of_shape};

const DT: f64 = 1.0 / 60.0;

/// A unit sphere of `8 * 4^levels` triangles that face outwards.
fn sphere(levels: u32) -> Vec<Triangle> {
    soups::mapped(&soups::octahedron(levels), |corner| corner / corner.length())
}

fn lower_half(levels: u32) -> impl Iterator<Item = Triangle> {
    sphere(levels).into_iter().filter(|corners| corners.iter().all(|corner| corner.y <= 0.0))
}

/// Where a ball is after a step of no length. A sliding body has to end at the same place.
fn placed_at(scene: &Scene, radius: f64, start: Vec3) -> Vec3 {
    let (filter, mut contacts) = (Filter::new(), Vec::new());
    let ball = Ball::new(radius).unwrap().step(
        scene,
        &filter,
        &BallState::new(start, Vec3::ZERO),
        0.0,
        &mut contacts,
    );
    let slider = Slider::new(radius).unwrap().step(
        scene,
        &filter,
        &SliderState::new(start, Vec3::ZERO),
        0.0,
        &mut contacts,
    );
    let position = ball.unwrap().position;
    assert_eq!(slider.unwrap().position, position);
    position
}

fn is_free(scene: &Scene, radius: f64, position: Vec3) -> bool {
    let inner = Shape::sphere(radius * (1.0 - 1e-5)).unwrap();
    !scene.overlap_any(&Mover::new(&inner, position).unwrap(), &Filter::new())
}

#[test]
fn a_body_that_starts_in_the_wall_of_a_bowl_is_freed() {
    let thin: Vec<_> = lower_half(4).collect();
    let thick: Vec<_> =
        lower_half(4).flat_map(|[a, b, c]| [[a, c, b], [a, b, c].map(|corner| corner * 1.1)]).collect();
    for (soup, thickness) in [(thin, 0.0), (thick, 0.1)] {
        let scene = scene_of_shape(soups::mesh(&soup));
        for_seeds(100, |rng| {
            let [a, b, c] = soup[rng.below(soup.len())];
            let on_wall = rng.pick(&[a, (a + b) * 0.5, (a + b + c) / 3.0]);
            let in_wall = on_wall * (rng.between(0.99, 1.0 + thickness) / on_wall.length());
            let (start, radius) = (rng.pick(&[on_wall, in_wall]), rng.between(0.06, 0.95));
            let end = placed_at(&scene, radius, start);
            assert!(
                is_free(&scene, radius, end) && (end - start).length() < 3.0 * radius,
                "{start} {radius} {end}"
            );
        });
    }
}

#[test]
fn a_body_that_nearly_fills_a_hollow_sphere_is_freed_on_the_inside() {
    let scene = scene_of_shape(soups::mesh(&sphere(4)));
    for_seeds(20, |rng| {
        let (start, radius) = (rng.rotation() * Vec3::X * rng.between(0.1, 0.98), rng.between(0.7, 0.99));
        let end = placed_at(&scene, radius, start);
        assert!(is_free(&scene, radius, end) && end.length() < 1.0, "{start} {radius} {end}");
    });
}

#[test]
fn a_body_that_starts_in_a_wall_or_a_floor_leaves_by_the_nearer_side_or_the_top() {
    let wall = scene_of([floor(), block([-0.1, -1.0, -9.0], [0.1, 9.0, 9.0], true)]);
    for side in [-1.0, 1.0] {
        assert_near_point(
            placed_at(&wall, 0.25, Vec3::new(0.08 * side, 0.25, 0.0)),
            [0.35 * side, 0.25, 0.0],
            1e-6,
        );
    }
    let slab = scene_of([block([-9.0, -0.2, -9.0], [9.0, 0.0, 9.0], true)]);
    assert_near_point(placed_at(&slab, 0.25, Vec3::Y * -0.1), Vec3::Y * 0.25, 1e-6);
}

#[test]
fn a_body_that_is_squeezed_does_not_pass_through_anything() {
    let walls =
        [-1.0, 1.0].map(|side| block([0.2 * side - 0.01, -9.0, -9.0], [0.2 * side + 0.01, 9.0, 9.0], true));
    assert_eq!(placed_at(&scene_of(walls), 0.3, Vec3::ZERO), Vec3::ZERO);
}

#[test]
fn a_ball_in_a_socket_that_fits_it_stays_there() {
    for soup in [sphere(4), lower_half(4).collect()] {
        let (scene, ball, mut contacts) =
            (scene_of_shape(soups::mesh(&soup)), Ball::new(1.0).unwrap(), Vec::new());
        let mut state = BallState::new(Vec3::ZERO, [0.1, 0.0, 0.0]);
        for _ in 0..10 {
            state = ball.step(&scene, &Filter::new(), &state, DT, &mut contacts).unwrap();
        }
        assert!(state.position.length() < 0.1 && !state.cut_short, "{state:?}");
    }
}

#[test]
fn a_walker_in_a_socket_that_fits_it_takes_work_in_proportion_to_the_triangles() {
    let [coarse, fine] = [3, 5].map(|levels| {
        let inward: Vec<_> = sphere(levels).into_iter().map(|[a, b, c]| [a, c, b]).collect();
        let (scene, walker) =
            (scene_of([Object::new("", soups::mesh(&inward))]), Walker::new(1.0, 2.0).unwrap());
        let count = AtomicUsize::new(0);
        let counts = |_: &Candidate| count.fetch_add(1, Ordering::Relaxed) < usize::MAX;
        let (start, input) = (walker.state_at(-Vec3::Y), WalkInput::new(Vec3::X));
        let end = walker.step(&scene, &Filter::new().predicate(&counts), &start, &input, DT, &mut Vec::new());
        assert_near((end.unwrap().position - start.position).length(), 0.0, 0.05);
        count.into_inner()
    });
    assert!(fine < 2 * 16 * coarse, "{coarse} {fine}");
}
