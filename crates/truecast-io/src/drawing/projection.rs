//! Places polylines, elliptical arcs and splines in model space, and projects them onto the XY plane as chains of segments and
//! circular arcs.

use std::f64::consts::{FRAC_PI_4, TAU};

use truecast::planar::{Curve, Polyline};
use truecast::{Transform, Vec2, Vec3};

use super::arc_fitting::{Vertices, fit_arcs};
use super::file::Record;
use super::spline::Spline;
use super::stroke::Attributes;
use crate::Result;

/// The relative precision of stored scales and angles, which have about a dozen digits. A circle whose axes are equal
/// and perpendicular to within this stays a circle.
pub(super) const STORED_PRECISION: f64 = 1e-9;

/// An arc is a full turn if its sweep is within this of one. Some programs write angles to only three decimals, so
/// that each end may be off by 0.0005.
const TURN_PRECISION: f64 = 1e-3;

/// A curve projected onto the XY plane. It is [`truecast::Error::ZeroDirection`] if the projection has no length.
pub(super) type Projected = Result<(Polyline, Attributes), truecast::Error>;

/// The transform from an entity's object coordinate system (OCS), by the arbitrary axis algorithm of the DXF
/// reference.
pub(super) fn object_space(record: &Record<'_>) -> Result<Transform> {
    let z = record.point(210, Vec3::Z)?.try_normalize().unwrap_or(Vec3::Z);
    let reference = if z.x.abs() < 1.0 / 64.0 && z.y.abs() < 1.0 / 64.0 { Vec3::Y } else { Vec3::Z };
    let x = reference.cross(z).try_normalize().unwrap_or(Vec3::X);
    Ok(Transform::from_columns([x, z.cross(x), z], Vec3::ZERO))
}

/// The unit vector in the XY plane at an angle in degrees. It is exact at multiples of 90°.
pub(super) fn unit_vector(degrees: f64) -> Vec3 {
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = (degrees - 90.0 * quarters).to_radians().sin_cos();
    let [x, y] = [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters.rem_euclid(4.0) as usize % 4];
    Vec3::new(x, y, 0.0)
}

/// The anticlockwise sweep of an arc whose end angle minus its start angle is `turn`. `whole` is a full turn in the
/// same unit.
pub(super) fn sweep(turn: f64, whole: f64) -> f64 {
    let sweep = turn.rem_euclid(whole);
    let is_whole = turn > whole / 2.0 && sweep.min(whole - sweep) <= TURN_PRECISION;
    if is_whole || turn != 0.0 && sweep == 0.0 { whole } else { sweep }
}

/// Projects a point onto the XY plane.
pub(super) fn project_xy(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.y)
}

/// Places and projects a chain of points, each with the bulge of the piece that starts there. If the transform turns
/// arcs into ellipses, those are approximated.
pub(super) fn project_polyline(points: &[(Vec3, f64)], is_closed: bool, place: &Transform) -> Projected {
    let profile: Vec<_> =
        points.iter().chain(points.first().filter(|_| is_closed)).map(|point| place.point(point.0)).collect();
    let (height, sense) = (
        profile.first().map_or(0.0, |start| start.z),
        circle_orientation([Vec3::X, Vec3::Y].map(|axis| place.vector(axis))),
    );
    let (mut vertices, mut attributes) = (Vertices::new(), Attributes { height, ..Attributes::default() });
    for (number, &(from, bulge)) in points.iter().enumerate() {
        let to = points.get(number + 1).or(points.first().filter(|_| is_closed));
        match (sense, to.and_then(|to| Curve::bulged(project_xy(from), project_xy(to.0), bulge).ok())) {
            (None, Some(arc)) if arc.sweep() != 0.0 => {
                let at =
                    |along: f64| project_xy(place.point(Vec3::new(arc.at(along).x, arc.at(along).y, from.z)));
                fit_arcs(&at, &[0.0, 0.25, 0.5, 0.75, 1.0], &mut vertices);
                attributes.is_approximated = true;
            }
            _ => vertices.push((project_xy(profile[number]), bulge * sense.unwrap_or(0.0))),
        }
    }
    attributes.is_sloped = profile.iter().any(|point| point.z != height);
    if attributes.is_sloped && vertices.iter().all(|vertex| vertex.1 == 0.0) {
        attributes.profile = profile;
    }
    Ok((Polyline::new(&vertices, is_closed)?, attributes))
}

/// Classifies the projection of a circle with these two radius vectors. It is 1 for an anticlockwise circle, -1 for a
/// clockwise circle, and `None` for an ellipse.
pub(super) fn circle_orientation(axes: [Vec3; 2]) -> Option<f64> {
    let [x, y] = axes.map(project_xy);
    let is_turned_by =
        |sense: &f64| (y - Vec2::new(-x.y, x.x) * *sense).length() <= STORED_PRECISION * x.length();
    [1.0, -1.0].into_iter().find(is_turned_by)
}

/// The elliptical arc `center + axes[0] cos t + axes[1] sin t`, for `t` from 0 to `sweep`.
pub(super) struct EllipticalArc {
    pub(super) center: Vec3,
    pub(super) axes: [Vec3; 2],
    pub(super) sweep: f64,
}

impl EllipticalArc {
    pub(super) fn draw(&self) -> Projected {
        let ([x, y], center) = (self.axes.map(project_xy), project_xy(self.center));
        let is_sloped = self.axes.iter().any(|axis| axis.z != 0.0);
        let attributes =
            Attributes { height: self.center.z + self.axes[0].z, is_sloped, ..Attributes::default() };
        if let (Some(sense), true) = (circle_orientation(self.axes), x.length() * self.sweep > 0.0) {
            let arc = Curve::arc(center, x.length(), x.y.atan2(x.x), self.sweep * sense)?;
            return Ok((Polyline::from_curve(arc).expect("an arc has a length"), attributes));
        }
        let (at, spans) =
            (|t: f64| center + (x * t.cos() + y * t.sin()), (self.sweep / FRAC_PI_4).ceil().max(1.0));
        let mut vertices = Vertices::new();
        fit_arcs(
            &at,
            &(0..=spans as u32).map(|span| self.sweep * f64::from(span) / spans).collect::<Vec<_>>(),
            &mut vertices,
        );
        vertices.extend((self.sweep < TAU).then(|| (at(self.sweep), 0.0)));
        Ok((Polyline::new(&vertices, self.sweep == TAU)?, Attributes { is_approximated: true, ..attributes }))
    }
}

/// Places and projects a spline, and approximates it by arcs.
pub(super) fn project_spline(spline: &Spline, is_closed: bool, place: &Transform) -> Projected {
    let (breaks, mut vertices) = (spline.breaks(), Vertices::new());
    fit_arcs(&|parameter| project_xy(place.point(spline.at(parameter))), breaks, &mut vertices);
    let heights: Vec<_> = breaks.iter().map(|&parameter| place.point(spline.at(parameter)).z).collect();
    vertices.push((project_xy(place.point(spline.at(breaks[breaks.len() - 1]))), 0.0));
    let size = vertices.iter().fold(0.0, |size, vertex| (vertex.0 - vertices[0].0).length().max(size));
    let is_closed =
        is_closed && (vertices[vertices.len() - 1].0 - vertices[0].0).length() <= STORED_PRECISION * size;
    vertices.truncate(vertices.len() - usize::from(is_closed));
    let is_sloped = heights.iter().any(|height| (height - heights[0]).abs() > STORED_PRECISION * size);
    let attributes =
        Attributes { height: heights[0], is_sloped, is_approximated: true, ..Attributes::default() };
    Ok((Polyline::new(&vertices, is_closed)?, attributes))
}
