//! Triangulates a polygon face by ear clipping (Meisters, 1975), with exact orientation tests.
//!
//! A face of n corners always gives n - 2 triangles, wound as it was, and each of its sides is a side of one
//! triangle. So a closed mesh stays closed even where a face is warped or crosses itself. The `earcut` crate
//! drops corners that lie on a straight side, which leaves a T-junction with the neighbouring face.

use truecast::Vec3;

use crate::{Error, Result};

/// The work allowed for a face, in corners examined for each corner it has. Ear clipping is cubic at worst.
const STEPS_PER_CORNER: usize = 20_000;

type Point = [f64; 2];

/// Triangulates faces one after another, reusing its buffers.
#[derive(Default)]
pub(super) struct Triangulator {
    /// The face's corners, projected to a plane.
    projected: Vec<Point>,
    /// A doubly linked ring: the previous and next corner of each corner, or `None` once it is clipped.
    links: Vec<Option<[usize; 2]>>,
    /// The corners sorted by x, for finding those inside an ear.
    by_x: Vec<usize>,
    triangles: Vec<[usize; 3]>,
    steps_left: usize,
}

/// The test that a corner must pass to be clipped. After a whole lap without a clip, the next weaker test is
/// used.
#[derive(Clone, Copy, PartialEq)]
enum EarTest {
    /// Convex, with no other corner in or on its triangle. A face that does not touch itself always has one.
    ClearEar,
    /// Not reflex, with no other corner strictly inside.
    TouchingEar,
    /// No test. This is reached only if the face crosses itself, so that no triangulation is correct.
    Any,
}

impl Triangulator {
    /// Triangulates a face of three or more corners. The triangles are indices into `corners`.
    pub(super) fn split(
        &mut self,
        corners: impl ExactSizeIterator<Item = [f64; 3]> + Clone,
    ) -> Result<&[[usize; 3]]> {
        let count = corners.len();
        if count == 3 {
            return Ok(&[[0, 1, 2]]);
        }
        self.project(corners);
        self.triangles.clear();
        if count == 4 && self.orientation([0, 1, 2]) > 0.0 && self.orientation([0, 2, 3]) > 0.0 {
            // Use the diagonal that viewers draw, since it decides the shape of a non-planar quad.
            return Ok(&[[0, 1, 2], [0, 2, 3]]);
        }
        self.clip_ears()?;
        Ok(&self.triangles)
    }

    /// Projects the face to a plane by dropping the dominant axis of its normal, which involves no rounding.
    /// The other two axes are ordered so that the face runs anticlockwise.
    fn project(&mut self, corners: impl Iterator<Item = [f64; 3]> + Clone) {
        let mut points = corners.clone().map(Vec3::from);
        let origin = points.next().unwrap_or(Vec3::ZERO);
        let (mut normal, mut previous) = (Vec3::ZERO, Vec3::ZERO);
        for point in points {
            normal += previous.cross(point - origin);
            previous = point - origin;
        }
        let normal = normal.to_array();
        let axis =
            (1..3).fold(0, |best, axis| if normal[axis].abs() > normal[best].abs() { axis } else { best });
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        self.projected.clear();
        self.projected.extend(corners.map(|p| if normal[axis] < 0.0 { [p[v], p[u]] } else { [p[u], p[v]] }));
    }

    fn clip_ears(&mut self) -> Result<()> {
        let count = self.projected.len();
        self.links.clear();
        self.links
            .extend((0..count).map(|corner| Some([(corner + count - 1) % count, (corner + 1) % count])));
        self.by_x.clear();
        self.by_x.extend(0..count);
        self.by_x.sort_unstable_by(|&a, &b| self.projected[a][0].total_cmp(&self.projected[b][0]));
        self.steps_left = count.saturating_mul(STEPS_PER_CORNER);

        let mut current = 1;
        (0..count).for_each(|corner| self.clip_spikes(corner, &mut current));
        let (mut test, mut tried) = (EarTest::ClearEar, 0);
        while self.corners_left() > 2 {
            let Some(ear @ [before, _, after]) = self.ear_at(current) else { break };
            if self.corners_left() == 3 || self.passes(test, ear) {
                self.clip(ear);
                // Skipping a corner halves the face in each lap, which gives small triangles rather than a
                // fan of slivers.
                current = self.ear_at(after).map_or(after, |next| next[2]);
                self.clip_spikes(before, &mut current);
                self.clip_spikes(after, &mut current);
                (test, tried) = (EarTest::ClearEar, 0);
                continue;
            }
            (current, tried) = (after, tried + 1);
            if tried == self.corners_left() {
                (test, tried) =
                    (if test == EarTest::ClearEar { EarTest::TouchingEar } else { EarTest::Any }, 0);
            }
            if self.steps_left == 0 {
                return Err(Error::new(format!(
                    "a face of {count} corners is too tangled to split within the limit: export triangles"
                )));
            }
        }
        Ok(())
    }

    fn corners_left(&self) -> usize {
        self.projected.len() - self.triangles.len()
    }

    fn ear_at(&self, corner: usize) -> Option<[usize; 3]> {
        self.links[corner].map(|[before, after]| [before, corner, after])
    }

    fn clip(&mut self, ear @ [before, corner, after]: [usize; 3]) {
        self.triangles.push(ear);
        self.links[corner] = None;
        self.links[before] = self.links[before].map(|[first, _]| [first, after]);
        self.links[after] = self.links[after].map(|[_, last]| [before, last]);
    }

    /// Clips repeated corners and spikes (sides that double straight back) as zero-area triangles, starting
    /// at `start` and spreading to its neighbours. The bridge to a hole can become such a spike, and a bend
    /// in a spike would be mistaken for an ear.
    fn clip_spikes(&mut self, start: usize, current: &mut usize) {
        let mut pending = Vec::new();
        let mut next = Some(start);
        while let Some(corner) = next {
            if let Some(ear @ [before, _, after]) = self.ear_at(corner)
                && self.corners_left() > 2
                && let [a, b, c] = ear.map(|corner| self.projected[corner])
                && (a == b || b == c || a == c)
            {
                self.clip(ear);
                pending.extend([before, after]);
                if *current == corner {
                    *current = after;
                }
            }
            next = pending.pop();
        }
    }

    fn passes(&mut self, test: EarTest, ear: [usize; 3]) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        match test {
            EarTest::ClearEar => {
                self.orientation(ear) > 0.0 && !self.contains_corner(ear, |side| side >= 0.0)
            }
            EarTest::TouchingEar => {
                self.orientation(ear) >= 0.0 && !self.contains_corner(ear, |side| side > 0.0)
            }
            EarTest::Any => true,
        }
    }

    /// Whether another corner lies in the ear. Corners that coincide with the ear's own are ignored, because
    /// they are the other side of a bridge to a hole.
    fn contains_corner(&mut self, ear: [usize; 3], inside: impl Fn(f64) -> bool) -> bool {
        let own @ [a, b, c] = ear.map(|corner| self.projected[corner]);
        let [across, up] = [0, 1].map(|i| a[i].min(b[i]).min(c[i])..=a[i].max(b[i]).max(c[i]));
        let first = self.by_x.partition_point(|&corner| self.projected[corner][0] < *across.start());
        let mut column =
            self.by_x[first..].iter().take_while(|&&corner| self.projected[corner][0] <= *across.end());
        column.any(|&corner| {
            self.steps_left = self.steps_left.saturating_sub(1);
            let p = self.projected[corner];
            up.contains(&p[1])
                && self.links[corner].is_some()
                && !own.contains(&p)
                && [[c, a, p], [a, b, p], [b, c, p]].into_iter().all(|points| inside(orientation(points)))
        })
    }

    fn orientation(&self, corners: [usize; 3]) -> f64 {
        orientation(corners.map(|corner| self.projected[corner]))
    }
}

/// Positive for a left turn. The sign is exact.
fn orientation(points: [Point; 3]) -> f64 {
    let [a, b, c] = points.map(|[x, y]| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}
