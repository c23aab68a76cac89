//! `truecast sweep`.

use clap::{ArgGroup, Args};
use rayon::prelude::*;
use truecast::{Filter, Mover, Quat, Ray, Scene, Shape, SweepHit, Vec3};

use crate::Result;
use crate::args::value;
use crate::casting::{CastArgs, Caster, Tell, tell_traces};
use crate::hits::Report;

/// Move a sphere, capsule or box along a ray, and find what stops it
#[derive(Args)]
#[command(
    override_usage = "truecast sweep <SCENE> <SHAPE> --from <P> <--dir <V>|--to <P>> [OPTIONS]\n       \
                            truecast sweep <SCENE> <SHAPE> --rays <FILE> [OPTIONS]"
)]
#[command(after_help = "Examples:
  truecast sweep level.glb --sphere 0.5 --from 0,10,0 --dir 0,-1,0
  truecast sweep level.glb --capsule 0.3,1.8 --from -4,1,0 --to 4,1,0 --all --json
  truecast sweep cell.stl --box 40,20,10 --rays moves.csv -o hits.npy")]
#[command(group(ArgGroup::new("shape").required(true).args(["sphere", "capsule", "cuboid"])))]
pub(crate) struct Sweep {
    #[command(flatten)]
    args: CastArgs,

    /// A sphere of this radius
    #[arg(long, value_name = "R", value_parser = sphere, allow_hyphen_values = true, help_heading = "Shape")]
    sphere: Option<Shape>,

    /// An upright capsule; the height is from tip to tip
    #[arg(long, value_name = "R,HEIGHT", value_parser = capsule, allow_hyphen_values = true, help_heading = "Shape")]
    capsule: Option<Shape>,

    /// A box with these full sizes along the axes
    #[arg(long = "box", value_name = "X,Y,Z", value_parser = cuboid, allow_hyphen_values = true, help_heading = "Shape")]
    cuboid: Option<Shape>,

    /// Which way is up, for a capsule
    #[arg(long, value_name = "V", default_value = "y", value_parser = value::direction)]
    #[arg(allow_hyphen_values = true, help_heading = "Shape")]
    up: Vec3,

    /// Count a start that is within D of a surface, or sunk no deeper, as resting on it
    #[arg(long, value_name = "D", default_value = "0", value_parser = value::length)]
    #[arg(allow_hyphen_values = true, help_heading = "Shape")]
    tolerance: f64,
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

impl Sweep {
    pub(crate) fn run(self) -> Result {
        let shape = [&self.sphere, &self.capsule, &self.cuboid].into_iter().flatten().next();
        let mut mover = Mover::new(shape.ok_or("a shape is needed")?, Vec3::ZERO)?;
        let axis = self.up.try_normalize().filter(|up| self.capsule.is_some() && (up.x, up.z) != (0.0, 0.0));
        if let Some(up) = axis {
            // A capsule is the same either way up, and the nearer way keeps the turn far from half a circle.
            let up = up * up.y.signum();
            mover = mover.with_rotation(Quat::from_xyzw(up.z, 0.0, -up.x, 1.0 + up.y)?);
        }
        self.args.run(&Sweeper { command: &self, mover })
    }
}

struct Sweeper<'a> {
    command: &'a Sweep,
    mover: Mover<'a>,
}

impl<'a> Sweeper<'a> {
    /// The move over a ray's range, and how far along the ray it starts. `None` if a segment ends before that.
    fn along(&self, ray: &Ray) -> Result<Option<(truecast::Sweep<'a>, f64)>> {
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
            true => truecast::Sweep::new(mover, Vec3::ZERO)?,
            false => truecast::Sweep::along(mover, ray.direction())?.with_max(max - start)?,
        };
        Ok(Some((sweep.with_tolerance(self.command.tolerance)?, start)))
    }
}

impl Caster for Sweeper<'_> {
    const IS_SHAPE: bool = true;

    fn cast<'a>(&self, scene: &'a Scene, filter: &Filter<'_>, rays: &[Ray], tell: Tell<'a, '_>) -> Result {
        let moves = rays.iter().filter_map(|ray| self.along(ray).transpose()).collect::<Result<Vec<_>>>()?;
        // Only the one segment on the command line can end before its range starts, so no index shifts.
        if moves.is_empty() && !self.command.args.wants_many() {
            return (0..rays.len()).try_for_each(|ray| tell(ray, None));
        }
        let (sweeps, starts): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
        let is_listed = self.command.args.wants_many();
        let report = |ray: usize, hit: &SweepHit| Report::swept(scene, hit, starts[ray], is_listed);
        if let Some(channel) = self.command.args.trace {
            let traces = sweeps.par_iter().enumerate().map_init(Vec::new, |overlaps, (ray, sweep)| {
                let blocker = scene.sweep_trace(sweep, channel, filter, overlaps);
                (overlaps.iter().map(|hit| report(ray, hit)).collect(), blocker.map(|hit| report(ray, &hit)))
            });
            return tell_traces(traces.collect(), tell);
        }
        if !is_listed {
            let mut hits = Vec::new();
            scene.sweep_batch(&sweeps, filter, &mut hits);
            return hits
                .iter()
                .enumerate()
                .try_for_each(|(ray, hit)| tell(ray, hit.map(|hit| report(ray, &hit))));
        }
        let (mut hits, most) = (Vec::new(), self.command.args.nearest.map_or(usize::MAX, usize::from));
        scene.sweep_all_batch(&sweeps, filter, &mut hits);
        let mut kept = hits.chunk_by(|a, b| a.0 == b.0).flat_map(|of_ray| of_ray.iter().take(most));
        kept.try_for_each(|(ray, hit)| tell(*ray, Some(report(*ray, hit))))
    }
}
