//! Splits a polygon face into triangles by ear clipping (Meisters 1975), with exact turn signs.
//!
//! A face of n corners always gives n - 2 triangles, wound as it was, and each of its sides is a side of one
//! triangle. So a closed mesh stays closed even where a face is warped or crosses itself. The `earcut` crate
//! drops corners that lie on a straight side, which leaves a T-junction with the neighbouring face.

use truecast::Vec3;

use crate::{Error, Result};

/// The work allowed for a face, in corners examined for each corner it has. Ear clipping is cubic at worst.
const STEPS_PER_CORNER: usize = 20_000;

type Point = [f64; 2];

/// Keeps its buffers from face to face.
#[derive(Default)]
pub(super) struct Triangulator {
    flat: Vec<Point>,
    /// The previous and next corner of each, or `None` once it is clipped.
    links: Vec<Option<[usize; 2]>>,
    by_x: Vec<usize>,
    triangles: Vec<[usize; 3]>,
    steps_left: usize,
}

/// What a corner must be to be clipped. A whole lap without a clip lowers the demand by one step.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    /// Convex, with no other corner in or on its triangle. A face that does not touch itself always has one.
    ClearEar,
    /// Not reflex, with no other corner strictly inside.
    TouchingEar,
    /// The face crosses itself, and no split of it is right.
    Any,
}

impl Triangulator {
    /// The triangles of a face of three corners or more, as places in its list of corners.
    pub(super) fn split(
        &mut self,
        corners: impl ExactSizeIterator<Item = [f64; 3]> + Clone,
    ) -> Result<&[[usize; 3]]> {
        let count = corners.len();
        if count == 3 {
            return Ok(&[[0, 1, 2]]);
        }
        self.flatten(corners);
        self.triangles.clear();
        if count == 4 && self.turn([0, 1, 2]) > 0.0 && self.turn([0, 2, 3]) > 0.0 {
            // The diagonal that viewers draw, which decides the shape of a warped quad.
            return Ok(&[[0, 1, 2], [0, 2, 3]]);
        }
        self.clip_ears()?;
        Ok(&self.triangles)
    }

    /// Drops the axis nearest to the face's normal, which rounds nothing, so that the face runs anticlockwise.
    fn flatten(&mut self, corners: impl Iterator<Item = [f64; 3]> + Clone) {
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
        self.flat.clear();
        self.flat.extend(corners.map(|p| if normal[axis] < 0.0 { [p[v], p[u]] } else { [p[u], p[v]] }));
    }

    fn clip_ears(&mut self) -> Result<()> {
        let count = self.flat.len();
        self.links.clear();
        self.links
            .extend((0..count).map(|corner| Some([(corner + count - 1) % count, (corner + 1) % count])));
        self.by_x.clear();
        self.by_x.extend(0..count);
        self.by_x.sort_unstable_by(|&a, &b| self.flat[a][0].total_cmp(&self.flat[b][0]));
        self.steps_left = count.saturating_mul(STEPS_PER_CORNER);

        let mut current = 1;
        (0..count).for_each(|corner| self.clip_folds(corner, &mut current));
        let (mut demand, mut tried) = (Demand::ClearEar, 0);
        while self.corners_left() > 2 {
            let Some(ear @ [before, _, after]) = self.ear_at(current) else { break };
            if self.corners_left() == 3 || self.meets(demand, ear) {
                self.clip(ear);
                // Skipping a corner halves the face each lap: small triangles, not a fan of slivers.
                current = self.ear_at(after).map_or(after, |next| next[2]);
                self.clip_folds(before, &mut current);
                self.clip_folds(after, &mut current);
                (demand, tried) = (Demand::ClearEar, 0);
                continue;
            }
            (current, tried) = (after, tried + 1);
            if tried == self.corners_left() {
                (demand, tried) =
                    (if demand == Demand::ClearEar { Demand::TouchingEar } else { Demand::Any }, 0);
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
        self.flat.len() - self.triangles.len()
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

    /// Clips, as triangles of no area, repeated corners and sides that fold straight back, from `start` outward.
    /// The bridge of a keyhole can end up as such a fold, and a bend in a fold would pass for an ear.
    fn clip_folds(&mut self, start: usize, current: &mut usize) {
        let mut suspects = Vec::new();
        let mut next = Some(start);
        while let Some(corner) = next {
            if let Some(ear @ [before, _, after]) = self.ear_at(corner)
                && self.corners_left() > 2
                && let [a, b, c] = ear.map(|corner| self.flat[corner])
                && (a == b || b == c || a == c)
            {
                self.clip(ear);
                suspects.extend([before, after]);
                if *current == corner {
                    *current = after;
                }
            }
            next = suspects.pop();
        }
    }

    fn meets(&mut self, demand: Demand, ear: [usize; 3]) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        match demand {
            Demand::ClearEar => self.turn(ear) > 0.0 && !self.holds_a_corner(ear, |side| side >= 0.0),
            Demand::TouchingEar => self.turn(ear) >= 0.0 && !self.holds_a_corner(ear, |side| side > 0.0),
            Demand::Any => true,
        }
    }

    /// Corners at the same place as the ear's own do not count: they are the other side of a keyhole.
    fn holds_a_corner(&mut self, ear: [usize; 3], inside: impl Fn(f64) -> bool) -> bool {
        let own @ [a, b, c] = ear.map(|corner| self.flat[corner]);
        let [across, up] = [0, 1].map(|i| a[i].min(b[i]).min(c[i])..=a[i].max(b[i]).max(c[i]));
        let first = self.by_x.partition_point(|&corner| self.flat[corner][0] < *across.start());
        let mut column =
            self.by_x[first..].iter().take_while(|&&corner| self.flat[corner][0] <= *across.end());
        column.any(|&corner| {
            self.steps_left = self.steps_left.saturating_sub(1);
            let p = self.flat[corner];
            up.contains(&p[1])
                && self.links[corner].is_some()
                && !own.contains(&p)
                && [[c, a, p], [a, b, p], [b, c, p]].into_iter().all(|points| inside(turn(points)))
        })
    }

    fn turn(&self, corners: [usize; 3]) -> f64 {
        turn(corners.map(|corner| self.flat[corner]))
    }
}

/// Positive for a left turn. The sign is exact.
fn turn(points: [Point; 3]) -> f64 {
    let [a, b, c] = points.map(|[x, y]| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}
