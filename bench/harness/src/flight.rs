//! Objects in motion, and the frames in which an engine follows them.

use contest::Pose;
use fastrand::Rng;
use glam::{Quat, Vec3};

use crate::Swarm;
use crate::race::cpu_seconds;
use crate::ray_sets::{RaySet, random_direction, random_point};

/// A path that bounces about inside a cube.
pub struct Flight {
    corner: Vec3,
    side: f32,
    start: Vec3,
    /// Per frame, as is `spin`.
    velocity: Vec3,
    spin: Vec3,
}

impl Flight {
    /// `speed` is the mean distance a frame.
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

/// Rays in all directions from points in the flights' cubes.
pub fn rays_among(flights: &[Flight], count: usize, seed: usize) -> RaySet {
    let random = &mut Rng::with_seed(seed as u64);
    RaySet::scattered((0..count).map(|_| {
        let Flight { corner, side, .. } = flights[random.usize(..flights.len())];
        (random_point(corner, corner + side, random), random_direction(random))
    }))
}

/// An engine and the frame that it has reached.
pub struct Runner {
    pub swarm: Box<dyn Swarm>,
    pub frame: usize,
}

impl Runner {
    /// Returns the mean seconds a frame. Every engine sees the same poses and rays in the same frame.
    pub fn advance(&mut self, flights: &[Flight], frames: usize, rays: usize) -> f64 {
        let mut seconds = 0.0;
        for _ in 0..frames {
            self.frame += 1;
            let poses: Vec<_> = flights.iter().map(|flight| flight.pose(self.frame)).collect();
            let rays = rays_among(flights, rays, self.frame);
            seconds += cpu_seconds(|| self.swarm.frame(&poses, rays.rays()));
        }
        seconds / frames as f64
    }
}
