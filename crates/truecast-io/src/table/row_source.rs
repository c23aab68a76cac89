//! The interface that each table format implements.

use std::fs::File;
use std::io::{self, Read};

use crate::{Error, Place, Result};

pub(super) trait RowSource: Send {
    /// Reads the next row into `numbers`, with one entry for each wanted column and `None` for an empty cell.
    /// Returns false at the end of the table.
    fn next(&mut self, numbers: &mut [Option<f64>], warnings: &mut Vec<Error>) -> Result<bool>;

    /// The location of the row that was last read.
    fn place(&self) -> Place;

    /// The share of the rows that has been read, if their number is known.
    fn fraction_read(&self) -> Option<f64> {
        None
    }
}

/// Copies the rest of a pipe to a temporary file, for a format that needs to seek.
pub(super) fn seekable_copy(mut source: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut source, &mut file)?;
    Ok(file)
}
