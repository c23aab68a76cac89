//! Real drawings, and NIST's reference fits.

use std::collections::HashMap;

use serde_json::Value;
use truecast::Vec2;
use truecast::planar::measure::{FittedCircle, FittedLine, Outliers};
use truecast::planar::wiring::Plan;
use truecast_io::drawing::{Drawing, Wiring};

use crate::folder;

fn entries(kind: &str) -> Vec<(String, Value)> {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder().join("expected.json")).unwrap()).unwrap();
    let entries: Vec<_> = expected[kind].as_object().unwrap().clone().into_iter().collect();
    assert!(!entries.is_empty());
    entries
}

fn point(value: &Value) -> Vec2 {
    Vec2::new(value[0].as_f64().unwrap(), value[1].as_f64().unwrap())
}

#[test]
#[ignore = "needs the reference data"]
fn every_nist_fit_agrees_to_a_billionth() {
    let mut worst = 0.0_f64;
    for (name, entry) in entries("metrology") {
        let numbers = |extension: &str| -> Vec<f64> {
            let text = std::fs::read_to_string(folder().join(&name).with_extension(extension)).unwrap();
            text.split_whitespace().map(|word| word.parse().unwrap()).collect()
        };
        let constant = "xyz".find(entry["constant_axis"].as_str().unwrap()).unwrap();
        let flat = |point: &[f64]| Vec2::new(point[(constant + 1) % 3], point[(constant + 2) % 3]);
        let (points, fit) = (numbers("ds")[1..].chunks(3).map(flat).collect::<Vec<_>>(), numbers("fit"));
        let errors = if let Some(diameter) = fit.get(6) {
            let circle = FittedCircle::fit(&points, Outliers::Keep).unwrap();
            [(circle.center - flat(&fit)).length(), (2.0 * circle.radius - diameter).abs()]
        } else {
            let (line, direction) = (FittedLine::fit(&points, Outliers::Keep).unwrap(), flat(&fit[3..]));
            [
                (line.point - flat(&fit)).length(),
                (line.direction * line.direction.dot(direction).signum() - direction).length(),
            ]
        };
        assert!(errors.iter().all(|error| *error <= 1e-9), "{name}: {errors:?}");
        worst = worst.max(errors[0]).max(errors[1]);
    }
    println!("the worst error is {worst:e}");
}

#[test]
#[ignore = "needs the reference data"]
fn every_drawing_has_the_layers_extents_and_length_of_the_reference() {
    for (name, entry) in entries("drawings") {
        let drawing = Drawing::load(folder().join(&name)).unwrap();
        assert_eq!(Value::from(drawing.layers()), entry["layer_table"], "{name}");
        let ([min, max], length) = (drawing.bounds().unwrap(), entry["curve_length"].as_f64().unwrap());
        for (ours, theirs) in [min, max].into_iter().zip(entry["curve_extents"].as_array().unwrap()) {
            assert!(
                (ours - point(theirs)).length() <= 1e-6 * (max - min).length(),
                "{name}: {ours} is not {theirs}"
            );
        }
        assert!(
            (drawing.length() / length - 1.0).abs() <= 1e-6,
            "{name}: {} is not {length}",
            drawing.length()
        );
    }
}

#[cfg(feature = "dwg")]
#[test]
#[ignore = "needs the reference data"]
fn a_dwg_has_the_curves_of_its_dxf_twin_also_once_it_is_saved() {
    let [dwg, twin] = ["sample_AC1032.dwg", "sample_AC1032_twin.dxf"]
        .map(|name| Drawing::load(folder().join("drawings").join(name)).unwrap());
    let scratch = tempfile::tempdir().unwrap();
    let copy = scratch.path().join("copy.dxf");
    Wiring::new(&dwg, &["0"], &["0"], 1e-6).unwrap().save(&[], &copy).unwrap();
    let lengths = |drawing: &Drawing| {
        let mut lengths = HashMap::<_, f64>::new();
        for stroke in drawing.strokes().iter().chain(drawing.outlines()) {
            *lengths.entry(drawing.handle(stroke)).or_default() += stroke.path.length();
        }
        lengths
    };
    let expected = lengths(&twin);
    assert!((expected["434"] - 15.1859).abs() < 1e-4);
    for found in [lengths(&dwg), lengths(&Drawing::load(copy).unwrap())] {
        assert_eq!(found.len(), expected.len());
        for (handle, length) in found {
            assert!(
                (length / expected[&handle] - 1.0).abs() < 1e-6,
                "{handle}: {length} is not {}",
                expected[&handle]
            );
        }
    }
}

/// Picks the layers of a reference from a drawing, or from a repaired copy.
type Layers<'a> = &'a dyn Fn(&Drawing) -> Wiring<'_>;

/// Each drawing that has reference crossings, with those.
fn with_crossings(check: &dyn Fn(&Drawing, Layers<'_>, &Value)) {
    let mut count = 0;
    for (name, entry) in entries("drawings") {
        for expected in entry["crossings"].as_array().into_iter().flatten() {
            println!("{name}: {}", expected["layers"]);
            let [wires, against] = [0, 1].map(|side| expected["layers"][side].as_str().unwrap());
            let tolerance = expected["tolerance"].as_f64().unwrap();
            check(
                &Drawing::load(folder().join(&name)).unwrap(),
                &|drawing| Wiring::new(drawing, &[wires], &[against], tolerance).unwrap(),
                expected,
            );
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
#[ignore = "needs the reference data"]
fn every_drawing_has_the_crossings_of_the_reference() {
    with_crossings(&|drawing, wiring, expected| {
        let wiring = wiring(drawing);
        let (mut found, tolerance) =
            (wiring.plan().meetings().crossings, expected["tolerance"].as_f64().unwrap());
        // The reference ignores outlines and the layers of inserts, and omits crossings at the ends of
        // segments and arcs.
        let is_plain = |item: usize, layer: &Value, point: Vec2| {
            let stroke = wiring.stroke(item);
            let ends = stroke.path.pieces().iter().flat_map(|piece| [piece.at(0.0), piece.at(1.0)]);
            drawing.strokes().as_ptr_range().contains(&std::ptr::from_ref(stroke))
                && drawing.layers()[stroke.layer] == *layer
                && ends.into_iter().all(|end| (end - point).length() > tolerance)
        };
        let all = found.len();
        found.retain(|one| {
            let is_plain =
                |side: usize, item| is_plain(item, &expected["layers"][side], one.intersection.point);
            is_plain(0, one.wire) && is_plain(1, one.other)
        });
        println!("{all} crossings, of which the reference should have {}", found.len());
        assert_eq!(found.len(), expected["crossings"]);
        for theirs in expected["points"].as_array().into_iter().flatten().map(point) {
            assert!(found.iter().any(|ours| (ours.intersection.point - theirs).length() < 1e-4), "{theirs}");
        }
    });
}

fn wire_length(plan: &Plan) -> f64 {
    plan.items().iter().filter(|item| item.is_wire).map(|item| item.path.length()).sum()
}

#[test]
#[ignore = "needs the reference data"]
fn repaired_drawings_pass_when_they_are_read_again() {
    with_crossings(&|drawing, wiring, expected| {
        let (before, size) = (wiring(drawing), 5000.0 * expected["tolerance"].as_f64().unwrap());
        let (plan, folder) = (before.plan(), tempfile::tempdir().unwrap());
        let repairs = [plan.break_crossings(size), plan.hop_crossings(size), plan.reroute(size / 5.0)];
        for (kind, repairs) in repairs.map(Result::unwrap).iter().enumerate() {
            before.save(repairs, folder.path().join("repaired.dxf")).unwrap();
            let saved = Drawing::load(folder.path().join("repaired.dxf")).unwrap();
            let (after, planned) = (wiring(&saved), plan.repaired(repairs));
            assert!((wire_length(after.plan()) / wire_length(&planned) - 1.0).abs() < 1e-9);
            let rest = |drawing: &Drawing, plan: &Plan| drawing.length() - wire_length(plan);
            assert!((rest(&saved, after.plan()) / rest(drawing, plan) - 1.0).abs() < 1e-9);
            let mut faulty: Vec<_> =
                after.plan().meetings().crossings.iter().map(|found| found.wire).collect();
            if kind < 2 {
                assert!(faulty.is_empty(), "{faulty:?}");
                continue;
            }
            faulty.extend(after.plan().too_close(size / 5.0).unwrap().iter().map(|found| found.wire));
            let outcomes: HashMap<_, _> = repairs
                .iter()
                .map(|repair| (drawing.handle(before.stroke(repair.wire)), repair.outcome.is_ok()))
                .collect();
            assert!(
                faulty.iter().all(|&wire| outcomes.get(&saved.handle(after.stroke(wire))) == Some(&false))
            );
        }
    });
}
