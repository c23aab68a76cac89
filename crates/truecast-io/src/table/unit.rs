//! Units in a header, or in a row below it. None is converted, so they must agree.

use super::column::{Column, excerpt};
use crate::Result;

/// What the numbers of a column measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quantity {
    Length,
    Time,
    Speed,
}

/// The spellings of each unit, its symbol first. The first row has the ways to say that there is none.
const SPELLINGS: [&str; 21] = [
    "- unit unitless dimensionless none normalized normalised",
    "m metre meter",
    "dm decimetre decimeter",
    "cm centimetre centimeter",
    "mm millimetre millimeter",
    "km kilometre kilometer",
    "µm μm um micron micrometre micrometer",
    "nm nanometre nanometer",
    "in inch inches",
    "ft foot feet",
    "yd yard",
    "mi mile",
    "mil thou",
    "px pixel",
    "deg ° degree",
    "s sec second",
    "ms msec millisecond",
    "m/s mps m_s ms-1 ms^-1 ms⁻¹",
    "km/h kmh kph kmph km_h",
    "mi/h mph",
    "kn knot",
];

/// The symbol of a unit in lower case, if it is a known one.
fn symbol(unit: &str) -> Option<&'static str> {
    let singular = unit.strip_suffix('s').filter(|stem| stem.len() > 2);
    let row = SPELLINGS.iter().find(|row| row.split(' ').any(|it| it == unit || Some(it) == singular))?;
    row.split(' ').next()
}

/// One spelling for each unit, known or not. It is empty for none.
fn normalised(written: &str) -> String {
    let bare: String = written
        .replace(" per ", "/")
        .chars()
        .filter(|c| !c.is_whitespace() && !"()[]".contains(*c))
        .collect();
    // A rule of dashes below the header is a row of no units, and in `p[0]` or `p(x)` the brackets hold an index.
    if bare.chars().all(|c| c.is_ascii_digit() || "-=xyz".contains(c)) {
        return String::new();
    }
    let parts: Vec<&str> = bare.split('/').map(|part| symbol(part).unwrap_or(part)).collect();
    if parts[0] == "-" { String::new() } else { parts.join("/") }
}

/// A unit without its brackets, or an empty string if it says that there is none.
fn written(unit: &str) -> String {
    if normalised(unit).is_empty() {
        String::new()
    } else {
        unit.trim_matches(['(', ')', '[', ']', ' ']).to_owned()
    }
}

/// In lower case, with the full-width forms of East Asian keyboards as ASCII.
fn folded(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        '【' => '[',
        '】' => ']',
        _ => c,
    };
    text.trim().chars().map(narrow).collect::<String>().to_lowercase()
}

fn is_known(unit: &str) -> bool {
    unit.split('/').all(|part| symbol(part).is_some())
}

/// A title's name in lower case, and its unit or an empty string. Anything in brackets is a unit, but only a known
/// one may be written as in `x_mm`, `x mm` or `x/mm`: `x_error` is another column.
pub(super) fn split_title(title: &str) -> (String, String) {
    let title = folded(title);
    let marks = ['_', ' ', '/'];
    let mut suffixes = title.match_indices(marks).map(|(at, _)| at);
    let is_unit = |&at: &usize| is_known(title[at..].trim_start_matches(marks));
    let (name, unit) =
        title.split_at(title.find(['(', '[']).or_else(|| suffixes.find(is_unit)).unwrap_or(title.len()));
    let name = name.trim_end_matches(marks);
    (name.strip_suffix(" in").unwrap_or(name).to_owned(), written(unit.trim_start_matches(marks)))
}

/// The units of a row that holds them, if `cells` are one. A row of other words, such as `n/a`, is damaged data.
pub(super) fn of_row(cells: &[String]) -> Option<Vec<String>> {
    let cells: Vec<String> = cells.iter().map(|cell| folded(cell)).collect();
    let is_unit = |cell: &String| {
        is_known(cell) || cell.starts_with(['(', '[']) || cell.starts_with("--") || cell.starts_with("==")
    };
    let has_number = cells
        .iter()
        .any(|cell| cell.trim_start_matches(['(', '-', '+']).starts_with(|c: char| c.is_ascii_digit()));
    (cells.iter().any(is_unit) && !has_number).then(|| cells.iter().map(|cell| written(cell)).collect())
}

/// Checks that times are in seconds, and that lengths and speeds have one unit of length.
pub(super) fn check<'a>(units: impl Iterator<Item = (&'a Column, String)>) -> Result<()> {
    let mut first: Option<(&str, String, String)> = None;
    for (column, unit) in units.filter(|(_, unit)| !unit.is_empty()) {
        let refuse = |rule: &str| {
            column.error(format_args!("it is in {}, {rule}; no unit is converted", excerpt(&unit)))
        };
        let symbol = normalised(&unit);
        let length = match column.quantity {
            // Two units that were not decoded may look alike.
            _ if unit.contains(char::REPLACEMENT_CHARACTER) => return Err(refuse("which cannot be read")),
            Quantity::Length => &symbol,
            Quantity::Time if symbol == "s" => continue,
            Quantity::Time => return Err(refuse("and must be in seconds")),
            Quantity::Speed => symbol
                .strip_suffix("/s")
                .ok_or_else(|| refuse("and must be a length per second, such as m/s"))?,
        };
        let (other, other_unit, other_length) =
            first.get_or_insert_with(|| (column.name, unit.clone(), length.to_owned()));
        if other_length != length {
            return Err(refuse(&format!("but {other} is in {}", excerpt(other_unit))));
        }
    }
    Ok(())
}
