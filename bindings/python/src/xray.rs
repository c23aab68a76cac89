//! The geometry and optics of a grazing X-ray beam. These calls are quick, so they keep the GIL and use no threads.

use std::cell::RefCell;
use std::path::PathBuf;

use pyo3::prelude::*;
use truecast_xray::{Alignment, Material, Optics, Setup};

use crate::error::{CallError, Result};
use crate::input::Batch;
use crate::table::{Column, Fields, fields, tabulate};

#[derive(FromPyObject)]
struct Beam {
    angle: f64,
    height: f64,
    width: f64,
    slit: [f64; 2],
    source_distance: f64,
    source_height: f64,
}

#[derive(FromPyObject)]
struct Sample {
    length: f64,
    width: Option<f64>,
    edge: f64,
    height: f64,
    tilt: f64,
}

#[derive(FromPyObject)]
struct Detector {
    window: f64,
    center: [f64; 2],
    housing: Option<f64>,
    acceptance: f64,
}

#[derive(FromPyObject)]
pub(crate) struct Instrument {
    beam: Beam,
    sample: Sample,
    detector: Option<Detector>,
}

/// Copies fields into a library struct that is `non_exhaustive`, and so cannot be built with a struct literal here.
macro_rules! copy_fields {
    ($from:expr => $base:expr; $($field:ident),*) => {{
        let mut to = $base;
        $(to.$field = $from.$field;)*
        to
    }};
}

impl Instrument {
    fn setup(&self) -> Result<Setup> {
        let Self { beam, sample, detector } = self;
        let beam = copy_fields!(beam => truecast_xray::Beam::parallel(beam.angle, beam.height);
            width, slit, source_distance, source_height);
        let sample =
            copy_fields!(sample => truecast_xray::Sample::disc(sample.length); width, edge, height, tilt);
        let detector = detector.as_ref().map(|it| {
            let mut detector =
                copy_fields!(it => truecast_xray::Detector::new(it.window, 0.0); center, acceptance);
            detector.housing = it.housing.unwrap_or(it.window);
            detector
        });
        Ok(Setup::new(beam, sample, detector)?)
    }
}

#[derive(FromPyObject)]
pub(crate) struct Surface {
    material: String,
    density: Option<f64>,
    energy: f64,
}

impl Surface {
    fn look_up(&self) -> Result<(Material, Optics)> {
        let material = Material::named(&self.material, self.density)?;
        let optics = Optics::new(&material, self.energy)?;
        Ok((material, optics))
    }
}

#[pyfunction]
pub(crate) fn line_energy(name: &str) -> Result<f64> {
    Ok(truecast_xray::line_energy(name)?)
}

#[pyfunction]
pub(crate) fn new_optics(
    py: Python<'_>,
    material: String,
    energy: f64,
    density: Option<f64>,
) -> Result<Fields<'_>> {
    let (material, it) = Surface { material, density, energy }.look_up()?;
    Ok(
        fields!(py, it; formula = material.formula(), density = material.density(), delta, beta, wavelength_nm,
        critical_angle = it.critical_angle()),
    )
}

#[pyfunction]
pub(crate) fn optics_at<'py>(
    py: Python<'py>,
    surface: Surface,
    name: &str,
    batch: Batch<'py>,
) -> Result<Fields<'py>> {
    let quantity = match name {
        "reflectivity" => Optics::reflectivity,
        "depth_nm" => Optics::depth_nm,
        _ => Optics::surface_intensity,
    };
    let (optics, angles) = (surface.look_up()?.1, batch.get("angles")?);
    let values = batch.rows.each(|row| Ok(quantity(&optics, angles.number(row))))?;
    tabulate(py, &batch.rows.1, &[Column::new("value", |value: &f64| *value)], &values)
}

/// Returns the angle of the beam from a source through a slit, and the distance between the two.
#[pyfunction]
pub(crate) fn aim_beam(source: [f64; 2], slit: [f64; 2]) -> (f64, f64) {
    let beam = truecast_xray::Beam::through_slit(source, slit, 0.0);
    (beam.angle, beam.source_distance)
}

fn alignment_fields<'py>(py: Python<'py>, it: &Alignment) -> PyResult<Fields<'py>> {
    let detection = |it: truecast_xray::Detection| -> PyResult<_> {
        Ok(fields!(py, it; seen_share, sees_axis, solid_angle, incident_clearance, reflected_clearance,
            hit_by_reflection = it.is_hit_by_reflection()))
    };
    Ok(fields!(py, it; glancing_angle, landing, lands, footprint = it.footprint.map(<(f64, f64)>::from),
        spill_over, usable_share, detection = it.detection.map(detection).transpose()?))
}

#[pyfunction]
pub(crate) fn align(py: Python<'_>, instrument: Instrument) -> Result<Fields<'_>> {
    Ok(alignment_fields(py, &instrument.setup()?.alignment())?)
}

#[pyfunction]
pub(crate) fn tolerance<'py>(
    instrument: Instrument,
    is_good: &Bound<'py, PyAny>,
) -> Result<Option<Fields<'py>>> {
    let (py, raised) = (is_good.py(), RefCell::new(None));
    let ask = |it: &Alignment| is_good.call1((alignment_fields(py, it)?,))?.is_truthy();
    let found = instrument.setup()?.tolerance(&|it| {
        let has_raised = raised.borrow().is_some();
        !has_raised && ask(it).map_err(|error| raised.replace(Some(error))).unwrap_or(false)
    });
    raised.into_inner().map_or(Ok(()), Err)?;
    let Some(it) = found else { return Ok(None) };
    Ok(Some(fields!(py, it; height = <(f64, f64)>::from(it.height), tilt = <(f64, f64)>::from(it.tilt))))
}

#[pyfunction]
pub(crate) fn save_beam_svg(instrument: Instrument, surface: Surface, title: &str, path: PathBuf) -> Result {
    truecast_io::xray::save_svg(title, &surface.look_up()?.1, &instrument.setup()?, path)
        .map_err(CallError::cannot_write)
}
