//! Illustrates a path through a scene, such as that of a walker.

use truecast::gizmo::Gizmos;
use truecast::{Scene, Vec3};

use super::framing::Basis;
use super::gizmo_view::{GizmoRenderer, Subject, cube};
use super::options::RenderOptions;
use crate::{Picture, Result};

/// About this many points of the path are tested for visibility when the view is chosen.
const KEY_POINTS: usize = 48;

/// Draws `gizmos` over a scene, from the direction that shows the most of `path`.
///
/// If walls or a roof would hide it, those nearest the viewer are cut away. A camera set in `options` is used as it is.
pub fn illustrate_path(
    scene: &Scene,
    path: &[Vec3],
    gizmos: &Gizmos,
    options: &RenderOptions,
) -> Result<Picture> {
    let (world, bounds) = (Basis::around(options.up), gizmos.bounds());
    let mut key_points: Vec<_> =
        path.iter().copied().step_by(path.len().div_ceil(KEY_POINTS).max(1)).collect();
    key_points.push(path.last().copied().unwrap_or(Vec3::ZERO));
    let ends = gizmos
        .lines()
        .iter()
        .step_by(gizmos.lines().len().div_ceil(16 * KEY_POINTS).max(1))
        .map(|line| line.to);
    let margin = if bounds.is_empty() { 1.0 } else { 0.08 * bounds.size().length() };
    let frame = ends.chain(key_points.iter().copied()).flat_map(|point| cube(point, margin)).collect();

    let from_start =
        key_points.iter().map(|&key_point| (key_point - key_points[0]).project_on_plane(world.up));
    let farthest = from_start.max_by(|a, b| a.length().total_cmp(&b.length()));
    let way = farthest.and_then(Vec3::try_normalize).unwrap_or(world.right);
    let preferred = way.cross(world.up) + world.up * 0.7 - way * 0.3;
    let subject = Subject { frame, key_points, across: vec![(way, 0.5)], preferred };
    Ok(GizmoRenderer { scene, gizmos }.render(&subject, *options)?.picture)
}
