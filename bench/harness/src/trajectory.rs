//! The paths of moving objects, and the frame loop in which an engine follows them.

use fastrand::Rng;
use glam::{Quat, Vec3};
use interface::Pose;

use crate::engine::DynamicScene;
use crate::random::{random_direction, random_point};
use crate::ray_sets::RaySet;
use crate::timing::cpu_seconds;

/// The path of an object that moves and spins at a constant rate, and bounces off the walls of a cube.
pub struct Trajectory {
    corner: Vec3,
    side: f32,
    start: Vec3,
    /// The displacement per frame.
    velocity: Vec3,
    /// The rotation per frame, as an axis scaled by the angle.
    spin: Vec3,
}

impl Trajectory {
    /// A random path in the cube with this minimum corner and side. `speed` is the mean distance per frame.
    pub fn new(corner: Vec3, side: f32, speed: f32, random: &mut Rng) -> Self {
        let start = random_point(Vec3::ZERO, Vec3::splat(side), random);
        let velocity = random_direction(random) * speed * (0.2 + 1.6 * random.f32());
        Self { corner, side, start, velocity, spin: random_direction(random) * 0.03 }
    }

    pub fn pose(&self, frame: usize) -> Pose {
        let unbounded = self.start + self.velocity * frame as f32;
        let bounced = self.side - (unbounded.rem_euclid(Vec3::splat(2.0 * self.side)) - self.side).abs();
        let rotation = Quat::from_scaled_axis(self.spin * frame as f32);
        Pose { translation: (self.corner + bounced).into(), rotation: rotation.into() }
    }
}

/// Rays in random directions, from random points in the trajectories' cubes.
pub fn rays_among(trajectories: &[Trajectory], count: usize, seed: usize) -> RaySet {
    let random = &mut Rng::with_seed(seed as u64);
    RaySet::scattered((0..count).map(|_| {
        let Trajectory { corner, side, .. } = trajectories[random.usize(..trajectories.len())];
        (random_point(corner, corner + side, random), random_direction(random))
    }))
}

/// One engine's dynamic scene, and the number of the frame that it has reached.
pub struct Simulation {
    pub dynamic_scene: Box<dyn DynamicScene>,
    pub frame: usize,
}

impl Simulation {
    /// Runs some frames, and returns the mean CPU seconds per frame. The poses and rays depend only on the
    /// frame's number, so every engine gets the same ones.
    pub fn advance(&mut self, trajectories: &[Trajectory], frames: usize, rays: usize) -> f64 {
        let mut seconds = 0.0;
        for _ in 0..frames {
            self.frame += 1;
            let poses: Vec<_> = trajectories.iter().map(|trajectory| trajectory.pose(self.frame)).collect();
            let rays = rays_among(trajectories, rays, self.frame);
            seconds += cpu_seconds(|| self.dynamic_scene.frame(&poses, rays.rays()));
        }
        seconds / frames as f64
    }
}
