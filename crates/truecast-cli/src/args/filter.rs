//! Which objects and faces a query may hit.

use std::collections::BTreeSet;

use clap::{Args, ValueEnum};
use truecast::{Channel, Cull, Filter, ObjectId, Scene};

use crate::Result;

const MAX_SUGGESTIONS: usize = 5;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterArgs {
    /// Pass through faces that are met from this side
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    cull: Option<Side>,

    /// Pass through every object of this name, and its pieces such as NAME/Door; may be repeated
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,

    /// Hit only objects on one of these layers, from 0 to 31
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(0..32))]
    layers: Vec<u8>,

    /// Hit only objects that block this channel, from 0 to 31
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..32))]
    channel: Option<u8>,

    /// Use an object's simple shape where it has one
    #[arg(long)]
    simple: bool,

    /// From inside a shape, hit it at distance 0 rather than on the way out
    #[arg(long)]
    solid: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Side {
    Back,
    Front,
}

impl FilterArgs {
    /// Runs `query` with the filter, which borrows its list of objects and so cannot be returned.
    pub(crate) fn apply<T>(&self, scene: &Scene, query: impl FnOnce(&Filter<'_>) -> Result<T>) -> Result<T> {
        let mut ignored = Vec::new();
        for name in &self.ignore {
            ignored.extend(objects_named(scene, name).map_err(|cause| format!("--ignore: {cause}"))?);
        }
        let cull = match self.cull {
            None => Cull::None,
            Some(Side::Back) => Cull::Back,
            Some(Side::Front) => Cull::Front,
        };
        let mut filter = Filter::new().cull(cull).ignore(&ignored).simple(self.simple).solid(self.solid);
        if !self.layers.is_empty() {
            filter = filter.layers(self.layers.iter().fold(0, |mask, layer| mask | 1 << layer));
        }
        if let Some(channel) = self.channel {
            filter = filter.channel(Channel::new(channel.into())?);
        }
        query(&filter)
    }
}

/// Every object called `name`, with its pieces: `level` covers `level/Door`. Failing that, `name` may be that
/// of a piece, as its model has it. If there is none, the error suggests what may have been meant.
pub(crate) fn objects_named(scene: &Scene, name: &str) -> Result<Vec<ObjectId>> {
    let covers =
        |path: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let covers_piece = |path: &str| path.match_indices('/').any(|(at, _)| covers(&path[at + 1..]));
    for matches in [&covers as &dyn Fn(&str) -> bool, &covers_piece] {
        let found: Vec<_> =
            scene.iter().filter(|(_, object)| matches(object.name())).map(|(id, _)| id).collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let wanted = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&wanted, &other) + if other.contains(&wanted) { 1.0 } else { 0.0 }
    };
    let names: BTreeSet<&str> = scene.iter().map(|(_, object)| object.name()).collect();
    let mut near: Vec<_> =
        names.iter().map(|name| (likeness(name), name)).filter(|(likeness, _)| *likeness > 0.7).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near: Vec<String> = near.iter().take(MAX_SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect();
    let advice = match near.is_empty() {
        true => "`truecast info --names` lists them".to_owned(),
        false => format!("did you mean {}?", near.join(" or ")),
    };
    Err(format!("no object is called `{name}`; {advice}").into())
}
