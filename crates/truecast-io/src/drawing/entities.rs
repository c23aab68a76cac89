//! Converts one DXF entity to the polylines that it draws, after placing it in model space and projecting it onto the
//! XY plane.

use std::f64::consts::{FRAC_PI_4, TAU};

use truecast::planar::{Curve, Polyline};
use truecast::{Transform, Vec2, Vec3};

use super::file::{File, Record};
use super::fills::{corners, hatch};
use super::multiline::multiline;
use super::smooth::{Fit, Spline, Vertices, follow};
use crate::Result;

/// The relative precision of stored scales and angles, which have about a dozen digits. A circle whose axes are equal
/// and perpendicular to within this stays a circle.
const STORED_PRECISION: f64 = 1e-9;
/// An arc is a full turn if its sweep is within this of one. Some programs write angles to only three decimals, so
/// that each end may be off by 0.0005.
const TURN_PRECISION: f64 = 1e-3;

/// The properties of a stroke that its 2D centre line lacks, and that a repair should keep.
#[derive(Clone, Debug, Default)]
pub(super) struct Look {
    /// The Z coordinate of its start.
    pub(super) height: f64,
    pub(super) is_sloped: bool,
    /// The 3D vertices of a stroke that is sloped and has no arcs. It is empty for other strokes.
    pub(super) profile: Vec<Vec3>,
    /// The width at its start.
    pub(super) width: f64,
    /// For a polyline that has a width, the transform from its own plane to model space.
    pub(super) wide_plane: Option<Box<Transform>>,
    pub(super) is_tapered: bool,
    /// The start and end width of each piece of a tapered stroke. It is empty if the width is constant, or if the
    /// pieces only approximate the entity.
    pub(super) widths: Vec<[f64; 2]>,
    /// Whether the pieces only approximate the entity, as they do for an ellipse or a spline.
    pub(super) is_smooth: bool,
}

/// What an entity draws.
pub(super) enum Drawn {
    Stroke(Polyline, Look),
    /// The outlines of a filled entity, or the lines of a multiline.
    Outlines(Vec<Polyline>),
    /// The entity gives no curve. The text is the reason, and is empty if the entity's type is reason enough.
    Skipped(&'static str),
}

/// The transform from an entity's object coordinate system (OCS), by the arbitrary axis algorithm of the DXF
/// reference.
pub(super) fn object_space(record: &Record<'_>) -> Result<Transform> {
    let z = record.point(210, Vec3::Z)?.try_normalize().unwrap_or(Vec3::Z);
    let reference = if z.x.abs() < 1.0 / 64.0 && z.y.abs() < 1.0 / 64.0 { Vec3::Y } else { Vec3::Z };
    let x = reference.cross(z).try_normalize().unwrap_or(Vec3::X);
    Ok(Transform::from_columns([x, z.cross(x), z], Vec3::ZERO))
}

/// The unit vector in the XY plane at an angle in degrees. It is exact at multiples of 90°.
pub(super) fn heading(degrees: f64) -> Vec3 {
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
pub(super) fn above(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.y)
}

/// Converts the entity with this index. `place` is the transform from the block that holds it to model space.
pub(super) fn draw(file: &File, entity: usize, place: &Transform) -> Result<Drawn> {
    let record = file.head(entity);
    let (point, plane) =
        (|code| record.point(code, Vec3::ZERO), || Ok::<_, crate::Error>(*place * object_space(&record)?));
    let drawn = match record.kind().as_str() {
        "LINE" | "3DLINE" => chain(&[(point(10)?, 0.0), (point(11)?, 0.0)], false, place),
        kind @ ("ARC" | "CIRCLE") => {
            let (plane, radius, start) = (plane()?, record.number(40, 0.0)?.abs(), record.number(50, 0.0)?);
            let turn = if kind == "ARC" { record.number(51, 360.0)? - start } else { 360.0 };
            let axes = [start, start + 90.0].map(|angle| plane.vector(heading(angle) * radius));
            Conic { center: plane.point(point(10)?), axes, sweep: sweep(turn, 360.0).to_radians() }.draw()
        }
        "ELLIPSE" => {
            let (major, start) = (point(11)?, record.number(41, 0.0)?);
            let minor = object_space(&record)?.vector(Vec3::Z).cross(major) * record.number(40, 1.0)?;
            let sweep = sweep(record.number(42, TAU)? - start, TAU);
            // An ellipse that ends where it starts is a full ellipse, whereas such an arc has no length.
            let sweep = if sweep.min(TAU - sweep) < STORED_PRECISION { TAU } else { sweep };
            let (sin, cos) = start.sin_cos();
            let axes = [major * cos + minor * sin, minor * cos - major * sin].map(|axis| place.vector(axis));
            Conic { center: place.point(point(10)?), axes, sweep }.draw()
        }
        "POLYLINE" if record.flags(70)? & (16 | 64) != 0 => return Ok(Drawn::Skipped("mesh")),
        "POLYLINE" if record.flags(70)? & 8 != 0 => StoredPolyline::read(file, entity)?.place(place),
        "LWPOLYLINE" | "POLYLINE" => StoredPolyline::read(file, entity)?.place(&plane()?),
        // A malformed spline is skipped and reported, so that the user can still work with the rest of the drawing.
        "SPLINE" => match spline(&record)? {
            Some(spline) => trace(&spline, record.flags(70)? & 1 != 0, place),
            None => return Ok(Drawn::Skipped("malformed")),
        },
        // A `SOLID` stores its last two corners in the opposite order to its outline.
        "SOLID" | "TRACE" => {
            return outlines(&record, Some(vec![corners(&record, [10, 11, 13, 12], &plane()?)?]));
        }
        "3DFACE" => return outlines(&record, Some(vec![corners(&record, [10, 11, 12, 13], place)?])),
        "HATCH" | "MPOLYGON" => return outlines(&record, hatch(&record, place)?),
        "MLINE" => return outlines(&record, multiline(&record, place)?),
        _ => return Ok(Drawn::Skipped("")),
    };
    match drawn {
        Ok((path, look)) => Ok(Drawn::Stroke(path, look)),
        Err(truecast::Error::ZeroDirection { .. }) => Ok(Drawn::Skipped("no length")),
        Err(error) => Err(record.error(error)),
    }
}

/// A curve projected onto the XY plane. It is [`truecast::Error::ZeroDirection`] if the projection has no length.
pub(super) type Traced = Result<(Polyline, Look), truecast::Error>;

fn outlines(record: &Record<'_>, traced: Option<Vec<Traced>>) -> Result<Drawn> {
    let Some(traced) = traced else { return Ok(Drawn::Skipped("malformed")) };
    let paths = paths_with_length(record, traced)?;
    Ok(if paths.is_empty() { Drawn::Skipped("no length") } else { Drawn::Outlines(paths) })
}

fn paths_with_length(record: &Record<'_>, traced: Vec<Traced>) -> Result<Vec<Polyline>> {
    let has_length = |traced: &Traced| !matches!(traced, Err(truecast::Error::ZeroDirection { .. }));
    let path = |traced: Traced| traced.map(|(path, _)| path).map_err(|error| record.error(error));
    traced.into_iter().filter(has_length).map(path).collect()
}

/// A `POLYLINE` or an `LWPOLYLINE` in its own coordinates.
struct StoredPolyline {
    /// Each vertex, with the bulge of the piece that leaves it.
    points: Vec<(Vec3, f64)>,
    is_closed: bool,
    /// The widths at the start and at the end of each piece that has a length.
    widths: Vec<[f64; 2]>,
    /// The constant width of an `LWPOLYLINE`, or 0.
    constant_width: f64,
    /// Whether it lies in one plane. A 3D polyline does not, and is drawn with no bulges and no width.
    is_flat: bool,
}

impl StoredPolyline {
    fn read(file: &File, entity: usize) -> Result<Self> {
        let (record, mut vertices) = (file.head(entity), Vec::new());
        let (flags, is_light) = (record.flags(70)?, record.kind() == "LWPOLYLINE");
        let constant_width = if is_light { record.number(43, 0.0)? } else { 0.0 };
        let (height, defaults) = if is_light {
            vertices.extend(record.groups(10));
            (Some(record.number(38, 0.0)?), [constant_width; 2])
        } else {
            for vertex in file.vertices(entity) {
                let is_spline_frame = vertex.flags(70)? & 16 != 0;
                vertices.extend((!is_spline_frame).then_some(vertex));
            }
            let height =
                record.number(30, vertices.first().map_or(Ok(0.0), |first| first.number(30, 0.0))?)?;
            ((flags & 8 == 0).then_some(height), [record.number(40, 0.0)?, record.number(41, 0.0)?])
        };
        let (mut points, mut widths, is_closed) = (Vec::new(), Vec::new(), flags & 1 != 0);
        for vertex in vertices {
            let point = vertex.point(10, Vec3::ZERO)?;
            let bulge = if height.is_some() { vertex.number(42, 0.0)? } else { 0.0 };
            points.push((Vec3 { z: height.unwrap_or(point.z), ..point }, bulge));
            widths.push([vertex.number(40, defaults[0])?, vertex.number(41, defaults[1])?]);
        }
        let ends = points.iter().skip(1).chain(points.first().filter(|_| is_closed));
        let drawn = points.iter().zip(ends).zip(widths).filter(|((from, to), _)| from.0 != to.0);
        let widths = drawn.map(|(_, widths)| widths).collect();
        Ok(Self { points, is_closed, widths, constant_width, is_flat: height.is_some() })
    }

    /// The widths with which it is an obstacle. Programs disagree on whether a constant width or that of a vertex wins,
    /// so this takes the greater.
    fn covered_widths(&self) -> impl Iterator<Item = [f64; 2]> {
        self.widths.iter().map(|ends| ends.map(|width| width.abs().max(self.constant_width.abs())))
    }

    fn place(&self, plane: &Transform) -> Traced {
        let (path, look) = chain(&self.points, self.is_closed, plane)?;
        let scale = above(plane.vector(Vec3::X)).length();
        let mut widths: Vec<_> = self.widths.iter().map(|ends| ends.map(|width| width * scale)).collect();
        let width = widths.first().map_or(0.0, |first| first[0]);
        let is_tapered = widths.iter().any(|ends| *ends != [width; 2]);
        if !is_tapered || widths.len() != path.pieces().len() {
            widths = Vec::new();
        }
        let is_wide = self.is_flat && self.covered_widths().any(|ends| ends != [0.0; 2]);
        Ok((path, Look { width, is_tapered, widths, wide_plane: is_wide.then(|| Box::new(*plane)), ..look }))
    }
}

/// The greatest width of a wide polyline entity, and the closed outlines that it covers, as seen from above.
///
/// The outlines are made in the entity's own plane and then placed, so that a block's scale stretches them too.
pub(super) fn covered_area(file: &File, entity: usize, plane: &Transform) -> Result<(f64, Vec<Polyline>)> {
    let (stored, record) = (StoredPolyline::read(file, entity)?, file.head(entity));
    let vertices: Vec<_> = stored.points.iter().map(|&(point, bulge)| (above(point), bulge)).collect();
    let widths: Vec<_> = stored.covered_widths().collect();
    let local = Polyline::new(&vertices, stored.is_closed).and_then(|path| path.stroked(&widths));
    let place = |outline: &Polyline| {
        let lift = |(point, bulge): (Vec2, f64)| (Vec3::new(point.x, point.y, stored.points[0].0.z), bulge);
        chain(&outline.vertices().into_iter().map(lift).collect::<Vec<_>>(), true, plane)
    };
    let placed = local.map_err(|error| record.error(error))?.iter().map(place).collect();
    let scale = [Vec3::X, Vec3::Y].map(|axis| above(plane.vector(axis)).length());
    let greatest = widths.into_iter().flatten().fold(0.0, f64::max) * scale[0].max(scale[1]);
    Ok((greatest, paths_with_length(&record, placed)?))
}

/// Places and projects a chain of points, each with the bulge of the piece that starts there. If the transform turns
/// arcs into ellipses, those are approximated.
pub(super) fn chain(points: &[(Vec3, f64)], is_closed: bool, place: &Transform) -> Traced {
    let profile: Vec<_> =
        points.iter().chain(points.first().filter(|_| is_closed)).map(|point| place.point(point.0)).collect();
    let (height, sense) = (
        profile.first().map_or(0.0, |start| start.z),
        sense([Vec3::X, Vec3::Y].map(|axis| place.vector(axis))),
    );
    let (mut vertices, mut look) = (Vertices::new(), Look { height, ..Look::default() });
    for (number, &(from, bulge)) in points.iter().enumerate() {
        let to = points.get(number + 1).or(points.first().filter(|_| is_closed));
        match (sense, to.and_then(|to| Curve::bulged(above(from), above(to.0), bulge).ok())) {
            (None, Some(arc)) if arc.sweep() != 0.0 => {
                let at = |along: f64| above(place.point(Vec3::new(arc.at(along).x, arc.at(along).y, from.z)));
                follow(&at, &[0.0, 0.25, 0.5, 0.75, 1.0], &mut vertices);
                look.is_smooth = true;
            }
            _ => vertices.push((above(profile[number]), bulge * sense.unwrap_or(0.0))),
        }
    }
    look.is_sloped = profile.iter().any(|point| point.z != height);
    if look.is_sloped && vertices.iter().all(|vertex| vertex.1 == 0.0) {
        look.profile = profile;
    }
    Ok((Polyline::new(&vertices, is_closed)?, look))
}

/// Classifies the projection of a circle with these two radius vectors. It is 1 for an anticlockwise circle, -1 for a
/// clockwise circle, and `None` for an ellipse.
pub(super) fn sense(axes: [Vec3; 2]) -> Option<f64> {
    let [x, y] = axes.map(above);
    let is_turned_by =
        |sense: &f64| (y - Vec2::new(-x.y, x.x) * *sense).length() <= STORED_PRECISION * x.length();
    [1.0, -1.0].into_iter().find(is_turned_by)
}

/// The elliptical arc `center + axes[0] cos t + axes[1] sin t`, for `t` from 0 to `sweep`.
pub(super) struct Conic {
    pub(super) center: Vec3,
    pub(super) axes: [Vec3; 2],
    pub(super) sweep: f64,
}

impl Conic {
    pub(super) fn draw(&self) -> Traced {
        let ([x, y], center) = (self.axes.map(above), above(self.center));
        let is_sloped = self.axes.iter().any(|axis| axis.z != 0.0);
        let look = Look { height: self.center.z + self.axes[0].z, is_sloped, ..Look::default() };
        if let (Some(sense), true) = (sense(self.axes), x.length() * self.sweep > 0.0) {
            let arc = Curve::arc(center, x.length(), x.y.atan2(x.x), self.sweep * sense)?;
            return Ok((Polyline::from_curve(arc).expect("an arc has a length"), look));
        }
        let (at, spans) =
            (|t: f64| center + (x * t.cos() + y * t.sin()), (self.sweep / FRAC_PI_4).ceil().max(1.0));
        let mut vertices = Vertices::new();
        follow(
            &at,
            &(0..=spans as u32).map(|span| self.sweep * f64::from(span) / spans).collect::<Vec<_>>(),
            &mut vertices,
        );
        vertices.extend((self.sweep < TAU).then(|| (at(self.sweep), 0.0)));
        Ok((Polyline::new(&vertices, self.sweep == TAU)?, Look { is_smooth: true, ..look }))
    }
}

fn spline(record: &Record<'_>) -> Result<Option<Spline>> {
    let (controls, flags) = (record.points(10)?, record.flags(70)?);
    Ok(if controls.is_empty() {
        let tangents = [record.point(12, Vec3::ZERO)?, record.point(13, Vec3::ZERO)?];
        let fits = [(32, Fit::Chord), (64, Fit::SquareRoot), (128, Fit::Uniform)];
        let fit = fits.into_iter().find(|(flag, _)| flags & flag != 0).map_or(Fit::Unstated, |(_, fit)| fit);
        Spline::through(record.points(11)?, tangents, flags & 1 != 0, fit)
    } else {
        Spline::new(record.number(71, 3.0)? as usize, record.numbers(40)?, &controls, &record.numbers(41)?)
    })
}

/// Places and projects a spline, and approximates it by arcs.
pub(super) fn trace(spline: &Spline, is_closed: bool, place: &Transform) -> Traced {
    let (breaks, mut vertices) = (spline.breaks(), Vertices::new());
    follow(&|parameter| above(place.point(spline.at(parameter))), breaks, &mut vertices);
    let heights: Vec<_> = breaks.iter().map(|&parameter| place.point(spline.at(parameter)).z).collect();
    vertices.push((above(place.point(spline.at(breaks[breaks.len() - 1]))), 0.0));
    let size = vertices.iter().fold(0.0, |size, vertex| (vertex.0 - vertices[0].0).length().max(size));
    let is_closed =
        is_closed && (vertices[vertices.len() - 1].0 - vertices[0].0).length() <= STORED_PRECISION * size;
    vertices.truncate(vertices.len() - usize::from(is_closed));
    let is_sloped = heights.iter().any(|height| (height - heights[0]).abs() > STORED_PRECISION * size);
    let look = Look { height: heights[0], is_sloped, is_smooth: true, ..Look::default() };
    Ok((Polyline::new(&vertices, is_closed)?, look))
}
