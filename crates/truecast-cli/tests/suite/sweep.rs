//! `truecast sweep`.

use serde_json::{Value, json};

use crate::harness::{Folder, each};

#[track_caller]
fn assert_numbers(found: &Value, expected: &[f64]) {
    let found: Vec<_> = found.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect();
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(is_near && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

#[test]
fn each_shape_travels_until_it_touches() {
    let folder = Folder::new();
    for (shape, travel) in [
        ("--sphere 0.5", 3.5),
        ("--capsule 0.25,2", 3.0),
        ("--capsule 0.25,2 --up z", 3.75),
        ("--capsule 0.25,2 --up -y", 3.0),
        ("--capsule 0.25,1.5 --up -3,-4,0", 3.35),
        ("--box 1,3,1 --up z", 2.5),
    ] {
        let found = folder.json(&format!("sweep cube.obj {shape} --from 0,5,0 --dir 0,-2,0"));
        let hit = &found["hits"][0];
        assert_numbers(&each(&found, "distance"), &[travel]);
        assert_numbers(&hit["normal"], &[0.0, 1.0, 0.0]);
        assert_numbers(&hit["center"], &[0.0, 5.0 - travel, 0.0]);
        let rest = ["front", "object", "overlap", "depth", "feature"].map(|key| &hit[key]);
        assert_eq!(json!(rest), json!([true, "Cube", false, 0.0, "face"]));
    }
}

#[test]
fn a_start_in_overlap_gives_the_depth_and_the_way_out() {
    let folder = Folder::new();
    for to in ["1,0.3,0", "0,1.3,0"] {
        let found = folder.json(&format!("sweep cube.obj --sphere 0.5 --from 0,1.3,0 --to {to}"));
        assert_eq!((each(&found, "overlap"), each(&found, "distance")), (json!([true]), json!([0.0])));
        assert_numbers(&each(&found, "depth"), &[0.2]);
        assert_numbers(&found["hits"][0]["normal"], &[0.0, 1.0, 0.0]);
    }
    let sliding = "sweep cube.obj --sphere 0.5 --from 0,1.499,0 --dir x";
    assert!(folder.run(sliding).contains("overlap, 0.001 deep"));
    assert_eq!(folder.run(&format!("{sliding} --tolerance 0.005")), "no hit\n");
}

#[test]
fn ranges_lists_and_filters_work_as_for_rays() {
    let folder = Folder::new();
    for (options, expected) in [
        ("--dir x --all", &[1.0, 4.0, 7.0, 10.0][..]),
        ("--dir x --any --ignore self", &[4.0]),
        ("--dir x --nearest 2 --channel 2", &[1.0, 7.0]),
        ("--dir x --per-object --min 3.5 --max 8", &[4.0, 7.0]),
        ("--dir -x --line --min -9.5", &[-9.0]),
        ("--to 3,0,0 --all", &[1.0, 4.0]),
        ("--to 3,0,0 --min 6", &[]),
        ("--dir y", &[]),
    ] {
        let found = folder.json(&format!("sweep balls.toml --sphere 0.5 --from -2,0,0 {options}"));
        assert_numbers(&each(&found, "distance"), expected);
    }
    let from_within = folder.json("sweep cube.obj --sphere 0.5 --from 0,0,0 --dir x --all");
    assert_eq!((each(&from_within, "front"), each(&from_within, "kind")), (json!([false]), json!(["enter"])));
}

#[test]
fn each_wall_of_one_object_is_listed_unless_one_hit_on_each_is_asked_for() {
    let folder = Folder::new();
    folder
        .write("walls.obj", "v 2 -9 -9\nv 2 0 9\nv 2 9 -9\nv 6 -9 -9\nv 6 0 9\nv 6 9 -9\nf 1 2 3\nf 4 5 6\n");
    for (option, expected) in [("--all", &[1.5, 5.5][..]), ("--per-object", &[1.5])] {
        let found = folder.json(&format!("sweep walls.obj --sphere 0.5 --from 0,0,0 --dir x {option}"));
        assert_numbers(&each(&found, "distance"), expected);
    }
    folder.write("rays.csv", "ox,oy,oz,dx,dy,dz,max\n0,0,0,1,0,0,9\n0,0,0,1,0,0,1\n");
    folder.refuses(
        "sweep walls.obj --sphere 0.5 --rays rays.csv --min 2 -o hits.csv",
        &["line 3", "least distance"],
    );
}

#[test]
fn a_table_of_rays_gets_a_row_for_each() {
    let folder = Folder::new();
    folder.write("rays.csv", "ox,oy,oz,dx,dy,dz,max\n3,5,0,0,-1,0,\n3,5,0,0,-1,0,1\n6,0.75,0,0,1,0,\n");
    let expected =
        "ray,hit,distance,x,y,z,nx,ny,nz,front,object,triangle,overlap,depth,cx,cy,cz,feature,converged
0,true,4.0,3.0,0.5,0.0,0.0,1.0,0.0,true,trigger,,false,0.0,3.0,1.0,0.0,face,true
1,false,,,,,,,,,,,,,,,,,
2,true,0.0,6.0,0.5,0.0,0.0,1.0,0.0,true,wall,,true,0.25,6.0,0.75,0.0,face,true
";
    assert_eq!(folder.run("sweep balls.toml --sphere 0.5 --rays rays.csv"), expected);
    folder.run("sweep balls.toml --sphere 0.5 --rays rays.csv --all -o all.csv");
    let all = String::from_utf8(folder.read("all.csv")).unwrap();
    assert_eq!(
        all.lines().map(|line| line.rsplit(',').next().unwrap()).collect::<Vec<_>>(),
        ["kind", "enter", "enter"]
    );
}

#[test]
fn bad_shapes_are_named() {
    let folder = Folder::new();
    for (options, words) in [
        ("", &["--sphere", "--capsule", "--box"][..]),
        ("--sphere 1 --box 1,1,1", &["cannot be used with"]),
        ("--sphere 0", &["--sphere", "radius"]),
        ("--capsule 1", &["--capsule", "a radius and a height"]),
        ("--capsule 1,1", &["--capsule", "twice its radius"]),
        ("--box 1,-1,1", &["--box", "positive"]),
        ("--sphere 1 --line", &["--line", "--min"]),
    ] {
        folder.refuses(&format!("sweep cube.obj --from 0,5,0 --dir y {options}"), words);
    }
}
