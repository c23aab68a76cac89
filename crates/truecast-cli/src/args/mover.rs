//! The options that describe the shape of a sweep.

use clap::{ArgGroup, Args};
use truecast::{Mover, Quat, Ray, Shape, Sweep, Vec3};

use super::value;
use crate::Result;

#[derive(Args)]
#[command(next_help_heading = "Shape")]
#[command(group(ArgGroup::new("shape").args(["sphere", "capsule", "cuboid"])))]
pub(crate) struct MoverArgs {
    /// Sweep a sphere of this radius
    #[arg(long, value_name = "R", value_parser = sphere, allow_hyphen_values = true)]
    sphere: Option<Shape>,

    /// Sweep an upright capsule; the height is from tip to tip
    #[arg(long, value_name = "R,HEIGHT", value_parser = capsule, allow_hyphen_values = true)]
    capsule: Option<Shape>,

    /// Sweep a box with these full sizes along the axes
    #[arg(long = "box", value_name = "X,Y,Z", value_parser = cuboid, allow_hyphen_values = true)]
    cuboid: Option<Shape>,

    /// Which way is up
    #[arg(long, value_name = "V", default_value = "y", value_parser = value::direction, allow_hyphen_values = true)]
    pub(crate) up: Vec3,

    /// Count a start that is within D of a surface, or sunk no deeper, as resting on it [default: 0]
    #[arg(long, value_name = "D", value_parser = value::length, allow_hyphen_values = true, requires = "shape")]
    tolerance: Option<f64>,
}

/// The shape and tolerance from the options, from which a sweep is made for each ray.
pub(crate) struct SweptShape<'a> {
    mover: Mover<'a>,
    tolerance: f64,
}

impl MoverArgs {
    /// Returns `None` if no shape was given.
    pub(crate) fn swept(&self) -> Result<Option<SweptShape<'_>>> {
        let Some(shape) = self.sphere.as_ref().or(self.capsule.as_ref()).or(self.cuboid.as_ref()) else {
            return Ok(None);
        };
        let mut mover = Mover::new(shape, Vec3::ZERO)?;
        let axis = self.up.try_normalize().filter(|up| self.capsule.is_some() && (up.x, up.z) != (0.0, 0.0));
        if let Some(up) = axis {
            // A capsule is symmetric, so use the upward one of the two directions. That keeps the rotation
            // away from a half turn, where this formula is singular.
            let up = up * up.y.signum();
            mover = mover.with_rotation(Quat::from_xyzw(up.z, 0.0, -up.x, 1.0 + up.y)?);
        }
        Ok(Some(SweptShape { mover, tolerance: self.tolerance.unwrap_or(0.0) }))
    }
}

impl<'a> SweptShape<'a> {
    /// Returns the sweep over a ray's range, and the distance along the ray at which it starts. Returns
    /// `None` if the ray is a segment that ends before its range starts.
    pub(crate) fn along(&self, ray: &Ray) -> Result<Option<(Sweep<'a>, f64)>> {
        let (min, mut max) = ray.range();
        if min == f64::NEG_INFINITY {
            return Err(
                "--line: a shape has to start somewhere; say how far back with --min, as in --min -100"
                    .into(),
            );
        }
        let mut start = min;
        if let Some(end) = ray.end() {
            (start, max) = (min.max(0.0), max.min((end - ray.origin()).length()));
        }
        if start > max {
            return Ok(None);
        }
        let mover = self.mover.at(ray.point_at(start))?;
        let sweep = match start == max {
            true => Sweep::new(mover, Vec3::ZERO)?,
            false => Sweep::along(mover, ray.direction())?.with_max(max - start)?,
        };
        Ok(Some((sweep.with_tolerance(self.tolerance)?, start)))
    }
}

fn sphere(text: &str) -> Result<Shape> {
    Ok(Shape::sphere(value::length(text)?)?)
}

fn capsule(text: &str) -> Result<Shape> {
    let (radius, height) = text.split_once(',').ok_or("expected a radius and a height, as in 0.3,1.8")?;
    Ok(Shape::capsule(value::length(radius)?, value::length(height)?)?)
}

fn cuboid(text: &str) -> Result<Shape> {
    Ok(Shape::cuboid(value::vector(text)?)?)
}
