//! The statistics that a spreadsheet puts below its data are not read as data, whatever their label.

use std::io::Cursor;

use truecast_io::table::TableReader;

use crate::table_columns::{PLANAR, POINTS, plain};

const ROWS: [&str; 3] = ["1.5,5.25,2.5", "3.25,1.5,-1.25", "-2.5,2.75,0.5"];
const MEAN: &str = "0.75,3.1667,0.5833";

fn labelled(names: [&str; 3]) -> String {
    (0..3).fold("name,x,y,z\n".to_owned(), |table, i| format!("{table}{},{}\n", names[i], ROWS[i]))
}

#[track_caller]
fn assert_refused(saved: &str, statistic: &str) {
    let refusal = plain(saved, &POINTS).expect_err(saved);
    assert!(refusal.contains(&format!("line 5: this row is the {statistic} of those above")), "{refusal}");
}

/// The number of rows that are read, and the last warning.
fn read_with_warning(saved: String) -> (usize, String) {
    let (mut table, mut rows) = (TableReader::from_reader(Cursor::new(saved), "t", &POINTS).unwrap(), 0);
    while table.next_row().unwrap().is_some() {
        rows += 1;
    }
    (rows, table.take_warnings().pop().unwrap())
}

#[test]
fn a_statistic_whose_label_breaks_the_pattern_is_refused() {
    for (row, statistic) in [
        ("Mittelwert,0.75,3.1667,0.5833", "mean"),
        (",0.8,3.2,0.6", "mean"),
        ("Standard deviation,2.947,1.909,1.876", "standard deviation"),
        ("Sigma,2.41,1.56,1.53", "standard deviation"),
        ("Var,8.69,3.65,3.52", "variance"),
        ("RMS,2.52,3.53,1.64", "root mean square"),
        ("Range,5.75,3.75,3.75", "range"),
    ] {
        assert_refused(&format!("{}{row}\n", labelled(["P1", "P2", "P3"])), statistic);
    }
    let [a, b, c] = ROWS;
    assert_refused(&format!("x,y,z,name\n{a},P1\n{b},P2\n{c},P3\n0.8,3.2,0.6,Average\n"), "mean");
}

#[test]
fn a_precise_statistic_among_the_last_rows_is_refused_whatever_its_label() {
    assert_refused(&format!("{}Mittel,{MEAN}\nAnzahl,3,3,3\n", labelled(["door", "gate", "well"])), "mean");
    assert_refused(&format!("x,y,z\n{}\n{MEAN}\n", ROWS.join("\n")), "mean");
}

#[test]
fn points_that_are_only_near_a_statistic_are_read() {
    let surveyed = "n,x,y\n1,500001.5,4000005.25\n2,500003.25,4000001.5\n3,499997.5,4000002.75\nwell,500000.9,4000003.1\n";
    assert_eq!(plain(surveyed, &PLANAR).map(|rows| rows.len()), Ok(4));
    assert_eq!(plain("x,y\n1,1\n4,1\n1,4\n2,2\n", &PLANAR).map(|rows| rows.len()), Ok(4));
    let (rows, warning) =
        read_with_warning(format!("{}Zentralwert,1.5,2.75,0.5\n", labelled(["1", "2", "3"])));
    assert!(rows == 4 && warning.contains("line 5: this row is not labelled like those above"), "{warning}");
}

#[test]
fn bare_numbers_are_never_refused_for_their_values() {
    for (last, statistic) in [(MEAN, "mean"), ("2.25,9.5,1.75", "sum")] {
        let (rows, warning) = read_with_warning(format!("{}\n{last}\n", ROWS.join("\n")));
        assert!(rows == 4 && warning.contains(&format!("line 4: this row is the {statistic}")), "{warning}");
    }
}
