//! The outlines of shapes, and the boxes of their trees.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use super::{Color, Gizmos};
use crate::math::{Bounds, Transform, Vec3};
use crate::shape::{Geometry, Mesh, Shape};

/// The lines in a full circle.
const STEPS: u32 = 48;
/// A plane is drawn as a grid of unit squares that reaches this far from its origin.
const PLANE_REACH: i32 = 5;

impl Gizmos {
    /// Adds a shape's outline, which lies on its surface.
    ///
    /// A mesh gives every edge, and a plane a grid of ten by ten units about its origin.
    pub fn wireframe(&mut self, shape: &Shape, transform: &Transform, color: Color) -> &mut Self {
        if let Some(panel) = shape.as_panel() {
            return self.panel(panel, transform, color);
        }
        let mut pen = Pen { gizmos: self, transform, color };
        match shape.geometry() {
            Geometry::Sphere { radius } => pen.capsule(radius, 0.0),
            Geometry::Capsule { radius, height } => pen.capsule(radius, height / 2.0 - radius),
            Geometry::Cylinder { radius, height } => pen.cylinder(radius, height / 2.0),
            Geometry::Plane => pen.grid(),
            Geometry::Rectangle { .. } | Geometry::Cuboid { .. } => pen.cuboid(shape.bounds()),
            Geometry::Mesh(mesh) | Geometry::Hull(mesh) | Geometry::HeightField { mesh, .. } => {
                pen.edges(mesh, mesh.triangles().iter().copied());
            }
        }
        self
    }

    /// Adds the twelve edges of a box.
    pub fn cuboid(&mut self, bounds: Bounds, transform: &Transform, color: Color) -> &mut Self {
        Pen { gizmos: self, transform, color }.cuboid(bounds);
        self
    }

    /// Adds the boxes that lie `depth` levels down a mesh's tree, and those of leaves that end sooner.
    ///
    /// Together they hold every triangle. Level 0 is one box, and each has up to eight within it. Unlike
    /// answers, they may differ between versions.
    pub fn tree_boxes(&mut self, mesh: &Mesh, transform: &Transform, depth: u32, color: Color) -> &mut Self {
        let mut pen = Pen { gizmos: self, transform, color };
        match depth.checked_sub(1) {
            Some(depth) if !mesh.bounds().is_empty() => mesh.bvh().boxes(depth, &mut |it| pen.cuboid(it)),
            _ => pen.cuboid(mesh.bounds()),
        }
        self
    }

    /// As [`wireframe`](Self::wireframe), but of a mesh only the `most` triangles around a point of the world.
    pub fn wireframe_near(
        &mut self,
        shape: &Shape,
        transform: &Transform,
        point: impl Into<Vec3>,
        most: usize,
        color: Color,
    ) -> &mut Self {
        let Some(mesh) = shape.as_mesh().filter(|_| shape.as_panel().is_none()) else {
            return self.wireframe(shape, transform, color);
        };
        let nearest = mesh.triangles_near(transform, &[point.into()], most).into_iter();
        Pen { gizmos: self, transform, color }.edges(mesh, nearest.map(|it| mesh.triangles()[it as usize]));
        self
    }
}

/// Draws in a shape's own space.
struct Pen<'a> {
    gizmos: &'a mut Gizmos,
    transform: &'a Transform,
    color: Color,
}

impl Pen<'_> {
    fn line(&mut self, from: Vec3, to: Vec3) {
        self.gizmos.line(self.transform.point(from), self.transform.point(to), self.color);
    }

    /// Part of the circle that starts at `center + first` and turns towards `center + second`.
    fn arc(&mut self, center: Vec3, [first, second]: [Vec3; 2], steps: RangeInclusive<u32>) {
        let point = |step| {
            let (sine, cosine) = libm::sincos(TAU * f64::from(step) / f64::from(STEPS));
            self.transform.point(center + first * cosine + second * sine)
        };
        self.gizmos.path(steps.map(point), self.color);
    }

    fn cylinder(&mut self, radius: f64, half: f64) {
        let (sides, top) = ([Vec3::X * radius, Vec3::Z * radius], Vec3::Y * half);
        self.arc(top, sides, 0..=STEPS);
        if half > 0.0 {
            self.arc(-top, sides, 0..=STEPS);
            for side in sides.into_iter().flat_map(|side| [side, -side]) {
                self.line(side - top, side + top);
            }
        }
    }

    fn capsule(&mut self, radius: f64, half: f64) {
        self.cylinder(radius, half);
        for side in [Vec3::X, Vec3::Z] {
            for up in [Vec3::Y, -Vec3::Y] {
                self.arc(up * half, [side * radius, up * radius], 0..=STEPS / 2);
            }
        }
    }

    fn grid(&mut self) {
        let reach = f64::from(PLANE_REACH);
        for offset in (-PLANE_REACH..=PLANE_REACH).map(f64::from) {
            self.line(Vec3::new(offset, 0.0, -reach), Vec3::new(offset, 0.0, reach));
            self.line(Vec3::new(-reach, 0.0, offset), Vec3::new(reach, 0.0, offset));
        }
    }

    /// A flat box gives each edge once.
    fn cuboid(&mut self, bounds: Bounds) {
        let flat: usize = (0..3).map(|axis| usize::from(bounds.size()[axis] == 0.0) << axis).sum();
        let corner = |bits: usize| [0, 1, 2].map(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]);
        for from in 0..8 {
            for to in [1, 2, 4].map(|bit| from | bit) {
                if to != from && to & flat == 0 {
                    self.line(corner(from).into(), corner(to).into());
                }
            }
        }
    }

    fn edges(&mut self, mesh: &Mesh, triangles: impl Iterator<Item = [u32; 3]>) {
        let sides = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        edges.sort_unstable();
        edges.dedup();
        for [from, to] in edges {
            self.line(mesh.vertex(from as usize), mesh.vertex(to as usize));
        }
    }
}
