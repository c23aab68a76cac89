//! Draws gizmos over a rendering as anti-aliased lines and points. Occlusion is tested by casting a ray from
//! the eye.

use truecast::gizmo::{Color, Gizmos};
use truecast::{Filter, Ray, Scene, Vec2, Vec3};

use super::framing::Basis;
use super::renderer::Rendering;
use crate::Picture;

/// Radii in pixels.
const LINE_RADIUS: f64 = 1.0;
const POINT_RADIUS: f64 = 3.5;
/// The width of the dark outline that keeps a pale line visible on a pale surface.
const OUTLINE_WIDTH: f64 = 0.9;
const OUTLINE_OPACITY: f64 = 0.45;
const HIDDEN_OPACITY: f64 = 0.3;
/// The depth bias, in pixels. A point that is less than this far behind a surface counts as visible, so that
/// a line on a surface is not hidden by it.
const DEPTH_BIAS: f64 = 2.0;

impl Rendering {
    /// Draws gizmos on the picture. They are faint where they are hidden by the objects of `scene` that pass
    /// `filter`.
    ///
    /// Lines and points have the same width at any distance. Later ones cover earlier ones, and points cover
    /// lines.
    pub fn draw(&mut self, gizmos: &Gizmos, scene: &Scene, filter: &Filter<'_>) {
        let projection = Projection::of(self);
        let is_hidden = |point: Vec3| {
            let reach = (point - projection.eye).length() * (1.0 - DEPTH_BIAS / projection.focal_length);
            let sight = Ray::segment(projection.eye, point).and_then(|sight| sight.with_max(reach));
            sight.is_ok_and(|sight| scene.cast_any(&sight, filter))
        };
        let lines = gizmos.lines().iter().map(|line| ([line.from, line.to], LINE_RADIUS, line.color));
        let points = gizmos.points().iter().map(|point| ([point.position; 2], POINT_RADIUS, point.color));
        let strokes: Vec<_> = lines
            .chain(points)
            .filter_map(|(ends, radius, color)| projection.stroke(ends, radius, color))
            .collect();
        // All the outlines of a run of one colour are drawn first. Otherwise each segment of a curve would
        // draw its outline over the previous segment.
        for run in strokes.chunk_by(|a, b| (a.color, a.radius) == (b.color, b.radius)) {
            for is_outline in [true, false] {
                for stroke in run {
                    stroke.paint(&mut self.picture, is_outline, &is_hidden);
                }
            }
        }
    }

    /// Projects a world point to pixels from the picture's top left. Returns `None` if it is behind the eye.
    pub fn project(&self, point: impl Into<Vec3>) -> Option<Vec2> {
        let projection = Projection::of(self);
        let seen = projection.to_view(point.into());
        (seen.z > 0.0).then(|| projection.to_screen(seen))
    }
}

/// The perspective projection of a rendering's camera.
struct Projection {
    eye: Vec3,
    axes: Basis,
    middle: Vec2,
    /// In pixels.
    focal_length: f64,
}

impl Projection {
    fn of(rendering: &Rendering) -> Self {
        let camera = &rendering.camera;
        let middle = Vec2::from(camera.pixels().map(f64::from)) * 0.5;
        let (back, top) = (-camera.forward(), camera.ray([middle.x, 0.0]));
        let right = top.ok().and_then(|top| top.direction().cross(back).try_normalize()).unwrap_or(Vec3::X);
        let focal_length = middle.y / (rendering.vertical_angle / 2.0).tan();
        Self { eye: camera.eye(), axes: Basis { right, up: back.cross(right), back }, middle, focal_length }
    }

    /// Converts a world point to view space, whose axes point right, down and forward.
    fn to_view(&self, point: Vec3) -> Vec3 {
        let (Basis { right, up, back }, offset) = (self.axes, point - self.eye);
        Vec3::new(offset.dot(right), -offset.dot(up), -offset.dot(back))
    }

    fn to_screen(&self, seen: Vec3) -> Vec2 {
        self.middle + Vec2::new(seen.x, seen.y) * (self.focal_length / seen.z)
    }

    /// Clips a line to the four sides of the view frustum, and projects what remains.
    fn stroke(&self, ends: [Vec3; 2], radius: f64, color: Color) -> Option<Stroke> {
        let slopes = (self.middle + Vec2::splat(radius + OUTLINE_WIDTH + 1.0)) / self.focal_length;
        let mut world = ends;
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            let inside =
                world.map(|end| self.to_view(end)).map(|seen| slopes[axis] * seen.z + sign * seen[axis]);
            let (kept, cut) = match inside.map(|height| height > 0.0) {
                [true, true] => continue,
                [false, false] => return None,
                [first_is_kept, _] => (usize::from(!first_is_kept), usize::from(first_is_kept)),
            };
            world[cut] =
                world[kept] + (world[cut] - world[kept]) * (inside[kept] / (inside[kept] - inside[cut]));
        }
        let seen = world.map(|end| self.to_view(end));
        let (depths, screen) = (seen.map(|seen| seen.z), seen.map(|seen| self.to_screen(seen)));
        let is_drawable = depths.iter().all(|&depth| depth > 0.0) && screen.iter().all(|end| end.is_finite());
        is_drawable.then_some(Stroke { world, depths, screen, radius, color })
    }
}

/// A clipped and projected line. A point is a line whose ends coincide.
struct Stroke {
    world: [Vec3; 2],
    depths: [f64; 2],
    screen: [Vec2; 2],
    radius: f64,
    color: Color,
}

impl Stroke {
    /// Rasterises the line by stepping along its major screen axis, and painting a short span across it at
    /// each step.
    fn paint(&self, picture: &mut Picture, is_outline: bool, is_hidden: &dyn Fn(Vec3) -> bool) {
        let ([from, to], size) = (self.screen, picture.pixels());
        let run = to - from;
        let (along, across) = if run.x.abs() >= run.y.abs() { (0, 1) } else { (1, 0) };
        let radius = self.radius + if is_outline { OUTLINE_WIDTH } else { 0.0 };
        let span = |low: f64, high: f64, axis: usize| {
            (low - 2.0 * radius - 1.0) as u32..((high + 2.0 * radius + 2.0) as u32).min(size[axis])
        };
        let ratio = |part: f64, whole: f64| if whole == 0.0 { 0.0 } else { (part / whole).clamp(0.0, 1.0) };
        for step in span(from[along].min(to[along]), from[along].max(to[along]), along) {
            let share = ratio(f64::from(step) + 0.5 - from[along], run[along]);
            let (color, opacity) = match (is_outline, is_hidden(self.point_at(share))) {
                (true, true) => continue,
                (true, false) => ([0; 3], OUTLINE_OPACITY),
                (false, true) => (self.color.0, HIDDEN_OPACITY),
                (false, false) => (self.color.0, 1.0),
            };
            let middle = from[across] + run[across] * share;
            for side in span(middle, middle, across) {
                let pixel = if along == 0 { [step, side] } else { [side, step] };
                let offset = Vec2::from(pixel.map(|index| f64::from(index) + 0.5)) - from;
                let distance = (offset - run * ratio(offset.dot(run), run.dot(run))).length();
                picture.blend(pixel, color, opacity * (radius + 0.5 - distance).clamp(0.0, 1.0));
            }
        }
    }

    /// Returns the world point at a fraction of the line's length on screen, by perspective-correct
    /// interpolation.
    fn point_at(&self, share: f64) -> Vec3 {
        let ([from, to], [near, far]) = (self.world, self.depths);
        from + (to - from) * (share * near / (share * near + (1.0 - share) * far))
    }
}
