//! Uniformly distributed random points and directions.

use fastrand::Rng;
use glam::{Vec3, vec3};

pub fn random_point(min: Vec3, max: Vec3, random: &mut Rng) -> Vec3 {
    min + (max - min) * vec3(random.f32(), random.f32(), random.f32())
}

pub fn random_direction(random: &mut Rng) -> Vec3 {
    loop {
        let point = random_point(Vec3::NEG_ONE, Vec3::ONE, random);
        if (0.01..1.0).contains(&point.length_squared()) {
            return point.normalize();
        }
    }
}
