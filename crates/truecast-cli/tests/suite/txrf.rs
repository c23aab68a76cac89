//! `txrf`.

use crate::harness::Folder;

#[test]
fn a_grazing_beam_is_reported_and_drawn() {
    let folder = Folder::new();
    let found = folder.json(
        "txrf --material Si --energy 17.44 --angle 0.07 --beam-height-um 50 --detector-mm 10 --svg b.svg",
    );
    let is_about =
        |value: &serde_json::Value, expected: f64| (value.as_f64().unwrap() / expected - 1.0).abs() < 0.005;
    assert!(is_about(&found["critical_angle"], 0.102) && found["total_reflection"] == true, "{found}");
    assert!(is_about(&found["footprint_mm"], 40.9) && is_about(&found["spill_over"], 10.93 / 40.93));
    assert!(
        is_about(&found["detector"]["seen_share"], 10.0 / 40.93)
            && found["tolerance_without_spill"].is_null()
    );
    assert!(is_about(&found["tolerance"]["height_um"][1], 5.0 / 0.8185));
    assert!(!String::from_utf8(folder.read("b.svg")).unwrap().contains("NaN"));
}

#[test]
fn a_tolerance_keeps_the_beam_in_the_view_of_the_detector() {
    let (folder, wafer) = (Folder::new(), "txrf --material Si --energy Mo-Ka --angle 0.07 --sample-mm 300");
    let slope = 1000.0 * 0.07_f64.to_radians().tan();
    for (detector, reach) in [
        ("", [-150.0, 150.0]),
        ("--detector-mm 10", [-5.0, 5.0]),
        ("--detector-mm 10 --detector-at 2,1", [-7.0, 3.0]),
        ("--detector-mm 10 --detector-at 0,5 --detector-view 45", [-10.0, 10.0]),
    ] {
        let found = folder.json(&format!("{wafer} {detector}"));
        for (height, reach) in found["tolerance"]["height_um"].as_array().unwrap().iter().zip(reach) {
            assert!((height.as_f64().unwrap() / (reach * slope) - 1.0).abs() < 0.002, "{detector}: {found}");
        }
        assert!(
            detector.is_empty()
                || found["tolerance_without_spill"]["height_um"] == found["tolerance"]["height_um"]
        );
    }
    let blind = folder.json(&format!("{wafer} --detector-mm 10 --height-um 100"));
    assert!(blind["tolerance"].is_null() && blind["detector"]["sees_axis"] == false);
}

#[test]
fn the_angle_may_be_in_milliradians_or_left_out() {
    let run = |angle: &str| Folder::new().json(&format!("txrf --material Si --energy Mo-Ka {angle}"));
    assert!((run("--angle 1.2mrad")["angle"].as_f64().unwrap() - 0.068_754_9).abs() < 1e-7);
    assert_eq!(run("--angle 0.07°"), run("--angle 0.07"));
    let critical = run("");
    assert!((critical["critical_angle_mrad"].as_f64().unwrap() - 1.785).abs() < 0.001);
    assert_eq!(critical["angle"], critical["critical_angle"]);
}

#[test]
fn impossible_instruments_are_refused() {
    let folder = Folder::new();
    for (arguments, expected) in [
        ("--angle -1", "--angle"),
        ("--angle 1rad", "1.2mrad"),
        ("--angle 0.1 --sample-mm 0", "sample's length"),
        ("--source -100,1 --slit 5,0", "before the sample"),
        ("--angle 0.1 --detector-mm 5 --detector-at 0,-1", "detector's height"),
    ] {
        folder.refuses(&format!("txrf --material Si --energy Mo-Ka {arguments}"), &[expected]);
    }
}

#[test]
fn the_default_angle_has_a_tolerance_and_a_missing_one_names_its_cause() {
    let (folder, command) = (Folder::new(), "txrf --material Si --energy Mo-Ka --detector-mm 10");
    let critical = folder.json(command);
    assert!(
        (critical["tolerance"]["height_um"][1].as_f64().unwrap() - 5.0 * 1.785).abs() < 0.01,
        "{critical}"
    );
    assert_eq!(critical["tolerance"]["tilt"][1], 0.0);
    for (options, key, cause) in [
        ("--angle 0.2", "unmet", "the angle is above the critical angle"),
        ("--height-um 15", "unmet", "the axis lands outside the detector's view"),
        ("--angle 0.07", "unmet_without_spill", "part of the beam misses the usable area"),
    ] {
        let command = format!("{command} {options}");
        assert_eq!(folder.json(&command)[key], serde_json::json!([cause]));
        let text = String::from_utf8(folder.command(&command).output().unwrap().stdout).unwrap();
        assert!(text.contains(&format!("none: {cause}")), "{text}");
    }
}
