//! A grazing X-ray beam, as total-reflection X-ray fluorescence (TXRF) uses it.
//!
//! [`Optics`] says what a surface does to the beam, and [`Setup`] says where the beam goes. Angles are radians from the
//! surface, lengths of the instrument are millimetres, and energies are keV. `docs/txrf.md` has an example.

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

/// Why a value was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value breaks a rule.
    #[error("{what} must be {rule}, but is {value}")]
    #[non_exhaustive]
    Invalid {
        /// The quantity at fault.
        what: &'static str,
        /// What it has to be.
        rule: &'static str,
        /// What it is.
        value: f64,
    },
    /// The tables hold nothing for a material, a line or an energy. The text says why, and what would do.
    #[error("{0}")]
    NotTabulated(String),
}

fn require(holds: bool, what: &'static str, rule: &'static str, value: f64) -> Result<(), Error> {
    if holds && value.is_finite() { Ok(()) } else { Err(Error::Invalid { what, rule, value }) }
}

fn not_tabulated(cause: impl std::fmt::Display) -> Error {
    Error::NotTabulated(cause.to_string())
}

/// The tables, which are unpacked on first use.
fn tables() -> Result<xraydb::XrayDb, Error> {
    xraydb::XrayDb::try_new().map_err(not_tabulated)
}
