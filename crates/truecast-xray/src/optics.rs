//! X-ray reflection from a smooth, thick surface, by the Fresnel equations for s-polarisation. At grazing angles the
//! two polarisations give practically the same result.

use std::f64::consts::PI;

use crate::error::{Error, not_tabulated, require};
use crate::material::Material;
use crate::tables::tables;

/// Planck's constant times the speed of light, in keV nm.
const PLANCK_TIMES_C: f64 = 1.239_841_984;

/// The optical constants of a material at one energy. The refractive index is `1 - delta + i beta`, from Chantler's
/// tables.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "refractive_index", alias = "Fresnel")]
pub struct Optics {
    /// How far the real part of the index is below 1.
    pub delta: f64,
    /// The imaginary part of the index, which describes absorption.
    pub beta: f64,
    /// The wavelength in nanometres.
    pub wavelength_nm: f64,
}

impl Optics {
    /// Looks up a material at an energy in keV. An energy outside the range of the tables is refused.
    pub fn new(material: &Material, energy: f64) -> Result<Self, Error> {
        require(energy > 0.0, "the energy", "positive", energy)?;
        let (tables, electronvolts) = (tables()?, energy * 1000.0);
        // The range is checked here, because `xraydb` would silently use the nearest energy that it has.
        for (element, _) in tables.mass_fractions(material.formula()).map_err(not_tabulated)? {
            let (least, most) = tables.chantler_energy_range(&element).map_err(not_tabulated)?;
            if !(least..=most).contains(&electronvolts) {
                let (least, most) = (least / 1000.0, most / 1000.0);
                let cause = format!(
                    "the tables for {element} run from {least:.3} to {most:.0} keV, not to {energy} keV"
                );
                return Err(not_tabulated(cause));
            }
        }
        let index = tables
            .xray_delta_beta(material.formula(), material.density(), electronvolts)
            .map_err(not_tabulated)?;
        Ok(Self { delta: index.delta, beta: index.beta, wavelength_nm: PLANCK_TIMES_C / energy })
    }

    /// The critical angle `√(2 delta)`, below which reflection is total. It is 0 if the real part of the index is
    /// above 1.
    pub fn critical_angle(&self) -> f64 {
        (2.0 * self.delta).max(0.0).sqrt()
    }

    /// The real and imaginary parts of `√(n² - cos² angle)`, which is the normal component of the refracted wave
    /// vector in units of the wave number.
    fn refracted(&self, angle: f64) -> (f64, f64) {
        let Self { delta, beta, .. } = *self;
        let (real, imaginary) =
            (angle.sin().powi(2) - delta * (2.0 - delta) - beta * beta, 2.0 * beta * (1.0 - delta));
        let larger = ((real.hypot(imaginary) + real.abs()) / 2.0).sqrt();
        let smaller = imaginary / (2.0 * larger);
        if real >= 0.0 { (larger, smaller) } else { (smaller, larger) }
    }

    /// The share of the intensity that is reflected at a glancing angle.
    pub fn reflectivity(&self, angle: f64) -> f64 {
        let (incident, (real, imaginary)) = (angle.sin(), self.refracted(angle));
        ((incident - real).hypot(imaginary) / (incident + real).hypot(imaginary)).powi(2)
    }

    /// The penetration depth in nanometres, at which the intensity has fallen to 1/e.
    pub fn depth_nm(&self, angle: f64) -> f64 {
        self.wavelength_nm / (4.0 * PI * self.refracted(angle).1)
    }

    /// The intensity at the surface relative to that of the incoming beam. The standing wave raises it to nearly 4 at
    /// the critical angle.
    pub fn surface_intensity(&self, angle: f64) -> f64 {
        let (incident, (real, imaginary)) = (angle.sin(), self.refracted(angle));
        (2.0 * incident / (incident + real).hypot(imaginary)).powi(2)
    }
}
