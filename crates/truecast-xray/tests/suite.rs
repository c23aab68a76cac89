//! The optics against known values, and the geometry against rays traced one by one.

use std::f64::consts::TAU;

use truecast_xray::{Beam, Detector, Material, Optics, Sample, Setup, line_energy};

#[track_caller]
fn assert_about(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}

fn grazing(sample: Sample, detector: Option<Detector>) -> Setup {
    Setup::new(Beam::parallel(0.07_f64.to_radians(), 0.05), sample, detector).unwrap()
}

#[test]
fn a_grazing_beam_on_silicon_spreads_far_and_moves_far() {
    let optics = Optics::new(&Material::named("silicon", None).unwrap(), 17.44).unwrap();
    assert_about(optics.critical_angle().to_degrees(), 0.102, 0.0005);
    let mut wafer = Sample::disc(200.0);
    let [start, end] = grazing(wafer, None).alignment().footprint.unwrap();
    assert_about(end - start, 40.9, 0.05);
    wafer.height = 0.001;
    assert_about(grazing(wafer, None).alignment().landing.unwrap(), -0.82, 0.005);
}

#[test]
fn what_is_not_reflected_is_absorbed() {
    let optics = Optics::new(&Material::new("Si3N4", 3.17).unwrap(), 8.0).unwrap();
    for angle in [0.2, 0.9, 1.0, 1.1, 30.0].map(|share| share * optics.critical_angle()) {
        let attenuation = 2.0 * TAU * optics.beta / optics.wavelength_nm;
        let absorbed = optics.surface_intensity(angle) * optics.depth_nm(angle) * attenuation / angle.sin();
        assert_about(optics.reflectivity(angle) + absorbed, 1.0, 1e-4);
    }
}

#[test]
fn lines_and_materials_are_known_by_their_usual_names() {
    for (name, energy) in
        [("Mo-Ka", 17.44), ("MoKa1", 17.48), ("Cu Kα", 8.04), ("w-lb", 9.67), ("Ag-K-alpha", 22.10)]
    {
        assert_about(line_energy(name).unwrap(), energy, 0.01);
    }
    for (name, formula, density) in
        [("PMMA", "C5H8O2", 1.18), ("SiO2", "SiO2", 2.2), ("si", "Si", 2.329), ("Nb", "Nb", 8.57)]
    {
        let material = Material::named(name, None).unwrap();
        assert_eq!((material.formula(), material.density()), (formula, density));
    }
    for (name, advice) in [("CO", "density"), ("C", "densities"), ("saphire", "`sapphire`"), ("", "no known")]
    {
        assert!(Material::named(name, None).unwrap_err().to_string().contains(advice), "{name}");
    }
    assert!(
        line_energy("Mo").is_err() && Optics::new(&Material::named("Au", None).unwrap(), 17_440.0).is_err()
    );
}

#[test]
fn shares_are_those_of_traced_rays() {
    let mut beam = Beam::through_slit([-200.0, 0.3], [-40.0, 0.062], 0.04);
    (beam.width, beam.source_height) = (16.0, 0.03);
    let (mut sample, mut detector) = (Sample::disc(30.0), Detector::new(6.0, 2.0));
    (sample.edge, sample.height, sample.tilt) = (2.0, 0.003, -1e-4);
    (detector.center[0], detector.acceptance) = (1.0, 0.5);
    let found = Setup::new(beam, sample, Some(detector)).unwrap().alignment();

    let (mut counts, rays) = ([0.0; 3], 100_000);
    for ray in 0..rays {
        let [a, b, c] =
            [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|step| (step * f64::from(ray)).fract() - 0.5);
        let (source, slit) = (0.3 + 0.03 * a, 0.062 + 0.04 * b);
        let slope = (slit - source) / 160.0;
        let (x, z) = ((0.003 - slit - 40.0 * slope) / (slope + 1e-4), 16.0 * c);
        let is_in = [x.hypot(z) > 15.0, x.hypot(z) < 13.0, (x - 1.0).hypot(z) < 3.0 + 1.997 * 0.5_f64.tan()];
        (0..3).for_each(|area| counts[area] += f64::from(u8::from(is_in[area])) / f64::from(rays));
    }
    for (share, traced) in
        [found.spill_over, found.usable_share, found.detection.unwrap().seen_share].into_iter().zip(counts)
    {
        assert!(traced > 0.05);
        assert_about(share, traced, 2e-3);
    }
}

#[test]
fn the_solid_angle_is_a_cone_on_the_axis_and_a_point_from_afar() {
    let solid_angle = |x| {
        let mut detector = Detector::new(6.0, 4.0);
        detector.center[0] = x;
        grazing(Sample::disc(30.0), Some(detector)).alignment().detection.unwrap().solid_angle
    };
    assert_about(solid_angle(0.0), TAU * 0.2, 1e-12);
    assert_about(solid_angle(300.0) / (TAU * 4.5 * 4.0 / 300_f64.powi(3)), 1.0, 1e-3);
}

#[test]
fn a_low_detector_is_hit_by_the_reflected_beam() {
    // The first ray lands on the rim, 15 + 5 mm before the far side of the window, and rises 24.4 µm by then.
    let is_hit = |height| {
        let setup = grazing(Sample::disc(30.0), Some(Detector::new(10.0, height)));
        setup.alignment().detection.unwrap().is_hit_by_reflection()
    };
    assert_eq!([0.024, 0.025].map(is_hit), [true, false]);
}

#[test]
fn the_tolerance_ends_where_the_beam_leaves_the_sample_or_gets_too_steep() {
    let (setup, angle) = (grazing(Sample::disc(30.0), None), 0.07_f64.to_radians());
    let found = setup.tolerance(&|alignment| alignment.lands && alignment.glancing_angle < 0.002).unwrap();
    let expected = [-15.0 * angle.tan(), 15.0 * angle.tan(), -angle, 0.002 - angle];
    [found.height, found.tilt]
        .concat()
        .into_iter()
        .zip(expected)
        .for_each(|(ours, expected)| assert_about(ours, expected, 1e-11));
    assert_eq!(setup.tolerance(&|alignment| alignment.spill_over == 0.0), None);
}
