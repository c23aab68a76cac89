//! Places cameras and lights in an arbitrary scene, by scoring many random candidates and keeping the best.

use std::collections::HashSet;

use fastrand::Rng;
use glam::Vec3;
use interface::FirstHit;

use crate::engine::RayCaster;
use crate::model::Model;
use crate::random::{random_direction, random_point};
use crate::ray_sets::RaySet;

const CANDIDATES: usize = 400;
/// The side of the small image with which a candidate is scored.
const PROBE_PIXELS: usize = 16;
const TILE: usize = 8;
/// The tangent of half the field of view, which is about 60 degrees.
const TAN_HALF_FOV: f32 = 0.58;

/// A pinhole camera.
#[derive(Clone, Copy)]
pub struct View {
    pub eye: Vec3,
    /// The viewing direction, of unit length.
    pub forward: Vec3,
}

impl View {
    /// The rays of a square image, ordered in 8 by 8 tiles.
    pub fn rays(&self, pixels: usize) -> RaySet {
        let right = self.forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let down = self.forward.cross(right);
        let slope = |pixel: usize| TAN_HALF_FOV * ((2 * pixel + 1) as f32 / pixels as f32 - 1.0);
        let ray = |index: usize| {
            let (tile, within) = (index / (TILE * TILE), index % (TILE * TILE));
            let x = tile % (pixels / TILE) * TILE + within % TILE;
            let y = tile / (pixels / TILE) * TILE + within / TILE;
            (self.eye, (self.forward + slope(x) * right + slope(y) * down).normalize())
        };
        RaySet::coherent((0..pixels * pixels).map(ray))
    }

    /// The position of a point light near the camera that lights about two thirds of what the camera sees.
    pub fn light(&self, model: &Model, caster: &mut dyn RayCaster, random: &mut Rng) -> Vec3 {
        let seen = self.rays(PROBE_PIXELS).surface_points(model, caster);
        let (probes, hits) = look_around(self.eye, caster, random);
        let mut best = (f32::INFINITY, self.eye);
        for (&direction, hit) in probes.directions_or_ends.iter().zip(hits) {
            let light = self.eye + 0.7 * hit.distance.min(model.diagonal()) * Vec3::from(direction);
            caster
                .any(RaySet::coherent(seen.iter().map(|surface_point| (surface_point.point, light))).rays());
            let shaded =
                caster.blocked().iter().filter(|&&blocked| blocked).count() as f32 / seen.len() as f32;
            if (shaded - 0.33).abs() < best.0 {
                best = ((shaded - 0.33).abs(), light);
            }
        }
        best.1
    }

    /// The score is high for a view from an enclosed place that shows many triangles, spread over much of the
    /// scene. That puts the camera inside a room, but not in a cupboard or inside a solid.
    fn score(&self, model: &Model, caster: &mut dyn RayCaster, random: &mut Rng) -> f32 {
        let (probes, hits) = look_around(self.eye, caster, random);
        let is_back = |(&direction, hit): (&[f32; 3], &FirstHit)| {
            hit.is_hit() && {
                let [a, b, c] = model.corners(hit.triangle as usize);
                (b - a).cross(c - a).dot(direction.into()) > 0.0
            }
        };
        if probes.directions_or_ends.iter().zip(&hits).all(is_back) {
            return 0.0;
        }
        let enclosure = hits.iter().filter(|hit| hit.is_hit()).count() as f32 / hits.len() as f32;
        let seen = self.rays(PROBE_PIXELS).surface_points(model, caster);
        let cell = |point: Vec3| ((point - model.min) * (32.0 / model.diagonal())).as_ivec3();
        let cells: HashSet<_> = seen.iter().map(|surface_point| cell(surface_point.point)).collect();
        let triangles: HashSet<_> = seen.iter().map(|surface_point| surface_point.triangle).collect();
        triangles.len() as f32 * (cells.len() as f32).sqrt() * (0.25 + enclosure * enclosure)
    }
}

/// Casts 64 rays in random directions from a point.
fn look_around(eye: Vec3, caster: &mut dyn RayCaster, random: &mut Rng) -> (RaySet, Vec<FirstHit>) {
    let probes = RaySet::scattered((0..64).map(|_| (eye, random_direction(random))));
    let hits = probes.cast(caster);
    (probes, hits)
}

/// The best view from each of `count` independent sets of candidates.
pub fn place(model: &Model, caster: &mut dyn RayCaster, count: usize, random: &mut Rng) -> Vec<View> {
    let mut best = || {
        let mut scored = |attempt| {
            let view = candidate(model, attempt, random);
            (view.score(model, caster, random), view)
        };
        (0..CANDIDATES).map(&mut scored).max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates").1
    };
    (0..count).map(|_| best()).collect()
}

/// A random view of a random triangle. Even attempts look from anywhere in the bounds. Odd ones look from
/// near the triangle, which finds a small, detailed object on a vast floor.
fn candidate(model: &Model, attempt: usize, random: &mut Rng) -> View {
    let target = model.corners(random.usize(..model.triangle_count())).iter().sum::<Vec3>() / 3.0;
    let eye = if attempt.is_multiple_of(2) {
        random_point(model.min, model.max, random)
    } else {
        target + random_direction(random) * model.diagonal() * (-6.0 * random.f32()).exp2()
    };
    View { eye, forward: (target - eye).normalize_or(Vec3::Z) }
}
