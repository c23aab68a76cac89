//! Illustrates an [`Explanation`] with an overview of the query, and a close-up if the gap is too small to
//! see in that.

use truecast::gizmo::{Color, Gizmos};
use truecast::{Bounds, Explanation, Filter, Finding, Query, Scene, Vec3};

use super::caption::{self, LETTER_WIDTH, LINE_HEIGHT};
use super::framing::Basis;
use super::gizmo_view::{BACKGROUND, GizmoRenderer, Subject, cube};
use super::options::RenderOptions;
use super::renderer::Rendering;
use crate::{Picture, Result};

const FOREGROUND: [u8; 3] = [235, 237, 242];
const MARGIN: u32 = 10;
/// A gap gets a close-up if it is smaller than this fraction of the whole query.
const CLOSE_UP_FRACTION: f64 = 0.12;
/// The least size of a view, relative to the magnitude of its coordinates. At this size a pixel still spans
/// many `f64` roundings.
const MIN_RELATIVE_SIZE: f64 = 1.0 / (1u64 << 38) as f64;

/// Draws the result of `scene.explain(query, filter, ..)` for the first object in it, with `caption` below.
///
/// The colours are those of [`Gizmos::explanation`]. A gap that is small compared with the whole query gets a
/// close-up in the right half. If walls would hide the query, those nearest the camera are cut away. A camera
/// set in `options` applies to the overview.
pub fn illustrate<'a>(
    scene: &Scene,
    query: impl Into<Query<'a>>,
    filter: &Filter<'_>,
    explanation: &Explanation,
    caption: &str,
    options: &RenderOptions,
) -> Result<Picture> {
    let (query, mut picture) = (query.into(), options.blank_picture()?);
    let [width, height] = options.pixels;
    picture.tint(BACKGROUND, 1.0);
    let columns = (width.saturating_sub(2 * MARGIN) / LETTER_WIDTH) as usize;
    let lines = caption.lines().flat_map(|line| caption::wrap(line, columns));
    let (mut lines, max_lines): (Vec<_>, _) = (lines.collect(), (height / 3 / LINE_HEIGHT) as usize);
    if lines.len() > max_lines {
        lines.truncate(max_lines);
        lines.last_mut().into_iter().for_each(|last| *last = "...".to_owned());
    }
    let rows = height - if lines.is_empty() { 0 } else { lines.len() as u32 * LINE_HEIGHT + 2 * MARGIN };
    for (top, line) in (rows + MARGIN..).step_by(LINE_HEIGHT as usize).zip(&lines) {
        caption::write(&mut picture, [MARGIN, top], line, FOREGROUND);
    }

    let mut gizmos = Gizmos::new();
    gizmos.explanation(scene, query, filter, explanation);
    let renderer = GizmoRenderer { scene, gizmos: &gizmos };
    let (whole, detail) = subjects(scene, &query, explanation, &gizmos, Basis::around(options.up));
    let detail = detail.filter(|_| width > 2 * MARGIN);
    let split = if detail.is_some() { width / 2 - 2 } else { width };
    let mut overview = renderer.render(&whole, options.pixels([split, rows]))?;
    if let Some(detail) = detail {
        let options = RenderOptions { eye: None, target: None, ..*options }.pixels([width - split - 4, rows]);
        let mut close_up =
            renderer.render(&Subject { preferred: -overview.camera.forward(), ..detail }, options)?;
        let middle = close_up.target;
        let scale = |it: &Rendering| (middle - it.eye).length() * (it.vertical_angle / 2.0).tan();
        let zoom = scale(&overview) / scale(&close_up);
        let label =
            if zoom < 9.5 { format!("close-up, ×{zoom:.1}") } else { format!("close-up, ×{zoom:.0}") };
        for (offset, color) in [(1, BACKGROUND), (0, FOREGROUND)] {
            caption::write(&mut close_up.picture, [MARGIN + offset; 2], &label, color);
        }
        outline(&mut overview, middle, (f64::from(rows) / 2.0 / zoom).max(f64::from(MARGIN)));
        picture.paste(&close_up.picture, [split + 4, 0]);
    }
    picture.paste(&overview.picture, [0, 0]);
    Ok(picture)
}

/// Returns what the overview must show, and what the close-up must show if one is needed.
fn subjects(
    scene: &Scene,
    query: &Query<'_>,
    explanation: &Explanation,
    gizmos: &Gizmos,
    world: Basis,
) -> (Subject, Option<Subject>) {
    let (start, direction) = (query.origin(), query.direction());
    let subject = explanation.findings.first().map(|main| main.object);
    let own = || explanation.findings.iter().filter(|it| Some(it.object) == subject && !it.after_turning);
    let gap = own().filter_map(|finding| finding.gap()).find(|[from, to]| from != to);
    let focus = own().find_map(|finding| finding.on_object).unwrap_or(start);
    let ends = |wanted: &[Color]| -> Vec<Vec3> {
        let lines = gizmos.lines().iter().filter(|line| wanted.contains(&line.color));
        lines.flat_map(|line| [line.from, line.to]).collect()
    };

    // Only geometry near the finding is framed. A long ray or a huge floor would otherwise make the finding
    // too small to see.
    let mut frame = ends(&[Color::GAP]);
    frame.extend([start, focus]);
    let object: Bounds = ends(&[Color::COLLIDER, Color::WANTED]).into_iter().collect();
    let sizes = [frame.iter().copied().collect(), object].map(|bounds: Bounds| bounds.size().length());
    let size =
        sizes.into_iter().find(|&size| size > 0.0).unwrap_or(1.0).max(MIN_RELATIVE_SIZE * focus.length());
    let near = |point: Vec3| point.max(focus - Vec3::splat(0.3 * size)).min(focus + Vec3::splat(0.3 * size));
    frame.extend(ends(&[Color::COLLIDER, Color::WANTED]).into_iter().map(near));
    frame.extend(ends(&[Color::QUERY]).into_iter().filter(|&end| (end - start).length() <= 1.5 * size));
    frame.extend([start, focus].into_iter().flat_map(|point| cube(point, 0.06 * size)));

    let key_points = gap.map_or(vec![focus], |gap| gap.to_vec());
    let way = [0.0, 0.5].map(|share| start + (focus - start) * share);
    let heading = world.looking(direction);
    let whole = Subject {
        frame,
        key_points: key_points.iter().copied().chain(way).collect(),
        across: vec![(direction, 0.5)],
        preferred: heading.back * 0.7 + heading.right * 0.6 + world.up * 0.4,
    };
    let (middle, length) = match gap {
        Some([from, to]) => ((from + to) * 0.5, (to - from).length()),
        None => (focus, sizes[1] / 2.0),
    };
    let radius = (1.8 * length).max(MIN_RELATIVE_SIZE * middle.length());
    let gap_direction = gap.and_then(|[from, to]| (to - from).try_normalize()).unwrap_or(Vec3::ZERO);
    let mut across = vec![(gap_direction, 3.0), (direction, 0.3)];
    // A gap that lies within a surface, such as a crack or the miss of a button, is clearest when seen
    // face-on.
    across.extend(
        own().find_map(|it| facing(scene, it)).map(|it| (it, -1.5 * (1.0 - it.dot(gap_direction).powi(2)))),
    );
    let frame = cube(middle, radius).collect();
    let detail = Subject { frame, key_points, across, preferred: whole.preferred };
    (whole, (length > 0.0 && length < CLOSE_UP_FRACTION * size).then_some(detail))
}

/// Returns the unit normal of the triangle or flat shape that a finding is on.
fn facing(scene: &Scene, finding: &Finding) -> Option<Vec3> {
    let object = scene.get(finding.object)?;
    let [a, b, c] = match (object.shape().as_mesh(), finding.triangle) {
        (Some(mesh), Some(triangle)) if object.simple_shape().is_none() => mesh.corners(triangle as usize),
        _ if object.shape().bounds().size().z == 0.0 => [Vec3::ZERO, Vec3::X, Vec3::Y],
        _ => return None,
    };
    object.transform().vector(b - a).cross(object.transform().vector(c - a)).try_normalize()
}

/// Marks the area of the close-up with a square that extends `half` pixels from `middle`.
fn outline(rendering: &mut Rendering, middle: Vec3, half: f64) {
    let Some(middle) = rendering.project(middle) else { return };
    for step in 0..=(2.0 * half) as u32 {
        let along = f64::from(step) - half;
        for [x, y] in [[along, -half], [along, half], [-half, along], [half, along]] {
            let pixel = [middle.x + x, middle.y + y];
            if pixel.iter().all(|&value| value >= 0.0) {
                rendering.picture.set(pixel.map(|value| value as u32), FOREGROUND);
            }
        }
    }
}
