//! Numbers in text tables, with a decimal point or a decimal comma but never both.

use super::cells::Separator;
use super::column::excerpt;
use crate::{Error, Place, Result};

/// The value of `cell`, if it is a number with either decimal mark.
#[inline]
pub(super) fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| parse_localised(cell))
}

fn parse_localised(cell: &str) -> Option<f64> {
    // `1,` and `,1` are the debris of splitting on the wrong separator.
    if cell.starts_with(',') || cell.ends_with(',') {
        return None;
    }
    let plain = |c| match c {
        ',' => '.',
        '\u{2212}' => '-',
        other => other,
    };
    cell.chars().map(plain).collect::<String>().parse().ok()
}

/// Whether `cell` is a number with spaces between its thousands, such as `12 500,25`.
pub(super) fn is_spaced_out(cell: &str) -> bool {
    let whole = cell.trim_start_matches(['-', '+']).split(['.', ',']).next().unwrap_or_default();
    whole.split_once(' ').is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && rest.split(' ').all(|group| group.len() == 3)
            && parse(&cell.replace(' ', "")).is_some()
    })
}

/// Holds a table to one decimal mark. The other mark could only separate thousands, and `1,500` read as
/// one and a half would be wrong without looking it.
#[derive(Default)]
pub(super) struct DecimalMark {
    first: Option<Sighting>,
    /// Some number, such as `0,5`, has the mark where it cannot separate thousands.
    proven: bool,
    /// Some number has no mark, as those below 1,000 would if it separated thousands.
    has_unmarked: bool,
}

struct Sighting {
    mark: u8,
    cell: String,
    line: u64,
}

impl DecimalMark {
    /// Takes note of `cell`, which is a number.
    #[inline]
    pub(super) fn observe(&mut self, cell: &str, line: u64) -> Result<()> {
        let Some(mark) = cell.bytes().find(|&byte| byte == b'.' || byte == b',') else {
            self.has_unmarked = true;
            return Ok(());
        };
        let first = self.first.get_or_insert_with(|| Sighting { mark, cell: cell.to_owned(), line });
        if first.mark != mark {
            return Err(Error::new(format_args!(
                "{} and {} on line {} have different decimal marks; use one, and no thousands separators",
                excerpt(cell),
                excerpt(&first.cell),
                first.line
            )));
        }
        self.proven = self.proven || !may_group_thousands(cell);
        Ok(())
    }

    /// Judges a whole table in which every mark might separate thousands. Semicolons go with decimal commas
    /// and the other separators with decimal points; against that custom the table is refused, unless every
    /// number has a point and so a fixed three decimals. That is returned as a warning.
    pub(super) fn conclude(&mut self, separator: Separator) -> Result<Option<Error>> {
        let Some(first) = self.first.take().filter(|_| !self.proven) else { return Ok(None) };
        let doubt = |advice| {
            let cause =
                format!("the mark in `{}` may be decimal or separate thousands; {advice}", first.cell);
            Error::new(cause).at(Place::Line(first.line))
        };
        match (first.mark, separator == Separator::Semicolon) {
            (b',', false) => Err(doubt("save with decimal points and no thousands separators")),
            (b'.', true) if self.has_unmarked => Err(doubt(
                "save without thousands separators, and with decimal commas or with commas between the cells",
            )),
            (b'.', true) => Ok(Some(doubt("it was read as decimal"))),
            _ => Ok(None),
        }
    }
}

fn may_group_thousands(number: &str) -> bool {
    let digits = number.trim_start_matches(['-', '+', '\u{2212}']);
    digits.split_once(['.', ',']).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit())
    })
}
