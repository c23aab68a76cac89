//! Splits a row of a text table into cells, with the parser of the `csv` crate.
//!
//! That crate's own reader must know the separator before it has seen the title rows, and counts lines only by
//! `\n`. So its parser, `csv-core`, is given one row at a time.

use std::cell::RefCell;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder, Terminator};

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Semicolon,
    Tab,
    Comma,
    /// Any run of spaces and tabs.
    Blanks,
}

thread_local! {
    /// A parser for each [`Separator`]. Building one takes far longer than splitting a row.
    static PARSERS: RefCell<[Reader; 4]> = RefCell::new(
        b";\t, ".map(|byte| ReaderBuilder::new().delimiter(byte).terminator(Terminator::Any(b'\n')).build()),
    );
}

impl Separator {
    /// A comma may be a decimal mark and a blank may be padding, so those two come last.
    pub(super) const BY_PREFERENCE: [Self; 4] = [Self::Semicolon, Self::Tab, Self::Comma, Self::Blanks];

    pub(super) fn split(self, line: &str) -> Vec<String> {
        let mut cells = Cells::new(self);
        cells.split(line);
        cells.iter().map(str::to_owned).collect()
    }

    /// The cells of `line` up to the last that holds something: spreadsheets pad rows with empty ones.
    pub(super) fn filled(self, line: &str) -> Vec<String> {
        let mut cells = self.split(line);
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells
    }
}

/// The cells of the latest row, in buffers that the next row uses again.
pub(super) struct Cells {
    separator: Separator,
    input: Vec<u8>,
    /// The cells end to end, without their quotes.
    output: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    pub(super) fn new(separator: Separator) -> Self {
        Self { separator, input: Vec::new(), output: Vec::new(), ends: Vec::new() }
    }

    /// Returns false if `row` stops inside a quoted cell, which then runs on into the next line.
    pub(super) fn split(&mut self, row: &str) -> bool {
        let joins_tabs = self.separator == Separator::Blanks;
        self.input.clear();
        self.input.extend(row.bytes().map(|byte| if joins_tabs && byte == b'\t' { b' ' } else { byte }));
        self.input.push(b'\n');
        self.output.resize(self.input.len(), 0);
        self.ends.resize(self.input.len(), 0);
        let (outcome, _, bytes, cells) = PARSERS.with_borrow_mut(|parsers| {
            let parser = &mut parsers[self.separator as usize];
            parser.reset();
            parser.read_record(&self.input, &mut self.output, &mut self.ends)
        });
        self.output.truncate(bytes);
        self.ends.truncate(cells);
        outcome == ReadRecordResult::Record
    }

    /// Each cell without its padding. The parser leaves the quotes of a cell that has a space before them.
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let text = str::from_utf8(&self.output).expect("the parser removes only ASCII from the row");
        let cells =
            self.ends.iter().scan(0, |start, &end| Some(text[std::mem::replace(start, end)..end].trim()));
        cells.filter(|cell| self.separator != Separator::Blanks || !cell.is_empty()).map(|cell| {
            cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
        })
    }
}

/// Whether `line` holds nothing: only separators, empty quotes and DOS's end-of-file mark, or the fence
/// of a Markdown code block.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\x1a'))
        || line.starts_with("```")
}

/// What follows the mark, if `line` starts like a comment.
pub(super) fn comment_text(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix(['#', '%']).or_else(|| line.strip_prefix("//"))
}
