//! Chooses a camera position that frames the scene.
//!
//! Each candidate view is sampled with a few thousand rays, and the view with the most creases and object
//! boundaries is chosen. Some candidates are inside the scene, because a closed room looks like a plain box
//! from outside.

use std::f64::consts::TAU;

use rayon::prelude::*;
use truecast::{Bounds, Camera, Error, Filter, Hit, Scene, Vec3};

use super::options::RenderOptions;
use super::silhouette;

const OUTSIDE_ANGLE: f64 = 35_f64.to_radians();
const INSIDE_ANGLE: f64 = 60_f64.to_radians();
/// The share of the picture's width or height that the scene fills.
const FILL: f64 = 0.9;
const PROBE_ROWS: u32 = 48;

/// A right-handed orthonormal basis.
#[derive(Clone, Copy)]
pub(super) struct Basis {
    pub(super) right: Vec3,
    pub(super) up: Vec3,
    pub(super) back: Vec3,
}

impl Basis {
    /// A basis with the given `up`, whose `right` is as near to X as possible. If `up` is close to X, Z is
    /// used instead.
    pub(super) fn around(up: Vec3) -> Self {
        let up = up.try_normalize().unwrap_or(Vec3::Y);
        let back = if up.x.abs() < 0.9 { Vec3::X } else { Vec3::Z }.cross(up);
        let back = back / back.length();
        Self { right: up.cross(back), up, back }
    }

    /// The basis of a camera that looks along `forward` and is upright in this basis. `forward` may be
    /// straight up or down.
    pub(super) fn looking(self, forward: Vec3) -> Self {
        let back = -forward.try_normalize().unwrap_or(-self.back);
        let right = self.up.cross(back).try_normalize().unwrap_or(self.right);
        Self { right, up: back.cross(right), back }
    }

    fn to_local(self, vector: Vec3) -> Vec3 {
        Vec3::new(vector.dot(self.right), vector.dot(self.up), vector.dot(self.back))
    }

    fn to_world(self, local: Vec3) -> Vec3 {
        self.right * local.x + self.up * local.y + self.back * local.z
    }
}

#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) eye: Vec3,
    pub(super) target: Vec3,
    pub(super) angle: f64,
    is_inside: bool,
}

impl View {
    pub(super) fn camera(self, world: Basis, pixels: [u32; 2]) -> Result<Camera, Error> {
        Camera::perspective(
            self.eye,
            self.target,
            world.looking(self.target - self.eye).up,
            self.angle,
            pixels,
        )
    }
}

/// Chooses the view, keeping any eye, target or angle that `options` sets.
pub(super) fn choose(scene: &Scene, filter: &Filter<'_>, options: &RenderOptions) -> View {
    let world = Basis::around(options.up);
    let inside = |eye, target| View {
        eye,
        target,
        angle: options.vertical_angle.unwrap_or(INSIDE_ANGLE),
        is_inside: true,
    };
    if let (Some(eye), Some(target)) = (options.eye, options.target) {
        return inside(eye, target);
    }
    let mut points = silhouette::points(scene);
    if points.iter().all(|point| *point == points[0]) {
        let middle = points.first().copied().unwrap_or(Vec3::ZERO);
        points =
            silhouette::corners(Bounds { min: middle - Vec3::splat(1.0), max: middle + Vec3::splat(1.0) })
                .collect();
    }
    let bounds: Bounds = points.iter().map(|&point| world.to_local(point)).collect();
    let within = |shares: [f64; 3]| {
        world.to_world([0, 1, 2].map(|axis| bounds.min[axis] + bounds.size()[axis] * shares[axis]).into())
    };
    if let Some(eye) = options.eye {
        let target = Some(within([0.5; 3])).filter(|&middle| middle != eye);
        return inside(eye, target.unwrap_or(eye - world.back * bounds.size().length()));
    }

    let around = |turn: f64| (TAU * turn).sin_cos();
    let outside_views = [0.1, -0.1, 0.35, -0.35].into_iter().map(around).flat_map(|(right, back)| {
        [0.5, 1.1]
            .map(|rise| fit(&points, world.looking(-world.to_world(Vec3::new(right, rise, back))), options))
    });
    let inside_views = (0..8).map(|step| around(f64::from(step) / 8.0)).flat_map(|(right, back)| {
        [0.4, 0.2].map(|reach| {
            let eye = within([0.5 + reach * right, 0.55, 0.5 + reach * back]);
            inside(eye, options.target.unwrap_or(within([0.5 - 0.3 * right, 0.35, 0.5 - 0.3 * back])))
        })
    });
    let views: Vec<View> = outside_views.chain(inside_views).collect();
    let [width, height] = options.pixels;
    let probe_pixels = [(PROBE_ROWS * width / height).clamp(1, 4 * PROBE_ROWS), PROBE_ROWS];
    let detail_score = |view: &View| {
        view.camera(world, probe_pixels)
            .map_or(0.0, |probe| detail_score(scene, filter, &probe, view.is_inside))
    };
    let scores: Vec<f64> = views.par_iter().map(detail_score).collect();
    // People expect the first view, from the front right, so another one must score clearly higher to replace
    // it.
    let best = (1..views.len()).fold(0, |best, view| {
        if scores[view] > scores[best] * if best == 0 { 1.25 } else { 1.0 } { view } else { best }
    });
    views[best]
}

/// Returns the closest view with the given orientation that contains all of `points`.
pub(super) fn fit(points: &[Vec3], axes: Basis, options: &RenderOptions) -> View {
    let angle = options.vertical_angle.unwrap_or(OUTSIDE_ANGLE);
    let [width, height] = options.pixels.map(f64::from);
    let slopes = [width / height, 1.0].map(|stretch| FILL * stretch * (angle / 2.0).tan());
    let pivot = options.target.unwrap_or(points[0]);
    // Move each of the four side planes of the view frustum inward until it touches a point.
    let mut sides = [[f64::NEG_INFINITY; 2]; 2];
    for &point in points {
        let local = axes.to_local(point - pivot);
        for (axis, [low, high]) in sides.iter_mut().enumerate() {
            *low = low.max(slopes[axis] * local.z - local[axis]);
            *high = high.max(slopes[axis] * local.z + local[axis]);
        }
    }
    if options.target.is_some() {
        sides = sides.map(|[low, high]| [low.max(high); 2]);
    }
    let [x, y] = sides.map(|[low, high]| (high - low) / 2.0);
    let [z_wide, z_tall] = [0, 1].map(|axis| (sides[axis][0] + sides[axis][1]) / (2.0 * slopes[axis]));
    let eye = pivot + axes.to_world(Vec3::new(x, y, z_wide.max(z_tall)));
    View { eye, target: pivot + axes.to_world(Vec3::new(x, y, 0.0)), angle, is_inside: false }
}

/// Scores a view by its visible detail: the number of neighbouring pixels that hit different objects or
/// differently oriented surfaces.
fn detail_score(scene: &Scene, filter: &Filter<'_>, probe: &Camera, is_inside: bool) -> f64 {
    let width = probe.pixels()[0] as usize;
    let mut hits = vec![None; probe.rays().len()];
    for ([column, row], ray) in probe.rays() {
        hits[row as usize * width + column as usize] = scene.cast(&ray, filter);
    }
    let differ = |(a, b): &(&Option<Hit>, &Option<Hit>)| match (a, b) {
        (Some(a), Some(b)) => a.object != b.object || a.normal.dot(b.normal).abs() < 0.9,
        _ => false,
    };
    let detail = [1, width].map(|step| hits.iter().zip(&hits[step..]).filter(differ).count());
    let detail = (detail[0] + detail[1]) as f64;
    if !is_inside {
        // This is at most 1, so it only breaks ties, as between the two sides of a single panel.
        let faced = hits.iter().flatten().filter(|hit| hit.front).count() as f64 / hits.len() as f64;
        return detail + faced;
    }
    // A view from inside shows only part of the scene. It is accepted only in a room, and not over open
    // ground or inside a solid.
    let is_roofed = 10 * hits[..width].iter().flatten().count() >= 9 * width;
    let faces_viewer = 2 * hits.iter().flatten().filter(|hit| hit.front).count() > hits.len();
    if is_roofed && faces_viewer { detail / 2.0 } else { 0.0 }
}
