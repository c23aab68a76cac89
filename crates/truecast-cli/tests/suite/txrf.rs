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
    assert!(is_about(&found["tolerance"]["height_um"][1], 15.0 / 0.8185));
    assert!(!String::from_utf8(folder.read("b.svg")).unwrap().contains("NaN"));
}

#[test]
fn impossible_instruments_are_refused() {
    let folder = Folder::new();
    for (arguments, expected) in [
        ("--angle -1", "--angle"),
        ("--angle 0.1 --sample-mm 0", "sample's length"),
        ("--source -100,1 --slit 5,0", "before the sample"),
        ("--angle 0.1 --detector-mm 5 --detector-at 0,-1", "detector's height"),
    ] {
        folder.refuses(&format!("txrf --material Si --energy Mo-Ka {arguments}"), &[expected]);
    }
}
