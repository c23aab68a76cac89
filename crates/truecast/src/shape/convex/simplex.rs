//! The point of a simplex that is nearest to the origin.
//!
//! Directions come from edges and faces, never from the nearest point's own coordinates, which are mostly
//! rounding when a small shape is close to a large one.

use crate::math::Vec3;

/// A point of the difference of two cores, with the point of each that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Corner {
    pub(super) mover: Vec3,
    pub(super) target: Vec3,
}

impl Corner {
    #[inline]
    pub(super) fn at(&self) -> Vec3 {
        self.mover - self.target
    }

    /// Subtracting within each shape first keeps a short edge precise beside a long one.
    #[inline]
    pub(super) fn to(&self, other: &Self) -> Vec3 {
        (other.mover - self.mover) - (other.target - self.target)
    }
}

/// The corner, edge or face that is nearest to the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    /// A face's corners run anticlockwise as seen from the origin.
    corners: [Corner; 3],
    len: usize,
    pub(super) distance: f64,
    /// Of unit length and away from the origin, unless `distance` is zero.
    pub(super) normal: Vec3,
    /// The nearest point's part on the target.
    pub(super) point: Vec3,
}

impl Simplex {
    pub(super) fn corner(corner: Corner) -> Self {
        Self::towards(corner.at(), [corner; 3], 1, corner.target)
    }

    pub(super) fn holds(&self, corner: &Corner) -> bool {
        self.corners[..self.len].contains(corner)
    }

    /// The nearest part once `new`, which lies on the origin's side, is added. Its distance is zero if the
    /// origin is enclosed. An origin within `noise` of a face's rim counts as over the face.
    pub(super) fn including(&self, new: Corner, noise: f64) -> Self {
        let [a, b, c] = self.corners;
        match self.len {
            1 => Self::edge(a, new),
            2 => Self::face([a, b, new], noise),
            _ => self.tetrahedron([[a, b, new], [b, c, new], [c, a, new]], noise),
        }
    }

    fn towards(nearest: Vec3, corners: [Corner; 3], len: usize, point: Vec3) -> Self {
        let distance = nearest.length();
        let normal = if distance > 0.0 { nearest / distance } else { Vec3::ZERO };
        Self { corners, len, distance, normal, point }
    }

    fn edge(from: Corner, to: Corner) -> Self {
        let edge = from.to(&to);
        if to.at().dot(edge) <= 0.0 {
            return Self::corner(to);
        }
        let share = -from.at().dot(edge) / edge.dot(edge);
        if share <= 0.0 {
            return Self::corner(from);
        }
        let point = from.target + (to.target - from.target) * share;
        Self::towards(across(from.at() + edge * share, edge), [from, to, to], 2, point)
    }

    /// The last corner is the new one, so the nearest part includes it.
    fn face(corners @ [a, b, new]: [Corner; 3], noise: f64) -> Self {
        let edges = [a.to(&b), b.to(&new), new.to(&a)];
        let Some(normal) = unit_normal(edges) else {
            return Self::edge(a, new).nearer(Self::edge(b, new));
        };
        // Twice the area between the origin and each edge: the weight of the corner opposite.
        let areas = [0, 1, 2].map(|side| normal.dot(corners[side].at().cross(edges[side])));
        let beyond = |side: usize| areas[side] < -noise * edges[side].length();
        match (beyond(1), beyond(2)) {
            (true, true) => Self::edge(a, new).nearer(Self::edge(b, new)),
            (true, false) => Self::edge(b, new),
            (false, true) => Self::edge(a, new),
            (false, false) if beyond(0) => Self::edge(a, b),
            (false, false) => {
                let height = normal.dot(new.at());
                let point = blend([new, a, b], areas, normal * height);
                if height > 0.0 {
                    Self { corners: [b, a, new], len: 3, distance: height, normal, point }
                } else {
                    Self { corners, len: 3, distance: -height, normal: -normal, point }
                }
            }
        }
    }

    /// `faces` are the three new ones, anticlockwise from outside.
    fn tetrahedron(&self, faces: [[Corner; 3]; 3], noise: f64) -> Self {
        let (mut best, mut volumes) = (None::<Self>, [0.0; 3]);
        for (volume, face @ [a, b, new]) in volumes.iter_mut().zip(faces) {
            let edges = [a.to(&b), b.to(&new), new.to(&a)];
            let Some(outward) = unit_normal(edges) else { continue };
            let depth = outward.dot(new.at());
            *volume = depth * edges[0].cross(edges[1]).length();
            if depth < 0.0 {
                let part = Self::face(face, noise);
                // Comparing distances would tell a face from its rim to only half the digits.
                if part.len == 3 {
                    return part;
                }
                best = Some(best.map_or(part, |best| best.nearer(part)));
            }
        }
        best.unwrap_or_else(|| {
            let ([a, b, c], new) = (self.corners, faces[0][2]);
            let base = self.distance * a.to(&b).cross(b.to(&c)).length();
            Self {
                distance: 0.0,
                point: blend([c, a, b, new], [volumes[0], volumes[1], volumes[2], base], Vec3::ZERO),
                ..*self
            }
        })
    }

    fn nearer(self, other: Self) -> Self {
        if other.distance < self.distance { other } else { self }
    }
}

/// The target's part of the corners' weighted mean, which is `nearest`. Negative weights are rounding.
///
/// An error in a weight is magnified by the size of a shape, so the point is found on the smaller one.
fn blend<const N: usize>(corners: [Corner; N], weights: [f64; N], nearest: Vec3) -> Vec3 {
    let weights = weights.map(|weight| weight.max(0.0));
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let spread = |points: [Vec3; N]| points.iter().map(|&point| (point - points[0]).max_abs()).sum::<f64>();
    let mean = |points: [Vec3; N]| {
        let shares =
            points.iter().zip(weights).map(|(&point, weight)| (point - points[0]) * (weight / total));
        shares.fold(points[0], |sum, share| sum + share)
    };
    let (movers, targets) = (corners.map(|corner| corner.mover), corners.map(|corner| corner.target));
    if spread(movers) < spread(targets) { mean(movers) - nearest } else { mean(targets) }
}

/// The part of `vector` at right angles to a non-zero `edge`.
#[inline]
pub(super) fn across(vector: Vec3, edge: Vec3) -> Vec3 {
    vector - edge * (vector.dot(edge) / edge.dot(edge))
}

/// The normal of the triangle with these edges, in order, or `None` if it has no area.
///
/// A sliver's normal is uncertain. This puts all of that in the turn about its longest edge, where it moves
/// no point of the triangle by more than rounding.
#[inline]
pub(super) fn unit_normal([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let (normal, longest) = match Vec3::new(a.dot(a), b.dot(b), c.dot(c)).longest_axis() {
        0 => (b.cross(c), a),
        1 => (c.cross(a), b),
        _ => (a.cross(b), c),
    };
    let normal = across(normal, longest);
    let length = normal.length();
    (length > 0.0).then(|| normal / length)
}
