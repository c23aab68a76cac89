//! Typed access to TOML values. Each value remembers its key and its line, for error messages.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Error, Place, Result, text};

/// Characters that word processors and web pages substitute for spaces, quotes and minus signs.
const LOOKALIKES: &str = "\u{a0}\u{200b}\u{2018}\u{2019}\u{201c}\u{201d}\u{2013}\u{2212}";

const BACKSLASH_ADVICE: &str = "between double quotes `\\` starts an escape, so write a path with `/`";

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    text: &'a str,
    /// The key of this value, or of the list that contains it.
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

pub(super) struct Table<'a> {
    whole: Value<'a>,
    entries: &'a DeTable<'a>,
}

pub(super) fn parse(text: &str) -> Result<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(text).map_err(|error| {
        let cause = format!("not valid TOML: {}", error.message());
        let Some(span) = error.span() else { return Error::new(cause) };
        let written =
            text.lines().nth(text::line_at(text.as_bytes(), span.start) as usize - 1).unwrap_or_default();
        let hint = match written.chars().find(|c| LOOKALIKES.contains(*c)) {
            Some(c) => format!(
                "; the line has U+{:04X}, which only looks like a space, quote or minus",
                u32::from(c)
            ),
            None if written.contains('\\') => format!("; {BACKSLASH_ADVICE}"),
            None => String::new(),
        };
        Error::new(cause + &hint).at(line(text, span.start))
    })?;
    Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

fn line(text: &str, offset: usize) -> Place {
    Place::Line(text::line_at(text.as_bytes(), offset))
}

impl<'a> Value<'a> {
    pub(super) fn root(text: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { text, key: "scene file", value }
    }

    pub(super) fn place(self) -> Place {
        line(self.text, self.value.span().start)
    }

    pub(super) fn error(self, cause: impl Display) -> Error {
        Error::new(format!("{}: {cause}", self.key)).at(self.place())
    }

    fn expected(self, what: &str) -> Error {
        match self.text.get(self.value.span()).filter(|written| written.len() <= 40) {
            Some(written) => self.error(format!("expected {what}, found `{written}`")),
            None => self.error(format!("expected {what}")),
        }
    }

    pub(super) fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub(super) fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(super) fn string(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// Reads a file path. A control character in it comes from an unintended escape, such as the `\t` in
    /// `"models\table.obj"`.
    pub(super) fn path(self) -> Result<&'a str> {
        let path = self.string()?;
        if path.contains(char::is_control) { Err(self.error(BACKSLASH_ADVICE)) } else { Ok(path) }
    }

    pub(super) fn boolean(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    fn as_integer(self) -> Option<i64> {
        let integer = self.value.get_ref().as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub(super) fn integer<T: TryFrom<i64>>(self) -> Result<T> {
        let integer = self.as_integer().ok_or_else(|| self.expected("a whole number"))?;
        T::try_from(integer).map_err(|_| self.error(format!("{integer} is out of range")))
    }

    pub(super) fn number(self) -> Result<f64> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse::<f64>().ok());
        let number = float.or_else(|| self.as_integer().map(|integer| integer as f64));
        number.filter(|number| number.is_finite()).ok_or_else(|| self.expected("a finite number"))
    }

    /// Reads an `f32`. It is parsed directly from the digits, because rounding to `f64` first may give a
    /// neighbouring value.
    pub(super) fn number_f32(self) -> Result<f32> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        self.number().map(|number| float.unwrap_or(number as f32))
    }

    pub(super) fn list<T>(self, item: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("a list in brackets"))?;
        items.iter().map(|value| Self { value, ..self }).map(item).collect()
    }

    pub(super) fn array<T, const N: usize>(self, item: impl FnMut(Self) -> Result<T>) -> Result<[T; N]> {
        let items = self.list(item)?;
        items
            .try_into()
            .map_err(|items: Vec<T>| self.error(format!("expected {N} values, found {}", items.len())))
    }

    pub(super) fn numbers<const N: usize>(self) -> Result<[f64; N]> {
        self.array(Self::number)
    }

    /// Reads a table, and accepts any keys in it.
    pub(super) fn open_table(self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table in braces"))?;
        Ok(Table { whole: self, entries })
    }

    /// Reads a table, and fails if it has a key that is not in `known`.
    pub(super) fn table(self, known: &[&str]) -> Result<Table<'a>> {
        let table = self.open_table()?;
        let unknown = table.entries.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        match unknown.min_by_key(|key| key.span().start) {
            Some(key) => {
                let cause = format!("unknown key `{}`; {}", key.get_ref(), advice(key.get_ref(), known));
                Err(Error::new(cause).at(line(self.text, key.span().start)))
            }
            None => Ok(table),
        }
    }
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { key, value, ..self.whole })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.entries
            .iter()
            .map(|(key, value)| (key.get_ref().as_ref(), Value { key: key.get_ref(), value, ..self.whole }))
    }

    pub(super) fn require(&self, key: &'a str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub(super) fn error(&self, cause: impl Display) -> Error {
        self.whole.error(cause)
    }
}

/// Names that other tools use for our keys, for suggestions.
const SYNONYMS: [(&str, &str); 8] = [
    ("translation", "position"),
    ("location", "position"),
    ("center", "position"),
    ("transform", "matrix"),
    ("angle", "degrees"),
    ("cube", "box"),
    ("cuboid", "box"),
    ("file", "mesh"),
];

fn advice(key: &str, known: &[&str]) -> String {
    let key = key.to_lowercase();
    let synonym =
        SYNONYMS.iter().find(|(theirs, ours)| *theirs == key && known.contains(ours)).map(|pair| pair.1);
    let edits = |name: &str| strsim::damerau_levenshtein(&key, name);
    let is_near =
        |name: &&str| edits(name) <= name.len().div_ceil(3) || (key.len() > 2 && name.starts_with(&key));
    match synonym.or_else(|| known.iter().copied().filter(is_near).min_by_key(|name| edits(name))) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "this table takes none".to_owned(),
        None => format!("the keys here are {}", known.join(", ")),
    }
}
