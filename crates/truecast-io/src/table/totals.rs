//! Rows of totals, which spreadsheets put among the data.

use crate::{Error, Place};

/// Fewer rows may add up by chance.
const LEAST_COUNT: usize = 3;
const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "grand total", "sum", "average"];

/// Whether a row that starts with this cell sums up the others.
pub(super) fn is_label(cell: &str) -> bool {
    TOTALS.iter().any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')))
}

/// The sum of each column, by which totals are known whatever their label.
#[derive(Default)]
pub(super) struct Sums {
    sums: Vec<f64>,
    rows: usize,
    last_line: u64,
}

impl Sums {
    /// A spreadsheet saves numbers as it shows them, so a total is off from the sum by up to this share.
    const ROUNDING: f64 = 1e-4;

    pub(super) fn add(&mut self, row: &[Option<f64>], line: u64) {
        self.sums.resize(row.len(), 0.0);
        self.sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value.unwrap_or(0.0));
        (self.rows, self.last_line) = (self.rows + 1, line);
    }

    /// Judges `last`, the row that was added last.
    pub(super) fn conclude(self, last: &[Option<f64>]) -> Option<Error> {
        let pairs = self.sums.iter().zip(last).filter_map(|(sum, value)| Some((*sum, (*value)?)));
        let is_total = |(sum, value): (f64, f64)| (sum - 2.0 * value).abs() <= Self::ROUNDING * value.abs();
        let filled = pairs.clone().filter(|&(_, value)| value != 0.0).count();
        let cause =
            "this last row is the sum of the others, but was read as data; remove it if it holds totals";
        (self.rows > LEAST_COUNT && filled > 1 && pairs.into_iter().all(is_total))
            .then(|| Error::new(cause).at(Place::Line(self.last_line)))
    }
}
