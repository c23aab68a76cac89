//! Reflection from a smooth, thick surface, by Fresnel's equations for s-polarised light. At grazing angles the
//! polarisations do not differ.

use std::f64::consts::PI;

use crate::{Error, Material, not_tabulated, require, tables};

/// Planck's constant times the speed of light, in keV nm.
const PLANCK_LIGHT: f64 = 1.239_841_984;

/// A material at one energy, with the refractive index `1 - delta + i beta` from Chantler's tables.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Optics {
    /// How far the real part of the index is below 1.
    pub delta: f64,
    /// The imaginary part, which absorbs.
    pub beta: f64,
    /// The wavelength in nanometres.
    pub wavelength_nm: f64,
}

impl Optics {
    /// Looks up a material at an energy in keV. One outside the tables is refused.
    pub fn new(material: &Material, energy: f64) -> Result<Self, Error> {
        require(energy > 0.0, "the energy", "positive", energy)?;
        let (tables, electronvolts) = (tables()?, energy * 1000.0);
        // The tables would answer for the nearest energy that they hold.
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
        Ok(Self { delta: index.delta, beta: index.beta, wavelength_nm: PLANCK_LIGHT / energy })
    }

    /// The angle under which reflection is total, `√(2 delta)`. It is 0 where the index is above 1.
    pub fn critical_angle(&self) -> f64 {
        (2.0 * self.delta).max(0.0).sqrt()
    }

    /// The real and imaginary parts of `√(n² - cos² angle)`: the refracted wave vector along the normal.
    fn refracted(&self, angle: f64) -> (f64, f64) {
        let Self { delta, beta, .. } = *self;
        let (real, imaginary) =
            (angle.sin().powi(2) - delta * (2.0 - delta) - beta * beta, 2.0 * beta * (1.0 - delta));
        let larger = ((real.hypot(imaginary) + real.abs()) / 2.0).sqrt();
        let smaller = imaginary / (2.0 * larger);
        if real >= 0.0 { (larger, smaller) } else { (smaller, larger) }
    }

    /// The share of the intensity that is reflected.
    pub fn reflectivity(&self, angle: f64) -> f64 {
        let (incident, (real, imaginary)) = (angle.sin(), self.refracted(angle));
        ((incident - real).hypot(imaginary) / (incident + real).hypot(imaginary)).powi(2)
    }

    /// The depth in nanometres at which the intensity has fallen to 1/e.
    pub fn depth_nm(&self, angle: f64) -> f64 {
        self.wavelength_nm / (4.0 * PI * self.refracted(angle).1)
    }

    /// The intensity at the surface, over that of the beam. The standing wave takes it up to 4 at the critical angle.
    pub fn surface_intensity(&self, angle: f64) -> f64 {
        let (incident, (real, imaginary)) = (angle.sin(), self.refracted(angle));
        (2.0 * incident / (incident + real).hypot(imaginary)).powi(2)
    }
}
