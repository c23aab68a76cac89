//! The rules by which the wanted columns are found among those of a table. `docs/tables.md` states them.

use super::column::{Column, excerpt, least_width, synopsis};
use super::heading::{Heading, are_column_numbers};
use super::unit;
use crate::{Error, Result};

/// For each wanted column, its position in the file.
pub(super) type Positions = Vec<Option<usize>>;

pub(super) struct Request<'a> {
    pub(super) columns: &'a [Column],
    /// The user's names for the file's columns, with commas between them.
    pub(super) names: Option<&'a str>,
    /// Points are wanted, and the format is one that starts with x, y and z and usually has more.
    pub(super) is_point_cloud: bool,
    pub(super) warnings: &'a mut Vec<Error>,
}

impl Request<'_> {
    pub(super) fn locate(&mut self, heading: &Heading) -> Result<Positions> {
        let positions = self.find(heading).map_err(|error| match heading.suggestion(self.columns) {
            Some(names) => Error::new(format_args!(
                "{}; to read it, name the columns in their order, as in --columns {names}",
                error.cause()
            )),
            None => error,
        })?;
        let read = self.columns.iter().zip(&positions);
        unit::check(read.filter_map(|(column, position)| Some((column, heading.unit((*position)?)))))?;
        Ok(positions)
    }

    fn find(&mut self, heading: &Heading) -> Result<Positions> {
        let Heading { titles, width, .. } = heading;
        let numbering = are_column_numbers(titles).then(|| {
            let (row, header) = (excerpt(&titles.join(",")), synopsis(self.columns).replace(['[', ']'], ""));
            let header = header.split(',').take(*width).collect::<Vec<_>>().join(",");
            Error::new(format_args!(
                "{row} is taken for a header that numbers the columns (if it is data, put the header {header} above it)"
            ))
        });
        if let Some(names) = self.names {
            let names: Vec<String> = names.split(',').map(|name| name.trim().to_owned()).collect();
            if names.len() != *width {
                return Err(Error::new(format_args!(
                    "{} columns are named, but the table has {width}",
                    names.len()
                )));
            }
            self.warnings.extend(numbering);
            return self.by_title(&names);
        }
        match numbering {
            Some(refusal) => Err(refusal),
            None if titles.is_empty() => self.by_position(heading),
            None if titles.len() != *width => Err(Error::new(format_args!(
                "the header {} has {} columns, but the first row has {width}",
                excerpt(&titles.join(",")),
                titles.len()
            ))),
            None => self.by_title(titles),
        }
    }

    fn by_title(&mut self, titles: &[String]) -> Result<Positions> {
        let known = synopsis(self.columns);
        let find = |column: &Column| {
            // Beside `x`, `x_px` is another column.
            let is_bare = |title: &String| title.eq_ignore_ascii_case(column.name);
            let has_bare = titles.iter().any(is_bare);
            let means_it = |title: &String| if has_bare { is_bare(title) } else { column.is_called(title) };
            let mut found = (0..titles.len()).filter(|&i| means_it(&titles[i]));
            let name = column.name;
            match (found.next(), found.next()) {
                (Some(_), Some(_)) => Err(Error::new(format_args!("two columns are called {name}"))),
                // An optional column under a name such as `max_distance` must not be lost.
                (None, _) if column.is_required() || column.likeliest(titles).is_some() => {
                    let found = excerpt(&titles.join(","));
                    Err(Error::new(format_args!(
                        "no column is called {name}: expected {known}, found {found}"
                    )))
                }
                (position, _) => Ok(position),
            }
        };
        let positions = self.columns.iter().map(find).collect::<Result<Positions>>()?;
        let is_unused =
            |&i: &usize| !["", "-"].contains(&titles[i].as_str()) && !positions.contains(&Some(i));
        let unused: Vec<&str> = (0..titles.len()).filter(is_unused).map(|i| titles[i].as_str()).collect();
        if !unused.is_empty() && !self.is_point_cloud {
            let unused = excerpt(&unused.join(","));
            self.warnings.push(Error::new(format_args!("ignoring {unused}; the columns read are {known}")));
        }
        Ok(positions)
    }

    /// Takes columns without titles to be the wanted ones, in order.
    fn by_position(&self, heading: &Heading) -> Result<Positions> {
        let (least, width) = (least_width(self.columns), heading.width);
        let most = self.columns.iter().take_while(|column| !column.needs_name).count();
        let read = if self.is_point_cloud { width.min(least) } else { width };
        if !(least..=most).contains(&read) {
            let expected = synopsis(&self.columns[..most]);
            return Err(Error::new(format_args!(
                "expected the columns {expected}, found {width} without names"
            )));
        }
        // With no column to spare, each is needed whatever it holds.
        for position in [0, least].into_iter().filter(|&position| width > least && position < read) {
            let doubt = match heading.holds_numbers(position) {
                true if heading.counts_rows(position) => "may only count the rows",
                false if position == 0 => "holds no numbers",
                _ => continue,
            };
            return Err(Error::new(format_args!("column {} has no name, and {doubt}", position + 1)));
        }
        Ok((0..self.columns.len()).map(|i| (i < read).then_some(i)).collect())
    }
}
