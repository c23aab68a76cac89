//! How queries treat an object of a scene file: layers, priority, channels, and whether it is enabled.

use truecast::{Channel, Object, Response};

use super::value::{Table, Value};
use crate::Result;

pub(super) const KEYS: [&str; 4] = ["layers", "priority", "channels", "enabled"];

/// What is not given keeps the library's default.
pub(super) struct Settings {
    layers: Option<u32>,
    priority: Option<i32>,
    responses: Vec<(Channel, Response)>,
    enabled: Option<bool>,
}

impl Settings {
    pub(super) fn read(object: &Table) -> Result<Self> {
        let [layers, priority, channels, enabled] = KEYS.map(|key| object.get(key));
        Ok(Self {
            layers: layers.map(read_layers).transpose()?,
            priority: priority.map(Value::integer).transpose()?,
            responses: channels.map_or(Ok(Vec::new()), read_responses)?,
            enabled: enabled.map(Value::boolean).transpose()?,
        })
    }

    pub(super) fn apply(&self, object: Object) -> Object {
        let object = self.layers.into_iter().fold(object, Object::with_layers);
        let object = self.priority.into_iter().fold(object, Object::with_priority);
        let object = self.enabled.into_iter().fold(object, Object::with_enabled);
        self.responses
            .iter()
            .fold(object, |object, &(channel, response)| object.with_response(channel, response))
    }
}

fn read_layers(value: Value) -> Result<u32> {
    let bit =
        |layer: Value| 1u32.checked_shl(layer.integer()?).ok_or_else(|| layer.error("they run from 0 to 31"));
    Ok(value.list(bit)?.into_iter().fold(0, |mask, bit| mask | bit))
}

fn read_responses(value: Value) -> Result<Vec<(Channel, Response)>> {
    let kinds = [("block", Response::Block), ("overlap", Response::Overlap), ("ignore", Response::Ignore)];
    let table = value.table(&kinds.map(|(key, _)| key))?;
    let mut responses = Vec::new();
    for (key, response) in kinds {
        let Some(channels) = table.get(key) else { continue };
        channels.list(|number| {
            let channel = Channel::new(number.integer()?).map_err(|error| number.error(error))?;
            if responses.iter().any(|&(listed, _)| listed == channel) {
                return Err(number.error("a channel is listed twice"));
            }
            responses.push((channel, response));
            Ok(())
        })?;
    }
    Ok(responses)
}
