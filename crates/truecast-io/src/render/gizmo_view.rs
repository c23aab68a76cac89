//! Renders gizmos over a dimmed scene, from the direction that shows them best.
//!
//! Candidate directions lie on a Fibonacci sphere. Each is scored with and without a cutaway, which removes
//! the geometry between the camera and the subject.

use std::f64::consts::TAU;

use truecast::gizmo::Gizmos;
use truecast::{Bounds, Candidate, Filter, Ray, Scene, Vec3};

use super::framing::{self, Basis, View};
use super::options::RenderOptions;
use super::palette::GOLDEN_TURN;
use super::renderer::{Rendering, render};
use super::silhouette;
use crate::Result;

pub(super) const BACKGROUND: [u8; 3] = [18, 20, 26];
/// The scene is dimmed by this share, so that the gizmos stand out.
const DIMMING: f64 = 0.3;
const VIEWS_TRIED: u32 = 160;

/// What a view is to show.
pub(super) struct Subject {
    /// Points that must be within the picture.
    pub(super) frame: Vec<Vec3>,
    /// Points that should not be occluded.
    pub(super) key_points: Vec<Vec3>,
    /// Weighted directions that should be seen from the side, or end-on if the weight is negative.
    pub(super) across: Vec<(Vec3, f64)>,
    /// The preferred direction from the subject to the camera.
    pub(super) preferred: Vec3,
}

/// The corners of a cube.
pub(super) fn cube(middle: Vec3, half: f64) -> impl Iterator<Item = Vec3> {
    silhouette::corners(Bounds { min: middle - Vec3::splat(half), max: middle + Vec3::splat(half) })
}

pub(super) struct GizmoRenderer<'a> {
    pub(super) scene: &'a Scene,
    pub(super) gizmos: &'a Gizmos,
}

impl GizmoRenderer<'_> {
    pub(super) fn render(&self, subject: &Subject, options: RenderOptions) -> Result<Rendering> {
        let (view, is_cut) = self.choose(subject, &options);
        let (eye, target) = (options.eye.unwrap_or(view.eye), options.target.unwrap_or(view.target));
        let beyond = beyond_cut(subject, &view);
        let filter =
            if is_cut && options.eye.is_none() { Filter::new().predicate(&beyond) } else { Filter::new() };
        let mut rendering =
            render(self.scene, &filter, &options.eye(eye).target(target).vertical_angle(view.angle))?;
        rendering.picture.tint(BACKGROUND, DIMMING);
        rendering.draw(self.gizmos, self.scene, &filter);
        Ok(rendering)
    }

    /// Returns the view with the highest score, and whether it needs a cutaway.
    fn choose(&self, subject: &Subject, options: &RenderOptions) -> (View, bool) {
        let (world, preferred) =
            (Basis::around(options.up), subject.preferred.try_normalize().unwrap_or(Vec3::Z));
        let score = |(index, is_cut): (u32, bool)| {
            let rise = 1.0 - 2.0 * (f64::from(index) + 0.5) / f64::from(VIEWS_TRIED);
            let (sine, cosine) = (TAU * GOLDEN_TURN * f64::from(index)).sin_cos();
            let back =
                world.up * rise + (world.right * sine + world.back * cosine) * (1.0 - rise * rise).sqrt();
            let view = framing::fit(&subject.frame, world.looking(-back), options);
            let beyond = beyond_cut(subject, &view);
            let filter = if is_cut { Filter::new().predicate(&beyond) } else { Filter::new() };
            // The ray stops just short of the point, which is often on a surface.
            let is_seen = |&&key_point: &&Vec3| {
                let sight = Ray::segment(view.eye, key_point + (view.eye - key_point) * 0.01);
                sight.is_ok_and(|sight| !self.scene.cast_any(&sight, &filter))
            };
            let seen =
                subject.key_points.iter().filter(is_seen).count() as f64 / subject.key_points.len() as f64;
            let end_on: f64 =
                subject.across.iter().map(|(axis, weight)| weight * axis.dot(back).powi(2)).sum();
            (5.0 * seen + back.dot(preferred) - end_on - if is_cut { 0.7 } else { 0.0 }, view, is_cut)
        };
        let others = (0..VIEWS_TRIED).flat_map(|index| [(index, false), (index, true)]).map(score);
        let (_, view, is_cut) =
            others.fold(score((0, false)), |best, it| if it.0 > best.0 { it } else { best });
        (view, is_cut)
    }
}

/// The filter for a cutaway, which rejects hits that are nearer to the camera than all of the subject.
fn beyond_cut(subject: &Subject, view: &View) -> impl Fn(&Candidate) -> bool + Sync + use<> {
    let (eye, forward) = (view.eye, view.target - view.eye);
    let depth = move |point: Vec3| (point - eye).dot(forward);
    let nearest = subject.frame.iter().copied().map(depth).fold(f64::INFINITY, f64::min);
    move |hit| depth(hit.point) >= nearest
}
