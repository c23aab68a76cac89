//! Looks up materials by name or by chemical formula.

use crate::error::{Error, not_tabulated, require};
use crate::tables::tables;

/// The names, formulas and densities of common sample carriers. They take precedence over the table of `xraydb`,
/// because a quartz carrier is fused silica and not the denser crystal.
const CARRIERS: [(&[&str], &str, f64); 8] = [
    (&["fused quartz", "quartz", "quartz glass", "fused silica", "SiO2 (fused quartz)"], "SiO2", 2.2),
    (&["crystalline quartz"], "SiO2", 2.65),
    (&["glassy carbon", "vitreous carbon"], "C", 1.42),
    (&["graphite"], "C", 2.23),
    (&["diamond"], "C", 3.52),
    (&["acrylic", "acrylic glass", "plexiglas", "plexiglass", "perspex"], "C5H8O2", 1.18),
    (&["silicon carbide"], "SiC", 3.21),
    (&["polystyrene"], "C8H8", 1.05),
];

/// The material of a surface: a chemical formula and a density.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    formula: String,
    density: f64,
}

impl Material {
    /// Makes a material from a chemical formula, such as `Si3N4` or `Fe0.7Mg0.3O`, and a density in g/cm³.
    pub fn new(formula: &str, density: f64) -> Result<Self, Error> {
        require(density > 0.0 && density < 30.0, "a density", "between 0 and 30 g/cm³", density)?;
        tables()?.mass_fractions(formula).map_err(not_tabulated)?;
        Ok(Self { formula: formula.to_owned(), density })
    }

    /// Looks up a material by its name or its formula, such as `glassy carbon`, `PMMA`, `GaAs` or `Si`. If `density`
    /// is `None`, the material's usual density is used.
    pub fn named(name: &str, density: Option<f64>) -> Result<Self, Error> {
        let (tables, name) = (tables()?, name.trim());
        let mut known: Vec<_> = CARRIERS
            .iter()
            .flat_map(|(names, formula, density)| names.iter().map(move |name| (*name, *formula, *density)))
            .collect();
        known.extend(
            tables.materials().iter().map(|material| (material.name, material.formula, material.density)),
        );
        if name == "C" && density.is_none() {
            return Err(not_tabulated(
                "carbon has many densities; give one, or name glassy carbon, graphite or diamond",
            ));
        }
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], " ");
        // Letter case matters in a formula, where CO is not Co. It is only ignored if the name is not a valid
        // formula.
        let is_formula = tables.mass_fractions(name).is_ok();
        let by_name = known.iter().find(|known| plain(known.0) == plain(name));
        let by_formula =
            known.iter().find(|known| known.1 == name || !is_formula && known.1.eq_ignore_ascii_case(name));
        let element = || {
            Some((
                tables.symbol(name).ok().filter(|symbol| !is_formula || *symbol == name)?,
                tables.density(name).ok()?,
            ))
        };
        match (by_name.or(by_formula).map(|known| (known.1, known.2)).or_else(element), density) {
            (Some((formula, usual)), _) => Self::new(formula, density.unwrap_or(usual)),
            (None, Some(density)) if is_formula => Self::new(name, density),
            (None, None) if is_formula => {
                Err(not_tabulated(format_args!("`{name}` has no usual density; give one")))
            }
            (None, _) => {
                let likeness = |known: &str| strsim::jaro_winkler(&plain(known), &plain(name));
                let nearest =
                    known.iter().map(|known| known.0).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
                let advice = nearest
                    .filter(|nearest| likeness(nearest) > 0.8)
                    .map(|nearest| format!("; did you mean `{nearest}`?"));
                Err(not_tabulated(format_args!(
                    "`{name}` is no known material and no formula{}",
                    advice.unwrap_or_default()
                )))
            }
        }
    }

    /// The chemical formula.
    pub fn formula(&self) -> &str {
        &self.formula
    }

    /// The density in g/cm³.
    pub fn density(&self) -> f64 {
        self.density
    }
}
