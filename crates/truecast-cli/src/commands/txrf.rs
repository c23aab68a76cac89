//! `truecast txrf`: where a grazing X-ray beam lands on a sample, and how far the sample may be misaligned.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use truecast::Vec2;
use truecast_xray::{Alignment, Beam, Detector, Material, Optics, Sample, Setup, Tolerance, line_energy};

use crate::Result;
use crate::args::value;
use crate::console::{self, number};

/// Align a grazing X-ray beam for total-reflection X-ray fluorescence
#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  truecast txrf --material Si --energy Mo-Ka
  truecast txrf --material Si --energy Mo-Ka --angle 1.2mrad
  truecast txrf --material Si3N4 --density 3.1 --energy 9.67 --angle 0.1 --detector-mm 8 --svg beam.svg
  truecast txrf --material quartz --energy Mo-Ka --source -200,0.25 --slit -40,0.05 --beam-height-um 20

Positions are X,Y in mm from the centre of the sample, with X along the beam and Y up.")]
pub(crate) struct Txrf {
    /// The sample's name or formula: Si, quartz, PMMA, "glassy carbon", GaAs
    #[arg(long, value_name = "NAME")]
    material: String,

    /// Its density in g/cm³ [default: the material's usual one]
    #[arg(long, value_name = "RHO", value_parser = value::length)]
    density: Option<f64>,

    /// In keV, or a line such as Mo-Ka
    #[arg(long, value_name = "KEV")]
    energy: String,

    /// Draw an angle scan and a side view
    #[arg(long, value_name = "FILE", value_parser = value::path(&["svg"]))]
    svg: Option<PathBuf>,

    /// Print one JSON document
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    instrument: Instrument,
}

#[derive(Args)]
#[command(next_help_heading = "Instrument")]
struct Instrument {
    /// The angle of a parallel beam from the surface, aimed at the sample's centre: degrees, or as in 1.2mrad
    /// [default: the critical angle]
    #[arg(long, value_name = "ANGLE", value_parser = glancing_angle, conflicts_with_all = ["source", "slit"])]
    angle: Option<f64>,

    /// Where the source is, for a beam that fans out through a slit
    #[arg(long, value_name = "X,Y", value_parser = value::point, allow_hyphen_values = true, requires = "slit")]
    source: Option<Vec2>,

    /// Where the centre of the slit is
    #[arg(long, value_name = "X,Y", value_parser = value::point, allow_hyphen_values = true, requires = "source")]
    slit: Option<Vec2>,

    /// The height of the source
    #[arg(long, value_name = "H", requires = "source")]
    source_height_um: Option<f64>,

    /// The height of the beam, or the opening of the slit
    #[arg(long, value_name = "H", default_value_t = 50.0)]
    beam_height_um: f64,

    /// The width of the beam
    #[arg(long, value_name = "W", default_value_t = 0.0)]
    beam_width_mm: f64,

    /// The sample's diameter, or its length
    #[arg(long, value_name = "L", default_value_t = 30.0)]
    sample_mm: f64,

    /// The width of a rectangular sample
    #[arg(long, value_name = "W")]
    sample_width_mm: Option<f64>,

    /// The rim of the sample that is not usable
    #[arg(long, value_name = "E", default_value_t = 0.0)]
    edge_mm: f64,

    /// How far the sample is raised
    #[arg(long, value_name = "H", default_value_t = 0.0)]
    height_um: f64,

    /// How far the sample is tilted, far end up
    #[arg(long, value_name = "DEG", default_value_t = 0.0)]
    tilt: f64,

    /// The diameter of the detector's window
    #[arg(long, value_name = "D")]
    detector_mm: Option<f64>,

    /// Where the centre of the window is [default: 0,1]
    #[arg(long, value_name = "X,Y", value_parser = value::point, allow_hyphen_values = true, requires = "detector_mm")]
    detector_at: Option<Vec2>,

    /// The diameter of its housing [default: that of the window]
    #[arg(long, value_name = "D", requires = "detector_mm")]
    housing_mm: Option<f64>,

    /// How far from straight down it sees [default: 0]
    #[arg(long, value_name = "DEG", requires = "detector_mm")]
    detector_view: Option<f64>,
}

/// Parses an angle in degrees or milliradians, and returns it in radians.
fn glancing_angle(text: &str) -> Result<f64> {
    let text = text.trim().to_lowercase();
    let angle = match text.strip_suffix("mrad") {
        Some(number) => value::finite(number).map(|mrad| mrad / 1000.0),
        None => value::finite(text.trim_end_matches("deg").trim_end_matches('°')).map(f64::to_radians),
    };
    let angle = angle.map_err(|_| "expected degrees, as in 0.07, or milliradians, as in 1.2mrad")?;
    let is_valid = angle > 0.0 && angle <= std::f64::consts::FRAC_PI_2;
    if is_valid {
        Ok(angle)
    } else {
        Err("expected more than 0 and at most 90 degrees from the surface".into())
    }
}

impl Instrument {
    fn setup(&self, optics: &Optics) -> Result<Setup> {
        let height = self.beam_height_um / 1000.0;
        let mut beam = match (self.source.zip(self.slit), self.angle) {
            (Some((source, slit)), _) => Beam::through_slit(source.into(), slit.into(), height),
            (None, Some(angle)) => Beam::parallel(angle, height),
            _ if optics.critical_angle() > 0.0 => Beam::parallel(optics.critical_angle(), height),
            _ => return Err("--angle is needed, as the material has no critical angle at this energy".into()),
        };
        (beam.width, beam.source_height) =
            (self.beam_width_mm, self.source_height_um.unwrap_or(0.0) / 1000.0);
        let mut sample = Sample::disc(self.sample_mm);
        (sample.width, sample.edge) = (self.sample_width_mm, self.edge_mm);
        (sample.height, sample.tilt) = (self.height_um / 1000.0, self.tilt.to_radians());
        let detector = self.detector_mm.map(|window| {
            let mut detector = Detector::new(window, 1.0);
            detector.center = self.detector_at.map_or(detector.center, Vec2::into);
            detector.housing = self.housing_mm.unwrap_or(window);
            detector.acceptance = self.detector_view.unwrap_or(0.0).to_radians();
            detector
        });
        Ok(Setup::new(beam, sample, detector)?)
    }
}

impl Txrf {
    pub(crate) fn run(self) -> Result {
        let material =
            Material::named(&self.material, self.density).map_err(|cause| format!("--material: {cause}"))?;
        let energy = self
            .energy
            .to_lowercase()
            .trim_end_matches("kev")
            .trim()
            .parse()
            .or_else(|_| line_energy(&self.energy));
        let optics = energy.and_then(|energy| Ok((energy, Optics::new(&material, energy)?)));
        let (energy, optics) = optics.map_err(|cause| format!("--energy: {cause}"))?;
        let setup = self.instrument.setup(&optics)?;
        let title = format!(
            "{} of {} g/cm³ at {} keV",
            material.formula(),
            number(material.density()),
            number(energy)
        );
        if let Some(path) = &self.svg {
            truecast_io::xray::save_svg(&title, &optics, &setup, path)?;
        }
        let mut report = report(&optics, &setup);
        if !self.json {
            return print(&title, &report);
        }
        (report["formula"], report["density"]) = (material.formula().into(), material.density().into());
        report["energy_kev"] = energy.into();
        console::print_json(&report)
    }
}

/// The reasons why the instrument is not aligned. The critical angle itself is the last angle that counts as aligned.
fn unmet_conditions(optics: &Optics, found: &Alignment, allows_spill: bool) -> Vec<&'static str> {
    let (angle, seen) = (found.glancing_angle, found.detection);
    let conditions = [
        (angle > 0.0, "the beam does not descend onto the surface"),
        (angle <= optics.critical_angle(), "the angle is above the critical angle"),
        (found.lands, "the axis lands outside the usable area"),
        (allows_spill || found.usable_share == 1.0, "part of the beam misses the usable area"),
        (seen.is_none_or(|seen| seen.sees_axis), "the axis lands outside the detector's view"),
        (seen.is_none_or(|seen| seen.incident_clearance > 0.0), "the incoming beam hits the detector"),
        (seen.is_none_or(|seen| !seen.is_hit_by_reflection()), "the reflected beam hits the detector"),
    ];
    conditions.into_iter().filter(|(is_met, _)| !is_met).map(|(_, reason)| reason).collect()
}

/// Computes the results as a JSON document. The text output is printed from the same document, so that the two agree.
fn report(optics: &Optics, setup: &Setup) -> Value {
    let found = setup.alignment();
    let is_total =
        |found: &Alignment| found.glancing_angle > 0.0 && found.glancing_angle < optics.critical_angle();
    let tolerance = |allows_spill: bool| {
        let Tolerance { height, tilt, .. } =
            setup.tolerance(&|found| unmet_conditions(optics, found, allows_spill).is_empty())?;
        // At the critical angle there is no room to tilt one way, and the search for the limit ends in rounding noise.
        let tilt = tilt.map(|tilt| if tilt.abs() < 1e-15 { 0.0 } else { tilt.to_degrees() });
        Some(json!({ "height_um": height.map(|mm| mm * 1000.0), "tilt": tilt }))
    };
    let (angle, length) =
        (Some(found.glancing_angle).filter(|angle| *angle > 0.0), |[start, end]: [f64; 2]| end - start);
    let detector = found.detection.map(|seen| {
        json!({
            "seen_share": seen.seen_share,
            "sees_axis": seen.sees_axis,
            "solid_angle_sr": seen.solid_angle,
            "hit_by_reflection": seen.is_hit_by_reflection(),
            "reflected_clearance_mm": seen.reflected_clearance,
            "incident_clearance_mm": seen.incident_clearance,
        })
    });
    json!({
        "delta": optics.delta,
        "beta": optics.beta,
        "critical_angle": optics.critical_angle().to_degrees(),
        "critical_angle_mrad": optics.critical_angle() * 1000.0,
        "angle": found.glancing_angle.to_degrees(),
        "angle_mrad": found.glancing_angle * 1000.0,
        "total_reflection": is_total(&found),
        "reflectivity": angle.map(|angle| optics.reflectivity(angle)),
        "depth_nm": angle.map(|angle| optics.depth_nm(angle)),
        "surface_intensity": angle.map(|angle| optics.surface_intensity(angle)),
        "lands": found.lands,
        "landing_mm": found.landing,
        "shift_mm_per_um": angle.map(|angle| 0.001 / angle.tan()),
        "footprint_mm": found.footprint.map(length),
        "lit_mm": setup.lit().map_or(0.0, length),
        "spill_over": found.spill_over,
        "usable_share": found.usable_share,
        "detector": detector,
        "tolerance": tolerance(true),
        "tolerance_without_spill": tolerance(false),
        "unmet": unmet_conditions(optics, &found, true),
        "unmet_without_spill": unmet_conditions(optics, &found, false),
    })
}

fn print(title: &str, report: &Value) -> Result {
    let figure =
        |value: &Value, unit: &str| value.as_f64().map_or("none".to_owned(), |value| number(value) + unit);
    let share = |value: &Value| format!("{:.1}%", 100.0 * value.as_f64().unwrap_or(0.0));
    let either = |value: &Value, yes: &'static str, no| if *value == true { yes } else { no };
    let range = |range: &Value, unit| format!("{} to {}", figure(&range[0], ""), figure(&range[1], unit));
    let tolerance = |found: &Value, unmet: &Value| match found {
        Value::Null => {
            let reasons = Vec::from_iter(unmet.as_array().into_iter().flatten().filter_map(Value::as_str));
            format!("none: {}", reasons.join("; "))
        }
        _ => format!("height {}, tilt {}", range(&found["height_um"], " µm"), range(&found["tilt"], "°")),
    };
    let regime = match report["angle"] == report["critical_angle"] {
        true => "the critical angle",
        false => either(&report["total_reflection"], "total reflection", "no total reflection"),
    };
    let angle = |key: &str| {
        format!("{} ({})", figure(&report[key], "°"), figure(&report[format!("{key}_mrad")], " mrad"))
    };
    let place = either(&report["lands"], "in", "outside");
    // The position is rounded to nanometres, so that a beam aimed at the centre is not shown as landing 1e-15 mm from
    // it.
    let landing = json!(report["landing_mm"].as_f64().map(|mm| (mm * 1e6).round() / 1e6 + 0.0));
    let mut rows = vec![
        ("material", title.to_owned()),
        ("critical angle", angle("critical_angle")),
        ("glancing angle", format!("{}: {regime}", angle("angle"))),
        ("reflectivity", figure(&report["reflectivity"], "")),
        ("penetration depth", figure(&report["depth_nm"], " nm")),
        ("surface intensity", figure(&report["surface_intensity"], "")),
        ("lands at", format!("{}: {place} the usable area", figure(&landing, " mm"))),
        ("1 µm of height moves it", figure(&report["shift_mm_per_um"], " mm")),
        (
            "footprint",
            if report["footprint_mm"].is_null() && report["lit_mm"] != 0.0 {
                "endless".to_owned()
            } else {
                figure(&report["footprint_mm"], " mm")
            },
        ),
        ("spill-over", share(&report["spill_over"])),
    ];
    if let seen @ Value::Object(_) = &report["detector"] {
        let passing = |clearance: &Value| match clearance.as_f64() {
            Some(clearance) if clearance <= 0.0 => format!("hits the detector, by {} mm", number(-clearance)),
            Some(clearance) => format!("clears the detector by {} mm", number(clearance)),
            None => "none".to_owned(),
        };
        rows.extend([
            ("detector sees", format!("{} of the footprint", share(&seen["seen_share"]))),
            ("solid angle", figure(&seen["solid_angle_sr"], " sr")),
            ("incoming beam", passing(&seen["incident_clearance_mm"])),
            ("reflected beam", passing(&seen["reflected_clearance_mm"])),
        ]);
    }
    rows.extend([
        ("tolerance", tolerance(&report["tolerance"], &report["unmet"])),
        ("without spill", tolerance(&report["tolerance_without_spill"], &report["unmet_without_spill"])),
    ]);
    console::print_facts(rows)
}
