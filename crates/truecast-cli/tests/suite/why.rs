//! `truecast why`.

use serde_json::{Value, json};

use crate::harness::Folder;

const FAULTS: &str = r#"version = 1

[[object]]
name = "moved"
sphere = { radius = 1 }
position = [10, 1.5, 5]
previous = { position = [10, 0, 5] }

[[object]]
name = "lagging"
sphere = { radius = 1 }
position = [20, 2, 5]
drawn = { position = [20, 0, 5] }

[[object]]
name = "off"
sphere = { radius = 1 }
position = [30, 0, 5]
enabled = false

[[object]]
name = "sheet"
rectangle = { size = [1, 1] }
position = [40, 0, 5]
"#;

const CRACKED: &str = "o Wall
v -1 -1 0\nv -0.001 -1 0\nv -0.001 1 0\nv -1 1 0\nv 0.001 -1 0\nv 1 -1 0\nv 1 1 0\nv 0.001 1 0
f 1 2 3 4\nf 5 6 7 8\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("faults.toml", FAULTS);
    folder.write("cracked.obj", CRACKED);
    folder
}

#[test]
fn every_reason_is_reported_with_its_amount() {
    let cases = [
        ("cube.obj --from 0,0,5 --dir -z", "Cube", "hit", json!(4.0)),
        ("balls.toml --from 4,0,0 --dir x", "far", "blocked", json!(3.0)),
        ("cube.obj --from 0,0,5 --dir -z --max 3", "Cube", "out-of-range", json!(1.0)),
        ("cube.obj --from 0,0,5 --to 0,0,1.5", "Cube", "out-of-range", json!(0.5)),
        ("cube.obj --from 0,0,5 --dir z", "Cube", "behind", json!(4.0)),
        ("faults.toml --from 40,0,0 --dir z --cull back", "sheet", "back-face", Value::Null),
        ("cube.obj --from 0,0,5 --dir -z --ignore Cube", "Cube", "filtered", Value::Null),
        ("faults.toml --from 30,0,0 --dir z", "off", "disabled", Value::Null),
        ("cube.obj --from 0,0,0 --dir z --cull back", "Cube", "started-inside", json!(1.0)),
        ("cube.obj --from 1.25,0,5 --dir -z", "Cube", "near-miss", json!(0.25)),
        ("cracked.obj --from 0,0,5 --dir -z", "Wall", "hole", json!(0.002)),
        ("faults.toml --from 10,0,0 --dir z", "moved", "moved", json!(1.5)),
        ("faults.toml --from 20,0,0 --dir z", "lagging", "moved", json!(2.0)),
        ("balls.toml --from 0,0,5 --dir -z --ignore self", "far", "wrong-space", json!(9.0)),
        ("balls.toml --from 6.75,0,5 --dir -z", "wall", "collider-mismatch", json!(0.25)),
        ("cube.obj --from 2,0,5 --dir -z --sphere 0.5", "Cube", "near-miss", json!(0.5)),
        ("cube.obj --from 0,0,5 --to 0,0,3 --box 1,1,1", "Cube", "out-of-range", json!(1.5)),
        ("cube.obj --from 0,3,5 --dir -z --capsule 0.3,2", "Cube", "near-miss", json!(1.0)),
    ];
    let folder = folder();
    for (query, object, reason, by) in cases {
        let document = folder.json(&format!("why {query} --expect {object}"));
        let first = &document["findings"][0];
        assert_eq!((&first["object"], &first["reason"]), (&json!(object), &json!(reason)), "{document}");
        let is_near = first["by"].as_f64().zip(by.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-9);
        assert!(is_near || first["by"] == by, "{document}");
        assert_eq!(document["hit"], ["hit", "blocked"].contains(&reason), "{document}");
    }
}

#[test]
fn the_remedies_work_as_printed() {
    let folder = folder();
    let cases = [
        ("cracked.obj --from 0,0,5 --dir -z", "", "welding by ", "--weld"),
        ("cube.obj --from 1.25,0.1,5", "--dir -z", "aim at ", "--to"),
        ("cube.obj --from 0,0,5 --dir 0.1,0.1,-1", "--max 1", "reach ", "--max"),
    ];
    for (query, fault, before, option) in cases {
        let text = folder.run(&format!("why {query} {fault}"));
        let value = text.split_once(before).unwrap().1.split_whitespace().next().unwrap();
        let hits = &folder.json(&format!("cast {query} {option} {value}"))["hits"];
        assert_eq!(hits.as_array().unwrap().len(), 1, "{text}");
    }
}

#[test]
fn with_no_object_named_the_likeliest_is_first() {
    let document = folder().json("why faults.toml --from 30,0,0 --dir z");
    assert_eq!((&document["hit"], &document["findings"][0]["object"]), (&json!(false), &json!("off")));
}

#[test]
fn a_unit_is_the_callers_choice() {
    let text = folder().run("why cube.obj --from 1.25,0,5 --dir -z --unit cm");
    assert!(text.starts_with("missed \"Cube\" by 0.25 cm"), "{text}");
}

#[test]
fn bad_usage_is_refused() {
    let folder = folder();
    folder.refuses("why cube.obj --from 0,0,5 --dir z --expect cube", &["--expect", "`Cube`"]);
    folder.refuses("why cube.obj --rays rays.csv", &["--rays", "one query"]);
    folder.write("bad.toml", "version = 1\n[[object]]\nplane = {}\ndrawn = { positon = [0, 0, 0] }\n");
    folder.refuses("why bad.toml --from 0,0,5 --dir z", &["line 4", "`position`"]);
}
