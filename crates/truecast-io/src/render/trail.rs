//! A picture of a path through a scene.

use truecast::gizmo::Gizmos;
use truecast::{Scene, Vec3};

use super::RenderOptions;
use super::framing::Axes;
use super::illustration::{Studio, Subject, cube};
use crate::{Picture, Result};

/// This many points of the path decide the view.
const MARKS: usize = 48;

/// Draws `gizmos` on a scene, from a side and a height that show as much of `path` as can be.
///
/// If walls or a roof would hide it, those nearest the viewer are cut away. A camera set in `options` is used as it is.
pub fn illustrate_path(
    scene: &Scene,
    path: &[Vec3],
    gizmos: &Gizmos,
    options: &RenderOptions,
) -> Result<Picture> {
    let (world, bounds) = (Axes::around(options.up), gizmos.bounds());
    let mut marks: Vec<_> = path.iter().copied().step_by(path.len().div_ceil(MARKS).max(1)).collect();
    marks.push(path.last().copied().unwrap_or(Vec3::ZERO));
    let ends =
        gizmos.lines().iter().step_by(gizmos.lines().len().div_ceil(16 * MARKS).max(1)).map(|line| line.to);
    let margin = if bounds.is_empty() { 1.0 } else { 0.08 * bounds.size().length() };
    let frame = ends.chain(marks.iter().copied()).flat_map(|point| cube(point, margin)).collect();

    let from_start = marks.iter().map(|&mark| (mark - marks[0]).project_on_plane(world.up));
    let farthest = from_start.max_by(|a, b| a.length().total_cmp(&b.length()));
    let way = farthest.and_then(Vec3::try_normalize).unwrap_or(world.right);
    let favoured = way.cross(world.up) + world.up * 0.7 - way * 0.3;
    let subject = Subject { frame, marks, across: vec![(way, 0.5)], favoured };
    Ok(Studio { scene, gizmos }.shoot(&subject, *options)?.picture)
}
