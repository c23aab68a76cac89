//! The options that select which objects and faces a query may hit.

use clap::{Args, ValueEnum};
use truecast::{Channel, Cull, Filter};

use super::scene::LoadedScene;
use crate::Result;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterArgs {
    /// Pass through faces that are met from this side
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    cull: Option<Side>,

    /// Pass through every object of this name, or all that a model or a parent of this name holds; may be repeated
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
    /// Calls `query` with the filter. The filter borrows a local list of ignored objects, so it cannot be
    /// returned.
    pub(crate) fn apply<T>(
        &self,
        scene: &LoadedScene,
        query: impl FnOnce(&Filter<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut ignored = Vec::new();
        for name in &self.ignore {
            ignored.extend(scene.objects_named(name).map_err(|cause| format!("--ignore: {cause}"))?);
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
