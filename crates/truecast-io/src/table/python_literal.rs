//! A recursive-descent parser for the subset of Python literals that occurs in a `.npy` header.
//!
//! The `py_literal` crate, which `npyz` uses, is avoided because it depends on `pest`. As of version 2.9,
//! that depends on `stacker` on the common desktop targets, which needs a C compiler.

/// Bounds the recursion. A header with records nested three deep needs about half of this.
const MAX_NESTING: u32 = 16;

#[derive(Debug, PartialEq)]
pub(super) enum Literal<'a> {
    /// The text between the quotes. Escape sequences are not decoded.
    Text(&'a str),
    Integer(u64),
    Boolean(bool),
    /// The items of a tuple or list, or the alternating keys and values of a dictionary.
    Items(Vec<Literal<'a>>),
}

impl<'a> Literal<'a> {
    pub(super) fn parse(mut text: &'a str) -> Option<Self> {
        Self::take(&mut text, 0).filter(|_| text.trim().is_empty())
    }

    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Self::Items(items) = self { Some(items) } else { None }
    }

    /// Parses one literal at the start of `rest`, and advances `rest` past it.
    fn take(rest: &mut &'a str, depth: u32) -> Option<Self> {
        let text = rest.trim_start();
        match text.chars().next()? {
            '(' | '[' | '{' if depth < MAX_NESTING => {
                let mut items = Vec::new();
                *rest = &text[1..];
                loop {
                    *rest = rest.trim_start_matches([' ', ',', ':']);
                    if let Some(after) = rest.strip_prefix([')', ']', '}']) {
                        *rest = after;
                        return Some(Self::Items(items));
                    }
                    items.push(Self::take(rest, depth + 1)?);
                }
            }
            quote @ ('\'' | '"') => {
                let mut escaped = false;
                let length = text[1..].find(|character| {
                    let ends = character == quote && !escaped;
                    escaped = character == '\\' && !escaped;
                    ends
                })?;
                *rest = &text[length + 2..];
                Some(Self::Text(&text[1..=length]))
            }
            _ => {
                let word;
                (word, *rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric())?);
                match word {
                    "True" | "False" => Some(Self::Boolean(word == "True")),
                    // Python 2 wrote an `L` after long integers.
                    _ => word.trim_end_matches('L').parse().ok().map(Self::Integer),
                }
            }
        }
    }
}
