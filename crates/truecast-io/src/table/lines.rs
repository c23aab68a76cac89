//! Reads the lines of a UTF-8 stream, with look-ahead. A line may end in `\n`, `\r\n` or `\r`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use crate::{Error, Place, Result, text};

pub(super) const MAX_ROW_BYTES: usize = 1 << 20;
/// The header or the first row must come within this many lines.
const HEAD_LINES: usize = 1000;

pub(super) struct Lines {
    source: BufReader<Box<dyn Read + Send>>,
    /// Lines that were read ahead to find the layout.
    ahead: VecDeque<String>,
    is_after_return: bool,
    /// The number of the line that was last returned, counted from 1.
    pub(super) number: u64,
}

impl Lines {
    pub(super) fn new(source: impl Read + Send + 'static) -> Self {
        let source = BufReader::with_capacity(1 << 16, Box::new(source) as Box<_>);
        Self { source, ahead: VecDeque::new(), is_after_return: false, number: 0 }
    }

    /// Reads ahead and returns the first lines. [`append_next`](Self::append_next) will still return them.
    pub(super) fn head(&mut self) -> Result<&[String]> {
        let (mut head, mut bytes, mut line) = (VecDeque::new(), 0, String::new());
        while head.len() < HEAD_LINES && bytes < MAX_ROW_BYTES && self.append_next(&mut line)? {
            if line.contains('\0') {
                return Err(Error::new(format_args!(
                    "this is neither a text table, a .npy file nor a point cloud; if it is text, {}",
                    text::ADVICE
                )));
            }
            bytes += line.len();
            head.push_back(std::mem::take(&mut line));
        }
        (self.ahead, self.number) = (head, 0);
        Ok(self.ahead.make_contiguous())
    }

    /// Skips the first `count` lines of the [`head`](Self::head).
    pub(super) fn skip(&mut self, count: usize) {
        self.ahead.drain(..count);
        self.number += count as u64;
    }

    /// Appends the next line to `text`, without its line ending. Returns false at the end of the file.
    pub(super) fn append_next(&mut self, text: &mut String) -> Result<bool> {
        self.number += 1;
        if let Some(line) = self.ahead.pop_front() {
            text.push_str(&line);
            return Ok(true);
        }
        if self.is_after_return && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
        }
        let (start, mut bytes) = (text.len(), std::mem::take(text).into_bytes());
        let ending = loop {
            let chunk = self.source.fill_buf()?;
            let length = memchr::memchr2(b'\n', b'\r', chunk).unwrap_or(chunk.len());
            let ending = chunk.get(length).copied();
            bytes.extend(&chunk[..length]);
            self.source.consume(length + usize::from(ending.is_some()));
            if bytes.len() - start > MAX_ROW_BYTES {
                return Err(
                    Error::new("the line is longer than the limit of 1 MiB").at(Place::Line(self.number))
                );
            }
            if ending.is_some() || length == 0 {
                break ending;
            }
        };
        self.is_after_return = ending == Some(b'\r');
        *text = String::from_utf8(bytes).map_err(Error::new)?;
        Ok(ending.is_some() || text.len() > start)
    }
}
