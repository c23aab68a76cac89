//! Parses the numbers of a text table, which may use decimal points or decimal commas but not both.

use super::cells::Separator;
use super::column::excerpt;
use crate::{Error, Place, Result};

/// The value of `cell`, if it is a number with either decimal mark.
#[inline]
pub(super) fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| parse_localised(cell))
}

fn parse_localised(cell: &str) -> Option<f64> {
    // `1,` and `,1` result from splitting on the wrong separator, so they are not numbers.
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
pub(super) fn has_spaced_thousands(cell: &str) -> bool {
    let whole = cell.trim_start_matches(['-', '+']).split(['.', ',']).next().unwrap_or_default();
    whole.split_once(' ').is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && rest.split(' ').all(|group| group.len() == 3)
            && parse(&cell.replace(' ', "")).is_some()
    })
}

/// Checks that a table uses only one decimal mark. A second mark could only be a thousands separator, and
/// reading `1,500` as one and a half would be an error that nobody notices.
#[derive(Default)]
pub(super) struct DecimalMark {
    first: Option<MarkedNumber>,
    /// Whether some number, such as `0,5`, has the mark where it cannot be a thousands separator.
    proven: bool,
    /// Whether some number has no mark, as numbers below 1,000 would if the mark separated thousands.
    has_unmarked: bool,
}

/// The first number that has a mark, kept for messages.
struct MarkedNumber {
    mark: u8,
    cell: String,
    line: u64,
}

impl DecimalMark {
    /// Records the mark in `cell`, which must be a number. Fails if an earlier number had the other mark.
    #[inline]
    pub(super) fn observe(&mut self, cell: &str, line: u64) -> Result<()> {
        let Some(mark) = cell.bytes().find(|&byte| byte == b'.' || byte == b',') else {
            self.has_unmarked = true;
            return Ok(());
        };
        let first = self.first.get_or_insert_with(|| MarkedNumber { mark, cell: cell.to_owned(), line });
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

    /// Decides, at the end of a table, whether its marks were ambiguous because every one could separate
    /// thousands.
    ///
    /// By convention, semicolons go with decimal commas and other separators with decimal points. An
    /// ambiguous table that breaks the convention is refused. The exception is one in which every number has
    /// a point, which suggests a fixed format with three decimals. For that, a warning is returned.
    pub(super) fn finish(&mut self, separator: Separator) -> Result<Option<Error>> {
        let Some(first) = self.first.take().filter(|_| !self.proven) else { return Ok(None) };
        let ambiguity = |advice| {
            let cause =
                format!("the mark in `{}` may be decimal or separate thousands; {advice}", first.cell);
            Error::new(cause).at(Place::Line(first.line))
        };
        match (first.mark, separator == Separator::Semicolon) {
            (b',', false) => Err(ambiguity("save with decimal points and no thousands separators")),
            (b'.', true) if self.has_unmarked => Err(ambiguity(
                "save without thousands separators, and with decimal commas or with commas between the cells",
            )),
            (b'.', true) => Ok(Some(ambiguity("it was read as decimal"))),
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
