//! Lighting for the shaded picture: a sun with soft shadows from above and behind the camera, sky light with
//! ambient occlusion, and a headlight so that no room is dark.

use std::f64::consts::TAU;

use truecast::{Camera, Filter, Hit, Ray, Scene, Vec3};

use super::framing::Basis;
use super::palette::{self, GOLDEN_TURN, ObjectColors, to_srgb};

/// The sample positions within a pixel, for rotated-grid supersampling. It smooths nearly horizontal and
/// vertical edges well.
pub(super) const SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
const OCCLUSION_RAYS_PER_SAMPLE: usize = 4;

const SUN: Vec3 = Vec3::new(0.80, 0.70, 0.56);
const SKY: Vec3 = Vec3::new(0.36, 0.40, 0.47);
const HEADLIGHT: Vec3 = Vec3::new(0.16, 0.15, 0.14);
const BACKDROP: [Vec3; 2] = [Vec3::new(0.035, 0.045, 0.07), Vec3::new(0.012, 0.015, 0.024)];
/// The tangent of the sun's angular radius.
const SUN_RADIUS: f64 = 0.05;
/// The range of ambient occlusion, as a fraction of the typical distance to the visible surfaces.
const OCCLUSION_RANGE: f64 = 0.12;

pub(super) struct Shader<'a> {
    scene: &'a Scene,
    filter: &'a Filter<'a>,
    colors: ObjectColors,
    up: Vec3,
    sun: Basis,
    /// Whether the camera is under a roof, where everything would be in shadow. The sun then casts no
    /// shadows, and is dimmed by ambient occlusion instead.
    is_indoors: bool,
    occlusion_range: f64,
    rows: f64,
}

impl<'a> Shader<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        filter: &'a Filter<'a>,
        camera: &Camera,
        up: Vec3,
        distance: f64,
    ) -> Self {
        let world = Basis::around(up);
        let view = world.looking(camera.forward());
        let sun = Basis::around(world.up - view.right * 0.7 + view.back * 0.2);
        let is_indoors = Ray::new(camera.eye(), sun.up).is_ok_and(|ray| scene.cast_any(&ray, filter));
        let occlusion_range = OCCLUSION_RANGE * distance;
        let (colors, rows) = (ObjectColors::new(scene), f64::from(camera.pixels()[1]));
        Self { scene, filter, colors, up: world.up, sun, is_indoors, occlusion_range, rows }
    }

    pub(super) fn color(&self, pixel: [u32; 2], rays: &[Ray], hits: &[Option<Hit>]) -> [u8; 3] {
        let [column, row] = pixel.map(f64::from);
        let backdrop = BACKDROP[0] + (BACKDROP[1] - BACKDROP[0]) * (row / self.rows);
        // The R2 low-discrepancy sequence of Martin Roberts gives neighbouring pixels different errors, which
        // the eye averages out.
        let jitter = (0.754_877_666 * column + 0.569_840_291 * row).fract();
        let sample = |index: usize| match &hits[index] {
            Some(hit) => self.surface(&rays[index], hit, index, jitter),
            None => backdrop,
        };
        to_srgb(
            (0..SAMPLES.len()).map(sample).fold(Vec3::ZERO, |sum, light| sum + light) / SAMPLES.len() as f64,
        )
    }

    fn surface(&self, ray: &Ray, hit: &Hit, sample: usize, jitter: f64) -> Vec3 {
        let facing = if hit.front { hit.normal } else { -hit.normal };
        let to_eye = -ray.direction() / ray.direction().length();
        let is_unoccluded = |direction: Vec3, reach: f64| {
            let ray = hit.spawn(direction).and_then(|ray| ray.with_max(reach));
            ray.is_ok_and(|ray| !self.scene.cast_any(&ray, self.filter))
        };

        let [x, y] = disc_point(sample, SAMPLES.len(), jitter);
        let to_sun = self.sun.up + (self.sun.right * x + self.sun.back * y) * SUN_RADIUS;
        let is_sunlit = facing.dot(to_sun) > 0.0 && (self.is_indoors || is_unoccluded(to_sun, f64::INFINITY));
        let sun = if is_sunlit { facing.dot(self.sun.up).max(0.0) } else { 0.0 };

        // Cosine-weighted sampling by Malley's method: uniform points on a disc are projected up to the
        // hemisphere.
        let surface = Basis::around(facing);
        let sees_sky = |ray: &usize| {
            let [x, y] =
                disc_point(ray * SAMPLES.len() + sample, OCCLUSION_RAYS_PER_SAMPLE * SAMPLES.len(), jitter);
            is_unoccluded(
                surface.right * x + surface.back * y + facing * (1.0 - x * x - y * y).sqrt(),
                self.occlusion_range,
            )
        };
        let openness =
            (0..OCCLUSION_RAYS_PER_SAMPLE).filter(sees_sky).count() as f64 / OCCLUSION_RAYS_PER_SAMPLE as f64;
        let sky = openness * (0.75 + 0.25 * facing.dot(self.up));

        let direct = SUN * sun * if self.is_indoors { openness } else { 1.0 };
        let light = direct + SKY * sky + HEADLIGHT * facing.dot(to_eye).abs();
        let widget = self.scene.panel_hit(hit).and_then(|place| place.widget);
        let albedo = widget.map_or_else(|| self.colors.pale(hit.object), palette::widget);
        Vec3::new(light.x * albedo.x, light.y * albedo.y, light.z * albedo.z)
    }
}

/// Returns point `index` of a Fibonacci spiral of `count` points on the unit disc, rotated by `jitter` turns.
fn disc_point(index: usize, count: usize, jitter: f64) -> [f64; 2] {
    let radius = ((index as f64 + 0.5) / count as f64).sqrt();
    let (sine, cosine) = (TAU * (jitter + GOLDEN_TURN * index as f64)).sin_cos();
    [radius * cosine, radius * sine]
}
