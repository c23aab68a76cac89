//! Which part of the target a contact is on, and whether a mover only brushes it.

use super::simplex::{across, unit_normal};
use super::{Convex, Core, Gap, Pair};
use crate::math::{ROUNDING, Vec3};
use crate::shape::Mesh;

/// The part of an object that a shape touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// A flat face or a smooth surface. The contact normal is the face normal, or its opposite from behind.
    Face,
    /// An edge, or a cylinder's rim.
    Edge,
    /// A corner.
    Vertex,
}

/// A gap, with the part of the target that it is measured to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub(crate) gap: Gap,
    pub(crate) feature: Feature,
    /// The outward normal of the face there that best agrees with the gap's.
    pub(crate) face_normal: Vec3,
    /// From 0 if the gap's normal, as it was found, is that face's, to 1 if it is at right angles.
    pub(crate) slant: f64,
    /// On a hull, that face's triangle.
    pub(crate) triangle: Option<u32>,
}

impl Pair<'_> {
    /// Names the part that `gap` is measured to. If the pieces are as far apart along a face's normal, but
    /// for `slack`, the contact is with that face and takes its normal: a flat seam then never tilts it.
    pub(crate) fn touch(&self, gap: Gap, slack: f64) -> Touch {
        let (target, normal) = (self.target, gap.normal);
        let level = |axis: &Vec3| *axis != Vec3::ZERO && axis.dot(normal).abs() <= slack;
        let smooth = Touch { gap, feature: Feature::Face, face_normal: normal, slant: 0.0, triangle: None };
        let (face_normal, is_edge, triangle) = match target.core {
            Core::Point | Core::Segment | Core::Ovoid(_) | Core::HalfSpace => return smooth,
            Core::Cylinder if level(&target.axes[1]) => return smooth,
            Core::Cylinder => (target.side_normal(1, normal), true, None),
            Core::Triangle(front) => (front, has_level_pair(target.axes.into_iter(), normal, slack), None),
            Core::Box(Some(front)) => (front, target.axes.iter().any(level), None),
            Core::Box(None) => {
                let sides = [0, 1, 2].map(|axis| target.side_normal(axis, normal));
                let best = Vec3::from(sides.map(|side| side.dot(normal).max(0.0))).longest_axis();
                (sides[best], target.axes.iter().any(level), None)
            }
            Core::Hull(mesh, points) => {
                let vertices = points.iter().map(|&point| target.vector(point));
                let (triangle, front) = target.hull_face(mesh, &gap, slack).unwrap_or((0, normal));
                (front, has_level_pair(vertices, normal, slack), Some(triangle))
            }
        };
        let agreement = face_normal.dot(normal);
        let facing = if agreement < 0.0 { -face_normal } else { face_normal };
        let (feature, normal) = if self.room_along(facing) >= gap.distance - slack {
            (Feature::Face, facing)
        } else {
            (if is_edge { Feature::Edge } else { Feature::Vertex }, normal)
        };
        Touch {
            gap: Gap { normal, ..gap },
            feature,
            face_normal,
            slant: (1.0 - agreement.abs()).max(0.0),
            triangle,
        }
    }

    /// Whether a mover that touches with `normal` can go on along `direction` for ever, and sink no deeper
    /// than `depth`: seen along the direction, a line parts the two outlines.
    pub(crate) fn brushes(&self, direction: Vec3, normal: Vec3, depth: f64) -> bool {
        // A ball that goes on past its contact sinks by over half its radius times the square of this.
        let closing = normal.dot(direction);
        if (self.mover.radius + self.target.radius) * closing * closing > 16.0 * depth {
            return false;
        }
        let parts = |axis: Vec3| {
            // Of an axis that was along the direction only rounding is left, which may be along it too.
            let axis = across(across(axis, direction), direction);
            let length = axis.length();
            length > 0.0
                && axis.dot(direction).abs() <= 16.0 * ROUNDING * length
                && (self.room_along(axis / length) >= -depth || self.room_along(axis / -length) >= -depth)
        };
        let parts_along = |edge: Vec3| parts(edge.cross(direction));
        let by_outline_of =
            |piece: &Convex<'_>, other: &Convex<'_>, towards: Vec3| match (piece.core, piece.axes) {
                (Core::Point | Core::HalfSpace, _) => false,
                (Core::Segment | Core::Ovoid(_), [_, y, _]) => parts_along(y),
                (Core::Triangle(_), [a, b, c]) => [b - a, c - b, a - c].into_iter().any(parts_along),
                (Core::Box(_), axes) => axes.into_iter().any(parts_along),
                (Core::Cylinder, [x, y, z]) => parts_along(y) || parts(z.cross(x)),
                (Core::Hull(mesh, _), _) => {
                    // A parting line passes through the contact, so only edges that reach it can give one.
                    let contact = -other.extent(-towards) - piece.center.dot(towards) - 4.0 * depth;
                    (0..mesh.triangles().len()).any(|triangle| {
                        let [a, b, c] = mesh.corners(triangle).map(|corner| piece.vector(corner));
                        [(a, b), (b, c), (c, a)]
                            .into_iter()
                            .any(|(from, to)| from.dot(towards) >= contact && parts_along(to - from))
                    })
                }
            };
        !matches!(self.target.core, Core::HalfSpace)
            && (parts(normal)
                || by_outline_of(self.target, self.mover, normal)
                || by_outline_of(self.mover, self.target, -normal))
    }
}

impl Convex<'_> {
    /// The outward normal of a box's face across `axis`, at the end that is farthest along `towards`.
    pub(super) fn side_normal(&self, axis: usize, towards: Vec3) -> Vec3 {
        let (along, normal) = (self.axes[axis], self.axes[(axis + 1) % 3].cross(self.axes[(axis + 2) % 3]));
        let normal = normal / normal.length();
        if (normal.dot(along) < 0.0) == (along.dot(towards) < 0.0) { normal } else { -normal }
    }

    /// Of a hull's triangles at the gap's point, the one that best faces along its normal.
    fn hull_face(&self, mesh: &Mesh, gap: &Gap, slack: f64) -> Option<(u32, Vec3)> {
        let [x, y, z] = self.axes;
        let (mirrored, point) = (x.dot(y.cross(z)) < 0.0, gap.point - self.center);
        let faces = (0..mesh.triangles().len()).filter_map(|triangle| {
            let corners @ [a, b, c] = mesh.corners(triangle).map(|corner| self.vector(corner));
            let edges = [b - a, c - b, a - c];
            let normal = unit_normal(edges)?;
            let beyond =
                |side: usize| normal.dot((point - corners[side]).cross(edges[side])) / edges[side].length();
            let miss = (0..3).map(beyond).fold(normal.dot(point - a).abs(), f64::max).max(slack);
            Some((miss, triangle as u32, if mirrored { -normal } else { normal }))
        });
        let agreement = |normal: Vec3| normal.dot(gap.normal);
        let best =
            faces.min_by(|a, b| a.0.total_cmp(&b.0).then(agreement(b.2).total_cmp(&agreement(a.2))))?;
        Some((best.1, best.2))
    }
}

/// Whether the two vertices that are farthest along `normal` are level.
fn has_level_pair(vertices: impl Iterator<Item = Vec3>, normal: Vec3, slack: f64) -> bool {
    let (mut first, mut second) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    for height in vertices.map(|vertex| vertex.dot(normal)) {
        (first, second) = (first.max(height), second.max(first.min(height)));
    }
    first - second <= slack
}
