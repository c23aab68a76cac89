//! The error type of the crate, and the checks that return it.

/// The reason why a value was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number does not satisfy a rule, such as that a length must be positive.
    #[error("{what} must be {rule}, but is {value}")]
    #[non_exhaustive]
    Invalid {
        /// The name of the quantity.
        what: &'static str,
        /// The rule that it must satisfy.
        rule: &'static str,
        /// The value that was given.
        value: f64,
    },
    /// The tables have no data for a material, an emission line or an energy. The message says what can be given
    /// instead.
    #[error("{0}")]
    NotTabulated(String),
}

/// Refuses a value unless `holds` is true and the value is finite.
pub(crate) fn require(holds: bool, what: &'static str, rule: &'static str, value: f64) -> Result<(), Error> {
    if holds && value.is_finite() { Ok(()) } else { Err(Error::Invalid { what, rule, value }) }
}

pub(crate) fn not_tabulated(cause: impl std::fmt::Display) -> Error {
    Error::NotTabulated(cause.to_string())
}
