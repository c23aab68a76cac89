//! Balls and sliding bodies thrown about real levels, every tick checked by brute force.

use fastrand::Rng;
use rayon::prelude::*;
use truecast::motion::{Ball, BallState, Slider, SliderState};
use truecast::{Filter, Material, Scene, Vec3};

use super::soup::{Soup, Triangle, triangles};

const THROWS: u64 = 300;
const TICKS: usize = 200;

fn throw(scene: &Scene, all: &[Triangle], seed: u64) -> Result<(), String> {
    let (random, mut soup, mut contacts) = (&mut Rng::with_seed(seed), Soup::new(all), Vec::new());
    let (radius, dt) = ([0.3, 0.1, 0.01][random.usize(..3)], 1.0 / [30.0, 60.0, 240.0][random.usize(..3)]);
    let material = Material::new().with_friction([0.0, 0.3, 1.0][random.usize(..3)]).unwrap();
    let material = material.with_restitution([0.0, 0.5][random.usize(..2)]).unwrap();
    let ball = Ball::new(radius).unwrap().with_default_material(material);
    let slider = Slider::new(radius).unwrap().with_default_material(material);
    let mut places = std::iter::repeat_with(|| all[random.usize(..all.len())][0] + Vec3::Y * 0.5);
    let start = places.find(|&at| soup.distance(at, at, 2.0 * radius) > radius).unwrap();
    let mut state = BallState::new(start, [(); 3].map(|()| 8.0 * random.f64() - 4.0));
    for _ in 0..TICKS {
        let next = if seed.is_multiple_of(2) {
            ball.step(scene, &Filter::new(), &state, dt, &mut contacts).unwrap()
        } else {
            let mut sliding = SliderState::new(state.position, state.velocity);
            sliding.ground = state.ground;
            let slid = slider.step(scene, &Filter::new(), &sliding, dt, &mut contacts).unwrap();
            let mut next = BallState::new(slid.position, slid.velocity);
            (next.ground, next.strike) = (slid.ground, slid.strike);
            next
        };
        let (moved, mean) = (next.position - state.position, (state.velocity + next.velocity) / 2.0);
        // The chord of a longer move may cut a corner that the body went round.
        let is_through =
            moved.length() < 2.0 * radius && soup.distance(state.position, next.position, 1e-9) == 0.0;
        let is_smooth = next.strike.is_none() && state.velocity.dot(next.velocity) > 0.1;
        let faults = [
            (soup.distance(next.position, next.position, radius) < radius * (1.0 - 2e-6), "inside"),
            (is_through, "through"),
            (is_smooth && moved.length() < mean.length() * dt / 2.0, "held up"),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|fault| fault.0) {
            return Err(format!("seed {seed}: {fault}: {ball:?} dt {dt}\n  {state:?}\n  {next:?}"));
        }
        state = next;
    }
    Ok(())
}

#[test]
#[ignore = "needs the reference data"]
fn thrown_bodies_neither_enter_a_level_nor_catch_on_it() {
    for name in ["dungeon.obj", "nav_test.obj", "bridges.glb"] {
        let scene = truecast_io::load(super::folder().join("meshes").join(name)).unwrap();
        let all = triangles(&scene);
        let faults: Vec<_> =
            (0..THROWS).into_par_iter().filter_map(|seed| throw(&scene, &all, seed).err()).collect();
        assert!(faults.is_empty(), "{name}: {} throws failed:\n{}", faults.len(), faults.join("\n"));
    }
}
