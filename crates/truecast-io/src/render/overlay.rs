//! Gizmos drawn over a rendering.

use truecast::gizmo::{Color, Gizmos};
use truecast::{Filter, Ray, Scene, Vec2, Vec3};

use super::Rendering;
use super::framing::Axes;
use crate::Picture;

/// Radii in pixels.
const LINE_RADIUS: f64 = 1.0;
const POINT_RADIUS: f64 = 3.5;
/// A dark rim keeps a pale line visible on a pale surface.
const RIM: f64 = 0.9;
const RIM_OPACITY: f64 = 0.45;
const HIDDEN_OPACITY: f64 = 0.3;
/// A line on a surface must not be hidden by it, so what is fewer pixels behind one counts as in front.
const DEPTH_SLACK: f64 = 2.0;

impl Rendering {
    /// Draws gizmos on the picture. Where what `filter` lets through of `scene` hides them, they are faint.
    ///
    /// Lines and points are as wide at any distance. Later ones cover earlier ones, and points cover lines.
    pub fn draw(&mut self, gizmos: &Gizmos, scene: &Scene, filter: &Filter<'_>) {
        let lens = Lens::of(self);
        let is_hidden = |point: Vec3| {
            let reach = (point - lens.eye).length() * (1.0 - DEPTH_SLACK / lens.focal_length);
            let sight = Ray::segment(lens.eye, point).and_then(|sight| sight.with_max(reach));
            sight.is_ok_and(|sight| scene.cast_any(&sight, filter))
        };
        let lines = gizmos.lines().iter().map(|line| ([line.from, line.to], LINE_RADIUS, line.color));
        let points = gizmos.points().iter().map(|point| ([point.position; 2], POINT_RADIUS, point.color));
        let strokes: Vec<_> = lines
            .chain(points)
            .filter_map(|(ends, radius, color)| lens.stroke(ends, radius, color))
            .collect();
        // Rims go under a whole run of one colour, or each line of a curve would dent the one before.
        for run in strokes.chunk_by(|a, b| (a.color, a.radius) == (b.color, b.radius)) {
            for is_rim in [true, false] {
                for stroke in run {
                    stroke.paint(&mut self.picture, is_rim, &is_hidden);
                }
            }
        }
    }

    /// Where a point of the world is in the picture, in pixels from the top left, unless it is behind the eye.
    pub fn project(&self, point: impl Into<Vec3>) -> Option<Vec2> {
        let lens = Lens::of(self);
        let seen = lens.to_view(point.into());
        (seen.z > 0.0).then(|| lens.to_screen(seen))
    }
}

struct Lens {
    eye: Vec3,
    axes: Axes,
    middle: Vec2,
    /// In pixels.
    focal_length: f64,
}

impl Lens {
    fn of(rendering: &Rendering) -> Self {
        let camera = &rendering.camera;
        let middle = Vec2::from(camera.pixels().map(f64::from)) * 0.5;
        let (back, top) = (-camera.forward(), camera.ray([middle.x, 0.0]));
        let right = top.ok().and_then(|top| top.direction().cross(back).try_normalize()).unwrap_or(Vec3::X);
        let focal_length = middle.y / (rendering.vertical_angle / 2.0).tan();
        Self { eye: camera.eye(), axes: Axes { right, up: back.cross(right), back }, middle, focal_length }
    }

    /// To the right, down and ahead of the eye.
    fn to_view(&self, point: Vec3) -> Vec3 {
        let (Axes { right, up, back }, offset) = (self.axes, point - self.eye);
        Vec3::new(offset.dot(right), -offset.dot(up), -offset.dot(back))
    }

    fn to_screen(&self, seen: Vec3) -> Vec2 {
        self.middle + Vec2::new(seen.x, seen.y) * (self.focal_length / seen.z)
    }

    /// What is in view of a line, cut by the four sides of the view's pyramid.
    fn stroke(&self, ends: [Vec3; 2], radius: f64, color: Color) -> Option<Stroke> {
        let slopes = (self.middle + Vec2::splat(radius + RIM + 1.0)) / self.focal_length;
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

struct Stroke {
    world: [Vec3; 2],
    depths: [f64; 2],
    screen: [Vec2; 2],
    radius: f64,
    color: Color,
}

impl Stroke {
    /// Steps along the screen axis that the line runs most along, and paints a short span across it.
    fn paint(&self, picture: &mut Picture, is_rim: bool, is_hidden: &dyn Fn(Vec3) -> bool) {
        let ([from, to], size) = (self.screen, picture.pixels());
        let run = to - from;
        let (along, across) = if run.x.abs() >= run.y.abs() { (0, 1) } else { (1, 0) };
        let radius = self.radius + if is_rim { RIM } else { 0.0 };
        let span = |low: f64, high: f64, axis: usize| {
            (low - 2.0 * radius - 1.0) as u32..((high + 2.0 * radius + 2.0) as u32).min(size[axis])
        };
        let ratio = |part: f64, whole: f64| if whole == 0.0 { 0.0 } else { (part / whole).clamp(0.0, 1.0) };
        for step in span(from[along].min(to[along]), from[along].max(to[along]), along) {
            let share = ratio(f64::from(step) + 0.5 - from[along], run[along]);
            let (color, opacity) = match (is_rim, is_hidden(self.point_at(share))) {
                (true, true) => continue,
                (true, false) => ([0; 3], RIM_OPACITY),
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

    /// The point of the world at a share of the way across the screen, where it is 1 / depth that is linear.
    fn point_at(&self, share: f64) -> Vec3 {
        let ([from, to], [near, far]) = (self.world, self.depths);
        from + (to - from) * (share * near / (share * near + (1.0 - share) * far))
    }
}
