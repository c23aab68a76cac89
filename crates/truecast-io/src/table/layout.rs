//! Finds the separator, the header and the first row among the first lines of a text table.
//!
//! Titles are skipped, but nothing that could be a header or a damaged row is.

use super::cells::{Separator, comment_text, is_blank};
use super::column::{self, Column};
use super::heading::{Heading, are_column_numbers};
use super::{number, totals, unit};
use crate::{Error, Place, Result};

/// Between blanks, the words of a unit in brackets join the title before them, up to this length.
const MAX_TITLE_BYTES: usize = 64;

pub(super) struct Layout {
    pub(super) separator: Separator,
    pub(super) heading: Heading,
    /// The index of the header's line.
    pub(super) header: Option<usize>,
    /// The index of the first line that may hold a row.
    pub(super) body: usize,
}

impl Layout {
    pub(super) fn detect(lines: &[String], columns: &[Column]) -> Result<Self> {
        let has_enough = |line: &str| count_numbers(&words(line)) >= column::least_width(columns);
        let first = |is_row: &dyn Fn(&str) -> bool| {
            lines.iter().position(|it| comment_text(it).is_none() && is_row(it))
        };
        let first_row = first(&is_mostly_numbers).or_else(|| first(&has_enough));
        if let Some(index) =
            lines[..first_row.unwrap_or(0)].iter().position(|it| it.to_lowercase().starts_with("ncols"))
        {
            return Err(at_line(index, "this is an Esri grid of heights, not a table of points"));
        }
        let headers = (0..lines.len()).filter_map(|i| Some((i, header_separator(&lines[i], columns)?)));
        // The last is the nearest to the rows: a comment further up may well list the columns too.
        let above_rows = headers.clone().take_while(|&(i, _)| first_row.is_none_or(|row| i <= row)).last();
        // Above a header, a line such as `Origin,0,0,0` states a fact and is not a row.
        let is_row = |line: &String| {
            !line.trim_start_matches('"').starts_with(char::is_alphabetic)
                && is_mostly_numbers(line)
                && has_enough(line)
        };
        let below_facts = || headers.clone().next().filter(|&(i, _)| !lines[..i].iter().any(is_row));
        let mut layout = match (above_rows.or_else(below_facts), first_row) {
            (Some((index, separator)), _) => Self::under_header(lines, index, separator),
            (None, Some(index)) => Self::around_first_row(lines, index, columns),
            (None, None) => return Err(no_table(lines, columns)),
        };
        layout.sample(lines);
        Ok(layout)
    }

    /// The line `index` names every required column.
    fn under_header(lines: &[String], index: usize, separator: Separator) -> Self {
        let mut heading = Heading::named(titles(&lines[index], separator));
        let units = lines.get(index + 1).and_then(|line| unit::of_row(&titles(line, separator)));
        let body = index + 1 + usize::from(units.is_some());
        heading.units = units.unwrap_or_default();
        // `numpy.savetxt` writes the header as it was given, whatever separates the numbers.
        let row = lines[body..].iter().find(|line| comment_text(line).is_none() && is_mostly_numbers(line));
        let separator = row
            .filter(|row| separator.split(row).len() == 1)
            .map_or(separator, |row| likeliest_separator(row));
        Self { separator, heading, header: Some(index), body }
    }

    /// No line names every required column, but one above the rows may still be a header.
    fn around_first_row(lines: &[String], first_row: usize, columns: &[Column]) -> Self {
        let separator = likeliest_separator(&lines[first_row]);
        let row = separator.filled(&lines[first_row]);
        let heading = Heading { width: row.len(), ..Heading::default() };
        let mut layout = Self { separator, heading, header: None, body: first_row };
        for (index, line) in lines[..first_row].iter().enumerate().rev().filter(|(_, line)| !is_blank(line)) {
            let cells = titles(line, separator);
            let starts_as_row =
                separator != Separator::Blanks && cells.len() > 1 && count_numbers(&cells[..1]) == 1;
            if layout.header.is_none()
                && !states_fact(&cells)
                && (starts_as_row || (cells.len() == row.len() && count_numbers(&cells) > 0))
            {
                layout.body = index;
            } else if let Some(titles) = possible_header(line, separator, row.len(), columns) {
                let units = unit::of_row(&titles).filter(|_| layout.header.is_none());
                (layout.header, layout.heading.titles) = (Some(index), titles);
                match units {
                    Some(units) => layout.heading.units = units,
                    None => break,
                }
            }
        }
        // Above its index, a data frame has an empty cell or a name.
        let next = lines.get(first_row + 1).map(|line| separator.filled(line)).unwrap_or_default();
        let is_number = |cell: &String| number::parse(cell).is_some();
        let has_index = row
            .first()
            .is_some_and(|it| it.is_empty() || (!is_number(it) && next.first().is_some_and(is_number)));
        if layout.header.is_none()
            && layout.body == first_row
            && are_column_numbers(&row[usize::from(has_index)..])
        {
            (layout.header, layout.heading.titles, layout.body) = (Some(first_row), row, first_row + 1);
        }
        layout
    }

    /// Notes the first rows, and how wide they are.
    fn sample(&mut self, lines: &[String]) {
        let header = self.header.map(|index| &lines[index]);
        let rows =
            lines[self.body..].iter().filter(|&line| comment_text(line).is_none() && Some(line) != header);
        let rows = rows
            .map(|line| self.separator.filled(line))
            .filter(|row| row.len() > 1 && !totals::is_label(&row[0]));
        let value = |cell: &String| number::parse(cell).unwrap_or(f64::NAN);
        let Heading { titles, width, sample, .. } = &mut self.heading;
        *sample = rows.map(|row| row.iter().map(value).collect()).collect();
        if let Some(first) = sample.first().filter(|_| header.is_some()) {
            // Blanks leave no trace of an empty cell, so only with another separator may a row stop short of its header.
            *width =
                if self.separator == Separator::Blanks { first.len() } else { first.len().max(titles.len()) };
        }
    }
}

fn at_line(index: usize, cause: impl std::fmt::Display) -> Error {
    Error::new(cause).at(Place::Line(index as u64 + 1))
}

/// The cells of a header, which may be written as a comment.
fn titles(line: &str, separator: Separator) -> Vec<String> {
    // In `#,x,y` the mark is the title of a column of row numbers.
    let text =
        comment_text(line).filter(|text| separator.split(text).first().is_some_and(|it| !it.is_empty()));
    // In `# columns: x y z` the first word is a label.
    let label = text.and_then(|text| text.trim_start().split_once(": "));
    let label = label.filter(|(word, _)| word.len() > 2 && word.chars().all(char::is_alphabetic));
    let mut titles = separator.filled(label.map(|(_, rest)| rest).or(text).unwrap_or(line));
    if separator == Separator::Blanks && !titles.first().is_some_and(|it| it.starts_with(['(', '['])) {
        titles.dedup_by(|word, title| {
            let is_open = || title.matches(['(', '[']).count() > title.matches([')', ']']).count();
            let is_unit = title.len() < MAX_TITLE_BYTES && (word.starts_with(['(', '[', '（']) || is_open());
            is_unit.then(|| *title += &format!(" {word}")).is_some()
        });
    }
    titles
}

/// The separator under which `line` names every required column.
fn header_separator(line: &str, columns: &[Column]) -> Option<Separator> {
    let has_letters = line.contains(|c: char| c.is_alphabetic() && c != 'e');
    Separator::BY_PREFERENCE.into_iter().filter(|_| has_letters).find(|&separator| {
        let titles = titles(line, separator);
        let is_named = |column: &Column| titles.iter().any(|title| column.is_called(title));
        columns.iter().any(is_named) && columns.iter().all(|column| !column.is_required() || is_named(column))
    })
}

/// The cells of `line`, if it has one for each column of the rows, or seems to put the columns in another order.
fn possible_header(line: &str, of_rows: Separator, width: usize, columns: &[Column]) -> Option<Vec<String>> {
    let splits = [of_rows].into_iter().chain(Separator::BY_PREFERENCE).map(|it| (it, titles(line, it)));
    let is_as_wide = |(separator, titles): &(Separator, Vec<String>)| {
        // Above rows that have another separator, the words of a title are not cells.
        let is_prose =
            *separator == Separator::Blanks && of_rows != *separator && comment_text(line).is_none();
        titles.len() == width && !is_prose && !states_fact(titles)
    };
    let is_reordered = |(_, titles): &(Separator, Vec<String>)| {
        let is_elsewhere =
            |&(place, column): &(usize, &Column)| column.likeliest(titles).is_some_and(|it| it != place);
        titles.len() > 1 && columns.iter().enumerate().filter(is_elsewhere).count() > 1
    };
    let found = splits.clone().find(is_as_wide).or_else(|| splits.clone().find(is_reordered));
    found.map(|(_, titles)| titles).or_else(|| vector_header(line, of_rows, width))
}

/// A title for each column, if `line` has one for each vector: in merged cells, which are saved as
/// `Direction,,,Origin,,`, or as a word in a comment such as `# direction, origin`.
fn vector_header(line: &str, separator: Separator, width: usize) -> Option<Vec<String>> {
    let mut cells = titles(line, separator);
    let words = titles(line, Separator::Comma);
    let is_word = |cell: &String| {
        cell.split(['(', '[']).take(1).all(|name| name.trim().chars().all(char::is_alphabetic))
    };
    if comment_text(line).is_some() && 3 * words.len() == width && words.iter().all(is_word) {
        cells = words.into_iter().flat_map(|word| [word, String::new(), String::new()]).collect();
    }
    cells.resize(width, String::new());
    let is_vector =
        |cells: &[String]| cells[0].contains(char::is_alphabetic) && cells[1..3].iter().all(String::is_empty);
    let start = cells.windows(6).position(|it| is_vector(it) && is_vector(&it[3..]) && !states_fact(it))?;
    for vector in cells[start..start + 6].as_chunks_mut().0 {
        *vector = ["x", "y", "z"].map(|axis| format!("{axis}: {}", vector[0]));
    }
    Some(cells)
}

/// Whether the cells are such as `Date: 12 May`.
fn states_fact(cells: &[String]) -> bool {
    cells.iter().any(|cell| cell.ends_with(':'))
}

fn count_numbers(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().filter(|cell| number::parse(cell.as_ref()).is_some()).count()
}

fn words(line: &str) -> Vec<&str> {
    line.split([',', ';', '\t', ' ', '"']).filter(|word| !word.is_empty()).collect()
}

/// A lone number, such as a year or the count of a point cloud, is not a row.
fn is_mostly_numbers(line: &str) -> bool {
    let words = words(line);
    words.len() > 1 && 2 * count_numbers(&words) > words.len()
}

/// The separator that leaves the largest share of numbers in `row`.
fn likeliest_separator(row: &str) -> Separator {
    let share = |separator: Separator| {
        let mut cells = separator.filled(row);
        cells.retain(|cell| !cell.is_empty());
        // Between tabs, `1 500` is one number to refuse, and not two to read.
        let numbers = count_numbers(&cells) + cells.iter().filter(|cell| number::is_spaced_out(cell)).count();
        if cells.len() < 2 { 0.0 } else { numbers as f64 / cells.len() as f64 }
    };
    let better = |best, other| if share(other) > share(best) { other } else { best };
    Separator::BY_PREFERENCE.into_iter().fold(Separator::Semicolon, better)
}

fn no_table(lines: &[String], columns: &[Column]) -> Error {
    let expected = column::synopsis(columns);
    match lines.iter().position(|line| !is_blank(line)) {
        None => Error::new(format_args!("the file is empty; expected a table of {expected}")),
        Some(index) => {
            let found = column::excerpt(&lines[index]);
            at_line(
                index,
                format_args!("expected a header with {expected} or a row of numbers, found {found}"),
            )
        }
    }
}
