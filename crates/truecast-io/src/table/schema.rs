//! What is known about a table's columns before its rows are read: titles, units and a sample of the values.
//! Every format produces this, and `column_lookup` finds the wanted columns in it.

use std::collections::HashSet;

use super::column::Column;
use super::unit;

/// No `--columns` is suggested for a wider table, as nobody would type it.
const MOST_SUGGESTED_COLUMNS: usize = 100;

#[derive(Default)]
pub(super) struct Schema {
    /// The cells of the header. This is empty if there is no header.
    pub(super) titles: Vec<String>,
    /// The cells of the row of units below the header, if there is one.
    pub(super) units: Vec<String>,
    /// How many columns the rows have.
    pub(super) width: usize,
    /// The first rows, with NaN for a cell that is not a number. This is empty for formats that always name
    /// their columns.
    pub(super) sample: Vec<Vec<f64>>,
}

impl Schema {
    pub(super) fn named(titles: Vec<String>) -> Self {
        Self { width: titles.len(), titles, ..Self::default() }
    }

    /// Returns a column's title, provided that the header is as wide as the rows.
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

    /// Whether a column looks like row numbers or IDs: whole numbers, none negative and all different. IDs may
    /// have gaps and may be unsorted. Two numbers are weak evidence, so in a table of two rows they must also
    /// rise by only a little, as 1, 2 or 101, 105 do.
    pub(super) fn may_hold_ids(&self, position: usize) -> bool {
        let mut seen = HashSet::new();
        let is_new_id = |value: f64| value >= 0.0 && value.fract() == 0.0 && seen.insert(value as u64);
        let is_next = |(a, b): (f64, f64)| a < b && b - a <= (a / 2.0).max(1.0);
        let rises_a_little = || self.values(position).zip(self.values(position).skip(1)).any(is_next);
        self.values(position).all(is_new_id) && (self.sample.len() > 2 || rises_a_little())
    }

    /// Guesses the value for `--columns` that reads this table. Returns `None` if it has too few numeric
    /// columns.
    pub(super) fn suggestion(&self, columns: &[Column]) -> Option<String> {
        if self.width > MOST_SUGGESTED_COLUMNS {
            return None;
        }
        let (mut free, mut names): (Vec<usize>, _) =
            ((0..self.width).filter(|&it| self.holds_numbers(it)).collect(), vec!["-"; self.width]);
        let mut unplaced = Vec::new();
        for column in columns {
            let similar = column.find_similar(&self.titles);
            match free.iter().position(|&it| Some(it) == similar && self.title(it).is_some()) {
                Some(place) => names[free.remove(place)] = column.name,
                None if column.is_required() => unplaced.push((similar, column.name)),
                None => {}
            }
        }
        // If the header is not as wide as the rows, its titles cannot be matched to columns, but they still
        // give the order.
        if unplaced.iter().all(|(similar, _)| similar.is_some()) {
            unplaced.sort();
        }
        let is_index = self.may_hold_ids(0) || self.title(0) == Some("");
        let skips_first = is_index && free.first() == Some(&0) && free.len() > unplaced.len();
        for (&position, (_, name)) in
            free[usize::from(skips_first)..].get(..unplaced.len())?.iter().zip(unplaced)
        {
            names[position] = name;
        }
        Some(names.join(","))
    }
}

/// Whether `cells` are `0,1,2,...`, which is the header that pandas writes for columns without names.
pub(super) fn are_column_numbers(cells: &[String]) -> bool {
    cells.len() > 1 && cells.iter().enumerate().all(|(number, cell)| *cell == number.to_string())
}
