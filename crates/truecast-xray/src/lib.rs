//! The geometry and the optics of a grazing X-ray beam, as it is used in total-reflection X-ray fluorescence (TXRF).
//!
//! [`Optics`] describes how a surface reflects and absorbs the beam, and [`Setup`] describes where the beam goes.
//! Angles are in radians from the surface, lengths in the instrument are in millimetres, and energies are in keV.
//! `docs/txrf.md` has an example.

mod alignment;
mod energy;
mod material;
mod optics;
mod setup;

pub use alignment::{Alignment, Detection, Tolerance};
pub use energy::line_energy;
pub use material::Material;
pub use optics::Optics;
pub use setup::{Beam, Detector, Sample, Setup};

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
fn require(holds: bool, what: &'static str, rule: &'static str, value: f64) -> Result<(), Error> {
    if holds && value.is_finite() { Ok(()) } else { Err(Error::Invalid { what, rule, value }) }
}

fn not_tabulated(cause: impl std::fmt::Display) -> Error {
    Error::NotTabulated(cause.to_string())
}

/// The X-ray tables of the `xraydb` crate, which are decompressed on first use.
fn tables() -> Result<xraydb::XrayDb, Error> {
    xraydb::XrayDb::try_new().map_err(not_tabulated)
}
