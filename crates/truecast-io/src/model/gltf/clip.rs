//! Reads glTF animations, and samples their keyframes with step, linear or cubic Hermite interpolation.

use truecast::Quat;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{self, with_entry};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    Visible,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// A cubic spline, in which each key has an in-tangent, a value and an out-tangent.
    Cubic,
}

/// The keyframes of one property of one node.
pub(super) struct Track {
    pub(super) node: usize,
    pub(super) property: Property,
    interpolation: Interpolation,
    /// The times of the keys, in ascending order. There is at least one.
    times: Vec<f64>,
    values: Vec<f64>,
    /// How many numbers one value has.
    width: usize,
}

pub(super) struct Clip {
    pub(super) tracks: Vec<Track>,
}

impl Clip {
    pub(super) fn read(buffers: &mut Buffers, json: &json::Animation) -> Result<Self> {
        let (document, mut tracks) = (buffers.document, Vec::new());
        for channel in &json.channels {
            let Some((node, property)) = animated_property(&channel.target) else { continue };
            let &json::Node { mesh, matrix, .. } = with_entry(&document.nodes, "node", node, Ok)?;
            if matrix.is_some() && !matches!(property, Property::Weights | Property::Visible) {
                return Err(Error::new(format!(
                    "it moves node {node}, which has a `matrix` and so no parts to move"
                )));
            }
            let width = match property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Visible => 1,
                Property::Weights => {
                    mesh.and_then(|mesh| document.meshes.get(mesh)).map_or(0, json::Mesh::target_count)
                }
            };
            if width > 0 {
                let sampler = json.samplers.get(channel.sampler);
                let missing = || Error::new(format!("it has no sampler {}", channel.sampler));
                tracks.push(Track::read(buffers, sampler.ok_or_else(missing)?, node, property, width)?);
            }
        }
        Ok(Self { tracks })
    }

    /// The time of the last key.
    pub(super) fn seconds(&self) -> f64 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f64::max)
    }
}

/// Returns the node and the property that a channel animates, or `None` if it does not affect geometry, as
/// for a material.
fn animated_property(target: &json::Target) -> Option<(usize, Property)> {
    let (node, path) = match &target.extensions.pointer {
        Some(extension) => {
            let (node, path) = extension.pointer.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
        None => (target.node?, target.path.as_str()),
    };
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        "extensions/KHR_node_visibility/visible" => Property::Visible,
        _ => return None,
    };
    Some((node, property))
}

fn numbers<const N: usize>(buffers: &mut Buffers, index: usize) -> Result<Vec<f64>> {
    let array = Accessor::<N>::open(buffers, index)?;
    buffers.decode_budget.charge(array.len(), N * size_of::<f64>())?;
    let numbers: Vec<f64> = (0..array.len()).flat_map(|element| array.get(element)).collect();
    match numbers.iter().position(|number| !number.is_finite()) {
        Some(at) => Err(Error::new(format!("element {} of accessor {index} is {}", at / N, numbers[at]))),
        None => Ok(numbers),
    }
}

impl Track {
    fn read(
        buffers: &mut Buffers,
        sampler: &json::Sampler,
        node: usize,
        property: Property,
        width: usize,
    ) -> Result<Self> {
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            Some("LINEAR") | None => Interpolation::Linear,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => return Err(Error::new(format!("`{other}` is not an interpolation"))),
        };
        let times = numbers::<1>(buffers, sampler.input)?;
        if times.is_empty() || !times.is_sorted() {
            let input = sampler.input;
            return Err(Error::new(format!("the times in accessor {input} are missing or out of order")));
        }
        let values = match property {
            Property::Translation | Property::Scale => numbers::<3>(buffers, sampler.output)?,
            Property::Rotation => numbers::<4>(buffers, sampler.output)?,
            Property::Weights | Property::Visible => numbers::<1>(buffers, sampler.output)?,
        };
        let per_key = width * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        if times.len().checked_mul(per_key) != Some(values.len()) {
            let (keys, output, found) = (times.len(), sampler.output, values.len());
            return Err(Error::new(format!(
                "{keys} keys need {per_key} numbers each, and accessor {output} has {found} in all"
            )));
        }
        Ok(Self { node, property, interpolation, times, values, width })
    }

    /// Samples the track. Outside its time range, the first or last key is held. A rotation may need to be
    /// normalised.
    pub(super) fn at(&self, seconds: f64) -> Result<Vec<f64>> {
        let slot = |number: usize| &self.values[number * self.width..][..self.width];
        let value = |key| slot(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });
        // Compare in `f32`, as key times are stored. A key at 0.1 is stored as slightly more, but must be
        // reached at the time 0.1.
        let next = self.times.partition_point(|&time| time as f32 <= seconds as f32);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return Ok(value(key).to_vec());
        }
        let span = self.times[next] - self.times[key];
        let (t, from, to) = (((seconds - self.times[key]) / span).max(0.0), value(key), value(next));
        let each = 0..self.width;
        if self.interpolation == Interpolation::Cubic {
            let (leaving, arriving, u) = (slot(3 * key + 2), slot(3 * next), 1.0 - t);
            let hermite = |at: usize| {
                let tangents = span * t * u * (u * leaving[at] - t * arriving[at]);
                from[at] + (to[at] - from[at]) * t * t * (3.0 - 2.0 * t) + tangents
            };
            return Ok(each.map(hermite).collect());
        }
        if self.property == Property::Rotation {
            let rotation = |q: &[f64]| Quat::from_xyzw(q[0], q[1], q[2], q[3]).map_err(Error::new);
            return Ok(rotation(from)?.slerp(rotation(to)?, t).to_xyzw().to_vec());
        }
        Ok(each.map(|at| from[at] + (to[at] - from[at]) * t).collect())
    }
}
