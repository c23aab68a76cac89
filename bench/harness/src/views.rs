//! Places cameras and lights in any scene, by trying many and keeping those that see the most.

use std::collections::HashSet;

use contest::Answer;
use fastrand::Rng;
use glam::Vec3;

use crate::ray_sets::{RaySet, random_direction, random_point};
use crate::{Caster, Model};

const CANDIDATES: usize = 400;
const PROBE_PIXELS: usize = 16;
const TILE: usize = 8;
/// The tangent of half the field of view, which is about 60 degrees.
const SPREAD: f32 = 0.58;

#[derive(Clone, Copy)]
pub struct View {
    pub eye: Vec3,
    /// Of unit length.
    pub forward: Vec3,
}

impl View {
    /// A square picture's rays, in 8 by 8 tiles.
    pub fn rays(&self, pixels: usize) -> RaySet {
        let right = self.forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let down = self.forward.cross(right);
        let slope = |pixel: usize| SPREAD * ((2 * pixel + 1) as f32 / pixels as f32 - 1.0);
        let ray = |index: usize| {
            let (tile, within) = (index / (TILE * TILE), index % (TILE * TILE));
            let x = tile % (pixels / TILE) * TILE + within % TILE;
            let y = tile / (pixels / TILE) * TILE + within / TILE;
            (self.eye, (self.forward + slope(x) * right + slope(y) * down).normalize())
        };
        RaySet::coherent((0..pixels * pixels).map(ray))
    }

    /// A light near the camera that reaches about two thirds of what it sees.
    pub fn light(&self, model: &Model, caster: &mut dyn Caster, random: &mut Rng) -> Vec3 {
        let seen = self.rays(PROBE_PIXELS).landings(model, caster);
        let (probes, hits) = look_around(self.eye, caster, random);
        let mut best = (f32::INFINITY, self.eye);
        for (&direction, hit) in probes.aims.iter().zip(hits) {
            let light = self.eye + 0.7 * hit.distance.min(model.diagonal()) * Vec3::from(direction);
            caster.any(RaySet::coherent(seen.iter().map(|landing| (landing.point, light))).rays());
            let shaded =
                caster.blocked().iter().filter(|&&blocked| blocked).count() as f32 / seen.len() as f32;
            if (shaded - 0.33).abs() < best.0 {
                best = ((shaded - 0.33).abs(), light);
            }
        }
        best.1
    }

    /// High for a view of many triangles, spread over much of the scene, from an enclosed place. So the camera goes
    /// inside a room, but not into a cupboard or a solid.
    fn score(&self, model: &Model, caster: &mut dyn Caster, random: &mut Rng) -> f32 {
        let (probes, hits) = look_around(self.eye, caster, random);
        let is_back = |(&direction, hit): (&[f32; 3], &Answer)| {
            hit.is_hit() && {
                let [a, b, c] = model.corners(hit.triangle as usize);
                (b - a).cross(c - a).dot(direction.into()) > 0.0
            }
        };
        if probes.aims.iter().zip(&hits).all(is_back) {
            return 0.0;
        }
        let enclosure = hits.iter().filter(|hit| hit.is_hit()).count() as f32 / hits.len() as f32;
        let seen = self.rays(PROBE_PIXELS).landings(model, caster);
        let cell = |point: Vec3| ((point - model.min) * (32.0 / model.diagonal())).as_ivec3();
        let cells: HashSet<_> = seen.iter().map(|landing| cell(landing.point)).collect();
        let triangles: HashSet<_> = seen.iter().map(|landing| landing.triangle).collect();
        triangles.len() as f32 * (cells.len() as f32).sqrt() * (0.25 + enclosure * enclosure)
    }
}

fn look_around(eye: Vec3, caster: &mut dyn Caster, random: &mut Rng) -> (RaySet, Vec<Answer>) {
    let probes = RaySet::scattered((0..64).map(|_| (eye, random_direction(random))));
    let hits = probes.cast(caster);
    (probes, hits)
}

/// The best view from each of `count` independent sets of candidates.
pub fn place(model: &Model, caster: &mut dyn Caster, count: usize, random: &mut Rng) -> Vec<View> {
    let mut best = || {
        let mut scored = |attempt| {
            let view = candidate(model, attempt, random);
            (view.score(model, caster, random), view)
        };
        (0..CANDIDATES).map(&mut scored).max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates").1
    };
    (0..count).map(|_| best()).collect()
}

/// Looks at a triangle from anywhere in the bounds, or from near it, which finds the detail on a vast floor.
fn candidate(model: &Model, attempt: usize, random: &mut Rng) -> View {
    let target = model.corners(random.usize(..model.triangle_count())).iter().sum::<Vec3>() / 3.0;
    let eye = if attempt.is_multiple_of(2) {
        random_point(model.min, model.max, random)
    } else {
        target + random_direction(random) * model.diagonal() * (-6.0 * random.f32()).exp2()
    };
    View { eye, forward: (target - eye).normalize_or(Vec3::Z) }
}
