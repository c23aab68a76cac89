//! Checks the values of the motion commands, with errors that name the option at fault.

/// Prefixes an error from the library with the name of the option that caused it.
pub(super) fn in_option<T>(name: &str, outcome: Result<T, truecast::Error>) -> crate::Result<T> {
    outcome.map_err(|cause| format!("{name}: {cause}").into())
}

/// Checks the range of a vector. The first step would also refuse it, but only after the output was started.
pub(super) fn check_vector(name: &str, vector: truecast::Vec3) -> crate::Result {
    match vector.to_array().into_iter().find(|value| value.abs() > truecast::MAX_COORDINATE) {
        Some(value) => Err(format!("{name}: {value:e} is beyond the limit of 1e30").into()),
        None => Ok(()),
    }
}
