//! Builds the query that the settings describe. Each setting is also added to the command as it is read, and has the
//! meaning that the command line gives it.

use truecast::{Channel, Cull, Filter, Mover, ObjectId, Quat, Query, Ray, Scene, Shape, Sweep, Vec3};

use super::command::Command;
use crate::Result;
use crate::input::Input;

pub(super) struct Question {
    pub(super) ends: [Vec3; 2],
    ray: Ray,
    mover: Option<(Shape, Quat)>,
    filter: Filter<'static>,
    ignored: Vec<ObjectId>,
}

impl Question {
    pub(super) fn read(request: Input<'_>, scene: &Scene, command: &mut Command) -> Result<Self> {
        let ends = [request.point("from")?, request.point("to")?];
        let (ray, mover) = (ray(request, ends, command)?, mover(request, command)?);
        let (filter, mut ignored) = (filter(request, command)?, Vec::new());
        for name in request.texts("ignore")? {
            command.text("ignore", name);
            ignored.extend(objects_named(scene, name));
        }
        Ok(Self { ends, ray, mover, filter, ignored })
    }

    pub(super) fn filter(&self) -> Filter<'_> {
        self.filter.ignore(&self.ignored)
    }

    pub(super) fn query(&self) -> Result<Query<'_>> {
        let Some((shape, rotation)) = &self.mover else { return Ok(self.ray.into()) };
        let mover = Mover::new(shape, self.ray.origin())?.with_rotation(*rotation);
        let length = self.ray.end().map_or(self.ray.range().1, |end| (end - self.ray.origin()).length());
        let sweep = match length == 0.0 {
            true => Sweep::new(mover, Vec3::ZERO)?,
            false => Sweep::along(mover, self.ray.direction())?.with_max(length)?,
        };
        Ok(sweep.into())
    }
}

/// A name stands for every object that has it, and for their pieces, such as `level/Door`.
pub(super) fn objects_named(scene: &Scene, name: &str) -> Vec<ObjectId> {
    let pieces = format!("{name}/");
    scene
        .iter()
        .filter(|(_, it)| it.name() == name || it.name().starts_with(&pieces))
        .map(|(id, _)| id)
        .collect()
}

fn ray(request: Input<'_>, [from, to]: [Vec3; 2], command: &mut Command) -> Result<Ray> {
    if from == to {
        return Err("the start and the end are the same point, so the query has no direction".into());
    }
    command.vector("from", from);
    let range = request.text("range")?;
    if range == "end" {
        command.vector("to", to);
        return Ok(Ray::segment(from, to)?);
    }
    // Twelve digits drop the noise of the subtraction, which would fill the command.
    let direction = (to - from).to_array().map(|part| format!("{part:.11e}").parse().unwrap_or(part));
    command.numbers("dir", direction);
    let ray = Ray::new(from, direction)?;
    if range == "endless" {
        return Ok(ray);
    }
    let max = request.number("max")?;
    command.numbers("max", [max]);
    Ok(ray.with_max(max)?)
}

fn mover(request: Input<'_>, command: &mut Command) -> Result<Option<(Shape, Quat)>> {
    let (radius, height, size) =
        (request.number("radius")?, request.number("height")?, request.point("size")?);
    let mut rotation = Quat::IDENTITY;
    let shape = match request.text("shape")? {
        "sphere" => {
            command.numbers("sphere", [radius]);
            Shape::sphere(radius)?
        }
        "capsule" => {
            command.numbers("capsule", [radius, height]);
            if request.text("up")? == "z" {
                command.text("up", "z");
                rotation = Quat::from_xyzw(1.0, 0.0, -0.0, 1.0)?;
            }
            Shape::capsule(radius, height)?
        }
        "box" => {
            command.vector("box", size);
            Shape::cuboid(size)?
        }
        _ => return Ok(None),
    };
    Ok(Some((shape, rotation)))
}

fn filter(request: Input<'_>, command: &mut Command) -> Result<Filter<'static>> {
    let (side, simple, solid) = (request.text("cull")?, request.flag("simple")?, request.flag("solid")?);
    let mut filter = Filter::new().simple(simple).solid(solid);
    if side != "none" {
        command.text("cull", side);
        filter = filter.cull(if side == "back" { Cull::Back } else { Cull::Front });
    }
    if let Some(mask) = request.optional("layers", Input::whole)? {
        command.numbers("layers", layers_of(mask));
        filter = filter.layers(mask);
    }
    if let Some(channel) = request.optional("channel", Input::whole)? {
        command.numbers("channel", [channel]);
        filter = filter.channel(Channel::new(channel)?);
    }
    command.flag("simple", simple);
    command.flag("solid", solid);
    Ok(filter)
}

pub(super) fn layers_of(mask: u32) -> Vec<u32> {
    (0..32).filter(|layer| mask & 1 << layer != 0).collect()
}
