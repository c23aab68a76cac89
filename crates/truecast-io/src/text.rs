//! Decodes text. The encoding is that of the byte-order mark, or else the one that the user named, or else
//! UTF-8.
//!
//! Invalid bytes become U+FFFD. That is harmless in a comment, so each reader rejects the character only in
//! the text that it uses.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result, memory};

/// The advice that is added to messages about text that could not be decoded.
pub(crate) const ADVICE: &str =
    "name the file's encoding with --encoding, such as windows-1252, gbk or utf-16le";

/// Looks up an encoding by its label in the WHATWG Encoding Standard, or by its name in Python or Windows.
pub(crate) fn encoding_named(name: Option<&str>) -> Result<Option<&'static Encoding>> {
    let Some(name) = name else { return Ok(None) };
    let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
    let label = match plain.as_str() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "utf8sig" => "utf-8",
        "utf16" | "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        other => other,
    };
    let found =
        [name, label].into_iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let unknown =
        || format!("`{name}` is not a known encoding, such as utf-8, windows-1252, gbk or shift_jis");
    found.map(Some).ok_or_else(|| Error::new(unknown()))
}

/// Decodes a whole file. Returns the text, with lines that end in `\n` or `\r\n`, and whether any bytes were
/// invalid.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<(Cow<'a, str>, bool)> {
    if encoding.is_some() || str::from_utf8(bytes).is_err() {
        // Decoding makes a copy, in which one byte may become three.
        memory::check(bytes.len(), 3)?;
    }
    let (text, _, is_malformed) = encoding.unwrap_or(UTF_8).decode(bytes);
    let raw = text.as_bytes();
    if memchr::memchr_iter(b'\r', raw).all(|at| raw.get(at + 1) == Some(&b'\n')) {
        return Ok((text, is_malformed));
    }
    memory::check(text.len(), 3)?;
    Ok((text.replace("\r\n", "\n").replace('\r', "\n").into(), is_malformed))
}

/// Converts a stream to UTF-8, in constant memory.
pub(crate) fn decode_stream(source: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(encoding.or(Some(UTF_8))).bom_override(true).build(source)
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> u64 {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() as u64
}
