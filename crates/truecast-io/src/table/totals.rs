//! Rows of totals, which spreadsheets put among the data.

use crate::{Error, Place, Result};

/// Up to this many rows add up by design: the far corner of a box is the sum of three others.
const MOST_CORNERS: usize = 3;
const TOTALS: [&str; 7] = ["total", "totals", "subtotal", "grand total", "sum", "average", "mean"];

/// Whether a row that starts with this cell sums up the others.
pub(super) fn is_label(cell: &str) -> bool {
    TOTALS.iter().any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')))
}

/// Whether a cell is a word, as the label of a total is, and not a number or a name such as `A` or `P12`.
fn is_word(cell: &str) -> bool {
    !cell.contains(char::is_numeric) && cell.chars().filter(|c| c.is_alphabetic()).nth(1).is_some()
}

/// The sum of each column, by which totals are known whatever their label.
#[derive(Default)]
pub(super) struct Sums {
    sums: Vec<f64>,
    rows: usize,
    /// How many of the rows are not all zeros.
    filled_rows: usize,
    has_met_word: bool,
    last_line: u64,
}

impl Sums {
    /// A spreadsheet saves numbers as it shows them, so a total is off from the sum by up to this share.
    const ROUNDING: f64 = 1e-4;
    /// A row whose label stands out needs less proof.
    const ROUNDING_WITH_LABEL: f64 = 0.02;

    /// Adds a row that starts with the cell `first`. It is refused if it is the first to start with a word, and is
    /// the sum of those above.
    pub(super) fn add(&mut self, row: &[Option<f64>], first: &str, line: u64) -> Result<()> {
        self.sums.resize(row.len(), 0.0);
        self.sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value.unwrap_or(0.0));
        (self.rows, self.last_line) = (self.rows + 1, line);
        self.filled_rows += usize::from(row.iter().flatten().any(|&value| value != 0.0));
        let stands_out = is_word(first) && !std::mem::replace(&mut self.has_met_word, true);
        if stands_out && self.filled_rows > 2 && self.is_total(row, Self::ROUNDING_WITH_LABEL) {
            return Err(self.refusal());
        }
        Ok(())
    }

    /// Judges `last`, the row that was added last, and may give a warning.
    pub(super) fn conclude(self, last: &[Option<f64>]) -> Result<Option<Error>> {
        if self.rows <= MOST_CORNERS || !self.is_total(last, Self::ROUNDING) {
            return Ok(None);
        }
        if self.filled_rows > MOST_CORNERS + 1 {
            return Err(self.refusal());
        }
        let cause =
            "this last row is the sum of the others, but was read as data; remove it if it holds totals";
        Ok(Some(Error::new(cause).at(Place::Line(self.last_line))))
    }

    /// Whether `last`, the row that was added last, is the sum of the others.
    fn is_total(&self, last: &[Option<f64>], rounding: f64) -> bool {
        let mut pairs = self.sums.iter().zip(last).filter_map(|(sum, value)| Some((*sum, (*value)?)));
        pairs.clone().filter(|&(_, value)| value != 0.0).count() > 1
            && pairs.all(|(sum, value)| (sum - 2.0 * value).abs() <= rounding * value.abs())
    }

    fn refusal(&self) -> Error {
        let cause = "this row is the sum of those above it; remove it if it holds totals, or move it up if it is data";
        Error::new(cause).at(Place::Line(self.last_line))
    }
}
