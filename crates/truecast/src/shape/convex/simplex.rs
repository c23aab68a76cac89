//! The simplex step of GJK (`gjk.rs`): finds the vertex, edge or face of a simplex that is nearest to the origin,
//! by testing Voronoi regions.
//!
//! The next search direction is computed from the simplex's edges and face normals. The usual choice, the nearest
//! point itself, is mostly rounding error when a small shape is very close to a large one.

use crate::math::Vec3;

/// A point of the Minkowski difference, `mover - target`. It is stored as the two points, so that the closest point
/// on the target can be recovered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SupportPoint {
    pub(super) mover: Vec3,
    pub(super) target: Vec3,
}

impl SupportPoint {
    #[inline]
    pub(super) fn position(&self) -> Vec3 {
        self.mover - self.target
    }

    /// The vector from this point to `other`. Subtracting within each shape first keeps a small shape's edge
    /// precise when the other shape is large.
    #[inline]
    pub(super) fn edge_to(&self, other: &Self) -> Vec3 {
        (other.mover - self.mover) - (other.target - self.target)
    }
}

/// One, two or three support points, reduced to those whose vertex, edge or face is nearest to the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    /// The first `len` are in use. A triangle's vertices run anticlockwise as seen from the origin.
    vertices: [SupportPoint; 3],
    len: usize,
    /// The distance from the origin to the simplex.
    pub(super) distance: f64,
    /// The unit direction from the origin to the nearest point. It is not meaningful if `distance` is zero.
    pub(super) normal: Vec3,
    /// The point on the target that corresponds to the nearest point.
    pub(super) point: Vec3,
}

impl Simplex {
    pub(super) fn vertex(vertex: SupportPoint) -> Self {
        Self::with_nearest(vertex.position(), [vertex; 3], 1, vertex.target)
    }

    pub(super) fn contains(&self, vertex: &SupportPoint) -> bool {
        self.vertices[..self.len].contains(vertex)
    }

    /// Adds the support point `new`, which must lie on the origin's side of the simplex, and reduces the result to
    /// its feature nearest to the origin.
    ///
    /// The distance is zero if a tetrahedron encloses the origin. An origin that projects to within
    /// `rounding_error` of a face counts as being over that face.
    pub(super) fn including(&self, new: SupportPoint, rounding_error: f64) -> Self {
        let [a, b, c] = self.vertices;
        match self.len {
            1 => Self::edge(a, new),
            2 => Self::face([a, b, new], rounding_error),
            _ => self.tetrahedron([[a, b, new], [b, c, new], [c, a, new]], rounding_error),
        }
    }

    fn with_nearest(nearest: Vec3, vertices: [SupportPoint; 3], len: usize, point: Vec3) -> Self {
        let distance = nearest.length();
        let normal = if distance > 0.0 { nearest / distance } else { Vec3::ZERO };
        Self { vertices, len, distance, normal, point }
    }

    fn edge(from: SupportPoint, to: SupportPoint) -> Self {
        let edge = from.edge_to(&to);
        if to.position().dot(edge) <= 0.0 {
            return Self::vertex(to);
        }
        let fraction = -from.position().dot(edge) / edge.dot(edge);
        if fraction <= 0.0 {
            return Self::vertex(from);
        }
        let point = from.target + (to.target - from.target) * fraction;
        Self::with_nearest(
            perpendicular_part(from.position() + edge * fraction, edge),
            [from, to, to],
            2,
            point,
        )
    }

    /// The nearest feature of a triangle. The last vertex is the new one, so its two edges are tested first.
    fn face(vertices @ [a, b, new]: [SupportPoint; 3], rounding_error: f64) -> Self {
        let edges = [a.edge_to(&b), b.edge_to(&new), new.edge_to(&a)];
        let Some(normal) = unit_normal(edges) else {
            return Self::edge(a, new).nearer(Self::edge(b, new));
        };
        // Each value is twice the signed area between the origin's projection and an edge. That is the barycentric
        // weight of the opposite vertex, and it is negative if the origin is outside that edge.
        let areas = [0, 1, 2].map(|side| normal.dot(vertices[side].position().cross(edges[side])));
        let beyond = |side: usize| areas[side] < -rounding_error * edges[side].length();
        match (beyond(1), beyond(2)) {
            (true, true) => Self::edge(a, new).nearer(Self::edge(b, new)),
            (true, false) => Self::edge(b, new),
            (false, true) => Self::edge(a, new),
            (false, false) if beyond(0) => Self::edge(a, b),
            (false, false) => {
                let height = normal.dot(new.position());
                let point = point_on_target([new, a, b], areas, normal * height);
                if height > 0.0 {
                    Self { vertices: [b, a, new], len: 3, distance: height, normal, point }
                } else {
                    Self { vertices, len: 3, distance: -height, normal: -normal, point }
                }
            }
        }
    }

    /// The nearest feature of the tetrahedron that this triangle forms with a new vertex. `faces` are the three new
    /// faces, anticlockwise as seen from outside.
    fn tetrahedron(&self, faces: [[SupportPoint; 3]; 3], rounding_error: f64) -> Self {
        let (mut best, mut volumes) = (None::<Self>, [0.0; 3]);
        for (volume, face @ [a, b, new]) in volumes.iter_mut().zip(faces) {
            let edges = [a.edge_to(&b), b.edge_to(&new), new.edge_to(&a)];
            let Some(outward) = unit_normal(edges) else { continue };
            let depth = outward.dot(new.position());
            *volume = depth * edges[0].cross(edges[1]).length();
            if depth < 0.0 {
                let part = Self::face(face, rounding_error);
                // If the origin is over this face, the face is nearest. Comparing distances instead would only tell
                // a face from its own edge to half of `f64`'s digits.
                if part.len == 3 {
                    return part;
                }
                best = Some(best.map_or(part, |best| best.nearer(part)));
            }
        }
        // If the origin is outside none of the faces, the tetrahedron encloses it.
        best.unwrap_or_else(|| {
            let ([a, b, c], new) = (self.vertices, faces[0][2]);
            let base = self.distance * a.edge_to(&b).cross(b.edge_to(&c)).length();
            Self {
                distance: 0.0,
                point: point_on_target(
                    [c, a, b, new],
                    [volumes[0], volumes[1], volumes[2], base],
                    Vec3::ZERO,
                ),
                ..*self
            }
        })
    }

    fn nearer(self, other: Self) -> Self {
        if other.distance < self.distance { other } else { self }
    }
}

/// The point on the target that corresponds to `nearest`, which is the weighted mean of the simplex's vertices.
/// Negative weights are rounding errors, and count as zero.
///
/// An error in a weight is magnified by the size of the shape, so the mean is taken on whichever shape's points are
/// closer together.
fn point_on_target<const N: usize>(vertices: [SupportPoint; N], weights: [f64; N], nearest: Vec3) -> Vec3 {
    let weights = weights.map(|weight| weight.max(0.0));
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let spread = |points: [Vec3; N]| points.iter().map(|&point| (point - points[0]).max_abs()).sum::<f64>();
    let mean = |points: [Vec3; N]| {
        let fractions =
            points.iter().zip(weights).map(|(&point, weight)| (point - points[0]) * (weight / total));
        fractions.fold(points[0], |sum, fraction| sum + fraction)
    };
    let (movers, targets) = (vertices.map(|vertex| vertex.mover), vertices.map(|vertex| vertex.target));
    if spread(movers) < spread(targets) { mean(movers) - nearest } else { mean(targets) }
}

/// The component of `vector` that is perpendicular to a non-zero `edge`.
#[inline]
pub(super) fn perpendicular_part(vector: Vec3, edge: Vec3) -> Vec3 {
    vector - edge * (vector.dot(edge) / edge.dot(edge))
}

/// The unit normal of the triangle with these edges, in order, or `None` if it has no area.
///
/// A sliver's normal is inaccurate. Making it perpendicular to the longest edge leaves only an error of rotation
/// about that edge, which moves no point of the triangle by more than rounding.
#[inline]
pub(super) fn unit_normal([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let (normal, longest) = match Vec3::new(a.dot(a), b.dot(b), c.dot(c)).longest_axis() {
        0 => (b.cross(c), a),
        1 => (c.cross(a), b),
        _ => (a.cross(b), c),
    };
    let normal = perpendicular_part(normal, longest);
    let length = normal.length();
    (length > 0.0).then(|| normal / length)
}
