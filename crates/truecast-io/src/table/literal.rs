//! The Python literals that a `.npy` header is made of.
//!
//! `py_literal`, which `npyz` uses, depends on `pest`. That brings in `stacker` on the common desktop targets
//! (as of `pest` 2.9), and with it the need for a C compiler.

/// A record inside a record inside a record reaches eight.
const MAX_NESTING: u32 = 16;

#[derive(Debug, PartialEq)]
pub(super) enum Literal<'a> {
    /// Between its quotes, with any escapes left as they are.
    Text(&'a str),
    Integer(u64),
    Boolean(bool),
    /// A tuple, a list, or a dictionary's keys and values in turn.
    Items(Vec<Literal<'a>>),
}

impl<'a> Literal<'a> {
    pub(super) fn parse(mut text: &'a str) -> Option<Self> {
        Self::take(&mut text, 0).filter(|_| text.trim().is_empty())
    }

    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Self::Items(items) = self { Some(items) } else { None }
    }

    /// Takes one literal from the start of `rest`.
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
                    // Python 2 marked long integers.
                    _ => word.trim_end_matches('L').parse().ok().map(Self::Integer),
                }
            }
        }
    }
}
