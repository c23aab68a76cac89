//! The geometry and the optics of a grazing X-ray beam, as it is used in total-reflection X-ray fluorescence (TXRF).
//!
//! [`Optics`] describes how a surface reflects and absorbs the beam, and [`Setup`] describes where the beam goes.
//! Angles are in radians from the surface, lengths in the instrument are in millimetres, and energies are in keV.
//! `docs/txrf.md` has an example.

mod alignment;
mod energy;
mod error;
mod material;
mod optics;
mod setup;
mod tables;

pub use alignment::{Alignment, Detection, Tolerance};
pub use energy::line_energy;
pub use error::Error;
pub use material::Material;
pub use optics::Optics;
pub use setup::{Beam, Detector, Sample, Setup};
