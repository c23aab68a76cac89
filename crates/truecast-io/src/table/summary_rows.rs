//! Detects the summary rows that spreadsheets put among the data, such as `Total` or `Max`.

use crate::{Error, Place, Result};

/// What the first cell of a row says about it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    /// A word such as `Total` or `Mean`, which always marks a summary.
    Statistic,
    /// `Min` or `Max`, which may also name a corner of a box.
    Extreme,
    /// Any other word, which may be `Total` in another language.
    Word,
    /// A number, or a name such as `A` or `P12`.
    Other,
}

impl Label {
    pub(super) fn of(cell: &str) -> Self {
        const STATISTICS: &str =
            "total,totals,subtotal,grand total,sum,average,avg,mean,median,count,std,stdev,stddev,std dev";
        let word = cell.trim_end_matches([':', '.']);
        let is_among = |words: &str| words.split(',').any(|it| it.eq_ignore_ascii_case(word));
        if word.contains(char::is_numeric) || word.matches(char::is_alphabetic).nth(1).is_none() {
            Self::Other
        } else if is_among(STATISTICS) {
            Self::Statistic
        } else if is_among("min,max,minimum,maximum") {
            Self::Extreme
        } else {
            Self::Word
        }
    }
}

/// The running sum, minimum and maximum of each column, by which a summary is recognised from its values.
#[derive(Default)]
pub(super) struct Summaries {
    columns: Vec<[f64; 3]>,
    /// The number of data rows that are not all zeros.
    nonzero_rows: usize,
    has_seen_word: bool,
    /// The line of the latest row, if that row is the sum of those above it.
    sum_line: Option<u64>,
}

impl Summaries {
    /// Returns true for a row of data and false for a summary to skip. Fails if the row could be either.
    pub(super) fn is_data(&mut self, row: &[Option<f64>], label: Label, line: u64) -> Result<bool> {
        self.columns.resize(row.len(), [0.0, f64::INFINITY, f64::NEG_INFINITY]);
        let cells = || row.iter().zip(&self.columns).filter_map(|(value, column)| Some(((*value)?, *column)));
        let nonzero_cells = cells().filter(|&(value, _)| value != 0.0).count();
        let is_extreme =
            || cells().all(|(it, [_, min, _])| it == min) || cells().all(|(it, [.., max])| it == max);
        // A spreadsheet saves a total rounded as it is displayed, so `tolerance` is a relative error.
        let is_sum = |tolerance: f64| cells().all(|(it, [sum, ..])| (sum - it).abs() <= tolerance * it.abs());
        let is_first_word = label == Label::Word && !std::mem::replace(&mut self.has_seen_word, true);
        let is_suspect = is_first_word && self.nonzero_rows >= 2 && nonzero_cells >= 2;
        match label {
            Label::Extreme if self.nonzero_rows >= 2 && is_extreme() => return Ok(false),
            Label::Extreme => return Err(refusal("is labelled as a minimum or maximum", "rename it", line)),
            _ if is_suspect && is_sum(0.02) => return Err(sum_refusal(line)),
            _ if is_suspect && is_extreme() => {
                return Err(refusal("is the minimum or maximum of those above it", "move it up", line));
            }
            _ => {}
        }
        // A corner of a parallelogram is the sum of two others. The far corner of an axis-aligned box is the sum
        // of three, but unlike a total it is also their maximum.
        let is_total = self.nonzero_rows >= 3 && nonzero_cells >= 2 && is_sum(1e-4) && !is_extreme();
        self.sum_line = is_total.then_some(line);
        self.nonzero_rows += usize::from(nonzero_cells > 0);
        for (value, [sum, min, max]) in row.iter().zip(&mut self.columns) {
            if let Some(value) = *value {
                (*sum, *min, *max) = (*sum + value, min.min(value), max.max(value));
            }
        }
        Ok(true)
    }

    /// Fails if the table's last row is the sum of the others, whatever its label.
    pub(super) fn check_last_row(&self) -> Result<()> {
        self.sum_line.map_or(Ok(()), |line| Err(sum_refusal(line)))
    }
}

fn sum_refusal(line: u64) -> Error {
    refusal("is the sum of those above it", "move it up", line)
}

fn refusal(cause: &str, remedy: &str, line: u64) -> Error {
    let cause = format!("this row {cause}; remove it if it sums up the table, or {remedy} if it is data");
    Error::new(cause).at(Place::Line(line))
}
