//! The [`Polyline`] type: a chain of segments and circular arcs.

use super::closest_point::Foot;
use super::curve::Curve;
use super::distance::Gap;
use super::set::CurveSet;
use super::vector::check_point2;
use crate::math::MIN_SIZE;
use crate::{Error, Vec2};

/// A chain of segments and circular arcs, which are called its pieces.
///
/// A position on it is given by a parameter, called `along`, which is the index of a piece plus the parameter from 0
/// to 1 on that piece.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "LineString", alias = "LWPOLYLINE", alias = "polygon", alias = "CurvePath")]
pub struct Polyline {
    pieces: Vec<Curve>,
    /// The arc length up to the start of each piece, followed by the total length.
    stations: Vec<f64>,
    closed: bool,
}

impl Polyline {
    /// Joins the vertices in order. Each vertex is a point and the [bulge](Curve::bulged) of the piece that starts
    /// there. Repeated points are dropped, and at least two different points must remain.
    pub fn new(vertices: &[(Vec2, f64)], closed: bool) -> Result<Self, Error> {
        let mut pieces = Vec::with_capacity(vertices.len().saturating_sub(usize::from(!closed)));
        for (index, &(from, bulge)) in vertices.iter().enumerate() {
            check_point2("a point", from).map_err(|error| error.in_item("vertex", index))?;
            let Some(&(to, _)) = vertices.get(index + 1).or(vertices.first().filter(|_| closed)) else {
                break;
            };
            if check_point2("a point", to).is_ok() && (to - from).max_abs() >= MIN_SIZE {
                pieces.push(Curve::bulged(from, to, bulge).map_err(|error| error.in_item("vertex", index))?);
            }
        }
        Self::of_pieces(pieces, closed).ok_or(Error::ZeroDirection { what: "the length of a polyline" })
    }

    /// The outline of the axis-aligned rectangle with two opposite corners. It runs anticlockwise from the minimum
    /// corner.
    pub fn rectangle(corner: impl Into<Vec2>, opposite: impl Into<Vec2>) -> Result<Self, Error> {
        let (a, b) = (check_point2("a corner", corner.into())?, check_point2("a corner", opposite.into())?);
        let (min, max) = (a.min(b), a.max(b));
        Self::new(
            &[min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)].map(|point| (point, 0.0)),
            true,
        )
    }

    /// The polyline with one piece, or `None` for a ray or a line.
    pub fn from_curve(curve: Curve) -> Option<Self> {
        Self::of_pieces(vec![curve], curve.is_circle()).filter(|path| path.length().is_finite())
    }

    pub(super) fn of_pieces(mut pieces: Vec<Curve>, closed: bool) -> Option<Self> {
        // A drawing can hold millions of polylines, most of them with one piece, so spare capacity adds up.
        pieces.shrink_to_fit();
        let mut stations = Vec::with_capacity(pieces.len() + 1);
        stations.push(0.0);
        for piece in &pieces {
            stations.push(stations[stations.len() - 1] + piece.length());
        }
        (!pieces.is_empty()).then_some(Self { pieces, stations, closed })
    }

    /// The segments and arcs, in order. There is at least one.
    pub fn pieces(&self) -> &[Curve] {
        &self.pieces
    }

    /// Whether the last piece leads back to the first, so that there are no ends.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Returns points and bulges from which [`Polyline::new`] makes the same shape. An arc of over three quarters of
    /// a turn is split in two, because its end points are too close together to determine it accurately.
    pub fn vertices(&self) -> Vec<(Vec2, f64)> {
        let mut vertices = Vec::new();
        for piece in &self.pieces {
            if piece.sweep().abs() > 1.5 * std::f64::consts::PI {
                vertices.extend([0.0, 0.5].map(|along| (piece.at(along), libm::tan(piece.sweep() / 8.0))));
            } else {
                vertices.push((piece.at(0.0), piece.bulge()));
            }
        }
        vertices.extend((!self.closed).then(|| (self.at(self.end()), 0.0)));
        vertices
    }

    /// The total length.
    pub fn length(&self) -> f64 {
        self.stations[self.pieces.len()]
    }

    /// The minimum and maximum corners of the bounding box.
    pub fn bounds(&self) -> [Vec2; 2] {
        let boxes = self.pieces.iter().filter_map(Curve::bounds);
        boxes.fold([self.at(0.0); 2], |all, [min, max]| [all[0].min(min), all[1].max(max)])
    }

    /// The point at a parameter.
    pub fn at(&self, along: f64) -> Vec2 {
        let (piece, along) = self.locate(along);
        self.pieces[piece].at(along)
    }

    /// The parameter of the end.
    pub(super) fn end(&self) -> f64 {
        self.pieces.len() as f64
    }

    /// The index of the piece at a parameter, and the parameter on that piece.
    pub(super) fn locate(&self, along: f64) -> (usize, f64) {
        let piece = (along as usize).min(self.pieces.len() - 1);
        (piece, (along - piece as f64).clamp(0.0, 1.0))
    }

    /// The arc length from the start to a parameter.
    pub fn length_to(&self, along: f64) -> f64 {
        let (piece, along) = self.locate(along);
        self.stations[piece] + along * self.pieces[piece].length()
    }

    /// The parameter at the arc length `length` from the start. A length that is out of range gives the nearer end.
    pub fn along_at(&self, length: f64) -> f64 {
        if length >= self.length() {
            return self.end();
        }
        let piece = self.stations[1..self.pieces.len()].partition_point(|&station| station <= length);
        piece as f64 + ((length - self.stations[piece]) / self.pieces[piece].length()).clamp(0.0, 1.0)
    }

    /// The open part between two parameters, or `None` if it has no length. On a closed polyline, if `to` is not
    /// greater than `from`, the part wraps around the start.
    pub fn part(&self, from: f64, to: f64) -> Option<Self> {
        let mut pieces = Vec::new();
        if self.closed && to <= from {
            self.add_part(from, self.end(), &mut pieces);
            self.add_part(0.0, to, &mut pieces);
        } else {
            self.add_part(from, to, &mut pieces);
        }
        Self::of_pieces(pieces, false)
    }

    pub(super) fn add_part(&self, from: f64, to: f64, pieces: &mut Vec<Curve>) {
        for number in self.locate(from).0..=self.locate(to).0 {
            let [from, to] = [from, to].map(|along| (along - number as f64).clamp(0.0, 1.0));
            if [from, to] == [0.0, 1.0] {
                pieces.push(self.pieces[number]);
            } else if from < to {
                pieces.extend(self.pieces[number].part(from, to));
            }
        }
    }

    /// The point of this polyline that is nearest to `point`.
    #[doc(alias = "closest_point", alias = "project_point")]
    pub fn nearest(&self, point: impl Into<Vec2>) -> Foot {
        let point = point.into();
        let foot = |piece: usize| {
            let foot = self.pieces[piece].nearest(point);
            Foot { along: foot.along + piece as f64, ..foot }
        };
        (1..self.pieces.len()).map(foot).fold(foot(0), |a, b| if b.distance < a.distance { b } else { a })
    }

    /// The closest points of two polylines.
    #[doc(alias = "distance", alias = "closest_points")]
    pub fn gap(&self, other: &Self) -> Gap {
        let (theirs, mut best) = (CurveSet::new(other.pieces.clone()), self.pieces[0].gap(&other.pieces[0]));
        for (ours, piece) in self.pieces.iter().enumerate() {
            for number in theirs.near(piece, best.distance) {
                let gap = piece.gap(&other.pieces[number]);
                if gap.distance < best.distance {
                    best = Gap { along: [gap.along[0] + ours as f64, gap.along[1] + number as f64], ..gap };
                }
            }
        }
        best
    }
}
