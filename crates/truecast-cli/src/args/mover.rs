//! The shape that a sweep moves.

use clap::Args;
use truecast::{Mover, Ray, Shape, Sweep};

use super::value;
use crate::Result;

#[derive(Args)]
#[command(next_help_heading = "Shapes")]
#[group(id = "mover", multiple = false)]
pub(crate) struct MoverArgs {
    /// Sweep a sphere of radius R
    #[arg(long, value_name = "R", value_parser = sphere, allow_hyphen_values = true)]
    sphere: Option<Shape>,

    /// Sweep an upright capsule; the height includes both ends
    #[arg(long, value_name = "R,HEIGHT", value_parser = capsule, allow_hyphen_values = true)]
    capsule: Option<Shape>,

    /// Sweep a box of these full sizes
    #[arg(long = "box", value_name = "X,Y,Z", value_parser = cuboid, allow_hyphen_values = true)]
    cuboid: Option<Shape>,
}

impl MoverArgs {
    /// The sweep whose centre follows `ray`, if a shape was given.
    pub(crate) fn sweep(&self, ray: &Ray) -> Result<Option<Sweep<'_>>> {
        let Some(shape) = self.sphere.as_ref().or(self.capsule.as_ref()).or(self.cuboid.as_ref()) else {
            return Ok(None);
        };
        if ray.range().0 != 0.0 {
            return Err("--min, --line: a sweep begins at --from".into());
        }
        let mover = Mover::new(shape, ray.origin())?;
        let sweep = match ray.end() {
            Some(_) => Sweep::new(mover, ray.direction())?,
            None => Sweep::along(mover, ray.direction())?,
        };
        Ok(Some(sweep.with_max(ray.range().1)?))
    }
}

fn sphere(text: &str) -> std::result::Result<Shape, String> {
    Shape::sphere(value::length(text)?).map_err(|error| error.to_string())
}

fn capsule(text: &str) -> std::result::Result<Shape, String> {
    let (radius, height) = text.split_once(',').ok_or("expected a radius and a height, as in 0.3,1.8")?;
    Shape::capsule(value::length(radius)?, value::length(height)?).map_err(|error| error.to_string())
}

fn cuboid(text: &str) -> std::result::Result<Shape, String> {
    Shape::cuboid(value::vector(text)?).map_err(|error| error.to_string())
}
