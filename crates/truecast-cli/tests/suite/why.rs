//! `truecast why`.

use serde_json::{Value, json};
use truecast::capture::Recorder;
use truecast::{Filter, Ray, Transform};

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
    assert!(folder().run("why cube.obj --from 1.25,0,5 --dir -z --unit mm:1000").contains("by 250 mm"));
}

#[test]
fn bad_usage_is_refused() {
    let folder = folder();
    folder.refuses("why cube.obj --from 0,0,5 --dir z --expect cube", &["--expect", "`Cube`"]);
    folder.refuses("why cube.obj", &["--from"]);
    folder.refuses("why cube.obj --from 0,0,5 --dir z --check", &["--check", "capture"]);
    folder.refuses("why cube.obj --from 0,0,5 --dir z --shrink a.obj", &["--shrink", ".toml"]);
    folder.write("bad.toml", "version = 1\n[[object]]\nplane = {}\ndrawn = { positon = [0, 0, 0] }\n");
    folder.refuses("why bad.toml --from 0,0,5 --dir z", &["line 4", "`position`"]);
}

#[test]
fn the_hit_is_that_of_cast_or_sweep_with_the_same_options() {
    let folder = folder();
    let queries = [
        ("cast", "--from 0,0,9 --dir z --line"),
        ("cast", "--from 0,0,0 --dir z --solid --any"),
        ("sweep", "--from 0,0,9 --dir -z --capsule 0.5,4 --up z"),
        ("sweep", "--from 0,0,9 --to 0,0,0 --sphere 0.5 --min 2"),
        ("sweep", "--from 0,1.2,0 --to 0,1.2,0 --box 1,1,1"),
        ("sweep", "--from 0,1.49,0 --dir x --sphere 0.5 --tolerance 0.02"),
    ];
    for (command, query) in queries {
        let (hits, why) = (
            folder.json(&format!("{command} cube.obj {query}")),
            folder.json(&format!("why cube.obj {query}")),
        );
        let by = if why["hit"] == true { &why["findings"][0]["by"] } else { &Value::Null };
        assert_eq!(by, &hits["hits"][0]["distance"], "{query}");
    }
}

#[test]
fn each_ray_of_a_table_is_explained() {
    let folder = folder();
    folder.write("rays.csv", "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,-1\n1.25,0,5,0,0,-1\n");
    let document = folder.json("why cube.obj --rays rays.csv");
    assert_eq!([0, 1].map(|ray| &document["queries"][ray]["findings"][0]["by"]), [4.0, 0.25]);
    assert_eq!(folder.json("why cube.obj --rays rays.csv --query 0")["hit"], true);
}

/// Query 0 hits the ball called `far`, which then moves, so that query 1 misses.
fn record(folder: &Folder) -> Vec<u8> {
    let (mut scene, recorder) =
        (truecast_io::load(folder.path("balls.toml")).unwrap(), Recorder::new(1 << 20));
    let ray = Ray::new([9.0, 0.0, 5.0], [0.0, 0.0, -1.0]).unwrap();
    recorder.cast(&scene, &ray, &Filter::new());
    scene.set_transform(scene.find("far").unwrap(), Transform::from_translation([9.0, 0.75, 0.0])).unwrap();
    recorder.cast(&scene, &ray, &Filter::new());
    folder.write("miss.tcap", recorder.capture().to_bytes());
    folder.read("miss.tcap")
}

#[test]
fn a_capture_is_replayed_and_explained() {
    let folder = folder();
    let file = record(&folder);
    let document = folder.json("why miss.tcap --expect far --check");
    assert_eq!([0, 1].map(|it| &document["queries"][it]["findings"][0]["reason"]), ["hit", "moved"]);
    assert_eq!((&document["findings"][1]["by"], &document["differing"]), (&json!(0.25), &json!(0)));
    assert!(folder.run("why miss.tcap --query -2").starts_with("query 0\n  hit \"far\" after 4.5"));

    folder.refuses("why miss.tcap --query 2", &["--query", "from 0 to 1"]);
    folder.refuses("why miss.tcap --expect fra", &["--expect", "`fra`"]);
    folder.refuses("why miss.tcap --cull back", &["as it was recorded"]);
    folder.refuses("info miss.tcap", &["miss.tcap", "truecast why"]);
    folder.write("cut.tcap", &file[..100]);
    folder.refuses("why cut.tcap", &["cut.tcap", "cut off"]);
}

#[test]
fn an_answer_that_differs_from_the_recorded_one_fails_the_check() {
    let folder = folder();
    let mut file = record(&folder);
    let (distance, end) =
        (file.windows(8).position(|it| it == 4.5f64.to_le_bytes()).unwrap(), file.len() - 4);
    file[distance] += 1;
    let checksum = crc32fast::hash(&file[..end]);
    file[end..].copy_from_slice(&checksum.to_le_bytes());
    folder.write("old.tcap", file);
    let text = folder.run("why old.tcap");
    assert!(
        text.contains("it was a hit on \"far\" at 4.500000000000001") && text.contains("1 of 2"),
        "{text}"
    );
    let output = folder.command("why old.tcap --check").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.code(), text.lines().count()), (Some(1), 3), "{text}");
    assert!(text.starts_with("query 0\n  the answer differs"), "{text}");
}

#[test]
fn a_check_explains_nothing_unless_it_is_asked_to() {
    let folder = folder();
    record(&folder);
    assert_eq!(folder.run("why miss.tcap --check"), "2 of 2 answers are as recorded\n");
    let document = folder.json("why miss.tcap --check");
    assert_eq!(document["queries"][0], json!({"query": 0, "hit": true, "object": "far", "findings": []}));
    let document = folder.json("why miss.tcap --check --shrink small.tcap");
    assert_eq!(
        (&document["queries"][0]["findings"], &document["findings"][0]["reason"]),
        (&json!([]), &json!("moved"))
    );
}

#[test]
fn a_shrunk_scene_comes_with_a_command_that_gives_the_finding() {
    let folder = folder();
    record(&folder);
    let queries = [
        "miss.tcap --expect far",
        "cracked.obj --from 0,0.1,5 --to 0,0,-1",
        "balls.toml --from 0,0,0 --dir x --min 1 --max 2 --ignore far --layers 7 --expect far",
        "balls.toml --from 6.75,0,5 --dir -z --simple --cull back --expect wall",
        "cube.obj --from 0.1,3,5 --dir 0.3,0.1,-1 --capsule 0.3,2 --up z --max 2 --tolerance 0.01",
        "cube.obj --from 0,1.2,0 --to 0,1.2,0 --box 1,1,1",
    ];
    for query in queries {
        let whole = folder.json(&format!("why {query} --shrink small.toml"));
        let command = whole["command"].as_str().unwrap();
        assert!(folder.read("small.toml").starts_with(format!("# {command}\n").as_bytes()));
        folder.run(&format!("why {query} --shrink small.tcap"));
        for again in [command.strip_prefix("truecast ").unwrap(), "why small.tcap"] {
            let (again, gist) = (folder.json(again), |it: &Value| {
                let own = it["findings"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|it| it["object"] == whole["findings"][0]["object"]);
                (
                    it["hit"].clone(),
                    own.map(|it| [it["reason"].clone(), it["by"].clone()]).collect::<Vec<_>>(),
                )
            });
            assert_eq!(gist(&again), gist(&whole), "{command}");
        }
    }
}

#[test]
fn a_name_stays_one_word_of_the_command() {
    let folder = folder();
    folder.write("odd.toml", "version = 1\n[[object]]\nname = \"-it's $(x)\"\nplane = {}\n");
    let document = folder.json("why odd.toml --from 0,1,0 --dir x --shrink small.toml");
    assert!(document["command"].as_str().unwrap().ends_with(r"--expect='-it'\''s $(x)'"), "{document}");
}

#[test]
fn a_finding_is_written_as_a_picture_gizmos_and_a_test() {
    let folder = folder();
    folder.run("why cube.obj --from 1.01,0,5 --dir -z --png a.png --size 90x60 --gizmos a.glb --shrink a.rs");
    let picture = png::Decoder::new(std::io::Cursor::new(folder.read("a.png"))).read_info().unwrap();
    assert_eq!(picture.info().size(), (90, 60));
    assert!(folder.read("a.glb").starts_with(b"glTF"));
    assert!(folder.read("a.rs").starts_with(b"#[test]\nfn shrunk_near_miss()"));
}
