//! The rays that every engine is given.

use anyhow::{Result, ensure};
use contest::{Answer, Rays};
use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::views::{self, View};
use crate::{Calls, Caster, Model};

const VIEWS: usize = 2;
const PIXELS: usize = 512;
const BOUNCE_RAYS: usize = 1 << 18;
/// Every timed set is a multiple of this long, so that no engine has a partial packet.
const TILE_RAYS: usize = 64;

#[derive(Default)]
pub struct RaySet {
    pub origins: Vec<[f32; 3]>,
    pub aims: Vec<[f32; 3]>,
    coherent: bool,
}

/// Where a ray hit, lifted just off the surface on the ray's side.
pub struct Landing {
    pub point: Vec3,
    pub normal: Vec3,
    pub triangle: u32,
}

impl RaySet {
    pub fn scattered(rays: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        let (origins, aims) = rays.map(|(origin, aim)| (origin.to_array(), aim.to_array())).unzip();
        Self { origins, aims, coherent: false }
    }

    pub fn coherent(rays: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        Self { coherent: true, ..Self::scattered(rays) }
    }

    pub fn len(&self) -> usize {
        self.origins.len()
    }

    pub fn rays(&self) -> Rays<'_> {
        Rays { origins: self.origins[..].into(), aims: self.aims[..].into(), coherent: self.coherent }
    }

    pub fn cast(&self, caster: &mut dyn Caster) -> Vec<Answer> {
        caster.first(self.rays(), Calls::Single);
        caster.answers()
    }

    pub fn landings(&self, model: &Model, caster: &mut dyn Caster) -> Vec<Landing> {
        let lift = model.slack();
        let landing = |((origin, direction), hit): (([f32; 3], [f32; 3]), Answer)| {
            let (normal, direction) = (Vec3::from(hit.normal).normalize_or_zero(), Vec3::from(direction));
            let normal = normal * -normal.dot(direction).signum();
            let point = Vec3::from(origin) + hit.distance * direction + lift * normal;
            Landing { point, normal, triangle: hit.triangle }
        };
        self.rays().iter().zip(self.cast(caster)).filter(|(_, hit)| hit.is_hit()).map(landing).collect()
    }

    fn append(&mut self, other: Self) {
        self.origins.extend(other.origins);
        self.aims.extend(other.aims);
        self.coherent = other.coherent;
    }
}

/// The three kinds of ray in a path tracer.
pub struct PathRays {
    pub camera: RaySet,
    /// Cosine-weighted rays that leave the camera's hits, in random order.
    pub bounce: RaySet,
    /// Segments from the camera's hits to a point light, in the camera's order.
    pub shadow: RaySet,
}

impl PathRays {
    pub fn new(model: &Model, caster: &mut dyn Caster) -> Result<Self> {
        let random = &mut Rng::with_seed(2);
        Self::of_views(&views::place(model, caster, VIEWS, random), model, caster, random)
    }

    pub fn of_views(
        views: &[View],
        model: &Model,
        caster: &mut dyn Caster,
        random: &mut Rng,
    ) -> Result<Self> {
        let (mut camera, mut shadow, mut landings) = (RaySet::default(), RaySet::default(), Vec::new());
        for view in views {
            let rays = view.rays(PIXELS);
            let mut seen = rays.landings(model, caster);
            seen.truncate(seen.len() / TILE_RAYS * TILE_RAYS);
            ensure!(!seen.is_empty(), "no camera position shows the scene");
            let light = view.light(model, caster, random);
            camera.append(rays);
            shadow.append(RaySet::coherent(seen.iter().map(|landing| (landing.point, light))));
            landings.append(&mut seen);
        }
        let bounce = RaySet::scattered((0..BOUNCE_RAYS).map(|_| {
            let Landing { point, normal, .. } = landings[random.usize(..landings.len())];
            (point, (normal + random_direction(random)).normalize_or(Vec3::Y))
        }));
        Ok(Self { camera, bounce, shadow })
    }
}

/// Rays from inside a closed model at its vertices and edges: every miss is a leak. `None` for an open model.
pub fn leak_rays(model: &Model, caster: &mut dyn Caster, count: usize) -> Option<RaySet> {
    if !model.is_closed() {
        return None;
    }
    let random = &mut Rng::with_seed(3);
    let below_surface = RaySet::scattered((0..256).map(|_| {
        let [a, b, c] = model.corners(random.usize(..model.triangle_count()));
        let inward = (c - a).cross(b - a).normalize_or(Vec3::Y) * if random.bool() { 1.0 } else { -1.0 };
        ((a + b + c) / 3.0 + model.slack() * inward, inward)
    }));
    let halfway = (below_surface.rays().iter().zip(below_surface.cast(caster)))
        .filter(|(_, hit)| hit.is_hit())
        .map(|((origin, inward), hit)| Vec3::from(origin) + 0.5 * hit.distance * Vec3::from(inward));
    let inside: Vec<_> = halfway.filter(|&point| model.encloses(point)).take(16).collect();
    let ray = |_| {
        let (corners, corner) = (model.corners(random.usize(..model.triangle_count())), random.usize(..3));
        let along = if random.bool() { 0.0 } else { random.f32() };
        let origin = inside[random.usize(..inside.len())];
        (origin, (corners[corner].lerp(corners[(corner + 1) % 3], along) - origin).normalize_or(Vec3::Y))
    };
    (!inside.is_empty()).then(|| RaySet::scattered((0..count / TILE_RAYS * TILE_RAYS).map(ray)))
}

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
