//! Detects the summary rows that spreadsheets put among the data, such as `Total` or `Max`.

use std::collections::VecDeque;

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

/// How many rows at the end of a table may be summaries although their labels are like the others.
const LAST_ROWS: usize = 8;

/// The running statistics of one column. The mean and variance use Welford's algorithm.
#[derive(Clone, Copy)]
struct Statistics {
    count: f64,
    sum: f64,
    min: f64,
    max: f64,
    mean: f64,
    /// The sum of the squared differences from the mean.
    squares: f64,
}

/// The name of a statistic in messages, and its formula.
type Formula = (&'static str, fn(&Statistics) -> f64);

const FORMULAS: [Formula; 8] = [
    ("sum", |it| it.sum),
    ("mean", |it| it.mean),
    ("range", Statistics::range),
    ("standard deviation", |it| (it.squares / (it.count - 1.0)).sqrt()),
    ("standard deviation", |it| (it.squares / it.count).sqrt()),
    ("variance", |it| it.squares / (it.count - 1.0)),
    ("variance", |it| it.squares / it.count),
    ("root mean square", |it| (it.squares / it.count + it.mean * it.mean).sqrt()),
];

impl Statistics {
    const EMPTY: Self =
        Self { count: 0.0, sum: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY, mean: 0.0, squares: 0.0 };

    fn add(&mut self, value: f64) {
        let difference = value - self.mean;
        self.count += 1.0;
        self.mean += difference / self.count;
        self.squares += difference * (value - self.mean);
        (self.sum, self.min, self.max) = (self.sum + value, self.min.min(value), self.max.max(value));
    }

    fn range(&self) -> f64 {
        self.max - self.min
    }
}

/// The statistics of the rows above the one that is being judged.
#[derive(Clone, Default)]
struct RowsAbove {
    columns: Vec<Statistics>,
    /// The number of rows that are not all zeros.
    nonzero_rows: usize,
}

impl RowsAbove {
    fn add(&mut self, row: &[Option<f64>]) {
        self.columns.resize(row.len(), Statistics::EMPTY);
        self.nonzero_rows += usize::from(nonzero_cells(row) > 0);
        for (value, column) in row.iter().zip(&mut self.columns) {
            value.iter().for_each(|&value| column.add(value));
        }
    }

    fn cells(&self, row: &[Option<f64>]) -> impl Iterator<Item = (f64, &Statistics)> {
        row.iter().zip(&self.columns).filter_map(|(value, column)| Some(((*value)?, column)))
    }

    fn is_extreme(&self, row: &[Option<f64>]) -> bool {
        self.cells(row).all(|(value, it)| value == it.min)
            || self.cells(row).all(|(value, it)| value == it.max)
    }

    /// A spreadsheet saves a total rounded as it is displayed, so `tolerance` is a relative error.
    fn is_sum(&self, row: &[Option<f64>], tolerance: f64) -> bool {
        self.cells(row).all(|(value, it)| (it.sum - value).abs() <= tolerance * value.abs())
    }

    /// Names the statistic that `row` equals to its last digit. To rule out chance, two cells must have a last
    /// digit that is worth less than the fraction `resolution` of their column's range.
    ///
    /// The corners and the centre of the bounding box are usual points to ask about, so they are not reported.
    fn statistic(&self, row: &[Option<f64>], resolution: f64) -> Option<&'static str> {
        let equals = |formula: fn(&Statistics) -> f64| {
            self.cells(row).all(|(value, it)| {
                (formula(it) - value).abs() <= last_digit(value).min(0.02 * it.range()) + 1e-9 * value.abs()
            })
        };
        let precise = self.cells(row).filter(|(value, it)| last_digit(*value) < resolution * it.range());
        if precise.count() < 2 || self.is_extreme(row) {
            return None;
        }
        let is_centre =
            self.cells(row).all(|(value, it)| (it.min.midpoint(it.max) - value).abs() <= 1e-9 * it.range());
        FORMULAS.iter().find(|(_, formula)| !is_centre && equals(*formula)).map(|(name, _)| *name)
    }
}

fn nonzero_cells(row: &[Option<f64>]) -> usize {
    row.iter().flatten().filter(|&&value| value != 0.0).count()
}

/// The place value of the last decimal of `value`, such as 0.01 for 2.25, or 1 for a whole number.
fn last_digit(value: f64) -> f64 {
    let decimals = value.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    0.1_f64.powi(decimals as i32)
}

/// Recognises summary rows from their labels and their values.
#[derive(Default)]
pub(super) struct Summaries {
    /// The latest rows of data, with their lines.
    last_rows: VecDeque<(u64, Vec<Option<f64>>)>,
    /// The rows of data before `last_rows`.
    earlier: RowsAbove,
    has_seen_word: bool,
}

impl Summaries {
    /// Returns true for a row of data and false for a summary to skip. Fails if the row could be either.
    /// `breaks_pattern` says that the row is the first without a number in a column that is not read.
    pub(super) fn is_data(
        &mut self,
        row: &[Option<f64>],
        label: Label,
        breaks_pattern: bool,
        line: u64,
    ) -> Result<bool> {
        let is_first_word = label == Label::Word && !std::mem::replace(&mut self.has_seen_word, true);
        if label == Label::Extreme {
            let above = self.all_rows();
            if above.nonzero_rows >= 2 && above.is_extreme(row) {
                return Ok(false);
            }
            return Err(refusal("is labelled as a minimum or maximum", "rename it", line));
        }
        if (is_first_word || breaks_pattern) && nonzero_cells(row) >= 2 {
            let above = self.all_rows();
            let statistic = match above.nonzero_rows {
                0 | 1 => None,
                _ if above.is_sum(row, 0.02) => Some("sum"),
                _ if above.is_extreme(row) => Some("minimum or maximum"),
                _ => above.statistic(row, f64::INFINITY),
            };
            statistic.map_or(Ok(()), |name| Err(statistic_refusal(name, line)))?;
        }
        let oldest = (self.last_rows.len() == LAST_ROWS).then(|| self.last_rows.pop_front()).flatten();
        let mut buffer = oldest.map(|(_, row)| row).inspect(|row| self.earlier.add(row)).unwrap_or_default();
        row.clone_into(&mut buffer);
        self.last_rows.push_back((line, buffer));
        Ok(true)
    }

    fn all_rows(&self) -> RowsAbove {
        let mut all = self.earlier.clone();
        self.last_rows.iter().for_each(|(_, row)| all.add(row));
        all
    }

    /// Whether the row on `line` is one of the last rows of data so far.
    pub(super) fn is_among_last_rows(&self, line: u64) -> bool {
        self.last_rows.iter().any(|(it, _)| *it == line)
    }

    /// Fails if one of the table's last rows is a statistic of those above it, whatever its label.
    pub(super) fn check_last_rows(&mut self) -> Result<()> {
        while let Some((line, row)) = self.last_rows.pop_front() {
            // A corner of a parallelogram is the sum of two others. The far corner of an axis-aligned box is the
            // sum of three, but unlike a total it is also their maximum.
            let above = &mut self.earlier;
            if above.nonzero_rows >= 3 && nonzero_cells(&row) >= 2 {
                let is_total =
                    self.last_rows.is_empty() && above.is_sum(&row, 1e-4) && !above.is_extreme(&row);
                if let Some(name) = is_total.then_some("sum").or_else(|| above.statistic(&row, 1e-3)) {
                    return Err(statistic_refusal(name, line));
                }
            }
            above.add(&row);
        }
        Ok(())
    }
}

fn statistic_refusal(name: &str, line: u64) -> Error {
    refusal(&format!("is the {name} of those above it"), "move it to the top", line)
}

fn refusal(cause: &str, remedy: &str, line: u64) -> Error {
    let cause = format!("this row {cause}; remove it if it sums up the table, or {remedy} if it is data");
    Error::new(cause).at(Place::Line(line))
}
