//! Faces too large to split quickly in a debug build.

use truecast::Summary;

#[test]
#[ignore = "is slow unless optimised"]
fn a_face_of_many_corners_is_within_the_limit() {
    let teeth = (0..10_000i64).map(|x| [x, 10 + x % 2 * 50]);
    let rim: Vec<_> = teeth.chain((0..10_000).rev().map(|x| [x, x % 3])).collect();
    let vertices: String = rim.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let face: String = (1..=rim.len()).map(|corner| format!(" {corner}")).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("comb.obj"), format!("{vertices}f{face}\n")).unwrap();

    let summary = Summary::of(&truecast_io::load(folder.path().join("comb.obj")).unwrap());
    let sides = rim.iter().zip(rim.iter().cycle().skip(1));
    let doubled_area: i64 = sides.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum();
    assert_eq!((summary.triangles, 2.0 * summary.area), (rim.len() as u64 - 2, doubled_area.abs() as f64));
}
