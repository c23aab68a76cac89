//! Reads the `motion` key of an object, which gives either velocities or an end pose.

use truecast::{Motion, Transform};

use super::placement;
use super::value::Value;
use crate::Result;

/// `here` is the object's own transform, which is the default for `start`.
pub(super) fn read(value: Value, here: Transform) -> Result<Motion> {
    let table = value.table(&["duration", "start", "end", "velocity", "angular_velocity"])?;
    let duration = table.get("duration").map_or(Ok(1.0), Value::number)?;
    let start = placement::read_other(&table, "start")?.unwrap_or(here);
    let [velocity, spin] = ["velocity", "angular_velocity"].map(|key| table.get(key));
    let motion = match (placement::read_other(&table, "end")?, velocity.or(spin)) {
        (Some(_), Some(given)) => {
            return Err(given.error("`end` already gives this motion; use one or the other"));
        }
        (Some(end), None) => Motion::new(start, end, duration),
        (None, _) => {
            let vector = |value: Option<Value>| value.map_or(Ok([0.0; 3]), Value::numbers);
            Motion::from_velocity(start, vector(velocity)?, vector(spin)?, duration)
        }
    };
    motion.map_err(|error| value.error(error))
}
