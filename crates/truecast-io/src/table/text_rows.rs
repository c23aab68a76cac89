//! The rows of a text table.

use super::cells::{Cells, Separator, comment_text, is_blank};
use super::column::{Column, excerpt};
use super::layout::Layout;
use super::lines::{Lines, MAX_ROW_BYTES};
use super::number::{self, DecimalMark};
use super::reader::Rows;
use super::request::Request;
use super::totals::{self, Sums};
use crate::{Error, Place, Result};

pub(super) struct TextRows {
    lines: Lines,
    separator: Separator,
    header: Option<String>,
    /// For each cell of a row, the wanted column that it belongs to.
    slots: Vec<Option<(usize, Column)>>,
    row: String,
    row_line: u64,
    cells: Cells,
    decimal_mark: DecimalMark,
    /// The first row of empty cells, and whether the user has been told of it.
    empty_row: Option<(u64, bool)>,
    has_met_totals: bool,
    sums: Sums,
    is_point_cloud: bool,
    count: Option<PointCount>,
}

/// A line of a point cloud that says how many points follow. A PTS file has one before each scan.
struct PointCount {
    line: u64,
    stated: u64,
    found: u64,
}

impl TextRows {
    pub(super) fn new(mut lines: Lines, request: &mut Request) -> Result<Self> {
        let head = lines.head()?;
        let Layout { separator, mut heading, header, mut body } = Layout::detect(head, request.columns)?;
        // The first row may leave its last cells empty.
        let cells = head.get(body).map_or(0, |row| separator.split(row).len());
        let named = request.names.map(|names| names.split(',').count());
        heading.width = named.filter(|it| (heading.width..=cells).contains(it)).unwrap_or(heading.width);
        let (place, known) = (Place::Line(header.unwrap_or(body) as u64 + 1), request.warnings.len());
        let positions = request.locate(&heading).map_err(|error| error.at(place.clone()))?;
        request.warnings[known..].iter_mut().for_each(|warning| *warning = warning.clone().at(place.clone()));
        let header = header.map(|index| head[index].clone());
        let above = head[..body].iter().rposition(|line| !is_blank(line));
        body = above
            .filter(|&it| request.is_point_cloud && head[it].trim().parse::<u64>().is_ok())
            .unwrap_or(body);
        lines.skip(body);
        let slot =
            |cell| positions.iter().position(|&it| it == Some(cell)).map(|it| (it, request.columns[it]));
        Ok(Self {
            lines,
            separator,
            header,
            slots: (0..heading.width).map(slot).collect(),
            row: String::new(),
            row_line: 0,
            cells: Cells::new(separator),
            decimal_mark: DecimalMark::default(),
            empty_row: None,
            has_met_totals: false,
            sums: Sums::default(),
            is_point_cloud: request.is_point_cloud,
            count: None,
        })
    }

    /// A cell too many or too few shifts the others, so a row may stop short only where that cannot be
    /// the reason: under a header, or with separators that mark the empty cells.
    fn check_width(&self, filled: usize) -> Result<()> {
        let width = self.slots.len();
        let may_stop_short = || {
            self.separator != Separator::Blanks
                && (self.header.is_some() || self.cells.iter().count() >= width)
        };
        if filled == width || (filled < width && may_stop_short()) {
            return Ok(());
        }
        let model = if self.header.is_some() { "the header" } else { "the first row" };
        let advice = match self.separator {
            Separator::Comma if filled > width => " (decimal commas need semicolons between the values)",
            _ => "",
        };
        Err(Error::new(format_args!("{model} has {width} columns, but this row has {filled}{advice}")))
    }

    /// Whether the line is a comment, rather than a row that starts with `#N/A` or a label such as `#12`.
    fn is_comment(&self) -> bool {
        comment_text(&self.row).is_some_and(|text| {
            let (cells, is_number) =
                (self.separator.filled(&self.row), |cell: &String| number::parse(cell).is_some());
            let is_row_shaped = cells.len() == self.slots.len() && cells.iter().any(is_number);
            let is_disabled_row =
                self.slots[0].is_some() && self.separator.split(text).first().is_some_and(is_number);
            !is_row_shaped || is_disabled_row
        })
    }

    /// Checks the latest count of points, and starts on `next`.
    fn restart_count(&mut self, next: Option<u64>) -> Result<()> {
        let next = next.map(|stated| PointCount { line: self.row_line, stated, found: 0 });
        match std::mem::replace(&mut self.count, next) {
            Some(PointCount { line, stated, found }) if stated != found => {
                let cause = format!(
                    "this line counts {stated} points, but {found} follow: the file is cut off or edited"
                );
                Err(Error::new(cause).at(Place::Line(line)))
            }
            _ => Ok(()),
        }
    }

    /// Splits the next row into `self.cells`, passing blank lines, comments, counts, totals and repeats of the header.
    fn advance(&mut self, warnings: &mut Vec<Error>) -> Result<bool> {
        loop {
            self.row.clear();
            if !self.lines.append_next(&mut self.row)? {
                return self.restart_count(None).map(|()| false);
            }
            self.row_line = self.lines.number;
            // Files that were joined keep their byte-order marks.
            if self.row.starts_with('\u{feff}') {
                self.row.remove(0);
            }
            if is_blank(&self.row) {
                if self.row.contains([',', ';']) {
                    self.empty_row.get_or_insert((self.row_line, false));
                }
            } else if self.is_point_cloud
                && let Ok(count) = self.row.trim().parse()
            {
                self.restart_count(Some(count))?;
            } else if !(self.repeats_header() || self.is_comment()) {
                self.split_row()?;
                if !self.cells.iter().find(|cell| !cell.is_empty()).is_some_and(totals::is_label) {
                    return Ok(true);
                }
                if !std::mem::replace(&mut self.has_met_totals, true) {
                    warnings.push(Error::new("skipped this row of totals, and any like it").at(self.place()));
                }
            }
        }
    }

    /// Further down, a line like the header `0,1` is a row.
    fn repeats_header(&self) -> bool {
        self.header.as_ref() == Some(&self.row) && !self.row.starts_with('0')
    }

    /// A quoted cell may run on over several lines.
    fn split_row(&mut self) -> Result<()> {
        let mut start = 0;
        while (start > 0 && !self.row[start..].contains('"')) || !self.cells.split(&self.row) {
            self.row.push('\n');
            start = self.row.len();
            if start > MAX_ROW_BYTES || !self.lines.append_next(&mut self.row)? {
                return Err(Error::new("a quote is never closed"));
            }
        }
        Ok(())
    }
}

impl Rows for TextRows {
    fn next(&mut self, held: &mut [Option<f64>], warnings: &mut Vec<Error>) -> Result<bool> {
        if !self.advance(warnings)? {
            warnings.extend(self.decimal_mark.conclude(self.separator)?);
            warnings.extend(std::mem::take(&mut self.sums).conclude(held)?);
            return Ok(false);
        }
        if let Some((line, is_told @ false)) = &mut self.empty_row {
            // Programs write a row of missing values so, and its writer expects an answer in its place.
            let cause =
                "skipped this row of empty cells and any like it, so the rows after it are numbered lower";
            warnings.push(Error::new(cause).at(Place::Line(*line)));
            *is_told = true;
        }
        held.fill(None);
        let (mut width, mut fault) = (0, None);
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            width = index + 1;
            let Some(Some((slot, column))) = self.slots.get(index) else { continue };
            held[*slot] = number::parse(cell);
            if held[*slot].is_some() {
                self.decimal_mark.observe(cell, self.row_line)?;
            } else {
                fault = fault.or_else(|| Some(column.error(not_a_number(cell))));
            }
        }
        self.check_width(width)?;
        fault.map_or(Ok(()), Err)?;
        self.sums.add(held, self.cells.iter().find(|cell| !cell.is_empty()).unwrap_or(""), self.row_line)?;
        self.count.iter_mut().for_each(|count| count.found += 1);
        Ok(true)
    }

    /// The line on which the last row began.
    fn place(&self) -> Place {
        Place::Line(self.row_line)
    }
}

fn not_a_number(cell: &str) -> String {
    let is_grouped = cell.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && cell.ends_with(|c: char| c.is_ascii_digit())
        && cell.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || "-.,'’".contains(c));
    let advice = if is_grouped { "; remove any thousands separators" } else { "" };
    format!("{} is not a number{advice}", excerpt(cell))
}
