//! The least move that parts two cores, by van den Bergen's expanding polytope algorithm (2001).
//!
//! The polytope starts as any tetrahedron within the cores' difference, and its faces keep signed distances.
//! It need not hold the origin, so cores that only just touch are no special case.

use super::simplex::{Corner, across, unit_normal};
use super::{Gap, Pair, gjk};
use crate::math::Vec3;

const MOST_CORNERS: usize = 128;
const MOST_FACES: usize = 2 * MOST_CORNERS;

#[derive(Clone, Copy, Default)]
struct Face {
    /// Anticlockwise from outside.
    corners: [u8; 3],
    outward: Vec3,
    /// From the origin to the plane; negative if the origin is outside.
    distance: f64,
}

impl Face {
    fn edges(&self) -> [[u8; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }
}

/// The gap between cores that touch or overlap. Its normal and depth always part them, converged or not.
#[inline(never)]
pub(super) fn overlap(pair: &Pair<'_>) -> Gap {
    let (outward, converged) = match tetrahedron(pair) {
        Ok(corners) => Polytope::new(corners).nearest_side(pair),
        Err(flat_side) => (flat_side, true),
    };
    let (normal, corner) = (-outward, pair.corner(outward));
    let distance = corner.at().dot(normal);
    // Backing off along the normal keeps the same points nearest, and GJK finds them.
    let lifted = pair.mover.shifted(normal * (pair.mover.reach / 1024.0 - distance));
    let point = gjk::gap(&Pair { mover: &lifted, ..*pair }).map_or_else(|shared| shared, |gap| gap.point);
    Gap { distance, normal, point, converged }
}

/// Four corners, the last behind the first three. If the difference is flat, the error is its normal.
fn tetrahedron(pair: &Pair<'_>) -> Result<[Corner; 4], Vec3> {
    let farthest = |from: &Corner, directions: &[Vec3], measure: &dyn Fn(Vec3) -> f64| {
        let corners = directions.iter().flat_map(|&way| [pair.corner(way), pair.corner(-way)]);
        let measured = corners.map(|corner| (measure(from.to(&corner)), corner));
        measured.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > pair.noise()).map(|best| best.1)
    };
    let axes = [Vec3::X, Vec3::Y, Vec3::Z];
    let a = pair.corner(Vec3::new(1.0, 1.0, 1.0));
    let b = farthest(&a, &axes, &Vec3::length).ok_or(-Vec3::Y)?;
    let edge = a.to(&b);
    let side = across(axes[(edge.longest_axis() + 1) % 3], edge).try_normalize().unwrap_or(Vec3::Y);
    let c = farthest(&a, &[side, side.cross(edge)], &|offset| across(offset, edge).length()).ok_or(-side)?;
    let normal = unit_normal([edge, b.to(&c), c.to(&a)]).ok_or(-side)?;
    let d = farthest(&a, &[normal], &|offset| offset.dot(normal).abs()).ok_or(normal)?;
    Ok(if a.to(&d).dot(normal) < 0.0 { [a, b, c, d] } else { [b, a, c, d] })
}

struct Polytope {
    corners: [Corner; MOST_CORNERS],
    corner_count: usize,
    faces: [Face; MOST_FACES],
    face_count: usize,
}

impl Polytope {
    fn new(tetrahedron: [Corner; 4]) -> Self {
        let (corners, faces) = ([Corner::default(); MOST_CORNERS], [Face::default(); MOST_FACES]);
        let mut polytope = Self { corners, corner_count: 4, faces, face_count: 0 };
        polytope.corners[..4].copy_from_slice(&tetrahedron);
        for face in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
            polytope.add_face(face);
        }
        polytope
    }

    /// The direction in which the difference reaches least far, and whether that is sure.
    fn nearest_side(&mut self, pair: &Pair<'_>) -> (Vec3, bool) {
        let (mut lower, mut upper, mut outward) = (f64::NEG_INFINITY, f64::INFINITY, Vec3::Y);
        while let Some(nearest) =
            (0..self.face_count).min_by(|&a, &b| self.faces[a].distance.total_cmp(&self.faces[b].distance))
        {
            let face = self.faces[nearest];
            let corner = pair.corner(face.outward);
            let reach = corner.at().dot(face.outward);
            if reach < upper {
                (upper, outward) = (reach, face.outward);
            }
            lower = lower.max(face.distance);
            if upper - lower <= pair.precision() || self.expand(nearest, corner, pair.noise()).is_none() {
                break;
            }
        }
        (outward, upper - lower <= pair.slack(0.0))
    }

    /// Replaces the faces that `corner` sees with a cone to it. `None` if there is no room.
    ///
    /// They are found by spreading from the `seen` one, so that rounding cannot open a second hole.
    fn expand(&mut self, seen: usize, corner: Corner, noise: f64) -> Option<()> {
        let apex = self.corner_count;
        *self.corners.get_mut(apex)? = corner;
        self.corner_count += 1;
        let (mut rim, mut rim_len) = ([[0u8; 2]; MOST_FACES], 0);
        let mut next = Some(seen);
        while let Some(seen) = next {
            for [from, to] in self.faces[seen].edges() {
                if let Some(shared) = rim[..rim_len].iter().position(|&edge| edge == [to, from]) {
                    rim_len -= 1;
                    rim[shared] = rim[rim_len];
                } else {
                    *rim.get_mut(rim_len)? = [from, to];
                    rim_len += 1;
                }
            }
            self.face_count -= 1;
            self.faces[seen] = self.faces[self.face_count];
            // A face that is level with the corner goes too: keeping it could leave a new one without area.
            next = self.faces[..self.face_count].iter().position(|face| {
                face.outward.dot(corner.at()) - face.distance > -noise / 2.0
                    && face.edges().iter().any(|&[from, to]| rim[..rim_len].contains(&[to, from]))
            });
        }
        rim[..rim_len].iter().try_for_each(|&[from, to]| self.add_face([from, to, apex as u8]))
    }

    fn add_face(&mut self, corners: [u8; 3]) -> Option<()> {
        let [a, b, c] = corners.map(|index| self.corners[usize::from(index)]);
        let outward = unit_normal([a.to(&b), b.to(&c), c.to(&a)])?;
        *self.faces.get_mut(self.face_count)? = Face { corners, outward, distance: outward.dot(a.at()) };
        self.face_count += 1;
        Some(())
    }
}
