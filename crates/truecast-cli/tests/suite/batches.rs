//! Casting tables of rays, and writing tables of hits.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Folder, each};

const RAYS: &str = "ox,oy,oz,dx,dy,dz,max\n1,0,0,2,0,0,\n1,0,0,1,0,0,1\n7,0,0,1,0,0,2\n";
const HEADER: &str = "ray,hit,distance,x,y,z,nx,ny,nz,front,object,triangle";

/// Ray `i` starts `i + 1` above the cube.
fn many_rays(count: usize) -> String {
    (0..count).map(|ray| format!("0.5 0.25 {} 0 0 -1\n", ray + 2)).collect()
}

#[test]
fn each_ray_gets_a_row_and_a_miss_has_empty_cells() {
    let folder = Folder::new();
    folder.write("rays.csv", RAYS);
    let printed = folder.run("cast balls.toml --rays rays.csv");
    assert_eq!(
        printed.replace("-0.0", "0.0"),
        format!(
            "{HEADER}\n0,true,1.5,2.5,0.0,0.0,-1.0,0.0,0.0,true,trigger,\n1,false,,,,,,,,,,\n\
             2,true,1.5,8.5,0.0,0.0,-1.0,0.0,0.0,true,far,\n"
        )
    );
    assert_eq!(folder.run("cast balls.toml --rays rays.csv -o hits.csv"), "");
    assert_eq!(folder.read("hits.csv"), printed.as_bytes());
    assert_eq!(folder.run("cast balls.toml --rays rays.csv -o -"), printed);
    assert_eq!(each(&folder.json("cast balls.toml --rays rays.csv"), "ray"), json!([0, 2]));
}

#[test]
fn all_gives_a_row_for_each_hit_within_both_limits() {
    let folder = Folder::new();
    folder.write("rays.csv", RAYS);
    let printed = folder.run("cast balls.toml --rays rays.csv --all --max 3");
    let ends: Vec<_> = printed
        .lines()
        .map(|row| (row.split(',').next().unwrap(), row.rsplit(',').next().unwrap()))
        .collect();
    assert_eq!(ends, [("ray", "kind"), ("0", "enter"), ("0", "exit"), ("2", "enter")]);
}

#[test]
fn npy_output_is_an_array_of_records() {
    let folder = Folder::new();
    folder.write("rays.csv", RAYS);
    folder.run("cast balls.toml --rays rays.csv -o hits.npy");
    let bytes = folder.read("hits.npy");
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    assert!(bytes.starts_with(b"\x93NUMPY") && String::from_utf8_lossy(&bytes[..start]).contains(" 3,)"));
    let records = bytes[start..].chunks(8 + 1 + 7 * 8 + 1 + 4 * "trigger".len() + 8);
    let distances: Vec<_> =
        records.map(|record| f64::from_le_bytes(record[9..17].try_into().unwrap())).collect();
    assert_eq!(format!("{distances:?}"), "[1.5, NaN, 1.5]");
}

#[test]
fn rows_keep_their_order_across_batches_and_threads() {
    let folder = Folder::new();
    folder.write("rays.txt", many_rays(1 << 16));
    let printed = folder.run("cast cube.obj --rays rays.txt --threads 3");
    assert_eq!(printed.lines().count(), 1 + (1 << 16));
    for (ray, row) in printed.lines().skip(1).enumerate() {
        let cells: Vec<_> = row.split(',').collect();
        assert!(cells[0].parse() == Ok(ray) && cells[2].parse() == Ok(ray as f64 + 1.0), "{row}");
    }
    let mut piped = folder.command("cast cube.obj --rays - --threads 1");
    piped.stdin(std::fs::File::open(folder.path("rays.txt")).unwrap());
    assert!(piped.output().unwrap().stdout == printed.as_bytes());
}

#[test]
fn a_bad_row_is_named_and_the_old_output_stays() {
    let folder = Folder::new();
    folder.write("hits.csv", "old");
    folder.write("late.txt", many_rays(40_000) + "0 0 5 0 0 0\n");
    folder.write("nan.csv", "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,-1\n0,NaN,5,0,0,-1\n");
    folder.refuses("cast cube.obj --rays late.txt -o hits.csv", &["late.txt: line 40001", "zero"]);
    folder.refuses("cast cube.obj --rays nan.csv", &["nan.csv: line 3: column oy"]);
    folder.refuses("cast cube.obj --rays absent.csv", &["absent.csv"]);
    folder.refuses("cast cube.obj --rays nan.csv -o hits.xlsx", &["hits.xlsx", ".csv or .npy"]);
    folder.refuses("cast cube.obj --rays nan.csv -o absent/hits.csv", &["hits.csv: cannot be written"]);
    assert_eq!((folder.read("hits.csv"), folder.file_count()), (b"old".to_vec(), 5));
}

#[test]
fn a_killed_run_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("hits.csv", "old");
    let mut child = folder
        .command("cast cube.obj --rays - -o hits.csv --threads 1")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // The input is far larger than a pipe's buffer, so some hits have been written by the time it is all
    // consumed.
    child.stdin.as_mut().unwrap().write_all(many_rays(100_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.read("hits.csv"), b"old");
    assert!(folder.file_count() == 3 || !cfg!(target_os = "linux"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.write("rays.txt", many_rays(20_000));
    let mut command = folder.command("cast cube.obj --rays rays.txt");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), HEADER);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_closed_pipe_does_not_lose_a_picture() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let mut command = folder
        .command("roll cube.obj --from 0,3,0 --radius 0.2 --seconds 10 --hz 240 --png path.png --size 40x30");
    let output = command.stdout(writer).output().unwrap();
    assert!(output.status.success() && folder.read("path.png").starts_with(b"\x89PNG"), "{output:?}");
}

#[test]
fn a_closed_pipe_does_not_pass_a_failed_check() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let (folder, plan) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/flat.dxf"));
    let mut command = folder.command("wiring --wires WIRES --against WALLS --check");
    let output = command.arg(plan).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let folder = Folder::new();
    folder.write("rays.csv", RAYS);
    let output = folder.command("cast cube.obj --rays rays.csv").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard output: cannot be written"));
}
