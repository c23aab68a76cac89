//! Generates the rays of the ray-casting workloads: camera, bounce and shadow rays, and rays that test for leaks.

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::Vec3;

use crate::engine::RayCaster;
use crate::model::Model;
use crate::random::random_direction;
use crate::ray_sets::{RaySet, SurfacePoint};
use crate::views::{self, View};

const VIEWS: usize = 2;
const PIXELS: usize = 512;
const BOUNCE_RAYS: usize = 1 << 18;
/// The length of every timed set is a multiple of this, so that no engine gets a partial packet.
const TILE_RAYS: usize = 64;

/// The three kinds of ray in a path tracer.
pub struct PathRays {
    pub camera: RaySet,
    /// Cosine-weighted rays that leave the camera's hits, in random order.
    pub bounce: RaySet,
    /// Segments from the camera's hits to a point light, in the camera's order.
    pub shadow: RaySet,
}

impl PathRays {
    pub fn new(model: &Model, caster: &mut dyn RayCaster) -> Result<Self> {
        let random = &mut Rng::with_seed(2);
        Self::of_views(&views::place(model, caster, VIEWS, random), model, caster, random)
    }

    pub fn of_views(
        views: &[View],
        model: &Model,
        caster: &mut dyn RayCaster,
        random: &mut Rng,
    ) -> Result<Self> {
        let (mut camera, mut shadow, mut surface_points) = (RaySet::default(), RaySet::default(), Vec::new());
        for view in views {
            let rays = view.rays(PIXELS);
            let mut seen = rays.surface_points(model, caster);
            seen.truncate(seen.len() / TILE_RAYS * TILE_RAYS);
            ensure!(!seen.is_empty(), "no camera position shows the scene");
            let light = view.light(model, caster, random);
            camera.append(rays);
            shadow.append(RaySet::coherent(seen.iter().map(|surface_point| (surface_point.point, light))));
            surface_points.append(&mut seen);
        }
        let bounce = RaySet::scattered((0..BOUNCE_RAYS).map(|_| {
            let SurfacePoint { point, normal, .. } = surface_points[random.usize(..surface_points.len())];
            (point, (normal + random_direction(random)).normalize_or(Vec3::Y))
        }));
        Ok(Self { camera, bounce, shadow })
    }
}

/// Rays from inside a closed model towards its vertices and edges, so that every miss is a leak. Returns
/// `None` if the model is open, or if no point inside it is found.
pub fn leak_rays(model: &Model, caster: &mut dyn RayCaster, count: usize) -> Option<RaySet> {
    if !model.is_closed() {
        return None;
    }
    let random = &mut Rng::with_seed(3);
    let below_surface = RaySet::scattered((0..256).map(|_| {
        let [a, b, c] = model.corners(random.usize(..model.triangle_count()));
        let inward = (c - a).cross(b - a).normalize_or(Vec3::Y) * if random.bool() { 1.0 } else { -1.0 };
        ((a + b + c) / 3.0 + model.tolerance() * inward, inward)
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
