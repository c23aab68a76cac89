//! NumPy arrays of every layout.

use truecast_io::table::TableReader;

use crate::text_tables::{COLUMNS, read, rows_of, survives_damage};

pub(crate) fn npy(descr: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}  \n");
    let mut bytes =
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
    bytes.extend(data);
    bytes
}

pub(crate) fn doubles(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

const VALUES: [i16; 8] = [1, -2, 3, 4, 5, 6, -300, 8];
const ROWS: [[f64; 4]; 2] = [[1.0, -2.0, 3.0, 4.0], [5.0, 6.0, -300.0, 8.0]];

fn records() -> Vec<u8> {
    let descr =
        "[('name', '<U2'), ('Z', '>i2'), ('uv', '<f4', (2,)), ('max', '|u1'), ('x', '<f8'), ('y', '<f4')]";
    let record = |[x, y, z, max]: [f64; 4]| {
        let (y, z) = ((y as f32).to_le_bytes(), (z as i16).to_be_bytes());
        [&[0; 8][..], &z, &[0; 8], &[max as u8], &x.to_le_bytes(), &y].concat()
    };
    npy(descr, false, "(2,)", ROWS.into_iter().flat_map(record))
}

#[test]
fn every_type_order_and_shape_gives_the_same_rows() {
    let floats = VALUES.map(f64::from);
    for bytes in [
        npy("'<f8'", false, "(2, 4)", doubles(&floats)),
        npy("'<f8'", false, "(1, 2, 4)", doubles(&floats)),
        npy("'<f8'", true, "(2, 4)", doubles(&[1.0, 5.0, -2.0, 6.0, 3.0, -300.0, 4.0, 8.0])),
        npy("'>f8'", false, "(2, 4)", floats.into_iter().flat_map(f64::to_be_bytes)),
        npy("'>f4'", false, "(2, 4)", VALUES.into_iter().flat_map(|v| f32::from(v).to_be_bytes())),
        npy("'<i2'", false, "(2, 4)", VALUES.into_iter().flat_map(i16::to_le_bytes)),
        npy("'<i8'", false, "(2, 4)", VALUES.into_iter().flat_map(|v| i64::from(v).to_le_bytes())),
        records(),
    ] {
        assert_eq!(read(bytes), Ok(ROWS.to_vec()));
    }
    assert_eq!(read(npy("'|u1'", false, "(3,)", [1, 2, 255])), Ok(vec![[1.0, 2.0, 255.0, f64::INFINITY]]));
    assert_eq!(read(npy("'<f8'", false, "(0, 3)", [])), Ok(vec![]));
}

#[test]
fn a_fortran_file_of_several_blocks_is_read_by_row() {
    let count = 70_000;
    let values: Vec<f64> = (0..4 * count).map(|at| f64::from(at) + 0.5).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("points.NPY");
    std::fs::write(&path, npy("'<f8'", true, &format!("({count}, 4)"), doubles(&values))).unwrap();
    let expected: Vec<_> =
        (0..count).map(|row| [0, 1, 2, 3].map(|i| f64::from(i * count + row) + 0.5)).collect();
    assert!(rows_of(TableReader::open(path, &COLUMNS).unwrap()) == Ok(expected));
}

#[test]
fn faults_name_their_cause() {
    let nested = format!("{}{}", "(".repeat(500), ")".repeat(500));
    for (bytes, message) in [
        (
            npy("'<f8'", false, "(2, 3)", doubles(&[1.0, 2.0, 3.0, 4.0, f64::NAN, 6.0])),
            "row 1: column y: NaN",
        ),
        (npy("'<f8'", false, "(2, 3)", doubles(&[1.0; 5])), "cut off before the 2 rows"),
        (npy("'<f8'", true, "(1000000000000, 3)", doubles(&[1.0; 5])), "cut off"),
        (npy("'<f8'", false, "(1, 3)", doubles(&[1.0; 6])), "more follows the 1 rows"),
        (npy("'<f8'", false, "(3, 9)", []), "found shape [3, 9]; transpose it"),
        (npy("'<f8'", false, "(2, 2)", []), "found shape [2, 2]"),
        (npy("'<f8'", false, "(4294967296, 4294967296, 3)", []), "impossible size"),
        (npy("'<f8'", true, "(2, 2, 3)", []), "Fortran order"),
        (npy("'<c16'", false, "(1, 3)", []), "not of float32, float64 or integers"),
        (npy("'|O'", false, "(1, 3)", []), "type is not supported"),
        (npy("[('x', '<f8'), ('y', '<f8')]", false, "(1,)", []), "no column is called z"),
        (npy("'<f8'", false, &nested, []), "not a dictionary"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "limit of 64 KiB"),
        (records()[..40].to_vec(), "it is cut off"),
    ] {
        let error = read(bytes).expect_err(message);
        assert!(error.contains(message), "{error}\nlacks: {message}");
    }
}

#[test]
fn damaged_arrays_never_panic() {
    survives_damage(&records(), 1000);
    survives_damage(&npy("'<f8'", true, "(2, 4)", doubles(&VALUES.map(f64::from))), 1000);
}
