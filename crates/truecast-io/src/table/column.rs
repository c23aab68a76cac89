//! The columns that a caller wants.

use std::collections::HashSet;

use super::unit::{self, Quantity};
use crate::{Error, Result, text};

const AXES: [char; 3] = ['x', 'y', 'z'];

/// A column to read from a table. It holds lengths, unless it is said to hold something else.
///
/// No unit is converted, so a table whose header gives these columns different units of length is refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    pub(super) name: &'static str,
    pub(super) default: Option<f64>,
    pub(super) quantity: Quantity,
    pub(super) needs_name: bool,
}

impl Column {
    /// A column in which every row must have a finite number.
    pub const fn required(name: &'static str) -> Self {
        Self { name, default: None, quantity: Quantity::Length, needs_name: false }
    }

    /// A column that gives `default` where it is absent or empty. Its numbers are finite or equal to
    /// `default`, so a limit that defaults to infinity may also be written `inf`.
    pub const fn optional(name: &'static str, default: f64) -> Self {
        Self { default: Some(default), ..Self::required(name) }
    }

    /// The same column, holding times in seconds.
    #[must_use]
    pub const fn of_seconds(self) -> Self {
        Self { quantity: Quantity::Time, ..self }
    }

    /// The same column, holding lengths per second.
    #[must_use]
    pub const fn of_speeds(self) -> Self {
        Self { quantity: Quantity::Speed, ..self }
    }

    /// The same optional column, for which a column that has no name is never taken.
    #[must_use]
    pub const fn only_by_name(self) -> Self {
        Self { needs_name: true, ..self }
    }

    pub(super) fn is_required(&self) -> bool {
        self.default.is_none()
    }

    /// Whether a file's `title` means this column: in any letter case, and with any unit.
    pub(super) fn is_called(&self, title: &str) -> bool {
        title.eq_ignore_ascii_case(self.name) || unit::split_title(title).0.eq_ignore_ascii_case(self.name)
    }

    /// The place of the one title that looks like this column's name, as `dir_x` does like `dx`. This is a guess, so
    /// it may refuse a table or word a suggestion, and never decides what is read.
    pub(super) fn likeliest(&self, titles: &[String]) -> Option<usize> {
        let own = self.name.to_lowercase();
        let names: Vec<String> = titles.iter().map(|title| unit::split_title(title).0).collect();
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut found = (0..names.len()).filter(|&place| fits(&names[place]));
            found.next().filter(|_| found.next().is_none())
        };
        let exact = only(&|name| name == own);
        let Some(stem) = own.strip_suffix(AXES).filter(|stem| stem.len() < 2) else {
            return exact.or_else(|| only(&|name| name.contains(&own)));
        };
        let axis = &own[stem.len()..];
        // `dirx` ends in an axis because `diry` stands beside it, and `index` does not.
        let known: HashSet<&str> = names.iter().map(String::as_str).collect();
        let has_sibling =
            |start: &str| AXES.iter().filter(|it| known.contains(&*format!("{start}{it}"))).count() > 1;
        exact.or_else(|| {
            only(&|name| {
                let words = || name.split(|c: char| !c.is_alphabetic());
                let has_axis =
                    words().any(|word| word == axis) || name.strip_suffix(axis).is_some_and(has_sibling);
                has_axis && words().any(|word| word.starts_with(stem))
            })
        })
    }

    /// The value of a cell, given what it holds.
    #[inline]
    pub(super) fn value(&self, held: Option<f64>) -> Result<f64> {
        match held {
            Some(value) if value.is_finite() || held == self.default => Ok(value),
            Some(value) => Err(self.error(format_args!("{value} is not a finite number"))),
            None => self.default.ok_or_else(|| self.error("the value is missing")),
        }
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format_args!("column {}: {cause}", self.name))
    }
}

/// How many columns without titles it takes to reach the last required one.
pub(super) fn least_width(columns: &[Column]) -> usize {
    columns.iter().rposition(Column::is_required).map_or(0, |last| last + 1)
}

/// The columns as a usage line shows them: `x,y[,weight]`.
pub(super) fn synopsis(columns: &[Column]) -> String {
    let mut text = String::new();
    for column in columns {
        let (comma, name) = (if text.is_empty() { "" } else { "," }, column.name);
        text += &if column.is_required() { format!("{comma}{name}") } else { format!("[{comma}{name}]") };
    }
    text
}

/// A file's text, quoted and cut to a length that suits a message.
pub(super) fn excerpt(text: &str) -> String {
    let quoted = match text.char_indices().nth(80) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    };
    if text.contains(char::REPLACEMENT_CHARACTER) { format!("{quoted} ({})", text::ADVICE) } else { quoted }
}
