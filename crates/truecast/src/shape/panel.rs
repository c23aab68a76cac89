//! Panels: flat or cylindrical UI surfaces that are addressed in pixels.

use std::f64::consts::TAU;

use super::{Mesh, Widget};
use crate::Error;
use crate::math::{Bounds, Camera, Ray, Transform, Vec2, Vec3, check_size};

/// The largest distance, in pixels, between a curved panel's flat strips and the true cylinder.
const SAG: f64 = 1e-3;

/// The most strips in one panel. This limits memory, and only makes a panel exceed [`SAG`] if it is over 20,000
/// pixels wide.
const MAX_STRIPS: f64 = 4096.0;

/// A surface for UI, centred in its XY plane and facing +Z, with pixel `(0, 0)` at its top left corner.
///
/// It converts into a [`Shape`](crate::Shape). In a left-handed world, scale Z by -1 so that it faces -Z.
#[doc(alias("canvas", "WidgetComponent"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    size: Vec2,
    pixels: Vec2,
    radius: Option<f64>,
    is_one_sided: bool,
    widgets: Vec<Widget>,
}

/// A point on a panel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PanelHit {
    /// The point in world space.
    pub point: Vec3,
    /// The point in the panel's local space.
    pub local: Vec3,
    /// The position from `(0, 0)` at the top left to `(1, 1)` at the bottom right.
    pub uv: Vec2,
    /// The position in pixels, not rounded.
    pub pixel: Vec2,
    /// The number of the topmost widget there.
    pub widget: Option<usize>,
}

impl Panel {
    /// A flat, two-sided panel with this width and height, in its own units and in pixels.
    pub fn new(size: impl Into<Vec2>, pixels: impl Into<Vec2>) -> Result<Self, Error> {
        let (size, pixels) = (size.into(), pixels.into());
        for axis in 0..2 {
            check_size("each side of the panel", size[axis])?;
            check_size("each count of the panel's pixels", pixels[axis])?;
        }
        Ok(Self { size, pixels, radius: None, is_one_sided: false, widgets: Vec::new() })
    }

    /// Bends the panel around the vertical line through `(0, 0, radius)`. A positive radius curves it around the
    /// viewer, and a negative one away from the viewer.
    ///
    /// Its width is then measured along the curve. So that every query works on it, it is made of flat strips,
    /// which stay within a thousandth of a pixel of the cylinder for a panel up to 20,000 pixels wide.
    pub fn with_radius(self, radius: f64) -> Result<Self, Error> {
        let what = "the size of the panel's radius";
        if check_size(what, radius.abs())? * TAU < self.size.x {
            return Err(Error::Invalid { what, rule: "at least its width over 2 pi", value: radius });
        }
        Ok(Self { radius: Some(radius), ..self })
    }

    /// Lets rays, and therefore pointers, pass through the panel from behind. Sweeps and nearest-point queries
    /// still see both sides.
    pub fn with_one_sided(self, is_one_sided: bool) -> Self {
        Self { is_one_sided, ..self }
    }

    /// Adds a widget. Widgets are numbered from 0, in the order added.
    pub fn with_widget(mut self, widget: Widget) -> Self {
        self.widgets.push(widget);
        self
    }

    /// Replaces all its widgets. [`Scene::set_shape`](crate::Scene::set_shape) puts the result in a scene.
    pub fn with_widgets(self, widgets: impl IntoIterator<Item = Widget>) -> Self {
        Self { widgets: widgets.into_iter().collect(), ..self }
    }

    /// Its width and height.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Its width and height in pixels.
    pub fn pixels(&self) -> Vec2 {
        self.pixels
    }

    /// Its radius, if it is curved.
    pub fn radius(&self) -> Option<f64> {
        self.radius
    }

    /// Whether rays pass through it from behind.
    pub fn is_one_sided(&self) -> bool {
        self.is_one_sided
    }

    /// Its widgets.
    pub fn widgets(&self) -> &[Widget] {
        &self.widgets
    }

    /// The number of the topmost widget at a pixel.
    pub fn widget_at(&self, pixel: impl Into<Vec2>) -> Option<usize> {
        let pixel = pixel.into();
        let under = (0..self.widgets.len()).filter(|&it| self.widgets[it].offset_of(pixel) == Vec2::ZERO);
        under.max_by_key(|&it| self.widgets[it].priority())
    }

    /// The position of a pixel in the panel's local space. A pixel beyond the edges is placed on the extended plane
    /// or cylinder.
    pub fn local_point(&self, pixel: impl Into<Vec2>) -> Vec3 {
        let pixel = pixel.into();
        let (u, y) = (pixel.x / self.pixels.x, (0.5 - pixel.y / self.pixels.y) * self.size.y);
        let Some(radius) = self.radius else { return Vec3::new((u - 0.5) * self.size.x, y, 0.0) };
        let place = u * self.strips(radius);
        let [left, right] = [0.0, 1.0].map(|side| self.strip_edge(radius, place.floor() + side));
        left + (right - left) * (place - place.floor()) + Vec3::Y * y
    }

    /// The transform that lays a flat panel over a camera's screen at some depth, pixel for pixel, with its top
    /// left at `corner`. See [`PointerSettings::with_overlay_layers`](crate::ui::PointerSettings::with_overlay_layers).
    pub fn overlay(&self, camera: &Camera, corner: impl Into<Vec2>, depth: f64) -> Transform {
        let right = camera.offset([self.pixels.x / self.size.x, 0.0], depth);
        let up = camera.offset([0.0, -self.pixels.y / self.size.y], depth);
        let middle = camera.to_world(corner.into() + self.pixels * 0.5, depth);
        Transform::from_columns([right, up, -camera.forward() * right.length()], middle)
    }

    /// Finds the UV, the pixel and the widget of a hit, given as `point` in the world and `local` in the panel's
    /// space.
    pub(crate) fn locate(&self, point: Vec3, local: Vec3) -> PanelHit {
        let pixel = self.pixel_of(local).max(Vec2::ZERO).min(self.pixels);
        let uv = Vec2::new(pixel.x / self.pixels.x, pixel.y / self.pixels.y);
        PanelHit { point, local, uv, pixel, widget: self.widget_at(pixel) }
    }

    /// Intersects a ray with the panel's infinite plane or cylinder. Returns the pixel there, and the sine of the
    /// angle between the ray and the surface in the panel's space. Of two intersections, it takes the one nearer to
    /// the pixel `near`.
    pub(crate) fn crossing(&self, transform: &Transform, ray: &Ray, near: Vec2) -> Option<(Vec2, f64)> {
        let inverse = transform.try_inverse()?;
        let origin = inverse.vector(ray.origin() - transform.translation());
        let direction = inverse.vector(ray.direction()).try_normalize()?;
        let at = |t: f64| Some(self.pixel_of(origin + direction * t)).filter(|it| t >= 0.0 && it.is_finite());
        let Some(radius) = self.radius else {
            return Some((at(-origin.z / direction.z)?, direction.z.abs()));
        };
        let a = direction.x * direction.x + direction.z * direction.z;
        let b = origin.x * direction.x + (origin.z - radius) * direction.z;
        let c = origin.x * origin.x + origin.z * (origin.z - 2.0 * radius);
        let root = (b * b - a * c).sqrt();
        let q = -(b + root.copysign(b));
        let pixels = [q / a, c / q].into_iter().filter_map(at);
        let nearest = pixels.min_by(|a, b| (*a - near).length().total_cmp(&(*b - near).length()))?;
        Some((nearest, root / radius.abs()))
    }

    fn pixel_of(&self, local: Vec3) -> Vec2 {
        let u = self.radius.map_or(local.x / self.size.x + 0.5, |radius| {
            let along = libm::atan2(local.x / radius, 1.0 - local.z / radius) * radius;
            let strips = self.strips(radius);
            let strip = ((along / self.size.x + 0.5) * strips).floor();
            let [left, right] = [0.0, 1.0].map(|side| self.strip_edge(radius, strip + side));
            (strip + (local - left).dot(right - left) / (right - left).dot(right - left)) / strips
        });
        Vec2::new(u * self.pixels.x, (0.5 - local.y / self.size.y) * self.pixels.y)
    }

    /// The number of flat strips that keeps a curved panel within [`SAG`]. A chord of length `l` deviates from its
    /// arc by `l^2 / 8r`. The count is even, so that the panel's centre line lies exactly on the cylinder.
    fn strips(&self, radius: f64) -> f64 {
        let needed = (self.size.x * self.pixels.x / (8.0 * SAG * radius.abs())).sqrt();
        2.0 * (needed.clamp(16.0, MAX_STRIPS) / 2.0).ceil()
    }

    /// The midpoint of a strip's left edge.
    fn strip_edge(&self, radius: f64, strip: f64) -> Vec3 {
        let (sine, cosine) = libm::sincos((strip / self.strips(radius) - 0.5) * self.size.x / radius / 2.0);
        Vec3::new(sine * cosine, 0.0, sine * sine) * (2.0 * radius)
    }

    /// The memory used, not counting a curved panel's mesh.
    pub(crate) fn memory_bytes(&self) -> usize {
        let names: usize = self.widgets.iter().map(|widget| widget.name().len()).sum();
        size_of::<Self>() + self.widgets.capacity() * size_of::<Widget>() + names
    }

    pub(crate) fn flat_bounds(&self) -> Bounds {
        Bounds::around(Vec3::ZERO, Vec3::new(self.size.x, self.size.y, 0.0) * 0.5)
    }

    /// The mesh of a curved panel, with the cylinder's normals at its vertices. A flat panel has none.
    pub(super) fn mesh(&self) -> Option<Mesh> {
        let (radius, half) = (self.radius?, Vec3::Y * (self.size.y / 2.0));
        let (mut vertices, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for strip in 0..=self.strips(radius) as u32 {
            let (middle, next) = (self.strip_edge(radius, strip.into()), 2 * strip);
            vertices.extend([middle - half, middle + half]);
            normals.extend([(Vec3::Z - middle / radius).to_array().map(|it| it as f32); 2]);
            if strip > 0 {
                triangles.extend([[next - 2, next, next - 1], [next - 1, next, next + 1]]);
            }
        }
        let mesh = Mesh::new(vertices, triangles).and_then(|mesh| mesh.with_normals(normals, None));
        Some(mesh.expect("no vertex is further out than the panel is wide"))
    }
}
