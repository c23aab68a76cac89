//! What the start of a table tells about its columns, whatever its format.

use super::column::Column;
use super::unit;

/// Row numbers that have gaps, as after a filter, are known as such from this many rows on.
const LEAST_ROWS_WITH_GAPS: usize = 10;
/// A wider table is not one whose columns anybody would name on a command line.
const MOST_SUGGESTED_COLUMNS: usize = 100;

#[derive(Default)]
pub(super) struct Heading {
    /// The cells of the header. There are none without one.
    pub(super) titles: Vec<String>,
    /// The cells of a row of units.
    pub(super) units: Vec<String>,
    /// How many columns the rows have.
    pub(super) width: usize,
    /// The first rows, with NaN for a cell that is not a number. A format that always names its columns gives none.
    pub(super) sample: Vec<Vec<f64>>,
}

impl Heading {
    pub(super) fn named(titles: Vec<String>) -> Self {
        Self { width: titles.len(), titles, ..Self::default() }
    }

    /// The title of a column, unless the header has another number of them.
    fn title(&self, position: usize) -> Option<&str> {
        self.titles.get(position).map(String::as_str).filter(|_| self.titles.len() == self.width)
    }

    /// The unit of a column, or an empty string.
    pub(super) fn unit(&self, position: usize) -> String {
        let in_title = self.titles.get(position).map(|title| unit::split_title(title).1);
        in_title
            .filter(|unit| !unit.is_empty())
            .or_else(|| self.units.get(position).cloned())
            .unwrap_or_default()
    }

    fn values(&self, position: usize) -> impl Iterator<Item = f64> {
        self.sample.iter().map(move |row| row.get(position).copied().unwrap_or(f64::NAN))
    }

    pub(super) fn holds_numbers(&self, position: usize) -> bool {
        self.sample.is_empty() || self.values(position).any(|value| !value.is_nan())
    }

    /// Whether a column holds whole numbers that rise from row to row as row numbers do.
    pub(super) fn counts_rows(&self, position: usize) -> bool {
        let greatest_step = if self.sample.len() < LEAST_ROWS_WITH_GAPS { 1.0 } else { f64::MAX };
        let rises = |(value, next): (f64, f64)| (1.0..=greatest_step).contains(&(next - value));
        self.sample.len() > 1
            && self.values(position).all(|value| value.fract() == 0.0)
            && self.values(position).zip(self.values(position).skip(1)).all(rises)
    }

    /// The likeliest value for `--columns`, if the table has enough columns of numbers.
    pub(super) fn suggestion(&self, columns: &[Column]) -> Option<String> {
        if self.width > MOST_SUGGESTED_COLUMNS {
            return None;
        }
        let (mut free, mut names): (Vec<usize>, _) =
            ((0..self.width).filter(|&it| self.holds_numbers(it)).collect(), vec!["-"; self.width]);
        let mut unplaced = Vec::new();
        for column in columns {
            let likeliest = column.likeliest(&self.titles);
            match free.iter().position(|&it| Some(it) == likeliest && self.title(it).is_some()) {
                Some(place) => names[free.remove(place)] = column.name,
                None if column.is_required() => unplaced.push((likeliest, column.name)),
                None => {}
            }
        }
        // A header of another width than the rows still gives the order.
        if unplaced.iter().all(|(likeliest, _)| likeliest.is_some()) {
            unplaced.sort();
        }
        let is_index = self.counts_rows(0) || self.title(0) == Some("");
        let skips_first = is_index && free.first() == Some(&0) && free.len() > unplaced.len();
        for (&position, (_, name)) in
            free[usize::from(skips_first)..].get(..unplaced.len())?.iter().zip(unplaced)
        {
            names[position] = name;
        }
        Some(names.join(","))
    }
}

/// Whether `cells` are `0,1,2,...`, which a data frame writes for columns that have no names.
pub(super) fn are_column_numbers(cells: &[String]) -> bool {
    cells.len() > 1 && cells.iter().enumerate().all(|(number, cell)| *cell == number.to_string())
}
