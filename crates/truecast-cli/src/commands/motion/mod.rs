//! `truecast walk`, `slide` and `roll`.

mod bodies;
mod ticks;
mod walk;

pub(super) use bodies::{Roll, Slide};
pub(super) use walk::Walk;

/// Names the option whose value the library refused.
fn option<T>(name: &str, outcome: Result<T, truecast::Error>) -> crate::Result<T> {
    outcome.map_err(|cause| format!("{name}: {cause}").into())
}

/// Refuses a vector that a step would, before anything is written.
fn check_vector(name: &str, vector: truecast::Vec3) -> crate::Result {
    match vector.to_array().into_iter().find(|value| value.abs() > truecast::MAX_COORDINATE) {
        Some(value) => Err(format!("{name}: {value:e} is beyond the limit of 1e30").into()),
        None => Ok(()),
    }
}
