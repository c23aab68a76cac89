//! A tokenizer for the text formats OBJ, STL and PLY: lines, words and numbers.

use crate::{Error, Place, Result};

/// The lines of decoded text, split at `\n`.
pub(super) struct Lines<'a> {
    rest: &'a [u8],
    number: u64,
}

impl<'a> Lines<'a> {
    /// Fails if the text has a zero byte, which means binary data or an incomplete download.
    pub(super) fn new(text: &'a str) -> Result<Self> {
        let text = text.as_bytes();
        if let Some(offset) = memchr::memchr(0, text) {
            let line = Place::Line(crate::text::line_at(text, offset));
            return Err(Error::new(format!(
                "found a zero byte: the file is damaged or is not text, or else {}",
                crate::text::ADVICE
            ))
            .at(line));
        }
        Ok(Self { rest: text, number: 0 })
    }

    /// The number of the line last returned.
    pub(super) fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn place(&self) -> Place {
        Place::Line(self.number)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len());
        let line = &self.rest[..end];
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        self.number += 1;
        Some(line)
    }
}

/// The words of a line, up to the first that starts with `#`. Spaces and control characters separate them.
#[derive(Clone)]
pub(super) struct Words<'a>(pub(super) &'a [u8]);

impl Words<'_> {
    /// The rest of the line as a name, which may hold spaces and `#`.
    pub(super) fn name(&self) -> String {
        String::from_utf8_lossy(self.0.trim_ascii()).into_owned()
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = &self.0[self.0.iter().position(|&c| c > b' ')?..];
        let word;
        (word, self.0) = rest.split_at(rest.iter().position(|&c| c <= b' ').unwrap_or(rest.len()));
        if word[0] == b'#' {
            self.0 = &[];
            return None;
        }
        Some(word)
    }
}

/// A word in backticks for a message, shortened if it is long.
pub(super) fn quoted(word: &[u8]) -> String {
    const SHOWN: usize = 40;
    let more = if word.len() > SHOWN { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&word[..word.len().min(SHOWN)]))
}

/// Parses the numbers of one file. Exporters that follow the system's locale write decimal commas. Those are
/// accepted unless the file also has decimal points, in which case `1,234` would be ambiguous.
#[derive(Default)]
pub(super) struct Numbers {
    seen_point: bool,
    seen_comma: bool,
}

impl Numbers {
    pub(super) fn parse(&mut self, word: &[u8]) -> Result<f64> {
        let value = match fast_float2::parse(word) {
            Ok(value) => {
                self.seen_point = self.seen_point || word.contains(&b'.');
                value
            }
            Err(_) => self.parse_unusual(word)?,
        };
        if self.seen_point && self.seen_comma {
            return Err(Error::new(format!(
                "the file has both decimal points and commas in numbers, as at {}: use one of them",
                quoted(word)
            )));
        }
        Ok(value)
    }

    #[cold]
    fn parse_unusual(&mut self, word: &[u8]) -> Result<f64> {
        let text = String::from_utf8_lossy(word);
        // Microsoft's C library prints non-finite values as 1.#QNAN, -1.#IND, 1.#INF and -nan(ind).
        if text.contains("1.#") || text.contains("nan(") {
            return Ok(f64::NAN);
        }
        let value = fast_float2::parse(text.replacen(',', ".", 1)).ok().filter(|_| !text.ends_with(','));
        self.seen_comma = true;
        value.ok_or_else(|| Error::new(format!("{} is not a number", quoted(word))))
    }

    /// The next three words as numbers.
    pub(super) fn triple(&mut self, words: &mut Words) -> Result<[f64; 3]> {
        let mut values = [0.0; 3];
        for (found, value) in values.iter_mut().enumerate() {
            let word =
                words.next().ok_or_else(|| Error::new(format!("expected 3 numbers, found {found}")))?;
            *value = self.parse(word)?;
        }
        Ok(values)
    }
}
