//! This crate's error type, which records the file, the location in it and the cause.

use std::fmt::{self, Display, Write};
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The location of an error within a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of a text file, counted from 1.
    Line(u64),
    /// An offset into a binary file, counted from 0.
    Byte(u64),
    /// A part of the file in its format's own terms, such as `accessor 3` or `row 12`.
    Part(String),
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Part(part) => write_printable(f, part),
        }
    }
}

/// A file that could not be read or written. It displays as `file: place: cause`, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

// These are boxed to keep `Result` small, because the parsers return one for every number.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: Option<PathBuf>,
    place: Option<Place>,
    cause: String,
    is_out_of_memory: bool,
}

impl Error {
    /// An error that has no file or place yet.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Details { file: None, place: None, cause: cause.to_string(), is_out_of_memory: false }))
    }

    #[cold]
    pub(crate) fn out_of_memory() -> Self {
        let mut error = Self::new("there is not enough memory to read it");
        error.0.is_out_of_memory = true;
        error
    }

    /// Puts `subject` and a colon in front of the cause.
    pub(crate) fn about(mut self, subject: impl Display) -> Self {
        self.0.cause = format!("{subject}: {}", self.0.cause);
        self
    }

    /// Sets the file, unless one is already set. An error in a model file therefore still names that model
    /// after it has passed through the scene file that uses it.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }

    /// Sets the place, unless a place or a file is already set. The first place to be set is the most
    /// precise, and a place set after the file would belong to a different file. Call this before
    /// [`Error::in_file`].
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        if self.0.file.is_none() {
            self.0.place.get_or_insert(place);
        }
        self
    }

    /// The file in which the error was found.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The place in the file, if it is known.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// What is wrong. It may quote the file, control characters included; `Display` escapes them.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// Whether reading failed because the system would not provide enough memory. The file itself may be
    /// valid.
    pub fn is_out_of_memory(&self) -> bool {
        self.0.is_out_of_memory
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write_printable(f, &file.to_string_lossy())?;
            f.write_str(": ")?;
        }
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        write_printable(f, self.cause())
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::OutOfMemory { Self::out_of_memory() } else { Self::new(error) }
    }
}

/// Escapes control characters, so that text quoted from a file cannot send escape sequences to a terminal.
fn write_printable(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.chars()
        .try_for_each(|c| if c.is_control() { write!(f, "{}", c.escape_debug()) } else { f.write_char(c) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_file_and_place_are_kept() {
        let inner = Error::new("no").at(Place::Line(3)).in_file("a.obj");
        assert_eq!(inner.at(Place::Line(9)).in_file("scene.toml").to_string(), "a.obj: line 3: no");
        let placeless = Error::new("no").in_file("a.obj").at(Place::Line(9));
        assert_eq!(placeless.to_string(), "a.obj: no");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(Error::new("a\u{1b}[2J\n").to_string(), r"a\u{1b}[2J\n");
    }
}
